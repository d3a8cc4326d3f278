//! A small HTTP server that answers from a closure and logs what it is asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use url::Url;

#[derive(Debug, Clone)]
pub struct Asked {
    pub path: String,
    pub headers: Vec<(String, String)>,
    /// The body of a POST.
    pub body: Option<String>,
    pub at: Instant,
    /// How often the path was asked for before.
    pub repeat: usize,
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The body is sent again and again, with no length, until the client leaves.
    pub is_endless: bool,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
            is_endless: false,
        }
    }

    pub fn of(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            body: body.into(),
            ..Self::status(200)
        }
        .header("Content-Type", content_type)
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::of("text/html", body)
    }

    pub fn text(body: impl Into<Vec<u8>>) -> Self {
        Self::of("text/plain", body)
    }

    /// A page that is titled by its own path, and so is no duplicate.
    pub fn page(path: &str, links: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let links: String = links
            .into_iter()
            .map(|link| format!("<a href=\"{}\">link</a>", link.as_ref()))
            .collect();
        Self::html(format!("<title>{path}</title>{links}"))
    }

    pub fn leaf(path: &str) -> Self {
        Self::page(path, [""; 0])
    }

    pub fn redirect(target: impl AsRef<str>) -> Self {
        Self::status(302).header("Location", target.as_ref())
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn endless(self) -> Self {
        Self {
            is_endless: true,
            ..self
        }
    }
}

pub struct Server {
    pub address: SocketAddr,
    log: Arc<Mutex<Vec<Asked>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_on([127, 0, 0, 1].into(), answer)
    }

    pub fn start_on(
        address: IpAddr,
        answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((address, 0)).unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            log: Arc::default(),
        };
        let (log, answer) = (Arc::clone(&server.log), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                std::thread::spawn(move || serve(&stream, &log, &*answer));
            }
        });
        server
    }

    /// A home page that links to `/0`, `/1` and so on, with this robots.txt.
    pub fn with_pages(count: usize, robots: &'static str) -> Self {
        Self::start(move |asked| match asked.path.as_str() {
            "/robots.txt" => Reply::text(robots),
            "/" => Reply::page("/", (0..count).map(|number| format!("/{number}"))),
            path => Reply::leaf(path),
        })
    }

    pub fn url(&self, path: &str) -> Url {
        format!("http://{}{path}", self.address).parse().unwrap()
    }

    /// The listener and each open connection hold the log.
    pub fn connections(&self) -> usize {
        Arc::strong_count(&self.log) - 2
    }

    pub fn log(&self) -> Vec<Asked> {
        self.log.lock().unwrap().clone()
    }

    /// The paths asked for, sorted, less robots.txt.
    pub fn paths(&self) -> Vec<String> {
        let mut paths: Vec<_> = self
            .log()
            .into_iter()
            .map(|asked| asked.path)
            .filter(|path| path != "/robots.txt")
            .collect();
        paths.sort();
        paths
    }
}

fn serve(
    mut stream: &TcpStream,
    log: &Mutex<Vec<Asked>>,
    answer: &dyn Fn(&Asked) -> Reply,
) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let path = lines.next()?.split(' ').nth(1)?.to_owned();
        let headers = lines.by_ref().map_while(|line| {
            line.split_once(": ")
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
        });
        let mut asked = Asked {
            path,
            headers: headers.collect(),
            body: None,
            at: Instant::now(),
            repeat: 0,
        };
        if let Some(length) = asked.header("content-length") {
            let body = reader.by_ref().take(length.parse().ok()?);
            asked.body = Some(std::io::read_to_string(body).ok()?);
        }
        {
            let mut log = log.lock().unwrap();
            asked.repeat = log
                .iter()
                .filter(|earlier| earlier.path == asked.path)
                .count();
            log.push(asked.clone());
        }
        let mut reply = answer(&asked);
        if !reply.is_endless {
            reply
                .headers
                .push(("Content-Length".to_owned(), reply.body.len().to_string()));
        }
        let headers: String = reply
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let head = format!("HTTP/1.1 {} -\r\n{headers}\r\n", reply.status);
        stream
            .write_all(&[head.as_bytes(), &reply.body].concat())
            .ok()?;
        if reply.is_endless {
            loop {
                stream.write_all(&reply.body).ok()?;
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
    }
}
