use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use agent_sim::Topic;
use agent_sim::live::{Agent, AgentBuilder, RemoteVisitor, RemoteVisitorBuilder, Site, Token};
use focused_crawler::{Crawler, CrawlerBuilder, HttpFetcher, LocalVisitor, Record, Url, Visitor};
use serde_json::Value;

pub const SECRET: &str = "correct-horse-battery";
pub const GARDEN_PAGES: usize = 111;

/// A request as a server saw it.
#[derive(Debug, Clone)]
pub struct Seen {
    pub path: String,
    /// In lower case.
    pub head: String,
    pub at: Instant,
}

/// A server on loopback that answers each request as a closure says.
pub struct Server {
    pub url: Url,
    log: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Seen) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap())
            .parse()
            .unwrap();
        let (log, answer) = (Arc::<Mutex<Vec<Seen>>>::default(), Arc::new(answer));
        let server = Self {
            url,
            log: Arc::clone(&log),
        };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                std::thread::spawn(move || {
                    let seen = read_request(&stream)?;
                    log.lock().unwrap().push(seen.clone());
                    stream.write_all(answer(&seen).as_bytes()).ok()
                });
            }
        });
        server
    }

    /// Serves these pages, which the test may change.
    pub fn of(pages: &Arc<Mutex<BTreeMap<String, String>>>) -> Self {
        let pages = Arc::clone(pages);
        Self::start(move |seen| match pages.lock().unwrap().get(&seen.path) {
            Some(html) => response(200, "Content-Type: text/html\r\n", html),
            None => response(404, "", ""),
        })
    }

    pub fn site(&self) -> Site {
        self.url.as_str().parse().unwrap()
    }

    pub fn at(&self, path: &str) -> String {
        self.url.join(path).unwrap().into()
    }

    pub fn log(&self) -> Vec<Seen> {
        self.log.lock().unwrap().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.log().into_iter().map(|seen| seen.path).collect()
    }
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let head = lines.join("\n").to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.read_exact(&mut vec![0; length.unwrap_or(0)]).ok()?;
    Some(Seen {
        path: lines.first()?.split(' ').nth(1)?.to_owned(),
        head,
        at: Instant::now(),
    })
}

pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

/// A home page over ten beds of ten plants. Only the first plant of each bed is a moss.
pub fn garden() -> Arc<Mutex<BTreeMap<String, String>>> {
    let filler = |seed: usize| {
        (0..400)
            .map(|word| format!("w{} ", (seed * 7919 + word * word * 31) % 5003))
            .collect::<String>()
    };
    let list = |prefix: &str| {
        (0..10)
            .map(|number| format!("<li><a href='{prefix}{number}.html'>Number {number}</a>"))
            .collect::<String>()
    };
    let mut pages = BTreeMap::from([(
        "/".to_owned(),
        format!("<title>Garden</title>{}", list("bed")),
    )]);
    for bed in 0..10 {
        pages.insert(
            format!("/bed{bed}.html"),
            format!("<title>Bed {bed}</title>{}", list(&format!("plant{bed}"))),
        );
        for plant in 0..10 {
            let kind = if plant == 0 { "Moss" } else { "Rose" };
            let html = format!(
                "<title>{kind} {bed}</title><h1>{kind}</h1><p>{}<a href=/>Home</a>",
                filler(bed * 10 + plant)
            );
            pages.insert(format!("/plant{bed}{plant}.html"), html);
        }
    }
    Arc::new(Mutex::new(pages))
}

pub fn token() -> Token {
    SECRET.parse().unwrap()
}

pub fn moss() -> Topic {
    Topic::keywords(["moss"]).unwrap()
}

pub fn agent_for(server: &Server) -> AgentBuilder {
    Agent::builder(server.site(), token())
}

pub fn local() -> LocalVisitor {
    LocalVisitor::new(HttpFetcher::builder().build().unwrap())
}

pub fn through(agent: &Url, server: &Server) -> RemoteVisitorBuilder {
    RemoteVisitor::builder(local())
        .topic(moss())
        .agent(server.site(), agent.clone(), token())
}

pub fn crawler(server: &Server, visitor: impl Visitor + 'static) -> CrawlerBuilder {
    Crawler::builder()
        .seeds([server.url.clone()])
        .delay(Duration::ZERO)
        .visitor(visitor)
}

/// The records, by URL.
pub fn records(crawler: CrawlerBuilder) -> BTreeMap<String, Record> {
    let mut crawl = crawler.build().unwrap().start().unwrap();
    let records = crawl
        .blocking_iter()
        .map(|record| (record.url.clone(), record))
        .collect();
    crawl.wait().unwrap();
    records
}

pub fn relevant(records: &BTreeMap<String, Record>) -> usize {
    records
        .values()
        .filter(|record| record.is_relevant())
        .count()
}

/// Speaks to an agent by hand. Gives the status, and the JSON that the answer starts with.
pub fn ask(agent: &Agent, line: &str, headers: &str, body: &[u8]) -> (u16, Value) {
    let mut stream = TcpStream::connect(&*agent.url().socket_addrs(|| None).unwrap()).unwrap();
    let length = if headers.contains("Content-Length") {
        String::new()
    } else {
        format!("Content-Length: {}\r\n", body.len())
    };
    stream
        .write_all(
            &[
                format!(
                    "{line} HTTP/1.1\r\nHost: agent\r\nConnection: close\r\n{length}{headers}\r\n"
                )
                .as_bytes(),
                body,
            ]
            .concat(),
        )
        .unwrap();
    let mut answer = Vec::new();
    // An agent that refuses a body unread may reset the connection after its answer.
    let _ = stream.read_to_end(&mut answer);
    let (head, body) = answer.split_at(
        answer
            .windows(4)
            .position(|window| window == b"\r\n\r\n")
            .unwrap()
            + 4,
    );
    let mut plain = Vec::new();
    if flate2::read::GzDecoder::new(body)
        .read_to_end(&mut plain)
        .is_err()
    {
        plain = body.to_vec();
    }
    let json = serde_json::from_slice(plain.split(|&byte| byte == b'\n').next().unwrap()).unwrap();
    (String::from_utf8_lossy(&head[9..12]).parse().unwrap(), json)
}

pub fn bearer() -> String {
    format!("Authorization: Bearer {SECRET}\r\n")
}

/// The reports on these URLs, with no topic.
pub fn visit(agent: &Agent, urls: &[String]) -> (u16, Value) {
    let urls: Vec<Value> = urls
        .iter()
        .map(|url| serde_json::json!({ "url": url }))
        .collect();
    ask(
        agent,
        "POST /v1/visits",
        &bearer(),
        serde_json::json!({ "urls": urls }).to_string().as_bytes(),
    )
}
