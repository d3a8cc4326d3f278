use page_features::{Form, Page};

use crate::{page, url};

fn form(html: &str) -> Form {
    page(html).forms().remove(0)
}

fn query(html: &str, values: &[(&str, &str)]) -> String {
    let submission = form(html).submission(values, None).unwrap();
    submission.url().query().unwrap().to_owned()
}

#[test]
fn defaults_are_sent_as_a_browser_sends_them() {
    let html = "<form action='s?old=1#top'><input type=hidden name=t value='a b'><input name=q value=x>\
        <input type=checkbox name=on checked><input type=checkbox name=off>\
        <input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>\
        <select name=s><option disabled>no<option> First one <option>2</select>\
        <select name=m multiple><option>1<option selected value=b>2</select>\
        <input name=d disabled><fieldset disabled><input name=e></fieldset><input value=nameless>\
        <textarea name=a>\n1&amp;\n2</textarea><input type=reset name=z>\
        <button name=go value=1>Go</button><input type=submit name=other></form>";
    assert_eq!(
        query(html, &[("q", "é&=")]),
        "t=a+b&q=%C3%A9%26%3D&on=on&r=2&s=First+one&m=b&a=1%26%0D%0A2&go=1"
    );
    assert!(query(html, &[("s", "2"), ("r", "1")]).contains("&r=1&s=2&"));
    assert_eq!(query("<form><input type=image name=i>", &[]), "i.x=0&i.y=0");
}

#[test]
fn values_are_sent_in_the_charset_of_the_page_or_form() {
    let html = b"<meta charset=windows-1251><form method=POST><input name=q></form>\
        <form accept-charset='x utf-8'><input type=hidden name=_charset_><input name=q>";
    let forms = Page::parse(url(), html, None).unwrap().forms();
    let [post, get] = [0, 1].map(|n| forms[n].submission(&[("q", "да日")], None).unwrap());
    let body = &b"q=%E4%E0%26%2326085%3B"[..];
    assert_eq!(
        post.body(),
        Some(("application/x-www-form-urlencoded", body))
    );
    assert_eq!(post.url(), &url());
    assert_eq!(
        get.url().query(),
        Some("_charset_=UTF-8&q=%D0%B4%D0%B0%E6%97%A5")
    );
}

#[test]
fn a_button_may_override_the_route() {
    let html = "<form><input name='a\"'><button formaction=/b formmethod=post formenctype=multipart/form-data>";
    let submission = form(html).submission(&[("a\"", "v")], None).unwrap();
    assert_eq!(submission.url().path(), "/b");
    let (content_type, body) = submission.body().unwrap();
    let boundary = content_type
        .strip_prefix("multipart/form-data; boundary=")
        .unwrap();
    let expected = format!(
        "--{boundary}\r\nContent-Disposition: form-data; name=\"a%22\"\r\n\r\nv\r\n--{boundary}--\r\n"
    );
    assert_eq!(String::from_utf8_lossy(body), expected);
}

#[test]
fn only_http_forms_make_requests() {
    for start in [
        "action=mailto:a@example.org",
        "action=javascript:go()",
        "method=dialog",
    ] {
        assert_eq!(
            form(&format!("<form {start}><input name=q>")).submission(&[], None),
            None
        );
    }
}

#[test]
fn fields_belong_to_their_form_however_the_tags_nest() {
    let page = page(
        "<table><form id=f><tr><td><input name=a><form><input name=b></table><input name=c></form>\
         <input name=none><form><input name=d><input name=e form=f></form>",
    );
    let names = |form: &Form| form.fields().iter().map(|f| f.name()).collect::<String>();
    assert_eq!(
        page.forms().iter().map(names).collect::<Vec<_>>(),
        ["abce", "d"]
    );
}

#[test]
fn fields_have_labels() {
    let form = form(
        "Before<form><input name=a><input id=b><label for=b>Bee</label><label>Sea <input></label>\
         <p>Dee: <input type=hidden><input><input type=submit value=Go><button>Find <b>it</b></button>",
    );
    let labels: Vec<_> = form.fields().iter().map(|field| field.label()).collect();
    assert_eq!(labels, ["", "Bee", "Sea", "", "Dee:", "Go", "Find it"]);
}
