//! Ranks the combinations of wrappers' patterns.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use regex_compose::regex_evolve::Dialect;
use regex_compose::{
    Composer, Composition, EMeasure, FMeasure, Field, Matcher, Rule, View, Wrapper,
};
use serde::Serialize;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, choices, options};
use crate::output::Output;
use crate::wrappers::{self, rounded};
use crate::{examples, files, paths, table};

options! {
    /// Rank the combinations of wrappers' patterns
    ///
    /// Fills rules such as X|Y and X+Y? with the fields' patterns, and prints a JSON line for each
    /// result, best first. Only an exact span counts, and the spans of every label are wanted. The
    /// figures are means over the examples, with the pooled ones beside them.
    #[command(after_help = "Examples:
  evoforage compose phone.json url.json --examples marked.jsonl -o both.json
  evoforage compose --print-rules > rules.txt")]
    pub struct Options {
        /// Wrappers; each field is one pattern
        #[arg(value_name = "WRAPPER")]
        #[required_unless(print_rules)]
        wrappers: Vec<PathBuf>,

        /// doccano JSON lines, or a text,value table
        #[arg(long, value_name = "FILE")]
        #[required_unless(print_rules)]
        examples: Option<PathBuf>,

        /// The rules, one a line [default: those of --print-rules]
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,

        /// Print the default rule file, to edit
        #[arg(long, exclusive = true)]
        print_rules: bool,

        /// What to rank by
        #[arg(long, ignore_case = true)]
        measure: Measure = "f",

        /// How many times as much recall counts as precision
        #[arg(long, value_name = "B")]
        beta: f64 = "1",

        /// Print only the best N
        #[arg(long, value_name = "N")]
        top: Option<usize>,

        /// Save the best as a wrapper of one field
        #[arg(long, short, value_name = "WRAPPER")]
        output: Option<PathBuf>,

        /// That field's name [default: its operands' names, joined by +]
        #[arg(long)]
        #[needs(output)]
        name: Option<String>,

        /// The regex syntax to print
        #[arg(long, ignore_case = true, value_parser = crate::options::dialect_parser())]
        dialect: Dialect = "rust",
    }
}

choices! {
    /// What combinations are ranked by.
    pub enum Measure {
        /// The F-measure, or F-beta with --beta
        F = "f" | "f-beta" | "fbeta",
        /// The E-measure, 1 - F-beta: lower is better
        E = "e",
    }
}

#[derive(Serialize)]
struct Line<'a> {
    rank: usize,
    rule: String,
    operands: BTreeMap<char, &'a str>,
    pattern: String,
    #[serde(flatten)]
    means: Figures,
    pooled: Figures,
}

#[derive(Serialize)]
struct Figures {
    precision: f64,
    recall: f64,
    #[serde(flatten)]
    measure: BTreeMap<&'static str, f64>,
}

struct Operand {
    name: String,
    matcher: Matcher,
}

impl Options {
    /// Writes a JSON line for each combination, best first, and saves the best if `output` is set.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or written, or the rules cannot be filled.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let mut output = Output::new(out);
        let Some(examples_path) = &self.examples else {
            output.write_all(Rule::DEFAULTS.as_bytes())?;
            return Ok(output.flush()?);
        };
        let mut composer = match self.measure {
            Measure::F => FMeasure::new(self.beta).map(|measure| Composer::new().measure(measure)),
            Measure::E => EMeasure::new(self.beta).map(|measure| Composer::new().measure(measure)),
        }
        .map_err(|error| Error::option("beta", error))?;
        if let Some(path) = &self.output {
            files::check_saved_output(
                path,
                self.wrappers
                    .iter()
                    .chain(&self.rules)
                    .chain([examples_path]),
            )?;
        }
        let operands = read_operands(&self.wrappers)?;
        if let Some(path) = &self.rules {
            composer = composer.rules(read_rules(path, operands.len(), context)?);
        }
        let patterns: Vec<_> = operands
            .iter()
            .map(|operand| operand.matcher.pattern().clone())
            .collect();
        let ranking = composer.rank(&patterns, &examples::read_marked(examples_path, context)?)?;
        if ranking.skipped() > 0 {
            context.note(format_args!(
            "left out {} combinations that could match nothing, or take exponential time in a backtracking engine",
            ranking.skipped()
        ));
        }
        if let Some(path) = &self.output {
            wrap(ranking.best(), &operands, self, context)?.save(path)?;
        }
        for (rank, composition) in (1..)
            .zip(ranking.compositions())
            .take(self.top.unwrap_or(usize::MAX))
        {
            output.json_line(&line(rank, composition, &operands, self))?;
        }
        Ok(output.flush()?)
    }
}

/// Every field of every wrapper. Fields that share a name go by their files' names.
fn read_operands(paths: &[PathBuf]) -> Result<Vec<Operand>> {
    let loaded = paths
        .iter()
        .map(|path| wrappers::load_regexes(path))
        .collect::<Result<Vec<_>>>()?;
    let count = |name: &str| {
        loaded
            .iter()
            .flat_map(Wrapper::fields)
            .filter(|field| field.name() == name)
            .count()
    };
    let mut operands = Vec::new();
    for (path, wrapper) in paths.iter().zip(&loaded) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        for field in wrapper.fields() {
            let name = match (count(field.name()), wrapper.fields().len()) {
                (1, _) => field.name().to_owned(),
                (_, 1) => stem.to_string(),
                _ => format!("{stem}.{}", field.name()),
            };
            operands.push(Operand {
                name,
                matcher: field.matcher().clone(),
            });
        }
    }
    Ok(operands)
}

fn read_rules(path: &Path, patterns: usize, context: &Context) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for item in table::read_list(path, &["rule", "rules"])? {
        if item.text.starts_with('#') || item.text.is_empty() {
            continue;
        }
        let place = paths::place(path, item.line);
        let rule =
            Rule::parse(&item.text).map_err(|error| Error::from(error).at(path, item.line))?;
        if rule.operands().len() > patterns {
            context.note(format_args!(
                "{place}: passed over `{rule}`, which needs {} patterns",
                rule.operands().len()
            ));
        }
        rules.push(rule);
    }
    if rules.is_empty() {
        return Err(Error::file_that(path, "has no rules"));
    }
    Ok(rules)
}

fn wrap(
    best: &Composition,
    operands: &[Operand],
    options: &Options,
    context: &Context,
) -> Result<Wrapper> {
    let used = || best.operands().iter().map(|&index| &operands[index]);
    let reads = |view| used().any(|operand| operand.matcher.view() == view);
    if reads(View::Html) && reads(View::Text) {
        context.warn(
            "some operands read visible text and some HTML source; the composition reads source",
        );
    }
    let view = if reads(View::Html) {
        View::Html
    } else {
        View::Text
    };
    let joined = || {
        used()
            .map(|operand| operand.name.as_str())
            .collect::<Vec<_>>()
            .join("+")
    };
    let name = options.name.clone().unwrap_or_else(joined);
    Ok(Wrapper::new([Field::new(
        name,
        Matcher::from_pattern(best.pattern().clone(), view),
    )])?)
}

fn line<'a>(
    rank: usize,
    composition: &Composition,
    operands: &'a [Operand],
    options: &Options,
) -> Line<'a> {
    let key = match options.measure {
        Measure::F => "f",
        Measure::E => "e",
    };
    let figures = |precision, recall, measure| Figures {
        precision: rounded(precision),
        recall: rounded(recall),
        measure: BTreeMap::from([(key, rounded(measure))]),
    };
    let names = composition
        .operands()
        .iter()
        .map(|&index| operands[index].name.as_str());
    let pooled = composition.score();
    Line {
        rank,
        rule: composition.rule().to_string(),
        operands: composition
            .rule()
            .operands()
            .iter()
            .copied()
            .zip(names)
            .collect(),
        pattern: composition.pattern().to_dialect(options.dialect),
        means: figures(
            composition.mean_precision(),
            composition.mean_recall(),
            composition.mean(),
        ),
        pooled: figures(pooled.precision(), pooled.recall(), composition.pooled()),
    }
}
