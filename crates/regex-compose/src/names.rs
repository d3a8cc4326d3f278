//! Field names as people type them.

use std::collections::{HashMap, HashSet};

fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Whether two spellings name one field.
pub(crate) fn is_same_field(first: &str, second: &str) -> bool {
    first == second || key(first) == key(second)
}

/// Makes one field of names that differ only in letter case or outer spaces.
///
/// ```
/// let mut names = regex_compose::FieldNames::default();
/// assert_eq!(names.resolve("Email"), "Email");
/// assert_eq!(names.resolve("email "), "Email");
/// assert_eq!(names.notes(), [r#"the field names "Email" and "email " are taken as one, "Email""#]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct FieldNames {
    first_spellings: HashMap<String, String>,
    seen: HashSet<String>,
    notes: Vec<String>,
}

impl FieldNames {
    /// The first spelling that was given of this field, without outer spaces.
    pub fn resolve(&mut self, name: &str) -> String {
        let first = self.first_spellings.entry(key(name));
        let first = first.or_insert_with(|| name.to_owned());
        let field = first.trim();
        if self.seen.insert(name.to_owned()) && first != name {
            self.notes.push(format!(
                "the field names {first:?} and {name:?} are taken as one, {field:?}"
            ));
        }
        field.to_owned()
    }

    /// A sentence for the user on each further spelling.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
