//! Gathers one paragraph's words, links, emphasis and code.

use std::ops::Range;

use super::escape;

/// What a stretch of text is marked as.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mark {
    /// With its escaped target.
    Link(String),
    /// With its asterisks.
    Emphasis(&'static str),
}

#[derive(Debug)]
enum State {
    /// A mark starts at its first word, so that it is never empty and never starts with a space.
    Waiting,
    StartedAt(usize),
    /// A link that has had its paragraph.
    Idle,
}

/// The paragraph that is being written. Its marks may stay open for the next one.
#[derive(Debug, Default)]
pub struct Paragraph {
    is_markdown: bool,
    text: String,
    /// The white space that is due before the next word.
    space: Option<char>,
    /// Code that is not yet in `text`, since two spans in a row must be one.
    code: String,
    marks: Vec<(Mark, State)>,
    emphasized: Vec<(Range<usize>, &'static str)>,
}

impl Paragraph {
    pub fn new(is_markdown: bool) -> Self {
        Self {
            is_markdown,
            ..Self::default()
        }
    }

    pub fn ends_in_digit(&self) -> bool {
        self.space.is_none()
            && self.code.is_empty()
            && self.text.ends_with(|last: char| last.is_ascii_digit())
    }

    pub fn ends_in_break(&self) -> bool {
        self.space == Some('\n')
    }

    pub fn break_line(&mut self) {
        self.space = Some('\n');
    }

    /// Adds text, with each run of white space as one space. Control characters count as space.
    pub fn push(&mut self, text: &str, is_code: bool) {
        let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
        for (index, word) in words.enumerate() {
            if index > 0 {
                self.space.get_or_insert(' ');
            }
            if word.is_empty() {
                continue;
            }
            // Code cannot be escaped, and a `]:` in a link's text would start a link's definition.
            let is_link = |(mark, _): &(Mark, State)| matches!(mark, Mark::Link(_));
            if is_code
                && self.is_markdown
                && !(word.contains(']') && self.marks.iter().any(is_link))
            {
                self.push_code(word);
            } else if self.is_markdown {
                self.start_word();
                escape::word(&mut self.text, word);
            } else {
                self.start_word();
                self.text.push_str(word);
            }
        }
    }

    pub fn push_image(&mut self, description: &str, target: &str) {
        let mut inner = Self::new(true);
        inner.push(description, false);
        self.start_word();
        self.text.extend(["![", &inner.text, "](", target, ")"]);
    }

    fn push_code(&mut self, word: &str) {
        let has_new_mark = matches!(self.marks.last(), Some((Mark::Link(_), State::Waiting)));
        if self.code.is_empty() || self.ends_in_break() || has_new_mark {
            self.start_word();
        }
        self.code.extend(self.space.take());
        self.code.push_str(word);
    }

    fn end_code(&mut self) {
        if self.code.is_empty() {
            return;
        }
        let fence = escape::fence(&self.code, 1);
        let pad = if fence.len() > 1 { " " } else { "" };
        // Two spans with nothing between them would share their backticks.
        if self.text.ends_with('`') {
            self.text.push(' ');
        }
        self.text.extend([&fence, pad, &self.code, pad, &fence]);
        self.code.clear();
    }

    fn start_word(&mut self) {
        self.end_code();
        let space = self.space.take();
        self.text.extend(space.filter(|_| !self.text.is_empty()));
        for (mark, state) in &mut self.marks {
            if let State::Waiting = state {
                *state = State::StartedAt(self.text.len());
                if let Mark::Link(_) = mark {
                    // `![` would start an image.
                    if self.text.ends_with('!') {
                        self.text.insert(self.text.len() - 1, '\\');
                    }
                    self.text.push('[');
                }
            }
        }
    }

    /// Starts a mark, unless one of its kind is open; then it needs no [`close`](Self::close).
    pub fn open(&mut self, mark: Mark) -> bool {
        let kind = std::mem::discriminant(&mark);
        let is_new = self
            .marks
            .iter()
            .all(|(open, _)| std::mem::discriminant(open) != kind);
        if is_new {
            self.marks.push((mark, State::Waiting));
        }
        is_new
    }

    pub fn close(&mut self) {
        if let Some((mark, State::StartedAt(start))) = self.marks.pop() {
            self.end_mark(&mark, start);
        }
    }

    fn end_mark(&mut self, mark: &Mark, start: usize) {
        self.end_code();
        match (mark, self.emphasized.last_mut()) {
            (Mark::Link(target), _) => self.text.extend(["](", target, ")"]),
            (Mark::Emphasis(stars), Some((last, same))) if last.end == start && stars == same => {
                last.end = self.text.len();
            }
            (Mark::Emphasis(stars), _) => self.emphasized.push((start..self.text.len(), stars)),
        }
    }

    /// Ends the paragraph, and returns its lines. A link around several ends with the first.
    pub fn take(&mut self) -> String {
        self.end_code();
        let mut marks = std::mem::take(&mut self.marks);
        for (mark, state) in marks.iter_mut().rev() {
            if let State::StartedAt(start) = *state {
                self.end_mark(mark, start);
                *state = match mark {
                    Mark::Link(_) => State::Idle,
                    Mark::Emphasis(_) => State::Waiting,
                };
            }
        }
        (self.marks, self.space) = (marks, None);
        let text = std::mem::take(&mut self.text);
        let (mut lines, mut done) = (String::new(), 0);
        for (range, stars) in self.emphasized.drain(..) {
            if let Some(inner) = text.get(range.clone())
                && (done == 0 || range.start > done)
                && can_emphasize(&text[..range.start], inner, &text[range.end..])
            {
                lines.extend([&text[done..range.start], stars, inner, stars]);
                done = range.end;
            }
        }
        lines + &text[done..]
    }
}

/// Markdown reads asterisks as emphasis only at the edges of words; elsewhere they would show.
fn can_emphasize(before: &str, inner: &str, after: &str) -> bool {
    let is_edge = |letter: char| letter.is_whitespace() || "()[]\"'“”‘’.,:;!?/-–—".contains(letter);
    before.chars().next_back().is_none_or(is_edge)
        && after.chars().next().is_none_or(is_edge)
        && !inner.is_empty()
}
