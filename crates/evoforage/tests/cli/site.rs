//! A loopback site for the crawl commands.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Site {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `page` gives the HTML at a path, or `None` for a 404.
    pub fn start(page: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self::with_headers(page, String::new)
    }

    /// `headers` gives further lines for each answer's head, each with its line end.
    pub fn with_headers(
        page: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
        headers: impl Fn() -> String + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, answer) = (Arc::clone(&site.requests), Arc::new((page, headers)));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, answer) = (Arc::clone(&requests), Arc::clone(&answer));
                std::thread::spawn(move || -> Option<()> {
                    let (page, headers) = &*answer;
                    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    loop {
                        let head: Vec<String> =
                            lines.by_ref().take_while(|line| !line.is_empty()).collect();
                        let path = head.first()?.split(' ').nth(1)?;
                        requests.lock().unwrap().push(head.join("\n"));
                        let (status, body) =
                            page(path).map_or((404, String::new()), |body| (200, body));
                        let reply = format!(
                            "HTTP/1.1 {status} -\r\nContent-Type: text/html\r\n{}Content-Length: {}\r\n\r\n{body}",
                            headers(),
                            body.len()
                        );
                        (&stream).write_all(reply.as_bytes()).ok()?;
                    }
                });
            }
        });
        site
    }

    /// The request line and headers of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
