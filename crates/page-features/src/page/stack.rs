//! The open elements. Every question about them takes constant time, whatever the depth.

use foldhash::HashMap;

use crate::Zone;
use crate::html::{Layout, Name, Tag};

/// Elements that an end tag inside them cannot reach out of.
const SCOPES: &[Name] = &[Name::Table, Name::Td, Name::Th, Name::Template];
const TABLE_SCOPES: &[Name] = &[Name::Table, Name::Template];

/// A place on the stack, counted from 1, so that 0 is below every element.
pub(super) type Level = usize;

#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) name: Name,
    pub(super) node: u32,
    pub(super) zone: Option<Zone>,
    /// The same for elements that stand in the same place in one list, table or row of cards.
    pub(super) path: u64,
    /// Cells seen so far, if this is a row.
    pub(super) cells: u32,
    /// Which of the page's links this is.
    pub(super) link: Option<u32>,
}

struct Entry {
    open: Open,
    key: usize,
    /// The next open element down with the same name.
    namesake: Level,
    /// The nearest block at or below this one.
    block: Level,
    ended: bool,
}

pub(super) struct Stack {
    entries: Vec<Entry>,
    /// The highest open element of each name.
    highest: Vec<Level>,
    other_keys: HashMap<Vec<u8>, usize>,
}

impl Stack {
    pub(super) fn new() -> Self {
        Self {
            entries: Vec::new(),
            highest: vec![0; Name::Other as usize],
            other_keys: HashMap::default(),
        }
    }

    pub(super) fn len(&self) -> Level {
        self.entries.len()
    }

    pub(super) fn top(&mut self) -> Option<&mut Open> {
        self.entries.last_mut().map(|entry| &mut entry.open)
    }

    pub(super) fn highest(&self, names: &[Name]) -> Level {
        let levels = names.iter().map(|&name| self.highest[name as usize]);
        levels.max().unwrap_or(0)
    }

    pub(super) fn get(&self, level: Level) -> Option<&Open> {
        Some(&self.entries.get(level.checked_sub(1)?)?.open)
    }

    pub(super) fn has_block_above(&self, level: Level) -> bool {
        self.entries.last().is_some_and(|top| top.block > level)
    }

    pub(super) fn push(&mut self, tag: &Tag, open: Open) {
        let level = self.len() + 1;
        let key = self.key(tag).unwrap_or_else(|| {
            let key = self.highest.len();
            self.other_keys.insert(tag.spelling().to_vec(), key);
            self.highest.push(0);
            key
        });
        let block = match open.name.layout() {
            Layout::Block => level,
            _ => self.entries.last().map_or(0, |below| below.block),
        };
        self.entries.push(Entry {
            open,
            key,
            namesake: std::mem::replace(&mut self.highest[key], level),
            block,
            ended: false,
        });
    }

    /// Removes the top element, and returns it unless it had ended before.
    pub(super) fn pop(&mut self) -> Option<Open> {
        let open = self.end(self.len());
        self.entries.pop();
        open
    }

    /// Ends the highest element of its name, and leaves those above it open.
    pub(super) fn end(&mut self, level: Level) -> Option<Open> {
        let entry = self.entries.get_mut(level.checked_sub(1)?)?;
        if std::mem::replace(&mut entry.ended, true) {
            return None;
        }
        self.highest[entry.key] = entry.namesake;
        Some(entry.open)
    }

    /// The element that an end tag ends.
    pub(super) fn ended_by(&self, tag: &Tag) -> Option<Level> {
        use Name::*;
        let level = self.highest[self.key(tag)?];
        match tag.name {
            Template => Some(level).filter(|&level| level > 0),
            Table | Tbody | Thead | Tfoot | Tr | Td | Th => self.reach(level, TABLE_SCOPES),
            Li => self.in_scope(&[Li], &[Ul, Ol]),
            name if name.is_heading() => self.in_scope(Name::HEADINGS, &[]),
            _ => self.reach(level, SCOPES),
        }
    }

    /// The element whose end tag a start tag implies. Ask again until there is none.
    pub(super) fn implied_end(&self, name: Name) -> Option<Level> {
        use Name::*;
        let in_table = |names| self.reach(self.highest(names), TABLE_SCOPES);
        let sibling = match name {
            A => return self.in_scope(&[A], &[]),
            Button => return self.in_scope(&[Button], &[]),
            Option => return self.in_scope(&[Option], &[]),
            Optgroup => return self.in_scope(&[Option, Optgroup], &[]),
            Input | Select | Textarea => return self.in_scope(&[Select], &[]),
            Li => self.in_scope(&[Li], &[Ul, Ol, Dl, Dir, Menu]),
            Dt | Dd => self.in_scope(&[Dt, Dd], &[Dl, Ul, Ol]),
            Td | Th => in_table(&[Td, Th, Caption]),
            Tr => in_table(&[Tr, Td, Th, Caption]),
            Tbody | Thead | Tfoot => in_table(&[Tbody, Thead, Tfoot, Tr, Td, Th, Caption]),
            _ if name.is_heading() => {
                Some(self.len()).filter(|&top| top > 0 && top == self.highest(Name::HEADINGS))
            }
            _ if name == Hr || name.layout() == Layout::Block => None,
            _ => return None,
        };
        // A drawing that was left open ends with the first block, as in a browser.
        sibling.or_else(|| self.in_scope(&[P, Svg, Math], &[Button]))
    }

    fn in_scope(&self, names: &[Name], barriers: &[Name]) -> Option<Level> {
        let level = self.reach(self.highest(names), barriers)?;
        self.reach(level, SCOPES)
    }

    fn reach(&self, level: Level, barriers: &[Name]) -> Option<Level> {
        (level > 0 && level >= self.highest(barriers)).then_some(level)
    }

    fn key(&self, tag: &Tag) -> Option<usize> {
        match tag.name {
            Name::Other => self.other_keys.get(tag.spelling()).copied(),
            name => Some(name as usize),
        }
    }
}
