//! Reads a page's forms from its elements.

use encoding_rs::Encoding;
use foldhash::HashMap;

use super::link::{first_words, last_words};
use super::{Element, FormExtent, Page};
use crate::form::{Enctype, Route};
use crate::html::{self, Name, Tag};
use crate::outline::resolve;
use crate::{Choice, Field, FieldKind, Form, Method};

const LONGEST_LABEL: usize = 120;
const LONGEST_TEXT: usize = 2_000;
/// Bytes before a field that stand in for a missing label.
const NEARBY: usize = 40;
/// Forms and buttons each copy the page's URL, so one past this length gives them no action.
const LONGEST_BASE: usize = 8 << 10;

/// What an element takes from those around it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    label: Option<u32>,
    disabled: bool,
    inert: bool,
}

impl Page {
    /// The most forms that are read from one page.
    pub const MAX_FORMS: usize = 1_000;

    /// Reads the forms, in page order.
    pub fn forms(&self) -> Vec<Form> {
        let extents = &self.content.forms[..self.content.forms.len().min(Self::MAX_FORMS)];
        if extents.is_empty() {
            return Vec::new();
        }
        let mut forms: Vec<Form> = extents
            .iter()
            .map(|extent| self.empty_form(extent))
            .collect();
        let mut by_id = HashMap::default();
        for (number, extent) in extents.iter().enumerate().rev() {
            by_id.extend(
                self.element(extent.nodes.start)
                    .attribute("id")
                    .map(|id| (id, number)),
            );
        }
        let labels = self
            .elements()
            .filter(|element| element.node.name == Name::Label);
        let labels: HashMap<String, &str> = labels
            .filter_map(|label| Some((label.attribute("for")?, label.text())))
            .collect();

        let mut inherited: Vec<Inherited> = Vec::with_capacity(self.content.nodes.len());
        let mut previous_end = 0;
        for (index, element) in self.elements().enumerate() {
            let above = element.node.parent.map(|parent| inherited[parent as usize]);
            let context = above.unwrap_or_default().below(element, index);
            inherited.push(context);
            if element.node.name == Name::Form {
                previous_end = element.node.text.start as usize;
            }
            if context.inert || !is_field(element.node.name) {
                continue;
            }
            let tag = element.tag();
            let around = extents.partition_point(|extent| extent.nodes.end <= index);
            let owner = match tag.get("form") {
                Some(id) => by_id.get(id).copied(),
                None => extents
                    .get(around)
                    .filter(|e| e.nodes.contains(&index))
                    .map(|_| around),
            };
            let before = self
                .content
                .text
                .slice(previous_end..element.node.text.start as usize);
            if !tag.lists("type", "hidden") {
                previous_end = element.node.text.end as usize;
            }
            let Some(form) = owner.map(|owner| &mut forms[owner]) else {
                continue;
            };
            let label = (tag.get("id").and_then(|id| labels.get(id).copied()))
                .or_else(|| Some(self.label_around(context.label?, element)))
                .unwrap_or_else(|| {
                    last_words(before, NEARBY)
                        .lines()
                        .last()
                        .unwrap_or_default()
                });
            let mut field = self.field(index, &tag, label, &form.route);
            field.disabled |= context.disabled;
            form.fields.push(field);
        }
        forms.iter_mut().for_each(keep_last_checked_radio);
        forms
    }

    /// The text of a label that wraps its field, without a select's options.
    fn label_around(&self, label: u32, field: Element<'_>) -> &str {
        let mut range = self.content.nodes[label as usize].text.range();
        if field.node.name == Name::Select {
            range.end = field.node.text.start as usize;
        }
        self.content.text.slice(range)
    }

    fn empty_form(&self, extent: &FormExtent) -> Form {
        let element = self.element(extent.nodes.start);
        let tag = element.tag();
        let mut charsets = tag
            .get("accept-charset")
            .unwrap_or_default()
            .split([' ', ',']);
        let accepted = charsets.find_map(|label| Encoding::for_label(label.as_bytes()));

        let (mut text, mut from) = (String::new(), element.node.text.start as usize);
        for node in &self.content.nodes[extent.nodes.clone()] {
            if matches!(node.name, Name::Select | Name::Button) && node.text.start as usize >= from
            {
                text = text + self.content.text.slice(from..node.text.start as usize) + " ";
                from = node.text.end as usize;
            }
        }
        text += self.content.text.slice(from..extent.text_end);
        Form {
            route: self.route(&tag, "", None),
            encoding: accepted.unwrap_or(self.encoding).output_encoding(),
            written_action: tag.get("action").unwrap_or_default().trim().to_owned(),
            hints: join(
                &tag,
                &[
                    "id",
                    "name",
                    "class",
                    "role",
                    "aria-label",
                    "title",
                    "onsubmit",
                ],
            ),
            text: html::collapse(first_words(&text, LONGEST_TEXT)),
            fields: Vec::new(),
        }
    }

    /// Reads `action`, `method` and `enctype`; a button has them with the prefix `form`.
    fn route(&self, tag: &Tag, prefix: &str, form: Option<&Route>) -> Route {
        let get = |name| tag.get(&format!("{prefix}{name}")).map(str::trim);
        let lower = |name| get(name).map(str::to_ascii_lowercase);
        let action = match (get("action"), form) {
            _ if self.base().as_str().len().max(self.url.as_str().len()) > LONGEST_BASE => None,
            (None, Some(form)) => form
                .action
                .clone()
                .filter(|a| a.as_str().len() <= LONGEST_BASE),
            (None | Some(""), _) => Some(self.url.clone()),
            (Some(action), _) => resolve(self.base(), action, self.encoding),
        };
        let method = match (lower("method").as_deref(), form) {
            (None, Some(form)) => form.method,
            (Some("post"), _) => Method::Post,
            (Some("dialog"), _) => Method::Dialog,
            _ => Method::Get,
        };
        let enctype = match (lower("enctype").as_deref(), form) {
            (None, Some(form)) => form.enctype,
            (Some("multipart/form-data"), _) => Enctype::Multipart,
            (Some("text/plain"), _) => Enctype::Plain,
            _ => Enctype::UrlEncoded,
        };
        Route {
            action,
            method,
            enctype,
        }
    }

    fn field(&self, index: usize, tag: &Tag, label: &str, route: &Route) -> Field {
        let element = self.element(index);
        let kind = kind_of(tag);
        let value = match (kind, tag.get("value")) {
            (FieldKind::TextArea, _) => {
                let text = html::decode_entities(element.inner_source()).replace("\r\n", "\n");
                text.strip_prefix('\n').unwrap_or(&text).to_owned()
            }
            (FieldKind::Checkbox | FieldKind::Radio, None) => "on".to_owned(),
            (FieldKind::Submit, None) if tag.name == Name::Input => "Submit".to_owned(),
            (_, value) => value.unwrap_or_default().to_owned(),
        };
        let label = match kind {
            _ if tag.name == Name::Button => element.text(),
            FieldKind::Submit | FieldKind::Button | FieldKind::Image => {
                tag.get("value").unwrap_or_default()
            }
            FieldKind::Hidden => "",
            _ => label,
        };
        let mut hints = join(tag, &["id", "class", "role", "autocomplete"]);
        if let Some(file) = tag.get("src").and_then(|src| src.rsplit('/').next()) {
            hints = format!("{hints} {}", first_words(file, LONGEST_LABEL));
        }
        if tag.name == Name::Button {
            // A button often shows only an icon, whose class or description says what it does.
            for part in self.inside(index).take(3) {
                hints = format!(
                    "{hints} {}",
                    join(&part.tag(), &["class", "alt", "aria-label"])
                );
            }
        }
        let overrides = ["formaction", "formmethod", "formenctype"].map(|name| tag.get(name));
        Field {
            kind,
            name: tag.get("name").unwrap_or_default().to_owned(),
            value,
            label: html::collapse(first_words(label, LONGEST_LABEL)),
            placeholder: join(tag, &["placeholder", "aria-label", "title", "alt"]),
            hints: html::collapse(&hints),
            checked: tag.get("checked").is_some(),
            disabled: tag.get("disabled").is_some(),
            choices: if kind == FieldKind::Select {
                self.choices(index, tag)
            } else {
                Vec::new()
            },
            route: (overrides.iter().any(Option::is_some))
                .then(|| Box::new(self.route(tag, "form", Some(route)))),
        }
    }

    fn choices(&self, select: usize, tag: &Tag) -> Vec<Choice> {
        let inside = self
            .inside(select)
            .take_while(|e| e.node.name != Name::Select);
        let mut choices: Vec<Choice> = (inside.filter(|e| e.node.name == Name::Option))
            .map(|option| {
                let tag = option.tag();
                let label = first_words(option.text(), LONGEST_TEXT);
                Choice {
                    value: tag.get("value").unwrap_or(label).to_owned(),
                    label: label.to_owned(),
                    selected: tag.get("selected").is_some(),
                    disabled: tag.get("disabled").is_some(),
                }
            })
            .collect();
        if tag.get("multiple").is_none() {
            let is_list = tag.get("size").and_then(|size| size.parse::<u32>().ok()) > Some(1);
            let first = choices.iter().position(|c| !c.disabled && !is_list);
            let chosen = choices.iter().rposition(|choice| choice.selected).or(first);
            for (index, choice) in choices.iter_mut().enumerate() {
                choice.selected = Some(index) == chosen;
            }
        }
        choices
    }

    fn inside(&self, index: usize) -> impl Iterator<Item = Element<'_>> {
        let end = self.content.nodes[index].source.end;
        let later = (index + 1..self.content.nodes.len()).map(|index| self.element(index));
        later.take_while(move |element| element.node.source.start < end)
    }
}

impl Inherited {
    fn below(mut self, element: Element<'_>, index: usize) -> Self {
        match element.node.name {
            Name::Label => self.label = Some(index as u32),
            Name::Fieldset => self.disabled |= element.attribute("disabled").is_some(),
            Name::Template | Name::Datalist => self.inert = true,
            _ => {}
        }
        self
    }
}

fn is_field(name: Name) -> bool {
    matches!(
        name,
        Name::Input | Name::Select | Name::Textarea | Name::Button
    )
}

fn kind_of(tag: &Tag) -> FieldKind {
    let kind = tag
        .get("type")
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    match (tag.name, kind.as_str()) {
        (Name::Select, _) => FieldKind::Select,
        (Name::Textarea, _) => FieldKind::TextArea,
        (_, "button" | "reset") => FieldKind::Button,
        (Name::Button, _) | (_, "submit") => FieldKind::Submit,
        (_, "search") => FieldKind::Search,
        (_, "email") => FieldKind::Email,
        (_, "tel") => FieldKind::Phone,
        (_, "password") => FieldKind::Password,
        (_, "file") => FieldKind::File,
        (_, "hidden") => FieldKind::Hidden,
        (_, "checkbox") => FieldKind::Checkbox,
        (_, "radio") => FieldKind::Radio,
        (_, "image") => FieldKind::Image,
        (_, "number" | "range" | "color" | "url" | "time") => FieldKind::Formatted,
        (_, "date" | "datetime-local" | "month" | "week") => FieldKind::Formatted,
        _ => FieldKind::Text,
    }
}

fn keep_last_checked_radio(form: &mut Form) {
    let mut checked = foldhash::HashSet::default();
    for field in form.fields.iter_mut().rev() {
        if field.kind == FieldKind::Radio && field.checked {
            field.checked = checked.insert(field.name.clone());
        }
    }
}

fn join(tag: &Tag, attributes: &[&str]) -> String {
    let values = attributes.iter().filter_map(|name| tag.get(name));
    let values: Vec<&str> = values
        .map(|value| first_words(value, LONGEST_LABEL))
        .collect();
    html::collapse(&values.join(" "))
}
