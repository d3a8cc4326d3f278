//! Selectors on bit sets, beside `scraper`'s engine on the same invented page.

#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use selector_evolve::{Evaluator, Learner, Marks, Selector, Tree};

const SELECTORS: [&str; 4] = [
    ".price",
    "article > h3 a[href^='/b']",
    "tr:nth-child(2) > th + td",
    "article:has(.sale) li:not(:first-child)",
];

fn page() -> String {
    let card = |n: usize| {
        let sale = if n.is_multiple_of(7) { " sale" } else { "" };
        format!(
            "<article class=book><h3><a href=/books/{n}>Book {n}</a></h3><p class='price{sale}'>£{n}.00</p>\
             <table><tr><th>Pages<td>{n}<tr><th>Code<td>A-{n}</table><ul><li>one<li>two</ul></article>"
        )
    };
    (0..500).map(card).collect()
}

fn evaluate(criterion: &mut Criterion) {
    let html = page();
    let (tree, stock) = (Tree::parse(&html), scraper::Html::parse_document(&html));
    let own = SELECTORS.map(|css| Selector::parse(css).unwrap());
    let theirs = SELECTORS.map(|css| scraper::Selector::parse(css).unwrap());
    let count = |evaluator: &mut Evaluator<'_>| {
        own.iter()
            .map(|selector| evaluator.select(black_box(selector)).len())
            .sum::<usize>()
    };
    let stock_count = || {
        theirs
            .iter()
            .map(|selector| stock.select(black_box(selector)).count())
            .sum::<usize>()
    };
    let mut evaluator = Evaluator::new(&tree);
    assert_eq!(count(&mut evaluator), stock_count());

    let mut group = criterion.benchmark_group("four selectors");
    group.bench_function("first use", |bencher| {
        bencher.iter(|| count(&mut Evaluator::new(&tree)))
    });
    group.bench_function("with known tests", |bencher| {
        bencher.iter(|| count(&mut evaluator))
    });
    group.bench_function("scraper", |bencher| bencher.iter(stock_count));
    group.finish();

    let marks = Marks::new(&tree).want(tree.elements().find(|cell| cell.text() == "A-3").unwrap());
    criterion.bench_function("learn", |bencher| {
        bencher.iter(|| Learner::new().learn(&marks).unwrap())
    });
}

criterion_group!(benches, evaluate);
criterion_main!(benches);
