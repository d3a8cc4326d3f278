//! The ladder's fitness and the default's, against compiling each candidate with `regex`.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use evoforage_benches::candidates::{compile_and_scan, first_bytes, record};
use regex::Regex;
use regex_evolve::ladder::Coverage;
use regex_evolve::{Corpus, Evaluator, Example, Learner, Pattern, Score};

fn line(number: usize) -> Example {
    let phone = format!("({}) 555-01{:02}", 200 + number * 37 % 700, number % 100);
    let url = format!("http://www.example.org/~user{number}/");
    let (text, values) = match number % 4 {
        0 => (
            format!("<li>Office: {phone}, room {number}<br>"),
            vec![phone],
        ),
        1 => (
            format!("See <a href=\"{url}\">my page</a> for more."),
            vec![url],
        ),
        2 => (
            format!("Revised 1997-03-{:02} (version {number}).", number % 28 + 1),
            vec![],
        ),
        _ => (
            format!(
                "In Proceedings, pages {number}-{}, at example.org.",
                number + 12
            ),
            vec![],
        ),
    };
    Example::from_values(text, values).unwrap()
}

fn default_fitness(criterion: &mut Criterion) {
    let lines: Vec<Example> = (0..2000).map(line).collect();
    let mut group = criterion.benchmark_group("default");
    group.sample_size(10);
    for kilobytes in [10, 80] {
        let examples = first_bytes(&lines, kilobytes * 1000);
        let candidates = record(examples, 500).unwrap();
        let printed: Vec<String> = candidates.iter().map(Pattern::to_string).collect();
        let corpus = Corpus::new(examples);
        group.throughput(Throughput::Elements(candidates.len() as u64));
        group.bench_function(BenchmarkId::new("evaluator", kilobytes), |bencher| {
            bencher.iter(|| {
                let mut evaluator = Evaluator::new();
                let score = |pattern| evaluator.score(&corpus, pattern);
                candidates.iter().map(score).sum::<Score>()
            })
        });
        group.bench_function(BenchmarkId::new("regex", kilobytes), |bencher| {
            let scan = |pattern: &String| compile_and_scan(pattern, examples, usize::MAX).unwrap();
            bencher.iter(|| printed.iter().filter_map(scan).sum::<Score>())
        });
        let mut learner = Learner::new().threads(1).evaluations(5000);
        group.throughput(Throughput::Elements(
            learner.learn(examples).unwrap().evaluations(),
        ));
        group.bench_function(BenchmarkId::new("whole search", kilobytes), |bencher| {
            bencher.iter(|| learner.learn(examples).unwrap())
        });
    }
    group.finish();
}

/// The published fitness, with the `regex` crate.
fn coverage(pattern: &str, positives: &[&str], negatives: &[&str]) -> f64 {
    let regex = Regex::new(pattern).unwrap();
    let share =
        |text: &&str| regex.find(text).map_or(0, |found| found.len()) as f64 / text.len() as f64;
    let hit = negatives.iter().filter(|text| regex.is_match(text)).count();
    positives.iter().map(share).sum::<f64>() / positives.len() as f64
        - hit as f64 / negatives.len() as f64
}

fn ladder_fitness(criterion: &mut Criterion) {
    let lines: Vec<Example> = (0..200).map(line).collect();
    let positives: Vec<&str> = lines.iter().flat_map(Example::values).collect();
    let bare = lines.iter().filter(|line| line.spans().is_empty());
    let negatives: Vec<&str> = bare.map(Example::text).collect();
    let matching = positives
        .iter()
        .map(|&text| Example::matching(text).unwrap());
    let examples: Vec<Example> = matching
        .chain(negatives.iter().copied().map(Example::rejecting))
        .collect();
    let fitness = Coverage::new(&examples).unwrap();

    // Every genome of three genes over these atoms.
    let atoms = [r"\d+", r"\w+", r"\(", r"\)", "-", r"\.", " ", "http://"];
    let spell = |genome: usize| {
        [genome / 64, genome / 8 % 8, genome % 8]
            .map(|gene| atoms[gene])
            .concat()
    };
    let candidates: Vec<Pattern> = (0..512)
        .map(|genome| spell(genome).parse().unwrap())
        .collect();
    let printed: Vec<String> = candidates.iter().map(Pattern::to_string).collect();

    let mut group = criterion.benchmark_group("ladder");
    group.throughput(Throughput::Elements(candidates.len() as u64));
    group.bench_function("evaluator", |bencher| {
        bencher.iter(|| {
            let mut evaluator = Evaluator::new();
            candidates
                .iter()
                .map(|pattern| fitness.of(pattern, &mut evaluator))
                .sum::<f64>()
        })
    });
    group.bench_function("regex", |bencher| {
        let scan = |pattern: &String| coverage(pattern, &positives, &negatives);
        bencher.iter(|| printed.iter().map(scan).sum::<f64>())
    });
    group.finish();
}

criterion_group!(benches, default_fitness, ladder_fitness);
criterion_main!(benches);
