use std::time::Duration;

use agent_sim::agents::Event;
use agent_sim::sites::{Generated, Generator, SitePage};
use agent_sim::{
    Assumptions, Bytes, Direct, Fleet, Measure, Outcome, Share, Simulation, Sites, Target,
    UniformNetwork, Way,
};
use focused_crawler::Verdict;
use focused_crawler::policy::{Candidate, LinkPolicy, Observation, Rescore};
use focused_crawler::visit::Link;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MEASURES: [Measure; 3] = [Measure::Traffic, Measure::Transmission, Measure::Execution];

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn share(share: f64) -> Share {
    Share::new(share).unwrap()
}

fn small() -> Generator {
    Generated::builder().count(10).pages(40)
}

fn mobile() -> Fleet {
    Fleet::new()
        .size(Bytes::new(20_000))
        .overhead(millis(10))
        .route(3)
        .per_site(16)
}

fn by_agents(simulation: Simulation, network: &UniformNetwork) -> Outcome {
    simulation
        .run(Way::Agents, &small().build().unwrap(), network)
        .unwrap()
}

/// One site of two pages of 1,000 bytes: a hub, and the relevant page that it links to.
struct TwoPages;

impl Sites for TwoPages {
    fn site_count(&self) -> usize {
        1
    }

    fn page_count(&self) -> usize {
        2
    }

    fn seeds(&self) -> Vec<usize> {
        vec![0]
    }

    fn page(&self, page: usize) -> SitePage {
        let page = SitePage::new(0, Verdict::new(page == 1, 0.5), Bytes::new(1000));
        page.with_compressed(Bytes::new(400))
            .with_report(Bytes::new(50))
            .with_processing(millis(30))
    }

    fn url(&self, page: usize) -> String {
        format!("http://example.org/{page}")
    }

    fn links(&self, _: usize) -> Vec<(usize, Link)> {
        [1, 99]
            .map(|target| (target, Link::new(self.url(target).parse().unwrap())))
            .into()
    }
}

#[test]
fn two_pages_take_the_time_worked_out_on_paper() {
    let network = UniformNetwork::new()
        .with_rate("1 kB/s".parse().unwrap())
        .with_latency(millis(100));
    let simulation = Simulation::new()
        .direct(Direct::new().overhead(millis(5)))
        .fleet(
            Fleet::new()
                .count(1)
                .overhead(millis(10))
                .knowledge(Bytes::new(2000)),
        );
    let comparison = simulation.compare(&TwoPages, &network).unwrap();
    let in_millis =
        |way| (comparison.simulated(way).costs().execution().as_secs_f64() * 1000.0).round();

    // Twice: a request of 190 bytes, the page, two latencies, two overheads and the processing.
    assert_eq!(
        in_millis(Way::Direct),
        2.0 * (190.0 + 1000.0 + 200.0 + 10.0 + 30.0)
    );
    assert_eq!(
        in_millis(Way::Gzip),
        2.0 * (190.0 + 400.0 + 200.0 + 10.0 + 30.0)
    );
    let agents = comparison.simulated(Way::Agents);
    assert_eq!(agents.sent().get(), 2000 + 2 * (300 + 12));
    assert_eq!(agents.received().get(), 400 + 2 * (150 + 50));
    // All those bytes, and twice: two latencies, four overheads and the processing.
    assert_eq!(
        in_millis(Way::Agents),
        2624.0 + 800.0 + 2.0 * (200.0 + 40.0 + 30.0)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn under_their_assumptions_the_simulator_agrees_with_the_formulas(
        (sites, pages, agents) in (1..40_usize, 1..20_usize, 1..60_usize),
        (page_size, agent_size, kilobits) in (100..500_000_u64, 100..100_000_u64, 56..1_000_000_u32),
        (file_overhead, agent_overhead, processing) in (0..200_u64, 0..200_u64, 0..500_u64),
    ) {
        let sites = Generated::builder().count(sites).pages(pages).page_size(Bytes::new(page_size)).processing(millis(processing));
        let network = UniformNetwork::new().with_rate(format!("{kilobits} kbit/s").parse().unwrap()).with_loss(share(0.5));
        let simulation = Simulation::new()
            .assumptions(Assumptions::Formulas)
            .direct(Direct::new().overhead(millis(file_overhead)))
            .fleet(mobile().count(agents).size(Bytes::new(agent_size)).overhead(millis(agent_overhead)).knowledge(Bytes::new(500)));
        let comparison = simulation.compare(&sites.build().unwrap(), &network).unwrap();
        for (way, measure) in [Way::Direct, Way::Agents].into_iter().flat_map(|way| MEASURES.map(|measure| (way, measure))) {
            let (simulated, formula) = (measure.of(comparison.simulated(way).costs()), measure.of(comparison.formula(way)));
            prop_assert!((simulated - formula).abs() <= 0.0001 * formula + 1e-8, "{way:?} {measure:?}: {simulated} against {formula}");
        }
    }

    #[test]
    fn whatever_happens_to_the_agents_every_page_is_visited_once(
        (loss, coverage, swap, seed) in (0.0..=1.0, 0.0..=1.0, any::<bool>(), any::<u64>()),
        (count, batch, route, per_site) in (1..30_usize, 1..20_usize, 1..5_usize, 1..5_usize),
    ) {
        let fleet = mobile().count(count).batch(batch).route(route).per_site(per_site).coverage(share(coverage)).swap(swap);
        let outcome = by_agents(Simulation::new().fleet(fleet).seed(seed), &UniformNetwork::new().with_loss(share(loss * loss)));
        prop_assert_eq!((outcome.pages(), outcome.relevant()), (400, 40));
    }
}

#[test]
fn agent_traffic_is_flat_in_page_size_only_if_no_pages_travel_home() {
    let sizes = [1_000, 1_000_000].map(Bytes::new);
    let growth = |fleet: Fleet, way| {
        let curve = Simulation::new()
            .fleet(fleet)
            .sweep_page_size(&sizes, &small(), &UniformNetwork::new())
            .unwrap();
        let traffic =
            |point: usize| Measure::Traffic.of(curve.points()[point].1.simulated(way).costs());
        traffic(1) / traffic(0)
    };
    assert_eq!(growth(mobile().return_pages(false), Way::Agents), 1.0);
    assert!(growth(mobile(), Way::Agents) > 3.0);
    assert!(growth(mobile(), Way::Direct) > 500.0);
}

#[test]
fn execution_time_falls_and_then_climbs_with_more_agents() {
    let (sites, network) = (
        small().processing(millis(20)).build().unwrap(),
        UniformNetwork::new().with_rate("10 Mbit/s".parse().unwrap()),
    );
    let curve = Simulation::new()
        .fleet(mobile())
        .sweep_agents(&[256, 1, 8], &sites, &network)
        .unwrap();
    let times: Vec<f64> = curve
        .points()
        .iter()
        .map(|(_, at)| Measure::Execution.of(at.simulated(Way::Agents).costs()))
        .collect();
    assert!(
        times[0] > 1.5 * times[1] && times[2] > 1.5 * times[1],
        "{times:?}"
    );
    assert_eq!(curve.cheapest(Measure::Execution).unwrap().0, 8.0);
}

#[test]
fn a_curve_says_where_agents_stop_paying() {
    let simulation = Simulation::new().fleet(Fleet::new().knowledge(Bytes::new(100_000)));
    let sweep = |shares: &[f64]| {
        simulation
            .sweep_relevant(
                &shares.iter().copied().map(share).collect::<Vec<_>>(),
                &small(),
                &UniformNetwork::new(),
            )
            .unwrap()
    };
    let curve = sweep(&[0.0, 0.25, 1.0]);
    assert_eq!(curve.paying(Measure::Traffic, Way::Direct), [0.0..=1.0]);
    let end = *curve.paying(Measure::Traffic, Way::Gzip)[0].end();
    let gain = sweep(&[end]).points()[0]
        .1
        .gain(Measure::Traffic, Way::Gzip);
    assert!(end < 0.9 && (gain - 1.0).abs() < 0.05, "{gain} at {end}");
}

#[test]
fn a_seed_gives_one_result() {
    let network = UniformNetwork::new().with_loss(share(0.1));
    let run = |seed| by_agents(Simulation::new().fleet(mobile()).seed(seed), &network);
    assert_eq!(run(7), run(7));
    assert_ne!(run(7), run(8));
}

#[test]
fn lost_agents_cost_time_and_sites_without_one_cost_traffic() {
    let network = UniformNetwork::new();
    let plain = by_agents(Simulation::new(), &network);
    assert_eq!((plain.lost(), plain.fetched()), (0, 0));

    let lossy = by_agents(Simulation::new(), &network.clone().with_loss(share(0.2)));
    assert!(
        lossy.lost() > 0
            && lossy.costs().execution() > plain.costs().execution() + Duration::from_secs(4)
    );
    assert_eq!(
        by_agents(Simulation::new(), &network.clone().with_loss(share(1.0))).fetched(),
        400
    );

    let partial = by_agents(
        Simulation::new().fleet(Fleet::new().coverage(share(0.7))),
        &network,
    );
    assert_eq!(partial.fetched(), 120);
    assert!(partial.received() > plain.received() * 3);
}

#[test]
fn agents_that_swap_addresses_make_fewer_stops() {
    let stops = |swap| {
        let (mut stops, simulation) = (
            0,
            Simulation::new().fleet(mobile().count(8).batch(2).swap(swap)),
        );
        let count = |_, event: Event<'_>| stops += u64::from(matches!(event, Event::Arrived(..)));
        let outcome = simulation
            .trace(
                Way::Agents,
                &small().build().unwrap(),
                &UniformNetwork::new(),
                count,
            )
            .unwrap();
        (stops, outcome.swaps())
    };
    let ((alone, none), (together, swaps)) = (stops(false), stops(true));
    assert!(
        none == 0 && swaps > 0 && together < alone,
        "{alone} stops, or {together} with {swaps} swaps"
    );
}

#[test]
fn the_classic_method_follows_only_relevant_pages_until_its_target() {
    let network = UniformNetwork::new();
    assert_eq!(
        Simulation::classic()
            .run(Way::Agents, &TwoPages, &network)
            .unwrap()
            .pages(),
        1
    );

    let sites = small().relevant(share(0.5)).build().unwrap();
    let few = Simulation::classic().fleet(Fleet::new().count(1).batch(2));
    let pages = few
        .clone()
        .target(Target::Pages(30))
        .run(Way::Agents, &sites, &network)
        .unwrap();
    assert!((30..32).contains(&pages.relevant()), "{pages:?}");
    let links = few
        .target(Target::Links(50))
        .run(Way::Agents, &sites, &network)
        .unwrap();
    assert!((50..50 + 2 * 8).contains(&links.links()), "{links:?}");
}

#[test]
fn the_link_policy_orders_the_queue() {
    struct ByWeight(Vec<f32>, f32);

    impl LinkPolicy for ByWeight {
        fn observe(&mut self, page: &Observation<'_>, _: &mut Rescore) {
            page.links
                .iter()
                .for_each(|(id, link)| self.0[id.index()] = link.weight);
        }

        fn priority(&self, link: Candidate) -> f32 {
            self.0[link.id.index()] * self.1
        }
    }
    let pages_needed = |sign| {
        let simulation = Simulation::new()
            .policy(move || ByWeight(vec![0.0; 400], sign))
            .target(Target::Pages(25));
        by_agents(
            simulation.fleet(Fleet::new().count(1).batch(1)),
            &UniformNetwork::new(),
        )
        .pages()
    };
    assert!(pages_needed(1.0) * 3 < pages_needed(-1.0) * 2);
}

#[test]
fn a_site_with_a_shared_link_sends_no_faster_than_its_rate() {
    let sites = Generated::builder().count(1).pages(200).build().unwrap();
    let rate: agent_sim::Rate = "1 Mbit/s".parse().unwrap();
    let speed = |is_shared| {
        let network = UniformNetwork::new()
            .with_site_rate(rate)
            .with_shared_site_link(is_shared);
        let costs = Simulation::new()
            .run(Way::Direct, &sites, &network)
            .unwrap()
            .costs();
        (costs.traffic() / rate).as_secs_f64() / costs.execution().as_secs_f64()
    };
    assert!((0.9..=1.0).contains(&speed(true)), "{}", speed(true));
    assert!(speed(false) > 2.0);
}

#[test]
fn a_delay_holds_for_each_site() {
    let simulation = Simulation::new().direct(Direct::new().delay(Duration::from_secs(1)));
    let outcome = simulation
        .run(
            Way::Direct,
            &small().build().unwrap(),
            &UniformNetwork::new(),
        )
        .unwrap();
    assert!(
        (39..45).contains(&outcome.costs().execution().as_secs()),
        "{outcome:?}"
    );
}

#[test]
fn impossible_settings_are_named() {
    let refusal = |simulation: Simulation| {
        simulation
            .run(Way::Agents, &TwoPages, &UniformNetwork::new())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(Simulation::new().fleet(Fleet::new().count(0))),
        "the count of agents: 0 is not between 1 and 1000000"
    );
    assert!(
        refusal(Simulation::new().direct(Direct::new().connections(0))).starts_with("connections")
    );
    assert!(refusal(Simulation::new().target(Target::Pages(0))).starts_with("target"));
    assert!(
        small()
            .count(0)
            .build()
            .unwrap_err()
            .to_string()
            .starts_with("the count of sites")
    );
    assert!(
        small()
            .pages(usize::MAX)
            .build()
            .unwrap_err()
            .to_string()
            .starts_with("pages per site")
    );
}
