//! What an agent has worked out about its site's pages, for one topic.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use focused_crawler::Url;
use focused_crawler::visit::Visit;
use serde::{Deserialize, Serialize};

use crate::report::json;

/// A full index takes no new pages, which are then judged each time.
const MAX_BYTES: usize = 128 << 20;
/// Another release may judge pages otherwise, so its file is begun anew.
const FIRST_LINE: &str = concat!(
    r#"{"format":"evoforage-agent-index","version":1,"release":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}"#
);

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub url: Url,
    /// Of all that the judgement depends on.
    pub hash: u64,
    pub visit: Visit,
}

/// Entries are held as lines of JSON, which is compact and is what the file has.
#[derive(Debug, Default)]
pub struct Index {
    lines: HashMap<Url, Vec<u8>>,
    bytes: usize,
    file: Option<File>,
}

impl Index {
    /// Reads the file if there is one, writes it again without its outdated and damaged lines, and
    /// appends to it from then on.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut index = Self::default();
        if let Ok(file) = File::open(path) {
            let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
            if lines
                .next()
                .is_some_and(|first| first == FIRST_LINE.as_bytes())
            {
                lines
                    .filter_map(|line| serde_json::from_slice(&line).ok())
                    .try_for_each(|entry| index.insert(&entry))?;
            }
        }
        let mut fresh = BufWriter::new(tempfile::NamedTempFile::new_in(
            path.parent().unwrap_or(path),
        )?);
        writeln!(fresh, "{FIRST_LINE}")?;
        index
            .lines
            .values()
            .try_for_each(|line| fresh.write_all(line))?;
        index.file = Some(
            fresh
                .into_inner()
                .map_err(|error| error.into_error())?
                .persist(path)?,
        );
        Ok(index)
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn get(&self, url: &Url) -> Option<Entry> {
        serde_json::from_slice(self.lines.get(url)?).ok()
    }

    /// After an error the file is no longer written.
    pub fn insert(&mut self, entry: &Entry) -> io::Result<()> {
        let mut line = json(entry);
        line.push(b'\n');
        line.shrink_to_fit();
        let old = self.lines.remove(&entry.url).unwrap_or_default();
        self.bytes -= old.len();
        if self.bytes + line.len() > MAX_BYTES {
            return Ok(());
        }
        let written = self
            .file
            .as_mut()
            .map_or(Ok(()), |file| file.write_all(&line));
        self.bytes += line.len();
        self.lines.insert(entry.url.clone(), line);
        written.inspect_err(|_| self.file = None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::live::damage::{damaged, seeded};

    const LINE: &str =
        r#"{"url":"http://a.test/1","hash":7,"visit":{"status":200,"title":"Moss"}}"#;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_line_costs_only_itself(line in damaged(LINE)) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("topic.jsonl");
            let sound = LINE.replace("/1", "/sound");
            std::fs::write(&path, [FIRST_LINE.as_bytes(), &line, sound.as_bytes()].join(&b'\n')).unwrap();
            let entry = Index::open(&path).unwrap().get(&"http://a.test/sound".parse().unwrap());
            prop_assert_eq!(entry.unwrap().visit.title, "Moss");
        }
    }
}
