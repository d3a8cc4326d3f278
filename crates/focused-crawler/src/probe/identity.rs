//! Recognises one form on many pages, and the forms that carry a token.

use std::collections::BTreeSet;

use page_features::{Field, FieldKind, Form, Method};

use super::digest;
use crate::normalize;

const TOKEN_NAMES: [&str; 7] = [
    "csrf",
    "xsrf",
    "token",
    "nonce",
    "viewstate",
    "form_key",
    "verif",
];
const SHORTEST_TOKEN: usize = 16;

/// The same for every copy of a form; `None` if it has no action.
///
/// Values are left out, in hidden fields and in the action: they hold tokens and the address of
/// the page that the copy is on.
pub(crate) fn identity(form: &Form) -> Option<u64> {
    let action = normalize(form.action()?.clone());
    let is_filled = |field: &&Field| {
        use FieldKind::{Button, Hidden, Image, Submit};
        !matches!(field.kind(), Hidden | Submit | Image | Button)
    };
    let filled = || form.fields().iter().filter(is_filled);
    let names: BTreeSet<&str> = filled().map(Field::name).collect();
    // With no path of its own, each copy goes to the page that it is on. Its wording then tells
    // the search box of a site's header from that of its staff list.
    let written = form.written_action();
    let place = if written.is_empty() || written.starts_with(['?', '#']) {
        let wording = filled().flat_map(|field| [field.label(), field.placeholder()]);
        wording.chain([form.hints()]).collect()
    } else {
        action.path().to_owned()
    };
    let (origin, is_post) = (normalize::authority(&action), form.method() == Method::Post);
    Some(digest(&format!(
        "{is_post} {origin} {place} {}",
        Vec::from_iter(names).join(" ")
    )))
}

/// Whether the form should be loaded anew before each submission.
pub(super) fn has_token(form: &Form) -> bool {
    let mut hidden = form
        .fields()
        .iter()
        .filter(|field| field.kind() == FieldKind::Hidden);
    hidden.any(|field| {
        let (name, value) = (field.name().to_lowercase(), field.value());
        form.method() == Method::Post
            || TOKEN_NAMES.iter().any(|known| name.contains(known))
            || (value.len() >= SHORTEST_TOKEN
                && value.contains(|c: char| c.is_ascii_digit())
                && !value.contains([' ', '/']))
    })
}
