//! One spelling for each address.

use std::borrow::Cow;

use url::{Position, Url};

/// Parameters that name the visitor or the advertisement, not the page.
const NOISE: [&str; 19] = [
    "_ga",
    "cfid",
    "cftoken",
    "dclid",
    "fbclid",
    "gbraid",
    "gclid",
    "jsessionid",
    "mc_cid",
    "mc_eid",
    "msclkid",
    "oscsid",
    "phpsessid",
    "sessid",
    "session_id",
    "sessionid",
    "wbraid",
    "yclid",
    "zenid",
];
const NOISE_PREFIXES: [&str; 2] = ["aspsessionid", "utm_"];
/// These may as well be a student id or a conference session, so the value must look like a token.
const NOISE_IF_TOKEN: [&str; 3] = ["sid", "sess", "session"];
const SHORTEST_TOKEN: usize = 16;

/// The spelling under which the crawler knows a URL.
///
/// Beyond what [`Url`] does (case of the host, default port, dot segments), this drops the
/// fragment, credentials, session ids and tracking parameters, sorts the parameters by name, and
/// writes percent-escapes as RFC 3986 prefers. It keeps what may name another page: a trailing
/// slash, `index.html`, the case of the path.
///
/// ```
/// let url = "HTTP://Example.org:80/a/../%7ekim?b=2&utm_source=x&a=1#top".parse()?;
/// assert_eq!(focused_crawler::normalize(url).as_str(), "http://example.org/~kim?a=1&b=2");
/// # Ok::<(), url::ParseError>(())
/// ```
pub fn normalize(mut url: Url) -> Url {
    url.set_fragment(None);
    if !is_web(&url) {
        return url;
    }
    if !url.username().is_empty() || url.password().is_some() {
        // Only URLs without a host refuse these.
        let _ = url.set_password(None);
        let _ = url.set_username("");
    }
    if url.path().contains(['%', ';']) {
        let path = without_session(&tidy_escapes(url.path()));
        url.set_path(&path);
    }
    if let Some(query) = url.query() {
        let query = tidy_query(query);
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }
    url
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The host with its port, if that is not the scheme's own: the unit of scope and politeness.
pub(crate) fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// As [`authority`], for a normalised URL that is held as text.
pub(crate) fn authority_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split_once('/')
        .map_or(rest, |(authority, _)| authority)
}

fn tidy_query(query: &str) -> String {
    let query = tidy_escapes(query);
    let mut pairs: Vec<&str> = query
        .split('&')
        .filter(|pair| !pair.is_empty() && !is_noise(pair))
        .collect();
    // Without names (`?wiki&Front`), the order is all that tells the parts apart.
    if pairs.iter().all(|pair| pair.contains('=')) {
        pairs.sort_by_key(|pair| pair.split_once('=').map(|(name, _)| name));
    }
    pairs.join("&")
}

fn without_session(path: &str) -> String {
    let segments = path.split('/').map(|segment| {
        let parts = segment.split(';').enumerate();
        let kept = parts.filter(|&(index, part)| index == 0 || !is_noise(part));
        kept.map(|(_, part)| part).collect::<Vec<_>>().join(";")
    });
    segments.collect::<Vec<_>>().join("/")
}

fn is_noise(pair: &str) -> bool {
    let Some((name, value)) = pair.split_once('=') else {
        return false;
    };
    let is = |known: &&str| name.eq_ignore_ascii_case(known);
    let starts = |prefix: &&str| {
        name.get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let is_token = || {
        value.len() >= SHORTEST_TOKEN
            && value
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && value.bytes().any(|byte| byte.is_ascii_digit())
    };
    NOISE.iter().any(is)
        || NOISE_PREFIXES.iter().any(starts)
        || (NOISE_IF_TOKEN.iter().any(is) && is_token())
}

/// Decodes the escapes of unreserved characters, and writes the others in upper case.
fn tidy_escapes(text: &str) -> Cow<'_, str> {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default();
    if first.len() == text.len() {
        return text.into();
    }
    let mut tidy = first.to_owned();
    for part in parts {
        let digits = part
            .get(..2)
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        // Next to a stray `%`, decoding could spell a new escape.
        let Some(byte) = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) else {
            return text.into();
        };
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            tidy.push(char::from(byte));
        } else {
            tidy.push('%');
            tidy.push_str(&part[..2].to_ascii_uppercase());
        }
        tidy.push_str(&part[2..]);
    }
    tidy.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tidy(url: &str) -> String {
        normalize(url.parse().unwrap()).into()
    }

    #[test]
    fn spellings_of_one_address_meet() {
        for (given, wanted) in [
            ("http://kim:secret@a.test/x#y", "http://a.test/x"),
            ("http://a.test/%41%2f%c3%a9?", "http://a.test/A%2F%C3%A9"),
            (
                "http://a.test/x;JSESSIONID=12/y;v=2",
                "http://a.test/x/y;v=2",
            ),
            (
                "http://a.test/?PHPSESSID=1&z=1&&a=2&a=1",
                "http://a.test/?a=2&a=1&z=1",
            ),
            ("http://a.test/?sid=0123456789abcdef0123", "http://a.test/"),
        ] {
            assert_eq!(tidy(given), wanted);
        }
    }

    #[test]
    fn what_may_name_another_page_stays() {
        for url in [
            "http://a.test/X/",
            "http://a.test/?sid=42",
            "http://a.test/?wiki&Front",
            "http://a.test/100%",
        ] {
            assert_eq!(tidy(url), url);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn normalising_twice_changes_nothing(rest in "([/?&=;%#é.]|%2e|%41|4|1|sid|utm_|jsessionid=){0,24}") {
            let once = tidy(&format!("http://a.test/{rest}"));
            prop_assert_eq!(tidy(&once), once);
        }
    }
}
