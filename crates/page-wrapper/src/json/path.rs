//! The part of JSONPath that wrappers need.

use std::fmt;

use foldhash::HashSet;

use super::Json;
use crate::Error;

const MAX_STEPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Path(pub(crate) Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// `.key` or `['key']`
    Key(String),
    /// `[0]`, or `[-1]` for the last
    Index(i32),
    /// `[*]`
    Items,
    /// `.*`
    Children,
    /// `..`: the value and all inside it
    Deep,
    /// `[?(@.key=='text')]`
    Where(String, String),
}

impl Path {
    pub(crate) fn parse(path: &str) -> Result<Self, Error> {
        steps(path.trim())
            .map(Self)
            .map_err(|reason| Error::JsonPath {
                path: path.chars().take(200).collect(),
                reason,
            })
    }

    /// The strings and numbers that it leads to, in the document's order.
    pub(crate) fn texts(&self, json: &Json) -> Vec<String> {
        let mut values = vec![json];
        for step in &self.0 {
            let mut next = Vec::new();
            let mut seen = HashSet::default();
            for value in values {
                step.follow(value, &mut next, &mut seen);
            }
            values = next;
        }
        values
            .into_iter()
            .flat_map(Json::items)
            .filter_map(Json::text)
            .collect()
    }
}

impl Step {
    /// `seen` keeps a value that is reached by two ways from being taken twice.
    fn follow<'j>(
        &self,
        value: &'j Json,
        next: &mut Vec<&'j Json>,
        seen: &mut HashSet<*const Json>,
    ) {
        match self {
            Self::Key(key) => next.extend(value.get(key)),
            Self::Index(index) if *index < 0 => next.extend(
                value
                    .items()
                    .iter()
                    .nth_back(index.unsigned_abs() as usize - 1),
            ),
            Self::Index(index) => next.extend(value.items().get(index.unsigned_abs() as usize)),
            Self::Items => next.extend(value.items().iter().filter(|item| seen.insert(*item))),
            Self::Children => next.extend(value.children()),
            Self::Deep if seen.insert(value) => {
                next.push(value);
                value
                    .children()
                    .for_each(|child| self.follow(child, next, seen));
            }
            Self::Deep => {}
            Self::Where(key, wanted) => {
                let is_wanted = |own: &Json| matches!(own, Json::Text(own) if own == wanted);
                let passes = |item: &&Json| {
                    item.get(key)
                        .is_some_and(|own| own.items().iter().any(is_wanted))
                };
                next.extend(
                    value
                        .items()
                        .iter()
                        .filter(passes)
                        .filter(|item| seen.insert(*item)),
                );
            }
        }
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '@' | '-' | '$' | ':')
}

fn steps(path: &str) -> Result<Vec<Step>, &'static str> {
    let mut rest = path.strip_prefix('$').ok_or("it must start with `$`")?;
    let mut steps = Vec::new();
    while !rest.is_empty() {
        if rest.starts_with("..") {
            steps.push(Step::Deep);
            rest = &rest[if rest.starts_with("..[") { 2 } else { 1 }..];
        }
        steps.push(step(&mut rest)?);
        if steps.len() > MAX_STEPS {
            return Err("it has over 64 steps");
        }
    }
    Ok(steps)
}

fn eat(rest: &mut &str, token: &str) -> bool {
    rest.trim_start()
        .strip_prefix(token)
        .map(|after| *rest = after)
        .is_some()
}

fn step(rest: &mut &str) -> Result<Step, &'static str> {
    if eat(rest, ".*") {
        return Ok(Step::Children);
    }
    if eat(rest, ".") {
        let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
        *rest = after;
        return (!name.is_empty())
            .then(|| Step::Key(name.into()))
            .ok_or("a key must follow `.`");
    }
    if !eat(rest, "[") {
        return Err("each step starts with `.` or `[`");
    }
    let step = if eat(rest, "*") {
        Step::Items
    } else if eat(rest, "?") {
        filter(rest).ok_or("a filter is written `[?(@.key=='text')]`")?
    } else if let Some(key) = quoted(rest) {
        Step::Key(key)
    } else {
        let (index, after) = rest.split_at(rest.find(']').unwrap_or(rest.len()));
        *rest = after;
        Step::Index(
            index
                .trim()
                .parse()
                .map_err(|_| "brackets take a number, `*`, a quoted key or a filter")?,
        )
    };
    eat(rest, "]").then_some(step).ok_or("a `]` is missing")
}

fn filter(rest: &mut &str) -> Option<Step> {
    let has_brackets = eat(rest, "(");
    let is_key = eat(rest, "@") && !rest.starts_with("[?");
    let Some(Ok(Step::Key(key))) = is_key.then(|| step(rest)) else {
        return None;
    };
    let text = eat(rest, "==").then(|| quoted(rest))??;
    (!has_brackets || eat(rest, ")")).then_some(Step::Where(key, text))
}

fn quoted(rest: &mut &str) -> Option<String> {
    let mut chars = rest.trim_start().chars();
    let quote = chars.next().filter(|c| matches!(c, '\'' | '"'))?;
    let mut text = String::new();
    loop {
        match chars.next()? {
            '\\' => text.push(chars.next()?),
            c if c == quote => break,
            c => text.push(c),
        }
    }
    *rest = chars.as_str();
    Some(text)
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |text: &str| format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
        let key = |key: &str| match !key.is_empty() && key.chars().all(is_name) {
            true => format!(".{key}"),
            false => format!("[{}]", quote(key)),
        };
        let mut path = String::from("$");
        for step in &self.0 {
            let text = match step {
                Step::Key(name) => key(name),
                Step::Index(index) => format!("[{index}]"),
                Step::Items => "[*]".into(),
                Step::Children => ".*".into(),
                Step::Deep => "..".into(),
                Step::Where(name, text) => format!("[?(@{}=={})]", key(name), quote(text)),
            };
            path += if path.ends_with("..") {
                text.trim_start_matches('.')
            } else {
                &text
            };
        }
        f.write_str(&path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_print_as_written_and_find_their_texts() {
        let script = r#"var a = [1; window.data = {"z": {"name": "Site"}, "@graph": [{"@type": ["Recipe"],
            "name": "Fish &amp; peas", "it's": [2.50, true, null], "by": {"name": "Ada"}}]};"#;
        let [json] = &Json::all_in(script)[..] else {
            panic!("one object")
        };
        for (path, texts) in [
            ("$..name", &["Site", "Fish & peas", "Ada"][..]),
            ("$..[?(@.@type=='Recipe')].name", &["Fish & peas"]),
            (r"$.@graph[0]['it\'s'][*]", &["2.5", "true"]),
            ("$.@graph[-1].by[*].name", &["Ada"]),
            ("$.*.name", &["Site"]),
            ("$..by..name", &["Ada"]),
        ] {
            let parsed = Path::parse(path).unwrap();
            assert_eq!(parsed.to_string(), path);
            assert_eq!(parsed.texts(json), texts, "{path}");
        }
        for bad in ["name", "$.", "$[", "$['a]", "$[?(@.a>1)]", "$..", "$[1:2]"] {
            assert!(Path::parse(bad).is_err(), "{bad}");
        }
    }
}
