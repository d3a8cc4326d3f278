"""Prints a page's records as JSON lines: python extract.py < page.html [URL]

Needs parsel. A Scrapy spider can call extract(response.text, response.url).
"""

import copy
import json
import re
import sys
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any
from urllib.parse import quote, urljoin

from lxml import etree
from parsel import Selector

Spec = dict[str, Any]
Element = Any

WRAPPER: Spec = {}
BLOCKS: list[str] = []


def select(root: Element, spec: Spec) -> list[Element]:
    scope = Selector(root=root, type="html")
    found = scope.xpath(spec["xpath"]) if "xpath" in spec else scope.css(spec["css"])
    return [each.root for each in found]


def nodes(element: Element) -> Iterator[Element]:
    yield element.text or ""
    for child in element:
        yield from (child, child.tail or "")


def texts(element: Element, is_deep: bool, line_break: str = "") -> Iterator[str]:
    for node in nodes(element):
        if isinstance(node, str):
            yield node.replace("\n", " ")
        elif is_deep and node.tag not in ("script", "style"):
            edge = line_break if node.tag in BLOCKS else ""
            yield from (edge, *texts(node, True, line_break), edge)


def tidy(pieces: Iterator[str] | list[str]) -> list[str]:
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def json_in(script: str) -> Iterator[Any]:
    script, end = re.sub(r"[\0-\x1f]", " ", script), 0
    for start in re.finditer(r"(?:^|[=(])\s*(?=[{\[])", script):
        try:
            if start.start() >= end:
                value, end = json.JSONDecoder().raw_decode(script, start.end())
                yield value
        except ValueError:
            pass


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def follow(value: Any, step: list[Any]) -> list[Any]:
    children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    match step:
        case ["key", key]:
            return [value[key]] if isinstance(value, dict) and key in value else []
        case ["index", index]:
            return items(value)[index : index + 1 or None] if index >= -len(items(value)) else []
        case ["where", key, text]:
            return [own for own in items(value) if isinstance(own, dict) and text in items(own.get(key))]
        case ["deep"]:
            return [value, *(inner for child in children for inner in follow(child, step))]
    return children if step == ["children"] else items(value)


def strings(value: Any, path: list[list[Any]]) -> list[str]:
    values = [value]
    for step in path:
        reached = [own for each in values for own in follow(each, step)]
        values = list({id(own) if isinstance(own, dict | list) else -n: own for n, own in enumerate(reached)}.values())
    plain = [own for each in values for own in items(each) if isinstance(own, str | int | float)]
    return tidy([unescape(own) if isinstance(own, str) else json.dumps(own).removesuffix(".0") for own in plain])


def read(element: Element, place: Spec, is_list: bool) -> list[str]:
    if "json" in place:
        script = element.get(place["attr"], "") if "attr" in place else "".join(element.itertext())
        pieces = [text for value in json_in(script) for text in strings(value, place["json"])]
    elif "attr" in place:
        pieces = [element.get(place["attr"], "").strip()]
    elif "text" in place:
        pieces = tidy(texts(element, place["text"] == "all"))
    else:
        pieces = tidy("".join(texts(element, True, "\n")).split("\n"))
        pieces = pieces if place.get("lines") else [place.get("join", " ").join(pieces)]
    if "nth" in place:
        pieces = follow(pieces, ["index", place["nth"] - (place["nth"] > 0)])
    elif "join" in place:
        pieces = [place["join"].join(pieces)]
    if "pattern" in place:
        matches = [[(own[own.lastindex or 0]).strip() for own in re.finditer(place["pattern"], piece)] for piece in pieces]
        pieces = [text for own in matches for text in list(filter(None, own))[: None if is_list else 1]]
    return list(filter(None, pieces))


def cut(run: list[Element], starts: set[Element], own: Element, into: Element) -> Element:
    """Copies nodes into a record, without the records that are nested in them."""
    for node in run:
        if not isinstance(node, str):
            if node is own or node not in starts:
                into.append(cut(list(nodes(node)), starts, own, shell(node)))
        elif len(into):
            into[-1].tail = (into[-1].tail or "") + node
        else:
            into.text = (into.text or "") + node
    return into


def shell(element: Element) -> Element:
    twin = copy.copy(element)
    twin.text, twin.tail, twin[:] = None, None, []
    return twin


def records(page: Element, spec: Spec) -> Iterator[tuple[Element, Element]]:
    """Each record, and the element of the page at which it starts."""
    matches = select(page, spec)
    starts = set(matches)
    for match in matches:
        runs: list[tuple[list[Element], Element]] = []
        if spec["extent"] == "element":
            yield cut(list(nodes(match)), starts, match, shell(match)), match
        elif spec["extent"] == "siblings":
            runs.append(([match, match.tail or ""], match))
            for sibling in match.itersiblings():
                if sibling in starts:
                    break
                runs[0][0].extend((sibling, sibling.tail or ""))
        else:
            breaks = seen = 1 if spec["extent"] == "lines" else 2
            start = match
            for node in nodes(match):
                if not isinstance(node, str) and node.tag in ("br", "hr"):
                    seen, start = seen + (2 if node.tag == "hr" else 1), node
                elif not isinstance(node, str) or node.strip():
                    runs += [([], start)] if seen >= breaks else []
                    seen = 0
                if seen < breaks:
                    runs[-1][0].append(node)
        yield from ((cut(run, starts, match, page.makeelement("div")), start) for run, start in runs)


def extract(html: str, url: str = "") -> list[dict[str, str | list[str]]]:
    page = Selector(text=html, type="html").root
    etree.strip_tags(page, etree.Comment, etree.ProcessingInstruction)
    for template in list(page.iter("template")):
        template.text, template[:] = None, []
    counts = [len(select(page, landmark)) for landmark in WRAPPER["landmarks"]]
    if counts and 2 * sum(count == 1 or (count > 0 and "record" in WRAPPER) for count in counts) <= len(counts):
        return []
    base = urljoin(url, page.xpath("string(//base/@href)"))
    order = {element: number for number, element in enumerate(page.iter())}
    above = {id(own): select(page, own) for field in WRAPPER["fields"] for own in field["places"] if own.get("above")}
    table = []
    for root, start in records(page, WRAPPER["record"]) if "record" in WRAPPER else [(page, page)]:
        record: dict[str, str | list[str]] = {}
        for field in WRAPPER["fields"]:
            is_list, found = field.get("list", False), list[tuple[Element, str]]()
            for place in field["places"]:
                if place.get("above"):
                    before = (own for own in reversed(above[id(place)]) if order[own] < order[start])
                    elements = list(islice((own for own in before if read(own, place, is_list)), 1))
                else:
                    elements = select(root, place)
                known = {text for _, text in found}
                found += [(own, text) for own in elements for text in read(own, place, is_list) if text not in known]
            if is_list and len(field["places"]) > 1:
                inside = {element: number for number, element in enumerate(root.iter())}
                found.sort(key=lambda value: inside.get(value[0], -1))
            values = [text for _, text in found]
            if "resolve" in field:
                against = base if base.startswith("http") else field["resolve"] or base
                values = [quote(urljoin(against, text), safe="!#$%&'()*+,/:;=?@[]|~") for text in values]
            if values:
                record[field["name"]] = values if is_list else values[0]
        is_whole = all(field["name"] in record for field in WRAPPER["fields"] if field.get("required"))
        if record and is_whole and not any(select(root, unless) for unless in WRAPPER["unless"]):
            table.append(record)
    return table


if __name__ == "__main__":
    for row in extract(sys.stdin.buffer.read().decode("utf-8-sig", "replace"), *sys.argv[1:2]):
        print(json.dumps(row))
