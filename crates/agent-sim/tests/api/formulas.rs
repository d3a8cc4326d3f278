use std::time::Duration;

use agent_sim::formulas::{ClientServer, MobileAgents, SiteLoad};
use agent_sim::{Bytes, Rate};

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// 600 kB and 6 s of processing in all; the slowest site takes 3 s.
fn three_sites() -> [SiteLoad; 3] {
    [(100_000, 1000), (200_000, 3000), (300_000, 2000)]
        .map(|(bytes, time)| SiteLoad::new(Bytes::new(bytes), millis(time)))
}

fn rate() -> Rate {
    Rate::from_bytes_per_second(50_000.0).unwrap()
}

#[test]
fn client_and_server_as_worked_out_on_paper() {
    let costs = ClientServer::new(rate(), millis(50)).costs(&three_sites());
    assert_eq!(costs.traffic(), Bytes::new(600_000));
    // 600 / 50 + 2 · 3 · 0.05
    assert_eq!(costs.transmission(), millis(12_300));
    assert_eq!(costs.execution(), millis(18_300));
}

#[test]
fn agents_as_worked_out_on_paper() {
    let agents = [Bytes::new(10_000), Bytes::new(15_000)];
    let costs = MobileAgents::new(rate(), millis(20)).costs(&three_sites(), &agents, 3);
    assert_eq!(costs.traffic(), Bytes::new(25_000));
    // 25 / 50 + 2 · (2 + 3) · 0.02
    assert_eq!(costs.transmission(), millis(700));
    // 0.7 + 2 · 2 · 3 · 0.02 + 3
    assert_eq!(costs.execution(), millis(3940));
}

#[test]
fn with_a_fixed_route_more_agents_only_take_longer() {
    let time = |count| {
        MobileAgents::new(rate(), millis(20))
            .costs(&three_sites(), &vec![Bytes::new(1000); count], 3)
            .execution()
    };
    assert!((1..50).all(|count| time(count) < time(count + 1)));
}

#[test]
fn costs_too_large_to_hold_stop_at_the_largest() {
    let sites = [SiteLoad::new(Bytes::new(u64::MAX), Duration::MAX); 2];
    let costs = ClientServer::new("1 bit/s".parse().unwrap(), Duration::MAX).costs(&sites);
    assert_eq!(
        (costs.traffic().get(), costs.execution()),
        (u64::MAX, Duration::MAX)
    );
}
