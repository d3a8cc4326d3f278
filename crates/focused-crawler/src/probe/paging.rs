//! Finds the next page of a query's results.

use page_features::{Field, FieldKind, Form, Link, LinkKind, Page, Submission};
use url::Url;

const NEXT: &str = "next more older weiter nächste suivant suivante siguiente próxima próximo seguinte \
    successiva successivo avanti volgende następna dalej další következő nästa neste næste seuraava \
    sonraki далее дальше следующая вперед вперёд наступна επόμενη הבא التالي 下一页 下一頁 次へ 次のページ 다음";
const BACK: &str = "prev previous first last newer zurück vorherige précédent anterior назад";
/// What may follow such a word. "Next steps in botany" is a title, not a button.
const AFTER: &str =
    "page results result records entries hits items show load seite página pagina страница";
const ARROWS: [&str; 7] = [">", "›", "→", "»", ">>", "▶", "❯"];

fn is_caption(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    let parts = || {
        text.split(|c: char| !c.is_alphabetic())
            .filter(|part| !part.is_empty())
    };
    let is_in = |list: &str, part: &str| list.split_whitespace().any(|word| word == part);
    parts().any(|part| is_in(words, part))
        && parts().all(|part| is_in(words, part) || is_in(AFTER, part))
}

fn number(text: &str) -> Option<u32> {
    let text = text.to_lowercase();
    text.trim_start_matches("page")
        .trim_matches([' ', '[', ']'])
        .parse()
        .ok()
}

/// How surely a caption leads on from page `current`; 0 if it does not.
fn leads_on(caption: &str, current: u32) -> u8 {
    if is_caption(caption, NEXT) {
        // "More" also stands beside each result.
        if caption.to_lowercase().contains("more") {
            2
        } else {
            4
        }
    } else if number(caption) == Some(current + 1) {
        3
    } else {
        u8::from(ARROWS.contains(&caption))
    }
}

fn is_marked_next(link: Link<'_>) -> bool {
    let rel = || link.element().attribute("rel").unwrap_or_default();
    link.kind() == LinkKind::Next
        || rel()
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case("next"))
}

/// Whether a link stays within the search: the same script, or a path below or beside its own.
fn stays(link: Link<'_>, page: &Page) -> bool {
    let stem = |url: &Url| {
        url.path()
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '/')
            .to_owned()
    };
    let (here, there) = (stem(page.url()), stem(link.url()));
    link.url().origin() == page.url().origin()
        && (here == there
            || (!here.is_empty() && there.starts_with(&here) && there.contains("page")))
}

/// Whether a link leads to any other page of the same results.
pub(super) fn turns_page(link: Link<'_>, page: &Page) -> bool {
    let caption = link.anchor();
    let is_bare = number(caption).is_some() || !caption.contains(char::is_alphanumeric);
    is_marked_next(link)
        || leads_on(caption, 0) == 4
        || is_caption(caption, BACK)
        || (stays(link, page) && !caption.is_empty() && (is_bare || is_caption(caption, NEXT)))
}

/// The link to the page after number `current`, of those that may be followed.
pub(super) fn next_link(
    page: &Page,
    current: u32,
    may_follow: impl Fn(&Url) -> bool,
) -> Option<Url> {
    let rated = page
        .links()
        .filter(|link| link.url().origin() == page.url().origin());
    let rated = rated.filter(|&link| turns_page(link, page) && may_follow(link.url()));
    let rated = rated.map(|link| {
        let rating = if is_marked_next(link) {
            5
        } else {
            leads_on(link.anchor(), current)
        };
        (std::cmp::Reverse(rating), link.url())
    });
    let (rating, url) = rated.min_by_key(|(rating, _)| *rating)?;
    (rating.0 > 0).then(|| url.clone())
}

/// The press of a "Next" button. Its form must go where the search form goes, and ask for nothing
/// that the search form does not: it is then that search, continued.
pub(super) fn next_button(page: &Page, current: u32, search: &Form) -> Option<Submission> {
    let is_known = |field: &Field| match field.kind() {
        FieldKind::Hidden | FieldKind::Submit | FieldKind::Image | FieldKind::Button => true,
        kind => {
            (search.fields().iter()).any(|own| own.name() == field.name() && own.kind() == kind)
        }
    };
    let target = search.action()?;
    page.forms()
        .iter()
        .filter(|form| form.fields().iter().all(is_known))
        .find_map(|form| {
            let button = form.fields().iter().position(|field| {
                let captions = [field.label(), field.placeholder()];
                matches!(field.kind(), FieldKind::Submit | FieldKind::Image)
                    && !field.is_disabled()
                    && captions
                        .iter()
                        .any(|caption| leads_on(caption, current) > 0)
            })?;
            let press = form.submission(&[], Some(button))?;
            (press.url().origin() == target.origin() && press.url().path() == target.path())
                .then_some(press)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_is_found_by_mark_word_number_or_arrow() {
        for (html, next) in [
            (
                "<a href=?p=1>1</a><a href=?p=3>3</a><a href=?p=9>»</a>",
                Some("?p=3"),
            ),
            (
                "<a href=?p=1>Previous</a><a href=/other/3>Next 10 results ›</a>",
                Some("/other/3"),
            ),
            ("<a href=?p=3 rel=next><img src=a></a>", Some("?p=3")),
            ("<a href=/s/page/3>→</a>", Some("/s/page/3")),
            ("<a href=?p=3>Следующая страница</a>", Some("?p=3")),
            (
                "<a href=/x>Next steps in botany</a><a href=/y>More</a><a href=/z/3>3</a>",
                None,
            ),
            ("<a href=http://b.test/s>Next</a><a href=?p=1>1</a>", None),
        ] {
            let url = Url::parse("http://a.test/s?p=2").unwrap();
            let page = Page::from_html(url.clone(), html).unwrap();
            let expected = next.map(|next| url.join(next).unwrap());
            assert_eq!(next_link(&page, 2, |_| true), expected, "{html}");
        }
    }
}
