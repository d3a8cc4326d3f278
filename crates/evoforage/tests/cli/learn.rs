//! `learn`, and the commands around it: `show`, `text` and `evaluate`.

use crate::support::{Outcome, Sandbox};

const MARKED: &str = r#"{"text": "Zoë: tel. 555-0101, room B12", "label": [[10, 18, "phone"], [25, 28, "room"]]}
{"text": "Bo: tel. 555-0177, room C340", "label": [[9, 17, "phone"], [24, 28, "room"]]}
{"text": "closed in 2019", "label": []}
"#;

fn learn(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    sandbox.run(&[&["learn", "--evaluations", "3000"], args].concat())
}

fn staff(sandbox: &Sandbox) {
    let names = [
        "Ada Lund", "Bo Ng", "Cy Patel", "Di Rossi", "Ed Young", "Flo Zhou",
    ];
    let row = |(number, name)| {
        let link = format!("<a href=\"mailto:u{number}@example.edu\">write</a>");
        format!(
            "<tr><th>{name}</th><td>{}</td></tr>\n",
            if number == 3 { "" } else { &link }
        )
    };
    let rows: String = names.into_iter().enumerate().map(row).collect();
    sandbox.write(
        "pages/staff list.html",
        format!("<h1>Our Staff</h1><table>\n{rows}</table><p>end"),
    );
    sandbox.write(
        "values.csv",
        "\u{feff}Page;Field;Value\r\nstaff list.html;name;Ada Lund\r\nstaff list.html;mail;u0@example.edu\r\n;;\r\n\
         staff list.html;name;Bo Ng\r\nstaff list.html;mail;u1@example.edu\r\n",
    );
}

#[test]
fn each_label_gets_a_line_and_a_field() {
    let sandbox = Sandbox::new();
    sandbox.write("marked.jsonl", MARKED);
    let learned = learn(
        &sandbox,
        &["marked.jsonl", "-o", "w.json", "--dialect", "python"],
    )
    .succeeds();
    assert!(
        learned
            .stderr
            .contains("room: precision 1.000, recall 1.000"),
        "{}",
        learned.stderr
    );
    let named = ["phone", "room"]
        .iter()
        .zip(learned.stdout.lines())
        .map(|(name, pattern)| format!("{name}\t{pattern}\n"));
    assert_eq!(learned.stdout.lines().count(), 2);
    assert_eq!(
        sandbox
            .run(&["show", "w.json", "--dialect", "python"])
            .succeeds()
            .stdout,
        named.collect::<String>()
    );
    let figures = sandbox
        .run(&["evaluate", "w.json", "marked.jsonl"])
        .succeeds()
        .stdout;
    assert!(
        figures.contains("(pooled)      1.000   1.000  1.000        4"),
        "{figures}"
    );
}

#[test]
fn a_table_and_two_lists_are_examples_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "table.csv",
        "text,value\nid=17 ok,17\nid=204 ok,204\nerror 5,\n",
    );
    learn(&sandbox, &["table.csv", "-o", "table.json"]).succeeds();
    let found = sandbox
        .run_with_input(&["extract", "table.json", "-"], "error 5\nid=31 ok\n")
        .succeeds()
        .json_lines();
    assert_eq!(
        (found.len(), &found[0]["records"][0]["value"]),
        (1, &"31".into())
    );

    sandbox.write("good.txt", "a.1\nb.2\nc.7\n");
    sandbox.write("bad.txt", "ax1\nb.\n");
    learn(
        &sandbox,
        &[
            "--match",
            "good.txt",
            "--reject",
            "bad.txt",
            "-o",
            "lists.json",
        ],
    )
    .succeeds();
    assert_eq!(
        sandbox
            .run(&["extract", "lists.json", "good.txt", "bad.txt"])
            .succeeds()
            .json_lines()
            .len(),
        3
    );
}

#[test]
fn values_copied_off_a_page_give_its_records() {
    let sandbox = Sandbox::new();
    staff(&sandbox);
    learn(
        &sandbox,
        &["values.csv", "--pages", "pages", "-o", "w.json"],
    )
    .succeeds();
    let table = sandbox
        .run(&["extract", "w.json", "pages", "--format", "csv"])
        .succeeds()
        .stdout;
    let rows: Vec<_> = table
        .lines()
        .map(|row| row.split_once(',').unwrap().1)
        .collect();
    assert_eq!(
        rows[3..],
        [
            "Cy Patel,u2@example.edu",
            "Di Rossi,",
            "Ed Young,u4@example.edu",
            "Flo Zhou,u5@example.edu"
        ]
    );
    let text = sandbox.run(&["text", "pages"]).succeeds().json_lines();
    assert!(
        text[0]["text"]
            .as_str()
            .unwrap()
            .starts_with("Our Staff\nAda Lund\nwrite\n")
    );
}

#[test]
fn bad_examples_get_a_message_with_the_line() {
    let sandbox = Sandbox::new();
    staff(&sandbox);
    sandbox.write("marked.jsonl", MARKED);
    let first = MARKED.lines().next().unwrap();
    for (content, args, parts) in [
        (
            format!("{first}\n{{"),
            &["bad"][..],
            ["bad, line 2", "broken JSON"],
        ),
        (
            MARKED.replace("24, 28", "24, 99"),
            &["bad"],
            ["bad, line 2", "outside the text"],
        ),
        (
            MARKED.replace("[24, 28, \"room", "[12, 28, \"phone"),
            &["bad"],
            ["bad, line 2", "overlap"],
        ),
        (
            format!("{MARKED}{}", first.replace("10, 18", "11, 18")),
            &["bad"],
            ["bad, line 4", "contradicts the one at line 1"],
        ),
        (
            "{\"text\": \"a\", \"label\": []}".into(),
            &["bad"],
            ["bad, line 1", "no example has a span"],
        ),
        (
            "text,value\nab,c".into(),
            &["bad"],
            ["bad, line 2", "not in its text"],
        ),
        (
            "x\ny".into(),
            &["--match", "bad", "--reject", "bad"],
            ["bad, line 1", "contradicts"],
        ),
        (
            "page,field,value\nstaff list.html,name,Nobody".into(),
            &["bad", "--pages", "pages"],
            ["bad, line 2", "not on its page"],
        ),
        (
            "page,field,value\nother.html,name,Bo".into(),
            &["bad", "--pages", "pages"],
            ["bad, line 2", "not among the pages"],
        ),
        (
            "\\d+\n(".into(),
            &["marked.jsonl", "--method", "classic", "--alphabet", "bad"],
            ["bad, line 2", "bad atom"],
        ),
        (
            MARKED.into(),
            &["bad", "-o", "bad"],
            ["cannot write bad", "one of the inputs"],
        ),
    ] {
        sandbox.write("bad", content);
        assert_eq!(learn(&sandbox, args).fails(1, &parts).stdout, "");
    }
    learn(&sandbox, &["values.csv"]).fails(1, &["need --pages"]);
}

#[test]
fn what_the_pattern_still_gets_wrong_is_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", "text,value\n12,12\n345,345\nxyz,xyz\n");
    sandbox.write("atoms.txt", "\\d+\n");
    let learned = learn(
        &sandbox,
        &[
            "table.csv",
            "--method",
            "classic",
            "--alphabet",
            "atoms.txt",
        ],
    )
    .succeeds();
    assert!(
        learned.stderr.contains("line 4: missed «xyz»"),
        "{}",
        learned.stderr
    );
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_the_best_so_far() {
    let sandbox = Sandbox::new();
    // Labels at random, so that the search finds no reason to stop.
    let line = |n: u64| {
        let number = n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
        let marks = if number.count_ones().is_multiple_of(2) {
            "[0, 3, \"a\"], [4, 7, \"b\"]"
        } else {
            ""
        };
        format!("{{\"text\": \"{number:09} {n}\", \"label\": [{marks}]}}\n")
    };
    sandbox.write("marked.jsonl", (0..500).map(line).collect::<String>());
    let child = sandbox
        .command(&[
            "learn",
            "marked.jsonl",
            "-o",
            "w.json",
            "--evaluations",
            "1000000000",
        ])
        .spawn()
        .unwrap();
    // Reading the examples takes far less CPU time than this, however busy the machine is.
    let is_searching = || {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        let columns: Vec<&str> = status.rsplit_once(") ").unwrap().1.split(' ').collect();
        assert_ne!(columns[0], "Z", "it ended by itself");
        columns[11].parse::<u64>().unwrap() >= 20
    };
    while !is_searching() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let signal = format!("kill -INT {}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &signal])
        .status()
        .unwrap();
    let learned = Outcome::from(child.wait_with_output().unwrap()).succeeds();
    assert!(
        learned.stderr.contains("best patterns so far"),
        "{}",
        learned.stderr
    );
    assert_eq!(learned.stdout.lines().count(), 2);
    sandbox.run(&["show", "w.json"]).succeeds();
}
