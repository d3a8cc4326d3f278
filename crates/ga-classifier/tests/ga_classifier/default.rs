use ga_classifier::{
    Encoding, Error, Model, Sample, Space, Stop, Trainer, TrainingSet, Trial, Tuning,
};
use ga_core::genome::{BitStrings, Bits};
use ga_core::mutation::BitFlip;
use ga_core::rand::{RngExt, SeedableRng};
use ga_core::{Island, Random};
use page_features::{Features, Group};

use crate::{KINDS, fill, page, page_of_kind};

fn quick() -> Trainer {
    Trainer::new().seed(1).stop(Stop::evaluations(600))
}

fn vector(features: &[(&'static str, String)]) -> Features {
    let mut vector = Features::new();
    for (group, name) in features {
        vector.add(Group::new(group), name);
    }
    vector
}

#[test]
fn ten_pages_per_label_are_enough() {
    let model = quick().train(&fill(TrainingSet::default(), 10)).unwrap();
    for number in 100..112 {
        for (kind, (label, _)) in KINDS.iter().enumerate() {
            let prediction = model.classify(&page_of_kind(kind, number));
            assert_eq!(prediction.label(), *label);
            assert!((prediction.probabilities().iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn one_page_per_label_still_gives_a_model() {
    let model = quick().train(&fill(TrainingSet::default(), 1)).unwrap();
    assert_eq!(model.classify(&page_of_kind(1, 0)).label(), "faculty");
    assert_eq!(model.summary().with_evolution(), None);
}

#[test]
fn a_seed_gives_one_model_at_any_thread_count() {
    let json = |trainer: Trainer| {
        trainer
            .train(&fill(TrainingSet::default(), 30))
            .unwrap()
            .to_json()
    };
    assert_eq!(json(quick().threads(1)), json(quick().threads(3)));
    assert_ne!(json(quick()), json(quick().seed(2)));
}

#[test]
fn sets_that_cannot_be_learnt_are_refused() {
    let mut set = TrainingSet::default();
    assert!(matches!(quick().train(&set), Err(Error::NoPages)));
    set.add_unlabelled(&page_of_kind(0, 0));
    assert!(matches!(quick().train(&set), Err(Error::NoLabels)));
    set.add(&page_of_kind(0, 1), "course");
    assert!(matches!(quick().train(&set), Err(Error::OneLabel(label)) if label == "course"));
    assert_eq!((set.len(), set.unlabelled()), (2, 1));
    for label in 0..TrainingSet::MAX_LABELS {
        set.add_sample(Sample::new(Features::new()), Some(&label.to_string()));
    }
    assert!(matches!(
        quick().train(&set),
        Err(Error::TooManyLabels(257))
    ));
}

#[test]
fn empty_vectors_give_the_commoner_label() {
    let mut set = TrainingSet::default();
    for number in 0..20 {
        set.add_sample(
            Sample::new(Features::new()),
            Some(if number < 4 { "a" } else { "b" }),
        );
    }
    assert_eq!(
        quick()
            .train(&set)
            .unwrap()
            .classify_features(&Features::new())
            .label(),
        "b"
    );
}

#[test]
fn twenty_labels_of_unequal_sizes_are_told_apart() {
    let mut set = TrainingSet::default();
    for label in 0..20 {
        for number in 0..if label == 0 { 300 } else { 10 } {
            let features = vector(&[
                ("word", format!("w{label}")),
                ("word", format!("noise{}", number % 5)),
            ]);
            set.add_sample(Sample::new(features), Some(&label.to_string()));
        }
    }
    let model = quick().train(&set).unwrap();
    for label in 0..20 {
        let features = vector(&[("word", format!("w{label}")), ("word", "noise1".to_owned())]);
        assert_eq!(
            model.classify_features(&features).label(),
            label.to_string()
        );
    }
}

/// `words` is right four times in five everywhere. `template` is always right within a site, but
/// each site has its own meaning for it.
fn misleading_sites(sites: std::ops::Range<u64>) -> Vec<(Features, String, &'static str)> {
    let mut examples = Vec::new();
    for site in sites {
        let mut rng = Random::seed_from_u64(site);
        let templates: Vec<bool> = (0..40).map(|_| rng.random()).collect();
        for _ in 0..120 {
            let template = rng.random_range(0..templates.len());
            let is_wanted = templates[template];
            let word = is_wanted == rng.random_bool(0.8);
            let features = vector(&[
                ("words", word.to_string()),
                ("template", template.to_string()),
            ]);
            examples.push((
                features,
                format!("site{site}"),
                if is_wanted { "yes" } else { "no" },
            ));
        }
    }
    examples
}

fn misleading_set(sites: u64) -> TrainingSet {
    let mut set = TrainingSet::default();
    for (features, site, label) in misleading_sites(0..sites) {
        set.add_sample(Sample::new(features).site(site), Some(label));
    }
    set
}

#[test]
fn evolution_turns_down_a_group_that_does_not_carry_over_to_new_sites() {
    let set = misleading_set(5);
    let evolved = quick().train(&set).unwrap();
    let weights = evolved.group_weights();
    assert!(
        weights[1].0 == "template" && weights[1].1 < 0.5 * weights[0].1,
        "{weights:?}"
    );
    let loss = |model: &Model| -> f64 {
        let pages = misleading_sites(10..20).into_iter();
        pages
            .map(|(features, _, label)| {
                -model
                    .classify_features(&features)
                    .probability(label)
                    .unwrap()
                    .ln()
            })
            .sum()
    };
    assert!(loss(&evolved) < loss(&quick().evolve(false).train(&set).unwrap()));
}

#[test]
fn probabilities_match_how_often_the_model_is_right() {
    let model = quick().train(&misleading_set(20)).unwrap();
    let pages = misleading_sites(20..40);
    let (mut confidence, mut right) = (0.0, 0.0);
    for (features, _, label) in &pages {
        let prediction = model.classify_features(features);
        confidence += prediction.probability(prediction.label()).unwrap();
        right += f64::from(prediction.label() == *label);
    }
    assert!(
        (confidence - right).abs() / (pages.len() as f64) < 0.05,
        "{confidence} against {right}"
    );
}

#[test]
fn labels_that_each_come_from_one_site_are_still_learnt() {
    let mut set = TrainingSet::default();
    for number in 0..12 {
        set.add(&page_of_kind(0, 7 * number), "course");
        set.add(&page_of_kind(1, 7 * number + 1), "faculty");
    }
    let model = quick().train(&set).unwrap();
    assert!(model.summary().with_evolution().unwrap().accuracy() > 0.95);
}

#[test]
fn explanations_and_search_terms_name_the_telling_words() {
    let model = quick().train(&fill(TrainingSet::default(), 28)).unwrap();
    let mut terms = model.best_terms("Faculty").unwrap()[..4].to_vec();
    terms.sort();
    assert_eq!(terms, ["awards", "committees", "professor", "publications"]);

    let heaviest = &model.heaviest_features("course", 1).unwrap()[0];
    assert!(
        ["homework", "exam", "syllabus", "lectur"]
            .iter()
            .any(|stem| heaviest.name().contains(stem))
    );

    let mixed = page("https://example.org/", "<p>homework professor");
    let reasons = model.explain(&mixed, "course", 100).unwrap();
    let weight = |name: &str| {
        reasons
            .iter()
            .find(|reason| reason.to_string() == name)
            .unwrap()
            .weight()
    };
    assert!(weight("text:homework") > 0.0 && weight("text:professor") < 0.0);

    let message = model.best_terms("sport").unwrap_err().to_string();
    assert!(message.contains("sport") && message.contains("course, faculty, news"));
}

#[test]
fn a_fitness_of_ones_own_steers_the_search() {
    let recall_of_yes = |trial: &Trial<'_>| {
        trial
            .pages()
            .filter(|page| page.label() == 1 && page.predicted() == 1)
            .count() as f64
    };
    let set = misleading_set(5);
    let mut generations = 0;
    let model = quick()
        .fitness(recall_of_yes)
        .train_observed(&set, |_| generations += 1)
        .unwrap();
    let pages = misleading_sites(10..11);
    let said_yes = pages
        .iter()
        .filter(|(features, ..)| model.classify_features(features).label() == "yes");
    assert!(said_yes.count() > pages.len() * 9 / 10);
    assert_eq!(model.summary().history().len(), generations);
}

struct OneGroup(&'static str);

impl Encoding for OneGroup {
    type Genome = Bits;

    fn island(&self, _: &Space) -> Island<Bits> {
        Island::new(BitStrings::new(8)).mutation(BitFlip::new(0.1))
    }

    fn decode(&self, _: &Bits, space: &Space) -> Tuning {
        let weights = space
            .groups()
            .iter()
            .map(|&group| f64::from(group == self.0));
        Tuning::new(weights.collect(), vec![0.0; 3])
    }
}

#[test]
fn a_genome_of_ones_own_selects_groups_and_is_checked() {
    let mut set = fill(TrainingSet::default(), 10);
    let model = quick().encoding(OneGroup("text")).train(&set).unwrap();
    let features = model.heaviest_features("news", usize::MAX).unwrap();
    assert!(!features.is_empty() && features.iter().all(|feature| feature.group() == "text"));

    set.add(&page_of_kind(0, 0), "a fourth label");
    assert!(matches!(
        quick().encoding(OneGroup("text")).train(&set),
        Err(Error::Tuning)
    ));
}
