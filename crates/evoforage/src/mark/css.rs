//! Points the URLs in a style sheet elsewhere.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

const MAX_NESTING: u8 = 32;

/// `link` gives the address that stands for a URL. It must need no escaping.
pub fn relink(css: &str, link: impl Fn(&str) -> String) -> String {
    let (mut parser, mut urls) = (Parser::new(css), Vec::new());
    parser.set_nested_block_limit(MAX_NESTING);
    find(&mut parser, false, &mut urls);
    let (mut out, mut done) = (String::with_capacity(css.len()), 0);
    for (range, url) in urls {
        if !url.starts_with('#') && !url.starts_with("data:") {
            out.push_str(&css[done..range.start]);
            out.push_str(&format!("url({})", link(&url)));
            done = range.end;
        }
    }
    out + &css[done..]
}

fn find(parser: &mut Parser<'_>, strings_are_urls: bool, urls: &mut Vec<(Range<usize>, String)>) {
    let mut is_import = false;
    loop {
        parser.skip_whitespace();
        let start = parser.position().byte_index();
        let Ok(token) = parser.next().cloned() else {
            return;
        };
        let mut within = |parser: &mut Parser<'_>, strings_are_urls| {
            let _ = parser.parse_nested_block(|inner| {
                find(inner, strings_are_urls, urls);
                Ok::<_, ParseError<()>>(())
            });
            None
        };
        let url = match &token {
            Token::UnquotedUrl(url) => Some(url.to_string()),
            Token::QuotedString(url) if is_import || strings_are_urls => Some(url.to_string()),
            Token::Function(name) if name.eq_ignore_ascii_case("url") => parser
                .parse_nested_block(|inner| {
                    Ok::<_, ParseError<()>>(inner.expect_string()?.to_string())
                })
                .ok(),
            Token::Function(name) => within(parser, name.ends_with("image-set")),
            Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock => {
                within(parser, false)
            }
            _ => None,
        };
        urls.extend(url.map(|url| (start..parser.position().byte_index(), url)));
        is_import = matches!(&token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("import"));
    }
}

#[cfg(test)]
mod tests {
    use super::relink;

    #[test]
    fn every_form_of_url_is_replaced_and_nothing_else() {
        for (css, expected) in [
            ("a{b:url( x.png ) c}", "a{b:url(<x.png>) c}"),
            (
                "@media print{a{b:URL('é.png')}}",
                "@media print{a{b:url(<é.png>)}}",
            ),
            (
                "@import /* 1 */ \"x.css\" print;",
                "@import /* 1 */ url(<x.css>) print;",
            ),
            (
                "a{b:image-set('x.png' 1x)}",
                "a{b:image-set(url(<x.png>) 1x)}",
            ),
            (r"a{b:\75rl(x\2e png)}", "a{b:url(<x.png>)}"),
            ("a{b:url(x.png", "a{b:url(<x.png>)"),
        ] {
            assert_eq!(relink(css, |url| format!("<{url}>")), expected);
        }
        let untouched =
            "/* url(x) */a{content:'url(x)';fill:url(#b);c:url(data:image/gif;base64,AA)}";
        assert_eq!(relink(untouched, |_| unreachable!()), untouched);
    }
}
