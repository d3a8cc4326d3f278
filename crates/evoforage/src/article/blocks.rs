//! Walks the article's elements, and writes them as plain text or as Markdown.

use page_features::Url;
use selector_evolve::{Child, Element, Tree};

use super::escape;
use super::lines::{Level, Lines};
use super::locate::Selection;
use super::paragraph::{Mark, Paragraph};
use super::sizes::{is_block, rank};
use super::table::Table;

/// Each link repeats the base URL, so past this many bytes of targets a page's links become text.
const MAX_TARGET_BYTES: usize = 32 << 20;

pub struct Blocks<'a> {
    selection: &'a Selection,
    /// What links are resolved against. Plain text has no links, and so none.
    base: Option<&'a Url>,
    lines: Lines,
    paragraph: Paragraph,
    /// In a heading or a table's cell, where blocks cannot nest.
    is_flat: bool,
    is_code: bool,
    target_bytes: usize,
}

impl<'a> Blocks<'a> {
    pub fn plain(selection: &'a Selection) -> Self {
        Self::new(selection, None)
    }

    pub fn markdown(selection: &'a Selection, base: &'a Url) -> Self {
        Self::new(selection, Some(base))
    }

    fn new(selection: &'a Selection, base: Option<&'a Url>) -> Self {
        Self {
            selection,
            base,
            lines: Lines::default(),
            paragraph: Paragraph::new(base.is_some()),
            is_flat: false,
            is_code: false,
            target_bytes: 0,
        }
    }

    fn is_markdown(&self) -> bool {
        self.base.is_some()
    }

    pub fn write(mut self, tree: &Tree) -> String {
        let headline = self.selection.headline.and_then(|id| tree.get(id));
        if let Some(headline) = headline.filter(|_| self.is_markdown()) {
            self.heading(headline, rank(headline).unwrap_or(1));
        }
        if let Some(container) = tree.get(self.selection.container) {
            self.element(container);
        }
        self.end_paragraph();
        self.lines.finish()
    }

    fn children(&mut self, parent: Element<'_>) {
        for child in parent.nodes() {
            match child {
                Child::Text(text) => self.paragraph.push(text, self.is_code),
                Child::Element(child) => self.element(child),
            }
        }
    }

    fn element(&mut self, element: Element<'_>) {
        let is_wanted =
            self.selection.keeps(element) && self.selection.headline != Some(element.id());
        if !is_block(element) {
            if is_wanted {
                self.inline(element);
            }
            return;
        }
        self.end_paragraph();
        match (element.name(), rank(element)) {
            _ if !is_wanted => {}
            ("pre", _) if self.is_flat => self.code(element),
            _ if self.is_flat => self.children(element),
            (_, Some(rank)) => self.heading(element, rank),
            ("pre" | "xmp", _) => self.listing(element),
            ("ul" | "ol" | "menu" | "dir", _) => self.list(element),
            ("li", _) => self.item(element, "- ".to_owned(), false),
            ("blockquote", _) if self.is_markdown() => self.nested(element, Level::quotation()),
            ("table", _) => self.table(element),
            _ => self.children(element),
        }
        self.end_paragraph();
    }

    fn inline(&mut self, element: Element<'_>) {
        match element.name() {
            "br" if self.paragraph.ends_in_break() => self.end_paragraph(),
            "br" => self.paragraph.break_line(),
            // A heading's link to itself.
            "a" if element.parent().and_then(rank).is_some()
                && element
                    .attribute("href")
                    .is_some_and(|href| href.starts_with('#')) =>
            {
                self.children(element)
            }
            "a" => {
                let link = self.target(element, "href").map(Mark::Link);
                self.marked(element, link);
            }
            "b" | "strong" if !self.is_code => self.marked(element, Some(Mark::Emphasis("**"))),
            "i" | "em" if !self.is_code => self.marked(element, Some(Mark::Emphasis("*"))),
            "code" | "kbd" | "samp" | "tt" => self.code(element),
            "img" => {
                // One with no description is an ornament, or a tracker.
                let description = element.attribute("alt").unwrap_or_default().trim();
                let source = self
                    .target(element, "data-src")
                    .or_else(|| self.target(element, "src"));
                if let Some(source) = source.filter(|_| !description.is_empty()) {
                    self.paragraph.push_image(description, &source);
                }
            }
            // Or else 10³ would read as 103.
            "sup" if self.paragraph.ends_in_digit() && is_number(element.text()) => {
                self.paragraph.push("^", self.is_code);
                self.children(element);
            }
            _ => self.children(element),
        }
    }

    fn target(&mut self, element: Element<'_>, attribute: &str) -> Option<String> {
        let base = self.base.filter(|_| self.target_bytes < MAX_TARGET_BYTES)?;
        let target = escape::target(base, element.attribute(attribute)?)?;
        self.target_bytes += target.len();
        Some(target)
    }

    fn marked(&mut self, element: Element<'_>, mark: Option<Mark>) {
        let mark = mark.filter(|_| self.is_markdown());
        let is_open = mark.is_some_and(|mark| self.paragraph.open(mark));
        self.children(element);
        if is_open {
            self.paragraph.close();
        }
    }

    fn code(&mut self, element: Element<'_>) {
        let was_code = std::mem::replace(&mut self.is_code, true);
        self.children(element);
        self.is_code = was_code;
    }

    fn end_paragraph(&mut self) {
        if self.is_flat {
            return self.paragraph.break_line();
        }
        let text = self.paragraph.take();
        if !self.is_markdown() {
            return self.lines.push(&text);
        }
        let escaped = |line: &str| match escape::line_start(line) {
            Some(at) => format!("{}\\{}", &line[..at], &line[at..]),
            None => line.to_owned(),
        };
        // Two spaces at a line's end keep the break.
        self.lines.push(
            &text
                .split('\n')
                .map(escaped)
                .collect::<Vec<_>>()
                .join("  \n"),
        );
    }

    /// The element's content on one line, with `separator` for each break.
    fn one_line(&mut self, element: Element<'_>, separator: &str) -> String {
        self.is_flat = true;
        self.children(element);
        self.is_flat = false;
        self.paragraph.take().replace('\n', separator)
    }

    fn heading(&mut self, heading: Element<'_>, rank: usize) {
        let mut text = self.one_line(heading, " ");
        if self.is_markdown() && !text.is_empty() {
            // At the end of a heading, `#` would be read as markup.
            let kept = text.trim_end_matches('#').len();
            if kept < text.len() && (kept == 0 || text[..kept].ends_with(' ')) {
                text.insert(kept, '\\');
            }
            text = format!("{} {text}", "#".repeat(rank));
        }
        self.lines.push(&text);
    }

    fn listing(&mut self, pre: Element<'_>) {
        let mut code = String::new();
        self.verbatim(pre, &mut code);
        let first = code.len() - code.trim_start().len();
        let code = code[code[..first].rfind('\n').map_or(0, |end| end + 1)..].trim_end();
        if self.is_markdown() && !code.is_empty() {
            let (fence, language) = (escape::fence(code, 3), language(pre).unwrap_or_default());
            self.lines
                .push(&format!("{fence}{language}\n{code}\n{fence}"));
        } else {
            self.lines.push(code);
        }
    }

    fn verbatim(&self, parent: Element<'_>, code: &mut String) {
        for child in parent.nodes() {
            match child {
                Child::Text(text) => code.extend(text.chars().filter_map(|letter| match letter {
                    '\u{a0}' => Some(' '),
                    '\n' | '\t' => Some(letter),
                    _ => (!letter.is_control()).then_some(letter),
                })),
                Child::Element(child) if !self.selection.keeps(child) => {}
                Child::Element(child) if child.name() == "br" => code.push('\n'),
                Child::Element(child) => {
                    // Some highlighters give each line a block.
                    let end_line = |code: &mut String| {
                        if is_block(child) && !code.ends_with('\n') {
                            code.push('\n');
                        }
                    };
                    end_line(code);
                    self.verbatim(child, code);
                    end_line(code);
                }
            }
        }
    }

    fn list(&mut self, list: Element<'_>) {
        // Markdown's numbers have nine digits at most.
        let number = |text: Option<&str>| {
            text?
                .trim()
                .parse::<u32>()
                .ok()
                .filter(|&n| n < 900_000_000)
        };
        let mut next = number(list.attribute("start")).unwrap_or(1);
        let (blocks_before, is_under_text) = (self.lines.blocks(), self.lines.is_in_started_item());
        for child in list.nodes() {
            let item = match child {
                Child::Element(item) if item.name() == "li" && self.selection.keeps(item) => item,
                Child::Element(other) => {
                    self.element(other);
                    continue;
                }
                Child::Text(text) => {
                    self.paragraph.push(text, self.is_code);
                    continue;
                }
            };
            self.end_paragraph();
            // Only a list that starts at 1 may follow a paragraph's line directly.
            let follows_item = self.lines.blocks() > blocks_before && self.lines.has_just_left();
            let is_tight = follows_item || (is_under_text && next == 1);
            let marker = match list.name() {
                "ol" => format!("{next}. "),
                _ => "- ".to_owned(),
            };
            next += 1;
            self.item(item, marker, is_tight);
        }
    }

    fn item(&mut self, item: Element<'_>, marker: String, is_tight: bool) {
        let marker = if self.is_markdown() {
            marker
        } else {
            String::new()
        };
        self.nested(item, Level::item(marker, is_tight));
    }

    fn nested(&mut self, element: Element<'_>, level: Level) {
        let has_entered = self.lines.enter(level);
        self.children(element);
        self.end_paragraph();
        if has_entered {
            self.lines.leave();
        }
    }

    fn table(&mut self, element: Element<'_>) {
        let Some(table) = Table::read(element, |part| self.selection.keeps(part)) else {
            return self.children(element);
        };
        for caption in element.children().filter(|child| child.name() == "caption") {
            self.element(caption);
        }
        let separator = if self.is_markdown() { "<br>" } else { " " };
        let mut cell = |cell: &Option<Element<'_>>| {
            cell.map(|cell| self.one_line(cell, separator))
                .unwrap_or_default()
        };
        let cells: Vec<Vec<String>> = table
            .rows
            .iter()
            .map(|row| row.iter().map(&mut cell).collect())
            .collect();
        if cells.iter().flatten().all(String::is_empty) {
            return;
        }
        let text = if self.is_markdown() {
            table.markdown(cells)
        } else {
            let rows: Vec<_> = cells.iter().map(|row| row.join("\t")).collect();
            rows.join("\n")
        };
        self.lines.push(&text);
    }
}

fn is_number(text: &str) -> bool {
    text.trim_start_matches(['-', '−', '+'])
        .starts_with(|first: char| first.is_ascii_digit())
}

/// The language that a class of the listing, or of what is just around or in it, names.
fn language(pre: Element<'_>) -> Option<&str> {
    // Many listings may share a parent, whose classes are read for each.
    let is_brief = |element: &Element<'_>| {
        element
            .attribute("class")
            .is_some_and(|classes| classes.len() <= 300)
    };
    let near = pre
        .children()
        .take(1)
        .chain(pre.path().take(3))
        .filter(is_brief);
    let prefixes = ["language-", "lang-", "highlight-source-", "highlight-"];
    let mut names = near.flat_map(Element::classes).filter_map(|class| {
        prefixes
            .iter()
            .find_map(|prefix| class.strip_prefix(prefix))
    });
    names.find(|name| {
        !matches!(*name, "default" | "none")
            && name.len() <= 20
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+#-".contains(&byte))
    })
}
