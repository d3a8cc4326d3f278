//! From CSS tokens to steps and tests.

use cssparser::{ParseError, ParseErrorKind, Parser, ToCss, Token};

use super::Part;
use super::syntax::{Chain, Combinator, Comparison, Operator, Position, Step, Test};

const MAX_BYTES: usize = 4096;
const MAX_NESTING: u8 = 8;

type Parsed<T> = Result<T, ParseError<String>>;

fn refuse<T>(reason: impl Into<String>) -> Parsed<T> {
    Err(ParseError::custom(reason.into()))
}

fn unexpected<T>(token: &Token<'_>) -> Parsed<T> {
    refuse(format!("`{}` cannot stand there", token.to_css_string()))
}

pub(super) fn selector(css: &str) -> Result<(Vec<Chain>, Part), String> {
    if css.len() > MAX_BYTES {
        return Err(format!("it is longer than {MAX_BYTES} bytes"));
    }
    if css.trim_start().starts_with("//") || css.trim_start().starts_with("./") {
        return Err("this is XPath; write CSS".into());
    }
    // CSS closes whatever is open at the end, which would hide a selector that was cut short.
    let ended = format!("{css}\n;");
    let mut input = Parser::new(&ended);
    input.set_nested_block_limit(MAX_NESTING);
    let parsed = input.parse_until_before(cssparser::Delimiter::Semicolon, |input| {
        input.parse_comma_separated(branch)
    });
    let branches = parsed.map_err(|error| match error.kind {
        ParseErrorKind::Custom(reason) if !reason.starts_with("`;`") => reason,
        _ => "a bracket, quote or name is missing or out of place, or it nests too deeply".into(),
    })?;
    if input.expect_semicolon().is_err() || !input.is_exhausted() {
        return Err("a bracket or quote is not closed, or there is a `;`".into());
    }
    let (chains, mut parts): (Vec<Chain>, Vec<Part>) = branches.into_iter().unzip();
    parts.dedup();
    match <[Part; 1]>::try_from(parts) {
        Ok([part]) => Ok((chains, part)),
        Err(_) => Err("its alternatives must all end in the same `::text` or `::attr()`".into()),
    }
}

fn branch(input: &mut Parser<'_>) -> Parsed<(Chain, Part)> {
    let (mut chain, mut part) = steps(input)?;
    if chain[0].combinator != Combinator::Descendant {
        chain.insert(0, Step::new(Combinator::Descendant, [Test::Root]));
    }
    // As in Scrapy, `p ::text` and `p *::text` both take the text of `p` itself too.
    let is_bare =
        |step: &mut Step| step.combinator == Combinator::Descendant && step.tests.is_empty();
    if part == Part::OwnText && chain.pop_if(is_bare).is_some() {
        part = Part::AllText;
    }
    if chain.is_empty() {
        chain.push(Step::new(Combinator::Descendant, [Test::Root]));
    }
    Ok((chain, part))
}

fn steps(input: &mut Parser<'_>) -> Parsed<(Chain, Part)> {
    let mut chain = Chain::new();
    loop {
        let combinator = input.try_parse(|input| match input.next() {
            Ok(Token::Delim('>')) => Ok(Combinator::Child),
            Ok(Token::Delim('+')) => Ok(Combinator::Next),
            Ok(Token::Delim('~')) => Ok(Combinator::Later),
            _ => Err(()),
        });
        if input.is_exhausted() {
            return refuse("an element's name, class or attribute is missing");
        }
        input.skip_whitespace();
        let (tests, part) = compound(input)?;
        chain.push(Step::new(
            combinator.unwrap_or(Combinator::Descendant),
            tests,
        ));
        if input.is_exhausted() {
            return Ok((chain, part));
        }
        if part != Part::Element {
            return refuse("`::text` and `::attr()` must come last");
        }
    }
}

fn compound(input: &mut Parser<'_>) -> Parsed<(Vec<Test>, Part)> {
    let mut tests = Vec::new();
    for index in 0.. {
        let before = input.state();
        let Ok(token) = input.next_including_whitespace().cloned() else {
            break;
        };
        match token {
            Token::Ident(name) if index == 0 => tests.push(Test::Tag(name.to_ascii_lowercase())),
            Token::Delim('*') if index == 0 => {}
            Token::IDHash(id) => tests.push(Test::Id(id.to_string())),
            Token::Delim('.') => match input.next_including_whitespace() {
                Ok(Token::Ident(class)) => tests.push(Test::Class(class.to_string())),
                _ => return refuse("a class's name must follow `.`"),
            },
            Token::SquareBracketBlock => tests.push(input.parse_nested_block(attribute)?),
            Token::Colon => match input.next_including_whitespace()?.clone() {
                Token::Colon => return Ok((tests, part(input)?)),
                Token::Ident(name) => tests.extend(pseudo_class(&name.to_ascii_lowercase())?),
                Token::Function(name) => {
                    let name = name.to_ascii_lowercase();
                    tests.push(input.parse_nested_block(|input| function(&name, input))?);
                }
                other => return unexpected(&other),
            },
            Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~') if index > 0 => {
                input.reset(&before);
                break;
            }
            other => return unexpected(&other),
        }
    }
    let is_of_type = |test: &Test| matches!(test, Test::Position(position) if position.of_type);
    if tests.iter().any(is_of_type) && !matches!(tests[0], Test::Tag(_)) {
        return refuse("`-of-type` needs a tag's name before it");
    }
    Ok((tests, Part::Element))
}

fn part(input: &mut Parser<'_>) -> Parsed<Part> {
    match input.next_including_whitespace()? {
        Token::Ident(name) if name.eq_ignore_ascii_case("text") => Ok(Part::OwnText),
        Token::Function(name) if name.eq_ignore_ascii_case("attr") => {
            input.parse_nested_block(|input| {
                Ok(Part::Attribute(
                    input.expect_ident_or_string()?.to_ascii_lowercase(),
                ))
            })
        }
        _ => refuse("only `text` or `attr(name)` can follow `::`"),
    }
}

fn attribute(input: &mut Parser<'_>) -> Parsed<Test> {
    let name = input.expect_ident()?.to_ascii_lowercase();
    let operator = match input.next() {
        Err(_) => return Ok(Test::Attribute(name, None)),
        Ok(Token::Delim('=')) => Operator::Equals,
        Ok(Token::IncludeMatch) => Operator::Word,
        Ok(Token::DashMatch) => Operator::Language,
        Ok(Token::PrefixMatch) => Operator::Prefix,
        Ok(Token::SuffixMatch) => Operator::Suffix,
        Ok(Token::SubstringMatch) => Operator::Substring,
        Ok(other) => return unexpected(other),
    };
    let Ok(mut value) = input
        .expect_ident_or_string()
        .map(|value| value.to_string())
    else {
        return refuse(format!("put the value of `{name}` in quotes"));
    };
    let ignores_case = (input.try_parse(|input| input.expect_ident_matching("i"))).is_ok();
    if ignores_case {
        value.make_ascii_lowercase();
    }
    let comparison = Comparison {
        operator,
        value,
        ignores_case,
    };
    Ok(Test::Attribute(name, Some(comparison)))
}

fn position(name: &str, (period, offset): (i32, i32), from_end: bool) -> Test {
    Test::Position(Position {
        period,
        offset,
        of_type: name.ends_with("of-type"),
        from_end,
    })
}

fn pseudo_class(name: &str) -> Parsed<Vec<Test>> {
    let edge = |from_end| position(name, (0, 1), from_end);
    Ok(match name {
        "first-child" | "first-of-type" => vec![edge(false)],
        "last-child" | "last-of-type" => vec![edge(true)],
        "only-child" | "only-of-type" => vec![edge(false), edge(true)],
        "scope" | "root" => vec![Test::Root],
        "empty" => vec![Test::Empty],
        "text" => return refuse("write `::text`, with two colons"),
        _ => return refuse(format!("`:{name}` is not supported")),
    })
}

fn function(name: &str, input: &mut Parser<'_>) -> Parsed<Test> {
    let mut chains = || {
        input.parse_comma_separated(|input| match steps(input)? {
            (chain, Part::Element)
                if name == "has" || chain[0].combinator == Combinator::Descendant =>
            {
                Ok(chain)
            }
            _ => refuse(format!("`:{name}()` takes plain selectors")),
        })
    };
    Ok(match name {
        "not" => Test::Not(chains()?),
        "is" | "where" => Test::Is(chains()?),
        "has" => Test::Has(chains()?),
        "contains" => Test::Contains(input.expect_ident_or_string()?.to_string()),
        "nth-child" | "nth-of-type" | "nth-last-child" | "nth-last-of-type" => {
            position(name, cssparser::parse_nth(input)?, name.contains("last"))
        }
        "attr" => return refuse("write `::attr()`, with two colons"),
        _ => return refuse(format!("`:{name}()` is not supported")),
    })
}
