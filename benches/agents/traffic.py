#!/usr/bin/env python3
"""Crawls WebKB universities for faculty pages: directly, with gzip, and through a live agent.

DATA holds NAME.warc.gz and NAME.csv (url,label) for each university. Each is served on loopback
and crawled whole, with a model trained on the other files. A TCP relay counts the bytes.
"""
import argparse
import csv
import gzip
import json
import os
import re
import socket
import socketserver
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

LOOPBACK = "127.0.0.1"
TOPIC = "faculty"
TARGET = re.compile(r"""(?i)(\b(?:href|src)\s*=\s*["']?\s*)([^"'\s>]+)""")


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to another port, and counts what goes each way."""

    daemon_threads = True

    def __init__(self, target: int) -> None:
        super().__init__((LOOPBACK, 0), socketserver.BaseRequestHandler)
        self.target = target
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}"
        self.sent: list[int] = []
        self.back: list[int] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near: socket.socket, _: object) -> None:
        def pump(source: socket.socket, sink: socket.socket, sizes: list[int]) -> None:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                while data := source.recv(1 << 16):
                    sizes.append(len(data))
                    sink.sendall(data)
                sink.shutdown(socket.SHUT_WR)
            except OSError:
                pass  # One side has hung up.

        with socket.create_connection((LOOPBACK, self.target)) as far:
            threading.Thread(target=pump, args=(far, near, self.back), daemon=True).start()
            pump(near, far, self.sent)


class Site(ThreadingHTTPServer):
    """Serves pages by path, gzipped if it is told to."""

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), Handler)
        self.pages: dict[str, bytes] = {}
        self.compresses = False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def do_GET(self) -> None:
        body = self.server.pages.get(unquote(self.path))
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "text/html")
        if body and self.server.compresses:
            body = gzip.compress(body, 6)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_: object) -> None:
        pass


def captures(warc: Path) -> Iterator[tuple[str, bytes]]:
    data, position = gzip.decompress(warc.read_bytes()), 0
    while (end := data.find(b"\r\n\r\n", position)) >= 0:
        head = dict(re.findall(r"(?m)^([\w-]+): (.*?)\r?$", data[position:end].decode()))
        position = end + 4 + int(head["Content-Length"]) + 4
        yield head["WARC-Target-URI"], data[end + 4 : position - 4].partition(b"\r\n\r\n")[2]


def local_path(url: str) -> str:
    """The university's hosts become folders of one site, and a folder's page has one name."""
    parts = urlsplit(url)
    path = re.sub(r"/(index\.html?)?$", "", unquote(parts.path))
    return f"/{parts.hostname}{path}" + (f"?{parts.query}" if parts.query else "")


def localise(warc: Path, origin: str) -> dict[str, bytes]:
    """Links to other pages keep their length, but lead to hosts under .invalid."""
    pages = {local_path(url): (url, body) for url, body in captures(warc)}

    def moved(base: str, link: re.Match[str]) -> str:
        try:
            url = urljoin(base, link[2])
            path = local_path(url)
        except ValueError:
            return link[0]
        if not url.lower().startswith("http") or link[2].startswith("#"):
            return link[0]
        if path in pages:
            return link[1] + origin + quote(path, safe="/?=&~:,+")
        return f"{link[1]}http://{urlsplit(url).hostname}.invalid{urlsplit(url).path}"

    def rewritten(url: str, body: bytes) -> bytes:
        return TARGET.sub(lambda link: moved(url, link), body.decode("latin-1")).encode("latin-1")

    return {path: rewritten(url, body) for path, (url, body) in pages.items()}


@dataclass
class Crawl:
    pages: int
    relevant: set[str]
    sent: int
    back: int
    cpu: float
    stored: int


@dataclass
class Bench:
    command: Path
    scratch: Path

    def start(self, *args: object) -> subprocess.Popen[str]:
        line = [str(part) for part in (self.command, "--quiet", *args)]
        environment = {**os.environ, "EVOFORAGE_AGENT_TOKEN": "for this benchmark"}
        return subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment)

    def run(self, *args: object) -> tuple[str, float]:
        return finish(self.start(*args))

    def crawl(self, name: str, relay: Relay, *args: object) -> Crawl:
        out = self.scratch / name
        relay.sent.clear()
        relay.back.clear()
        _, cpu = self.run("crawl", *args, "--delay", 0, "--out", out)
        rows = [json.loads(line) for line in self.run("export", out, "--all")[0].splitlines()]
        relevant = {row["url"] for row in rows if row["relevant"]}
        stored = sum(file.stat().st_size for file in out.iterdir())
        return Crawl(len(rows), relevant, sum(relay.sent), sum(relay.back), cpu, stored)


def finish(process: subprocess.Popen[str]) -> tuple[str, float]:
    """A command's output and CPU seconds."""
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {process.args!r}")
    return output, usage.ru_utime + usage.ru_stime


def measure(bench: Bench, data: Path, name: str) -> dict[str, object]:
    model = bench.scratch / f"{name}.json"
    others = [file.name.removesuffix(".warc.gz") for file in sorted(data.glob("*.warc.gz"))]
    others.remove(name)
    labels = [part for other in others for part in ("--labels", data / f"{other}.csv")]
    bench.run("train", *(data / f"{other}.warc.gz" for other in others), *labels, "-o", model)
    with open(data / f"{name}.csv", newline="") as table:
        home = next(row["url"] for row in csv.DictReader(table) if row["label"] == "department")

    site = Site()
    front = Relay(site.server_port)
    site.pages = localise(data / f"{name}.warc.gz", front.url)
    focus = ("--model", model, "--topic", TOPIC)
    job = (front.url + local_path(home), *focus)
    direct = bench.crawl(f"{name}-direct", front, *job)
    site.compresses = True
    gzipped = bench.crawl(f"{name}-gzip", front, *job)
    site.compresses = False

    agent = bench.start("agent", front.url, "--from", f"http://{LOOPBACK}:{site.server_port}", "--listen", 0)
    try:
        relay = Relay(urlsplit(agent.stdout.readline().strip() if agent.stdout else "").port or 0)
        remote = bench.crawl(f"{name}-agent", relay, *job, "--agent", f"{front.url}={relay.url}")
    finally:
        agent.send_signal(2)
    _, agent_cpu = finish(agent)

    table_text, _ = bench.run("simulate", "--replay", bench.scratch / f"{name}-direct", *focus, "--csv", "-")
    predicted = {row["way"]: row for row in csv.DictReader(table_text.splitlines())}

    def error(way: str, column: str, measured: int) -> str:
        return f"{int(predicted[way][column]) / measured - 1:+.1%}"

    return {
        "pages": direct.pages,
        "relevant, directly": len(direct.relevant),
        "the same through the agent": direct.relevant == remote.relevant,
        "bytes back, direct": direct.back,
        "bytes back, gzip": gzipped.back,
        "bytes back, agent": remote.back,
        "times fewer than direct": f"{direct.back / remote.back:.1f}",
        "times fewer than gzip": f"{gzipped.back / remote.back:.1f}",
        "bytes sent, direct": direct.sent,
        "bytes sent, agent, with the model": remote.sent,
        "both ways, times fewer than gzip": f"{(gzipped.back + gzipped.sent) / (remote.back + remote.sent):.1f}",
        "simulator's error, back, agent": error("agents", "back", remote.back),
        "simulator's error, sent, agent": error("agents", "sent", remote.sent),
        "simulator's error, back, direct": error("direct", "back", direct.back),
        "simulator's error, back, gzip": error("gzip", "back", gzipped.back),
        "CPU ms a page, direct crawl": f"{1000 * direct.cpu / direct.pages:.2f}",
        "CPU ms a page, crawl through the agent": f"{1000 * remote.cpu / remote.pages:.2f}",
        "CPU ms a page, the agent": f"{1000 * agent_cpu / remote.pages:.2f}",
        "bytes stored a page, direct": direct.stored // direct.pages,
        "bytes stored a page, through the agent": remote.stored // remote.pages,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=["cornell", "texas", "washington"])
    parser.add_argument("--evoforage", type=Path, default=Path("target/release/evoforage"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        columns = [measure(Bench(args.evoforage, Path(scratch)), args.data, name) for name in args.names]
    print("| |", " | ".join(args.names), "|\n|---" + "|---:" * len(columns) + "|")
    for row in columns[0]:
        cells = (f"{column[row]:,}" if type(column[row]) is int else str(column[row]) for column in columns)
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
