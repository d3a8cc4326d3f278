//! An endless generated site, served by a second process so that it adds nothing to our memory.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use focused_crawler::Url;

const NEW_LINKS: u64 = 10;
const OLD_LINKS: u64 = 10;
const WORDS: u64 = 300;

pub struct Server {
    pub url: Url,
    process: Child,
}

impl Server {
    pub fn start() -> Result<Self> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg("serve")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let line = BufReader::new(process.stdout.take().context("no pipe")?)
            .lines()
            .next();
        Ok(Self {
            url: line.context("the server did not start")??.parse()?,
            process,
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        let _ = self.process.wait();
    }
}

pub fn serve() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("http://{}{}", listener.local_addr()?, path(0));
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(&stream));
        }
    });
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    Ok(())
}

fn answer(mut stream: &TcpStream) -> Option<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    loop {
        let request = lines.next()?;
        lines.find(String::is_empty)?;
        let number = request
            .split_once("item-")
            .and_then(|(_, rest)| rest.split_once('.')?.0.parse().ok());
        let (status, body) = number.map_or((404, String::new()), |number| (200, page(number)));
        let head = format!(
            "HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all((head + &body).as_bytes()).ok()?;
    }
}

fn scramble(number: u64) -> u64 {
    let mixed = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}

/// The URLs come in no order, as a real site's do.
fn path(number: u64) -> String {
    format!(
        "/catalogue/shelf-{:06x}/item-{number}.html",
        scramble(number) % 0x100_0000
    )
}

/// Ten links that no other page has, and ten to earlier pages.
fn page(number: u64) -> String {
    let mut page = format!("<!doctype html><title>Item {number}</title><p>");
    for word in 0..WORDS {
        let _ = write!(page, "w{:x} ", scramble(number * WORDS + word) % 5000);
    }
    let new = (1..=NEW_LINKS).map(|step| number * NEW_LINKS + step);
    let old = (0..OLD_LINKS).map(|step| scramble(number * OLD_LINKS + step) % (number + 1));
    for link in new.chain(old) {
        let _ = write!(page, "<li><a href=\"{}\">Item {link}</a>", path(link));
    }
    page
}
