//! One spelling for each address.

use std::borrow::Cow;

use url::{Position, Url};

/// Parameters that name the advertisement or the visitor, whatever their values.
const TRACKING: [&str; 10] = [
    "_ga", "dclid", "fbclid", "gbraid", "gclid", "mc_cid", "mc_eid", "msclkid", "wbraid", "yclid",
];
/// Web platforms' names for their session ids.
const PLATFORM_SESSIONS: [&str; 6] = [
    "cfid",
    "cftoken",
    "jsessionid",
    "oscsid",
    "phpsessid",
    "zenid",
];
const SHORTEST_PLATFORM_TOKEN: usize = 6;
/// These may as well be a student id or a conference session, so the value must look random.
const OTHER_SESSIONS: [&str; 6] = [
    "sess",
    "sessid",
    "session",
    "session_id",
    "sessionid",
    "sid",
];
const SHORTEST_TOKEN: usize = 16;
/// The last group of a UUID is as long.
const SHORTEST_RANDOM_RUN: usize = 12;

/// The key under which the crawler knows a URL. It requests the URL as it was written.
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
pub fn normalize(url: Url) -> Url {
    normalize_with(url, &|pair| is_tracking(pair) || is_session(pair))
}

/// As [`normalize`], for a URL whose seeming session id names its page after all.
pub(crate) fn normalize_keeping_sessions(url: Url) -> Url {
    normalize_with(url, &is_tracking)
}

/// The parameters of a query that look like session ids.
pub(crate) fn sessions(url: &str) -> impl Iterator<Item = &str> {
    url.split(['?', '&', '#'])
        .skip(1)
        .filter(|pair| is_session(pair))
}

/// A fragment by which a page's scripts choose what to show: `#/people` or `#!people`.
pub(crate) fn route(url: &Url) -> Option<&str> {
    url.fragment()
        .filter(|route| route.starts_with(['/', '!']) && !route.trim_matches(['/', '!']).is_empty())
}

/// Drops what is never sent as part of a URL: its fragment and its credentials.
pub(crate) fn for_request(mut url: Url) -> Url {
    url.set_fragment(None);
    if is_web(&url) && (!url.username().is_empty() || url.password().is_some()) {
        // Only URLs without a host refuse these.
        let _ = url.set_password(None);
        let _ = url.set_username("");
    }
    url
}

/// Whether [`normalize`] may do more to it than [`for_request`] does.
pub(crate) fn may_differ_from_key(url: &Url) -> bool {
    url.query().is_some() || url.path().contains(['%', ';'])
}

fn normalize_with(url: Url, is_noise: &dyn Fn(&str) -> bool) -> Url {
    let mut url = for_request(url);
    if !is_web(&url) {
        return url;
    }
    if url.path().contains(['%', ';']) {
        let path = without_session(&tidy_escapes(url.path()), is_noise);
        url.set_path(&path);
    }
    if let Some(query) = url.query() {
        let query = tidy_query(query, is_noise);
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

/// The registrable domain, or else the host.
pub(crate) fn domain_of(url: &Url) -> Option<&str> {
    url.domain().and_then(psl::domain_str).or(url.host_str())
}

/// As [`authority`], for a normalised URL that is held as text.
pub(crate) fn authority_of(url: &str) -> &str {
    let (origin, _) = split_origin(url);
    origin.rsplit('/').next().unwrap_or(origin)
}

/// A normalised URL's origin, and what follows it.
pub(crate) fn split_origin(url: &str) -> (&str, &str) {
    let mut slashes = url.bytes().enumerate().filter(|&(_, byte)| byte == b'/');
    url.split_at(slashes.nth(2).map_or(url.len(), |(at, _)| at))
}

fn tidy_query(query: &str, is_noise: &dyn Fn(&str) -> bool) -> String {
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

fn without_session(path: &str, is_noise: &dyn Fn(&str) -> bool) -> String {
    let segments = path.split('/').map(|segment| {
        let parts = segment.split(';').enumerate();
        let kept = parts.filter(|&(index, part)| index == 0 || !is_noise(part));
        kept.map(|(_, part)| part).collect::<Vec<_>>().join(";")
    });
    segments.collect::<Vec<_>>().join("/")
}

fn is_named(name: &str, names: &[&str], prefix: &str) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
        || name
            .get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn is_tracking(pair: &str) -> bool {
    pair.split_once('=')
        .is_some_and(|(name, _)| is_named(name, &TRACKING, "utm_"))
}

fn is_session(pair: &str) -> bool {
    pair.split_once('=').is_some_and(|(name, value)| {
        (value.len() >= SHORTEST_PLATFORM_TOKEN
            && is_named(name, &PLATFORM_SESSIONS, "aspsessionid"))
            || (OTHER_SESSIONS
                .iter()
                .any(|known| name.eq_ignore_ascii_case(known))
                && is_token(value))
    })
}

/// Whether a value is random, and neither a number nor words.
fn is_token(value: &str) -> bool {
    let is_random = |run: &[u8]| {
        let changes = run
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        run.len() >= SHORTEST_RANDOM_RUN
            && (run.iter().all(u8::is_ascii_hexdigit) || changes.count() >= 3)
    };
    value.len() >= SHORTEST_TOKEN
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        && value
            .as_bytes()
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random)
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
                "http://a.test/x;JSESSIONID=1A2B3C4D/y;v=2",
                "http://a.test/x/y;v=2",
            ),
            (
                "http://a.test/?PHPSESSID=k3f9a0c1&z=1&&a=2&a=1",
                "http://a.test/?a=2&a=1&z=1",
            ),
            ("http://a.test/?sid=0123456789abcdef0123", "http://a.test/"),
            (
                "http://a.test/?session_id=550e8400-e29b-41d4-a716-446655440000",
                "http://a.test/",
            ),
            ("http://a.test/?sessid=k3Jq9xPz0Lm2vB7t", "http://a.test/"),
        ] {
            assert_eq!(tidy(given), wanted);
        }
    }

    #[test]
    fn what_may_name_another_page_stays() {
        for url in [
            "http://a.test/X/",
            "http://a.test/?sid=42",
            "http://a.test/?session_id=1",
            "http://a.test/?sessionid=1234567890123456",
            "http://a.test/?session=keynote-2031-opening-talk",
            "http://a.test/?session=Workshop2031Mosses",
            "http://a.test/?cfid=7",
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
