// The review's buttons and keys. A button names its action in `data-action`, and its key in a kbd element.

const canReview = byId("review") !== null; // A redacted page has no evidence to judge.

const STEP_ACTIONS = {
  next: () => stepTo(1),
  previous: () => stepTo(-1),
  search: () => byId("search").focus(),
};
const REVIEW_ACTIONS = {
  start: startReview,
  clean: () => decideChosen("clean"),
  contaminated: () => decideChosen("contaminated"),
  suspect: () => decideChosen("suspect"),
  withdraw: () => decideChosen(WITHDRAWN),
  reason: () => byId("reason")?.focus(),
  undo,
  download: downloadDecisions,
  discard: discardDecisions,
};
const ACTIONS = canReview ? { ...STEP_ACTIONS, ...REVIEW_ACTIONS } : STEP_ACTIONS;
const ACTION_BY_KEY = {
  j: "next",
  k: "previous",
  "/": "search",
  x: "clean",
  c: "contaminated",
  s: "suspect",
  w: "withdraw",
  r: "reason",
  u: "undo",
  d: "download",
};

let openSubjects = []; // The open item and its matches, each with its `block` of the page.
let chosen; // The one of them that the next decision is about.

// ---- Stepping ----

/** Opens the nearest listed flag in a direction. In a list without flags, any item will do. */
function stepTo(direction) {
  const isWanted = listedItems.some(isFlag) ? isFlag : () => true;
  const position = listedItems.indexOf(openItem);
  const ahead = direction > 0 ? listedItems.slice(position + 1) : listedItems.slice(0, Math.max(position, 0)).reverse();
  const item = ahead.find(isWanted);
  if (item !== undefined) changeItem(item, openItem === undefined);
}

/** Opens the next flag that awaits a decision, going round the list. It stays put if there is none. */
function stepToUndecided() {
  const position = listedItems.indexOf(openItem);
  const item = [...listedItems.slice(position + 1), ...listedItems.slice(0, position + 1)].find(STATES.undecided);
  if (item !== undefined) changeItem(item, openItem === undefined);
}

function startReview() {
  changeView(DEFAULT_VIEW);
  byId("items").scrollIntoView();
  stepToUndecided();
}

// ---- Deciding ----

function addReviewControls(item, cell) {
  if (!canReview || !data.details[item]) {
    openSubjects = [];
    return;
  }
  const blocks = cell.querySelectorAll(".match");
  const wholeItem = element("div", "whole", element("div", "heading", element("div", "place", "The whole item")));
  cell.prepend(wholeItem);
  openSubjects = subjectsOf(item).map((subject, number) => {
    const block = number === 0 ? wholeItem : blocks[number - 1];
    const button = element("button", "choose", element("kbd", "", number));
    button.ariaLabel = number === 0 ? "Decide about the whole item" : `Decide about match ${number}`;
    button.addEventListener("click", () => choose(number));
    block.firstChild.prepend(button);
    block.firstChild.append(element("div", "decision"));
    return { ...subject, block };
  });
  choose(0);
}

/** Moves the buttons to the whole item, which is number 0, or to one of its matches. */
function choose(number) {
  if (openItem === undefined || !openSubjects[number]) return;
  chosen = openSubjects[number];
  tableBody.querySelector(".decide")?.remove();
  for (const subject of openSubjects) subject.block.classList.toggle("chosen", subject === chosen);
  chosen.block.firstChild.after(fromTemplate(canDecide(chosen) ? "decide" : "undecidable"));
  if (canDecide(chosen)) {
    byId("reason").value = standingDecision(chosen)?.reason ?? "";
    byId("reason").addEventListener("input", amendReason);
  }
  if (number > 0) chosen.block.scrollIntoView({ block: "nearest" });
  showDecisions();
}

/** A reason may be typed before the verdict is given, or afterwards. */
function amendReason() {
  const decision = standingDecision(chosen);
  if (!decision) return;
  const wasPending = pendingDecision(chosen);
  decide(chosen, decision.verdict, byId("reason").value.trim());
  if (wasPending) undoSteps.pop(); // The letters of a reason are undone with its decision.
  showDecisions();
}

function decideChosen(verdict) {
  if (!byId("reason")) return;
  if (verdict === WITHDRAWN) byId("reason").value = "";
  decide(chosen, verdict, byId("reason").value.trim());
  if (verdict !== WITHDRAWN && isDecided(openItem)) stepToUndecided();
}

function undo() {
  const subject = undoDecision();
  if (!subject) return;
  changeItem(subject.item, false);
  choose(openSubjects.findIndex((open) => open.match === subject.match));
}

// ---- Showing what is decided ----

function decisionText(subject) {
  const decision = standingDecision(subject);
  if (decision) return `decided: ${decision.verdict}`;
  return pendingDecision(subject) ? "withdrawn" : "";
}

/** The words below an item's verdict in the table. */
function decisionNote(item) {
  if (!canReview || !data.details[item]) return "";
  const matches = decidedMatchCount(item);
  return decisionText({ item, match: null }) || (matches ? `${counted(matches, "match", "matches")} decided` : "");
}

function showDecisions() {
  if (!canReview) return;
  for (const [item, row] of rowsByItem) row.querySelector(".decision").textContent = decisionNote(item);
  for (const subject of openSubjects) subject.block.querySelector(".decision").textContent = decisionText(subject);
  const withdrawButton = tableBody.querySelector("[data-action=withdraw]");
  if (withdrawButton) withdrawButton.hidden = !standingDecision(chosen);
  const flags = allItems.filter(isFlag);
  const progress = `${withCommas(flags.filter(isDecided).length)} of ${counted(flags.length, "flag")} decided.`;
  byId("progress").textContent = progress;
  byId("pending").hidden = decisions.size === 0;
  byId("pending-count").textContent = counted(decisions.size, "decision");
  byId("unstored").hidden = isStored || decisions.size === 0;
  document.querySelector("[data-action=download]").disabled = decisions.size === 0;
  document.querySelector("[data-action=undo]").disabled = undoSteps.length === 0;
}

// ---- Keys and clicks ----

function act(name) {
  ACTIONS[name]();
  showDecisions();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input")) {
    if (event.key === "Enter" || event.key === "Escape") {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const name = ACTION_BY_KEY[event.key.toLowerCase()];
  // In a list of options, a letter picks the option that begins with it, as "c" does "contaminated".
  if (event.target.matches("select") && !(name in STEP_ACTIONS)) return;
  if (name in ACTIONS) {
    event.preventDefault();
    // A key that is held down may step, but must not decide a run of items that nobody has seen.
    if (!event.repeat || name in STEP_ACTIONS) act(name);
  } else if (/^\d$/.test(event.key)) {
    choose(Number(event.key));
  }
}

function startControls() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (button) act(button.dataset.action);
  });
  // Another tab of this page has decided something.
  window.addEventListener("storage", (event) => {
    if (!canReview || event.key !== STORAGE_KEY) return;
    loadDecisions();
    showDecisions();
  });
  window.addEventListener("beforeunload", (event) => {
    if (!isStored && decisions.size > 0) event.preventDefault();
  });
}
