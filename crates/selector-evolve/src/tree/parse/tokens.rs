//! Hands `html5gum`'s tokens to the tree builder.

use std::convert::Infallible;

use foldhash::HashMap;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::{Emitter, State};

use super::bounded::Bounded;
use super::nodes::stand_in;

/// A repeated attribute is looked for among this many before it.
const MAX_COMPARED: usize = 64;

/// The tokenizer may hand over half a character, so each text is gathered as bytes.
pub(super) struct Tokens<'b> {
    builder: &'b Bounded,
    text: Vec<u8>,
    name: Vec<u8>,
    is_end: bool,
    is_self_closing: bool,
    last_start: LocalName,
    /// The attributes' names and values, each followed by a NUL, which the tokenizer puts in neither.
    attributes: Vec<u8>,
    has_value: bool,
    /// The doctype's name, public id and system id.
    doctype: ([Option<Vec<u8>>; 3], bool),
    /// Interning a name takes a lock and a slow hash.
    names: HashMap<Vec<u8>, LocalName>,
    /// The builder must see when two formatting tags are the same, so those share their sets.
    formats: HashMap<Vec<u8>, usize>,
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

fn intern(names: &mut HashMap<Vec<u8>, LocalName>, bytes: &[u8]) -> LocalName {
    names.get(bytes).cloned().unwrap_or_else(|| {
        names
            .entry(bytes.to_vec())
            .or_insert(text(bytes).into())
            .clone()
    })
}

impl<'b> Tokens<'b> {
    pub(super) fn new(builder: &'b Bounded) -> Self {
        Self {
            builder,
            text: Vec::new(),
            name: Vec::new(),
            is_end: false,
            is_self_closing: false,
            last_start: LocalName::default(),
            attributes: Vec::new(),
            has_value: true,
            doctype: Default::default(),
            names: HashMap::default(),
            formats: HashMap::default(),
        }
    }

    fn flush_text(&mut self) {
        let mut rest = text(&self.text);
        while !rest.is_empty() {
            let end = memchr::memchr(0, rest.as_bytes()).unwrap_or(rest.len());
            let token = if end == 0 {
                Token::NullCharacterToken
            } else {
                Token::CharacterTokens(rest[..end].into())
            };
            let _ = self.builder.take(token);
            rest = &rest[end.max(1)..];
        }
        self.text.clear();
    }

    fn start_tag(&mut self, is_end: bool) {
        self.name.clear();
        self.attributes.clear();
        (self.is_end, self.is_self_closing, self.has_value) = (is_end, false, true);
    }

    fn end_name(&mut self) {
        if !std::mem::replace(&mut self.has_value, true) {
            self.attributes.push(0);
        }
    }

    /// Stores the tag's attributes, and returns their stand-in and those that the builder reads.
    fn store_attributes(&mut self, tag: &LocalName) -> Vec<Attribute> {
        let nodes = &self.builder.builder.sink;
        let (tree, mut sets) = (&mut *nodes.tree.borrow_mut(), nodes.sets.borrow_mut());
        let is_formatting = matches!(
            &**tag,
            "b" | "big"
                | "code"
                | "em"
                | "font"
                | "i"
                | "nobr"
                | "s"
                | "small"
                | "strike"
                | "strong"
                | "tt"
                | "u"
        );
        let set = match is_formatting {
            true => *self
                .formats
                .entry(self.attributes.clone())
                .or_insert(sets.len()),
            false => sets.len(),
        };
        if set == sets.len() {
            let (all, start) = (text(&self.attributes), tree.attributes.len());
            let mut ends = memchr::memchr_iter(0, all.as_bytes()).chain([all.len()]);
            let mut name_start = ends.next().unwrap_or_default() + 1;
            while let (Some(name_end), Some(value_end)) = (ends.next(), ends.next()) {
                let name = intern(&mut self.names, &all.as_bytes()[name_start..name_end]);
                if tree.attributes[start..]
                    .iter()
                    .take(MAX_COMPARED)
                    .all(|(other, _)| *other != name)
                {
                    let value_start = tree.values.len();
                    tree.values.push_str(&all[name_end + 1..value_end]);
                    tree.attributes.push((name, value_start..tree.values.len()));
                }
                name_start = value_end + 1;
            }
            sets.push(start..tree.attributes.len());
        }
        let mut shown = vec![stand_in(set)];
        if matches!(
            *tag,
            local_name!("input") | local_name!("font") | local_name!("annotation-xml")
        ) {
            let is_read = |(name, _): &&(LocalName, _)| {
                matches!(&**name, "type" | "color" | "face" | "size" | "encoding")
            };
            shown.extend(
                tree.attributes[sets[set].clone()]
                    .iter()
                    .filter(is_read)
                    .map(|(name, value)| Attribute {
                        name: QualName::new(None, ns!(), name.clone()),
                        value: tree.values[value.clone()].into(),
                    }),
            );
        }
        shown
    }

    fn push_to_doctype(&mut self, part: usize, bytes: &[u8]) {
        self.doctype.0[part]
            .get_or_insert_default()
            .extend_from_slice(bytes);
    }
}

impl Emitter for Tokens<'_> {
    type Token = Infallible;

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush_text();
        self.end_name();
        let name = intern(&mut self.names, &self.name);
        let attrs = if self.is_end || self.attributes.is_empty() {
            Vec::new()
        } else {
            self.store_attributes(&name)
        };
        if !self.is_end {
            self.last_start = name.clone();
        }
        let kind = if self.is_end {
            TagKind::EndTag
        } else {
            TagKind::StartTag
        };
        let tag = Tag {
            kind,
            name,
            self_closing: self.is_self_closing,
            attrs,
            had_duplicate_attributes: false,
        };
        match self.builder.take(Token::TagToken(tag)) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.name == self.last_start.as_bytes()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.flush_text();
        self.builder
            .builder
            .adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn emit_string(&mut self, bytes: &[u8]) {
        self.text.extend_from_slice(bytes);
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        let _ = self.builder.take(Token::EOFToken);
        self.builder.builder.end();
    }

    fn init_start_tag(&mut self) {
        self.start_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.start_tag(true);
    }

    fn push_tag_name(&mut self, bytes: &[u8]) {
        self.name.extend_from_slice(bytes);
    }

    fn set_self_closing(&mut self) {
        self.is_self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_name();
        self.attributes.push(0);
        self.has_value = false;
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.attributes.extend_from_slice(bytes);
    }

    fn push_attribute_value(&mut self, bytes: &[u8]) {
        self.end_name();
        self.attributes.extend_from_slice(bytes);
    }

    /// It ends a run of text, which matters in a table and after `<pre>`.
    fn emit_current_comment(&mut self) {
        self.flush_text();
        let _ = self.builder.take(Token::CommentToken(StrTendril::new()));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    /// It decides whether a table may stand in a paragraph.
    fn emit_current_doctype(&mut self) {
        self.flush_text();
        let (parts, force_quirks) = std::mem::take(&mut self.doctype);
        let [name, public_id, system_id] = parts.map(|part| Some(text(&part?).into()));
        let _ = self.builder.take(Token::DoctypeToken(Doctype {
            name,
            public_id,
            system_id,
            force_quirks,
        }));
    }

    fn set_force_quirks(&mut self) {
        self.doctype.1 = true;
    }

    fn push_doctype_name(&mut self, bytes: &[u8]) {
        self.push_to_doctype(0, bytes);
    }

    fn set_doctype_public_identifier(&mut self, bytes: &[u8]) {
        self.push_to_doctype(1, bytes);
    }

    fn push_doctype_public_identifier(&mut self, bytes: &[u8]) {
        self.push_to_doctype(1, bytes);
    }

    fn set_doctype_system_identifier(&mut self, bytes: &[u8]) {
        self.push_to_doctype(2, bytes);
    }

    fn push_doctype_system_identifier(&mut self, bytes: &[u8]) {
        self.push_to_doctype(2, bytes);
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
}
