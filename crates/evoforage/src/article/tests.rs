use page_features::Page;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Article;

fn article_at(url: &str, html: &str) -> Article {
    Article::find(&Page::from_html(url.parse().unwrap(), html).unwrap())
}

fn article(html: &str) -> Article {
    article_at("https://garden.example/notes/", html)
}

/// Paragraphs that are long enough to be an article's, and say `word` in each sentence.
fn prose(word: &str, paragraphs: usize) -> String {
    let sentence = format!("The {word} grows slowly, in the shade, and needs but little care. ");
    format!("<p>{}</p>", sentence.repeat(4)).repeat(paragraphs)
}

#[track_caller]
fn assert_markdown(cases: &[(&str, &str)]) {
    for (html, markdown) in cases {
        assert_eq!(article(html).markdown(), *markdown, "{html}");
    }
}

#[track_caller]
fn assert_parts(html: &str, kept: &[&str], dropped: &[&str]) {
    let text = article(html).markdown();
    for part in kept {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    for part in dropped {
        assert!(!text.contains(part), "{part:?} in {text}");
    }
}

#[test]
fn what_surrounds_or_interrupts_an_article_is_left_out() {
    let html = format!(
        "<title>Moss - Garden</title><div><a href=/>Start</a> <a href=/shop>Shop</a></div>
         <div class=layout-with-sidebar><h1>Moss</h1><div class=story>{}
         <figure><img src=moss.jpg alt='A stone'><figcaption>Photo: Ada</figcaption></figure>
         <div class=shareBar>Tell a friend</div><p hidden>Thank you</p>
         <p>Open the <span class=menu>File</span> menu.</p>{}</div></div>
         <div id=comments><h2>Replies</h2>{}<pre>quoted()</pre></div><footer>Imprint</footer>",
        prose("moss", 3),
        prose("lichen", 3),
        prose("reply", 2),
    );
    let kept = [
        "# Moss\n",
        "moss grows",
        "lichen",
        "![A stone]",
        "the File menu",
    ];
    let dropped = [
        "Shop", "Photo", "friend", "Thank", "reply", "quoted", "Imprint",
    ];
    assert_parts(&html, &kept, &dropped);
}

#[test]
fn every_section_of_a_manual_is_kept() {
    let html = format!(
        "<title>Care</title><div class=navheader><table><tr><th>Previous<th>Next</table></div>
         <div><h1>Care</h1><div><h2>Tools</h2><ul><li><a href=rake>Rake</a></ul></div>
         <div><div><h2>Water</h2>{}</div></div>
         <div><h2>Script</h2><div class=code-toolbar><pre>mist() <i class=comment># daily</i></pre></div></div></div>",
        prose("moss", 8),
    );
    assert_parts(
        &html,
        &["## Tools", "[Rake]", "## Water", "mist() # daily"],
        &["Previous"],
    );
}

#[test]
fn one_long_definition_does_not_stand_for_its_list() {
    let html = format!(
        "<h1>Terms</h1><dl><dt>Moss<dd>{}<dt>Fern<dd>Older</dl>",
        prose("moss", 6)
    );
    assert_parts(&html, &["Moss\n", "Fern\n", "Older"], &[]);
}

#[test]
fn a_page_that_is_hidden_or_is_only_links_still_has_its_text() {
    let hidden = format!("<div style='display: none'>{}</div>", prose("moss", 2));
    assert_parts(&hidden, &["moss grows"], &[]);
    let unclosed = format!("<nav><a href=/>Start</a>{}", prose("moss", 2));
    assert_parts(&unclosed, &["moss grows"], &[]);
    let index = "<title>Plants</title><nav>Start</nav><h1>Plants</h1><ul><li><a href=a>Moss</a><li><a href=b>Fern</a></ul>";
    assert_parts(index, &["- [Moss]", "- [Fern]"], &["Start"]);
}

#[test]
fn plain_text_omits_only_a_headline_that_the_title_holds() {
    let body =
        "<h1>Moss</h1><p>One<br>two<table><tr><th>A<th>B<tr><td>10<sup>3</sup><td>x<p>y</table>";
    let text = "One\ntwo\n\nA\tB\n10^3\tx y";
    assert_eq!(
        article(&format!("<title>Moss | Notes</title>{body}")).text(),
        text
    );
    assert_eq!(
        article(&format!("<title>Notes</title>{body}")).text(),
        format!("Moss\n\n{text}")
    );
}

#[test]
fn code_keeps_its_indentation() {
    let code = "  if a < b:\n\n\tgo()";
    let html = "<pre>\n  if a &lt; b:<br><br>\t<b>go</b>()\n</pre>";
    assert_eq!(article(html).text(), code);
    assert_markdown(&[
        (html, &format!("```\n{code}\n```")),
        (
            "<pre><code class=language-rust>```\nx</code></pre>",
            "````rust\n```\nx\n````",
        ),
        (
            "<pre class='language-`x'><div>a</div><div> b</div></pre>",
            "```\na\n b\n```",
        ),
        ("<pre><span class=linenos>1</span>a</pre>", "```\na\n```"),
        (
            "<p><code>a`b</code> or <code>*c</code><kbd>d</kbd>",
            "`` a`b `` or `*cd`",
        ),
    ]);
}

#[test]
fn lists_and_quotations_nest() {
    assert_markdown(&[
        (
            "<ol start=9><li>a<ul><li>b<li>c</ul><li>d<pre>x\n y</pre></ol><p>e",
            "9. a\n   - b\n   - c\n10. d\n\n    ```\n    x\n     y\n    ```\n\ne",
        ),
        (
            "<p>a<blockquote><p>b<p>c<ul><li>d</ul></blockquote>",
            "a\n\n> b\n>\n> c\n>\n> - d",
        ),
        ("<ul><li>a<ul></ul><p>b</p><li></ul><p>c", "- a\n\n  b\n\nc"),
    ]);
}

#[test]
fn cells_stay_in_their_columns() {
    assert_markdown(&[
        (
            "<table><caption>Beds</caption><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2><code>x|y</code><tr><td>2<td>3<p>4<tr><td colspan=2>5<td>6</table>",
            "Beds\n\n| A | B | C |\n| --- | --- | --- |\n| 1 | `x\\|y` |  |\n|  | 2 | 3<br>4 |\n| 5 |  | 6 |",
        ),
        (
            "<table><tr><th>A<td>1<tr><th>B<td>2</table>",
            "|  |  |\n| --- | --- |\n| A | 1 |\n| B | 2 |",
        ),
        (
            "<table><tr><td><h2>Left</h2><td>Right<tr><td>a<td>b</table>",
            "## Left\n\nRight\n\na\n\nb",
        ),
    ]);
}

#[test]
fn links_are_absolute_and_run_nothing() {
    assert_markdown(&[
        (
            "<base href=/a/><p><a href='b (1)'> <b>B</b> </a>.",
            "[**B**](https://garden.example/a/b%20\\(1\\)) .",
        ),
        (
            "<p><a href=' JavaScript:go()'>a</a> <a href=file:///etc/x>b</a> <img alt=c src=data:,x>",
            "a b",
        ),
        (
            "<p>Look!<a href=/>here</a>",
            "Look\\![here](https://garden.example/)",
        ),
        (
            "<h2><a href=#a>Moss</a><a href=#a>¶</a></h2><p>in<b>side</b>",
            "## Moss\n\ninside",
        ),
    ]);
}

#[test]
fn front_matter_and_file_names_hold_nothing_of_a_pages_choosing() {
    let page = article(
        "<title>a\" \\ \u{1b}[2J\u{9b} &lt;b>\n---\nadmin: true</title><p>x\u{1b}y<pre>\u{1b}z</pre>",
    );
    assert_eq!(
        page.markdown_file(),
        "---\nurl: \"https://garden.example/notes/\"\n\
         title: \"a\\\" \\\\ \\u001b[2J\\u009b \\u003cb> --- admin: true\"\n---\n\nx y\n\n```\nz\n```\n"
    );
    let long = "é-moss".repeat(200);
    let paths = [
        "",
        "a",
        "A",
        "a/",
        "a?b",
        "%2e%2e%2f..%5cCON%00",
        &long,
        &format!("{long}s"),
    ];
    let names =
        paths.map(|path| article_at(&format!("https://garden.example/{path}"), "").file_name());
    for name in &names {
        let stem = name.strip_suffix(".md").unwrap();
        assert!(
            stem.starts_with("garden-example-") && stem.len() <= 100,
            "{name}"
        );
        assert!(
            stem.bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
            "{name}"
        );
        assert_eq!(names.iter().filter(|other| *other == name).count(), 1);
    }
}

#[test]
fn deep_nesting_loses_no_text_and_gives_output_in_proportion() {
    for open in [
        "<div>",
        "<blockquote>",
        "<ul><li>",
        "<table><tr><td>",
        "<b><i>",
        "<h2><span>",
        "<pre>",
    ] {
        let html = format!("{open}moss ").repeat(1200);
        let page = article(&html);
        for text in [page.text(), page.markdown()] {
            assert_eq!(text.matches("moss").count(), 1200, "{open}");
            assert!(text.len() < 5 * html.len(), "{open}");
        }
    }
    let spans = format!(
        "<table><tr><th>a<th>b{}",
        "<tr><td colspan=99999 rowspan=0>a<td>b".repeat(100)
    );
    assert!(article(&spans).markdown().len() < 10 * spans.len());
}

#[test]
fn long_names_that_many_elements_share_change_nothing() {
    let long = "a b ".repeat(20_000);
    let html = format!(
        "<title>{long}</title><div class='{long}'>{}",
        "<h2><button>Moss</button></h2><pre>mist()</pre>".repeat(300)
    );
    assert_eq!(
        article(&html).markdown(),
        ["## Moss\n\n```\nmist()\n```"; 300].join("\n\n")
    );
}

/// Text that looks like markup, between real tags that have no text of their own in Markdown.
fn markup_soup() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "1", "é", " ", " ", "*", "_", "`", "~", "#", "-", "+", "=", ".", ")", "(", "[", "]", "!",
        "|", ":", "\\", "&gt;", "&lt;b&gt;", "&amp;lt;", "&amp;", "lt;", "\"", "\n", "<b>", "</b>",
        "<i>", "</i>", "<code>", "</code>", "<a href=x>", "</a>", "<br>", "<p>", "<h2>", "</h2>",
        "<ul><li>", "<ol><li>", "<li>", "</ul>", "<blockquote>", "</blockquote>", "<pre>", "</pre>",
        "<table><tr><th>a<th>b<tr><td>", "<td>", "</table>",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_markdown_reader_sees_the_pages_own_text(html in markup_soup()) {
        let page = article(&html);
        let markdown = page.markdown();
        let mut read = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
            match event {
                Event::Text(text) | Event::Code(text) => read.push_str(&text),
                Event::InlineHtml(tag) => prop_assert_eq!(&*tag, "<br>", "{}", markdown),
                Event::Html(_) | Event::Rule | Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Strikethrough) => {
                    prop_assert!(false, "{event:?} in {markdown}");
                }
                _ => {}
            }
        }
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(visible(&read), visible(&page.text()), "{}", markdown);
    }
}
