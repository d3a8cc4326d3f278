use std::fs;
use std::io::{Cursor, Write};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use page_features::{Decompressed, Error, Folder, Page, RawPage, WarcReader, WarcWriter};
use proptest::prelude::*;

use crate::{seeded, url};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn record(kind: &str, address: &str, content_type: &str, block: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {address}\r\n\
         Content-Type: {content_type}\r\nContent-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

fn response(head: &str, body: &[u8]) -> Vec<u8> {
    let block = [format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body].concat();
    record(
        "response",
        "<http://example.org/>",
        "application/http;msgtype=response",
        &block,
    )
}

/// What wget and Heritrix write, with the pages "one" to "four".
fn records() -> Vec<Vec<u8>> {
    let zipped = gzip(b"two");
    let size = format!("{:x};name=value\r\n", zipped.len() - 3);
    let chunks = [
        b"3\r\n",
        &zipped[..3],
        b"\r\n",
        size.as_bytes(),
        &zipped[3..],
        b"\r\n0\r\n\r\n",
    ];
    let mut deflated = DeflateEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all(b"three").unwrap();
    vec![
        record(
            "warcinfo",
            "",
            "application/warc-fields",
            b"software: Wget\r\n",
        ),
        record(
            "response",
            "dns:example.org",
            "text/dns",
            b"example.org. 1 IN A 192.0.2.1",
        ),
        record(
            "request",
            "http://example.org/",
            "application/http;msgtype=request",
            b"GET /\r\n\r\n",
        ),
        response(
            "200 OK\r\ncontent-type: text/html; charset=latin1",
            b"on\xe9",
        ),
        response(
            "200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip",
            &chunks.concat(),
        ),
        response("404 Not Found\r\nContent-Type: text/html", b"missing"),
        response("200 OK\r\nContent-Type: text/plain", b"User-agent: *"),
        response(
            "200 OK\r\nContent-Encoding: deflate",
            &deflated.finish().unwrap(),
        ),
        record(
            "metadata",
            "http://example.org/",
            "application/warc-fields",
            b"outlink: x",
        ),
        record("resource", "metadata://wget.log", "text/plain", b"log"),
        record("resource", "http://example.org/r", "text/html", b"four"),
    ]
}

fn read(bytes: Vec<u8>) -> Vec<Result<String, Error>> {
    let reader = WarcReader::new(Cursor::new(bytes), "test.warc").unwrap();
    reader
        .map(|page| Ok(page?.parse()?.text().to_owned()))
        .collect()
}

fn forms_of(records: &[Vec<u8>]) -> [Vec<u8>; 3] {
    let members = records.iter().flat_map(|record| gzip(record)).collect();
    [records.concat(), gzip(&records.concat()), members]
}

#[test]
fn only_pages_come_out_however_the_file_is_packed() {
    for bytes in forms_of(&records()) {
        let texts: Vec<_> = read(bytes).into_iter().map(Result::unwrap).collect();
        assert_eq!(texts, ["oné", "two", "three", "four"]);
    }
}

#[test]
fn a_cut_anywhere_in_a_record_is_reported() {
    let records = [response("200 OK", b"one"), response("200 OK", b"two")];
    let [plain, _, members] = forms_of(&records);
    for (bytes, first, spare) in [
        (plain, records[0].len(), 4),
        (members, gzip(&records[0]).len(), 0),
    ] {
        for cut in first + 1..bytes.len() - spare {
            let pages = read(bytes[..cut].to_vec());
            assert_eq!(pages[0].as_ref().unwrap(), "one");
            assert!(
                matches!(pages.last(), Some(Err(Error::CutOff { .. }))),
                "{cut}: {pages:?}"
            );
        }
    }
}

#[test]
fn a_bad_page_does_not_stop_the_rest() {
    let huge = gzip(&vec![b' '; Page::MAX_BYTES * 2]);
    let records = [
        response("200 OK\r\nContent-Encoding: gzip", b"\x1f\x8bnonsense"),
        response("200 OK\r\nContent-Encoding: gzip", &huge),
        response("200 OK", b"fine"),
    ];
    let pages = read(records.concat());
    let message = pages[0].as_ref().unwrap_err().to_string();
    assert!(
        message.starts_with("test.warc, record 1: http://example.org/: its gzip"),
        "{message}"
    );
    assert!(matches!(pages[1], Err(Error::TooLarge)));
    assert_eq!(pages[2].as_ref().unwrap(), "fine");
}

#[test]
fn another_kind_of_file_is_not_called_cut_off() {
    let pages = read(gzip(b"url,label\nx,y\n"));
    assert!(
        matches!(pages[..], [Err(Error::BadWarc { records: 0, .. })]),
        "{pages:?}"
    );
}

#[test]
fn what_is_written_is_read_back() {
    for mut writer in [WarcWriter::new(Vec::new()), WarcWriter::gzip(Vec::new())] {
        let headers = [
            ("Content-Type", "text/html"),
            ("Content-Encoding", "br"),
            ("X", "\r\n\r\nno"),
        ];
        for body in [&b"one"[..], b"two"] {
            writer
                .write_response(&url(), SystemTime::now(), 200, headers, body)
                .unwrap();
        }
        let reader = WarcReader::new(Cursor::new(writer.finish().unwrap()), "test").unwrap();
        let expected =
            ["one", "two"].map(|body| RawPage::new(url(), body.into(), Some("text/html")));
        assert_eq!(reader.map(Result::unwrap).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_folder_gives_its_pages_in_order_with_their_labels() {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("a/.hidden.html", &b"no"[..]),
        ("a/deep/view.php?id=1", b"<!DOCTYPE html>1"),
        ("a/x.HTM", b"2"),
        ("a/y", ("\n".repeat(5000) + "<html>5").as_bytes()),
        ("a/x.js", b"'<html>'"),
        ("b/pages.warc", &response("200 OK", b"3")),
        ("b/photo.png", b"\x89PNG\0"),
        ("c.html", b"4"),
        ("c_files/frame.html", b"no"),
    ] {
        let path = root
            .path()
            .join(name.replace('?', if cfg!(windows) { "@" } else { "?" }));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let pages = Folder::open(root.path()).unwrap().map(Result::unwrap);
    let found = pages.map(|p| format!("{}{}", p.label().unwrap_or("-"), p.parse().unwrap().text()));
    assert_eq!(found.collect::<Vec<_>>(), ["a1", "a2", "a5", "b3", "-4"]);
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_file_ends_at_its_first_fatal_error(
        packing in 0..3_usize,
        damage in prop::collection::vec(any::<(usize, u8)>(), 1..8),
    ) {
        let mut bytes = forms_of(&records())[packing].clone();
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        let pages = read(bytes);
        let is_fatal = |page: &_| matches!(page, Err(Error::CutOff { .. } | Error::BadWarc { .. }));
        prop_assert!(pages.iter().position(is_fatal).is_none_or(|at| at + 1 == pages.len()));
    }
}

#[test]
fn bodies_stored_otherwise_than_their_headers_say_are_read() {
    let (plain, zipped) = (b"<p>hello".to_vec(), gzip(b"<p>hello"));
    let chunked = |body: &[u8]| {
        [
            format!("{:x}\r\n", body.len()).as_bytes(),
            body,
            b"\r\n0\r\n\r\n",
        ]
        .concat()
    };
    for body in [chunked(&plain), chunked(&zipped), plain, zipped] {
        for headers in [
            "",
            "\r\nTransfer-Encoding: chunked",
            "\r\nContent-Encoding: gzip",
            "\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip",
        ] {
            let file = response(
                &format!("200 OK\r\nContent-Type: text/html{headers}"),
                &body,
            );
            let mut pages = WarcReader::new(Cursor::new(file), "a.warc").unwrap();
            let page = pages.next().unwrap().unwrap();
            assert_eq!(page.body(), b"<p>hello", "{headers} {body:?}");
        }
    }
}

#[test]
fn compressed_bodies_are_read_as_a_browser_reads_them() {
    let (plain, zipped) = (b"<p>hello".as_slice(), gzip(b"<p>hello"));
    let data = &zipped[10..zipped.len() - 8];
    for (coding, body) in [
        ("gzip", [&zipped[..], b"\n<!-- cached -->"].concat()),
        ("GZIP", zipped[..zipped.len() - 8].to_vec()),
        ("x-gzip", [&zipped[..zipped.len() - 8], &[7; 8]].concat()),
        ("gzip", [gzip(b"<p>he"), gzip(b"llo")].concat()),
        ("gzip, gzip", gzip(&zipped)),
        ("deflate", data.to_vec()),
        ("deflate", [b"\x78\x9c", data].concat()),
        ("br", [b"\x70\x00\x10", plain, b"\x03"].concat()),
        (
            "zstd",
            [b"\x28\xb5\x2f\xfd\x20\x08\x41\x00\x00", plain].concat(),
        ),
        ("br", plain.to_vec()),
        ("utf-8", plain.to_vec()),
    ] {
        let read = Decompressed::new(body.clone(), coding, 100).unwrap();
        assert_eq!(
            (&*read.bytes, read.is_cut_off),
            (plain, false),
            "{coding} {body:?}"
        );
    }
    let long = gzip(format!("{:?}", Vec::from_iter(0..5000)).as_bytes());
    let half = Decompressed::new(long[..long.len() / 2].to_vec(), "gzip", 1 << 20).unwrap();
    assert!(half.is_cut_off && half.bytes.starts_with(b"[0, 1, 2"));
    assert_eq!(
        Decompressed::new(long, "gzip", 100).unwrap().bytes.len(),
        101
    );
    assert!(Decompressed::new(vec![1, 2, 3], "gzip", 100).is_err());
}

#[test]
fn a_gzipped_page_is_read_alone_and_in_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.html.gz");
    std::fs::write(&path, gzip(b"<title>Mosses</title>")).unwrap();
    let alone = page_features::RawPage::open(&path).unwrap();
    assert_eq!(alone.parse().unwrap().title(), "Mosses");
    let found: Vec<_> = Folder::open(&folder).unwrap().map(Result::unwrap).collect();
    assert_eq!(found, [alone]);
}
