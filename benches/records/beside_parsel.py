"""Times `evoforage extract` beside parsel, with the same selectors on the same pages.

Each SITE is a folder with a wrapper.json and a folder of pages called saved. parsel runs the
wrapper's selectors as a Scrapy spider would, and does none of the other work: it joins no lines,
trims nothing and follows no JSON path. Our time is the whole command's, less that of its start.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from parsel import Selector

ROUNDS = 3
# Enough copies of the pages to make this many bytes.
BYTES = 4_000_000


def parsel_seconds(wrapper: Path, pages: list[Path]) -> float:
    stored = json.loads(wrapper.read_text())
    places = [place for field in stored["fields"] for place in (field, *field.get("or", []))]
    selectors = [place.get("select", 'script[type*="ld+json"]') for place in places]
    selectors = [css if "::" in css else f"{css} ::text" for css in selectors]
    start = time.process_time()
    for path in pages:
        page = Selector(path.read_text())
        for landmark in stored.get("landmarks", []):
            page.css(landmark)
        for record in page.css(stored["record"]) if "record" in stored else [page]:
            for css in selectors:
                record.css(css).getall()
    return time.process_time() - start


def own_seconds(binary: Path, wrapper: Path, pages: list[Path]) -> float:
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([binary, "extract", "-q", wrapper, *pages], stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", metavar="SITE", type=Path, nargs="+")
    parser.add_argument("--bin", type=Path, default=Path("target/release/evoforage"))
    args = parser.parse_args()
    times: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.NamedTemporaryFile(suffix=".html") as blank:
        Path(blank.name).write_text("<p>")
        for site in args.sites:
            wrapper, pages = site / "wrapper.json", sorted((site / "saved").iterdir())
            pages *= 1 + BYTES // sum(page.stat().st_size for page in pages)
            start = min(own_seconds(args.bin, wrapper, [Path(blank.name)]) for _ in range(ROUNDS))
            ours = min(own_seconds(args.bin, wrapper, pages) for _ in range(ROUNDS)) - start
            theirs = min(parsel_seconds(wrapper, pages) for _ in range(ROUNDS))
            for kind in (site.name.split("-")[0], "all"):
                times[kind].append((ours, theirs))
    for kind, pairs in times.items():
        ours, theirs = (sum(column) for column in zip(*pairs))
        least = min(other / own for own, other in pairs)
        print(f"{kind:10}{ours:6.2f} s, parsel {theirs:6.2f} s: {theirs / ours:4.1f} times; least {least:.1f}")


if __name__ == "__main__":
    main()
