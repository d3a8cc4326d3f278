//! Classifying a site's pages together, and learning from one label.

use ga_classifier::ga_core::Random;
use ga_classifier::ga_core::rand::{RngExt, SeedableRng};
use ga_classifier::{Error, Model, Prediction, Trainer, TrainingSet};
use page_features::Page;

use crate::{KINDS, fill, page, page_of_kind};

/// An invented site: a list for each kind, and 30 pages of each. A page has three words, each of
/// which is its own kind's with probability `clarity`, and otherwise any kind's.
fn site(name: u64, clarity: f64) -> (Vec<Page>, Vec<&'static str>) {
    let (mut pages, mut labels) = (Vec::new(), Vec::new());
    let (rng, url) = (&mut Random::seed_from_u64(name), |number| {
        format!("https://site{name}.example/p{number}.html")
    });
    for number in 0..90 {
        let mut word = || {
            let kind = if rng.random_bool(clarity) {
                number % 3
            } else {
                rng.random_range(0..3)
            };
            KINDS[kind].1[rng.random_range(0..4)]
        };
        pages.push(page(&url(number), &[word(), word(), word()].join(" ")));
        labels.push(KINDS[number % 3].0);
    }
    for kind in 0..3 {
        let links = (kind..90)
            .step_by(3)
            .map(|number| format!("<li><a href={}>More</a>", url(number)));
        pages.push(page(
            &url(90 + kind),
            &format!("<ul>{}</ul>", links.collect::<String>()),
        ));
    }
    (pages, labels)
}

/// The lists have no label.
fn model_of_sites(sites: u64) -> Model {
    let mut set = TrainingSet::default();
    for (pages, labels) in (0..sites).map(|name| site(name, 0.5)) {
        for (number, page) in pages.iter().enumerate() {
            set.add_sample(set.featurizer().sample(page), labels.get(number).copied());
        }
    }
    Trainer::new().train(&set).unwrap()
}

fn right(predictions: &[Prediction<'_>], labels: &[&str]) -> usize {
    predictions
        .iter()
        .zip(labels)
        .filter(|(said, label)| said.label() == **label)
        .count()
}

#[test]
fn a_list_settles_the_pages_that_their_text_leaves_open() {
    let (pages, labels) = site(9, 0.5);
    // Evolution runs on the larger set only.
    for (sites, evolves) in [(2, false), (4, true)] {
        let model = Model::from_json(&model_of_sites(sites).to_json()).unwrap();
        assert!(model.has_learnt_from_links() && model.summary().history().is_empty() != evolves);
        let [alone, linked] = [
            model.summary().with_evolution(),
            model.summary().with_links(),
        ]
        .map(|score| score.unwrap().accuracy());
        assert!(linked > alone + 0.1, "{alone} {linked}");
        let alone: Vec<_> = pages.iter().map(|page| model.classify(page)).collect();
        let together = model.classify_with_links(&pages);
        let right = [&alone, &together].map(|said| right(said, &labels));
        assert!(right[0] < 80 && right[1] >= 88, "{right:?}");
        assert_eq!(model.classify_with_links(&pages[..1]), alone[..1]);
    }
}

#[test]
fn another_sites_pages_change_nothing() {
    let (model, (first, _), (second, _)) = (model_of_sites(2), site(8, 0.5), site(9, 0.5));
    let mixed = model.classify_with_links(first.iter().chain(&second));
    assert_eq!(mixed[..first.len()], model.classify_with_links(&first));
    assert_eq!(model.classify_with_links(&first[..0]), []);
}

#[test]
fn a_model_that_saw_no_links_still_uses_lists() {
    let model = Trainer::new()
        .train(&fill(TrainingSet::default(), 8))
        .unwrap();
    let (pages, labels) = site(9, 0.5);
    let alone: Vec<_> = pages.iter().map(|page| model.classify(page)).collect();
    assert!(!model.has_learnt_from_links());
    assert!(right(&model.classify_with_links(&pages), &labels) > right(&alone, &labels));
}

#[test]
fn the_folders_of_saved_pages_make_no_neighbours() {
    let mut set = TrainingSet::default();
    for (kind, number) in (0..3).flat_map(|kind| (0..20).map(move |number| (kind, number))) {
        let saved = page(
            &format!("file:///pages/{kind}/{number}.html"),
            page_of_kind(kind, number).source(),
        );
        set.add(&saved, KINDS[kind].0);
    }
    assert!(!Trainer::new().train(&set).unwrap().has_learnt_from_links());
}

#[test]
fn damaged_weights_of_neighbours_are_refused() {
    let json = model_of_sites(1).to_json();
    let (head, tail) = json.split_once(r#""neighbours":"#).unwrap();
    let damaged = format!(
        r#"{head}"neighbours":{}"#,
        tail.replace(r#""weights":["#, r#""weights":[1,"#)
    );
    assert!(matches!(Model::from_json(&damaged), Err(Error::Format(_))));
}

fn from_examples(
    pages: &[Page],
    examples: usize,
    label: &str,
    threads: usize,
) -> Result<Model, Error> {
    let mut set = TrainingSet::default();
    for (number, page) in pages.iter().enumerate() {
        let is_example = number % 3 == 1 && number < 3 * examples;
        set.add_sample(set.featurizer().sample(page), is_example.then_some(label));
    }
    Trainer::new().threads(threads).train(&set)
}

#[test]
fn five_pages_and_a_crawl_give_a_model_for_other_sites() {
    let (crawl, _) = site(1, 0.9);
    let model = from_examples(&crawl, 5, "faculty", 1).unwrap();
    assert_eq!(model.labels(), ["faculty", "other"]);
    assert!(
        (20..=27).contains(&model.summary().found_alike().unwrap()),
        "{:?}",
        model.summary()
    );
    assert_eq!(model.summary().without_evolution(), None);
    assert_eq!(
        model.to_json(),
        from_examples(&crawl, 5, "faculty", 3).unwrap().to_json()
    );

    let (pages, labels) = site(2, 0.9);
    let labels: Vec<_> = labels
        .into_iter()
        .map(|label| if label == "faculty" { label } else { "other" })
        .collect();
    assert!(right(&model.classify_with_links(&pages), &labels) >= 87);
}

#[test]
fn the_wanted_kind_may_be_most_of_the_site() {
    let kind_of = |number: usize| [1, 1, 0, 1, 1, 2][number % 6];
    let html = |number: usize| {
        format!(
            "<h1>Item {}</h1> {} in aisle{}",
            number + 100,
            KINDS[kind_of(number)].1.join(" "),
            number % 7
        )
    };
    let pages: Vec<Page> = (0..120)
        .map(|number| {
            page(
                &format!("https://shop.example/{}", number + 100),
                &html(number),
            )
        })
        .collect();
    let model = from_examples(&pages, 5, "wanted", 1).unwrap();
    let is_right = |&number: &usize| {
        (model.classify(&pages[number]).label() == "wanted") == (kind_of(number) == 1)
    };
    assert!(
        (0..120).filter(is_right).count() >= 105,
        "{:?}",
        model.summary()
    );
}

#[test]
fn one_label_needs_ten_other_pages_and_a_name_of_its_own() {
    let (pages, _) = site(1, 0.9);
    assert!(matches!(
        from_examples(&pages[..12], 3, "faculty", 1),
        Err(Error::OneLabel(_))
    ));
    assert!(matches!(
        from_examples(&pages, 3, "Other", 1),
        Err(Error::OneLabel(_))
    ));
    assert!(from_examples(&pages[..11], 1, "faculty", 1).is_ok());
    let blank = vec![page("file:///blank.html", ""); 20];
    assert_eq!(
        from_examples(&blank, 3, "wanted", 1)
            .unwrap()
            .summary()
            .found_alike(),
        Some(0)
    );
}
