//! Turns a section of a job file into its command's arguments, so that every flag is a key.

use std::any::TypeId;
use std::ffi::OsString;
use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction};

use super::file::{Entry, JobFile, Section, Value, suggest};
use crate::{files, stored};

/// The keys whose paths a step writes, and which need not exist.
const OUTPUTS: [&str; 2] = ["output", "out"];

/// The arguments of the command `A`, as they are gathered.
pub struct Arguments<'a, A> {
    job: &'a JobFile,
    section: &'a Section,
    command: clap::Command,
    settings: Vec<Setting>,
    /// The files and folders that the section names for reading.
    inputs: Vec<PathBuf>,
    of: PhantomData<A>,
}

struct Setting {
    key: String,
    line: Option<usize>,
    /// None for a switch.
    values: Vec<OsString>,
}

impl<'a, A: clap::Args> Arguments<'a, A> {
    pub fn new(job: &'a JobFile, section: &'a Section) -> Result<Self> {
        let mut command = A::augment_args(clap::Command::new("job").disable_help_flag(true));
        command.build();
        let mut arguments = Self {
            job,
            section,
            command,
            settings: Vec::new(),
            inputs: Vec::new(),
            of: PhantomData,
        };
        for entry in &section.entries {
            arguments.add(entry)?;
        }
        for entry in &job.shared {
            if arguments.find(&entry.key).is_some() && section.line_of(&entry.key).is_none() {
                arguments.add(entry)?;
            }
        }
        Ok(arguments)
    }

    /// The first value of a key.
    pub fn get(&self, key: &str) -> Option<&OsString> {
        self.setting(key)?.values.first()
    }

    /// Sets a key whatever the file says, if the command has it.
    pub fn set(&mut self, key: &str, value: impl Into<OsString>) {
        if self.find(key).is_some() {
            self.settings.retain(|setting| setting.key != key);
            self.settings.push(Setting {
                key: key.to_owned(),
                line: None,
                values: vec![value.into()],
            });
        }
    }

    /// Sets a path unless the file does, and gives the one that holds.
    pub fn path_or(&mut self, key: &str, path: PathBuf) -> PathBuf {
        let path = self.get(key).map_or(path, PathBuf::from);
        self.set(key, &path);
        path
    }

    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// All that decides the command's result, but for what its input files hold.
    pub fn describe(&self) -> String {
        let mut parts: Vec<String> = (self.settings.iter())
            .filter(|setting| setting.key != "threads")
            .map(|Setting { key, values, .. }| match self.find(key) {
                // A job that is moved, or run from elsewhere, is the same job.
                Some(argument) if is_path(argument) => format!("{key} {}", values.len()),
                Some(argument) if is_named_path(argument) => {
                    let values = values.iter().map(|value| value.to_string_lossy());
                    let names = values.map(|value| value.split('=').next().map(str::to_owned));
                    format!("{key} {:?}", names.collect::<Vec<_>>())
                }
                _ => format!("{key} {values:?}"),
            })
            .collect();
        parts.sort();
        parts.join("\n")
    }

    pub fn parse(&self) -> Result<A> {
        let mut words = vec![OsString::from("job")];
        let mut positional = vec![OsString::from("--")];
        for argument in self.command.get_arguments() {
            let Some(Setting { key, values, .. }) = self.setting(key_of(argument)) else {
                continue;
            };
            if argument.is_positional() {
                positional.extend(values.iter().cloned());
            } else if values.is_empty() {
                words.push(format!("--{key}").into());
            } else {
                words.extend(values.iter().map(|value| {
                    let mut word = OsString::from(format!("--{key}="));
                    word.push(value);
                    word
                }));
            }
        }
        words.append(&mut positional);
        (self.command.clone().try_get_matches_from(words))
            .and_then(|matches| A::from_arg_matches(&matches))
            .map_err(|error| self.explain(&error))
    }

    fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    fn find(&self, key: &str) -> Option<&Arg> {
        self.command.get_arguments().find(|argument| {
            key_of(argument) == key
                || (argument.get_all_aliases()).is_some_and(|aliases| aliases.contains(&key))
        })
    }

    fn error(&self, line: usize, problem: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: {problem}", files::place(&self.job.path, line))
    }

    fn add(&mut self, Entry { key, line, value }: &Entry) -> Result<()> {
        let Some(argument) = self.find(key).cloned() else {
            let hint = suggest(key, self.command.get_arguments().map(key_of)).unwrap_or_default();
            let section = &self.section.name;
            bail!(self.error(*line, format!("unknown key `{key}` in [{section}]{hint}")));
        };
        let wrong = |problem: &str| self.error(*line, format!("`{key}` {problem}"));
        let takes_many = matches!(argument.get_action(), ArgAction::Append);
        let words = match (value, argument.get_action().takes_values()) {
            (Value::Switch(false), false) => return Ok(()),
            (Value::Switch(true), false) => Vec::new(),
            (_, false) => bail!(wrong("is true or false")),
            (Value::Switch(_), true) => bail!(wrong("takes a value, not true or false")),
            (Value::Words(words), true) if words.len() == 1 => words.clone(),
            _ if !takes_many => bail!(wrong("takes one value")),
            (Value::Words(words), true) if words.is_empty() => return Ok(()),
            (Value::Words(words), true) => words.clone(),
            (Value::Pairs(pairs), true) if pairs.is_empty() => return Ok(()),
            (Value::Pairs(pairs), true) => {
                let between = if key == "header" { ": " } else { "=" };
                let join = |(name, value): &(String, String)| format!("{name}{between}{value}");
                pairs.iter().map(join).collect()
            }
        };
        if self.setting(key_of(&argument)).is_some() {
            bail!(wrong("is given twice"));
        }
        let values = words.iter().map(|word| self.locate(&argument, word, *line));
        let setting = Setting {
            values: values.collect::<Result<_>>()?,
            key: key_of(&argument).to_owned(),
            line: Some(*line),
        };
        self.settings.push(setting);
        Ok(())
    }

    /// The value, with any path in it taken as relative to the job file.
    fn locate(&mut self, argument: &Arg, word: &str, line: usize) -> Result<OsString> {
        let key = key_of(argument);
        if key == "urls" && !word.contains("://") && self.job.locate(word).is_dir() {
            return Ok(self.job.locate(word).into());
        }
        if is_path(argument) && stored::is_database(word.as_ref()) {
            self.inputs.push(word.into());
            return Ok(word.into());
        }
        let (mut value, path) = match word.split_once('=') {
            _ if is_path(argument) => (OsString::new(), word),
            Some((name, path)) if is_named_path(argument) => (format!("{name}=").into(), path),
            None if is_named_path(argument) => {
                let mut name = PathBuf::from(word)
                    .file_stem()
                    .unwrap_or_default()
                    .to_owned();
                name.push("=");
                (name, word)
            }
            _ => return Ok(word.into()),
        };
        let path = self.job.locate(path);
        if !OUTPUTS.contains(&key) {
            if let Err(error) = path.metadata() {
                bail!(self.error(line, format!("cannot read {}: {error}", path.display())));
            }
            self.inputs.push(path.clone());
        }
        value.push(path);
        Ok(value)
    }

    /// The parser's complaint, in the file's terms.
    fn explain(&self, error: &clap::Error) -> anyhow::Error {
        let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
        let keys = |kind| -> Vec<&str> {
            let named = context(kind);
            let is_named = |argument: &&Arg| match argument.get_long() {
                Some(long) => {
                    (named.split([' ', ','])).any(|word| word.strip_prefix("--") == Some(long))
                }
                None => (named.split(", ")).any(|shown| {
                    let name = shown.trim_matches(['<', '>', '[', ']', '.']);
                    argument.get_value_names().is_some_and(|own| own[0] == name)
                }),
            };
            let named = self.command.get_arguments().filter(is_named);
            named.map(key_of).collect()
        };
        let blamed = keys(ContextKind::InvalidArg);
        let (key, section) = (blamed.join("` and `"), &self.section.name);
        let problem = match error.kind() {
            ErrorKind::MissingRequiredArgument => format!("[{section}] needs `{key}`"),
            ErrorKind::ArgumentConflict => format!(
                "`{key}` cannot stand beside `{}`",
                keys(ContextKind::PriorArg).join("` or `")
            ),
            ErrorKind::InvalidValue if !context(ContextKind::ValidValue).is_empty() => format!(
                "`{key}` cannot be {:?}; choose from {}",
                context(ContextKind::InvalidValue),
                context(ContextKind::ValidValue)
            ),
            kind => match std::error::Error::source(error) {
                Some(cause) => format!("`{key}`: {cause}"),
                None => format!("`{key}`: {kind}"),
            },
        };
        let line = blamed.first().and_then(|key| self.setting(key)?.line);
        self.error(line.unwrap_or(self.section.line), problem)
    }
}

fn key_of(argument: &Arg) -> &str {
    argument.get_long().unwrap_or(argument.get_id().as_str())
}

fn is_path(argument: &Arg) -> bool {
    argument.get_value_parser().type_id() == TypeId::of::<PathBuf>()
}

fn is_named_path(argument: &Arg) -> bool {
    argument.get_value_parser().type_id() == TypeId::of::<(String, PathBuf)>()
}
