//! Learning from a few wanted pages, and judging pages by their links.

use crate::support::{Outcome, Sandbox};

const SITE: &str = "http://site.localhost";
const EXAMPLES: &str = "http://site.localhost/person0.html http://site.localhost/person1.html http://site.localhost/person2.html";

/// An invented site of 80 news stories, 20 people and two lists. The last person's page says nothing.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let list = |kind: &str, count: usize| -> String {
        (0..count)
            .map(|number| format!("<li><a href={kind}{number}.html>Item {number}</a>"))
            .collect()
    };
    let write = |name: &str, html: String| sandbox.write(&format!("site/{name}.html"), html);
    write(
        "index",
        "<p><a href=staff.html>Staff</a><p><a href=about.html>About</a>".into(),
    );
    write("about", "<a href=archive.html>Archive</a>".into());
    write("staff", format!("<ul>{}</ul>", list("person", 20)));
    write("archive", format!("<ul>{}</ul>", list("story", 80)));
    let home = "<a href=index.html>Home</a>";
    for number in 0..80 {
        write(
            &format!("story{number}"),
            format!("<h1>Story {number}</h1> The press heard it yesterday. {home}"),
        );
    }
    for number in 0..20 {
        let text = if number < 19 {
            "Professor, with many publications and awards."
        } else {
            ""
        };
        write(
            &format!("person{number}"),
            format!("<h1>Number {number}</h1> {text} {home}"),
        );
    }
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

/// How many of the lines are people's pages, and how many are not.
fn people_and_others(lines: &[serde_json::Value]) -> (usize, usize) {
    let people = lines
        .iter()
        .filter(|line| line["url"].as_str().unwrap().contains("person"))
        .count();
    (people, lines.len() - people)
}

#[test]
fn a_crawl_learns_from_its_examples_and_resumes() {
    let sandbox = sandbox();
    let crawl = |pages| {
        run(
            &sandbox,
            &format!(
                "crawl site --delay 0 -o out --max-pages {pages} --like {EXAMPLES} {SITE}/gone.html"
            ),
        )
    };
    let first = crawl(50).succeeds().stderr;
    assert!(
        first.contains("learnt from 40 pages") && first.contains("gone.html gave no page"),
        "{first}"
    );
    assert!(first.contains("50 pages"), "{first}");
    let second = crawl(200).succeeds().stderr;
    assert!(
        second.contains("learnt from 80 pages") && !second.contains("from 40"),
        "{second}"
    );
    let (people, others) = people_and_others(&run(&sandbox, "export out").succeeds().json_lines());
    assert!(people >= 19 && others == 0, "{people} {others}");
    assert_eq!(
        people_and_others(
            &run(&sandbox, "export out --with-links")
                .succeeds()
                .json_lines()
        ),
        (20, 0)
    );

    run(
        &sandbox,
        &format!("crawl site --delay 0 -o out --like {SITE}/story1.html"),
    )
    .fails(1, &["was begun with pages like"]);
    run(
        &sandbox,
        &format!("crawl site --delay 0 -o none --like {SITE}/gone.html"),
    )
    .fails(1, &["none of the examples"]);
    run(
        &sandbox,
        &format!("crawl site --keywords moss --like {EXAMPLES}"),
    )
    .fails(2, &["--like cannot"]);
}

#[test]
fn a_few_pages_and_a_crawl_train_a_model_in_any_of_three_forms() {
    let sandbox = sandbox();
    run(&sandbox, "crawl site --delay 0 -o out").succeeds();
    run(&sandbox, "export out --with-links").fails(1, &["--model"]);
    sandbox.write(
        "labels.csv",
        format!("url,label\n{},wanted", EXAMPLES.replace(' ', ",wanted\n")),
    );
    let saved = "--like site/person0.html site/person1.html site/person2.html";
    for examples in [saved, "--labels labels.csv", &format!("--like {EXAMPLES}")] {
        let notes = run(&sandbox, &format!("train out -o model.json {examples}"))
            .succeeds()
            .stderr;
        assert!(
            notes.contains("are like the labelled ones") && !notes.contains("left out"),
            "{notes}"
        );
        let mut lines = run(&sandbox, "classify model.json out --with-links")
            .succeeds()
            .json_lines();
        assert_eq!(lines.len(), 104);
        lines.retain(|line| line["label"] == "wanted");
        let (people, others) = people_and_others(&lines);
        assert!(people >= 19 && others == 0, "{examples}: {people} {others}");
    }
    let exported = run(&sandbox, "export out --with-links --model model.json").succeeds();
    assert_eq!(people_and_others(&exported.json_lines()), (20, 0));
    run(
        &sandbox,
        &format!("train out -o model.json --like {SITE}/gone.html"),
    )
    .fails(1, &["gone.html is not among the pages"]);
}

#[test]
fn a_crawl_keeps_its_model_and_a_list_changes_a_label() {
    let sandbox = sandbox();
    for number in 0..10 {
        sandbox.write(
            &format!("pages/person/{number}.html"),
            sandbox.read(&format!("site/person{number}.html")),
        );
        // To this model, a page that says nothing may be of either kind.
        let story = sandbox.read(&format!("site/story{number}.html"));
        sandbox.write(
            &format!("pages/other/{number}.html"),
            story.replace("Story", "Number"),
        );
    }
    sandbox.write(
        "site/person19.html",
        "<h1>Number 19</h1> Professor. The press heard it. <a href=index.html>Home</a>",
    );
    run(&sandbox, "train pages -o model.json").succeeds();
    run(&sandbox, "crawl site --delay 0 -o out --model model.json").succeeds();
    let people = |line| people_and_others(&run(&sandbox, line).succeeds().json_lines()).0;
    assert_eq!(
        (people("export out"), people("export out --with-links")),
        (19, 20)
    );

    let classified = run(&sandbox, "classify model.json out --with-links --explain").succeeds();
    assert!(
        classified.stderr.contains("knows only"),
        "{}",
        classified.stderr
    );
    let lines = classified.json_lines();
    let line = lines
        .iter()
        .find(|line| line["url"] == format!("{SITE}/person19.html"))
        .unwrap();
    assert!(
        line["label"] == "person"
            && line["label_alone"] == "other"
            && line["explanation"].is_array(),
        "{line}"
    );
}
