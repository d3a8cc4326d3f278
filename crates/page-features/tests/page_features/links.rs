use page_features::{Directives, LinkKind, Page, Zone};

use crate::{page, url};

fn targets(page: &Page) -> Vec<&str> {
    page.links().map(|link| link.url().as_str()).collect()
}

#[test]
fn links_resolve_against_the_first_base_wherever_it_stands() {
    let page = page(
        "<a href=' x?a=1&amp;b=2#f '>x</a><base href='../b/'><base href=/c/>\
         <a href='http://['>bad</a><a href=mailto:a@example.org>m</a><link rel=Canonical href=y>\
         <!-- <a href=no> --><template><a href=no></template>",
    );
    assert_eq!(
        targets(&page),
        ["https://example.org/b/x?a=1&b=2#f", "mailto:a@example.org"]
    );
    assert_eq!(page.links().last().unwrap().anchor(), "m");
    assert_eq!(
        page.canonical().unwrap().as_str(),
        "https://example.org/b/y"
    );
}

#[test]
fn a_query_is_encoded_in_the_charset_of_the_page() {
    let page = Page::parse(url(), b"<meta charset=latin1><a href='/\xe9?q=\xe9'>", None).unwrap();
    assert_eq!(targets(&page), ["https://example.org/%C3%A9?q=%E9"]);
}

#[test]
fn frames_maps_and_refreshes_are_links() {
    let page = page(
        "<meta http-equiv=Refresh content=\"0; URL='r?a=b'\"><meta http-equiv=refresh content=30>\
         <link rel=next href=n><link rel=stylesheet href=s><frame src=f><iframe src=i></iframe>\
         <area href=m alt=Map>",
    );
    use LinkKind::*;
    let kinds: Vec<_> = page.links().map(|link| link.kind()).collect();
    assert_eq!(kinds, [Refresh, Next, Frame, Frame, Area]);
    assert_eq!(
        page.refresh().unwrap().as_str(),
        "https://example.org/a/r?a=b"
    );
    assert_eq!(page.links().last().unwrap().anchor(), "Map");
}

#[test]
fn a_link_knows_its_context() {
    let page = page(
        "<h2>Staff</h2><ul><li>Dr <a href=a rel='ugc NoFollow'>Ada <b>Quill</b></a>, dean\
         <li><a href=b title=t><img alt=Portrait></a></ul>",
    );
    let links: Vec<_> = page.links().collect();
    let ada = links[0];
    assert_eq!(
        (ada.before(), ada.anchor(), ada.after()),
        ("Staff\nDr", "Ada Quill", ", dean")
    );
    assert_eq!(ada.heading(), "Staff");
    assert!(ada.nofollow() && ada.zones().contains(Zone::List));
    assert_eq!(
        (links[1].anchor(), links[1].nofollow()),
        ("Portrait", false)
    );
}

#[test]
fn siblings_share_a_group() {
    let row = "<tr><td><a href=p>p</a><td><a href=e>e</a>";
    let card = "<div class='card x'><h3><a href=c>c</a></h3></div>";
    let page = page(&format!(
        "<ul><li><a href=1>1</a><li><b><a href=2>2</a></b></ul><ul><li><a href=3>3</a></ul>\
         <table>{row}{row}</table>{card}{card}"
    ));
    let groups: Vec<_> = page.links().map(|link| link.group()).collect();
    assert_eq!(groups, [0, 0, 1, 2, 3, 2, 3, 4, 4]);
}

#[test]
fn robots_directives() {
    let says = |robots: Directives| (robots.noindex(), robots.nofollow());
    assert_eq!(
        says(page("<meta name=ROBOTS content='NoIndex,follow'>").directives()),
        (true, false)
    );
    assert_eq!(
        says(page("<meta name=robots content=none>").directives()),
        (true, true)
    );
    assert_eq!(
        says(page("<meta name=otherbot content=none>").directives()),
        (false, false)
    );
    assert_eq!(
        says(Directives::parse("max-image-preview: none, nofollow")),
        (false, true)
    );
}
