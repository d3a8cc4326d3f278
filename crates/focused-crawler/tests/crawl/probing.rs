//! Sites whose people, all invented, show only in search results.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use focused_crawler::probe::FormEnding;
use focused_crawler::status::Status;
use focused_crawler::store::Skip;
use focused_crawler::{CrawlerBuilder, Probing};

use crate::server::{Asked, Reply, Server};
use crate::support::{Crawled, crawl, quick, records, resume};

const FORM: &str = "<form action=/search><input name=q><button>Search</button></form>";
const SUBJECTS: [&str; 6] = ["algae", "beetles", "corals", "diatoms", "eels", "ferns"];
const PEOPLE: usize = 30;

fn fields(asked: &Asked) -> HashMap<String, String> {
    let query = asked.path.split_once('?').map(|(_, query)| query);
    let sent = asked.body.as_deref().or(query).unwrap_or_default();
    url::form_urlencoded::parse(sent.as_bytes())
        .into_owned()
        .collect()
}

/// Each person has two subjects, so that one subject's people lead to the next one's.
fn biography(person: usize) -> String {
    let subject = |step| SUBJECTS[(person + step) % SUBJECTS.len()];
    format!("Person {person} studies {} and {}", subject(0), subject(1))
}

fn matches(word: &str) -> Vec<usize> {
    (0..PEOPLE)
        .filter(|&person| SUBJECTS.contains(&word) && biography(person).contains(word))
        .collect()
}

/// Four people a page, and what `pager` gives if more follow.
fn results(people: &[usize], page: usize, pager: impl Fn(usize) -> String) -> Reply {
    if people.is_empty() {
        return Reply::html("<p>No results. <a href=/help>Help</a>");
    }
    let shown = people.iter().skip((page - 1) * 4).take(4);
    let list: String = shown
        .map(|n| format!("<li><a href=/person/{n}>Person {n}</a>"))
        .collect();
    let more = if people.len() > page * 4 {
        pager(page + 1)
    } else {
        String::new()
    };
    Reply::html(format!("<ul>{list}</ul>{more}"))
}

fn page_number(fields: &HashMap<String, String>) -> usize {
    fields.get("page").map_or(1, |page| page.parse().unwrap())
}

fn other_page(asked: &Asked) -> Reply {
    match asked.path.strip_prefix("/person/") {
        Some(person) => Reply::html(format!("{FORM}<p>{}", biography(person.parse().unwrap()))),
        None => Reply::status(404),
    }
}

fn directory(robots: &'static str) -> Server {
    Server::start(move |asked| match asked.path.split('?').next().unwrap() {
        "/robots.txt" => Reply::text(robots),
        "/" => Reply::html(FORM),
        "/search" => {
            let fields = fields(asked);
            let word = &fields["q"];
            results(&matches(word), page_number(&fields), |page| {
                format!(
                    "<a href='?q={word}&sort=age'>By age</a> <a href='?q={word}&page={page}'>Next</a>"
                )
            })
        }
        _ => other_page(asked),
    })
}

fn probing(server: &Server, probing: Probing) -> CrawlerBuilder {
    quick([server.url("/")]).probing(probing)
}

fn people(crawled: &Crawled) -> usize {
    crawled
        .pages()
        .iter()
        .filter(|path| path.starts_with("/person/"))
        .count()
}

/// The first page of each query, in order.
fn queries(server: &Server) -> Vec<String> {
    let sent = server.log().into_iter().map(|asked| fields(&asked));
    sent.filter(|fields| page_number(fields) == 1)
        .filter_map(|mut fields| fields.remove("q"))
        .collect()
}

fn endings(crawled: &Crawled) -> Vec<Option<FormEnding>> {
    let status = Status::read(&mut crawled.store.clone()).unwrap();
    status.forms.iter().map(|form| form.ending).collect()
}

#[test]
fn one_term_leads_to_the_whole_directory_and_the_probing_ends() {
    let server = directory("");
    let crawled = crawl(probing(&server, Probing::new().terms(["algae"])));
    assert_eq!(people(&crawled), PEOPLE);
    // The form stands on every page, and is probed once.
    assert_eq!(endings(&crawled), [Some(FormEnding::Exhausted)]);
    let queries = queries(&server);
    assert!(
        queries.len() < 15 && queries.len() == BTreeSet::from_iter(&queries).len(),
        "{queries:?}"
    );
    assert!(server.paths().iter().all(|path| !path.contains("sort")));

    let search = crawled
        .record(&server.url("/person/29"))
        .provenance
        .unwrap();
    assert_eq!(
        (&*search.form, &*search.query),
        (server.url("/search").as_str(), "algae")
    );
    assert_eq!(crawled.record(&server.url("/help")).provenance, None);
}

#[test]
fn nothing_is_submitted_unless_asked_and_a_later_run_may_ask() {
    let server = directory("");
    let first = crawl(quick([server.url("/")]));
    assert_eq!(server.paths(), ["/"]);
    let second = resume(
        probing(&server, Probing::new().terms(["eels"])),
        &first.store,
    );
    assert_eq!(people(&second), PEOPLE);
}

#[test]
fn only_the_search_forms_are_submitted() {
    let kinds = [
        ("search", "<input name=q><button>Search</button>"),
        (
            "login",
            "<input name=user><input type=password name=p><button>Log in</button>",
        ),
        (
            "register",
            "<input name=name><input name=email><button>Create account</button>",
        ),
        (
            "contact",
            "<input name=name><textarea name=text></textarea><button>Send</button>",
        ),
        ("newsletter", "<input name=email><button>Subscribe</button>"),
        (
            "order",
            "<input name=item><input name=quantity value=1><button>Order</button>",
        ),
        (
            "image-search",
            "<input name=q><input type=file name=f><button>Search</button>",
        ),
        (
            "member-search",
            "<input name=q><input type=password name=p><button>Search</button>",
        ),
    ];
    let forms = |method| {
        kinds.map(|(kind, inside)| {
            format!("<form method={method} action=/{method}/{kind}>{inside}</form>")
        })
    };
    let home = [forms("get"), forms("post")].concat().concat();
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/" => Reply::html(home.clone()),
        _ => Reply::html("Nothing found"),
    });
    crawl(probing(&server, Probing::new().terms(["algae"])));
    let sent = server.log().into_iter().map(|asked| {
        (
            asked.path.split('?').next().unwrap().to_owned(),
            asked.body.is_some(),
        )
    });
    let expected = [
        ("/", false),
        ("/robots.txt", false),
        ("/get/search", false),
        ("/post/search", true),
    ];
    assert_eq!(
        BTreeSet::from_iter(sent),
        expected
            .map(|(path, is_post)| (path.to_owned(), is_post))
            .into()
    );
}

#[test]
fn a_post_gets_a_fresh_token_and_the_cookie_and_pages_by_button() {
    let token = AtomicUsize::new(0);
    let server = Server::start(move |asked| {
        let fields = fields(asked);
        // Every request spoils the token that was handed out before it.
        let valid = token.fetch_add(1, Ordering::SeqCst);
        let start = format!(
            "<form method=post action=/find><input type=hidden name=t value={}>",
            valid + 1
        );
        match asked.path.as_str() {
            "/" => Reply::html(format!(
                "{start}<input name=q><input type=submit name=do value=Search></form>"
            ))
            .header("Set-Cookie", "visitor=7"),
            "/find" => {
                assert_eq!(
                    (&fields["t"], asked.header("cookie")),
                    (&valid.to_string(), Some("visitor=7"))
                );
                assert!(fields.contains_key("page") || fields["do"] == "Search");
                let word = &fields["q"];
                results(&matches(word), page_number(&fields), |page| {
                    format!(
                        "{start}<input type=hidden name=q value={word}><button name=page value={page}>Next</button>"
                    )
                })
            }
            path if path.starts_with("/person/") => {
                Reply::html(biography(path[8..].parse().unwrap()))
            }
            _ => Reply::status(404),
        }
    });
    let crawled = crawl(probing(&server, Probing::new().terms(["corals"])));
    assert_eq!(people(&crawled), PEOPLE);
    assert_eq!(endings(&crawled), [Some(FormEnding::Exhausted)]);
    let queries = queries(&server);
    assert_eq!(
        queries.len(),
        BTreeSet::from_iter(&queries).len(),
        "{queries:?}"
    );
}

#[test]
fn results_without_links_are_kept_even_at_one_address() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::html(FORM.replace("<form", "<form method=post")),
        "/search" => {
            Reply::redirect("/results").header("Set-Cookie", &format!("q={}", fields(asked)["q"]))
        }
        "/results" => {
            let word = &asked.header("cookie").unwrap()[2..];
            let rows: String = matches(word)
                .into_iter()
                .map(|n| format!("<tr><td>{}", biography(n)))
                .collect();
            Reply::html(format!("<h1>Results for {word}</h1><table>{rows}</table>"))
        }
        _ => Reply::status(404),
    });
    let mut crawled = crawl(probing(&server, Probing::new().terms(["algae"])));
    let bodies = records(&mut crawled.store)
        .into_iter()
        .filter_map(|record| record.visit.body);
    let text: String = bodies
        .map(|body| String::from_utf8_lossy(&body).into_owned())
        .collect();
    assert!((0..PEOPLE).all(|person| text.contains(&biography(person))));
    assert!(queries(&server).len() < 15, "{:?}", queries(&server));
}

#[test]
fn the_options_of_a_select_are_walked_with_or_without_words() {
    for input in ["", "<input name=q>"] {
        let server = Server::start(move |asked| {
            let fields = fields(asked);
            let options: String = SUBJECTS
                .iter()
                .map(|subject| format!("<option>{subject}"))
                .collect();
            match asked.path.split('?').next().unwrap() {
                "/" => Reply::html(format!(
                    "<form action=/staff>{input}<select name=field>{options}</select>\
                     <select name=sort><option>name<option>age</select><button>Search</button></form>"
                )),
                "/staff" if fields.get("q").is_some_and(|word| word != "doctor") => {
                    results(&[], 1, |_| String::new())
                }
                "/staff" => {
                    assert_eq!(fields["sort"], "name");
                    let address = asked.path.split("&page").next().unwrap();
                    results(&matches(&fields["field"]), page_number(&fields), |page| {
                        format!("<a href='{address}&page={page}'>{page}</a>")
                    })
                }
                path if path.starts_with("/person/") => Reply::leaf(path),
                _ => Reply::status(404),
            }
        });
        let crawled = crawl(probing(&server, Probing::new().terms(["doctor"])));
        assert_eq!(people(&crawled), PEOPLE, "{input}");
    }
}

#[test]
fn a_form_that_always_answers_alike_is_soon_left() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::html(FORM),
        path if path.starts_with("/search") => results(&[1, 2, 3, 4, 5], 1, |_| {
            format!("<a href='{path}&page=9'>Next</a>")
        }),
        _ => other_page(asked),
    });
    crawl(probing(
        &server,
        Probing::new()
            .terms((0..50).map(|n| format!("term{n}")))
            .patience(4),
    ));
    assert_eq!(queries(&server).len(), 5);
    assert_eq!(
        server
            .paths()
            .iter()
            .filter(|path| path.starts_with("/search"))
            .count(),
        10
    );
}

#[test]
fn robots_and_scope_bind_the_forms() {
    let server = directory("User-agent: *\nDisallow: /search");
    let crawled = crawl(probing(&server, Probing::new().terms(["algae"])));
    assert_eq!(server.paths(), ["/"]);
    assert_eq!(
        crawled.skip(&server.url("/search?q=algae")),
        Some(Skip::Robots)
    );
    assert_eq!(endings(&crawled), [Some(FormEnding::Forbidden)]);

    let elsewhere = directory("");
    let target = elsewhere.url("/search");
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/" => Reply::html(FORM.replace("/search", target.as_str()) + FORM),
        "/robots.txt" => Reply::status(404),
        _ => Reply::redirect(format!("{target}?q=algae")),
    });
    crawl(probing(&server, Probing::new().terms(["algae"])));
    assert!(elsewhere.paths().is_empty(), "{:?}", elsewhere.paths());
}

#[test]
fn queries_keep_the_delay() {
    let (server, delay) = (directory(""), Duration::from_millis(20));
    crawl(probing(&server, Probing::new().terms(["algae"]).max_queries(1)).delay(delay));
    assert_eq!(queries(&server), ["algae"]);
    assert!(
        server
            .log()
            .windows(2)
            .all(|pair| pair[1].at - pair[0].at >= delay)
    );
}

#[test]
fn a_crawl_stopped_at_every_page_asks_nothing_twice() {
    let settings = || Probing::new().terms(["algae"]);
    let unbroken = crawl(probing(&directory(""), settings()));
    let server = directory("");
    let mut crawled = crawl(probing(&server, settings().max_queries(1)).max_pages(2));
    for pages in 3..100 {
        let budget = if pages < 30 { 1 } else { 100 };
        crawled = resume(
            probing(&server, settings().max_queries(budget)).max_pages(pages),
            &crawled.store,
        );
        assert!(queries(&server).len() <= budget);
    }
    assert_eq!(people(&crawled), people(&unbroken));
    let mut asked = server.paths();
    asked.retain(|path| path != "/");
    assert_eq!(asked.len(), BTreeSet::from_iter(&asked).len(), "{asked:?}");
}

#[test]
fn a_busy_server_is_asked_again_and_a_broken_one_left() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::html(FORM),
        "/search?q=a" if asked.repeat == 0 => Reply::status(503),
        "/search?q=a" => results(&[1], 1, |_| String::new()),
        path if path.starts_with("/search") => Reply::status(403),
        _ => other_page(asked),
    });
    let crawled = crawl(probing(
        &server,
        Probing::new().terms(["a", "b", "c", "d", "e"]),
    ));
    assert_eq!(
        (people(&crawled), endings(&crawled)),
        (1, vec![Some(FormEnding::Failing)])
    );
    assert!(!queries(&server).contains(&"e".to_owned()));
}

#[test]
fn new_terms_reopen_a_form_that_was_left_and_the_same_ones_do_not() {
    let server = directory("");
    let asking = |terms: [&str; 3]| probing(&server, Probing::new().terms(terms).patience(2));
    let first = crawl(asking(["oaks", "pines", "yews"]));
    let second = resume(asking(["oaks", "pines", "yews"]), &first.store);
    assert_eq!(queries(&server), ["oaks", "pines"]);
    let third = resume(asking(["algae", "corals", "eels"]), &second.store);
    assert_eq!(people(&third), PEOPLE);
}
