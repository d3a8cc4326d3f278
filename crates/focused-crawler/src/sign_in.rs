//! Recognises the pages and links by which sites sign their users in and out.

use std::sync::LazyLock;

use page_features::{FieldKind, Page};
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Position, Url};

/// A longer name or text is about something, such as an article on signing out.
const MAX_NAME_WORDS: usize = 4;
/// A page with a password field and less text than this is there for the field's sake.
const SHORT_TEXT_BYTES: usize = 300;

const SIGN_OUT: &str = "(log|sign)(ged|ed)? ?(me )?(out|off)|end session|abmelden|abmeldung|ausloggen|\
    d[eé]connexion|d[eé]connecter|cerrar ?sesi[oó]n|desconectar|salir|sair|terminar sessão|esci|disconnetti|\
    uitloggen|afmelden|logga ut|logg ut|log ud|wyloguj|odhl[aá]sit|выйти|выход|ログアウト|退出登录|登出|로그아웃";
const SIGN_IN: &str = "(log|sign) ?(in|on)|sso|saml|oauth|auth|authorize|authenticate|sessions? new|anmelden|\
    anmeldung|einloggen|connexion|iniciar ?sesi[oó]n|entrar|accedi|inloggen|logga in|zaloguj|войти|вход|\
    ログイン|登录|로그인";

fn whole_words(choices: &str) -> Option<Regex> {
    Regex::new(&format!("(^| )({choices})( |$)")).ok()
}

static SIGNS_OUT: LazyLock<Option<Regex>> = LazyLock::new(|| whole_words(SIGN_OUT));
static SIGNS_IN: LazyLock<Option<Regex>> = LazyLock::new(|| whole_words(SIGN_IN));

/// In lower case and parted by spaces, so that `doLogout.php` is `do logout php`.
fn words(name: &str) -> String {
    let (mut words, mut last) = (String::with_capacity(name.len()), ' ');
    for sign in name
        .chars()
        .map(|sign| if sign.is_alphabetic() { sign } else { ' ' })
    {
        if sign.is_uppercase() && last.is_lowercase() {
            words.push(' ');
        }
        if sign != ' ' || last != ' ' {
            words.extend(sign.to_lowercase());
        }
        last = sign;
    }
    words
}

fn says(phrases: &Option<Regex>, name: &str) -> bool {
    let words = words(name);
    words.split_whitespace().count() <= MAX_NAME_WORDS
        && phrases
            .as_ref()
            .is_some_and(|phrases| phrases.is_match(&words))
}

/// Looks at the segments of the path, and at those parameters that hold no path themselves.
fn url_says(phrases: &Option<Regex>, url: &Url) -> bool {
    let segments = url.path().split('/').chain(
        url.fragment()
            .into_iter()
            .flat_map(|route| route.split('/')),
    );
    let mut parameters = url.query_pairs().flat_map(|(name, value)| [name, value]);
    segments
        .map(|segment| percent_decode_str(segment).decode_utf8_lossy())
        .any(|name| says(phrases, &name))
        || parameters
            .any(|name| !name.starts_with('/') && !name.contains("://") && says(phrases, &name))
}

pub(crate) fn is_sign_out_url(url: &Url) -> bool {
    url_says(&SIGNS_OUT, url)
}

pub(crate) fn is_sign_out_text(text: &str) -> bool {
    says(&SIGNS_OUT, text)
}

pub(crate) fn is_sign_in_url(url: &Url) -> bool {
    url_says(&SIGNS_IN, url) || says(&SIGNS_IN, &url[Position::BeforePath..Position::AfterPath])
}

pub(crate) fn is_sign_in_key(url: &str) -> bool {
    url.parse().is_ok_and(|url| is_sign_in_url(&url))
}

/// Whether a page is there to ask for a password. One that changes it asks for several.
pub(crate) fn is_sign_in_page(page: &Page) -> bool {
    let is_titled_so = || {
        SIGNS_IN
            .as_ref()
            .is_some_and(|phrases| phrases.is_match(&words(page.title())))
    };
    let asks_once = |form: &page_features::Form| {
        form.fields()
            .iter()
            .filter(|field| field.kind() == FieldKind::Password)
            .count()
            == 1
    };
    (page.text().len() < SHORT_TEXT_BYTES || is_titled_so()) && page.forms().iter().any(asks_once)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(rest: &str) -> Url {
        format!("http://a.test{rest}").parse().unwrap()
    }

    #[test]
    fn sign_out_links_are_told_from_their_lookalikes() {
        for rest in [
            "/logout",
            "/users/sign_out",
            "/Account/LogOff",
            "/doLogout.php",
            "/wp-login.php?action=logout&n=1",
            "/index.php?title=Special:UserLogout",
            "/?logout=1",
            "/?r=site/logout",
            "/konto/abmelden",
            "/d%C3%A9connexion",
            "/#/signout",
        ] {
            assert!(is_sign_out_url(&url(rest)), "{rest}");
        }
        for rest in [
            "/catalog-outlet",
            "/design-office",
            "/blog/how-to-log-out-of-anything",
            "/a?next=/logout",
            "/blogoutline",
        ] {
            assert!(!is_sign_out_url(&url(rest)), "{rest}");
        }
        assert!(is_sign_out_text("Sign out (kim)") && is_sign_out_text("Выйти"));
        assert!(!is_sign_out_text("Why users never sign out of our app"));
    }

    #[test]
    fn sign_in_addresses_are_told_from_their_lookalikes() {
        for rest in [
            "/login?next=/a",
            "/accounts/signin/",
            "/wp-login.php",
            "/session/new",
            "/oauth2/authorize",
            "/?do=login",
        ] {
            assert!(is_sign_in_url(&url(rest)), "{rest}");
        }
        for rest in ["/blogindex", "/authors/kim", "/lessons", "/design-in-wood"] {
            assert!(!is_sign_in_url(&url(rest)), "{rest}");
        }
    }
}
