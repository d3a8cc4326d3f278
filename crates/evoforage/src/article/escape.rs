//! Keeps a page's text from being read as Markdown, HTML or YAML.

use page_features::Url;

/// Appends a word, with a backslash before whatever would be markup inside a line.
pub fn word(line: &mut String, word: &str) {
    for (at, letter) in word.char_indices() {
        let rest = &word[at + letter.len_utf8()..];
        let is_markup = match letter {
            '\\' | '*' | '`' | '[' | ']' | '<' | '~' => true,
            '_' => {
                !(line.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric))
            }
            // Its `&` may have come from another element.
            ';' => ends_in_entity(line),
            _ => false,
        };
        if is_markup {
            line.push('\\');
        }
        line.push(letter);
    }
}

/// Whether a `;` after this text may end a character reference.
fn ends_in_entity(text: &str) -> bool {
    let before = text.trim_end_matches(is_in_entity);
    before.len() < text.len() && before.ends_with('&')
}

fn is_in_entity(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '#'
}

/// Whether an `&` before this text may start a character reference.
fn starts_entity(rest: &str) -> bool {
    let after = rest.trim_start_matches(is_in_entity);
    after.len() < rest.len() && after.starts_with(';')
}

/// Where a backslash keeps a line from starting a heading, a list, a quotation or a table.
pub fn line_start(line: &str) -> Option<usize> {
    if line.starts_with(['#', '>', '-', '+', '=', '|', ':']) {
        return Some(0);
    }
    let after = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_marker = (after.strip_prefix(['.', ')']))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    (after.len() < line.len() && is_marker).then_some(line.len() - after.len())
}

/// A run of backticks that is longer than any in the code.
pub fn fence(code: &str, at_least: usize) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max();
    "`".repeat(at_least.max(longest.unwrap_or(0) + 1))
}

/// A link's absolute target, unless it would run a script or is too long to be a real one.
pub fn target(base: &Url, written: &str) -> Option<String> {
    const MAX_BYTES: usize = 2048;
    let base = (base.as_str().len() <= MAX_BYTES).then_some(base);
    let url = Url::options().base_url(base).parse(written).ok()?;
    let is_safe = matches!(url.scheme(), "http" | "https" | "ftp" | "mailto" | "tel")
        || (url.scheme() == "file" && base.is_some_and(|base| base.scheme() == "file"));
    if !is_safe || url.as_str().len() > MAX_BYTES {
        return None;
    }
    let mut target = String::new();
    for (at, letter) in url.as_str().char_indices() {
        match letter {
            '(' | ')' => target.extend(['\\', letter]),
            '&' if starts_entity(&url.as_str()[at + 1..]) => target.push_str("&amp;"),
            ' ' | '<' | '>' | '\\' | '`' | '|' | '"' => {
                target.push_str(&format!("%{:02X}", letter as u8))
            }
            _ => target.push(letter),
        }
    }
    Some(target)
}

/// A YAML string in double quotes, on one line.
pub fn yaml(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let is_unprintable = letter.is_control()
            || matches!(
                letter,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            );
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            // A reader that does not know YAML may pass the line on as HTML.
            _ if is_unprintable || letter == '<' => {
                quoted.push_str(&format!("\\u{:04x}", letter as u32))
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
