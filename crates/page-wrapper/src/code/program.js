// Paste this into a browser's console to get the open page's records.

/** @typedef {Record<string, any>} Spec */
/** @type {(page: Document) => Record<string, string | string[]>[]} */
var extract = (() => {
  /** @type {Spec} */
  const WRAPPER = {};
  /** @type {string[]} */
  const BLOCKS = [];

  /** @type {(root: Element, spec: Spec) => Element[]} */
  const select = (root, spec) => {
    if (!spec.xpath) return [...(root.matches(spec.css) ? [root] : []), ...root.querySelectorAll(spec.css)];
    const found = root.ownerDocument.evaluate(spec.xpath, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, n) => /** @type {Element} */ (found.snapshotItem(n)));
  };

  /** @type {(node: Node) => string} */
  const tag = (node) => node.nodeName.toLowerCase();

  /** @type {(element: Node, isDeep: boolean, lineBreak?: string) => string[]} */
  const texts = (element, isDeep, lineBreak = "") =>
    [...element.childNodes].flatMap((node) => {
      if (tag(node) === "#text") return [(node.nodeValue ?? "").replaceAll("\n", " ")];
      if (!isDeep || ["script", "style"].includes(tag(node))) return [];
      const edge = BLOCKS.includes(tag(node)) ? lineBreak : "";
      return [edge, ...texts(node, true, lineBreak), edge];
    });

  /** @type {(pieces: string[]) => string[]} */
  const tidy = (pieces) => pieces.map((piece) => piece.replace(/\p{White_Space}+/gu, " ").replace(/^ | $/g, "")).filter(Boolean);

  /** @type {(script: string) => any[]} */
  const jsonIn = (script) => {
    const source = script.replace(/[^ -\uffff]/g, " ");
    const values = [];
    let end = 0;
    for (const before of source.matchAll(/(?:^|[=(])\s*(?=[{[])/g)) {
      if (before.index < end) continue;
      const start = before.index + before[0].length;
      let depth = 0;
      for (const token of source.slice(start).matchAll(/"(?:[^"\\]|\\.)*"|[{}[\]]/g)) {
        depth += "{[".includes(token[0]) ? 1 : "}]".includes(token[0]) ? -1 : 0;
        if (depth > 0) continue;
        try {
          values.push(JSON.parse(source.slice(start, start + token.index + 1)));
          end = start + token.index;
        } catch {
          // It is code, not JSON.
        }
        break;
      }
    }
    return values;
  };

  /** @type {(value: any) => any[]} */
  const items = (value) => (Array.isArray(value) ? value : [value]);
  /** @type {(value: any) => boolean} */
  const isNested = (value) => typeof value === "object" && value !== null;

  /** @type {(value: any, step: any[]) => any[]} */
  const follow = (value, [kind, key, text]) => {
    const children = isNested(value) ? Object.values(value) : [];
    if (kind === "key") return isNested(value) && !Array.isArray(value) && Object.hasOwn(value, key) ? [value[key]] : [];
    if (kind === "index") return [items(value).at(key)].filter((own) => own !== undefined);
    if (kind === "where") return items(value).filter((own) => items(follow(own, ["key", key])[0]).includes(text));
    if (kind === "deep") return [value, ...children.flatMap((child) => follow(child, [kind]))];
    return kind === "children" ? children : items(value);
  };

  /** @type {(value: any, path: any[][]) => string[]} */
  const strings = (value, path) => {
    let values = [value];
    for (const step of path) {
      const seen = new Set();
      values = values.flatMap((each) => follow(each, step)).filter((own) => !isNested(own) || (!seen.has(own) && seen.add(own)));
    }
    /** @type {(text: string) => string} */
    const unescaped = (text) =>
      text.includes("&") ? new DOMParser().parseFromString(`<body title="${text.replaceAll('"', "&quot;")}">`, "text/html").body.title : text;
    return tidy(values.flatMap(items).filter((own) => typeof own !== "object").map((own) => unescaped(String(own))));
  };

  /** @type {(element: Element, place: Spec, isList: boolean) => string[]} */
  const read = (element, place, isList) => {
    const written = (place.attr ? element.getAttribute(place.attr) : place.json && element.textContent) ?? "";
    let pieces;
    if (place.json) pieces = jsonIn(written).flatMap((value) => strings(value, place.json));
    else if (place.attr) pieces = [written.trim()];
    else if (place.text) pieces = tidy(texts(element, place.text === "all"));
    else pieces = tidy(texts(element, true, "\n").join("").split("\n"));
    if (place.join || !(place.json || place.text || place.lines)) pieces = [pieces.join(place.join ?? " ")];
    if (place.nth) pieces = follow(pieces, ["index", place.nth > 0 ? place.nth - 1 : place.nth]);
    if (!place.pattern) return pieces.filter(Boolean);
    return pieces.flatMap((piece) => {
      const matches = [...piece.matchAll(new RegExp(place.pattern, "g"))];
      const values = matches.map((match) => match.findLast((/** @type {string | undefined} */ group) => group !== undefined)?.trim() ?? "");
      return values.filter(Boolean).slice(0, isList ? undefined : 1);
    });
  };

  /**
   * Copies nodes into a record, without comments and the records that are nested in them.
   * @type {<T extends Node>(run: Iterable<Node>, starts: Set<Node>, own: Node, into: T) => T}
   */
  const cut = (run, starts, own, into) => {
    for (const node of run) {
      if (tag(node) === "#comment" || (node !== own && starts.has(node))) continue;
      into.appendChild(cut(node.childNodes, starts, own, inert.importNode(node)));
    }
    return into;
  };
  // What is copied into this document loads nothing and runs nothing.
  const inert = document.implementation.createHTMLDocument();

  /**
   * Each record, and the element of the page at which it starts.
   * @type {(page: Element, spec: Spec) => [Element, Element][]}
   */
  const records = (page, spec) => {
    const matches = select(page, spec);
    /** @type {Set<Node>} */
    const starts = new Set(matches);
    return matches.flatMap((match) => {
      if (spec.extent === "element") return [[cut(match.childNodes, starts, match, inert.importNode(match)), match]];
      /** @type {[Node[], Element][]} */
      const runs = [];
      if (spec.extent === "siblings") {
        runs.push([[match], match]);
        for (let node = match.nextSibling; node && !starts.has(node); node = node.nextSibling) runs[0][0].push(node);
      } else {
        const breaks = spec.extent === "lines" ? 1 : 2;
        let [seen, start] = [breaks, match];
        for (const node of match.childNodes) {
          if (["br", "hr"].includes(tag(node))) {
            [seen, start] = [seen + (tag(node) === "hr" ? 2 : 1), /** @type {Element} */ (node)];
          } else if (tag(node) !== "#text" || node.nodeValue?.trim()) {
            if (seen >= breaks) runs.push([[], start]);
            seen = 0;
          }
          if (seen < breaks) runs[runs.length - 1][0].push(node);
        }
      }
      return runs.map(([run, start]) => /** @type {[Element, Element]} */ ([cut(run, starts, match, inert.createElement("div")), start]));
    });
  };

  return ({ documentElement, baseURI }) => {
    const page = cut(documentElement.childNodes, new Set(), documentElement, inert.importNode(documentElement));
    page.normalize();
    /** @type {Record<string, Spec[]>} */
    const { landmarks, unless, fields } = WRAPPER;
    const present = landmarks.map((own) => select(page, own).length).filter((count) => count === 1 || (count > 0 && WRAPPER.record));
    if (landmarks.length > 0 && 2 * present.length <= landmarks.length) return [];
    const order = new Map([page, ...page.querySelectorAll("*")].map((element, number) => [element, number]));
    /** @type {Spec[]} */
    const places = fields.flatMap((field) => field.places);
    const above = new Map(places.filter((place) => place.above).map((place) => [place, select(page, place)]));
    return (WRAPPER.record ? records(page, WRAPPER.record) : [[page, page]]).flatMap(([root, start]) => {
      root.normalize();
      /** @type {Map<string, string | string[]>} */
      const record = new Map();
      for (const field of fields) {
        /** @type {{own: Element, text: string}[]} */
        const found = [];
        for (const place of field.places) {
          const isBefore = (/** @type {Element} */ own) => (order.get(own) ?? 0) < (order.get(start) ?? 0);
          const nearest = above.get(place)?.findLast((own) => isBefore(own) && read(own, place, field.list).length > 0);
          const elements = place.above ? (nearest ? [nearest] : []) : select(root, place);
          const more = elements.flatMap((own) => read(own, place, field.list).map((text) => ({ own, text })));
          found.push(...more.filter(({ text }) => !found.some((known) => known.text === text)));
        }
        if (field.list && field.places.length > 1) {
          const inside = [root, ...root.querySelectorAll("*")];
          found.sort((a, b) => inside.indexOf(a.own) - inside.indexOf(b.own));
        }
        let values = found.map(({ text }) => text);
        if ("resolve" in field) {
          const base = baseURI.startsWith("http") ? baseURI : field.resolve || baseURI;
          values = values.map((text) => (URL.canParse(text, base) ? new URL(text, base).href : text));
        }
        if (values.length > 0) record.set(field.name, field.list ? values : values[0]);
      }
      const isWhole = fields.every((field) => !field.required || record.has(field.name));
      return record.size > 0 && isWhole && !unless.some((own) => select(root, own).length > 0) ? [Object.fromEntries(record)] : [];
    });
  };
})();

console.table(extract(document));
