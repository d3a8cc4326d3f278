//! What the actions on records do, and the files that they leave.

use serde_json::{Value, json};

use super::{Mark, books, shop};
use crate::support::Sandbox;

fn marked_shop(sandbox: &Sandbox) -> Mark {
    sandbox.write("list.html", shop());
    let mark = Mark::start(sandbox, &["list.html"]);
    mark.click(0, "Moss Gardens", "title");
    mark.click(0, "garden", "tag");
    mark
}

#[test]
fn fields_are_made_lists_renamed_edited_and_removed_and_all_is_undone() {
    let sandbox = Sandbox::new();
    let mark = marked_shop(&sandbox);
    assert_eq!(mark.table()[1], ["A Light Meal", "food"]);
    mark.change(json!({"type": "setList", "field": "tag", "isList": true}));
    assert_eq!(mark.table(), books(&[0, 3]));

    let taken = mark.try_change(json!({"type": "rename", "field": "tag", "name": " Title"}));
    assert_eq!(taken["error"], "another field is named title");
    mark.change(json!({"type": "rename", "field": "tag", "name": "url"}));
    assert!(
        mark.get("table.csv")
            .body
            .starts_with("url,title,field_url\n")
    );

    mark.change(json!({"type": "edit", "field": "title", "select": ".price", "pattern": r"£\S+"}));
    assert_eq!(mark.table(), books(&[1, 3]));
    drop(mark);
    let mark = Mark::start(&sandbox, &["list.html"]);
    assert_eq!(mark.table(), books(&[1, 3]));
    let extracted = sandbox
        .run(&["extract", "out/wrapper.json", "list.html", "--format=csv"])
        .succeeds();
    assert_eq!(extracted.stdout, mark.get("table.csv").body);
    let command = "evoforage extract out/wrapper.json list.html --format csv > table.csv";
    assert_eq!(mark.state()["view"]["command"], command);

    let files = || {
        ["examples.jsonl", "wrapper.json", "edited.json"]
            .map(|name| sandbox.read(&format!("out/{name}")))
    };
    let before = files();
    mark.change(json!({"type": "relearn", "field": "title"}));
    mark.change(json!({"type": "remove", "field": "url"}));
    assert_eq!(mark.table(), books(&[0]));
    mark.change(json!({"type": "remove", "field": "title"}));
    assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 0);
    for _ in 0..3 {
        mark.change(json!({"type": "undo"}));
    }
    assert_eq!((files(), &mark.state()["canUndo"]), (before, &json!(false)));
}

#[test]
fn a_change_that_fails_loses_nothing_and_a_wrapper_of_the_users_own_is_kept() {
    let sandbox = Sandbox::new();
    let mark = marked_shop(&sandbox);
    let before = (sandbox.read("out/examples.jsonl"), mark.table());
    for (action, problem) in [
        (
            json!({"type": "mark", "page": 0, "value": "Salt Rods", "field": "title"}),
            "the nearest text there is \"Salt Roads\"",
        ),
        (
            json!({"type": "mark", "page": 0, "value": "Salt Roads", "field": " "}),
            "type a name",
        ),
        (json!({"type": "refuse", "row": 0}), "the only row"),
        (
            json!({"type": "clear", "row": 0, "field": "tag"}),
            "the only tag",
        ),
        (json!({"type": "confirm", "row": 9}), "there is no row 9"),
        (
            json!({"type": "edit", "field": "tag", "select": "li", "pattern": "("}),
            "field `tag`",
        ),
    ] {
        let error = mark.try_change(action)["error"].take();
        assert!(error.as_str().unwrap().contains(problem), "{error}");
        assert_eq!((sandbox.read("out/examples.jsonl"), mark.table()), before);
    }
    sandbox.write("out/wrapper.json", "my own");
    let state = mark.try_change(json!({"type": "confirm", "row": 1}));
    assert_eq!(
        state["notes"],
        json!(["The earlier wrapper.json is kept as out/wrapper.json.1.bak."])
    );
    assert_eq!(sandbox.read("out/wrapper.json.1.bak"), "my own");
}

#[test]
fn a_mark_that_its_page_no_longer_holds_is_shown_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    marked_shop(&sandbox).change(json!({"type": "confirm", "row": 2}));
    sandbox.write("list.html", shop().replace("Salt Roads", "Sea Lanes"));
    let mark = Mark::start(&sandbox, &["list.html"]);
    let view = mark.state()["view"].take();
    assert!(
        view["warnings"][0]
            .as_str()
            .unwrap()
            .contains("\"Salt Roads\" is not on its page")
    );
    mark.change(json!({"type": "forget", "marked": view["rows"][1]["marked"]}));
    assert_eq!(mark.table()[2], ["Sea Lanes", "travel"]);
}

#[test]
fn a_click_joins_its_own_row_in_a_table_and_in_a_run_of_siblings() {
    let rows = [
        ["Ada", "May"],
        ["Bo", "June"],
        ["Cy", "July"],
        ["Di", "March"],
    ];
    for (around, form) in [
        ("<table>", "<tr><td>NAME</td><td>MONTH</td></tr>"),
        ("<dl>", "<dt>NAME</dt><dd>MONTH</dd>"),
    ] {
        let sandbox = Sandbox::new();
        let body = rows.map(|[name, month]| form.replace("NAME", name).replace("MONTH", month));
        sandbox.write("list.html", format!("{around}{}", body.concat()));
        let mark = Mark::start(&sandbox, &["list.html"]);
        for (text, field) in [
            ("Ada", "name"),
            ("Cy", "name"),
            ("July", "month"),
            ("May", "month"),
        ] {
            mark.click(0, text, field);
        }
        assert_eq!(mark.table(), rows, "{around}");
        let saved = sandbox.read("out/examples.jsonl");
        let records: Vec<Value> = saved
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["record"].take())
            .collect();
        assert_eq!(
            records,
            [
                json!({"name": "Ada", "month": "May"}),
                json!({"name": "Cy", "month": "July"})
            ]
        );
    }
}

#[test]
fn it_asks_for_the_rows_that_learn_names_and_saves_the_wrapper_that_learn_gives() {
    let sandbox = Sandbox::new();
    for (name, title, price) in [
        ("a", "Moss, Fern", "£8.00"),
        ("b", "Salt Roads", "ask at the counter"),
        ("c", "A Light Meal", "£12.50"),
    ] {
        let page = format!(
            "<meta charset=utf-8><div class=book><h1>{title}</h1><p class=price>{price}</p></div>"
        );
        sandbox.write(&format!("saved/{name}.html"), page);
    }
    sandbox.write("saved/d.html", "<h2>About us</h2>");
    let mark = Mark::start(&sandbox, &["saved"]);
    mark.click(2, "A Light Meal", "title");
    let view = mark.click(2, "£12.50", "price");
    let spot_check = json!({"page": 0, "row": 0, "field": 0, "isSlight": true});
    assert_eq!(
        view["questions"],
        json!([{"page": 1, "row": 1, "field": 1}, {"page": 3, "row": null, "field": 0}, spot_check])
    );

    let learned = sandbox
        .run(&[
            "learn",
            "out/examples.jsonl",
            "--pages",
            "saved",
            "-o",
            "learned.json",
        ])
        .succeeds();
    assert!(
        learned
            .stderr
            .contains("b.html: price is \"ask at the counter\""),
        "{}",
        learned.stderr
    );
    assert_eq!(
        sandbox.read("learned.json"),
        sandbox.read("out/wrapper.json")
    );

    mark.change(json!({"type": "confirm", "row": 1}));
    let view = mark.change(json!({"type": "refusePage", "page": 3}));
    assert_eq!(view["questions"][0]["isSlight"], true);
    assert_eq!(
        mark.change(json!({"type": "confirm", "row": 0}))["questions"],
        json!([])
    );
    let table = mark.table();
    drop(mark);
    let mark = Mark::start(&sandbox, &["saved"]);
    assert_eq!(
        (mark.table(), mark.state()["view"]["questions"].take()),
        (table, json!([]))
    );
}
