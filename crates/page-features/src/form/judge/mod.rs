//! Tells search forms from the rest.

mod evidence;
mod rules;

use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{Form, Method};

/// What a form is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FormKind {
    /// It finds pages or records, by words or by choices.
    Search,
    /// It signs a user in.
    Login,
    /// It makes an account.
    Registration,
    /// It recovers a password or user name.
    Recovery,
    /// It sends a message or posts a comment.
    Contact,
    /// It joins a mailing list.
    Newsletter,
    /// It orders something or fills a cart.
    Order,
    /// Anything else, such as a poll or a choice of language.
    Other,
}

const KINDS: usize = FormKind::ALL.len();

impl FormKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Search,
        Self::Login,
        Self::Registration,
        Self::Recovery,
        Self::Contact,
        Self::Newsletter,
        Self::Order,
        Self::Other,
    ];

    /// The kind's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Login => "login",
            Self::Registration => "registration",
            Self::Recovery => "recovery",
            Self::Contact => "contact",
            Self::Newsletter => "newsletter",
            Self::Order => "order",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for FormKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A logistic regression over a form's [`evidence`](Form::evidence), under a few fixed rules.
///
/// [`Form::verdict`] uses the built-in one. Make your own only to try other weights.
#[derive(Clone, Debug)]
pub struct FormJudge {
    weights: HashMap<String, [f32; KINDS]>,
}

static BUILT_IN: LazyLock<FormJudge> = LazyLock::new(|| {
    let lines = include_str!("weights.tsv")
        .lines()
        .filter(|line| !line.starts_with('#'));
    FormJudge::new(lines.flat_map(|line| {
        let mut cells = line.split('\t');
        let fact = cells.next().unwrap_or_default();
        let weights = FormKind::ALL.iter().zip(cells);
        weights.filter_map(move |(&kind, weight)| Some((fact, kind, weight.parse().ok()?)))
    }))
});

impl FormJudge {
    /// A judge in which each fact adds its weight to the score of a kind.
    pub fn new<'a>(weights: impl IntoIterator<Item = (&'a str, FormKind, f32)>) -> Self {
        let mut table: HashMap<String, [f32; KINDS]> = HashMap::default();
        for (fact, kind, weight) in weights {
            table.entry(fact.to_owned()).or_default()[kind as usize] = weight;
        }
        Self { weights: table }
    }

    /// Judges a form.
    pub fn judge(&self, form: &Form) -> FormVerdict {
        let mut scores = [0.0; KINDS];
        for weights in form
            .evidence()
            .iter()
            .filter_map(|fact| self.weights.get(fact))
        {
            scores
                .iter_mut()
                .zip(weights)
                .for_each(|(score, weight)| *score += weight);
        }
        let own = scores[FormKind::Search as usize];
        let odds_against: f32 = scores.iter().map(|score| (score - own).exp()).sum();
        let probability = if rules::cannot_search(form) {
            0.0
        } else {
            1.0 / odds_against
        };
        let others = FormKind::ALL[1..].iter().copied();
        let likeliest = others.max_by(|&a, &b| scores[a as usize].total_cmp(&scores[b as usize]));
        if probability < 0.5 {
            return FormVerdict {
                kind: likeliest.unwrap_or(FormKind::Other),
                probability,
                query_field: None,
                button: None,
                may_submit: false,
            };
        }
        let button = rules::button(form);
        let may_submit = rules::can_be_filled(form)
            && !rules::has_side_effects(form, button)
            && match form.route(button).method {
                Method::Get => true,
                Method::Post => probability >= rules::SURE && rules::is_plainly_search(form),
                Method::Dialog => false,
            };
        FormVerdict {
            kind: FormKind::Search,
            probability,
            query_field: rules::query_field(form),
            button,
            may_submit,
        }
    }
}

impl Form {
    /// What the form is for, and whether a robot may submit it.
    ///
    /// ```
    /// # use page_features::{FormKind, Page, Url};
    /// let html = "<form action=/suche><input name=wort><button>Suchen</button></form>";
    /// let page = Page::from_html(Url::parse("https://example.org/")?, html)?;
    /// let form = &page.forms()[0];
    /// let verdict = form.verdict();
    /// assert_eq!(verdict.kind(), FormKind::Search);
    /// assert_eq!(form.fields()[verdict.query_field().unwrap()].name(), "wort");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn verdict(&self) -> FormVerdict {
        BUILT_IN.judge(self)
    }
}

/// What a [`FormJudge`] makes of a form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormVerdict {
    kind: FormKind,
    probability: f32,
    query_field: Option<usize>,
    button: Option<usize>,
    may_submit: bool,
}

impl FormVerdict {
    /// What the form is for.
    pub fn kind(&self) -> FormKind {
        self.kind
    }

    /// Whether the kind is [`FormKind::Search`].
    pub fn is_search(&self) -> bool {
        self.kind == FormKind::Search
    }

    /// The probability that it is a search form; 0 if it has a password or file field.
    pub fn search_probability(&self) -> f32 {
        self.probability
    }

    /// The index in [`Form::fields`] of the field that takes a search form's words.
    pub fn query_field(&self) -> Option<usize> {
        self.query_field
    }

    /// The index in [`Form::fields`] of the button that starts a search.
    pub fn button(&self) -> Option<usize> {
        self.button
    }

    /// Whether a robot may submit it, by that [`button`](Self::button).
    ///
    /// It must be a search form with a field to fill, no box for a message or an e-mail address,
    /// and a button and action that speak of no ordering, subscribing or the like. A POST may send
    /// someone a message, so it also needs a probability of 0.9, a word for searching, and no
    /// field named for the sender's address, phone number or message.
    pub fn may_submit(&self) -> bool {
        self.may_submit
    }
}
