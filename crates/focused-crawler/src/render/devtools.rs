//! Calls and events of the DevTools protocol: JSON messages, each ended by a zero byte.
//!
//! The client crates speak it over a TCP port, which any local user can reach and which keeps the
//! browser running after its owner is killed. A pipe does neither.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use foldhash::HashMap;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::process::Process;
use crate::fetch::{FetchError, lock};

pub(super) const MAX_PAGE_CHARS: usize = 16 << 20;
/// Room for the largest rendered page with every character escaped. A longer message is skipped.
const MAX_MESSAGE_BYTES: u64 = 6 * MAX_PAGE_CHARS as u64 + 1024;

pub(super) struct Event {
    pub method: String,
    pub params: Value,
}

pub(super) struct Browser {
    outgoing: std::sync::mpsc::Sender<Vec<u8>>,
    routes: Arc<Mutex<Routes>>,
    process: Process,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    calls: HashMap<u64, oneshot::Sender<Value>>,
    sessions: HashMap<String, mpsc::UnboundedSender<Event>>,
    has_answered: bool,
    is_closed: bool,
}

impl Browser {
    pub fn launch(program: &Path) -> io::Result<Self> {
        let (process, mut input, output) = Process::start(program)?;
        let (outgoing, messages) = std::sync::mpsc::channel::<Vec<u8>>();
        let routes = Arc::<Mutex<Routes>>::default();
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        named("to-browser")
            .spawn(move || (messages.iter()).try_for_each(|message| input.write_all(&message)))?;
        let delivered = Arc::clone(&routes);
        named("from-browser").spawn(move || {
            let _ = deliver(BufReader::new(output), &delivered);
            lock(&delivered).close();
        })?;
        Ok(Self {
            outgoing,
            routes,
            process,
        })
    }

    pub fn is_alive(&self) -> bool {
        !lock(&self.routes).is_closed
    }

    /// Gives the browser up, so that the next page starts another.
    pub fn abandon(&self) {
        lock(&self.routes).close();
    }

    /// Sends a call at once. Its result may be awaited or dropped.
    pub fn call<'a>(
        &'a self,
        session: Option<&str>,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, FetchError>> + use<'a> {
        let (sender, reply) = oneshot::channel();
        let mut routes = lock(&self.routes);
        routes.last_id += 1;
        let id = routes.last_id;
        routes.calls.retain(|_, caller| !caller.is_closed());
        if !routes.is_closed {
            routes.calls.insert(id, sender);
        }
        drop(routes);
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let _ = self.outgoing.send(format!("{message}\0").into_bytes());
        async move {
            let mut reply = reply.await.map_err(|_| self.death())?;
            match reply["error"]["message"].as_str() {
                Some(problem) => Err(FetchError::Other(format!(
                    "the browser refused {method}: {problem}"
                ))),
                None => Ok(reply["result"].take()),
            }
        }
    }

    pub fn tell(&self, session: Option<&str>, method: &'static str, params: Value) {
        drop(self.call(session, method, params));
    }

    /// A session's events. They end if the browser dies.
    pub fn listen(&self, session: &str) -> mpsc::UnboundedReceiver<Event> {
        let (sender, events) = mpsc::unbounded_channel();
        let mut routes = lock(&self.routes);
        routes.sessions.retain(|_, tab| !tab.is_closed());
        if !routes.is_closed {
            routes.sessions.insert(session.to_owned(), sender);
        }
        events
    }

    /// No fault of the page, as far as we know, so the crawl tries it again.
    pub fn death(&self) -> FetchError {
        FetchError::Connection(if lock(&self.routes).has_answered {
            "the browser ended".to_owned()
        } else {
            format!("the browser did not start: {}", self.process.complaint())
        })
    }
}

impl Routes {
    fn close(&mut self) {
        self.is_closed = true;
        self.calls.clear();
        self.sessions.clear();
    }
}

fn deliver(mut output: impl BufRead, routes: &Mutex<Routes>) -> io::Result<()> {
    loop {
        let mut bytes = Vec::new();
        (output.by_ref().take(MAX_MESSAGE_BYTES)).read_until(0, &mut bytes)?;
        match bytes.pop() {
            None => return Ok(()),
            Some(0) => {}
            Some(_) => {
                output.skip_until(0)?;
                continue;
            }
        }
        let Ok(mut message @ Value::Object(_)) = serde_json::from_slice(&bytes) else {
            continue;
        };
        let mut routes = lock(routes);
        routes.has_answered = true;
        if let Some(id) = message["id"].as_u64() {
            if let Some(caller) = routes.calls.remove(&id) {
                let _ = caller.send(message);
            }
        } else if let Some(tab) =
            (message["sessionId"].as_str()).and_then(|session| routes.sessions.get(session))
        {
            let _ = tab.send(Event {
                method: message["method"].as_str().unwrap_or_default().to_owned(),
                params: message["params"].take(),
            });
        }
    }
}
