//! Decides which elements make up the article.
//!
//! Readability finds the prose. It is made for news, so it keeps one section of a manual's page,
//! and drops headings, code and tables that have little prose around them. Those are put back.

use selector_evolve::{Element, Tree};

use super::sizes::{self, Size, is_block, rank};
use super::{clutter, readability};

/// The article's elements, by their numbers.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The element around all the others.
    pub container: usize,
    /// The heading that repeats the page's title. It may stand before the container.
    pub headline: Option<usize>,
    is_kept: Vec<bool>,
}

impl Selection {
    /// Whether the element belongs to the article, given that its parent does.
    pub fn keeps(&self, element: Element<'_>) -> bool {
        self.is_kept[element.id()]
    }
}

pub fn select(tree: &Tree, title: &str) -> Selection {
    let Some(root) = tree.root(0) else {
        return Selection::default();
    };
    let mut page = Remains::of(tree, root);
    page.remove_marked();
    page.keep_main();
    let mut found = Found::in_page(&page, title);
    let headline = page.headline(found.core, title);

    // A name such as `sidebar-layout` may stand around the article, or around most of it.
    let has_article = found.prose() >= readability::ENOUGH_TEXT;
    let whole = page.size(root);
    page.remove_named(|element, size| {
        if has_article {
            found.sizes[element.id()].prose() * 2 > found.prose()
        } else {
            size.prose() * 2 > whole.prose()
                && headline.is_none_or(|headline| element.contains(headline))
        }
    });

    let is_scrap = !has_article && found.prose() * 2 <= page.size(root).prose();
    let container = if is_scrap || page.size(found.core).text == 0 {
        root
    } else if let Some(document) = page.document_around(&found, headline) {
        document
    } else if let Some(first) = first_unclosed(found.core) {
        first
    } else {
        page.keep_found(&mut found);
        found.core
    };
    let mut is_kept: Vec<bool> = page
        .is_removed
        .iter()
        .map(|is_removed| !is_removed)
        .collect();
    for element in headline.iter().flat_map(|headline| headline.descendants()) {
        is_kept[element.id()] =
            !clutter::is_never_text(element) && !clutter::is_marked_aside(element);
    }
    Selection {
        container: container.id(),
        headline: headline.map(Element::id),
        is_kept,
    }
}

/// What Readability takes for the article.
struct Found<'t> {
    /// The innermost block around all of it.
    core: Element<'t>,
    /// For each element, whether it holds any of it.
    is_in: Vec<bool>,
    /// How much of it each element holds.
    sizes: Vec<Size>,
}

impl<'t> Found<'t> {
    fn in_page(page: &Remains<'t>, title: &str) -> Self {
        let owners = readability::article_text(page.root, &page.sizes, title);
        let owners: Vec<_> = owners
            .into_iter()
            .filter_map(|id| page.tree.get(id))
            .collect();
        let mut is_in = vec![false; page.tree.len()];
        for owner in &owners {
            mark_path(&mut is_in, *owner);
            if owner.name() == "pre" {
                owner.descendants().for_each(|part| is_in[part.id()] = true);
            }
        }
        Self {
            core: common_ancestor(&owners).unwrap_or(page.root),
            sizes: sizes::measure(page.tree, |element| !is_in[element.id()]),
            is_in,
        }
    }

    fn prose(&self) -> usize {
        self.sizes[self.core.id()].prose()
    }
}

/// A page from which elements are removed step by step.
struct Remains<'t> {
    tree: &'t Tree,
    root: Element<'t>,
    is_removed: Vec<bool>,
    sizes: Vec<Size>,
}

impl<'t> Remains<'t> {
    fn of(tree: &'t Tree, root: Element<'t>) -> Self {
        let mut page = Self {
            tree,
            root,
            is_removed: vec![false; tree.len()],
            sizes: Vec::new(),
        };
        page.remove(|_, element| clutter::is_never_text(element));
        page
    }

    fn size(&self, element: Element<'_>) -> Size {
        self.sizes[element.id()]
    }

    /// Removes the elements that `is_unwanted` picks, with all that is in them.
    fn remove(&mut self, is_unwanted: impl Fn(&Self, Element<'t>) -> bool) {
        for element in self.root.descendants() {
            let is_orphan = element
                .parent()
                .is_some_and(|parent| self.is_removed[parent.id()]);
            self.is_removed[element.id()] =
                self.is_removed[element.id()] || is_orphan || is_unwanted(self, element);
        }
        self.sizes = sizes::measure(self.tree, |element| self.is_removed[element.id()]);
    }

    /// Removes what the markup hides or sets aside.
    fn remove_marked(&mut self) {
        // Some sites hide the whole page until a script has run, or leave a `<nav>` unclosed.
        let whole = self.size(self.root);
        let is_whole =
            |size: Size| size.prose() * 10 > whole.prose() * 9 && size.text * 2 > whole.text;
        self.remove(|page, element| {
            clutter::is_marked_aside(element) && !is_whole(page.size(element))
        });
    }

    /// Removes all that is outside `<main>`, if the page has one with a fair share of its prose.
    fn keep_main(&mut self) {
        let is_main = |element: &Element<'_>| {
            element.name() == "main" || element.attribute("role") == Some("main")
        };
        let mains = self.root.descendants().filter(is_main);
        if let Some(main) = mains.max_by_key(|&main| self.size(main).prose())
            && self.size(main).prose() * 3 > self.size(self.root).prose()
        {
            self.remove(|_, element| !element.contains(main) && !main.contains(element));
        }
    }

    /// Removes what its names give away, unless it is spared or stands in code.
    fn remove_named(&mut self, is_spared: impl Fn(Element<'t>, Size) -> bool) {
        let in_code = self.inside(|element| matches!(element.name(), "pre" | "code"));
        self.remove(|page, element| {
            let around = page.size(element.parent().unwrap_or(element));
            if in_code[element.id()] {
                return element
                    .classes()
                    .any(|class| matches!(class, "lineno" | "linenos"));
            }
            clutter::is_named_aside(element, page.size(element), around)
                && !is_spared(element, page.size(element))
                && element.name() != "body"
        });
    }

    /// For each element, whether it stands inside one that `is_picked` picks.
    fn inside(&self, is_picked: impl Fn(Element<'t>) -> bool) -> Vec<bool> {
        let mut is_inside = vec![false; self.tree.len()];
        for element in self.root.descendants() {
            let parent = element.parent().unwrap_or(element);
            is_inside[element.id()] = is_inside[parent.id()] || is_picked(parent);
        }
        is_inside
    }

    /// The longest heading that the title repeats, unless it comes after the article.
    fn headline(&self, core: Element<'t>, title: &str) -> Option<Element<'t>> {
        const MAX_BYTES: usize = 1000;
        const MAX_HEADINGS: usize = 100;
        let letters = |text: &str| -> String {
            let letters = text.chars().filter(|letter| letter.is_alphanumeric());
            letters
                .flat_map(char::to_lowercase)
                .take(MAX_BYTES)
                .collect()
        };
        let title = letters(title);
        let last = core.id() + core.descendants().len();
        let headings = (self.root.descendants().take(last))
            .filter(|&element| {
                rank(element).is_some_and(|rank| rank <= 3) && self.size(element).text > 0
            })
            .filter(|heading| heading.text().len() <= MAX_BYTES)
            .take(MAX_HEADINGS);
        let repeated = headings.filter_map(|heading| {
            let own = letters(heading.text());
            let is_repeated = title.contains(&own) && !own.is_empty();
            (is_repeated && (rank(heading) == Some(1) || own.len() * 2 >= title.len()))
                .then_some((own.len(), heading))
        });
        repeated
            .min_by_key(|(length, _)| std::cmp::Reverse(*length))
            .map(|(_, heading)| heading)
    }

    /// The document of which the found prose is only a part, if there is one.
    ///
    /// It is the outermost ancestor that starts with a heading, and adds to the prose if it is a
    /// manual, or doubles it if not. Code, tables and sections make a manual, as does prose that is one
    /// item of a list. Or it is the whole page, if that is a headline over links.
    fn document_around(
        &self,
        found: &Found<'t>,
        headline: Option<Element<'t>>,
    ) -> Option<Element<'t>> {
        let (mut document, mut prose) = (None, found.prose());

        let inner_rank = self
            .size(found.core)
            .heading
            .and_then(|id| rank(self.tree.get(id)?));
        let mut is_in_list = false;
        for ancestor in found.core.path() {
            is_in_list |= matches!(ancestor.name(), "dl" | "ol" | "ul");
            let size = self.size(ancestor);
            let Some(heading) = size.heading else {
                continue;
            };
            let is_section = |child: &Element<'_>| {
                let size = self.size(*child);
                size.heading.is_some_and(|heading| heading != child.id()) && size.prose() > 0
            };
            let is_above =
                inner_rank.is_some_and(|inner| self.tree.get(heading).and_then(rank) < Some(inner));
            let is_manual = is_above
                || is_in_list
                || size.has_code_or_table()
                || ancestor.children().filter(is_section).count() >= 3;
            let is_index = size.text == self.size(self.root).text
                && headline.is_some_and(|headline| headline.id() == heading)
                && size.linked * 4 > size.text;
            if is_index || size.prose() > prose * if is_manual { 1 } else { 2 } {
                (document, prose) = (Some(ancestor), size.prose());
            }
        }
        document
    }

    /// Removes the blocks that Readability did, but for code, tables and the headings of what stays.
    fn keep_found(&mut self, found: &mut Found<'t>) {
        let (core, is_found) = (found.core, &mut found.is_in);
        let is_whole = |element: Element<'_>| {
            let size = self.size(element);
            let is_innermost = || element.descendants().all(|inner| inner.name() != "table");
            element.name() == "pre"
                || (element.name() == "table"
                    && size.has_table
                    && size.linked * 2 <= size.text
                    && is_innermost())
        };
        let wholes: Vec<bool> = self.tree.elements().map(is_whole).collect();
        let in_whole = self.inside(|element| wholes[element.id()]);
        // Whether text is kept between here and the next heading of each rank, or a higher one.
        let mut has_text = [false; 7];
        for element in core.descendants().rev() {
            if self.size(element).text == 0 {
                continue;
            }
            if let Some(rank) = rank(element) {
                if has_text[rank] {
                    mark_path(is_found, element);
                }
                has_text[rank..].fill(false);
            } else if in_whole[element.id()] || wholes[element.id()] {
                mark_path(is_found, element);
                has_text.fill(true);
            } else if is_found[element.id()]
                && is_block(element)
                && self.size(element).heading.is_none()
            {
                has_text.fill(true);
            }
        }
        let in_line = self.inside(|element| element.name() == "p" || rank(element).is_some());
        self.remove(|page, element| {
            !is_found[element.id()] && page.size(element).text > 0 && !in_line[element.id()]
        });
    }
}

/// Where a run of unclosed tags starts, if it ends in `core` and is too deep for Readability.
fn first_unclosed(core: Element<'_>) -> Option<Element<'_>> {
    let is_alike =
        |other: &Element<'_>| other.name() == core.name() && other.classes().eq(core.classes());
    let run = core.path().take_while(is_alike);
    run.clone()
        .last()
        .filter(|_| run.count() > readability::MAX_DEPTH / 2)
}

/// Marks an element and its ancestors.
fn mark_path(is_marked: &mut [bool], element: Element<'_>) {
    for step in element.path() {
        if std::mem::replace(&mut is_marked[step.id()], true) {
            break;
        }
    }
}

/// The innermost block that holds all the elements, and is not a part of a list or a table.
fn common_ancestor<'t>(elements: &[Element<'t>]) -> Option<Element<'t>> {
    let first = *elements.iter().min_by_key(|element| element.id())?;
    let last = *elements.iter().max_by_key(|element| element.id())?;
    let is_part = |element: Element<'_>| matches!(element.name(), "li" | "tr" | "tbody" | "thead");
    first
        .path()
        .find(|&around| around.contains(last) && is_block(around) && !is_part(around))
}
