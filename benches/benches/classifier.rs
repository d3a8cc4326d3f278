//! The page classifier's fitness loops, on invented data of WebKB's size, and one page's classification.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use ga_classifier::classic::Presence;
use ga_classifier::{Sample, Stop, Trainer, TrainingSet};
use page_features::{Features, Folder, Group, Page, RawPage};

const PAGES: usize = 6_000;
const GENES: usize = 27;

/// A fixed scramble, in place of random numbers.
fn scramble(page: usize, part: usize) -> usize {
    let mixed = ((page * 1009 + part + 1) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as usize
}

fn cosine_fitness(criterion: &mut Criterion) {
    let present =
        |page| (0..GENES).filter(move |&gene| scramble(page, gene).is_multiple_of(2 * gene + 3));
    let presence: Presence = (0..PAGES)
        .map(|page| (present(page).collect(), page % 6 == 0))
        .collect();
    let genome: Vec<f64> = (0..GENES)
        .map(|gene| (scramble(0, gene) % 1000) as f64 / 1000.0)
        .collect();
    let mut group = criterion.benchmark_group("cosine fitness");
    group.bench_function("classic", |bencher| {
        bencher.iter(|| presence.fitness(black_box(&genome)))
    });
    group.bench_function("labelled", |bencher| {
        bencher.iter(|| presence.labelled_fitness(black_box(&genome)))
    });
    group.finish();
}

/// One evaluation over 24 groups and 7 labels. The clock starts after the linear fits.
fn default_fitness(criterion: &mut Criterion) {
    let groups: Vec<&str> = "a b c d e f g h i j k l m n o p q r s t u v w x"
        .split(' ')
        .collect();
    let mut set = TrainingSet::default();
    for page in 0..PAGES {
        let mut features = Features::new();
        for (part, &name) in groups.iter().enumerate() {
            features.add(
                Group::new(name),
                &(page % 7 + scramble(page, part) % 30).to_string(),
            );
        }
        set.add_sample(Sample::new(features), Some(&(page % 7).to_string()));
    }
    let time_evaluations = |count: u64| {
        let mut marks = Vec::new();
        let trainer = Trainer::new()
            .threads(1)
            .stop(Stop::evaluations(count + 100));
        let observed = trainer.train_observed(&set, |generation| {
            marks.push((Instant::now(), generation.evaluations()))
        });
        observed.expect("the set has seven labels");
        let ((start, before), (end, after)) = (marks[0], marks[marks.len() - 1]);
        (end - start).mul_f64(count as f64 / (after - before) as f64)
    };
    let mut group = criterion.benchmark_group("default fitness");
    group
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200));
    group.bench_function("held-out pages", |bencher| {
        bencher.iter_custom(time_evaluations)
    });
    group.finish();
}

fn classify(criterion: &mut Criterion) {
    let folder = Folder::open(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../fixtures/campus/training"
    ));
    let pages: Vec<RawPage> = folder.into_iter().flatten().flatten().collect();
    let parse = |raw: &RawPage| -> Page { raw.parse().expect("the fixture's pages are sound") };
    let mut set = TrainingSet::default();
    for raw in &pages {
        set.add(&parse(raw), raw.label().unwrap_or("other"));
    }
    let model = Trainer::new()
        .train(&set)
        .expect("the fixture has several labels");
    let mut group = criterion.benchmark_group("campus pages");
    group.bench_function("scraper's parse", |bencher| {
        let parse =
            |raw: &RawPage| scraper::Html::parse_document(&String::from_utf8_lossy(raw.body()));
        bencher.iter(|| pages.iter().for_each(|raw| drop(black_box(parse(raw)))));
    });
    group.bench_function("parse and classify", |bencher| {
        bencher.iter(|| {
            pages
                .iter()
                .for_each(|raw| drop(black_box(model.classify(&parse(raw)))))
        });
    });
    group.finish();
}

criterion_group!(benches, cosine_fitness, default_fitness, classify);
criterion_main!(benches);
