//! Short programs that run a wrapper's patterns in other languages.

use regex_evolve::Dialect;

use crate::{LineWrapper, View, Wrapper};

/// How one language spells a program. `ENTRIES` stands for the lines made by `entry`.
struct Language {
    program: &'static str,
    /// For a line's pattern. `PATTERN` stands for what `pattern` makes, and `FIELDS` for a list of
    /// pairs, each a field's name and its group's.
    line_program: &'static str,
    pattern: fn(&str) -> String,
    text: fn(&str) -> String,
    comment: &'static str,
    entry: fn(name: String, pattern: String) -> String,
}

const RUST: Language = Language {
    program: r#"// Needs the regex crate.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let patterns = [
ENTRIES    ];
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (name, pattern) in patterns {
        for groups in regex::Regex::new(pattern)?.captures_iter(&text) {
            if let Some(value) = groups.iter().flatten().last() {
                println!("{name}\t{}", value.as_str());
            }
        }
    }
    Ok(())
}
"#,
    line_program: r#"// Needs the regex and serde_json crates.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pattern = regex::Regex::new(PATTERN)?;
    let fields = [FIELDS];
    for line in std::io::BufRead::split(std::io::stdin().lock(), b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
        let Some(groups) = pattern.captures(line) else { continue };
        let mut record = serde_json::Map::new();
        for [name, group] in fields {
            if let Some(value) = groups.name(group).filter(|value| !value.is_empty()) {
                record.insert(name.into(), value.as_str().into());
            }
        }
        if !record.is_empty() {
            println!("{}", serde_json::Value::Object(record));
        }
    }
    Ok(())
}
"#,
    comment: " //",
    pattern: |pattern| {
        let mut fence = String::new();
        while pattern.contains(&format!("\"{fence}")) {
            fence.push('#');
        }
        format!("r{fence}\"{pattern}\"{fence}")
    },
    text: |text| format!("{text:?}"),
    entry: |name, pattern| format!("        ({name}, {pattern}),"),
};

const PYTHON: Language = Language {
    program: r#"import re
import sys

PATTERNS = {
ENTRIES}
text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").replace("\r\n", "\n")
for name, pattern in PATTERNS.items():
    for match in re.finditer(pattern, text):
        print(name, match[match.lastindex or 0], sep="\t")
"#,
    line_program: r#"import json
import re
import sys

LINE = re.compile(PATTERN)
NAMES = [FIELDS]
for line in sys.stdin.buffer:
    match = LINE.search(line.decode("utf-8-sig", "replace").rstrip("\r\n"))
    if match and (record := {name: match[group] for name, group in NAMES if match[group]}):
        print(json.dumps(record))
"#,
    comment: "  #",
    // A pattern's last backslash is escaped by another, which a raw string may end in.
    pattern: |pattern| match ['"', '\'']
        .into_iter()
        .find(|&quote| !pattern.contains(quote))
    {
        Some(quote) => format!("r{quote}{pattern}{quote}"),
        None => quoted(pattern),
    },
    text: quoted,
    entry: |name, pattern| format!("    {name}: {pattern},"),
};

const JAVASCRIPT: Language = Language {
    program: r#"const patterns = [
ENTRIES];
import("node:fs").then((fs) => {
  const text = new TextDecoder().decode(fs.readFileSync(0)).replaceAll("\r\n", "\n");
  for (const [name, pattern] of patterns) {
    for (const match of text.matchAll(pattern)) {
      console.log(`${name}\t${match.findLast((group) => group !== undefined)}`);
    }
  }
});
"#,
    line_program: r#"const pattern = PATTERN;
const fields = [FIELDS];
import("node:fs").then((fs) => {
  for (const line of new TextDecoder().decode(fs.readFileSync(0)).split(/\r?\n/)) {
    const [match] = line.matchAll(pattern);
    const values = fields.map(([name, group]) => [name, match?.groups[group]]).filter(([, value]) => value);
    if (values.length) console.log(JSON.stringify(Object.fromEntries(values)));
  }
});
"#,
    comment: " //",
    pattern: |pattern| {
        if pattern.is_empty() || pattern.contains(['/', '\u{2028}', '\u{2029}']) {
            format!("new RegExp({}, \"g\")", quoted(pattern))
        } else {
            format!("/{pattern}/g")
        }
    },
    text: quoted,
    entry: |name, pattern| format!("  [{name}, {pattern}],"),
};

const PHP: Language = Language {
    program: r#"<?php
$patterns = [
ENTRIES];
$text = json_decode(json_encode(stream_get_contents(STDIN), JSON_INVALID_UTF8_SUBSTITUTE));
$text = preg_replace('~^\xEF\xBB\xBF|\r(?=\n)~', '', $text);
foreach ($patterns as $name => $pattern) {
    preg_match_all($pattern, $text, $matches, PREG_SET_ORDER);
    foreach ($matches as $groups) {
        echo $name, "\t", end($groups), "\n";
    }
}
"#,
    line_program: r#"<?php
$pattern = PATTERN;
$fields = [FIELDS];
while (($line = fgets(STDIN)) !== false) {
    $line = json_decode(json_encode($line, JSON_INVALID_UTF8_SUBSTITUTE));
    preg_match($pattern, preg_replace('~^\xEF\xBB\xBF|\r?\n$~', '', $line), $groups);
    $record = [];
    foreach ($fields as [$name, $group]) {
        if (($groups[$group] ?? '') !== '') $record[$name] = $groups[$group];
    }
    if ($record) echo json_encode((object) $record), "\n";
}
"#,
    comment: " //",
    pattern: |pattern| {
        let mut delimited = String::from('~');
        let mut escaped = false;
        for character in pattern.chars() {
            if character == '~' && !escaped {
                delimited.push('\\');
            }
            escaped = character == '\\' && !escaped;
            delimited.push(character);
        }
        php_string(&(delimited + "~"))
    },
    text: php_string,
    entry: |name, pattern| format!("    {name} => {pattern},"),
};

fn language(dialect: Dialect) -> (Dialect, Language) {
    match dialect {
        Dialect::Python => (dialect, PYTHON),
        Dialect::JavaScript => (dialect, JAVASCRIPT),
        Dialect::Pcre => (dialect, PHP),
        _ => (Dialect::Rust, RUST),
    }
}

fn php_string(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

/// A JSON string, which Python and JavaScript read too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Wrapper {
    /// A short program that reads standard input and prints each field's name and value, parted by a
    /// tab. For [`Dialect::Pcre`] it is in PHP. `host` chooses among each field's patterns.
    ///
    /// The program reads its input as [`extract_lines`](Self::extract_lines) does, with CRLF as a
    /// newline. It runs the patterns and no more: it strips no markup, decodes no entity and groups
    /// no records.
    pub fn to_code(&self, dialect: Dialect, host: Option<&str>) -> String {
        let (dialect, language) = language(dialect);
        let mut entries = String::new();
        for field in self.fields() {
            let matcher = field.matcher_for(host);
            let pattern = (language.pattern)(&matcher.pattern().to_dialect(dialect));
            entries += &(language.entry)((language.text)(field.name()), pattern);
            if matcher.view() == View::Html {
                entries += language.comment;
                entries += " reads HTML source";
            }
            entries.push('\n');
        }
        language.program.replace("ENTRIES", &entries)
    }
}

impl LineWrapper {
    /// A short program that reads standard input, and prints the record of each line that fits as a
    /// JSON object. For [`Dialect::Pcre`] it is in PHP.
    pub fn to_code(&self, dialect: Dialect) -> String {
        let (dialect, language) = language(dialect);
        let pair =
            |(name, group)| format!("[{}, {}]", (language.text)(name), (language.text)(group));
        let fields = self.fields().map(pair).collect::<Vec<_>>().join(", ");
        let pattern = (language.pattern)(&self.pattern().to_dialect(dialect));
        // Filled in one pass, since a pattern or a name may hold either word.
        let parts = language.line_program.split("FIELDS");
        let parts: Vec<String> = parts
            .map(|part| part.replace("PATTERN", &pattern))
            .collect();
        parts.join(&fields)
    }
}
