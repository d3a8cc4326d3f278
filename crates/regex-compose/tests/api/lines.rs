use std::io::BufReader;

use regex_compose::{Document, View};

#[test]
fn a_stream_gives_what_the_whole_text_gives_with_line_numbers() {
    let text: String = (0..60_000)
        .map(|number| format!("Jan é host[{number}]: place:\n  room{number} was opened\n"))
        .collect();
    for regex in [r"^Jan \S+ host\[(\d+)\]", r"place:\s+(\w+)"] {
        let wrapper = crate::wrapper(&[("id", View::Text, regex)]);
        let whole = wrapper.extract(&Document::from_text(&text));
        let first_line = if regex.starts_with('^') { 1 } else { 2 };
        let expected = (first_line..)
            .step_by(2)
            .zip(whole.values().iter().map(|value| value.text().to_owned()));
        let streamed = wrapper
            .extract_lines(BufReader::with_capacity(999, text.as_bytes()))
            .map(Result::unwrap);
        assert!(
            streamed
                .map(|(line, found)| (line, found.values()[0].text().to_owned()))
                .eq(expected)
        );
        assert_eq!(whole.values().len(), 60_000);
    }
}

#[test]
fn a_mark_crlf_bad_bytes_and_a_last_line_without_end_are_read() {
    let wrapper = crate::wrapper(&[("id", View::Text, r"^\d+$")]);
    let found = wrapper
        .extract_lines(&b"\xef\xbb\xbf1\r\n\xff\r\n\r\n44"[..])
        .map(Result::unwrap);
    let spans: Vec<_> = found
        .map(|(line, found)| (line, found.values()[0].span()))
        .collect();
    assert_eq!(spans, [(1, 0..1), (4, 0..2)]);
}

#[test]
fn an_endless_line_is_refused() {
    let wrapper = crate::wrapper(&[("id", View::Text, "b")]);
    let mut lines = wrapper.extract_lines(BufReader::new(std::io::repeat(b'a')));
    assert!(
        lines
            .next()
            .unwrap()
            .unwrap_err()
            .to_string()
            .starts_with("line 1: the line is over")
    );
    assert!(lines.next().is_none());
}
