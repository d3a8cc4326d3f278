use page_features::{Error, Page, Zone};

use crate::{page, url};

#[test]
fn visible_text() {
    for (html, text) in [
        ("<p>one</p><p>two</p>", "one\ntwo"),
        ("<b>Pro</b>fes<span>sor</span> X", "Professor X"),
        ("<table><tr><td>a<td>b<tr><th>c</table>d", "a\nb\nc\nd"),
        ("a<br>b<br> <br><br>c<hr>d", "a\nb\n\nc\n\nd"),
        ("  a \r\n\t b&nbsp; c ", "a b c"),
        (
            "a<script>if (1<2) '</p>'</script><style>p{}</style><!-- c -->b",
            "ab",
        ),
        (
            "<title>T</title><template><p>t</template><textarea>u</textarea>v",
            "v",
        ),
        (
            "<script><!-- document.write('<script>x</script>') --></script>y",
            "y",
        ),
        ("<pre>a  b\r\n\r\nc</pre>d\ne", "a b\n\nc\nd e"),
        (
            "R&amp;D &#64; caf&eacute; hy&shy;phen &bogus; 1 < 2",
            "R&D @ café hyphen &bogus; 1 < 2",
        ),
        (
            "a<img src=x>b<button>c</button><button>d</button>",
            "a b c d",
        ),
        ("<svg><title>icon</title><path/></svg>x", "x"),
        ("<script src='x.js'/>after", "after"),
        ("日本<b>語</b>", "日本語"),
    ] {
        assert_eq!(page(html).text(), text, "{html}");
    }
}

#[test]
fn text_by_zone() {
    let page = page(
        "<title> The\ntitle </title><meta name=Keywords content='k, w'>\
         <meta name=viewport content=wide><h2>Head</h2><h5>small</h5>\
         <p>One <strong>two <a href=x>three</a></strong> <a name=n>four</a><p>five\
         <ul><li>item <img alt=pic></ul><table><td>cell</table><nav>menu</nav>",
    );
    for (zone, text) in [
        (Zone::Title, "The title"),
        (Zone::Meta, "k, w"),
        (Zone::Header, "Head"),
        (Zone::Paragraph, "One two three four\nfive"),
        (Zone::Bold, "two three"),
        (Zone::Anchor, "three"),
        (Zone::List, "item"),
        (Zone::Img, "pic"),
        (Zone::Table, "cell"),
        (Zone::Navigation, "menu"),
    ] {
        assert_eq!(page.zone_text(zone).collect::<Vec<_>>(), [text], "{zone}");
        assert_eq!(zone.name().parse::<Zone>().unwrap(), zone);
    }
}

#[test]
fn misnested_tags_end_their_zones() {
    let page = page("<b><p>one</b> two</p>three<h1>four</h2>five");
    let zone = |zone| page.zone_text(zone).collect::<Vec<_>>();
    assert_eq!(zone(Zone::Bold), ["one"]);
    assert_eq!(zone(Zone::Paragraph), ["one two"]);
    assert_eq!(zone(Zone::Header), ["four"]);
}

#[test]
fn the_declared_charset_is_used() {
    let text = |bytes: &[u8], header| Page::parse(url(), bytes, header).unwrap().text().to_owned();
    assert_eq!(text(b"<meta charset=latin1>caf\xe9", None), "café");
    let equiv = b"<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>\x93\xfa";
    assert_eq!(text(equiv, Some("text/html")), "日");
    let header = Some("text/html; Charset=\"windows-1251\"");
    assert_eq!(text(b"<meta charset=utf-8>\xe4\xe0", header), "да");
    assert_eq!(text(b"\xff\xfeh\0i\0", header), "hi");
    assert_eq!(text("é".as_bytes(), None), "é");
    assert_eq!(text(b"<b>a\nb", Some("text/plain")), "<b>a\nb");
}

#[test]
fn a_meta_after_long_scripts_decodes_what_is_not_utf_8() {
    let head = format!(
        "<script>{}'<meta charset=koi8-r>'</script>",
        " ".repeat(2000)
    );
    let text = |rest: &[u8], header| {
        let bytes = [head.as_bytes(), rest].concat();
        Page::parse(url(), &bytes, header)
            .unwrap()
            .text()
            .to_owned()
    };
    assert_eq!(text(b"<meta charset=latin1>caf\xe9", None), "café");
    assert_eq!(text("<meta charset=latin1>café".as_bytes(), None), "café");
    assert_eq!(text(b"caf\xe9", None), "caf\u{FFFD}");
    let header = Some("text/html; charset=utf-8");
    assert_eq!(text(b"<meta charset=latin1>caf\xe9", header), "caf\u{FFFD}");
}

#[test]
fn landmark_roles_are_navigation() {
    let page = page("<div role=navigation><ul><li>menu</ul></div><div role=main>story</div>");
    assert_eq!(
        page.zone_text(Zone::Navigation).collect::<Vec<_>>(),
        ["menu"]
    );
}

#[test]
fn what_is_no_page_is_refused() {
    let parse = |bytes: &[u8]| Page::parse(url(), bytes, None);
    assert!(matches!(
        parse(b"\x89PNG\r\n\x1a\n\0\0"),
        Err(Error::NotText)
    ));
    assert!(matches!(
        parse(&vec![b'a'; Page::MAX_BYTES + 1]),
        Err(Error::TooLarge)
    ));
    let links = format!(
        "<base href=/{}/>{}",
        "x".repeat(100_000),
        "<a href=y>".repeat(1_000)
    );
    assert!(matches!(parse(links.as_bytes()), Err(Error::TooManyLinks)));
}

#[test]
fn deep_nesting_loses_nothing() {
    let html = "<div>".repeat(100_000) + "deep <a href=x>link</a><form><input name=q>";
    let page = page(&html);
    assert_eq!(page.text(), "deep link");
    assert_eq!(page.links().len(), 1);
    assert_eq!(page.forms()[0].fields().len(), 1);
    assert_eq!(page.blocks().len(), Page::MAX_DEPTH);
}

#[test]
fn only_pages_that_scripts_fill_need_rendering() {
    let prose = format!("<p>{}</p>", "Plain words of a static page. ".repeat(20));
    for (html, needs) in [
        (
            "<div id=app></div><script src=app.js></script>".to_owned(),
            true,
        ),
        (
            format!("{prose}<ul></ul><script src=list.js></script>"),
            true,
        ),
        (
            format!("{prose}<script>fetch('/a').then(r => b.innerHTML = r)</script>"),
            true,
        ),
        (
            format!("{prose}<div id=out>Loading…</div><script>$('#out').html(rows)</script>"),
            true,
        ),
        ("<div id=app></div>".to_owned(), false),
        (
            "<p>Hi<script type=application/ld+json>{}</script>".to_owned(),
            false,
        ),
        ("<p>Hi<script>track('view')</script>".to_owned(), false),
        (format!("{prose}<script src=menu.js></script>"), false),
    ] {
        assert_eq!(page(&html).needs_rendering(), needs, "{html}");
    }
}

#[test]
fn stray_nul_bytes_do_not_make_a_page_binary() {
    let padding = [vec![0; 600], b"<p>Room 4".to_vec()].concat();
    for bytes in [
        &b"<!doctype html>\0\0<p>Ro\0om 4"[..],
        b"\0\n<p>Room 4",
        &padding,
    ] {
        assert_eq!(Page::parse(url(), bytes, None).unwrap().text(), "Room 4");
    }
}

#[test]
fn a_declarative_shadow_root_is_visible_and_a_template_within_it_is_not() {
    let html = "<x-a><template shadowrootmode=OPEN><p>one<template>no</template><p>two</template></x-a>\
                <template><template shadowrootmode=open>no</template>no</template><p>three";
    assert_eq!(page(html).text(), "one\ntwo\nthree");
}

#[test]
fn bytes_that_the_charset_lacks_are_reported() {
    let is_reported = |bytes: &[u8], content_type| {
        let page = Page::parse(url(), bytes, content_type).unwrap();
        page.has_undecodable_bytes()
    };
    assert!(is_reported(b"<p>Zo\xeb M", None));
    assert!(!is_reported(
        b"<p>Zo\xeb M",
        Some("text/html; charset=latin1")
    ));
    assert!(!is_reported("<p>Zoë \u{fffd}".as_bytes(), None));
}
