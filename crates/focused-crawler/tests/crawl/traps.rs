use focused_crawler::Ending;
use focused_crawler::store::{Skip, Trap};

use crate::server::Reply;
use crate::support::{crawl, mock, url};

/// How many requests a site gets before the crawl ends by itself.
fn requests(site: impl Fn(&str) -> Reply + Send + Sync + 'static) -> u64 {
    let summary = crawl(mock(site).max_pages(30_000)).summary;
    assert_eq!(summary.ending(), Ending::Exhausted);
    summary.progress().requests
}

fn number(path: &str) -> u64 {
    path.rsplit(['/', '=']).next().unwrap().parse().unwrap_or(0)
}

#[test]
fn a_growing_path_ends_at_ten_repeats() {
    let crawled = crawl(mock(|path| Reply::page(path, ["deeper/"])));
    assert_eq!(crawled.pages().len(), 11);
    assert_eq!(
        crawled.skip(&url(&format!("http://mock.test/{}", "deeper/".repeat(11)))),
        Some(Skip::Trap(Trap::Path))
    );
}

#[test]
fn paths_that_grow_in_several_ways_end() {
    assert!(requests(|path| Reply::page(path, ["a/", "b/", "c/"])) < 1500);
    assert!(requests(|_| Reply::page("not found", ["a/", "b/", "c/", "d/", "e/", "f/"])) < 1500);
}

#[test]
fn a_chain_of_next_links_ends_within_a_thousand() {
    let count = requests(|path| {
        Reply::page(
            path,
            ["/".to_owned(), format!("/next?n={}", number(path) + 1)],
        )
    });
    assert!((900..=1000).contains(&count), "{count}");
}

#[test]
fn a_calendar_that_runs_both_ways_with_a_page_for_each_day_ends() {
    let count = requests(|path| {
        let parts: Vec<i32> = path
            .split('/')
            .filter_map(|part| part.parse().ok())
            .collect();
        let month = |index: i32| format!("/events/{}/{}", index / 12, index % 12 + 1);
        match parts[..] {
            [year, number] => {
                let (index, name) = (
                    year * 12 + number - 1,
                    ["May", "Sept", "March"][number as usize % 3],
                );
                let days = (1..=30).map(|day| format!("{path}/{day}"));
                Reply::page(
                    &format!("Events in {name} {year}"),
                    days.chain([month(index - 1), month(index + 1)]),
                )
            }
            [_, _, _] => Reply::leaf(&format!("Nothing on {path}")),
            _ => Reply::page(path, [month(2020 * 12)]),
        }
    });
    assert!(count <= 1000, "{count}");
}

#[test]
fn endless_parameters_end() {
    let facets = |path: &str| {
        let base = if path == "/" { "/shop?all=1" } else { path };
        Reply::page(
            path,
            ('a'..='h').flat_map(|name| [1, 2].map(|value| format!("{base}&{name}={value}"))),
        )
    };
    assert!(requests(facets) < 1500);
    let tokens = |path: &str| {
        Reply::page(
            "Always the same",
            [1, 2].map(|step| format!("/list?t={}", number(path) * 2 + step)),
        )
    };
    assert!(requests(tokens) <= 1000);
}

#[test]
fn redirects_that_loop_or_never_stop_end() {
    assert_eq!(
        requests(|path| Reply::redirect(if path == "/" { "/back" } else { "/" })),
        3
    );
    assert_eq!(
        requests(|path| Reply::redirect(format!("/{}", number(path) + 1))),
        12
    );
}

#[test]
fn a_long_catalogue_whose_pages_differ_only_in_numbers_is_crawled_whole() {
    let site = |path: &str| {
        let page = number(path);
        let items = (0..2).map(|item| format!("/shop?cat=1&view=item&id={}", page * 2 + item));
        let next = (page < 2499).then(|| format!("/shop?cat=1&view=list&zpage={}", page + 1));
        if path.contains("item") {
            Reply::leaf(path)
        } else {
            Reply::page(path, items.chain(next))
        }
    };
    assert_eq!(crawl(mock(site)).pages().len(), 7500);
}

#[test]
fn a_dated_archive_with_real_stories_is_crawled_whole() {
    let site = |path: &str| {
        let day = number(path);
        let story: String = format!("{day:04}")
            .bytes()
            .map(|digit| char::from(digit + 65))
            .collect();
        Reply::page(
            &story,
            [1, 2]
                .map(|step| day * 2 + step)
                .iter()
                .filter(|&&next| next < 3000)
                .map(|next| format!("/2019/05/{next}")),
        )
    };
    assert_eq!(crawl(mock(site)).pages().len(), 3000);
}

#[test]
fn a_calendar_whose_text_always_changes_ends_some_years_ahead() {
    let count = requests(|path| {
        let index = path.split_once("year=").map_or(2020 * 12, |(start, year)| {
            year.parse::<u64>().unwrap() * 12 + number(&start[..start.len() - 1]) - 1
        });
        let next = format!(
            "/cal?month={}&year={}",
            (index + 1) % 12 + 1,
            (index + 1) / 12
        );
        let motto: String = index
            .to_string()
            .bytes()
            .map(|digit| char::from(digit + 65))
            .collect();
        if path.starts_with("/note") {
            Reply::leaf(path)
        } else {
            Reply::page(&motto, [next, format!("/note/{motto}")])
        }
    });
    assert!((200..2000).contains(&count), "{count}");
}

#[test]
fn a_session_id_of_an_unknown_name_ends() {
    let site = |path: &str| {
        Reply::page(
            &path[..path.len().min(2)],
            [("a", 1), ("b", 2)].map(|(page, step)| {
                let other = if path.starts_with("/a") { "b" } else { "a" };
                format!("/{other}{page}?visitor={}", number(path) * 2 + step)
            }),
        )
    };
    assert!(requests(site) <= 1000);
}
