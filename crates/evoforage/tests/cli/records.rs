//! Examples as records, and the commands on a wrapper of selectors.

use serde_json::json;

use crate::site::Site;
use crate::support::{Sandbox, fixture};

const ROWS: &str = "url,title,price,tags\npage-1.html,A Light Meal,£12.50,food | short\npage-1.html,Moss Gardens,£8.00,\n";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("shop/site", "site");
    sandbox
}

fn learn(sandbox: &Sandbox, rows: &str, flags: &[&str]) -> crate::support::Outcome {
    sandbox.write("rows.csv", rows);
    sandbox.run(&[&["learn", "rows.csv", "-o", "w.json"], flags].concat())
}

fn table(sandbox: &Sandbox) -> String {
    sandbox
        .run(&["extract", "w.json", "site", "--format", "csv"])
        .succeeds()
        .stdout
}

#[test]
fn learn_prints_selectors_and_tells_what_they_find() {
    let sandbox = shop();
    let learned = learn(&sandbox, ROWS, &["--pages", "site"]).succeeds();
    assert_eq!(
        learned.stdout.lines().skip(1).collect::<Vec<_>>(),
        ["price\t.price", "tags\t.tag (list)"]
    );
    for part in [
        "18 records from 3 pages; none from 20 others",
        "filled: title 100%, price 100%, tags 88%",
    ] {
        assert!(learned.stderr.contains(part), "{}", learned.stderr);
    }
    assert!(
        !learned.stderr.contains("precision") && !learned.stderr.contains("warning"),
        "{}",
        learned.stderr
    );
    let page = &sandbox
        .run(&["extract", "w.json", "site/page-1.html"])
        .succeeds()
        .json_lines()[0];
    assert_eq!(
        page["records"][0],
        json!({"title": "A Light Meal", "price": "£12.50", "tags": ["food", "short"]})
    );
    assert_eq!(page["fields"]["tags"][1], "short");
    assert!(
        sandbox
            .run(&["show", "w.json"])
            .succeeds()
            .stdout
            .ends_with(&learned.stdout)
    );
}

#[test]
fn saved_forms_of_the_rows_give_one_table() {
    let sandbox = shop();
    learn(&sandbox, ROWS, &["--pages", "site/page-1.html"]).succeeds();
    let wanted = table(&sandbox);
    let record = r#""title": "A Light Meal", "price": "£12.50", "tags": ["food", "short"]"#;
    for rows in [
        "\u{feff}My books\r\n\r\nPage;title;price;tags;\r\npage-1.html;A Light Meal;£12.50;\"food\r\nshort\";\r\n;;;;\r\n;Moss Gardens;£8.00;;\r\n",
        "Books, copied\ntitle\tprice\ttags\nA Light Meal\t£12.50\tfood | short\nMoss Gardens\t£8.00\t\n",
        &format!(
            r#"{{"url": "page-1.html", "record": {{{record}}}}} {{"url": "page-1.html", "record": {{"Title ": "Moss Gardens"}}}}"#
        ),
        &format!(r#"[{{"url": "page-1.html", {record}}}]"#),
        &wanted.lines().take(4).collect::<Vec<_>>().join("\n"),
    ] {
        learn(&sandbox, rows, &["--pages", "site/page-1.html"]).succeeds();
        assert_eq!(table(&sandbox), wanted, "{rows}");
    }
}

#[test]
fn a_table_of_values_gives_selectors_only_when_asked() {
    let sandbox = shop();
    let values = "page,field,value\npage-1.html,code,£12.50\npage-1.html,code,£8.00\n";
    let learned = learn(
        &sandbox,
        values,
        &["--pages", "site/page-1.html", "--evaluations", "300"],
    )
    .succeeds();
    assert!(
        learned.stderr.contains("--selectors") && !learned.stderr.contains("precision"),
        "{}",
        learned.stderr
    );
    assert!(sandbox.read("w.json").contains(r#""version": 1"#));
    learn(
        &sandbox,
        values,
        &["--pages", "site/page-1.html", "--selectors"],
    )
    .succeeds();
    assert!(table(&sandbox).contains("page-1.html,£15.25"));
}

#[test]
fn the_output_can_be_fed_back_with_its_guards() {
    let sandbox = Sandbox::new();
    let item = |sum: &str, host: &str| {
        format!("<li><b>{sum}</b> <a href='https://{host}.example/'>see</a>")
    };
    sandbox.write(
        "site/list.html",
        item("=1+1", "a") + &item("-4", "b") + &item("+7", "c") + &item("@9", "d"),
    );
    let rows = "url,sum,field_url,exclude\nsite/list.html,'=1+1,https://a.example/,\nsite/list.html,'-4,https://b.example/,\nsite/list.html,'@9,,x\n";
    learn(&sandbox, rows, &[]).succeeds();
    let printed = table(&sandbox);
    assert!(
        printed.starts_with("url,sum,field_url\n")
            && printed.ends_with("list.html,'+7,https://c.example/\n"),
        "{printed}"
    );
}

#[test]
fn bad_rows_get_their_line_and_the_cause() {
    let sandbox = shop();
    for (rows, parts) in [
        (
            "url,title\npage-1.html,Moss Gardens\npage-1.html,A Light Meel",
            &["rows.csv, line 3", "nearest text there is \"A Light Meal\""][..],
        ),
        (
            "url,title\npage-9.html,Moss Gardens",
            &["line 2", "not among the pages"],
        ),
        ("title\nMoss Gardens", &["line 2", "names no page"]),
        (
            "url,title,Title\npage-1.html,a,b",
            &["two columns are named title"],
        ),
        ("url,title,\npage-1.html,a,b", &["column 3", "no name"]),
        (
            "{\"url\": \"page-1.html\", \"record\": {}}\n{\"url\": ",
            &["line 2", "not JSON"],
        ),
    ] {
        learn(&sandbox, rows, &["--pages", "site"]).fails(1, parts);
    }
    learn(&sandbox, ROWS, &["--pages", "site", "--type", "cost=price"])
        .fails(2, &["no field `cost`"]);
}

#[test]
fn evaluate_and_report_take_records() {
    let sandbox = shop();
    let wrapper = json!({"format": "evoforage-wrapper", "version": 2, "record": ".book", "fields": [{"name": "title", "select": "h3"}]});
    sandbox.write("w.json", wrapper.to_string());
    sandbox.write("all.csv", "url,title\npage-1.html,A Light Meal\n,Moss Gardens\n,The Quiet Harbour and Other Stories\n,Notes from a Small Orchard\n,Ferns of the North\n,Bread & Salt\n");
    let figures = sandbox
        .run(&["evaluate", "w.json", "all.csv", "--pages", "site"])
        .succeeds()
        .stdout;
    for part in [
        "title          0.667   0.667",
        "(records)",
        "line 4: missed «The Quiet Harbour and Other Stories»",
    ] {
        assert!(figures.contains(part), "{figures}");
    }
    let page = sandbox
        .run(&[
            "report",
            "w.json",
            "--examples",
            "all.csv",
            "--pages",
            "site",
        ])
        .succeeds()
        .stdout;
    assert!(
        page.contains("line 4: this row does not come back") && page.contains("Bread &amp; Salt"),
        "{page}"
    );
}

#[test]
fn types_are_kept_in_the_wrapper_and_a_doubtful_date_stays_text() {
    let sandbox = Sandbox::new();
    let list = |last: &str| {
        format!(
            "<ul><li><b>1.299,50 €</b> <i>03/04/2023</i><li><b>7,00 €</b> <i>05/06/2023</i><li><b>1.020 €</b> <i>{last}</i></ul>"
        )
    };
    let rows =
        "url;cost;day\nsite/list.html;1.299,50 €;03/04/2023\nsite/list.html;7,00 €;05/06/2023";
    let types = ["--type", "cost=price", "--type", "Day=date"];
    sandbox.write("site/list.html", list("25/12/2023"));
    learn(&sandbox, rows, &types).succeeds();
    assert!(
        table(&sandbox).contains(",1299.50,EUR,2023-04-03\n")
            && table(&sandbox).contains(",1020,EUR,"),
        "{}",
        table(&sandbox)
    );
    sandbox.write("site/list.html", list("01/02/2023"));
    assert!(
        learn(&sandbox, rows, &types)
            .succeeds()
            .stderr
            .contains("can be read two ways")
    );
    assert!(table(&sandbox).contains(",03/04/2023\n"));
}

#[test]
fn learn_and_extract_fetch_urls_and_obey_robots() {
    let site = Site::start(|path| match path {
        "/robots.txt" => Some("User-agent: *\nDisallow: /page-3".into()),
        _ => std::fs::read_to_string(fixture(&format!("shop/site{path}"))).ok(),
    });
    let (sandbox, url) = (Sandbox::new(), |page: &str| format!("{}{page}", site.url));
    learn(
        &sandbox,
        &ROWS.replace("page-1.html", &url("page-1.html")),
        &["--delay", "0"],
    )
    .succeeds();
    let found = sandbox.run(&[
        "extract",
        "w.json",
        &url("page-2.html"),
        &url("page-3.html"),
        "--records",
        "--delay",
        "0",
    ]);
    assert_eq!(
        found
            .fails(1, &["page-3.html", "robots.txt"])
            .json_lines()
            .len(),
        6
    );
    assert!(
        !site
            .requests()
            .iter()
            .any(|request| request.contains("page-3") || request.contains("books/"))
    );
}

#[test]
fn a_job_learns_from_records_and_crawls() {
    let sandbox = shop();
    sandbox.write("rows.csv", "url,title,code\nsite/books/a-light-meal.html,A Light Meal,LB-1040\nsite/books/moss-gardens.html,Moss Gardens,LB-1077");
    sandbox.write(
        "job.toml",
        "[learn]\nexamples = 'rows.csv'\n[crawl]\nurls = ['site']\n[export]\nrecords = true\n",
    );
    let records = sandbox.run(&["run", "job.toml"]).succeeds().json_lines();
    assert_eq!(records.len(), 18);
    assert!(
        records
            .iter()
            .all(|record| record["code"].as_str().unwrap().starts_with("LB-"))
    );
}
