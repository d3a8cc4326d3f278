//! Reads JSON-LD scripts, with the faults that sites' templates put in them.

use selector_evolve::Element;
use serde_json::Value;

pub(super) fn is_script(element: Element<'_>) -> bool {
    let is_json_ld = |kind: &str| {
        let essence = kind.split(';').next().unwrap_or_default();
        essence.trim().eq_ignore_ascii_case("application/ld+json")
    };
    element.name() == "script" && element.attribute("type").is_some_and(is_json_ld)
}

/// Appends the script's objects, up to its first fault that cannot be mended.
pub(super) fn read(script: &str, objects: &mut Vec<Value>) -> Result<(), serde_json::Error> {
    let mended = mend(script);
    for value in serde_json::Deserializer::from_str(&mended).into_iter() {
        let values = match value? {
            Value::Array(values) => values,
            value => vec![value],
        };
        objects.extend(values.into_iter().filter(Value::is_object));
    }
    Ok(())
}

/// Drops comments, CDATA marks and needless commas, and escapes what strings hold unescaped.
///
/// Valid JSON keeps its meaning, and lines outside strings their numbers.
fn mend(script: &str) -> String {
    let mut mended = String::with_capacity(script.len());
    let (mut rest, mut depth) = (script, 0_usize);
    // A comma is dropped if no value follows it.
    let mut open_comma = None;
    while let Some(next) = rest.chars().next() {
        if let Some(length) = comment_length(rest) {
            mended.extend(rest[..length].matches('\n'));
            rest = &rest[length..];
            continue;
        }
        rest = &rest[next.len_utf8()..];
        if next.is_whitespace() || next == '\u{feff}' || (depth == 0 && matches!(next, ',' | ';')) {
            mended.push(if next == '\n' { next } else { ' ' });
            continue;
        }
        if let (Some(comma), ',' | ']' | '}') = (open_comma, next) {
            mended.replace_range(comma..=comma, " ");
        }
        open_comma = (next == ',').then_some(mended.len());
        mended.push(next);
        match next {
            '"' => rest = mend_string(rest, &mut mended),
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    mended
}

/// The length of the comment, or of the mark around the JSON, that the text starts with.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    if let Some(inner) = text.strip_prefix("/*") {
        return Some(inner.find("*/").map_or(text.len(), |end| end + 4));
    }
    let marks = ["<!--", "-->", "<![CDATA[", "]]>"];
    marks
        .into_iter()
        .find(|mark| text.starts_with(mark))
        .map(str::len)
}

/// Copies a string from after its opening quote, and returns what follows it.
fn mend_string<'a>(text: &'a str, mended: &mut String) -> &'a str {
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => {
                mended.push(letter);
                break;
            }
            '\\' => {
                let rest = letters.as_str();
                let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
                if rest.starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't'])
                    || (rest.starts_with('u') && rest.get(1..5).is_some_and(is_hex))
                {
                    mended.push(letter);
                    mended.extend(letters.next());
                } else if !rest.starts_with('\'') {
                    mended.push_str("\\\\");
                }
            }
            ..' ' => mended.push_str(&format!("\\u{:04x}", letter as u32)),
            _ => mended.push(letter),
        }
    }
    letters.as_str()
}
