"use strict";
// Users' text reaches the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const [rows, search, verdict, benchmark, shown, more] =
  ["rows", "search", "verdict", "benchmark", "shown", "more"].map((id) => document.getElementById(id));
const PAGE = 50;
const RANK = { contaminated: 0, suspect: 1, unchecked: 2, clean: 3 };
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}]\\p{M}*|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const benchmarks = [...new Set(data.benchmark)];
const order = data.id.map((_, at) => at);
let visible = [], drawn = 0, haystack = null;

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function text(...children) {
  return Object.assign(make("div", "text", ...children), { dir: "auto" });
}

// Words of one text that stand in the other beside the same neighbour, so that moved sentences count as shared.
function marked(own, other, different) {
  const words = (source) => [...source.matchAll(WORD)].map((found) => (
    { key: found[0].normalize("NFKC").toLowerCase(), start: found.index, end: found.index + found[0].length }));
  const ours = words(own), theirs = words(other);
  const pairs = new Set(theirs.slice(1).map((word, at) => `${theirs[at].key} ${word.key}`));
  const paired = (at) => at >= 0 && at + 1 < ours.length && pairs.has(`${ours[at].key} ${ours[at + 1].key}`);
  const single = new Set(theirs.map((word) => word.key));
  const shared = ours.map((word, at) => paired(at - 1) || paired(at) || (ours.length < 3 && single.has(word.key)));
  const nodes = [];
  let done = 0;
  for (let first = 0, last = 0; first < ours.length; first = ++last) {
    while (shared[last + 1] === shared[first]) last++;
    const run = own.slice(ours[first].start, ours[last].end);
    nodes.push(own.slice(done, ours[first].start), make(shared[first] ? "mark" : different, "", run));
    done = ours[last].end;
  }
  return [...nodes, own.slice(done)];
}

function evidence(at) {
  const detail = data.details[at] ?? { matches: [] };
  const cell = Object.assign(make("td", ""), { colSpan: 6 });
  if (data.reason[at]) cell.append(make("p", "", data.reason[at]));
  const question = data.question?.[at] ?? "";
  const rest = [...(detail.choices ?? []), detail.answer ? `Answer: ${detail.answer}` : ""].filter(Boolean).join("\n");
  for (const match of detail.matches) {
    const answer = match.answer_found ? ", with the answer" : "";
    const place = make("div", "quiet", make("bdi", "", match.shard), `, row ${match.row}: score ${match.score.toFixed(2)}${answer}`);
    if (!match.text) {
      cell.append(place);
      continue;
    }
    const item = make("div", "", make("div", "quiet", "Item"));
    if (detail.context) item.append(text(make("span", "quiet", detail.context)));
    item.append(text(...marked(question, match.text, "del")), text(...marked(rest, match.text, "span")));
    const found = marked(match.text, `${question}\n${rest}`, "ins");
    const excerpt = text(make("span", "quiet", match.before), ...found, make("span", "quiet", match.after));
    cell.append(make("div", "pair", item, make("div", "", place, excerpt)));
  }
  if (detail.matches.length && detail.matches.every((match) => match.text === "")) cell.append(text(question));
  if (!detail.matches.length) cell.append(text(question), make("p", "quiet", "No match."));
  return make("tr", "evidence", cell);
}

function row(at) {
  const name = benchmarks.length > 1 ? `${data.benchmark[at]}:${data.id[at]}` : data.id[at];
  const node = make("tr", "item",
    make("td", "", make("bdi", "", name)),
    make("td", "nowrap", make("i", `key ${data.verdict[at]}`), data.verdict[at]),
    make("td", "number", data.score[at] ? data.score[at].toFixed(2) : ""),
    make("td", "spare", data.answer_found[at] ? "found" : ""),
    make("td", "number spare", data.documents[at] ? data.documents[at].toLocaleString("en") : ""),
    Object.assign(make("td", "fill", (data.question ?? data.subject)[at].slice(0, 200)), { dir: "auto" }));
  const toggle = () => {
    const open = node.ariaExpanded === "true";
    node.ariaExpanded = String(!open);
    if (open) node.nextSibling.remove(); else node.after(evidence(at));
  };
  return Object.assign(node, { tabIndex: 0, onclick: toggle, onkeydown: (event) => event.key === "Enter" && toggle() });
}

function draw(count) {
  rows.append(...visible.slice(drawn, drawn + count).map(row));
  drawn = Math.min(visible.length, drawn + count);
  shown.textContent = `Showing ${drawn.toLocaleString("en")} of ${visible.length.toLocaleString("en")} items.`;
  more.hidden = drawn === visible.length;
}

function refresh() {
  const wanted = search.value.trim().toLowerCase();
  if (wanted) haystack ??= data.id.map((id, at) => `${id}\n${data.subject[at]}\n${data.question?.[at] ?? ""}`.toLowerCase());
  visible = order.filter((at) => (!verdict.value || data.verdict[at] === verdict.value)
    && (!benchmark.value || data.benchmark[at] === benchmark.value) && (!wanted || haystack[at].includes(wanted)));
  rows.replaceChildren();
  drawn = 0;
  draw(PAGE);
}

function sortBy(button) {
  const key = button.dataset.sort, heading = button.parentNode;
  const values = key === "verdict" ? data.verdict.map((name) => RANK[name]) : data[key];
  const isText = typeof values[0] === "string";
  const rising = heading.ariaSort ? heading.ariaSort === "descending" : isText || key === "verdict";
  const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = rising ? "ascending" : "descending";
  order.sort((a, b) => (rising ? 1 : -1) * compare(values[a], values[b]) || data.score[b] - data.score[a] || a - b);
  refresh();
}

benchmark.append(...benchmarks.map((name) => new Option(name, name)));
for (const control of [search, verdict, benchmark]) control.oninput = refresh;
for (const button of document.querySelectorAll("[data-sort]")) button.onclick = () => sortBy(button);
more.onclick = () => draw(4 * PAGE);
onbeforeprint = () => document.querySelectorAll("details").forEach((details) => { details.open = true; });
sortBy(document.querySelector('[data-sort="verdict"]'));
