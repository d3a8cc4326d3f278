use page_features::{
    Analysis, Analyzer, FeatureExtractor, Features, Group, Language, Page, StandardExtractor,
    TermList, Url, Word,
};
use proptest::prelude::*;

use crate::{page, seeded};

fn features_of(page: &Page) -> Features {
    let mut features = Features::new();
    StandardExtractor::default().page_features(page, &mut features);
    features
}

fn at(url: &str, html: &str) -> Features {
    features_of(&Page::from_html(Url::parse(url).unwrap(), html).unwrap())
}

fn listed(features: &Features) -> Vec<(&'static str, String, u32)> {
    features
        .iter()
        .map(|feature| {
            (
                feature.group().name(),
                feature.name().to_owned(),
                feature.count(),
            )
        })
        .collect()
}

#[test]
fn stems_and_stop_words_follow_the_language() {
    let terms = |language, text| Analyzer::new(language).terms(text);
    assert_eq!(
        terms(Language::English, "The courses in RESEARCH"),
        ["cours", "research"]
    );
    assert_eq!(terms(Language::German, "die Häuser"), ["haus"]);
    assert_eq!(terms(Language::English, "die Häuser"), ["die", "häuser"]);
    assert_eq!(terms(Language::None, "The courses"), ["the", "courses"]);
    assert_eq!(terms(Language::Russian, "и книгами"), ["книг"]);
}

#[test]
fn languages_parse_from_names_and_codes() {
    assert_eq!("DE".parse::<Language>().unwrap(), Language::German);
    assert_eq!(
        "Turkish".parse::<Language>().unwrap().to_string(),
        "turkish"
    );
    let message = "klingon".parse::<Language>().unwrap_err().to_string();
    assert!(message.contains("klingon") && message.contains("swedish"));
}

#[test]
fn marks_and_soft_hyphens_stay_inside_words() {
    let terms = |text| Analyzer::new(Language::None).terms(text);
    assert_eq!(
        terms("de\u{AD}part हिन्दी ＡＢ１ x—y"),
        ["depart", "हिन्दी", "ab1", "x", "y"]
    );
}

#[test]
fn words_count_in_each_of_their_zones() {
    let features = features_of(&page(
        "<title>Owls</title><meta name=keywords content=birds><img alt=feather>\
         <h1>Night <b>hunt</b>ers</h1><ul><li><a href=x>Owl</a></ul><nav>Imprint</nav><script>code</script>",
    ));
    let expected = [
        ("title", "owl"),
        ("meta", "bird"),
        ("img", "feather"),
        ("header", "hunter"),
        ("bold", "hunter"),
        ("list", "owl"),
        ("anchor", "owl"),
        ("navigation", "imprint"),
        ("first-words", "night"),
        ("pairs", "night hunter"),
    ];
    for (group, name) in expected {
        assert_eq!(features.count(group, name), 1, "{group}:{name}");
    }
    assert_eq!(features.count("text", "owl"), 2);
    assert_eq!(
        features.count("text", "imprint") + features.count("text", "code"),
        0
    );
    assert_eq!(features.count("bold", "night"), 0);
}

#[test]
fn text_without_spaces_yields_characters_and_their_pairs() {
    let features = features_of(&page("<h1>情報科学の教授。講義</h1>"));
    for name in ["教", "教授", "科学"] {
        assert_eq!(features.count("text", name), 1, "{name}");
        assert_eq!(features.count("header", name), 1, "{name}");
    }
    assert_eq!(features.count("text", "授講"), 0);
}

#[test]
fn shapes_generalise_over_numbers_and_names() {
    let features = features_of(&page("<title>Ada McQuill</title>CS101 or EE205"));
    assert_eq!(features.count("shapes", "A000"), 2);
    assert_eq!(features.count("title-shapes", "title is Aa AaAa"), 1);
}

#[test]
fn the_host_plays_no_part_even_at_the_head_of_a_mirror_path() {
    let html = "<title>Ada Quill</title><a href='talks/'>Talks</a> quill@example.org";
    let first = at("https://www.example.org/people/~quill/", html);
    for url in [
        "http://127.0.0.1:8400/people/%7Equill/",
        "http://127.0.0.1/www.example.org/people/~quill/",
    ] {
        assert_eq!(listed(&at(url, html)), listed(&first), "{url}");
    }
    assert_eq!(first.count("url", "people"), 1);
    assert_eq!(first.count("links", "child"), 1);
    assert_eq!(first.count("url-echo", "name in title"), 1);
    assert_eq!(first.count("url-echo", "name in e-mail address"), 1);
}

#[test]
fn a_local_file_says_nothing_of_its_path() {
    let html = "<title>faculty</title><a href='/faculty/a.html'>a</a><a href='b.html'>b</a>";
    let features = at("file:///faculty/a.html", html);
    assert!(
        features
            .iter()
            .all(|feature| !feature.group().name().starts_with("url"))
    );
    assert_eq!(listed(&features), listed(&at("file:///x/y/b.html", html)));
}

#[test]
fn a_saved_page_is_read_with_what_it_declares_of_itself() {
    let features = at(
        "file:///a.html",
        r#"<link rel=canonical href="https://example.org/sport/2031/final"><meta property=og:type content=Article>
           <script type="application/ld+json">{"@type": ["NewsArticle"], "articleSection":"Sport"}</script>"#,
    );
    assert_eq!(features.count("url", "sport"), 1);
    for name in [
        "meta og:type=article",
        "@type=newsarticle",
        "articleSection=sport",
    ] {
        assert_eq!(features.count("markup", name), 1, "{name}");
    }
    assert_eq!(features.count("text", "sport"), 0);
}

#[test]
fn a_link_has_its_anchor_its_surroundings_and_its_target() {
    let page = page("<h2>Staff</h2><p>Meet <a href='/people/quill/'>Professor Quill</a> today");
    let extractor = StandardExtractor::default().term_lists(&TermList::academic());
    let mut features = Features::new();
    extractor.link_features(&page, &page.links().next().unwrap(), &mut features);
    let expected = [
        ("link-anchor", "professor quill"),
        ("link-before", "meet"),
        ("link-after", "today"),
        ("link-heading", "staff"),
        ("link-shapes", "name in anchor"),
        ("url", "people"),
        ("url-shape", "ends in folder"),
        ("terms", "anchor-designation"),
    ];
    for (group, name) in expected {
        assert!(features.count(group, name) > 0, "{group}:{name}");
    }
}

#[test]
fn zones_and_analysis_can_be_ones_own() {
    struct WholeText;
    impl Analysis for WholeText {
        fn for_each_word(&self, text: &str, mut visit: impl FnMut(Word<'_>)) {
            visit(Word::new(0, text, text, false));
        }
    }
    let extractor = StandardExtractor::new(WholeText).zone("quote", |page| {
        page.elements()
            .filter(|element| element.name() == "q")
            .map(|element| element.text())
            .collect()
    });
    let mut features = Features::new();
    extractor.page_features(&page("He said <q>Not Today</q>"), &mut features);
    assert_eq!(features.count("quote", "Not Today"), 1);
}

#[test]
fn a_vector_stops_growing_at_its_limits() {
    let mut features = Features::new();
    features.add(Group::new("g"), &"x".repeat(Features::MAX_NAME_BYTES + 1));
    assert!(features.is_empty());
    for number in 0..Features::MAX_LEN + 10 {
        features.add(Group::new("g"), &number.to_string());
    }
    assert_eq!(features.len(), Features::MAX_LEN);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn remembered_stems_are_those_of_the_stemmer(words in prop::collection::vec("[a-zé]{1,12}(ing|ies|ational|ly)?", 1..30)) {
        let stemmer = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English);
        let stop_words = stop_words::get("en");
        let kept = words.iter().chain(&words).filter(|word| !stop_words.contains(&word.as_str()));
        let expected: Vec<_> = kept.map(|word| stemmer.stem(word)).collect();
        let text = format!("{0}, {0}", words.join(" ").to_uppercase());
        prop_assert_eq!(Analyzer::default().terms(&text), expected);
    }

    #[test]
    fn words_are_the_runs_of_letters_and_digits(text in "([ -~]|[a-zA-Z0-9é]{1,20}|[\u{10}\n—]){0,20}") {
        let runs = text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
        prop_assert_eq!(Analyzer::new(Language::None).terms(&text), runs.map(str::to_lowercase).collect::<Vec<_>>());
    }

    #[test]
    fn any_text_and_path_yield_features(
        path in "(\\PC|[/.~%?]){0,30}",
        html in "(\\PC{0,8}|<b>|</b>|<h1>|<title>|</title>|<a href=[a-z/é]{0,5}>|[İßẞ@教授ー]){0,30}",
        language in prop::sample::select(vec![Language::English, Language::Turkish, Language::Greek, Language::Arabic, Language::Tamil]),
    ) {
        let url = Url::parse(&format!("http://example.org/{path}")).unwrap();
        if let Ok(page) = Page::from_html(url, html) {
            let extractor = StandardExtractor::new(Analyzer::new(language)).term_lists(&TermList::academic());
            let mut features = Features::new();
            extractor.page_features(&page, &mut features);
            page.links().for_each(|link| extractor.link_features(&page, &link, &mut features));
            let mut nameless = Features::without_names();
            extractor.page_features(&page, &mut nameless);
            page.links().for_each(|link| extractor.link_features(&page, &link, &mut nameless));
            let keyed = |features: &Features| features.iter().map(|feature| (feature.key(), feature.count())).collect::<Vec<_>>();
            prop_assert_eq!(keyed(&nameless), keyed(&features));
            for feature in features.iter() {
                prop_assert_eq!(features.count(feature.group().name(), feature.name()), feature.count());
            }
        }
    }
}
