//! Short programs that run a wrapper's patterns in other languages.

use regex_evolve::Dialect;

use crate::{View, Wrapper};

/// How one language spells a program. `ENTRIES` stands for the lines made by `entry`.
struct Language {
    program: &'static str,
    comment: &'static str,
    entry: fn(name: &str, pattern: &str) -> String,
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
    comment: " //",
    entry: |name, pattern| {
        let mut fence = String::new();
        while pattern.contains(&format!("\"{fence}")) {
            fence.push('#');
        }
        format!("        ({name:?}, r{fence}\"{pattern}\"{fence}),")
    },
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
    comment: "  #",
    entry: |name, pattern| {
        // A pattern's last backslash is escaped by another, which a raw string may end in.
        let literal = match ['"', '\'']
            .into_iter()
            .find(|&quote| !pattern.contains(quote))
        {
            Some(quote) => format!("r{quote}{pattern}{quote}"),
            None => quoted(pattern),
        };
        format!("    {}: {literal},", quoted(name))
    },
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
    comment: " //",
    entry: |name, pattern| {
        if pattern.is_empty() || pattern.contains(['/', '\u{2028}', '\u{2029}']) {
            format!(
                "  [{}, new RegExp({}, \"g\")],",
                quoted(name),
                quoted(pattern)
            )
        } else {
            format!("  [{}, /{pattern}/g],", quoted(name))
        }
    },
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
    comment: " //",
    entry: |name, pattern| {
        let literal = |text: &str| format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
        let mut delimited = String::from('~');
        let mut escaped = false;
        for character in pattern.chars() {
            if character == '~' && !escaped {
                delimited.push('\\');
            }
            escaped = character == '\\' && !escaped;
            delimited.push(character);
        }
        format!("    {} => {},", literal(name), literal(&(delimited + "~")))
    },
};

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
        let (dialect, language) = match dialect {
            Dialect::Python => (dialect, PYTHON),
            Dialect::JavaScript => (dialect, JAVASCRIPT),
            Dialect::Pcre => (dialect, PHP),
            _ => (Dialect::Rust, RUST),
        };
        let mut entries = String::new();
        for field in self.fields() {
            let matcher = field.matcher_for(host);
            entries += &(language.entry)(field.name(), &matcher.pattern().to_dialect(dialect));
            if matcher.view() == View::Html {
                entries += language.comment;
                entries += " reads HTML source";
            }
            entries.push('\n');
        }
        language.program.replace("ENTRIES", &entries)
    }
}
