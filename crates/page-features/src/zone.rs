//! The parts of a page whose words may weigh differently.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A part of a page. Zones overlap: a word may be bold, in a link and in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Zone {
    /// `<title>`. Not part of the visible text.
    Title,
    /// `<h1>` to `<h4>`.
    Header,
    /// The description, keywords, author and the like in `<meta>`. Not part of the visible text.
    Meta,
    /// Images' `alt`, or else `title`. Not part of the visible text.
    Img,
    /// `<p>`.
    Paragraph,
    /// Lists of any kind.
    List,
    /// `<b>` and `<strong>`.
    Bold,
    /// The text of links.
    Anchor,
    /// `<table>`.
    Table,
    /// `<nav>`, `<aside>` and `<footer>`, and blocks with their ARIA roles: what a site tends to
    /// repeat on every page.
    Navigation,
}

impl Zone {
    /// Every zone.
    pub const ALL: &[Self] = &[
        Self::Title,
        Self::Header,
        Self::Meta,
        Self::Img,
        Self::Paragraph,
        Self::List,
        Self::Bold,
        Self::Anchor,
        Self::Table,
        Self::Navigation,
    ];

    /// The nine zones of the classic cosine classifier.
    pub const CLASSIC: &[Self] = Self::ALL.split_at(9).0;

    /// The zone's name in lower case, as [`FromStr`] reads it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Header => "header",
            Self::Meta => "meta",
            Self::Img => "img",
            Self::Paragraph => "paragraph",
            Self::List => "list",
            Self::Bold => "bold",
            Self::Anchor => "anchor",
            Self::Table => "table",
            Self::Navigation => "navigation",
        }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut zones = Self::ALL.iter().copied();
        zones
            .find(|zone| zone.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownZone(name.to_owned()))
    }
}

/// The zones that a stretch of text is in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ZoneSet(u16);

impl ZoneSet {
    /// Whether `zone` is one of them.
    pub fn contains(self, zone: Zone) -> bool {
        self.0 & (1 << zone as u16) != 0
    }

    /// Whether the text is in no zone.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The zones, in the order of [`Zone::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Zone> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let zone = Zone::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*zone)
        })
    }

    pub(crate) fn toggle(&mut self, zone: Zone) {
        self.0 ^= 1 << zone as u16;
    }
}

impl FromIterator<Zone> for ZoneSet {
    fn from_iter<I: IntoIterator<Item = Zone>>(zones: I) -> Self {
        Self(zones.into_iter().fold(0, |set, z| set | 1 << z as u16))
    }
}

impl fmt::Debug for ZoneSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
