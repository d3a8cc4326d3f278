//! Splits text into lower-case words.

/// What lies between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// Nothing: both are characters of a script that is written without spaces.
    Joined,
    /// Spaces or punctuation.
    Space,
    /// A line break, or the start of the text.
    Line,
}

/// One word's place in the text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub start: usize,
    pub end: usize,
    pub gap: Gap,
}

/// Reads words off a text. Each character of a script without spaces is a word of its own.
pub(super) struct Splitter<'t> {
    text: &'t str,
    at: usize,
    gap: Gap,
}

impl<'t> Splitter<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            at: 0,
            gap: Gap::Line,
        }
    }

    /// Finds the next word, and leaves it in `word` in lower case.
    #[inline]
    pub fn next(&mut self, word: &mut String) -> Option<Place> {
        word.clear();
        let first = self.skip_to_word()?;
        let start = self.at;
        let mut gap = self.gap;
        if is_unspaced(first) {
            word.push(first);
            self.at += first.len_utf8();
            self.gap = Gap::Joined;
        } else {
            self.read_word(word);
            self.gap = Gap::Space;
            if gap == Gap::Joined {
                gap = Gap::Space;
            }
        }
        Some(Place {
            start,
            end: self.at,
            gap,
        })
    }

    #[inline]
    fn skip_to_word(&mut self) -> Option<char> {
        loop {
            let next = self.peek()?;
            if next.is_alphanumeric() || is_unspaced(next) {
                return Some(next);
            }
            if next == '\n' {
                self.gap = Gap::Line;
            } else if self.gap == Gap::Joined {
                self.gap = Gap::Space;
            }
            self.at += next.len_utf8();
        }
    }

    #[inline]
    fn read_word(&mut self, word: &mut String) {
        while let Some(next) = self.peek() {
            if next.is_ascii() {
                if !next.is_ascii_alphanumeric() {
                    break;
                }
                word.push(next.to_ascii_lowercase());
            } else if is_unspaced(next) {
                break;
            } else if next.is_alphanumeric() || is_mark(next) {
                word.extend(fold(next).to_lowercase());
            } else if !is_invisible(next) {
                break;
            }
            self.at += next.len_utf8();
        }
    }

    #[inline]
    fn peek(&self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            byte if byte.is_ascii() => Some(char::from(byte)),
            _ => self.text[self.at..].chars().next(),
        }
    }
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
#[inline]
fn is_unspaced(c: char) -> bool {
    c >= '\u{E01}'
        && matches!(c,
            '\u{E01}'..='\u{E4E}' | '\u{E81}'..='\u{ECE}' | '\u{1000}'..='\u{103F}'
            | '\u{1780}'..='\u{17D3}' | '\u{3005}' | '\u{3041}'..='\u{30FA}'
            | '\u{30FC}'..='\u{30FF}' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

/// Combining accents, and the Indic signs that Unicode does not call alphabetic.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36F}' | '\u{900}'..='\u{963}' | '\u{971}'..='\u{DF3}')
}

/// The soft hyphen and the joiners, which sit inside words.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200C}' | '\u{200D}' | '\u{2060}')
}

/// Gives one spelling to full-width letters and digits, and to the capital dotted I.
fn fold(c: char) -> char {
    match c {
        '\u{FF10}'..='\u{FF5A}' => char::from((u32::from(c) - 0xFEE0) as u8),
        'İ' => 'i',
        _ => c,
    }
}
