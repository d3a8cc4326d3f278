#!/usr/bin/env python3
"""Crawls 40 slow loopback hosts through PostgreSQL: with one worker, with four, and with one killed.

DATABASE is a postgres:// URL without options. Each run makes a schema there and drops it with psql.
Pages are linked only from other hosts, so most URLs pass from one worker to another.
"""
import argparse
import json
import os
import subprocess
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

HOSTS = 40
PAGES = 20
ANSWER_SECONDS = 0.2
DELAY_SECONDS = 0.1
CONNECTIONS = 4


@dataclass
class Request:
    path: str
    began: float
    answered: float


class Host(ThreadingHTTPServer):
    def __init__(self, number: int, urls: list[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.number, self.urls = number, urls
        self.log: list[Request] = []
        urls.append(f"http://127.0.0.1:{self.server_port}")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def page(self, page: int) -> bytes:
        """Page n links to the pages 3n + 1 to 3n + 3 on two other hosts."""
        targets = [self.urls[(self.number + step) % HOSTS] for step in (1, 17)]
        children = range(3 * page + 1, min(3 * page + 4, PAGES))
        links = "".join(f'<a href="{url}/{child}">on</a>' for url in targets for child in children)
        return f"<title>{self.number}/{page}</title>{links}".encode()

    def handle_error(self, *_: object) -> None:
        pass  # The killed worker hangs up.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Host

    def do_GET(self) -> None:
        began = time.monotonic()
        time.sleep(ANSWER_SECONDS)
        body = b"" if self.path == "/robots.txt" else self.server.page(int(self.path[1:]))
        self.server.log.append(Request(self.path, began, time.monotonic()))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@dataclass
class Run:
    seconds: float
    stored: int
    fetched_twice: int
    shortest_wait: float


def crawl(command: Path, database: str, hosts: list[Host], count: int, kills: bool) -> Run:
    schema = f"workers_{os.getpid()}"
    store = ["--store", f"{database}?schema={schema}"]
    seeds = [f"{url}/0" for url in hosts[0].urls]
    limits = ["--delay", str(DELAY_SECONDS), "--connections", str(CONNECTIONS)]
    for host in hosts:
        host.log.clear()

    began = time.monotonic()
    workers = [subprocess.Popen([command, "-q", "crawl", *seeds, *store, *limits]) for _ in range(count)]
    try:
        if kills:
            while sum(len(host.log) for host in hosts) < HOSTS * PAGES / 2 and workers[0].poll() is None:
                time.sleep(0.01)
            workers[0].kill()
        statuses = [worker.wait() for worker in workers]
        seconds = time.monotonic() - began
        if any(statuses[kills:]):
            raise SystemExit(f"the workers ended with {statuses}")
        rows = subprocess.check_output([command, "export", *store], text=True).splitlines()
    finally:
        drop = f"DROP SCHEMA IF EXISTS {schema} CASCADE"
        subprocess.run(["psql", "-c", drop, database], capture_output=True, check=False)

    fetches = Counter((host.number, r.path) for host in hosts for r in host.log if r.path != "/robots.txt")
    logs = [sorted(host.log, key=lambda request: request.began) for host in hosts]
    waits = [after.began - before.answered for log in logs for before, after in pairwise(log)]
    stored = {json.loads(row)["url"] for row in rows}
    return Run(seconds, len(stored), fetches.total() - len(fetches), min(waits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("--evoforage", type=Path, default=Path("target/release/evoforage"))
    args = parser.parse_args()
    urls: list[str] = []
    hosts = [Host(number, urls) for number in range(HOSTS)]
    cases = {"1": (1, False), "4": (4, False), "4, one killed halfway": (4, True)}
    runs = {name: crawl(args.evoforage, args.database, hosts, *case) for name, case in cases.items()}

    print(f"| workers | seconds | speed | pages stored, of {HOSTS * PAGES} | fetched twice | shortest wait |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, run in runs.items():
        print(
            f"| {name} | {run.seconds:.1f} | {runs['1'].seconds / run.seconds:.2f} | {run.stored} "
            f"| {run.fetched_twice} | {1000 * run.shortest_wait:.1f} ms |"
        )


if __name__ == "__main__":
    main()
