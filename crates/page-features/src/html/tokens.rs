//! Drives `html5gum`'s tokenizer with buffers that are reused from tag to tag.

use std::convert::Infallible;
use std::ops::Range;

use html5gum::{Emitter, State, Tokenizer};

use super::Name;

/// Takes the tags and text of a page, in order.
pub(crate) trait Sink {
    fn start(&mut self, tag: &Tag);
    fn end(&mut self, tag: &Tag);
    /// All the text between two tags, with entities decoded.
    fn text(&mut self, text: &str, source: Range<usize>);
    /// Asked after each tag. Text that is not wanted is not copied.
    fn wants_text(&self) -> bool {
        true
    }
}

/// A start or end tag.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tag {
    pub(crate) name: Name,
    pub(crate) source: Range<usize>,
    pub(crate) self_closing: bool,
    spelling: Vec<u8>,
    /// Attribute names and values, end to end.
    bytes: Vec<u8>,
    attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug)]
struct Attribute {
    start: usize,
    value: usize,
    end: usize,
}

impl Tag {
    /// The name in lower case.
    pub(crate) fn spelling(&self) -> &[u8] {
        &self.spelling
    }

    /// The value of the first attribute with this lower-case name.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let mut attributes = self.attributes.iter();
        let found = attributes.find(|a| &self.bytes[a.start..a.value] == name.as_bytes())?;
        str::from_utf8(&self.bytes[found.value..found.end]).ok()
    }

    /// Whether the attribute, a list of words, holds `word` in any letter case.
    pub(crate) fn lists(&self, name: &str, word: &str) -> bool {
        let mut words = self
            .get(name)
            .unwrap_or_default()
            .split([' ', ',', '\t', '\n']);
        words.any(|each| each.eq_ignore_ascii_case(word))
    }

    fn clear(&mut self) {
        self.spelling.clear();
        self.bytes.clear();
        self.attributes.clear();
        self.self_closing = false;
    }
}

pub(crate) fn tokenize(html: &str, sink: &mut impl Sink) {
    let driver = Driver {
        wants_text: sink.wants_text(),
        sink,
        tag: Tag::default(),
        is_end: false,
        last_start: Name::Other,
        templates: Vec::new(),
        text: Vec::new(),
        text_start: 0,
        position: 0,
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, driver).finish();
}

struct Driver<'a, S> {
    sink: &'a mut S,
    tag: Tag,
    is_end: bool,
    last_start: Name,
    /// For each open `<template>`, whether it is a shadow root.
    templates: Vec<bool>,
    /// The tokenizer may hand over half a character, so text is gathered up to the next tag.
    text: Vec<u8>,
    text_start: usize,
    wants_text: bool,
    position: usize,
}

impl<S: Sink> Driver<'_, S> {
    fn flush_text(&mut self, end: usize) {
        // A browser shows no NUL.
        if memchr::memchr(0, &self.text).is_some() {
            self.text.retain(|&byte| byte != 0);
        }
        if !self.text.is_empty() {
            let text = str::from_utf8(&self.text).unwrap_or_default();
            self.sink.text(text, self.text_start..end);
            self.text.clear();
        }
    }

    /// Whether this `template` tag starts or ends a declarative shadow root, which a browser shows.
    fn is_shadow_root(&mut self) -> bool {
        if self.is_end {
            return self.templates.pop().unwrap_or(false);
        }
        let has_mode = |mode| self.tag.lists("shadowrootmode", mode);
        let is_root = has_mode("open") || has_mode("closed");
        self.templates
            .extend((!self.tag.self_closing).then_some(is_root));
        is_root
    }
}

impl<S: Sink> Emitter for Driver<'_, S> {
    type Token = Infallible;

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush_text(self.tag.source.start);
        self.tag.source.end = self.position;
        self.tag.name = Name::of(&self.tag.spelling);
        if self.tag.name == Name::Template && self.is_shadow_root() {
            self.tag.name = Name::Other;
        }
        self.text_start = self.position;
        if self.is_end {
            self.sink.end(&self.tag);
        } else {
            self.last_start = self.tag.name;
            self.sink.start(&self.tag);
        }
        self.wants_text = self.sink.wants_text();
        // In XHTML and SVG, `<script/>` and `<title/>` are complete.
        if self.is_end || self.tag.self_closing {
            return None;
        }
        match self.tag.name {
            Name::Title | Name::Textarea => Some(State::RcData),
            Name::Script => Some(State::ScriptData),
            Name::Style | Name::Xmp | Name::Iframe | Name::Noembed => Some(State::RawText),
            Name::Plaintext => Some(State::PlainText),
            _ => None,
        }
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.tag.spelling == self.last_start.as_str().as_bytes()
    }

    fn emit_string(&mut self, bytes: &[u8]) {
        if self.wants_text {
            self.text.extend_from_slice(bytes);
        }
    }

    fn emit_eof(&mut self) {
        self.flush_text(self.position);
    }

    fn init_start_tag(&mut self) {
        self.tag.clear();
        self.is_end = false;
    }

    fn init_end_tag(&mut self) {
        self.tag.clear();
        self.is_end = true;
    }

    fn push_tag_name(&mut self, bytes: &[u8]) {
        self.tag.spelling.extend_from_slice(bytes);
    }

    fn set_self_closing(&mut self) {
        self.tag.self_closing = true;
    }

    fn init_attribute(&mut self) {
        let start = self.tag.bytes.len();
        let (value, end) = (start, start);
        self.tag.attributes.push(Attribute { start, value, end });
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.push_attribute_value(bytes);
        if let Some(attribute) = self.tag.attributes.last_mut() {
            attribute.value = attribute.end;
        }
    }

    fn push_attribute_value(&mut self, bytes: &[u8]) {
        self.tag.bytes.extend_from_slice(bytes);
        if let Some(attribute) = self.tag.attributes.last_mut() {
            attribute.end = self.tag.bytes.len();
        }
    }

    fn start_open_tag(&mut self) {
        self.tag.source.start = self.position.saturating_sub(1);
    }

    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    // Errors, comments, doctypes and processing instructions mean nothing to a page's text.
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
