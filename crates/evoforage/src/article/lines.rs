//! Lays finished blocks out as lines, inside their lists and quotations.

/// Lists and quotations deeper than this are indented no further.
const MAX_LEVELS: usize = 10;

/// A list's item, or a quotation.
#[derive(Debug)]
pub struct Level {
    /// What its first line starts with, until that is written.
    marker: Option<String>,
    indent: String,
    /// Whether it starts with no empty line before it.
    is_tight: bool,
}

impl Level {
    pub fn item(marker: String, is_tight: bool) -> Self {
        Self {
            indent: " ".repeat(marker.len()),
            marker: Some(marker),
            is_tight,
        }
    }

    pub fn quotation() -> Self {
        Self {
            marker: Some("> ".to_owned()),
            indent: "> ".to_owned(),
            is_tight: false,
        }
    }
}

#[derive(Debug, Default)]
pub struct Lines {
    text: String,
    levels: Vec<Level>,
    blocks: usize,
    /// How many levels were around the last block.
    last_depth: usize,
}

impl Lines {
    /// How many blocks have been written.
    pub fn blocks(&self) -> usize {
        self.blocks
    }

    /// Whether the innermost level is an item that has text already.
    pub fn is_in_started_item(&self) -> bool {
        (self.levels.last())
            .is_some_and(|level| level.marker.is_none() && level.indent.trim().is_empty())
    }

    /// Whether the last block stood in a level that has ended.
    pub fn has_just_left(&self) -> bool {
        self.last_depth > self.levels.len()
    }

    /// Starts a level, unless there are too many; then it needs no [`leave`](Self::leave).
    pub fn enter(&mut self, level: Level) -> bool {
        let has_room = self.levels.len() < MAX_LEVELS;
        if has_room {
            self.levels.push(level);
        }
        has_room
    }

    pub fn leave(&mut self) {
        self.levels.pop();
    }

    pub fn push(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        let starting = self.levels.iter().find(|level| level.marker.is_some());
        if self.blocks > 0 && !starting.is_some_and(|level| level.is_tight) {
            self.push_line("");
        }
        block.split('\n').for_each(|line| self.push_line(line));
        (self.blocks, self.last_depth) = (self.blocks + 1, self.levels.len());
    }

    fn push_line(&mut self, line: &str) {
        let start = self.text.len();
        for level in &mut self.levels {
            match level.marker.take_if(|_| !line.is_empty()) {
                Some(marker) => self.text.push_str(&marker),
                None if level.marker.is_none() => self.text.push_str(&level.indent),
                None => {}
            }
        }
        if line.is_empty() {
            self.text
                .truncate(start + self.text[start..].trim_end().len());
        }
        self.text.extend([line, "\n"]);
    }

    pub fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }
}
