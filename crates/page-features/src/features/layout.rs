//! Features of a page as a whole: its size, its markup, and how it relates to its own URL.

use super::address::Address;
use super::shape::{magnitude, share};
use super::words::WordCounts;
use super::{Group, Sink};
use crate::{Page, Url, Zone};

const LAYOUT: Group = Group::new("layout");
const MARKUP: Group = Group::new("markup");
const LINKS: Group = Group::new("links");
const URL_ECHO: Group = Group::new("url-echo");

/// How many of a page's links are read.
const MAX_LINKS: usize = 300;
/// Meta tags whose values come from a small vocabulary, or name the page's section.
const TYPED_META: [&str; 5] = [
    "og:type",
    "twitter:card",
    "article:section",
    "robots",
    "generator",
];

pub(super) fn add_sizes(page: &Page, words: &WordCounts, sink: &mut Sink<'_>) {
    sink.join(LAYOUT, &["words ", magnitude(words.all)]);
    sink.join(LAYOUT, &["links ", magnitude(page.links().len())]);
    let title_words = page.title().split_ascii_whitespace().count();
    sink.join(LAYOUT, &["title words ", magnitude(title_words)]);
    let lines = page.text().lines();
    let prose: usize = lines.map(str::len).filter(|&length| length >= 200).sum();
    sink.join(LAYOUT, &["long lines ", share(prose, page.text().len())]);
    for zone in [
        Zone::Header,
        Zone::List,
        Zone::Bold,
        Zone::Anchor,
        Zone::Table,
    ] {
        let part = share(words.by_zone[zone as usize], words.all);
        sink.join(LAYOUT, &[zone.name(), " words ", part]);
    }
}

pub(super) fn add_markup(page: &Page, sink: &mut Sink<'_>) {
    for element in page.elements() {
        let tag = element.name();
        sink.features.add(MARKUP, tag);
        if tag == "script" && element.attribute("type").as_deref() == Some("application/ld+json") {
            add_linked_data(element.source(), sink);
        }
    }
    for (key, value) in page.meta() {
        sink.join(MARKUP, &["meta ", key]);
        if TYPED_META.contains(&key) {
            sink.join(MARKUP, &["meta ", key, "=", &value.to_lowercase()]);
        }
    }
}

/// What the page says it is, in JSON-LD: `"@type": "NewsArticle"`, and the article's section.
fn add_linked_data(json: &str, sink: &mut Sink<'_>) {
    for key in ["\"@type\"", "\"articleSection\""] {
        for after in json.split(key).skip(1) {
            let value =
                after.trim_start_matches(|c: char| c.is_whitespace() || c == ':' || c == '[');
            if let Some((value, _)) = value
                .strip_prefix('"')
                .and_then(|rest| rest.split_once('"'))
            {
                sink.join(MARKUP, &[key.trim_matches('"'), "=", &value.to_lowercase()]);
            }
        }
    }
}

/// Counts the links by where they lead: a front page points down to its parts, and they point up.
pub(super) fn add_links(page: &Page, here: Option<&Address>, sink: &mut Sink<'_>) {
    let mut ways: Vec<(&str, usize)> = Vec::new();
    for link in page.links().take(MAX_LINKS) {
        let url = link.url();
        let way = match (here, url.scheme()) {
            (_, "mailto") => "mail",
            (None, _) if url.host_str() == page.canonical().and_then(Url::host_str) => "elsewhere",
            _ if url.host_str() != page.url().host_str() => "other host",
            (None, _) => "elsewhere",
            _ if url.path() == page.url().path() => "self",
            (Some(here), _) => Address::of(url).map_or("elsewhere", |there| here.way_to(&there)),
        };
        match ways.iter_mut().find(|(known, _)| *known == way) {
            Some((_, count)) => *count += 1,
            None => ways.push((way, 1)),
        }
    }
    for (way, count) in ways {
        sink.join(LINKS, &[way]);
        sink.join(LINKS, &[way, " ", magnitude(count)]);
        if let Some(here) = here {
            sink.join(LINKS, &[way, " from ", here.role()]);
        }
    }
}

/// Says whether the page repeats the name in its URL, as the front page of a person or a project does.
pub(super) fn add_url_echo(page: &Page, here: &Address, sink: &mut Sink<'_>) {
    let heading = page.zone_text(Zone::Header).next().unwrap_or_default();
    let titles = [("title", page.title()), ("heading", heading)];
    let titles =
        titles.map(|(part, text)| (part, text[..text.floor_char_boundary(200)].to_lowercase()));
    for (back, segment) in ["name", "parent"].into_iter().enumerate() {
        let Some(name) = here.name(back) else { break };
        let mut add = |part: &str, found: bool| {
            let verb = if found { " in " } else { " not in " };
            sink.join(URL_ECHO, &[segment, verb, part]);
            sink.join(URL_ECHO, &[segment, verb, part, ", ", here.role()]);
        };
        for (part, text) in &titles {
            add(part, abbreviates(name, text));
        }
        add("e-mail address", has_mailbox(page, name));
    }
}

/// Whether `name` could stand for the text: `jmiller` for "Jim Miller", `dsl` for "Data Systems Lab".
pub(super) fn abbreviates(name: &str, text: &str) -> bool {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let initials: String = words
        .clone()
        .filter_map(|word| word.chars().next())
        .collect();
    let overlaps = |word: &str| {
        let head = &word[..word.floor_char_boundary(5)];
        word == name
            || (word.len() >= 3
                && name.len() >= 3
                && (name.contains(head) || word.starts_with(name)))
    };
    words.clone().any(overlaps) || (name.len() >= 2 && initials.contains(name))
}

fn has_mailbox(page: &Page, name: &str) -> bool {
    let has = |text: &str| {
        memchr::memchr_iter(b'@', text.as_bytes()).any(|at| {
            let before = text.as_bytes()[..at].trim_ascii_end();
            let start = before.len().checked_sub(name.len());
            start.is_some_and(|start| before[start..].eq_ignore_ascii_case(name.as_bytes()))
        })
    };
    has(page.text())
        || page
            .links()
            .any(|link| link.url().scheme() == "mailto" && has(link.url().path()))
}
