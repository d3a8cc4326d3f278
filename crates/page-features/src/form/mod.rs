//! Forms, and the requests that a browser makes of them.

mod judge;
mod submit;

use encoding_rs::Encoding;
use url::Url;

pub use judge::{FormJudge, FormKind, FormVerdict};
pub use submit::Submission;
pub(crate) use submit::{Enctype, Route};

/// A `<form>` of a [`Page`](crate::Page).
///
/// ```
/// use page_features::{Method, Page};
///
/// let html = "<form action=find><label>Name <input name=q></label></form>";
/// let page = Page::from_html("https://example.org/".parse()?, html)?;
/// let form = &page.forms()[0];
/// assert_eq!((form.method(), form.fields()[0].name()), (Method::Get, "q"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub(crate) route: Route,
    pub(crate) encoding: &'static Encoding,
    pub(crate) written_action: String,
    pub(crate) hints: String,
    pub(crate) text: String,
    pub(crate) fields: Vec<Field>,
}

impl Form {
    /// Where the form is sent: its `action`, else its page. `None` if that is no valid URL.
    pub fn action(&self) -> Option<&Url> {
        self.route.action.as_ref()
    }

    /// The `action` as it stands in the page; empty if there is none.
    pub fn written_action(&self) -> &str {
        &self.written_action
    }

    /// How the form is sent.
    pub fn method(&self) -> Method {
        self.route.method
    }

    /// The values of its `id`, `name`, `class`, `role`, `aria-label`, `title` and `onsubmit`.
    pub fn hints(&self) -> &str {
        &self.hints
    }

    /// Its visible text outside options and buttons, up to 2,000 bytes.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its inputs, selects, text areas and buttons, in page order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }
}

/// The HTTP method of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fields go in the URL.
    Get,
    /// The fields go in the body.
    Post,
    /// The form closes a dialog and sends nothing.
    Dialog,
}

/// A control of a [`Form`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) kind: FieldKind,
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) label: String,
    pub(crate) placeholder: String,
    pub(crate) hints: String,
    pub(crate) checked: bool,
    pub(crate) disabled: bool,
    pub(crate) choices: Vec<Choice>,
    /// Where a submit button sends the form, if it overrides the form's own route.
    pub(crate) route: Option<Box<Route>>,
}

impl Field {
    /// What sort of control it is.
    pub fn kind(&self) -> FieldKind {
        self.kind
    }

    /// The name that it is sent under. A field with an empty name is not sent.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its value before anyone types. For a select, see [`choices`](Self::choices).
    pub fn value(&self) -> &str {
        &self.value
    }

    /// A button's caption; for other fields their `<label>`, else the words just before them.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The values of its `placeholder`, `aria-label`, `title` and `alt`.
    pub fn placeholder(&self) -> &str {
        &self.placeholder
    }

    /// The values of its `id`, `class`, `role` and `autocomplete`, and its image's file name.
    pub fn hints(&self) -> &str {
        &self.hints
    }

    /// Whether a checkbox or radio button starts checked.
    pub fn is_checked(&self) -> bool {
        self.checked
    }

    /// Whether it, or a field set around it, is disabled, so that it is not sent.
    pub fn is_disabled(&self) -> bool {
        self.disabled
    }

    /// The options of a select.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }
}

/// What sort of control a [`Field`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// A line of text: an input of type `text`, of no type or of an unknown one.
    Text,
    /// `type="search"`.
    Search,
    /// `type="email"`.
    Email,
    /// `type="tel"`.
    Phone,
    /// `type="password"`.
    Password,
    /// `type="file"`.
    File,
    /// `type="hidden"`.
    Hidden,
    /// `type="checkbox"`.
    Checkbox,
    /// `type="radio"`.
    Radio,
    /// An input for a number, date, time, colour or URL.
    Formatted,
    /// `<textarea>`.
    TextArea,
    /// `<select>`.
    Select,
    /// A button that submits the form.
    Submit,
    /// An image that submits the form.
    Image,
    /// A button that resets the form, or only runs a script.
    Button,
}

/// An option of a select.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) value: String,
    pub(crate) label: String,
    pub(crate) selected: bool,
    pub(crate) disabled: bool,
}

impl Choice {
    /// What is sent when it is chosen.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// What the user sees.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Whether it is chosen to begin with, by its attribute or by being first.
    pub fn is_selected(&self) -> bool {
        self.selected
    }

    /// Whether it cannot be chosen.
    pub fn is_disabled(&self) -> bool {
        self.disabled
    }
}
