use ga_classifier::classic::{Classic, NearestToMean, Presence, ThreeChildren, island};
use ga_classifier::{Error, Featurizer, TrainingSet};
use ga_core::rand::SeedableRng;
use ga_core::{Breeding, Direction, Evolution, Population, Random, Score, Selection, Stop};
use page_features::{Language, TermList};
use proptest::prelude::*;

use crate::{KINDS, fill, page, page_of_kind, seeded};

fn set_with_lists() -> TrainingSet {
    let lists = KINDS.map(|(label, words)| TermList::new(format!("{label}-words"), words));
    TrainingSet::new(Featurizer::terms(Language::English, lists.to_vec()))
}

#[test]
fn without_labels_it_finds_the_common_kind_and_makes_400_genomes() {
    let mut set = set_with_lists();
    for number in 0..30 {
        set.add_unlabelled(&page_of_kind(1, number));
        set.add_unlabelled(&page("https://example.org/", "<p>Parking"));
    }
    let model = Classic::new().seed(1).train(&set).unwrap();
    assert_eq!(model.classify(&page_of_kind(1, 99)).label(), "relevant");
    assert_eq!(
        model
            .classify(&page("https://example.org/", "<p>Canteen"))
            .label(),
        "other"
    );

    let history = model.summary().history();
    let made = |generations: usize| 30 + 3 * generations;
    assert!(made(history.len() - 2) < 400 && made(history.len() - 1) >= 400);
    assert!(
        history
            .windows(2)
            .all(|pair| pair[1].mean() >= pair[0].mean() - 1e-12)
    );

    let heaviest = &model.heaviest_features("relevant", 1).unwrap()[0];
    let category = model.category("relevant").unwrap();
    assert!(heaviest.name().ends_with(category));
    let (_, words) = KINDS
        .iter()
        .find(|(label, _)| category.starts_with(label))
        .unwrap();
    assert_eq!(model.best_terms("relevant").unwrap(), words);
}

#[test]
fn the_labelled_variant_finds_the_wanted_kind() {
    let set = fill(set_with_lists(), 10);
    let one = Classic::labelled()
        .topic("news")
        .seed(1)
        .train(&set)
        .unwrap();
    let all = Classic::labelled().seed(1).train(&set).unwrap();
    for (kind, (label, _)) in KINDS.iter().enumerate() {
        let page = page_of_kind(kind, 50);
        assert_eq!(
            one.classify(&page).label(),
            if kind == 2 { "news" } else { "other" }
        );
        assert_eq!(all.classify(&page).label(), *label);
    }
}

#[test]
fn it_needs_term_lists_that_occur_and_a_topic_that_exists() {
    let train = |set: &TrainingSet| Classic::labelled().topic("sport").train(set);
    assert!(matches!(
        train(&fill(TrainingSet::default(), 1)),
        Err(Error::NoTermLists)
    ));
    assert!(matches!(
        train(&fill(set_with_lists(), 1)),
        Err(Error::UnknownLabel { .. })
    ));
    let mut set = set_with_lists();
    set.add_unlabelled(&page("https://example.org/", "<p>Parking"));
    assert!(matches!(
        Classic::new().train(&set),
        Err(Error::NoTermsFound)
    ));
}

#[test]
fn parents_are_the_two_whose_fitness_is_nearest_that_of_the_mean_genome() {
    struct Check;
    impl Breeding<Vec<f64>> for Check {
        fn brood_size(&self) -> usize {
            3
        }
        fn breed(&self, brood: &mut [Vec<f64>], _: &Population<'_, Vec<f64>>, _: &mut Random) {
            // The mean genome is 0.45, whose fitness of 0.2025 is nearest to 0.16 and 0.09.
            assert_eq!(brood, [[0.4], [0.3], [0.4]]);
            brood[0][0] = 2.0;
        }
    }
    let island = island(1)
        .population(4)
        .seeds([0.1, 0.3, 0.4, 1.0].map(|gene| vec![gene]))
        .breeding(Check);
    let mut evolution = Evolution::builder().island(island).build().unwrap();
    let outcome = evolution
        .run(
            &|genome: &Vec<f64>| genome[0].powi(2),
            &Stop::generations(1),
        )
        .unwrap();
    assert_eq!(outcome.best().genome(), &[2.0]);
}

#[test]
fn children_follow_their_expected_distributions() {
    const GENES: usize = 20_000;
    let genomes = [vec![0.2; GENES], vec![0.8; GENES]];
    let scores = [Score::new(0.0), Score::new(1.0)];
    let population = Population::new(&genomes, &scores, Direction::Maximize).unwrap();
    assert!((NearestToMean.probes(&population)[0][0] - 0.5).abs() < 1e-12);

    let mut brood = [genomes[0].clone(), genomes[1].clone(), genomes[0].clone()];
    ThreeChildren.breed(&mut brood, &population, &mut Random::seed_from_u64(1));
    let kept =
        |child: &[f64]| child.iter().filter(|&&gene| gene == 0.2).count() as f64 / GENES as f64;
    assert!((kept(&brood[0]) - 0.7).abs() < 0.015);
    assert!(
        brood[0]
            .iter()
            .zip(&brood[1])
            .all(|(one, other)| one + other == 1.0)
    );

    // Two genomes make one draw per gene, and a position's last draw moves it with chance 1 − 0.2.
    let moved: Vec<f64> = brood[2]
        .iter()
        .copied()
        .filter(|&gene| gene != 0.2)
        .collect();
    assert!((1.0 - kept(&brood[2]) - 0.8 * (1.0 - (-1.0_f64).exp())).abs() < 0.015);
    assert!(moved.iter().all(|gene| (0.2..=0.5).contains(gene)));
    assert!((moved.iter().sum::<f64>() / moved.len() as f64 - 0.35).abs() < 0.005);
}

fn naive_cosine(page: &[bool], genome: &[f64]) -> f64 {
    let page: Vec<f64> = page.iter().map(|&present| f64::from(present)).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let norms = dot(&page, &page).sqrt() * dot(genome, genome).sqrt();
    if norms == 0.0 {
        0.0
    } else {
        dot(&page, genome) / norms
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn both_fitness_loops_agree_with_naive_ones(
        pages in prop::collection::vec((prop::collection::vec(any::<bool>(), 5), any::<bool>()), 1..60),
        genome in prop::collection::vec(0.0..=1.0, 5),
    ) {
        let places = |page: &[bool]| (0..page.len()).filter(|&place| page[place]).collect();
        let presence: Presence = pages.iter().map(|(page, wanted)| (places(page), *wanted)).collect();
        let cosines: Vec<f64> = pages.iter().map(|(page, _)| naive_cosine(page, &genome)).collect();
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;

        let above: Vec<f64> = cosines.iter().copied().filter(|&cosine| cosine > mean(&cosines) + 1e-12).collect();
        prop_assert!((presence.threshold(&genome) - mean(&cosines)).abs() < 1e-9);
        prop_assert!((presence.fitness(&genome) - mean(&above)).abs() < 1e-9);

        let f1_above = |threshold: f64| {
            let found = pages.iter().zip(&cosines).filter(|&(_, &cosine)| cosine > threshold);
            let right = found.clone().filter(|((_, wanted), _)| *wanted).count();
            2.0 * right as f64 / (found.count() + pages.iter().filter(|(_, wanted)| *wanted).count()).max(1) as f64
        };
        let best = cosines.iter().copied().chain([0.0]).map(f1_above).fold(0.0, f64::max);
        prop_assert!((presence.labelled_fitness(&genome) - best).abs() < 1e-9);
        prop_assert!((f1_above(presence.labelled_threshold(&genome)) - best).abs() < 1e-9);
    }
}
