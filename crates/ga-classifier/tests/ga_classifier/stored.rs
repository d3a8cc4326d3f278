use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use ga_classifier::classic::Classic;
use ga_classifier::{Error, Featurizer, Model, Stop, Trainer, TrainingSet};
use page_features::{FeatureExtractor, Features, Group, Language, Page, TermList};
use proptest::prelude::*;

use crate::{fill, page, page_of_kind, seeded};

static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    let lists = vec![TermList::new("rank", ["professor"])];
    let set = fill(
        TrainingSet::new(Featurizer::standard(Language::German, lists)),
        3,
    );
    let stop = Stop::generations(2);
    [
        Trainer::new().stop(stop.clone()).train(&set).unwrap(),
        Classic::new().stop(stop).train(&set).unwrap(),
    ]
});

#[test]
fn a_file_holds_all_that_the_model_needs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    for model in &*MODELS {
        model.save(&path).unwrap();
        let loaded = Model::load(&path).unwrap();
        assert_eq!(loaded.to_json(), model.to_json());
        for number in 0..8 {
            assert_eq!(
                loaded.classify(&page_of_kind(1, number)),
                model.classify(&page_of_kind(1, number))
            );
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_sample_of_version_1_opens() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let model = Model::load(fixtures.join("formats/model-v1.json")).unwrap();
    for label in model.labels() {
        let folder = fixtures.join("campus/training").join(label);
        let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
        let page = page("file:///page.html", &fs::read_to_string(file).unwrap());
        assert_eq!(model.classify(&page).label(), label);
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let message = |json: &str| Model::from_json(json).unwrap_err().to_string();
    assert!(
        message(r#"{"format":"evoforage-model","version":2,"labels":7}"#)
            .contains("version 2, which is newer")
    );
    assert!(message(r#"{"format":"evoforage-wrapper","version":1}"#).contains("evoforage-wrapper"));
    assert!(message(&MODELS[0].to_json()[..500]).contains("not a usable model"));
    assert!(
        Model::load("absent.json")
            .unwrap_err()
            .to_string()
            .starts_with("absent.json: ")
    );
}

#[test]
fn a_custom_extractor_must_come_along() {
    struct LastWord;
    impl FeatureExtractor for LastWord {
        fn page_features(&self, page: &Page, features: &mut Features) {
            features.add(Group::new("last"), page.text().rsplit(' ').next().unwrap());
        }
    }
    let featurizer = Featurizer::custom("last-word", LastWord);
    let json = Trainer::new()
        .train(&fill(TrainingSet::new(featurizer.clone()), 12))
        .unwrap()
        .to_json();
    assert!(
        matches!(Model::from_json(&json), Err(Error::NeedsExtractor(name)) if name == "last-word")
    );
    assert!(Model::from_json_with(&json, Featurizer::custom("another", LastWord)).is_err());
    let model = Model::from_json_with(&json, featurizer).unwrap();
    assert_eq!(model.classify(&page_of_kind(2, 40)).label(), "news");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_is_refused_or_still_gives_probabilities(
        which in 0..2_usize,
        place in any::<prop::sample::Index>(),
        cut in 0..6_usize,
        patch in "(|[0-9]{1,12}|-|e38|e300|,0|null|\\]|\")",
    ) {
        let mut json = MODELS[which].to_json();
        let start = place.index(json.len());
        json.replace_range(start..(start + cut).min(json.len()), &patch);
        if let Ok(model) = Model::from_json(&json) {
            let page = page_of_kind(1, 0);
            let prediction = model.classify(&page);
            prop_assert!((prediction.probabilities().iter().sum::<f64>() - 1.0).abs() < 1e-6);
            for label in model.labels() {
                prop_assert!(model.explain(&page, label, 3).is_ok() && model.heaviest_features(label, 3).is_ok());
            }
        }
    }
}
