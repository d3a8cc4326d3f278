//! `evoforage mark`: its server from a plain client, and its page in Chromium.
#![cfg(unix)]

mod browser;
mod guards;
mod other_kinds;
mod page;
mod records;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Title, price, link and tags of an invented shop's cards.
const BOOKS: [[&str; 4]; 5] = [
    ["Moss Gardens", "£8.00", "moss.html", "garden | short"],
    ["A Light Meal", "£12.50", "meal.html", "food | short | new"],
    ["Salt Roads", "£9.25", "salt.html", "travel"],
    ["Buy Our Chairs", "£99.00", "chairs.html", "home | new"],
    ["The Quiet Loom", "£15.00", "loom.html", "craft | long"],
];

/// The fourth card is an advertisement.
fn shop() -> String {
    let card = |(index, [title, price, link, tags]): (usize, &[&str; 4])| {
        let tags: String = tags
            .split(" | ")
            .map(|tag| format!("<li>{tag}</li>"))
            .collect();
        let badge = if index == 3 {
            "<em class=sponsored>Sponsored</em>"
        } else {
            ""
        };
        format!(
            "<article class=book><h3><a href={link}>{title}</a></h3>{badge}<p class=price>Now {price} only</p>\
             <p class=stock>{} left</p><ul class=tags>{tags}</ul></article>",
            index + 2
        )
    };
    let cards: String = BOOKS.iter().enumerate().map(card).collect();
    format!(
        "<!doctype html><meta charset=utf-8><title>Shop</title><nav><a href=/>Home</a></nav><h1>Books</h1><main>{cards}</main>"
    )
}

/// Some columns of [`BOOKS`].
fn books(columns: &[usize]) -> Vec<Vec<String>> {
    let row = |book: &[&str; 4]| {
        columns
            .iter()
            .map(|&column| book[column].to_owned())
            .collect()
    };
    BOOKS.iter().map(row).collect()
}

/// A running `evoforage mark`, which is killed when this is dropped.
struct Mark {
    process: Child,
    address: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Mark {
    /// It saves in the folder `out`.
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut process = sandbox
            .command(&[&["mark", "-o", "out"], args].concat())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut address)
            .unwrap();
        if address.is_empty() {
            panic!(
                "{}",
                String::from_utf8_lossy(&process.wait_with_output().unwrap().stderr)
            );
        }
        Self {
            process,
            address: address.trim().to_owned(),
        }
    }

    /// The host with its port, and the path that is the token.
    fn parts(&self) -> (&str, &str) {
        let rest = self.address.strip_prefix("http://").unwrap();
        rest.split_at(rest.find('/').unwrap())
    }

    fn send(&self, head: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(self.parts().0).unwrap();
        let request = format!(
            "{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    fn ask(&self, method: &str, route: &str, body: &str) -> Reply {
        let (host, token) = self.parts();
        self.send(
            &format!("{method} {token}{route} HTTP/1.1\r\nHost: {host}"),
            body,
        )
    }

    fn get(&self, route: &str) -> Reply {
        self.ask("GET", route, "")
    }

    fn state(&self) -> Value {
        serde_json::from_str(&self.get("state").body).unwrap()
    }

    /// The state after an action, with any `error`.
    fn try_change(&self, action: Value) -> Value {
        let change = json!({"revision": self.state()["revision"], "action": action});
        serde_json::from_str(&self.ask("POST", "change", &change.to_string()).body).unwrap()
    }

    /// The view after an action.
    #[track_caller]
    fn change(&self, action: Value) -> Value {
        let mut state = self.try_change(action);
        assert_eq!(state["error"], Value::Null);
        state["view"].take()
    }

    /// Clicks the innermost element with this text, and accepts what the form suggests.
    #[track_caller]
    fn click(&self, page: usize, text: &str, field: &str) -> Value {
        let html = self.get(&format!("page/{page}")).body;
        let before = &html[..html.find(&format!(">{text}<")).expect(text)];
        let number = before
            .rsplit("data-ef=")
            .next()
            .unwrap()
            .split(' ')
            .next()
            .unwrap();
        let element: usize = number.parse().unwrap();
        let found = self.ask(
            "POST",
            "inspect",
            &json!({"page": page, "element": element}).to_string(),
        );
        let found: Value = serde_json::from_str(&found.body).unwrap();
        let state = self.state();
        let known = state["view"]["fields"]
            .as_array()
            .unwrap()
            .iter()
            .take_while(|own| own["name"] != field);
        let row = if found["beginsRow"][known.count()] == true {
            &Value::Null
        } else {
            &found["row"]
        };
        let value = &found["choices"][0]["value"];
        self.change(json!({"type": "mark", "page": page, "element": element, "value": value, "field": field, "row": row}))
    }

    /// The downloaded table, without its header and its column of URLs.
    fn table(&self) -> Vec<Vec<String>> {
        let csv = self.get("table.csv").body;
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        reader
            .records()
            .map(|row| row.unwrap().iter().skip(1).map(str::to_owned).collect())
            .collect()
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
