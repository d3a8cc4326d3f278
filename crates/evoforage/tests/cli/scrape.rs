//! `evoforage scrape`, on invented sites that change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::site::Site;
use crate::support::{Outcome, Sandbox, fixture};

/// A site whose pages a test can change.
struct Live {
    site: Site,
    pages: Arc<Mutex<BTreeMap<String, String>>>,
    sandbox: Sandbox,
}

impl Live {
    /// In the rows, a `/` at the start of a line stands for the site's root.
    fn start(pages: BTreeMap<String, String>, rows: &str) -> Self {
        let pages = Arc::new(Mutex::new(pages));
        let served = Arc::clone(&pages);
        let site = Site::start(move |path| served.lock().unwrap().get(path).cloned());
        let sandbox = Sandbox::new();
        sandbox.write("rows.csv", rows.replace("\n/", &format!("\n{}", site.url)));
        Self {
            site,
            pages,
            sandbox,
        }
    }

    fn shop() -> Self {
        let root = fixture("shop/site");
        let files = walkdir::WalkDir::new(&root)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let page = |file: std::path::PathBuf| {
            Some((
                format!("/{}", file.strip_prefix(&root).unwrap().display())
                    .replace("index.html", ""),
                std::fs::read_to_string(file).ok()?,
            ))
        };
        let rows = std::fs::read_to_string(fixture("shop/rows.csv")).unwrap();
        Self::start(
            files.filter_map(page).collect(),
            &rows.replace("\nsite/", "\n/"),
        )
    }

    fn replace(&self, changes: &[(&str, &str)]) {
        for page in self.pages.lock().unwrap().values_mut() {
            *page = changes
                .iter()
                .fold(page.clone(), |page, (old, new)| page.replace(old, new));
        }
    }

    fn run(&self, args: &[&str]) -> Outcome {
        let mut outcome = self.sandbox.run(&[args, &["--format", "csv"]].concat());
        outcome.stdout = outcome.stdout.replace(&self.site.url, "/");
        outcome
    }

    fn scrape(&self, flags: &[&str]) -> Outcome {
        self.run(
            &[
                &["scrape", "rows.csv", "--out", "out", "--delay", "0"],
                flags,
            ]
            .concat(),
        )
    }
}

fn books() -> String {
    std::fs::read_to_string(fixture("shop/books.csv")).unwrap()
}

fn books_at_root() -> String {
    books().replace("http://site.localhost/", "/")
}

#[test]
fn the_readme_s_scrape_and_its_job_print_the_right_table() {
    let sandbox = Sandbox::new();
    let (rows, job) = (fixture("shop/rows.csv"), fixture("shop/job.toml"));
    let scraped = sandbox
        .run(&["scrape", rows.to_str().unwrap(), "--format", "csv"])
        .succeeds();
    assert_eq!(scraped.stdout, books());
    assert!(!scraped.stderr.contains("warning"), "{}", scraped.stderr);
    assert_eq!(
        sandbox
            .run(&["export", "evoforage-out", "--records", "--format", "csv"])
            .succeeds()
            .stdout,
        books()
    );
    assert!(
        sandbox
            .run(&["status", "evoforage-out"])
            .succeeds()
            .stdout
            .contains("88%  tags")
    );
    assert!(
        sandbox
            .run(&["report", "evoforage-out"])
            .succeeds()
            .stdout
            .contains("<td>tags</td><td>16</td><td>88%</td>")
    );
    assert_eq!(
        sandbox
            .run(&["run", job.to_str().unwrap(), "--out", "job"])
            .succeeds()
            .stdout,
        books()
    );
}

#[test]
fn a_preview_stops_early_and_a_finished_scrape_asks_for_nothing() {
    let shop = Live::shop();
    let preview = shop.scrape(&["--preview"]).succeeds();
    assert!(
        preview.stdout.contains("LB-1040") && preview.stdout != books_at_root(),
        "{}",
        preview.stdout
    );
    assert_eq!(shop.scrape(&[]).succeeds().stdout, books_at_root());
    let requests = shop.site.requests().len();
    assert_eq!(shop.scrape(&[]).succeeds().stdout, books_at_root());
    assert_eq!(shop.site.requests().len(), requests);
}

#[test]
fn changes_names_the_records_that_a_refresh_added_changed_or_removed() {
    let shop = Live::shop();
    shop.scrape(&[]).succeeds();
    shop.replace(&[
        ("LB-1077", "LB-9000"),
        (r#"title="Winter Bees""#, r#"title="Summer Bees""#),
        ("Postage", "Delivery"),
    ]);
    shop.scrape(&["--refresh"]).succeeds();
    let changes = |flags: &[&str]| {
        let printed = shop
            .run(&[&["export", "out", "--changes"], flags].concat())
            .succeeds()
            .stdout;
        printed
            .lines()
            .map(|line| {
                line.split(',')
                    .skip(1)
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        changes(&["--key", "title"]),
        [
            "change title",
            "changed Moss Gardens",
            "added Summer Bees",
            "removed Winter Bees"
        ]
    );
    assert_eq!(
        changes(&[]),
        [
            "change title",
            "changed Moss Gardens",
            "changed Summer Bees"
        ]
    );
    shop.run(&["export", "out", "--changes", "--key", "rating"])
        .fails(1, &["cannot tell the records apart"]);
    shop.scrape(&["--refresh"]).succeeds();
    assert_eq!(changes(&[]), ["change title"]);
}

#[test]
fn a_redesign_is_repaired_from_the_stored_records() {
    let shop = Live::shop();
    shop.scrape(&[]).succeeds();
    let old = shop.sandbox.read("out/wrapper.json");
    let redesign = [
        ("class=\"book\"", "class=\"tile\""),
        ("\"price\"", "\"cost\""),
        ("\"tag\"", "\"chip\""),
        ("<th>Code", "<th>Our number"),
        ("\"shelf\"", "\"grid\""),
    ];
    shop.replace(&redesign);
    shop.replace(&[("£8.00", "£8.00 each"), ("LB-1114", "LB-7")]);
    let repaired = shop.scrape(&["--refresh"]).succeeds();
    assert_eq!(
        repaired.stdout,
        books_at_root()
            .replace("£8.00", "£8.00 each")
            .replace("LB-1114", "LB-7")
    );
    assert!(
        repaired.stderr.contains("price lost 18 of its 18")
            && repaired.stderr.contains("price: .cost, in place of .price"),
        "{}",
        repaired.stderr
    );
    assert_eq!(shop.sandbox.read("out/wrapper.before-refresh-1.json"), old);
    assert_eq!(
        shop.run(&["export", "out", "--changes"])
            .succeeds()
            .stdout
            .lines()
            .count(),
        3
    );
}

#[test]
fn a_field_that_is_gone_keeps_the_old_records_until_the_user_accepts_that() {
    let shop = Live::shop();
    shop.scrape(&[]).succeeds();
    shop.replace(&[
        ("<tr><th>Code</th><td>", "<!--"),
        (
            "</td></tr>\n  <tr><th>Availability",
            "--><tr><th>Availability",
        ),
    ]);
    let failed = shop
        .scrape(&["--refresh"])
        .fails(1, &["cannot repair code", "/books/a-light-meal.html"]);
    assert_eq!(failed.stdout, books_at_root());
    assert_eq!(
        shop.run(&["export", "out", "--records"]).succeeds().stdout,
        books_at_root()
    );
    assert!(
        !shop
            .scrape(&["--refresh", "--trust-answers"])
            .succeeds()
            .stdout
            .contains("LB-")
    );
}

#[test]
fn swapped_columns_are_noticed_by_any_crawl_and_repaired_by_a_scrape() {
    let pairs = [
        ("Ashby", "Tarn"),
        ("Long Fen", "Holt"),
        ("Marsh End", "Oakley"),
        ("Lund", "Caldby"),
    ];
    let page = |is_swapped: bool| {
        let row = |&(from, to): &(&str, &str)| {
            if is_swapped {
                format!("<tr><td>{to}<td>{from}")
            } else {
                format!("<tr><td>{from}<td>{to}")
            }
        };
        format!(
            "<table>{}</table>",
            pairs.iter().map(row).collect::<String>()
        )
    };
    let live = Live::start(
        [("/".into(), page(false))].into(),
        "url,from,to\n/,Ashby,Tarn\n/,Long Fen,Holt",
    );
    let before = live.scrape(&[]).succeeds().stdout;
    let crawl = [
        "crawl",
        &live.site.url,
        "--wrapper",
        "out/wrapper.json",
        "--out",
        "plain",
        "--delay",
        "0",
        "--refresh",
    ];
    live.sandbox.run(&crawl[..8]).succeeds();
    live.replace(&[(&page(false), &page(true))]);
    assert!(
        live.sandbox
            .run(&crawl)
            .succeeds()
            .stderr
            .contains("from takes other values since the refresh")
    );
    assert_eq!(live.scrape(&["--refresh"]).succeeds().stdout, before);
}

#[test]
fn tag_pages_that_repeat_a_post_give_no_record() {
    let article = |n: usize, text: &str| {
        format!(
            "<article class=post><h2 class=title><a href=/posts/p{n}/>Post number {n}</a></h2><time>2024-03-{:02}</time><p class=text>{text}</p></article>",
            n + 1
        )
    };
    let mut pages = BTreeMap::from([(
        "/".to_owned(),
        (0..12).map(|n| article(n, "More…")).collect::<String>(),
    )]);
    for n in 0..12 {
        let tag = char::from(b'a' + n.min(5) as u8);
        pages.insert(
            format!("/posts/p{n}/"),
            format!(
                "<main>{}<a href=/tags/{tag}/>{tag}</a></main>",
                article(n, &format!("All about topic {n}"))
            ),
        );
        *pages
            .entry(format!("/tags/{tag}/"))
            .or_insert(format!("<main><h1 class=tagged>Tag {tag}</h1>")) += &article(n, "More…");
    }
    let rows = (0..3).map(|n| {
        format!(
            "\n/posts/p{n}/,Post number {n},2024-03-0{},All about topic {n}",
            n + 1
        )
    });
    let table = Live::start(
        pages,
        &format!("url,title,date,text{}", rows.collect::<String>()),
    )
    .scrape(&[])
    .succeeds()
    .stdout;
    assert!(
        table.lines().count() == 13 && !table.contains("More…"),
        "{table}"
    );
}

#[test]
fn rows_from_two_sites_give_one_typed_table() {
    let list = |card: &str, rows: [(&str, &str); 3]| {
        [(
            "/".to_owned(),
            rows.map(|(name, cost)| card.replace("NAME", name).replace("COST", cost))
                .concat(),
        )]
        .into()
    };
    let first = Live::start(
        list(
            "<li><b>NAME</b> <i>COST</i>",
            [("Moss", "£8.00"), ("Fern", "£6.50"), ("Ivy", "£1,200.00")],
        ),
        "url;name;cost\n/;Moss;£8.00\n/;Fern;£6.50",
    );
    let second = Live::start(
        list(
            "<p class=pflanze><em>COST</em><u>NAME</u>",
            [("Moos", "9,50 €"), ("Farn", "7,00 €"), ("Efeu", "1.300 €")],
        ),
        "\n/;Moos;9,50 €\n/;Farn;7,00 €",
    );
    first.sandbox.write(
        "rows.csv",
        first.sandbox.read("rows.csv") + &second.sandbox.read("rows.csv"),
    );
    let table = first.scrape(&["--type", "cost=price"]).succeeds().stdout;
    assert!(
        table.starts_with("url,name,cost,cost_currency\n")
            && table.contains(",Ivy,1200.00,GBP\n")
            && table.contains(",Efeu,1300,EUR\n"),
        "{table}"
    );
    assert_eq!(table.lines().count(), 7);
}

#[test]
fn an_edited_wrapper_applies_to_the_stored_pages() {
    let shop = Live::shop();
    shop.scrape(&[]).succeeds();
    shop.sandbox.write(
        "out/wrapper.json",
        shop.sandbox
            .read("out/wrapper.json")
            .replace(r#"".price""#, r#"".price", "pattern": "[0-9.]+""#),
    );
    assert_eq!(
        shop.scrape(&[]).succeeds().stdout,
        books_at_root().replace('£', "")
    );
}

#[test]
fn a_row_that_cannot_be_used_is_named_before_any_crawl() {
    let pages = [
        ("/robots.txt", "User-agent: *\nDisallow: /private"),
        ("/", "<a href=/other>more</a>"),
        ("/list", "<ul><li><b>Moss</b><li><b>Fern</b></ul>"),
        ("/shell", "<div id=app></div><script src=/app.js></script>"),
    ];
    for (path, value, part) in [
        ("gone", "Moss", "404"),
        ("private", "Moss", "robots.txt"),
        ("list", "Mosss", "nearest text there is \"Moss\""),
        ("shell", "Moss", "--render"),
    ] {
        let live = Live::start(
            pages.map(|(path, page)| (path.into(), page.into())).into(),
            &format!("url,name\n/{path},{value}"),
        );
        live.scrape(&[]).fails(1, &["rows.csv, line 2", part]);
        assert!(
            !live
                .site
                .requests()
                .iter()
                .any(|request| request.starts_with("GET / "))
        );
    }
}
