use proptest::prelude::*;
use regex_compose::regex_evolve::Pattern;
use regex_compose::{Annotations, View, Wrapper, WrapperLearner};

const BY_HAND: &str = r#"{"format": "evoforage-wrapper", "version": 1, "fields": [
  {"name": "who", "pattern": "(?i)dr\\. (\\p{Greek}+)"},
  {"name": "mail", "from": "html", "pattern": "mailto:([^\"]+)",
   "hosts": {"example.org": {"pattern": "to=(\\w+)"}}}
]}"#;

#[test]
fn a_regex_written_by_hand_is_saved_as_written() {
    let wrapper = Wrapper::from_json(BY_HAND).unwrap();
    assert_eq!(
        wrapper.fields()[1].matcher_for(Some("example.org")).view(),
        View::Html
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wrapper.json");
    wrapper.save(&path).unwrap();
    wrapper.save(&path).unwrap();
    assert_eq!(Wrapper::load(&path).unwrap(), wrapper);
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .contains(r"(?i)dr\\. (\\p{Greek}+)")
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn an_edited_pattern_loses_its_training_figures() {
    let examples =
        Annotations::from_doccano(r#"{"text": "<b>ab</b>", "label": [[3, 5, "x"]]}"#).unwrap();
    let wrapper = WrapperLearner::new()
        .search(|_, _| Pattern::parse("ab"))
        .learn(&examples)
        .unwrap();
    assert_eq!(wrapper.fields()[0].matcher().view(), View::Html);
    assert_eq!(Wrapper::from_json(&wrapper.to_json()).unwrap(), wrapper);
    assert!(wrapper.fields()[0].training().is_some());
    let edited = Wrapper::from_json(&wrapper.to_json().replacen("\"ab\"", "\"cd\"", 1)).unwrap();
    assert!(edited.fields()[0].training().is_none());
}

#[test]
fn the_first_format_opens() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/formats/wrapper-v1.json"
    );
    let wrapper = Wrapper::load(path).unwrap();
    let found =
        wrapper.extract(&regex_compose::Document::from_text("Tel: 555-0123").host("example.org"));
    assert_eq!(found.records()[0].get("phone"), Some("555-0123"));
    assert_eq!(
        wrapper.fields()[0].training().unwrap().mistakes().count(),
        1
    );
}

#[test]
fn bad_files_name_the_cause() {
    for (old, new, cause) in [
        (
            "\"version\": 1",
            "\"version\": 2",
            "the `page-wrapper` crate opens",
        ),
        ("\"version\": 1", "\"version\": 3", "newer release"),
        ("-wrapper", "-model", "not a wrapper"),
        ("mailto:(", "mailto:((", "line 3"),
        (r"\\w", r"\w", "doubles each backslash"),
        ("\"from\"", "\"form\"", "unknown field `form`"),
        ("\"who\"", "\"mail\"", "two fields are named `mail`"),
    ] {
        let message = Wrapper::from_json(&BY_HAND.replace(old, new))
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_damaged_file_is_refused_or_survives_saving(at in 0..999_usize, cut in 0..4_usize, insert in r#"[\[\]{}()"\\,:1é]{0,2}"#) {
        if let Ok(wrapper) = Wrapper::from_json(&crate::damaged(BY_HAND, at, cut, &insert)) {
            prop_assert_eq!(Wrapper::from_json(&wrapper.to_json()).unwrap(), wrapper);
        }
    }
}
