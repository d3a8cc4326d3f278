use super::charset::CharSet;

/// A test of the place between two characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Anchor {
    LineStart,
    LineEnd,
    WordBoundary,
    NotWordBoundary,
}

/// How often something repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Count {
    pub(crate) min: u32,
    pub(crate) max: u32,
    pub(crate) lazy: bool,
}

impl Count {
    pub(crate) const UNBOUNDED: u32 = u32::MAX;
    pub(crate) const ONCE: Self = Self::between(1, 1);
    pub(crate) const OPTIONAL: Self = Self::between(0, 1);
    pub(crate) const STAR: Self = Self::between(0, Self::UNBOUNDED);
    pub(crate) const PLUS: Self = Self::between(1, Self::UNBOUNDED);

    pub(crate) const fn between(min: u32, max: u32) -> Self {
        Self {
            min,
            max,
            lazy: false,
        }
    }

    pub(crate) fn is_unbounded(self) -> bool {
        self.max == Self::UNBOUNDED
    }

    fn is_simple(self) -> bool {
        [Self::OPTIONAL, Self::STAR, Self::PLUS].contains(&self)
    }
}

/// The tree of a pattern. Its constructors keep it flat, so that equal spellings give equal trees.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Node {
    Class(CharSet),
    Anchor(Anchor),
    Concat(Vec<Node>),
    Alternate(Vec<Node>),
    Repeat(Box<Node>, Count),
    Capture(Box<Node>),
}

impl Node {
    pub(crate) const EMPTY: Self = Self::Concat(Vec::new());

    pub(crate) fn literal(text: &str) -> Self {
        Self::concat(
            text.chars()
                .map(|character| Self::Class(CharSet::single(character))),
        )
    }

    pub(crate) fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Concat(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 {
            flat.remove(0)
        } else {
            Self::Concat(flat)
        }
    }

    pub(crate) fn alternate(branches: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for branch in branches {
            match branch {
                Self::Alternate(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        match flat.len() {
            0 => Self::Class(CharSet::of_ascii(0)),
            1 => flat.remove(0),
            _ => Self::Alternate(flat),
        }
    }

    pub(crate) fn repeat(self, mut count: Count) -> Self {
        count.lazy &= count.min != count.max;
        match self {
            _ if count == Count::ONCE => self,
            _ if count.max == 0 || self == Self::EMPTY => Self::EMPTY,
            // `(?:a+)+` finds what `a+` finds, but in exponential time.
            Self::Repeat(body, inner)
                if inner.is_simple() && count.is_simple() && matches!(*body, Self::Class(_)) =>
            {
                Self::Repeat(
                    body,
                    Count::between(inner.min * count.min, inner.max.max(count.max)),
                )
            }
            _ => Self::Repeat(Box::new(self), count),
        }
    }

    pub(crate) fn capture(self) -> Self {
        Self::Capture(Box::new(self))
    }

    pub(crate) fn children(&self) -> &[Node] {
        match self {
            Self::Class(_) | Self::Anchor(_) => &[],
            Self::Concat(children) | Self::Alternate(children) => children,
            Self::Repeat(child, _) | Self::Capture(child) => std::slice::from_ref(child),
        }
    }

    /// Whether this node or one below it passes the test.
    pub(crate) fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub(crate) fn without_captures(&self) -> Self {
        match self {
            Self::Class(_) | Self::Anchor(_) => self.clone(),
            Self::Concat(parts) => Self::concat(parts.iter().map(Self::without_captures)),
            Self::Alternate(parts) => Self::alternate(parts.iter().map(Self::without_captures)),
            Self::Repeat(body, count) => body.without_captures().repeat(*count),
            Self::Capture(body) => body.without_captures(),
        }
    }

    /// The most times that capture groups can take part in one match.
    pub(crate) fn most_captures(&self) -> u32 {
        let each = self.children().iter().map(Self::most_captures);
        match self {
            Self::Alternate(_) => each.max().unwrap_or(0),
            Self::Repeat(body, count) => body.most_captures().saturating_mul(count.max),
            Self::Capture(body) => body.most_captures().saturating_add(1),
            _ => each.fold(0, u32::saturating_add),
        }
    }

    pub(crate) fn can_match_empty(&self) -> bool {
        match self {
            Self::Class(_) => false,
            Self::Anchor(_) => true,
            Self::Concat(parts) => parts.iter().all(Self::can_match_empty),
            Self::Alternate(branches) => branches.iter().any(Self::can_match_empty),
            Self::Repeat(body, count) => count.min == 0 || body.can_match_empty(),
            Self::Capture(body) => body.can_match_empty(),
        }
    }

    /// Roughly how many states an engine needs once counted repeats are written out.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Class(set) => 1 + set.wide().len(),
            Self::Repeat(body, count) => {
                let copies = if count.is_unbounded() {
                    count.min.max(1)
                } else {
                    count.max
                };
                body.size().saturating_mul(copies as usize)
            }
            _ => self
                .children()
                .iter()
                .map(Self::size)
                .fold(1, usize::saturating_add),
        }
    }
}
