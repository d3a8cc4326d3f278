use crate::{Error, Pattern};

/// A list of atoms: small regexes of which larger ones are built.
///
/// An atom's parentheses only group; they never capture.
///
/// ```
/// let alphabet = regex_evolve::Alphabet::new([r"\d+", r"\(", r"\)", "-"])?;
/// assert_eq!(alphabet.atoms().len(), 4);
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    atoms: Vec<Pattern>,
}

impl Alphabet {
    /// Parses each atom. An empty string is the empty atom.
    ///
    /// # Errors
    ///
    /// [`Error::BadAtom`] with the atom's place, and [`Error::EmptyAlphabet`] if all atoms are empty.
    pub fn new<A: AsRef<str>>(atoms: impl IntoIterator<Item = A>) -> Result<Self, Error> {
        Self::numbered(atoms.into_iter().enumerate())
    }

    /// Parses a text with one atom on each line. Empty lines are skipped; spaces are part of an atom.
    ///
    /// # Errors
    ///
    /// [`Error::BadAtom`] with the atom's line, and [`Error::EmptyAlphabet`] if there is no atom.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
        Self::numbered(lines.filter(|(_, line)| !line.is_empty()))
    }

    fn numbered<A: AsRef<str>>(atoms: impl Iterator<Item = (usize, A)>) -> Result<Self, Error> {
        let parse = |(index, atom): (usize, A)| {
            Pattern::parse_without_captures(atom.as_ref()).map_err(|error| match error {
                Error::BadPattern { pattern, reason } => Error::BadAtom {
                    line: index + 1,
                    atom: pattern,
                    reason,
                },
                other => other,
            })
        };
        let atoms = atoms.map(parse).collect::<Result<Vec<_>, _>>()?;
        if atoms.iter().all(Pattern::is_empty) {
            return Err(Error::EmptyAlphabet);
        }
        Ok(Self { atoms })
    }

    /// The atoms, in the order given.
    pub fn atoms(&self) -> &[Pattern] {
        &self.atoms
    }
}
