//! What a browser reads, the crawl reads.

use std::io::Write;

use focused_crawler::WarningKind;

use crate::server::{Reply, Server};
use crate::support::{Crawled, crawl, gzip, mock, quick};

const PAGE: &[u8] = b"<title>Packed</title><p>Some text";

fn visit(reply: Reply) -> (Crawled, String) {
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/" => reply.clone(),
        _ => Reply::status(404),
    });
    let crawled = crawl(quick([server.url("/")]));
    let title = crawled.record(&server.url("/")).visit.title;
    (crawled, title)
}

#[test]
fn every_coding_is_read_and_a_damaged_end_does_no_harm() {
    let mut raw = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    raw.write_all(PAGE).unwrap();
    let (zipped, length) = (gzip(PAGE), PAGE.len() as u32);
    // Each is one block that is stored as it is.
    let brotli = [
        &((length - 1) << 4 | 1 << 20).to_le_bytes()[..3],
        PAGE,
        b"\x03",
    ]
    .concat();
    let zstd = [
        b"\x28\xb5\x2f\xfd\x00\x00",
        &(length << 3 | 1).to_le_bytes()[..3],
        PAGE,
    ]
    .concat();
    for (coding, body) in [
        ("gzip", [&zipped[..], b"\n<!-- cached -->"].concat()),
        ("gzip", zipped[..zipped.len() - 6].to_vec()),
        ("gzip, GZIP", gzip(&zipped)),
        ("deflate", raw.finish().unwrap()),
        ("br", brotli),
        ("zstd", zstd),
    ] {
        let (crawled, title) = visit(Reply::html(body).header("Content-Encoding", coding));
        assert_eq!(
            (&*title, crawled.warnings()),
            ("Packed", vec![]),
            "{coding}"
        );
    }
}

#[test]
fn a_body_that_is_cut_off_is_kept_with_a_warning() {
    let text: String = (0..5000).map(|number| format!("{number} ")).collect();
    let zipped = gzip(&[PAGE, text.as_bytes()].concat());
    let (crawled, title) =
        visit(Reply::html(&zipped[..zipped.len() / 2]).header("Content-Encoding", "gzip"));
    assert_eq!(
        (&*title, crawled.warnings()),
        ("Packed", vec![(WarningKind::CutOff, 1, false)])
    );
}

#[test]
fn a_thousand_headers_and_stray_nul_bytes_do_no_harm() {
    let many = (0..1000).fold(Reply::html(PAGE), |reply, _| {
        reply.header("Link", "</s.css>; rel=preload")
    });
    let untyped = Reply {
        body: [b"<html>\0\0", PAGE].concat(),
        ..Reply::status(200)
    };
    assert_eq!([visit(many).1, visit(untyped).1], ["Packed"; 2]);
}

#[test]
fn bytes_that_the_charset_lacks_get_a_warning() {
    let warnings = |content_type| {
        visit(Reply::of(content_type, &b"<p>Zo\xeb"[..]))
            .0
            .warnings()
    };
    assert_eq!(
        warnings("text/html"),
        [(WarningKind::UndecodableBytes, 1, false)]
    );
    assert_eq!(warnings("text/html; charset=latin1"), []);
}

#[test]
fn only_a_crawl_of_nothing_but_script_shells_says_so() {
    const SHELL: &str = "<div id=app><a href=/about>About</a></div><script src=/app.js></script>";
    assert_eq!(
        crawl(mock(|_| Reply::html(SHELL))).warnings(),
        [(WarningKind::ScriptShells, 2, false)]
    );
    let mixed = |path: &str| {
        Reply::html(if path == "/" {
            SHELL
        } else {
            "<p>We sell moss"
        })
    };
    assert_eq!(crawl(mock(mixed)).warnings(), []);
}
