// The decisions that a reviewer has made in this page. Each is a line of the file that `integrity review` applies.
// A decision's `subject` is an item with one of its matches, or with null if the decision is about the whole item.

const STORAGE_KEY = `eval-integrity review of ${location.pathname}`;
const DOWNLOAD_NAME = "review.jsonl";
const WITHDRAWN = "none";

let decisions = new Map(); // By `keyOf` each.
let isStored = true; // It is false if the browser refused to keep them.
const undoSteps = [];

/** The fields by which a decision knows its subject. They hold after a rescan, as a position in the data would not. */
function fieldsOf({ item, match }) {
  const ofItem = { benchmark: data.benchmark[item], id: data.id[item], item_key: data.details[item]?.item_key };
  return match ? { ...ofItem, document_key: match.document_key, match_key: match.match_key } : ofItem;
}

function keyOf(fields) {
  return JSON.stringify([fields.benchmark, fields.id, fields.item_key, fields.document_key, fields.match_key]);
}

/** A decision about an item lists every document that holds it, and the page has no such list if it is very long. */
function canDecide({ item, match }) {
  return Boolean(match ? match.document_key : data.details[item]?.seen);
}

/** The verdict and the reason that the audit already holds, if any. */
function appliedDecision({ item, match }) {
  return (match ?? data.details[item])?.decision;
}

/** This page's decision, unless it was made before a scan that found the item in further documents. */
function pendingDecision(subject) {
  const decision = decisions.get(keyOf(fieldsOf(subject)));
  if (!decision || subject.match) return decision;
  const seen = new Set(decision.seen);
  return data.details[subject.item].seen?.every((key) => seen.has(key)) ? decision : undefined;
}

function standingDecision(subject) {
  const decision = pendingDecision(subject) ?? appliedDecision(subject);
  return decision?.verdict === WITHDRAWN ? undefined : decision;
}

/** The whole item, followed by each match that can be decided by itself. */
function subjectsOf(item) {
  const matches = data.details[item]?.matches.filter((match) => match.document_key) ?? [];
  return [null, ...matches].map((match) => ({ item, match }));
}

function decidedMatchCount(item) {
  return subjectsOf(item).filter((subject) => subject.match && standingDecision(subject)).length;
}

/** Whether an item is decided as a whole, or every one of its matches is. */
function isDecided(item) {
  if (!data.details[item]) return false;
  if (standingDecision({ item, match: null })) return true;
  const matchCount = data.details[item].match_count;
  return matchCount > 0 && decidedMatchCount(item) === matchCount;
}

function decide(subject, verdict, reason) {
  const { benchmark, id, ...keys } = fieldsOf(subject);
  const decision = { benchmark, id, verdict, reason, decided: new Date().toISOString(), ...keys };
  if (!subject.match) decision.seen = data.details[subject.item].seen;
  undoSteps.push({ subject, earlier: [[keyOf(decision), decisions.get(keyOf(decision))]] });
  const isNeeded = verdict !== WITHDRAWN || appliedDecision(subject);
  setDecisions([[keyOf(decision), isNeeded ? decision : undefined]]);
}

function discardDecisions() {
  undoSteps.push({ subject: null, earlier: [...decisions] });
  setDecisions([...decisions.keys()].map((key) => [key, undefined]));
}

/** Takes back the last change, and returns its subject if it had one. */
function undoDecision() {
  const step = undoSteps.pop();
  if (step) setDecisions(step.earlier);
  return step?.subject;
}

/** Takes pairs of a key and its decision, which is undefined if there is to be none. */
function setDecisions(changes) {
  for (const [key, decision] of changes) {
    if (decision) {
      decisions.set(key, decision);
    } else {
      decisions.delete(key);
    }
  }
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...decisions.values()]));
    isStored = true;
  } catch {
    isStored = false; // The browser's storage is full, or switched off.
  }
}

/** Reads what the browser has kept, less the decisions that have since been applied to the audit. */
function loadDecisions() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");
    decisions = new Map(stored.map((decision) => [keyOf(decision), decision]));
  } catch {
    isStored = false;
  }
  if (decisions.size === 0) return;
  const applied = Object.keys(data.details).flatMap(subjectsOf).filter(isApplied);
  if (applied.length > 0) setDecisions(applied.map((subject) => [keyOf(fieldsOf(subject)), undefined]));
}

function isApplied(subject) {
  const pending = pendingDecision(subject);
  const applied = appliedDecision(subject) ?? { verdict: WITHDRAWN, reason: "" };
  return pending?.verdict === applied.verdict && pending.reason === applied.reason;
}

function downloadDecisions() {
  if (decisions.size === 0) return;
  const lines = [...decisions.values()].map((decision) => `${JSON.stringify(decision)}\n`);
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = DOWNLOAD_NAME;
  link.click();
}
