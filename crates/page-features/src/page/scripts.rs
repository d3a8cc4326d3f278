//! Whether a page's content waits for its scripts.

use super::{Element, Page};
use crate::Zone;
use crate::html::Name;

/// With fewer bytes of its own text, a page with scripts is taken for a shell that they fill.
const SHELL_TEXT: usize = 200;
/// With more, a script that cannot be read is taken to add only trimmings.
const SHORT_TEXT: usize = 1_500;

const WRITES: &[&str] = &[
    "innerHTML",
    "insertAdjacent",
    "appendChild",
    ".append(",
    "replaceChildren",
    "insertRow",
    "textContent",
    "innerText",
    "document.write",
    ".html(",
    ".render(",
    ".mount(",
];
const LOADS: &[&str] = &["fetch(", "XMLHttpRequest", ".ajax(", ".getJSON(", "axios"];

impl Page {
    /// Whether a browser would likely show content that this source lacks.
    ///
    /// That takes a script that runs, and one of these: hardly any text; a script in the page
    /// that loads data and writes it; or an empty list, table or named container, which a script
    /// in the page names or which stands on a short page.
    pub fn needs_rendering(&self) -> bool {
        let mut external = false;
        let mut code = String::new();
        for script in self.elements().filter(runs) {
            external |= script.tag().get("src").is_some();
            code.push_str(script.inner_source());
        }
        let writes = WRITES.iter().any(|call| code.contains(call));
        if !external && !writes {
            return false;
        }
        let own_text = self.own_text_bytes();
        if own_text < SHELL_TEXT || (writes && LOADS.iter().any(|call| code.contains(call))) {
            return true;
        }
        let quoted: foldhash::HashSet<&str> = code.split(['"', '\'', '`', '#', ' ']).collect();
        self.elements().filter(is_unfilled).any(|container| {
            let id = container.attribute("id");
            let is_named = id.as_deref().is_some_and(|id| quoted.contains(id));
            let is_list = !matches!(container.node.name, Name::Div | Name::Section);
            (writes && is_named) || (own_text < SHORT_TEXT && (is_list || id.is_some()))
        })
    }

    /// Whether the page [needs rendering](Self::needs_rendering) and has hardly any text without it.
    pub fn is_script_shell(&self) -> bool {
        self.own_text_bytes() < SHELL_TEXT && self.needs_rendering()
    }

    fn own_text_bytes(&self) -> usize {
        let runs = self.zone_runs();
        let own = runs.filter(|(_, zones)| !zones.contains(Zone::Navigation));
        own.map(|(run, _)| run.len()).sum()
    }
}

/// Whether this is a script that a browser runs, and not data or a template.
fn runs(element: &Element<'_>) -> bool {
    element.node.name == Name::Script
        && element.attribute("type").is_none_or(|kind| {
            let kind = kind.trim().to_ascii_lowercase();
            kind.is_empty() || kind == "module" || kind.contains("script")
        })
}

/// Whether this is a container that holds nothing, or only a short notice such as "Loading…".
fn is_unfilled(element: &Element<'_>) -> bool {
    use Name::*;
    if !matches!(
        element.node.name,
        Div | Section | Main | Ul | Ol | Dl | Table | Tbody
    ) {
        return false;
    }
    let text = element.text();
    let is_notice =
        || text.ends_with("...") || text.ends_with('…') || text.to_lowercase().contains("loading");
    let is_bare = || {
        !["<img", "<input", "<iframe"]
            .iter()
            .any(|tag| element.source().contains(tag))
    };
    element.source().len() < 400
        && (text.is_empty() || (text.len() < 40 && is_notice()))
        && is_bare()
}
