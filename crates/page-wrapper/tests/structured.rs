//! JSON-LD, microdata and Open Graph data, read with no wrapper.

use page_wrapper::Html;
use page_wrapper::structured::{Omission, Structured};
use serde_json::{Value, json};

fn read(html: &str) -> Structured {
    let url = "https://shop.example/books/moss".parse().unwrap();
    Structured::read(Html::new(html).url(&url)).unwrap()
}

fn script(json: &str) -> String {
    format!("<script type='Application/LD+JSON; charset=utf-8'>{json}</script>")
}

fn microdata(html: &str) -> Value {
    json!(read(html).microdata())
}

#[test]
fn valid_json_ld_keeps_its_values_and_their_types() {
    let book = json!({
        "@graph": [{"price": 8.5, "sold": false, "isbn": null, "rows": [[1], [-2]]}],
        "text": "a, ] // b /* c */ <!-- \\' \" \n é &amp; ]]>",
    });
    let html = script(&book.to_string()) + &script(r#"[{"a": "\u00e9"}, {"b": 2}]"#) + &script(" ");
    let data = read(&(html + r#"<script>{"c": 3}</script>"#));
    assert_eq!(data.json_ld(), [book, json!({"a": "é"}), json!({"b": 2})]);
    assert_eq!(data.omissions(), []);
}

#[test]
fn the_common_faults_of_json_ld_are_mended() {
    for (written, meant) in [
        ("{\"a\": \"x\n\ty\"}", json!([{"a": "x\n\ty"}])),
        (r#"{"a": [1,, 2, ], /* none */ };"#, json!([{"a": [1, 2]}])),
        (
            r#"{"a": "it\'s C:\users"}"#,
            json!([{"a": "it's C:\\users"}]),
        ),
        ("//<![CDATA[\n{\"a\": 1} // one\n//]]>", json!([{"a": 1}])),
        (r#"<![CDATA[[{"a": [1]}]]]>"#, json!([{"a": [1]}])),
        (
            r#"<!-- {"a": 1}, {"b": 2} -->"#,
            json!([{"a": 1}, {"b": 2}]),
        ),
    ] {
        let data = read(&script(written));
        assert_eq!(
            (json!(data.json_ld()), data.omissions()),
            (meant, &[][..]),
            "{written}"
        );
    }
}

#[test]
fn a_broken_script_is_named_and_the_others_are_read() {
    for broken in [r#"{"a": "5" nails"}"#, r#"{"a": "#, &"[".repeat(100_000)] {
        let data = read(&(script(r#"{"b": 1}"#) + &script(broken) + &script(r#"{"c": 2}"#)));
        assert_eq!(data.json_ld(), [json!({"b": 1}), json!({"c": 2})]);
        assert!(matches!(
            data.omissions(),
            [Omission::JsonLd { script: 2, .. }]
        ));
    }
}

#[test]
fn each_kind_of_element_gives_its_value() {
    let html = "<base href=/shelf/><div itemscope itemtype='https://schema.org/Book x' itemid=7>
        <h1 itemprop='name title name'> Moss <i>Gardens</i><script>x()</script></h1>
        <img itemprop=image src=a.jpg><a itemprop=image href=/b.jpg>large</a>
        <time itemprop=date datetime=2020-01-02>then</time><time itemprop=date>2021</time>
        <data itemprop=code value=9>nine</data><div itemprop=about><p>One<p>Two</div>
        <div itemprop=offers itemscope><span itemprop=price content=8.00>£8</span></div></div>";
    let properties = json!({
        "name": ["Moss Gardens"], "title": ["Moss Gardens"], "code": ["9"], "about": ["One\nTwo"],
        "image": ["https://shop.example/shelf/a.jpg", "https://shop.example/b.jpg"],
        "date": ["2020-01-02", "2021"], "offers": [{"properties": {"price": ["8.00"]}}],
    });
    let (types, id) = (
        ["https://schema.org/Book", "x"],
        "https://shop.example/shelf/7",
    );
    assert_eq!(
        microdata(html),
        json!([{"type": types, "id": id, "properties": properties}])
    );
}

#[test]
fn items_share_properties_by_reference_and_none_is_lost() {
    let html = "<p id=by itemprop=by itemscope><b itemprop=name>Ada</b></p>
        <div itemscope itemref='by by none'><p itemscope><b itemprop=inner>1</b></p></div>
        <div itemprop=stray itemscope itemref=by></div>";
    let by = json!({"properties": {"by": [{"properties": {"name": ["Ada"]}}]}});
    assert_eq!(
        microdata(html),
        json!([by, {"properties": {"inner": ["1"]}}, by])
    );

    let circle =
        "<p id=a itemprop=a itemscope itemref=b></p><p id=b itemprop=b itemscope itemref=a></p>";
    assert_eq!(
        microdata(circle),
        json!([{"properties": {"b": [{"properties": {}}]}}])
    );
}

#[test]
fn microdata_that_would_explode_is_cut_and_says_so() {
    let doubling: String = (0..31)
        .map(|n| {
            format!(
                "<p id=i{n} itemprop='a b' itemscope itemref=i{}></p>",
                n + 1
            )
        })
        .collect();
    let deep = "<div itemprop=a itemscope>".repeat(2000);
    let repeated = format!(
        "<div itemscope>{}{}",
        "<div itemprop=a>".repeat(200),
        "moss ".repeat(20_000)
    );
    for html in [doubling, deep, repeated] {
        let data = read(&html);
        assert_eq!(data.omissions(), [Omission::Microdata]);
        let written = serde_json::to_string(&data).unwrap();
        assert!(written.len() < 16 * html.len() + (1 << 20));
        assert!(serde_json::from_str::<Value>(&written).unwrap()["microdata"][0].is_object());
    }
}

#[test]
fn open_graph_keeps_every_value_of_its_own_properties() {
    let data = read(
        "<meta property=og:image content=a.jpg><meta name=OG:Title content=' Moss &amp; fern '>
         <meta name=description content=x><meta name=twitter:card content=x><meta property=og:url content=''>
         <body><meta property=og:image content=b.jpg><meta property=product:price:amount content=8>",
    );
    let wanted = json!({"og:image": ["a.jpg", "b.jpg"], "og:title": ["Moss & fern"], "product:price:amount": ["8"]});
    assert_eq!(json!(data.open_graph()), wanted);
    assert!(!data.is_empty() && read("<p>Moss").is_empty());
}
