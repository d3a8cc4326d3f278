//! Marks each site's first two rows in Chromium, and times each mark until the new table is drawn.

#[allow(dead_code, reason = "the command's tests use the rest")]
#[path = "../../../crates/evoforage/tests/cli/mark/browser.rs"]
mod browser;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use clap::Parser;
use page_wrapper::regex_compose::fold::fold;
use page_wrapper::selector_evolve::{Element, Tree};
use page_wrapper::{Record, Value};
use serde_json::json;

use self::browser::Browser;

/// Clicks an element and submits the form. The time in which a user would type is left out.
const MARK: &str = "async ({ page, element, value, field, isList }) => {
    const until = async (isSo) => { while (!isSo()) await new Promise((resume) => setTimeout(resume, 2)); };
    const pages = find('select');
    pages.value = page;
    pages.dispatchEvent(new Event('change'));
    await until(() => find(`iframe[data-page='${pages.selectedIndex}']`));
    const [start, revision] = [performance.now(), document.body.dataset.revision];
    const shown = frames[0].document.querySelector(`[data-ef='${element}']`);
    if (!shown) return null;
    shown.click();
    await until(() => find('dialog form'));
    const { elements } = find('dialog form');
    [elements.value.value, elements.field.value, elements.list.checked] = [value, field, isList];
    find('dialog .primary').click();
    await until(() => !find('dialog') || find('dialog .problem'));
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    find('dialog')?.close();
    return revision === document.body.dataset.revision ? null : (performance.now() - start) / 1000;
}";

#[derive(Parser)]
struct Args {
    /// Folders, each with `saved/` and the rows to mark in `records.jsonl`
    #[arg(required = true)]
    sites: Vec<PathBuf>,
    /// The command to measure
    #[arg(long, default_value = "target/release/evoforage")]
    bin: PathBuf,
}

/// Where a user would click for each value of a row: the places that lie closest together.
fn places<'t>(tree: &'t Tree, values: &[&str]) -> Vec<Option<Element<'t>>> {
    let is_shown = |element: &Element<'_>| {
        let mut around = element.path().map(Element::name);
        !around.any(|name| matches!(name, "head" | "script" | "meta" | "link" | "option"))
    };
    let shown: Vec<_> = (tree.elements().filter(is_shown))
        .map(|element| (element, fold(element.text())))
        .collect();
    let holders = |value: &&str| {
        let key = fold(value);
        let rank = |(element, text): &(Element<'t>, String)| {
            let mut attributes = element.attributes();
            let extra = match attributes.any(|(_, own)| own.trim() == *value) {
                true => 0,
                false => text.contains(&key).then(|| text.len() - key.len())?,
            };
            Some((extra, *element))
        };
        let mut all: Vec<_> = shown.iter().filter_map(rank).collect();
        let least = all.iter().map(|(extra, _)| *extra).min().unwrap_or(0);
        all.retain(|(extra, _)| *extra <= least + 40);
        all
    };
    let holders: Vec<Vec<_>> = values.iter().map(holders).collect();
    let rarest = holders
        .iter()
        .filter_map(|all| Some((all.len(), all.first()?.1.id())))
        .min();
    let anchor = rarest.map_or(0, |(_, element)| element);
    let nearest = |all: &Vec<(usize, Element<'t>)>| {
        let cost = |(extra, own): &&(usize, Element<'t>)| {
            extra + own.id().abs_diff(anchor) + own.descendants().len()
        };
        all.iter().min_by_key(cost).map(|(_, element)| *element)
    };
    holders.iter().map(nearest).collect()
}

/// The CPU time of a process so far, on Linux.
fn cpu_seconds(process: u32) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    ticks
        .map(|ticks| ticks.parse::<f64>().ok().map(|ticks| ticks / 100.0))
        .sum()
}

/// Each mark's seconds, and the server's CPU seconds.
fn measure(site: &Path, server: u32, browser: &mut Browser) -> Result<Vec<[f64; 2]>> {
    let mut times = Vec::new();
    for line in fs::read_to_string(site.join("records.jsonl"))?
        .lines()
        .take(2)
    {
        let row: serde_json::Value = serde_json::from_str(line)?;
        let page = row["url"].as_str().context("a row has no url")?;
        let record: Record = serde_json::from_value(row["record"].clone())?;
        let tree = Tree::parse(&fs::read_to_string(site.join("saved").join(page))?);
        let values: Vec<&str> = record
            .iter()
            .map(|(_, value)| value.items().next().unwrap_or_default())
            .collect();
        for (((field, whole), value), place) in
            record.iter().zip(&values).zip(places(&tree, &values))
        {
            let Some(element) = place.filter(|_| !value.is_empty()) else {
                continue;
            };
            let is_list = matches!(whole, Value::List(_));
            let mark = json!({"page": page, "element": element.id(), "value": value, "field": field, "isList": is_list});
            let before = cpu_seconds(server);
            let seconds = browser.eval(&format!("({MARK})({mark})")).as_f64();
            let cpu = before
                .zip(cpu_seconds(server))
                .map_or(f64::NAN, |(before, after)| after - before);
            match seconds {
                Some(seconds) => times.push([seconds, cpu]),
                None => eprintln!(
                    "{}: the mark of {field} was refused, or its element is not shown",
                    site.display()
                ),
            }
        }
    }
    Ok(times)
}

fn summary(times: &[[f64; 2]]) -> String {
    let [(wall, slowest), (cpu, _)] = [0, 1].map(|kind| {
        let mut own: Vec<f64> = times.iter().map(|time| time[kind]).collect();
        own.sort_by(f64::total_cmp);
        let at = |index: usize| own.get(index).copied().unwrap_or(f64::NAN);
        (at(own.len() / 2), at(own.len().saturating_sub(1)))
    });
    format!(
        "{} marks, median {wall:.2} s, slowest {slowest:.2} s; the server's CPU, median {cpu:.2} s",
        times.len()
    )
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (mut browser, mut all) = (Browser::start(), Vec::new());
    for site in &args.sites {
        let out = tempfile::tempdir()?;
        let mut command = Command::new(&args.bin);
        command
            .args(["mark", "--quiet", "-o"])
            .arg(out.path())
            .arg(site.join("saved"));
        let mut server = command.stdout(Stdio::piped()).spawn()?;
        let mut address = String::new();
        BufReader::new(server.stdout.take().context("no pipe")?).read_line(&mut address)?;
        browser.open(address.trim());
        let times = measure(site, server.id(), &mut browser);
        server.kill()?;
        server.wait()?;
        let times = times?;
        let rows = fs::read_to_string(out.path().join("examples.jsonl"))?
            .lines()
            .count();
        println!(
            "{}: {rows} rows in {}",
            site.file_name().unwrap_or_default().display(),
            summary(&times)
        );
        all.extend(times);
    }
    println!("all: {}", summary(&all));
    Ok(())
}
