//! What is not left to the fitted weights.

use super::evidence::concepts;
use crate::{Field, FieldKind, Form};

/// The probability that a POST needs.
pub(super) const SURE: f32 = 0.9;

/// Concepts that make a button or an action do more than show results.
const DEEDS: &[&str] = &[
    "change",
    "login",
    "message",
    "order",
    "recover",
    "register",
    "send",
    "subscribe",
    "vote",
];

pub(super) fn cannot_search(form: &Form) -> bool {
    let mut kinds = form.fields.iter().map(|field| field.kind);
    kinds.any(|kind| matches!(kind, FieldKind::Password | FieldKind::File))
}

fn says_search(text: &str) -> bool {
    concepts(text).contains("search")
}

/// "Search contacts" and `/orders/search` only search; "Subscribe" does not.
fn names_a_deed(text: &str) -> bool {
    let concepts = concepts(text);
    let has = |concept: &&str| concepts.contains(concept);
    DEEDS.iter().any(has) && (!has(&"search") || ["change", "subscribe"].iter().any(has))
}

pub(super) fn has_side_effects(form: &Form, button: Option<usize>) -> bool {
    let pressed = button.map(|index| &form.fields[index]);
    let caption = pressed.map(|button| format!("{} {}", button.label, button.placeholder));
    let caption = caption.unwrap_or_default();
    // A form with no action goes to its own page, whose path says nothing about the form.
    let has_own_path =
        !form.written_action.is_empty() || pressed.is_some_and(|b| b.route.is_some());
    let action = form.route(button).action.as_ref().filter(|_| has_own_path);
    let path = action.map_or("", |url| url.path().trim_end_matches('/'));
    let last_step = path.rsplit('/').next().unwrap_or_default();
    names_a_deed(&caption)
        || (names_a_deed(last_step) && !says_search(&caption))
        || takes_a_message(form)
}

/// A few search boxes are text areas, but then they stand alone and say so.
fn takes_a_message(form: &Form) -> bool {
    let stands_alone = !form.fields.iter().any(Field::takes_text);
    form.fields.iter().any(|field| match field.kind {
        FieldKind::TextArea => !(stands_alone && says_search(&field.description())),
        kind => kind == FieldKind::Email,
    })
}

/// Whether the form sends anything that a user can set.
pub(super) fn can_be_filled(form: &Form) -> bool {
    let mut sent = form
        .fields
        .iter()
        .filter(|field| !field.name.is_empty() && !field.disabled);
    sent.any(|field| field.kind != FieldKind::Hidden && !field.is_button())
}

pub(super) fn is_plainly_search(form: &Form) -> bool {
    let asks_for_sender = |field: &Field| match field.kind {
        FieldKind::TextArea | FieldKind::Email | FieldKind::Phone => true,
        _ if field.takes_text() => {
            let named = concepts(&field.name);
            ["email", "phone", "message", "captcha"]
                .iter()
                .any(|c| named.contains(c))
                && !named.contains("search")
        }
        _ => false,
    };
    let speaks = |field: &Field| {
        field.kind == FieldKind::Search
            || ((field.takes_text() || field.is_button()) && says_search(&field.description()))
    };
    !form.fields.iter().any(asks_for_sender)
        && (says_search(form.action_words())
            || says_search(&form.hints)
            || form.fields.iter().any(speaks))
}

/// The first button that says "search" and nothing worse, else the one that Enter presses.
pub(super) fn button(form: &Form) -> Option<usize> {
    let usable = |field: &Field| field.submits() && !field.disabled;
    let searches = |field: &Field| {
        let caption = format!("{} {}", field.label, field.placeholder);
        usable(field) && says_search(&caption) && !names_a_deed(&caption)
    };
    let first = |test: &dyn Fn(&Field) -> bool| form.fields.iter().position(test);
    first(&searches).or_else(|| first(&usable))
}

/// The likeliest field for keywords; none if all ask for a date, a price or the like.
pub(super) fn query_field(form: &Form) -> Option<usize> {
    let candidates = form.fields.iter().enumerate().filter(|(_, field)| {
        matches!(
            field.kind,
            FieldKind::Text | FieldKind::Search | FieldKind::TextArea
        ) && !field.name.is_empty()
            && !field.disabled
    });
    let scored = candidates.map(|(index, field)| (query_score(field), std::cmp::Reverse(index)));
    let (score, index) = scored.max()?;
    (score >= 0).then_some(index.0)
}

fn query_score(field: &Field) -> i32 {
    let weigh = |text: &str| -> i32 {
        let weights = concepts(text).into_iter().map(|concept| match concept {
            "query" => 3,
            "search" => 1,
            "range" | "email" | "phone" | "captcha" | "view" => -2,
            _ => 0,
        });
        weights.sum()
    };
    let is_place = concepts(&field.description()).contains("place");
    let is_first_name = ["first", "fname", "given"]
        .iter()
        .any(|w| field.name.to_lowercase().contains(w));
    let prompt = format!("{} {} {}", field.label, field.placeholder, field.value);
    2 + 2 * weigh(&field.name)
        + weigh(&prompt)
        + weigh(&field.hints).min(1)
        + 3 * i32::from(field.kind == FieldKind::Search)
        - i32::from(is_place || is_first_name || field.kind == FieldKind::TextArea)
}
