//! Tells from an element's tag and names that it is no part of an article.

use selector_evolve::Element;

use super::sizes::{Size, is_block, rank};

/// Whether the element holds nothing to read.
pub fn is_never_text(element: Element<'_>) -> bool {
    #[rustfmt::skip]
    let is_listed = matches!(
        element.name(),
        "annotation" | "audio" | "canvas" | "datalist" | "embed" | "head" | "iframe" | "input"
            | "noembed" | "noframes" | "object" | "rp" | "rt" | "script" | "select" | "style"
            | "svg" | "textarea" | "title" | "video"
    );
    is_listed || is_permalink(element)
}

/// The `¶` or `#` beside a heading.
fn is_permalink(element: Element<'_>) -> bool {
    element.name() == "a"
        && (element.attribute("href")).is_some_and(|href| href.contains('#'))
        && matches!(element.text().trim(), "¶" | "#" | "§" | "🔗" | "\u{200b}")
}

/// Whether the markup says that the element is hidden, or stands beside the content.
pub fn is_marked_aside(element: Element<'_>) -> bool {
    let is_styled_away = |style: &str| {
        let style = style.to_ascii_lowercase().replace(' ', "");
        style.contains("display:none") || style.contains("visibility:hidden")
    };
    let is_hidden = element.attributes().any(|(name, value)| match name {
        "hidden" => value != "until-found",
        "aria-hidden" => value == "true",
        "style" => is_styled_away(value),
        "role" => ASIDE_ROLES.contains(&value),
        _ => false,
    });
    let is_footnote = || element.classes().any(|class| class.starts_with("footnote"));
    is_hidden
        || match element.name() {
            "dialog" | "nav" | "noscript" => true,
            "aside" => !is_footnote(),
            // An accordion's heading is a button, and a quotation's footer names its source.
            "button" => !is_whole_heading(element),
            "footer" => element.parent().is_none_or(|p| p.name() != "blockquote"),
            _ => false,
        }
}

fn is_whole_heading(element: Element<'_>) -> bool {
    const MAX_BYTES: usize = 1000;
    let heading = element.parent().filter(|&parent| rank(parent).is_some());
    let text = heading
        .map(Element::text)
        .filter(|text| text.len() <= MAX_BYTES);
    text.is_some_and(|text| text.trim() == element.text().trim())
}

#[rustfmt::skip]
const ASIDE_ROLES: [&str; 9] = [
    "alertdialog", "complementary", "contentinfo", "dialog", "menu", "menubar", "navigation",
    "search", "tooltip",
];

/// Words in the classes of what surrounds an article, or interrupts it.
#[rustfmt::skip]
const FURNITURE: &[&str] = &[
    "ad", "ads", "advert", "advertisement", "bio", "breadcrumb", "breadcrumbs", "byline", "comment",
    "comments", "consent", "cookie", "cookies", "dateline", "footer", "menu", "modal", "nav",
    "navbar", "navfooter", "navheader", "navigation", "newsletter", "pager", "pagination", "popup",
    "promo", "recommended", "related", "share", "sharing", "sidebar", "signup", "subscribe",
    "tags", "timestamp", "toolbar", "trending",
];

/// Words in the classes of what goes with a picture.
const PICTURE_NOTES: &[&str] = &["caption", "credit", "credits", "gallery", "slideshow"];

/// Classes that style sheets commonly hide, and those of a listing's line numbers.
#[rustfmt::skip]
const UNSEEN: &[&str] = &[
    "gutter", "lineno", "linenos", "screen-reader-text", "sr-only", "visually-hidden",
    "visuallyhidden",
];

/// Whether the element's names suggest a menu, an advertisement, a photo's caption or the like.
///
/// `around` is the size of its parent.
pub fn is_named_aside(element: Element<'_>, size: Size, around: Size) -> bool {
    let is_in_table = matches!(element.name(), "td" | "th" | "tr" | "caption");
    if element.classes().any(|class| UNSEEN.contains(&class)) {
        return !size.has_code || element.name() == "td";
    }
    // Highlighters wrap their listings in classes such as `code-toolbar`.
    if is_in_table || (size.has_code && !is_comments(element)) {
        return false;
    }
    let has_word = |list: &[&str]| {
        let mut all = element.classes().flat_map(words);
        all.any(|word| list.iter().any(|known| word.eq_ignore_ascii_case(known)))
    };
    // Inside a sentence, a class such as `menu` or `comment` only gives a word its looks.
    let stands_alone = is_block(element) || size.text == around.text;
    let has_id = element.name() == "div"
        && (element.attribute("id")).is_some_and(|id| FURNITURE.contains(&id));
    let is_caption = element.name() == "figcaption" || has_word(PICTURE_NOTES);
    (is_caption && !around.has_code_or_table()) || (stands_alone && (has_id || has_word(FURNITURE)))
}

/// Readers' comments may quote code, and still are no part of the article.
fn is_comments(element: Element<'_>) -> bool {
    let mut all = element.classes().flat_map(words);
    all.any(|word| matches!(word, "comment" | "comments"))
        || (element.name() == "div" && element.attribute("id") == Some("comments"))
}

/// The words of a name such as `post-footer` or `shareBar`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    // These name a blog post's subjects, or the page's state.
    let is_state = ["category-", "tag-", "has-", "with-", "no-"]
        .iter()
        .any(|start| name.starts_with(start));
    let mut rest = if is_state { "" } else { name };
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
        let length = (rest.as_bytes().windows(2))
            .position(|pair| {
                !pair[1].is_ascii_alphabetic()
                    || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            })
            .map_or(rest.len(), |last| last + 1);
        let word;
        (word, rest) = rest.split_at(length);
        (!word.is_empty()).then_some(word)
    })
}
