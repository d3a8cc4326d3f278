use regex_evolve::{Example, Learner, Pattern, Progress, Score};
use serde_json::{from_str, from_value, json, to_value};

#[test]
fn a_pattern_is_stored_as_its_regex_and_checked_when_read() {
    let pattern = Pattern::parse(r"^Tel: (\d+-\d+)").unwrap();
    let stored = to_value(&pattern).unwrap();
    assert_eq!(stored, json!(pattern.to_string()));
    assert_eq!(from_value::<Pattern>(stored).unwrap(), pattern);
    let error = from_str::<Pattern>(r#""(a)(b)""#).unwrap_err();
    assert!(error.to_string().contains("capture only once"), "{error}");
}

#[test]
fn progress_can_be_sent_as_json() {
    let examples = [Example::from_values("id=1041", ["1041"]).unwrap()];
    let mut last = None;
    let learner = Learner::new().evaluations(2_000);
    (learner
        .on_progress(|progress| last = Some(progress.clone()))
        .learn(&examples))
    .unwrap();
    let sent = last.unwrap();
    let read: Progress = from_value(to_value(&sent).unwrap()).unwrap();
    assert_eq!(
        (read.evaluations(), read.score()),
        (sent.evaluations(), sent.score())
    );
    assert!(
        read.pattern()
            .values("id=77")
            .eq(sent.pattern().values("id=77"))
    );
}

#[test]
fn a_score_that_is_read_has_no_more_correct_spans_than_found() {
    let read: Score = from_value(json!({"correct": 9, "found": 2, "wanted": 3})).unwrap();
    assert_eq!(read, Score::new(2, 2, 3));
}
