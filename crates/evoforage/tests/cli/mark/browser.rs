//! Chromium, driven through its DevTools pipe with real clicks and keys.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// `find(css)` looks in our page, and with `page:` before it in the user's. ` @ text` after it picks
/// the first match with that text.
const FIND: &str = "globalThis.find = (query) => {
    const [css, text] = query.replace(/^page:/, '').split(' @ ');
    const root = query.startsWith('page:') ? document.querySelector('iframe[data-page]')?.contentDocument : document;
    return [...root?.querySelectorAll(css) ?? []].find((own) => own.checkVisibility() && (!text || own.textContent.trim() === text));
}";

pub struct Browser {
    process: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    /// The URL of every request that a page or its frame has made.
    pub requests: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// A window of 1,280 by 720, in which only 127.0.0.1 resolves.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
                "sh",
            ])
            .args([
                "--headless",
                "--remote-debugging-pipe",
                "--no-sandbox",
                "--disable-gpu",
                "--no-first-run",
            ])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
            ])
            .args([
                "--no-proxy-server",
                "--no-startup-window",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ])
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env("TMPDIR", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            input: process.stdin.take(),
            output: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: Value::Null,
            calls: 0,
            requests: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        browser.call("Page.enable", json!({}));
        browser.call("Network.enable", json!({}));
        browser.call(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({"source": FIND}),
        );
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        let screen = json!({"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.input
            .as_ref()
            .unwrap()
            .write_all(format!("{message}\0").as_bytes())
            .unwrap();
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "the browser has gone");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            if reply["method"] == "Network.requestWillBeSent" {
                self.requests.extend(
                    reply["params"]["request"]["url"]
                        .as_str()
                        .map(str::to_owned),
                );
            }
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{method}: {}", reply["error"]);
                return reply["result"].take();
            }
        }
    }

    pub fn open(&mut self, address: &str) {
        self.call("Page.navigate", json!({"url": address}));
        self.wait_for(&format!(
            "location.href === {} && document.body?.dataset.revision",
            json!(address)
        ));
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(
            reply["exceptionDetails"].is_null(),
            "{script}: {}",
            reply["exceptionDetails"]
        );
        reply["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.eval(&format!("Boolean({condition})")) != true {
            let is_late = start.elapsed() > Duration::from_secs(90);
            assert!(
                !is_late,
                "never {condition}, in:\n{}",
                self.eval("document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits until something is shown, and gives its text.
    #[track_caller]
    pub fn text(&mut self, query: &str) -> String {
        let found = format!("find({})", json!(query));
        self.wait_for(&found);
        self.eval(&format!("{found}.textContent"))
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The left and right ends of an element's first line, or of some words in it, in the window.
    #[track_caller]
    fn ends(&mut self, query: &str, words: &str) -> [(f64, f64); 2] {
        self.text(query);
        let (query, words) = (json!(query), json!(words));
        let script = format!(
            "(() => {{
                const [element, range] = [find({query}), new Range()];
                element.scrollIntoView({{ block: 'nearest' }});
                if ({words}) {{
                    const text = [...element.childNodes].find((node) => node.data?.includes({words}));
                    range.setStart(text, text.data.indexOf({words}));
                    range.setEnd(text, range.startOffset + {words}.length);
                }}
                const own = ({words} ? range : element).getClientRects()[0];
                const frame = element.ownerDocument.defaultView.frameElement;
                const {{ x, y, width }} = frame?.getBoundingClientRect() ?? {{ x: 0, y: 0 }};
                const scale = frame ? width / frame.offsetWidth : 1;
                return [own.left + 1, own.right - 1].map((end) => [x + end * scale, y + (own.top + own.height / 2) * scale]);
            }})()"
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    fn drag(&mut self, from: (f64, f64), to: (f64, f64)) {
        for (kind, (x, y), button) in [
            ("mouseMoved", from, "none"),
            ("mousePressed", from, "left"),
            ("mouseMoved", to, "left"),
            ("mouseReleased", to, "left"),
        ] {
            let event = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    #[track_caller]
    pub fn click(&mut self, query: &str) {
        let [left, right] = self.ends(query, "");
        let point = ((left.0 + 8.0).min((left.0 + right.0) / 2.0), left.1);
        self.drag(point, point);
    }

    #[track_caller]
    pub fn select(&mut self, query: &str, words: &str) {
        let [left, right] = self.ends(query, words);
        self.drag(left, right);
    }

    /// A character or a key's name, perhaps after `Shift+`.
    pub fn press(&mut self, keys: &str) {
        let key = keys.trim_start_matches("Shift+");
        let (code, text) = match key {
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            _ => (0, if key.len() == 1 { key } else { "" }),
        };
        let modifiers = if key == keys { 0 } else { 8 };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Replaces the text of a box in the open form.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) {
        let query = format!("dialog [name={name}]");
        self.text(&query);
        self.eval(&format!(
            "find('{query}').focus(), find('{query}').select()"
        ));
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Does something that makes one change, and waits until it is shown.
    #[track_caller]
    pub fn changes(&mut self, act: impl FnOnce(&mut Self)) {
        let before = self.eval("document.body.dataset.revision");
        act(self);
        self.wait_for(&format!(
            "document.body.dataset.revision !== {before} && !find('dialog')"
        ));
    }

    /// Names the field in the open form, and presses Enter.
    #[track_caller]
    pub fn mark_as(&mut self, field: &str) {
        self.fill("field", field);
        self.changes(|browser| browser.press("Enter"));
    }

    /// The text of each cell of the records' table.
    pub fn table(&mut self) -> Vec<Vec<String>> {
        let cells =
            "[...row.querySelectorAll('[data-field] > span')].map((cell) => cell.textContent)";
        serde_json::from_value(self.eval(&format!(
            "[...document.querySelectorAll('[data-row]')].map((row) => {cells})"
        )))
        .unwrap()
    }
}

impl Drop for Browser {
    /// Chromium quits when its pipe closes.
    fn drop(&mut self) {
        self.input = None;
        let _ = self.process.wait();
    }
}
