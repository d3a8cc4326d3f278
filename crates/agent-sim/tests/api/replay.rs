use agent_sim::sites::{Replay, ReplayBuilder};
use agent_sim::{Simulation, Sites, Topic, UniformNetwork, Way};
use page_features::RawPage;

fn garden() -> ReplayBuilder {
    let mut replay = Replay::builder().relevance(Topic::keywords(["moss"]).unwrap());
    for (url, html) in [
        (
            "http://a.example/",
            "<a href=one>One</a> <a href=gone>Gone</a> <a href='//b.example/'>B</a>",
        ),
        (
            "http://a.example/one",
            "<title>Moss</title>Moss grows on moss.",
        ),
        ("http://a.example/one#again", "A second capture."),
        ("http://a.example/orphan", "Nobody links here."),
        ("http://b.example/", "Ferns."),
    ] {
        replay.add_page(&RawPage::new(
            url.parse().unwrap(),
            html.into(),
            Some("text/html"),
        ));
    }
    replay
}

#[test]
fn each_host_is_a_site_and_every_page_is_reached() {
    let sites = garden().build().unwrap();
    let seeds: Vec<String> = sites
        .seeds()
        .into_iter()
        .map(|page| sites.url(page))
        .collect();
    assert_eq!(seeds, ["http://a.example/", "http://a.example/orphan"]);
    assert_eq!(sites.site_count(), 2);
    let outcome = Simulation::new()
        .run(Way::Agents, &sites, &UniformNetwork::new())
        .unwrap();
    assert_eq!((outcome.pages(), outcome.relevant()), (4, 1));
}

#[test]
fn seeds_leave_out_what_they_do_not_lead_to() {
    let from = |seed: &str| garden().seeds([seed.parse().unwrap()]).build();
    assert_eq!(from("http://a.example/").unwrap().page_count(), 3);
    assert!(
        from("http://c.example/")
            .unwrap_err()
            .to_string()
            .contains("not among the replayed pages")
    );
}

#[test]
fn a_replay_needs_pages() {
    assert!(
        Replay::builder()
            .build()
            .unwrap_err()
            .to_string()
            .contains("no pages")
    );
}
