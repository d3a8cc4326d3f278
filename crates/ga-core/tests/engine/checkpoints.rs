#![cfg(feature = "json")]

use std::fs;

use ga_core::genome::{BitStrings, Bits, Bounds, Permutation};
use ga_core::mutation::BitFlip;
use ga_core::{
    Checkpoint, Error, Evolution, EvolutionBuilder, Genome, Island, Random, Score, Stop,
};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{bit_island, seeded};

fn settings() -> EvolutionBuilder<Bits> {
    Evolution::builder()
        .island(bit_island(24).population(4))
        .cache(2)
        .seed(5)
}

fn after(generations: u64, mut evolution: Evolution<Bits>) -> Checkpoint<Bits> {
    evolution
        .run(&Bits::count_ones, &Stop::generations(generations))
        .unwrap();
    evolution.checkpoint()
}

fn sample() -> Checkpoint<Bits> {
    after(3, settings().build().unwrap())
}

fn load(text: &str) -> Result<Checkpoint<Bits>, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Checkpoint::load(&file)
}

#[test]
fn the_stored_sample_opens_and_continues_its_run() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/formats/checkpoint-v1.json"
    );
    let checkpoint = Checkpoint::load(path).unwrap();
    assert_eq!(checkpoint.generation(), 3);
    let best = |checkpoint: &Checkpoint<Bits>| checkpoint.best().unwrap().score().value();
    let before = best(&checkpoint);
    let later = after(50, settings().resume(checkpoint).unwrap());
    assert!(later.generation() == 50 && best(&later) > before);
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    fs::write(&path, "old").unwrap();
    sample().save(&path).unwrap();
    assert_eq!(Checkpoint::load(&path).unwrap(), sample());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(
        fs::read_to_string(&path)
            .unwrap()
            .starts_with(r#"{"format":"evoforage-checkpoint","version":1,"#)
    );
    assert!(matches!(
        sample().save(folder.path().join("no/such.json")),
        Err(Error::Io { .. })
    ));
}

#[test]
fn other_versions_and_formats_are_named() {
    let text = serde_json::to_string(&sample()).unwrap();
    let message = |from, to| load(&text.replace(from, to)).unwrap_err().to_string();
    assert!(
        message(r#""version":1"#, r#""version":3"#).contains("version 3 needs a newer ga-core")
    );
    assert!(message("evoforage-checkpoint", "evoforage-model").contains("evoforage-model"));
    assert!(serde_json::from_str::<Permutation>("[0, 2]").is_err());
}

#[test]
fn other_settings_are_refused() {
    let longer = Island::new(BitStrings::new(25))
        .population(4)
        .mutation(BitFlip::new(0.1));
    for (settings, cause) in [
        (settings().minimize(), "direction"),
        (settings().island(bit_island(24)), "islands"),
        (
            Evolution::builder().island(bit_island(24)),
            "population of 4",
        ),
        (Evolution::builder().island(longer), "length"),
    ] {
        let error = settings.resume(sample()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_damaged_checkpoint_is_refused_or_runs(
        place: prop::sample::Index,
        cut in 0..12_usize,
        patch in prop::sample::select(vec!["", "0", "1", "-", "\"", "]", ",", "NaN", "e999", "4611686018427387904", "18446744073709551615"]),
    ) {
        let mut text = serde_json::to_string(&sample()).unwrap();
        let start = place.index(text.len());
        text.replace_range(start..text.len().min(start + cut), patch);
        match load(&text).and_then(|checkpoint| settings().resume(checkpoint)) {
            Ok(mut evolution) => {
                let stop = Stop::generations(evolution.progress().generation() + 3);
                prop_assert!(evolution.run(&Bits::count_ones, &stop).is_ok());
            }
            Err(error) => prop_assert!(matches!(error, Error::Checkpoint(_))),
        }
    }
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["run.json", "latest.json"].map(|name| folder.path().join(name));
    std::fs::write(&file, "").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    sample().save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(Checkpoint::load(&file).unwrap(), sample());
}

fn version_2_settings() -> EvolutionBuilder<Vec<f64>> {
    let island = Island::differential_evolution(&Bounds::uniform(2, -1.0..=1.0));
    Evolution::builder()
        .island(island.population(4))
        .reevaluate(3)
        .seed(5)
}

fn version_2_after(generations: u64, mut evolution: Evolution<Vec<f64>>) -> Checkpoint<Vec<f64>> {
    let fitness = |x: &Vec<f64>| Score::from([x[0] + x[1], -x[0]]).with_behaviour([x[1]]);
    evolution
        .run(&fitness, &Stop::generations(generations))
        .unwrap();
    evolution.checkpoint()
}

#[test]
fn the_stored_sample_of_version_2_opens_whole_and_continues_its_run() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/formats/checkpoint-v2.json"
    );
    let checkpoint = Checkpoint::<Vec<f64>>::load(path).unwrap();
    assert_eq!(
        serde_json::to_string(&checkpoint).unwrap(),
        fs::read_to_string(path).unwrap().trim_end()
    );
    let before = checkpoint.best().unwrap().score().clone();
    assert!(before.samples() >= 3 && before.behaviour().len() == 1);
    let later = version_2_after(50, version_2_settings().resume(checkpoint).unwrap());
    assert!(later.best().unwrap().score().value() > before.value());
}

#[test]
fn both_versions_survive_a_format_that_names_no_fields() {
    let bytes = postcard::to_allocvec(&(sample(), 7_u8)).unwrap();
    assert_eq!(postcard::from_bytes(&bytes), Ok((sample(), 7_u8)));
    let second = version_2_after(3, version_2_settings().build().unwrap());
    let bytes = postcard::to_allocvec(&second).unwrap();
    assert_eq!(postcard::from_bytes(&bytes), Ok(second));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Boxed {
    Leaf(Option<Option<f32>>),
    Pair(Box<Boxed>, Box<Boxed>),
}

fn boxed(depth: usize, leaf: Option<Option<f32>>) -> Boxed {
    let wrap = |tree, _| Boxed::Pair(Box::new(tree), Box::new(Boxed::Leaf(None)));
    (0..depth).fold(Boxed::Leaf(leaf), wrap)
}

fn holding<G: Genome>(genome: G) -> Checkpoint<G> {
    let island = Island::new(move |_: &mut Random| genome.clone()).population(2);
    let island = island.mutation(|_: &mut G, _: &mut Random| {});
    Evolution::builder()
        .island(island)
        .build()
        .unwrap()
        .checkpoint()
}

#[test]
fn whatever_saves_loads_and_a_refusal_leaves_the_last_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let last = holding(boxed(250, Some(Some(0.1))));
    last.save(&file).unwrap();
    for (genome, cause) in [
        (boxed(260, None), "deeper than 512"),
        (boxed(3, Some(Some(f32::INFINITY))), "holds inf"),
        (boxed(3, Some(Some(f32::NAN))), "holds NaN"),
        (boxed(3, Some(None)), "cannot tell"),
    ] {
        let error = holding(genome).save(&file).unwrap_err();
        let source = std::error::Error::source(&error).unwrap().to_string();
        assert!(source.contains(cause), "{source}");
        assert_eq!(Checkpoint::load(&file).unwrap(), last);
    }
    let brackets = holding("\\\"[".repeat(600));
    brackets.save(&file).unwrap();
    assert_eq!(Checkpoint::load(&file).unwrap(), brackets);
    assert!(
        load(&"[".repeat(100_000))
            .unwrap_err()
            .to_string()
            .contains("deeper")
    );
}

#[test]
fn statistics_go_through_json() {
    let (mut history, mut evolution) = (ga_core::History::new(), settings().build().unwrap());
    let unscored = serde_json::to_string(&evolution.statistics()[0]).unwrap();
    assert!(
        serde_json::from_str::<ga_core::Statistics>(&unscored)
            .unwrap()
            .mean()
            .is_nan()
    );
    evolution
        .run_observed(&Bits::count_ones, &Stop::generations(3), &mut history)
        .unwrap();
    let json = serde_json::to_string(&history).unwrap();
    assert_eq!(
        serde_json::from_str::<ga_core::History>(&json).unwrap(),
        history
    );
}
