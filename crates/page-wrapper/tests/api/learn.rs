use page_wrapper::{Error, Example, Html, Learner};

use crate::{PEOPLE, examples, fixture, learn, people, table};

#[test]
fn every_kind_of_record_is_learned_from_two_rows() {
    let wanted: Vec<String> = PEOPLE
        .iter()
        .map(|(name, phone, topic)| format!("{name}/{phone}/{topic}"))
        .collect();
    for (before, each) in [
        (
            "<table><tr><th>Name<th>Phone<th>Topic",
            "<tr><td>NAME<td>PHONE<td>TOPIC",
        ),
        (
            "<table>",
            "<tr><td class=who>NAME<td>PHONE<tr><td colspan=2><i>TOPIC</i>",
        ),
        ("<dl>", "<dt>NAME<dd>PHONE<dd><em>TOPIC</em>"),
        ("<main>", "<h3>NAME</h3><p class=tel>PHONE</p><p>TOPIC</p>"),
        ("<p>", "<b>NAME</b> <tt>PHONE</tt> <i>TOPIC</i><br>"),
        (
            "<div>",
            "<div class=card><h3>NAME</h3><div>PHONE</div><div>TOPIC</div>",
        ),
        (
            "<ul>",
            "<li data-name='NAME'><span>Call PHONE today</span><img alt='TOPIC'>",
        ),
        ("<ul>", "<li>NAME<br>PHONE<br>TOPIC"),
    ] {
        let page = format!(
            "<nav><a href=/>Home</a></nav><h1>People</h1>{before}{}",
            people(each)
        );
        let wrapper = learn(
            &[&page],
            &examples("name/phone/topic", &[(0, &wanted[0]), (0, &wanted[1])]),
        );
        assert_eq!(
            table(&wrapper, &page),
            wanted,
            "{each}: {}",
            wrapper.to_json()
        );
    }
}

#[test]
fn a_value_may_stand_above_its_records() {
    let day = |day: &str, events: &[(&str, &str)]| {
        let events: String = events
            .iter()
            .map(|(time, name)| format!("<li><time>{time}</time> <b>{name}</b>"))
            .collect();
        format!("<h2>{day}</h2><ul>{events}</ul>")
    };
    let page = day("Monday", &[("9:00", "Yoga"), ("11:30", "Chess")])
        + &day("Tuesday", &[("10:00", "Choir")])
        + &day("Friday", &[("8:15", "Run"), ("19:00", "Quiz")]);
    let wrapper = learn(
        &[&page],
        &examples(
            "day/time/name",
            &[
                (0, "Monday/9:00/Yoga"),
                (0, "Monday/11:30/Chess"),
                (0, "Tuesday/10:00/Choir"),
            ],
        ),
    );
    assert_eq!(
        table(&wrapper, &page)[3..],
        ["Friday/8:15/Run", "Friday/19:00/Quiz"]
    );
}

#[test]
fn a_record_without_the_labelled_value_gets_none() {
    let card = |(index, (name, phone, topic)): (usize, &(&str, &str, &str))| {
        let topic = if index < 3 {
            format!("<strong>Works on</strong><p>{topic}</p>")
        } else {
            String::new()
        };
        format!("<div class=card><h4>{name}</h4><p>Room {phone}</p>{topic}</div>")
    };
    let page: String = PEOPLE
        .iter()
        .chain(&PEOPLE[3..])
        .enumerate()
        .map(card)
        .collect();
    let wrapper = learn(
        &[&page],
        &examples(
            "name/topic",
            &[(0, "Ada Fenby/Mosses"), (0, "Bo Ng/Tidal pools")],
        ),
    );
    assert_eq!(
        table(&wrapper, &page)[2..4],
        ["Cy Oakdale/Lichens", "Di Lund/"]
    );
}

#[test]
fn a_shop_s_attributes_and_lists_are_learned() {
    let pages = ["page-1.html", "page-2.html"].map(|page| fixture(&format!("shop/site/{page}")));
    let rows = [
        (0, "A Light Meal/£12.50/Three/food | short"),
        (0, "Moss Gardens/£8.00/One/"),
    ];
    let wrapper = learn(&pages, &examples("title/price/rating/tags", &rows));
    assert_eq!(
        table(&wrapper, &pages[0])[2],
        "The Quiet Harbour and Other Stories/£15.25/Four/fiction | sea | short"
    );
    assert_eq!(table(&wrapper, &fixture("shop/site/page-3.html")).len(), 6);
}

#[test]
fn a_page_of_another_kind_gives_no_record() {
    let page = |name: &str| fixture(&format!("shop/site/{name}.html"));
    let rows = examples("title/price/code", &[(0, "A Light Meal/£12.50/LB-1040")]);
    let wrapper = learn(&[page("books/a-light-meal")], &rows);
    assert_eq!(
        table(&wrapper, &page("books/moss-gardens")),
        ["Moss Gardens/£8.00/LB-1077"]
    );
    for other in ["index", "about", "page-1"] {
        assert_eq!(table(&wrapper, &page(other)), [""; 0], "{other}");
    }
}

#[test]
fn json_ld_serves_a_page_of_another_template() {
    let data = |name: &str, parts: &str| {
        format!(
            r#"<script type="application/ld+json">{{"@graph":[{{"@type":"Recipe","name":"{name}","recipeIngredient":[{parts}]}}]}}</script>"#
        )
    };
    let pages = [
        data("Leek soup", r#""2 leeks","1 l stock""#) + "<div class=head><h1>Leek soup</h1></div>",
        data("Flat bread", r#""flour","salt &amp; oil""#)
            + "<div class=head><h1>Flat bread</h1></div>",
        data("Plum jam", r#""plums","sugar""#) + "<div id=app></div>",
    ];
    let wrapper = learn(
        &pages,
        &examples(
            "name/parts",
            &[
                (0, "Leek soup/2 leeks | 1 l stock"),
                (1, "Flat bread/flour | salt & oil"),
            ],
        ),
    );
    assert_eq!(table(&wrapper, &pages[2]), ["Plum jam/plums | sugar"]);
}

#[test]
fn a_list_gathers_several_places_before_it_takes_a_regex() {
    let page = |street: &str, town: &str, code: &str| {
        format!(
            "<h1>Shop</h1><p class=address><span class=street>{street}</span><br><span class=town>{town}</span>, <a href=/z>{code}</a>"
        )
    };
    let pages = [
        page("4 Mill Lane", "Ashby", "1040"),
        page("17 High Row", "Tarn", "2210"),
        page("9 St. Anne's Rd.", "Long Fen", "3300"),
    ];
    let wrapper = learn(
        &pages,
        &examples(
            "address",
            &[
                (0, "4 Mill Lane | Ashby | 1040"),
                (1, "17 High Row | Tarn | 2210"),
            ],
        ),
    );
    assert_eq!(
        table(&wrapper, &pages[2]),
        ["9 St. Anne's Rd. | Long Fen | 3300"]
    );
}

#[test]
fn a_site_with_two_templates_gets_alternatives() {
    let old = |name: &str| {
        format!("<table><tr><td class=label>Item<td><font class=big>{name}</font></table>")
    };
    let new = |name: &str| format!("<main><h1 itemprop=name>{name}</h1></main>");
    let pages = [
        old("Trowel"),
        old("Sieve"),
        new("Dibber"),
        new("Twine"),
        old("Rake"),
        new("Hoe"),
    ];
    let wrapper = learn(
        &pages,
        &examples(
            "name",
            &[(0, "Trowel"), (1, "Sieve"), (2, "Dibber"), (3, "Twine")],
        ),
    );
    assert_eq!(
        [table(&wrapper, &pages[4]), table(&wrapper, &pages[5])],
        [["Rake"], ["Hoe"]]
    );
}

#[test]
fn a_link_comes_back_in_the_form_in_which_it_was_copied() {
    let (page, url) = (
        people("<li><a href='../staff/PHONE.html'>NAME</a>"),
        "https://uni.example/lists/all.html".parse().unwrap(),
    );
    let html = Html::new(&page).url(&url);
    for folder in ["../staff", "https://uni.example/staff"] {
        let row = Example::new(0)
            .with("name", "Ada Fenby")
            .with("link", format!("{folder}/555-0101.html"));
        let found = Learner::new()
            .learn([html], &[row])
            .unwrap()
            .wrapper()
            .extract(html)
            .unwrap();
        assert_eq!(
            found.records()[1].text("link").unwrap(),
            format!("{folder}/555-0172.html")
        );
    }
}

#[test]
fn an_excluded_row_keeps_its_like_out() {
    let advert =
        |name: &str| format!("<li><b>{name}</b> <i>555-0100</i> <small class=sponsored>Ad</small>");
    let page =
        advert("Cheap Chairs") + &people("<li><b>NAME</b> <i>PHONE</i>") + &advert("Fast Loans");
    let mut rows = examples(
        "name/phone",
        &[(0, "Ada Fenby/555-0101"), (0, "Bo Ng/555-0172")],
    );
    rows.push(Example::new(0).with("name", "Cheap Chairs").excluded());
    assert_eq!(table(&learn(&[&page], &rows), &page).len(), PEOPLE.len());
}

#[test]
fn typography_does_not_stop_a_match_and_a_typo_gets_the_nearest_text() {
    let page = "<ul><li><b>Rene\u{301}e O’Hara</b> <i>12\u{a0}May</i><li><b>Bo Ng</b> <i>3 June</i><li><b>Cy Fox</b> <i>9 July</i></ul>";
    let wrapper = learn(
        &[page],
        &examples("name/day", &[(0, "Renée O'Hara/12 May")]),
    );
    assert_eq!(table(&wrapper, page)[1], "Bo Ng/3 June");

    let error = Learner::new()
        .learn(
            [page],
            &examples("name", &[(0, "Bo Ng"), (0, "Renee O'Harra")]),
        )
        .unwrap_err();
    assert!(
        matches!(&error, Error::NotOnPage { example: 1, nearest: Some(text), .. } if text.ends_with("O’Hara")),
        "{error}"
    );
}

#[test]
fn one_seed_gives_one_wrapper_and_a_learner_can_be_sent() {
    let page = fixture("shop/site/page-1.html");
    let rows = examples("title/price", &[(0, "A Light Meal/£12.50")]);
    let mut learner = Learner::new().seed(5);
    let here = learner.learn([&page], &rows).unwrap().into_wrapper();
    let there = std::thread::spawn(move || learner.learn([&page], &rows).unwrap().into_wrapper());
    assert_eq!(here, there.join().unwrap());
}

#[test]
fn thousands_of_unclosed_cards_give_a_record_each() {
    let cards = |count: usize| {
        (0..count)
            .map(|n| format!("<div class=card><h3>Ada N{n}</h3><div>555-{n:04}</div>"))
            .collect::<String>()
    };
    let wrapper = learn(
        &[cards(7)],
        &examples(
            "name/phone",
            &[(0, "Ada N0/555-0000"), (0, "Ada N1/555-0001")],
        ),
    );
    let wanted: Vec<String> = (0..2000).map(|n| format!("Ada N{n}/555-{n:04}")).collect();
    assert_eq!(table(&wrapper, &cards(2000)), wanted);
}

#[test]
fn a_list_may_end_at_a_heading() {
    let page = |parts: &[&str], tools: &str| {
        let parts: String = parts
            .iter()
            .map(|part| format!("<li class=item>{part}"))
            .collect();
        format!(
            "<h1>Soup</h1><ul class=needs>{parts}<li class=title>Equipment<li class=item>{tools}</ul>"
        )
    };
    let pages = [
        page(&["<b>2</b> leeks", "<b>1</b> onion"], "pot"),
        page(
            &["<b>3</b> beets", "<b>4</b> limes", "<b>1</b> yam"],
            "sieve",
        ),
        page(&["<b>5</b> peas", "salt"], "ladle"),
    ];
    let wrapper = learn(
        &pages,
        &examples(
            "parts",
            &[(0, "2 leeks | 1 onion"), (1, "3 beets | 4 limes | 1 yam")],
        ),
    );
    assert_eq!(table(&wrapper, &pages[2]), ["5 peas | salt"]);
}

#[test]
fn a_heading_is_taken_before_the_span_that_fills_it() {
    let page = |name: &str| {
        format!("<h2>Manual</h2><div class=entry><h2>{name}</h2></div><p><span>See also</span>")
    };
    let wrapper = learn(
        &[page("<span>sort</span>"), page("<span>join</span>")],
        &examples("name", &[(0, "sort"), (1, "join")]),
    );
    assert_eq!(table(&wrapper, &page("split")), ["split"]);
}

#[test]
fn a_badge_beside_a_value_is_left_out() {
    let page = format!(
        "<dl>{}<dt><a href=/>Gil Tarn</a><span>New</span><dd>555-0107</dl>",
        people("<dt><a href=/>NAME</a><dd>PHONE")
    );
    let wrapper = learn(
        &[&page],
        &examples(
            "name/phone",
            &[(0, "Ada Fenby/555-0101"), (0, "Bo Ng/555-0172")],
        ),
    );
    assert_eq!(table(&wrapper, &page)[6], "Gil Tarn/555-0107");
}
