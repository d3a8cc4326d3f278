//! Ranking compositions, against compiling each with `regex` and scanning the documents.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use regex_compose::regex_evolve::{Example, Pattern, Score};
use regex_compose::{Annotations, Composer};

fn document(number: usize) -> Example {
    let phone = format!("({}) 555-01{:02}", 200 + number % 700, number % 100);
    let url = format!("http://www.example.org/~user{number}/");
    let text = format!(
        "Entry {number}, revised 1997-03-{:02}: ring {phone} on weekdays, or see {url} for more.",
        number % 28 + 1
    );
    Example::from_values(text, [phone, url]).unwrap()
}

fn ranking(criterion: &mut Criterion) {
    let patterns = [r"\(\d+\) \d+-\d+", r"http://\S+", r"\d{4}-\d\d-\d\d"]
        .map(|regex| Pattern::parse(regex).unwrap());
    let composer = Composer::new();
    let mut group = criterion.benchmark_group("compose");
    for count in [100, 1000] {
        let examples: Vec<Example> = (0..count).map(document).collect();
        let annotations = Annotations::new("contact", examples.clone()).unwrap();
        let rank = || composer.rank(&patterns, &annotations).unwrap();
        group.bench_function(BenchmarkId::new("rank", count), |bencher| {
            bencher.iter(rank)
        });

        let written: Vec<String> = rank()
            .compositions()
            .iter()
            .map(|each| each.pattern().to_string())
            .collect();
        let scan = || {
            written
                .iter()
                .map(|regex| Pattern::parse(regex).unwrap().score(&examples))
                .sum::<Score>()
        };
        group.bench_function(BenchmarkId::new("compile and scan", count), |bencher| {
            bencher.iter(scan)
        });
    }
    group.finish();
}

criterion_group!(benches, ranking);
criterion_main!(benches);
