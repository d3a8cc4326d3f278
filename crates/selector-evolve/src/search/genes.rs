//! The tests that hold for one element, which are what a selector to it can be made of.

use super::names;
use crate::selector::syntax::{Combinator, Comparison, Operator, Position, Step, Test};
use crate::{Child, Element, Marks};

/// Labels and contents are offered for the marked element and this many ancestors.
const NEAR_LEVELS: usize = 4;
const MAX_CLASSES: usize = 8;
const MAX_ATTRIBUTES: usize = 12;
const MAX_LABEL_BYTES: usize = 48;
/// How far back among its siblings an element's heading may be.
const MAX_HEADING_DISTANCE: usize = 24;

/// One thing that a step can say of an element.
pub(super) enum Trait {
    /// The step is there, with its tag.
    Tag,
    /// It is a child of the step above.
    Child,
    Test(Test),
    /// It follows a sibling that passes these tests.
    After(Combinator, Vec<Test>),
}

/// The traits of the element `level` steps above `marked`, each with its cost.
pub(super) fn traits(
    marks: &Marks<'_>,
    marked: Element<'_>,
    element: Element<'_>,
    level: usize,
) -> Vec<(Trait, f64)> {
    let mut offer = Offer {
        marks,
        traits: vec![(Trait::Tag, 0.05)],
    };
    // Not every parser inserts a `tbody`.
    if element
        .parent()
        .is_some_and(|parent| parent.name() != "tbody")
    {
        offer.traits.push((Trait::Child, 0.1));
    }
    offer.names(element);
    if element.parent().is_some() {
        offer.positions(element, level);
        offer.neighbours(element, level);
        offer.closing_headings(element);
    }
    if level < NEAR_LEVELS {
        offer.own_label(marked, element);
    }
    if level < 2 {
        offer.contents(element);
        offer.absent_classes(element);
    }
    offer.traits
}

struct Offer<'a, 't> {
    marks: &'a Marks<'t>,
    traits: Vec<(Trait, f64)>,
}

impl Offer<'_, '_> {
    fn test(&mut self, test: Test, cost: f64) {
        self.traits.push((Trait::Test(test), cost));
    }

    fn is_data(&self, text: &str) -> bool {
        let mut values = self.marks.values.iter();
        values.any(|value| text == value || (value.len() > 3 && text.contains(value.as_str())))
    }

    /// Half the cost for a name or label that says what is wanted.
    fn hinted(&self, text: &str, cost: f64) -> f64 {
        let text = text.to_lowercase();
        match self.marks.hints.iter().any(|hint| text.contains(hint)) {
            true => cost / 2.0,
            false => cost,
        }
    }

    fn compare(&mut self, name: &str, operator: Operator, value: &str, cost: f64) {
        if !self.is_data(value) && !value.contains(char::is_control) {
            let comparison = Comparison {
                operator,
                value: value.to_owned(),
                ignores_case: false,
            };
            let cost = self.hinted(value, cost) + value.len() as f64 / 400.0;
            self.test(Test::Attribute(name.to_owned(), Some(comparison)), cost);
        }
    }

    fn names(&mut self, element: Element<'_>) {
        for class in element.classes().take(MAX_CLASSES) {
            if !self.is_data(class) {
                self.test(
                    Test::Class(class.into()),
                    self.hinted(class, names::cost(class)),
                );
            }
            if let Some(stem) = names::stem(class).filter(|_| names::is_generated(class)) {
                self.compare("class", Operator::Substring, stem, 0.7);
            }
        }
        for (name, value) in element.attributes().take(MAX_ATTRIBUTES) {
            let is_plain = name
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-');
            if is_plain && name != "class" && !name.starts_with("on") {
                self.attribute(name, value);
            }
        }
    }

    fn attribute(&mut self, name: &str, value: &str) {
        let cost: f64 = match name {
            "id" => {
                if !value.is_empty() && !self.is_data(value) {
                    self.test(
                        Test::Id(value.into()),
                        self.hinted(value, names::cost(value)),
                    );
                }
                if let Some(stem) = names::stem(value) {
                    self.compare(name, Operator::Substring, stem, 0.6);
                }
                return;
            }
            "href" | "src" => return self.address(name, value),
            "itemprop" => 0.1,
            "itemtype" | "property" | "name" | "data-testid" | "data-test" | "data-qa"
            | "data-label" | "data-title" | "headers" | "rel" => 0.25,
            "style" | "width" | "height" | "align" | "valign" | "bgcolor" | "color" | "face"
            | "size" | "border" | "cellpadding" | "cellspacing" | "nowrap" | "target" => 1.3,
            _ => 0.7,
        };
        self.test(Test::Attribute(name.into(), None), cost.max(0.7) + 0.1);
        if value.len() <= MAX_LABEL_BYTES {
            let generated = if names::is_generated(value) { 1.0 } else { 0.0 };
            self.compare(name, Operator::Equals, value, cost + generated);
        }
    }

    /// A link is known by its scheme, a folder or its file type.
    fn address(&mut self, name: &str, address: &str) {
        self.test(Test::Attribute(name.into(), None), 0.6);
        let path = address.split(['?', '#']).next().unwrap_or_default();
        if let Some(scheme) = ["mailto:", "tel:"]
            .into_iter()
            .find(|start| path.starts_with(start))
        {
            return self.compare(name, Operator::Prefix, scheme, 0.3);
        }
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        let is_word = |folder: &&str| {
            (1..=24).contains(&folder.len())
                && !folder.contains(|c: char| c.is_ascii_digit() || ".:".contains(c))
        };
        for folder in folders.split('/').filter(is_word).take(3) {
            self.compare(name, Operator::Substring, &format!("{folder}/"), 0.75);
        }
        if let Some(ending) = file
            .rfind('.')
            .map(|dot| &file[dot..])
            .filter(|ending| ending.len() <= 5)
        {
            let operator = match address.ends_with(ending) {
                true => Operator::Suffix,
                false => Operator::Substring,
            };
            self.compare(name, operator, ending, 0.75);
        }
    }

    fn positions(&mut self, element: Element<'_>, level: usize) {
        let is_cell = matches!(element.name(), "td" | "th");
        for (of_type, from_end, extra) in [
            (false, false, 0.0),
            (true, false, 0.02),
            (false, true, 0.2),
            (true, true, 0.22),
        ] {
            let counts = |sibling: &Element<'_>| !of_type || sibling.name() == element.name();
            let place = 1 + match from_end {
                true => element.later().filter(counts).count(),
                false => element.earlier().filter(counts).count(),
            };
            let position = |period, offset| {
                Test::Position(Position {
                    period,
                    offset,
                    of_type,
                    from_end,
                })
            };
            let place = i32::try_from(place).unwrap_or(i32::MAX);
            // A column stays where it is. Elsewhere, each sibling on the way is one that may go.
            let cost = if is_cell {
                // Of two columns that agree on the marks, every seed takes the first.
                0.35 + 0.003 * f64::from(place.min(32))
            } else {
                0.7 + 0.05 * f64::from(place.min(8))
            };
            if !from_end || place <= 3 {
                self.test(position(0, place), cost + extra);
            }
            if level < 2 && !of_type && place > 1 {
                self.test(position(1, 2), 1.1 + extra);
            }
            if level == 0 && !of_type && !from_end {
                self.test(position(2, place % 2), 1.5);
            }
        }
    }

    /// A short text that can serve as a label, up to its colon, and what it costs.
    fn label(&self, text: &str, holder: Element<'_>) -> Option<(Test, f64)> {
        let text = text.trim();
        let (text, has_colon) = match text.find([':', '：']) {
            Some(colon) if colon > 0 => (&text[..text.ceil_char_boundary(colon + 1)], true),
            _ => (text, false),
        };
        // A label that is broken over lines in the source is known by its first.
        let text = text
            .split(|c: char| c.is_whitespace() && c != ' ')
            .next()?
            .split("  ")
            .next()?
            .trim();
        let is_label = text.len() <= MAX_LABEL_BYTES
            && text.contains(char::is_alphabetic)
            && !text.contains(char::is_control)
            && !self.is_data(text)
            && first_text(holder)
                .is_some_and(|(_, inner)| !matches!(inner.name(), "script" | "style"));
        let cost = if has_colon || is_heading(holder) {
            0.15
        } else {
            0.5
        };
        let digits = if text.contains(|c: char| c.is_ascii_digit()) && !has_colon {
            0.8
        } else {
            0.0
        };
        is_label.then(|| {
            (
                Test::Contains(text.into()),
                self.hinted(text, cost) + digits,
            )
        })
    }

    fn neighbours(&mut self, element: Element<'_>, level: usize) {
        let Some(previous) = element.previous() else {
            return;
        };
        let tag = |element: Element<'_>| Test::Tag(element.name().into());
        let mut anchors = vec![
            (previous, Combinator::Next, 0.0),
            (previous, Combinator::Later, 0.3),
        ];
        let mut earlier = element.earlier().take(MAX_HEADING_DISTANCE).skip(1);
        anchors.extend(
            earlier
                .find(|sibling| is_heading(*sibling))
                .map(|heading| (heading, Combinator::Later, 0.3)),
        );
        for (anchor, combinator, extra) in anchors {
            let mut after = |tests: Vec<Test>, cost: f64| {
                self.traits
                    .push((Trait::After(combinator, tests), cost + extra));
            };
            if level < NEAR_LEVELS && anchor.name() != "tbody" {
                after(
                    vec![tag(anchor)],
                    if is_heading(anchor) { 0.7 } else { 1.0 },
                );
                for class in anchor.classes().take(2) {
                    after(vec![Test::Class(class.into())], 0.5 + names::cost(class));
                }
            }
            if let Some((label, cost)) = self
                .label(anchor.text(), anchor)
                .filter(|_| anchor.name() != "tbody")
            {
                self.traits.push((
                    Trait::After(combinator, vec![tag(anchor), label]),
                    0.2 + cost + extra,
                ));
            }
        }
    }

    /// The labels after an element that part it from others like it, as "Equipment" ends a list of ingredients.
    fn closing_headings(&mut self, element: Element<'_>) {
        let is_like = |other: Element<'_>| {
            other.classes().eq(element.classes())
                && (other.name() == element.name() || other.classes().next().is_some())
        };
        let later = element.later().take(MAX_HEADING_DISTANCE);
        let parts = |heading: &Element<'_>| {
            !is_like(*heading)
                && heading.next().is_some_and(is_like)
                && heading.descendants().len() < 3
        };
        for heading in later.filter(parts).take(2) {
            if let Some((label, _)) = self.label(heading.text(), heading) {
                let heading = Step::new(
                    Combinator::Descendant,
                    [Test::Tag(heading.name().into()), label],
                );
                self.test(
                    Test::Not(vec![vec![heading, Step::new(Combinator::Later, [])]]),
                    0.8,
                );
            }
        }
    }

    /// The text with which an element starts, as in `<li><b>Code:</b> A-17</li>`.
    fn own_label(&mut self, marked: Element<'_>, element: Element<'_>) {
        let Some((text, holder)) = first_text(element) else {
            return;
        };
        let is_value = element != marked && marked.contains(holder);
        if let Some((label, cost)) = self.label(text, holder).filter(|_| !is_value) {
            let is_whole = text.trim().len() == element.text().trim().len() && !text.contains(':');
            self.test(label, cost + if is_whole { 0.5 } else { 0.25 });
        }
    }

    fn contents(&mut self, element: Element<'_>) {
        let mut tests = Vec::new();
        for inner in element
            .descendants()
            .take(32)
            .filter(|inner| inner.name() != "tbody")
        {
            let class = inner
                .classes()
                .next()
                .map(|class| (Test::Class(class.into()), names::cost(class)));
            for (test, cost) in class
                .into_iter()
                .chain([(Test::Tag(inner.name().into()), 0.25)])
            {
                if tests.len() < 8 && !tests.contains(&test) {
                    tests.push(test.clone());
                    self.test(
                        Test::Has(vec![vec![Step::new(Combinator::Descendant, [test])]]),
                        0.7 + cost,
                    );
                }
            }
        }
    }

    /// The classes that set its siblings, or the refused elements, apart from it.
    fn absent_classes(&mut self, element: Element<'_>) {
        let refused = self
            .marks
            .refused
            .iter()
            .flat_map(|refused| refused.path().take(2));
        let siblings = element
            .parent()
            .into_iter()
            .flat_map(Element::children)
            .take(256);
        let mut classes: Vec<&str> = Vec::new();
        for other in refused
            .chain(siblings)
            .filter(|other| other.name() == element.name())
        {
            for class in other.classes() {
                if classes.len() < 6
                    && !classes.contains(&class)
                    && !element.classes().any(|own| own == class)
                {
                    classes.push(class);
                }
            }
        }
        for class in classes {
            let step = Step::new(Combinator::Descendant, [Test::Class(class.into())]);
            self.test(Test::Not(vec![vec![step]]), 0.7 + names::cost(class));
        }
    }
}

fn is_heading(element: Element<'_>) -> bool {
    matches!(
        element.name(),
        "th" | "dt"
            | "label"
            | "b"
            | "strong"
            | "legend"
            | "caption"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
    )
}

/// The first text inside an element that is not blank, and the element that holds it.
fn first_text(element: Element<'_>) -> Option<(&str, Element<'_>)> {
    element.nodes().find_map(|child| match child {
        Child::Text(text) => (!text.trim().is_empty()).then_some((text, element)),
        Child::Element(child) => first_text(child),
    })
}
