//! The page for records, in Chromium.

use serde_json::json;

use super::browser::Browser;
use super::{Mark, books, shop};
use crate::site::Site;
use crate::support::{Sandbox, has_chromium};

fn open_shop(sandbox: &Sandbox) -> (Mark, Browser) {
    sandbox.write("list.html", shop());
    let (mark, mut browser) = (Mark::start(sandbox, &["list.html"]), Browser::start());
    browser.open(&mark.address);
    (mark, browser)
}

#[test]
fn two_rows_clicks_give_the_table_and_a_refused_row_stays_out_after_a_restart() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    let (mark, mut browser) = open_shop(&sandbox);
    assert_eq!(browser.text(".empty h2"), "Click a value on the page");
    for (title, price, tag) in [
        ("Moss Gardens", "£8.00", "garden"),
        ("A Light Meal", "£12.50", "food"),
    ] {
        browser.click(&format!("page:a @ {title}"));
        browser.mark_as("title");
        browser.select(&format!("page:p @ Now {price} only"), price);
        browser.mark_as("price");
        browser.click(&format!("page:a @ {title}"));
        browser.click("dialog [value=href]");
        browser.mark_as("link");
        browser.click(&format!("page:li @ {tag}"));
        if tag == "garden" {
            browser.click("dialog [name=list]");
        }
        browser.mark_as("tags");
    }
    let mut expected = books(&[0, 1, 2, 3]);
    assert_eq!(browser.table(), expected);
    assert_eq!(sandbox.read("out/examples.jsonl").lines().count(), 2);
    browser.text("page:[data-ef-hue='0'] @ The Quiet Loom");
    assert_eq!(
        browser.eval("[...frames[0].CSS.highlights.get('ef-1')].join()"),
        "£8.00,£12.50,£9.25,£99.00,£15.00"
    );

    browser.click("[data-row='4'] [data-field='0']");
    assert_eq!(browser.text("page:[data-ef-cursor]"), "The Quiet Loom");
    let overflow = "document.documentElement.scrollWidth > 1280 || document.documentElement.scrollHeight > 720";
    assert_eq!(browser.eval(overflow), false);

    browser.changes(|browser| browser.click("[data-row='3'] [title='Refuse this row']"));
    expected.remove(3);
    assert_eq!(browser.table(), expected);

    drop(mark);
    browser.click("[data-row='2'] [title='This row is right']");
    assert!(browser.text("#error").contains("does not answer"));
    let mark = Mark::start(&sandbox, &["list.html"]);
    browser.open(&mark.address);
    assert_eq!(browser.table(), expected);
    assert_eq!(browser.text("summary"), "1 refused");
    assert_eq!(mark.table(), expected);
}

#[test]
fn keys_alone_mark_correct_refuse_and_undo() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    let (_mark, mut browser) = open_shop(&sandbox);
    let press =
        |browser: &mut Browser, keys: &str| keys.split(' ').for_each(|key| browser.press(key));
    browser.text("page:h1");
    press(&mut browser, "p ArrowDown ArrowDown ArrowDown Enter");
    browser.mark_as("title");
    press(&mut browser, "ArrowDown Enter");
    browser.mark_as("stock");
    assert_eq!(browser.table()[2], ["Salt Roads", "Now £9.25 only"]);

    press(&mut browser, "t Home ArrowRight Enter");
    browser.text(".notice.aim");
    browser.wait_for("document.activeElement.localName === 'iframe'");
    press(&mut browser, "ArrowDown Enter");
    browser.text("dialog");
    browser.changes(|browser| browser.press("Enter"));
    assert_eq!(browser.table()[2], ["Salt Roads", "4 left"]);

    press(&mut browser, "t End ArrowUp");
    browser.changes(|browser| browser.press("x"));
    assert_eq!(browser.table().len(), 4);
    browser.changes(|browser| browser.press("z"));
    assert_eq!(browser.table().len(), 5);
    browser.changes(|browser| browser.press("Shift+Z"));
    assert_eq!(browser.table().len(), 4);

    browser.click("[title='Edit or rename stock']");
    browser.fill("select", "p[");
    browser.press("Enter");
    assert!(browser.text("dialog .problem").contains("`stock`"));
    browser.fill("select", "a::attr(href)");
    browser.changes(|browser| browser.press("Enter"));
    assert_eq!(browser.table()[2], ["Salt Roads", "salt.html"]);

    let paper = "getComputedStyle(document.body).backgroundColor";
    assert_eq!(browser.eval(paper), "rgb(255, 255, 255)");
    let dark = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
    browser.call("Emulation.setEmulatedMedia", dark);
    browser.wait_for(&format!("{paper} === 'rgb(25, 28, 32)'"));
}

#[test]
fn a_page_runs_nothing_requests_nothing_and_its_values_stay_text() {
    if !has_chromium() {
        return;
    }
    let (sandbox, remote) = (Sandbox::new(), Site::start(|_| Some(String::new())));
    let page = r#"<!doctype html><meta http-equiv=refresh content="0;url=REMOTErefresh">
        <link rel=stylesheet href=REMOTEa.css><link rel=prefetch href=REMOTEnext><link rel=stylesheet href=own.css>
        <style>@import "REMOTEb.css"; body { background: url(REMOTEback.png) }</style>
        <script src=REMOTEa.js></script><script>top.ran = true; fetch('REMOTEfetch')</script>
        <body onload="top.ran = true"><img src=REMOTEa.png srcset="REMOTEb.png 1x" onerror="top.ran = true" name=querySelectorAll>
        <iframe src=REMOTEframe></iframe><object data=REMOTEobject></object><video poster=REMOTEposter.png src=REMOTEfilm></video>
        <svg><image href=REMOTEc.png /><script>top.ran = true</script><style>&lt;img src=REMOTEd.png&gt;</style></svg>
        <p><a id=away href=REMOTEaway ping=REMOTEping>Away</a> <a id=code href="javascript:top.ran = true">Code</a></p>
        <form action=REMOTEform><button>Send</button></form>
        <h2>&lt;img src=REMOTEvalue.png onerror="top.ran = true"&gt;</h2>"#;
    sandbox.write("saved/page.html", page.replace("REMOTE", &remote.url));
    sandbox.write(
        "saved/own.css",
        format!(
            "h2 {{ color: rgb(1, 2, 3); background: url({}e.png) }}",
            remote.url
        ),
    );
    let (mark, mut browser) = (Mark::start(&sandbox, &["saved"]), Browser::start());
    browser.open(&mark.address);
    browser.wait_for("find('page:h2') && frames[0].document.readyState === 'complete'");
    assert_eq!(
        browser.eval("frames[0].getComputedStyle(find('page:h2')).color"),
        "rgb(1, 2, 3)"
    );
    for control in ["page:#away", "page:#code", "page:button"] {
        browser.click(control);
        browser.text("dialog");
        browser.press("Escape");
        browser.wait_for("!find('dialog')");
    }
    browser.click("page:h2");
    browser.mark_as("<b>name</b>");
    assert_eq!(
        browser.table(),
        [[format!(
            r#"<img src={}value.png onerror="top.ran = true">"#,
            remote.url
        )]]
    );
    assert_eq!(browser.text("th .name"), "<b>name</b>");

    assert_eq!(
        browser.eval("[window.ran ?? false, frames[0].location.href]"),
        json!([false, format!("{}page/0", mark.address)])
    );
    assert_eq!(remote.requests(), [""; 0]);
    assert!(browser.requests.iter().any(|url| url.ends_with("/asset/0")));
    browser
        .requests
        .retain(|url| !url.starts_with(&mark.address) && !url.starts_with("data:"));
    assert_eq!(browser.requests, [""; 0]);
}
