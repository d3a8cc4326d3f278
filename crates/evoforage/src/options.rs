//! Option types that serve the command line, job files and programs alike.
//!
//! [`options!`] declares one. Each field is then a public field, a flag and a job file's key:
//!
//! ```text
//! /// The help text
//! #[arg(long, value_name = "N")]     how clap shows and reads it; #[command(flatten)] for a group
//! #[required = true]                 the rules, each optional, in this order
//! #[required_unless(other, another)]
//! #[needs(other)]
//! #[excludes(other, another)]
//! #[alias("name")]
//! name: Type = "default",            a bool, a Word, or an Option or a Vec of one
//! ```

mod value;

pub use self::value::{Given, Threads, Value, Word};
#[cfg(feature = "cli")]
pub use self::value::{dialect_parser, parse, seconds};
use crate::error::{Error, Result};

/// One option of a set.
pub struct Key<'a> {
    /// As a job file spells it.
    pub name: String,
    pub alias: Option<&'static str>,
    pub value: &'a mut dyn Value,
}

/// A set of options, or a single one as a set of itself.
pub trait Keys {
    /// Adds its options to a list. A single one goes by the given field's name.
    fn list<'a>(&'a mut self, field: &str, alias: Option<&'static str>, keys: &mut Vec<Key<'a>>);

    /// Fails if an option that is needed is missing, or two exclude each other.
    fn check_rules(&self) -> Result<()> {
        Ok(())
    }

    fn keys(&mut self) -> Vec<Key<'_>> {
        let mut keys = Vec::new();
        self.list("", None, &mut keys);
        keys
    }
}

impl<T: Value> Keys for T {
    fn list<'a>(&'a mut self, field: &str, alias: Option<&'static str>, keys: &mut Vec<Key<'a>>) {
        keys.push(Key {
            name: key_of(field),
            alias,
            value: self,
        });
    }
}

/// A field's name without the `r#` of a keyword.
pub fn plain(field: &str) -> &str {
    field.trim_start_matches("r#")
}

fn key_of(field: &str) -> String {
    plain(field).replace('_', "-")
}

/// Fails, naming the first of the fields, unless one of them is given.
pub fn require(is_given: bool, fields: &[&str], purpose: Option<&str>) -> Result<()> {
    if is_given {
        return Ok(());
    }
    let keys: Vec<String> = fields.iter().map(|field| key_of(field)).collect();
    let purpose = purpose.map(|field| format!(" for `{}`", key_of(field)));
    let (any, purpose) = (keys.join("` or `"), purpose.unwrap_or_default());
    Err(Error::option(
        &keys[0],
        format_args!("this step needs `{any}`{purpose}"),
    ))
}

pub fn exclude(are_given: bool, field: &str, other: &str) -> Result<()> {
    if !are_given {
        return Ok(());
    }
    let (key, other) = (key_of(field), key_of(other));
    Err(Error::option(
        &key,
        format_args!("`{key}` cannot stand beside `{other}`"),
    ))
}

/// Leaves a builder's default in place unless the option was given.
pub fn set<B, T>(builder: B, option: Option<T>, setter: impl FnOnce(B, T) -> B) -> B {
    match option {
        Some(value) => setter(builder, value),
        None => builder,
    }
}

/// Declares a set of options; see the module's docs.
macro_rules! options {
    (
        $(#[doc = $about:tt])*
        $(#[command($($command:tt)*)])?
        pub struct $name:ident {$(
            $(#[doc = $help:tt])*
            $(#[arg($($arg:tt)*)])?
            $(#[command($flatten:ident)])?
            $(#[required = $required:tt])?
            $(#[required_unless($($instead:ident),+)])?
            $(#[needs($needed:ident)])?
            $(#[excludes($($excluded:ident),+)])?
            $(#[alias($alias:tt)])?
            $field:ident: $type:ty $(= $default:expr)?,
        )*}
    ) => {
        $(#[doc = $about])*
        #[derive(Debug, Clone)]
        #[cfg_attr(feature = "cli", derive(clap::Args) $(, command($($command)*))?)]
        // The docs are also the help, in which `[default: 1]` is no link.
        #[allow(rustdoc::broken_intra_doc_links)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $help])*
            #[cfg_attr(
                feature = "cli",
                $(arg($($arg)*),)?
                $(command($flatten),)?
                $(arg(required = $required),)?
                $(arg(required_unless_present_any = [$($crate::options::plain(stringify!($instead))),+]),)?
                $(arg(requires = $crate::options::plain(stringify!($needed))),)?
                $($(arg(conflicts_with = $crate::options::plain(stringify!($excluded))),)+)?
                $(arg(alias = $alias),)?
                $(arg(default_value = $default),)?
                allow(missing_docs)
            )]
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::options::options!(@default $($default)?),)* }
            }
        }

        impl $crate::options::Keys for $name {
            fn list<'a>(
                &'a mut self,
                _: &str,
                _: Option<&'static str>,
                keys: &mut Vec<$crate::options::Key<'a>>,
            ) {
                $(self.$field.list(stringify!($field), None$(.or(Some($alias)))?, keys);)*
            }

            fn check_rules(&self) -> $crate::Result<()> {
                #[allow(unused_imports)]
                use $crate::options::{Value, exclude, require};
                $({
                    let (_name, _value) = (stringify!($field), &self.$field);
                    _value.check_rules()?;
                    $(if $required {
                        require(_value.is_given(), &[_name], None)?;
                    })?
                    $(
                        let is_given = _value.is_given() || $(self.$instead.is_given())||+;
                        require(is_given, &[_name, $(stringify!($instead)),+], None)?;
                    )?
                    $(if _value.is_given() {
                        require(self.$needed.is_given(), &[stringify!($needed)], Some(_name))?;
                    })?
                    $($(
                        let are_given = _value.is_given() && self.$excluded.is_given();
                        exclude(are_given, _name, stringify!($excluded))?;
                    )+)?
                })*
                Ok(())
            }
        }
    };
    (@default) => { Default::default() };
    (@default $word:expr) => {
        $crate::options::Word::parse($word).expect("an option's default is well formed")
    };
}

/// Declares an option's choices: `Variant = "name" | "alias",`.
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {$(
            $(#[$variant_attribute:meta])*
            $variant:ident = $word:tt $(| $alias:tt)*,
        )*}
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum $name {$(
            $(#[$variant_attribute])*
            #[cfg_attr(feature = "cli", value(name = $word $(, alias = $alias)*))]
            $variant,
        )*}

        impl $crate::options::Word for $name {
            fn parse(word: &str) -> Result<Self, String> {
                match word.to_ascii_lowercase().as_str() {
                    $($word $(| $alias)* => Ok(Self::$variant),)*
                    _ => Err(format!("it cannot be {word:?}; choose from {}", [$($word),*].join(", "))),
                }
            }
        }
    };
}

pub(crate) use {choices, options};
