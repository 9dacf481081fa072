// Draws the table of items as the view has it. One item at a time is open, with its evidence below its row.

const FIRST_ROWS = 50;
const FURTHER_ROWS = 200;
const ROWS_ABOVE_OPEN_ITEM = 2;
const PREVIEW_CHARACTERS = 200;

const tableBody = byId("rows");
const sortButtons = [...document.querySelectorAll("[data-sort]")];
const itemsByName = new Map(allItems.map((item) => [fullName(item), item]));

let view = DEFAULT_VIEW;
let listedItems = [];
let openItem;
// Only a stretch of the list is drawn, since a benchmark may have 100,000 items.
let drawn = { start: 0, end: 0 };
const rowsByItem = new Map();

/** Drops whatever an address asks for that this page does not offer. */
function offered(wanted) {
  const checked = { ...wanted };
  for (const name of FILTERS) {
    byId(name).value = wanted[name];
    checked[name] = byId(name).value; // A list of options refuses a value that is not among them.
    byId(name).value = checked[name];
  }
  if (!sortButtons.some((button) => button.dataset.sort === wanted.sort)) checked.sort = DEFAULT_VIEW.sort;
  return checked;
}

function itemNamed(name) {
  return itemsByName.get(hasSeveralBenchmarks || itemsByName.has(name) ? name : `${data.benchmark[0]}:${name}`);
}

/** Sets the controls and draws the table, so that the two always agree. */
function showView(wanted) {
  view = offered(wanted);
  listedItems = itemsOf(view);
  for (const button of sortButtons) {
    const direction = isAscending(view) ? "ascending" : "descending";
    button.parentNode.ariaSort = button.dataset.sort === view.sort ? direction : null;
  }
  openItem = undefined;
  drawRows(0, FIRST_ROWS);
  const linked = itemNamed(view.item);
  if (linked !== undefined) {
    showItem(linked);
  } else if (view.item) {
    byId("shown").append(` This audit has no item ${view.item}.`);
  }
}

function changeView(changes, isStep = true) {
  showView({ ...view, item: "", ...changes });
  putInAddress(view, isStep);
}

/** Opens an item, or closes the open one if `item` is undefined. */
function changeItem(item, isStep) {
  showItem(item);
  view.item = item === undefined ? "" : fullName(item);
  putInAddress(view, isStep);
}

function showItem(item) {
  tableBody.querySelector(".evidence")?.remove();
  if (rowsByItem.has(openItem)) rowsByItem.get(openItem).ariaExpanded = "false";
  openItem = item;
  if (item === undefined) return;
  // A link may name an item that a review has since taken out of the link's filters.
  if (!listedItems.includes(item)) listedItems = [item, ...listedItems];
  if (!rowsByItem.has(item)) {
    const start = Math.max(0, listedItems.indexOf(item) - ROWS_ABOVE_OPEN_ITEM);
    drawRows(start, start + FIRST_ROWS);
  }
  const row = rowsByItem.get(item);
  const cell = evidenceCell(item);
  cell.colSpan = row.cells.length;
  row.ariaExpanded = "true";
  row.after(element("tr", "evidence", cell));
  addReviewControls(item, cell);
  row.focus({ preventScroll: true });
  row.scrollIntoView();
}

function itemRow(item) {
  const name = element("td", "name", breakable(hasSeveralBenchmarks ? fullName(item) : data.id[item]));
  for (const state of ["new", "reopened"]) {
    if (STATES[state](item)) name.append(" ", element("span", "badge", state));
  }
  const previews = data.question ?? data.subject; // A redacted page has no questions.
  const preview = element("td", "fill", previews[item].slice(0, PREVIEW_CHARACTERS));
  preview.dir = "auto";
  const row = element(
    "tr",
    "item",
    name,
    element("td", "", verdictLabel(data.verdict[item]), element("div", "decision", decisionNote(item))),
    element("td", "number", data.score[item] ? data.score[item].toFixed(2) : ""),
    element("td", "spare nowrap", partsFound(item).join(", ")),
    element("td", "number spare", data.documents[item] ? withCommas(data.documents[item]) : ""),
    preview,
  );
  const toggle = () => changeItem(item === openItem ? undefined : item, true);
  row.tabIndex = 0;
  row.ariaExpanded = "false";
  row.addEventListener("click", toggle);
  row.addEventListener("keydown", (event) => {
    if (event.key === "Enter") toggle();
  });
  rowsByItem.set(item, row);
  return row;
}

function drawRows(start, end) {
  rowsByItem.clear();
  tableBody.replaceChildren();
  drawn = { start, end: start };
  drawLaterRows(end - start);
}

function drawLaterRows(count) {
  const items = listedItems.slice(drawn.end, drawn.end + count);
  tableBody.append(...items.map(itemRow));
  drawn.end += items.length;
  describeRows();
}

function drawEarlierRows(count) {
  const items = listedItems.slice(Math.max(0, drawn.start - count), drawn.start);
  tableBody.prepend(...items.map(itemRow));
  drawn.start -= items.length;
  describeRows();
}

function describeRows() {
  const first = drawn.start > 0 ? `${withCommas(drawn.start + 1)} to ` : "";
  byId("shown").textContent = `Showing ${first}${withCommas(drawn.end)} of ${counted(listedItems.length, "item")}.`;
  byId("earlier").hidden = drawn.start === 0;
  byId("more").hidden = drawn.end === listedItems.length;
  byId("reset").hidden = FILTERS.every((name) => !view[name]);
}

function startTable() {
  for (const name of FILTERS) {
    // A search is one step for Back, however many letters it has.
    const isStep = () => name !== "search" || !view.search || Boolean(view.item);
    byId(name).addEventListener("input", () => changeView({ [name]: byId(name).value }, isStep()));
  }
  for (const button of sortButtons) {
    const sort = button.dataset.sort;
    button.addEventListener("click", () => {
      changeView({ sort, order: view.sort === sort && !view.order ? "reversed" : "" });
    });
  }
  // A label of a chart lists the items that it counts.
  for (const button of document.querySelectorAll("[data-view]")) {
    button.addEventListener("click", () => {
      changeView({ ...DEFAULT_VIEW, ...JSON.parse(button.dataset.view) });
      byId("items").scrollIntoView();
    });
  }
  byId("reset").addEventListener("click", () => changeView(DEFAULT_VIEW));
  byId("earlier").addEventListener("click", () => drawEarlierRows(FURTHER_ROWS));
  byId("more").addEventListener("click", () => drawLaterRows(FURTHER_ROWS));
  window.addEventListener("popstate", () => showView(viewInAddress()));
  showView(viewInAddress());
  if (location.hash && openItem === undefined) byId("items").scrollIntoView();
}
