//! The HTML standard's form submission.

use std::borrow::Cow;

use encoding_rs::Encoding;
use url::{Url, form_urlencoded};

use super::{Field, FieldKind, Form, Method};

/// Where and how a form is sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Route {
    pub(crate) action: Option<Url>,
    pub(crate) method: Method,
    pub(crate) enctype: Enctype,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Enctype {
    UrlEncoded,
    Multipart,
    Plain,
}

/// The request that submits a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    url: Url,
    body: Option<(String, Vec<u8>)>,
}

impl Submission {
    /// The URL, which holds the fields of a GET.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The `Content-Type` and body of a POST; `None` for a GET.
    pub fn body(&self) -> Option<(&str, &[u8])> {
        let (content_type, bytes) = self.body.as_ref()?;
        Some((content_type, bytes))
    }
}

type Entry<'a> = (Cow<'a, str>, &'a str);

impl Form {
    /// The request that a browser makes when the user fills in `values`, by field name, leaves the
    /// other fields as they are, and presses the button at index `button` of
    /// [`fields`](Self::fields). Without a button, the first one is pressed, as Enter does.
    ///
    /// Gives `None` if the form makes no HTTP request.
    ///
    /// ```
    /// # use page_features::{Page, Url};
    /// let html = "<form action=find><input type=hidden name=in value=staff><input name=q></form>";
    /// let page = Page::from_html(Url::parse("https://example.org/")?, html)?;
    /// let request = page.forms()[0].submission(&[("q", "R&D")], None).unwrap();
    /// assert_eq!(request.url().as_str(), "https://example.org/find?in=staff&q=R%26D");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn submission(&self, values: &[(&str, &str)], button: Option<usize>) -> Option<Submission> {
        let button = button.or_else(|| self.fields.iter().position(Field::submits));
        let route = self.route(button);
        let mut url =
            (route.action.clone()).filter(|url| matches!(url.scheme(), "http" | "https"))?;
        url.set_fragment(None);
        let entries = self.entries(values, button);
        let body = match (route.method, route.enctype) {
            (Method::Dialog, _) => return None,
            (Method::Get, _) => {
                url.set_query(Some(&url_encoded(&entries, self.encoding)));
                None
            }
            (Method::Post, Enctype::UrlEncoded) => Some((
                "application/x-www-form-urlencoded".to_owned(),
                url_encoded(&entries, self.encoding).into_bytes(),
            )),
            (Method::Post, Enctype::Multipart) => Some(multipart(&entries, self.encoding)),
            (Method::Post, Enctype::Plain) => {
                let lines = entries
                    .iter()
                    .map(|(name, value)| format!("{name}={value}\n"));
                let text: String = lines.collect();
                Some(("text/plain".to_owned(), encode(&text, self.encoding)))
            }
        };
        Some(Submission { url, body })
    }

    /// A button may send the form elsewhere, or by another method.
    pub(crate) fn route(&self, button: Option<usize>) -> &Route {
        let pressed = button.and_then(|index| self.fields.get(index));
        pressed
            .and_then(|field| field.route.as_deref())
            .unwrap_or(&self.route)
    }

    fn entries<'a>(
        &'a self,
        values: &[(&'a str, &'a str)],
        button: Option<usize>,
    ) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        let mut to_type = values.to_vec();
        for (index, field) in self.fields.iter().enumerate() {
            let name = field.name.as_str();
            if field.disabled || (field.submits() && button != Some(index)) {
                continue;
            }
            if field.kind == FieldKind::Image {
                let dot = if name.is_empty() { "" } else { "." };
                entries.extend(["x", "y"].map(|axis| (format!("{name}{dot}{axis}").into(), "0")));
                continue;
            }
            if name.is_empty() {
                continue;
            }
            let mut send = |value| entries.push((name.into(), value));
            let given = to_type.iter().position(|(each, _)| *each == name);
            match (field.kind, given) {
                (FieldKind::Button, _) => {}
                (FieldKind::Checkbox | FieldKind::Radio, Some(_)) => {
                    if values.contains(&(name, field.value.as_str())) {
                        send(field.value.as_str());
                    }
                }
                (FieldKind::Checkbox | FieldKind::Radio, None) if !field.checked => {}
                (FieldKind::Hidden, _) if name.eq_ignore_ascii_case("_charset_") => {
                    send(self.encoding.name());
                }
                (FieldKind::Hidden | FieldKind::Submit, _) => send(field.value.as_str()),
                (_, Some(given)) => send(to_type.remove(given).1),
                (FieldKind::Select, None) => {
                    let chosen = field.choices.iter().filter(|c| c.selected && !c.disabled);
                    chosen.for_each(|choice| send(choice.value.as_str()));
                }
                (_, None) => send(field.value.as_str()),
            }
        }
        entries
    }
}

impl Field {
    pub(crate) fn submits(&self) -> bool {
        matches!(self.kind, FieldKind::Submit | FieldKind::Image)
    }
}

/// In the form's charset, with every line end as CRLF.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let text = text.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n");
    encoding.encode(&text).0.into_owned()
}

fn url_encoded(entries: &[Entry<'_>], encoding: &'static Encoding) -> String {
    let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| encode(text, encoding).into();
    form_urlencoded::Serializer::new(String::new())
        .encoding_override(Some(encode))
        .extend_pairs(entries)
        .finish()
}

fn multipart(entries: &[Entry<'_>], encoding: &'static Encoding) -> (String, Vec<u8>) {
    // A hash of the content, with a random key, is a boundary that the content cannot hold.
    let hash = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), entries);
    let boundary = format!("----FormBoundary{hash:016x}");
    let mut text = String::new();
    for (name, value) in entries {
        let name = name
            .replace('"', "%22")
            .replace('\r', "%0D")
            .replace('\n', "%0A");
        text += &format!(
            "--{boundary}\nContent-Disposition: form-data; name=\"{name}\"\n\n{value}\r\n"
        );
    }
    text += &format!("--{boundary}--\n");
    (
        format!("multipart/form-data; boundary={boundary}"),
        encode(&text, encoding),
    )
}
