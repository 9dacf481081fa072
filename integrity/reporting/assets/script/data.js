"use strict";
// The audit's items. Each column of the data is a list, and an `item` is a position in those lists. See page_data.py.

const data = JSON.parse(document.getElementById("data").textContent);
const allItems = data.id.map((_, item) => item);
const hasSeveralBenchmarks = new Set(data.benchmark).size > 1;

const PARTS = ["answer", "solution", "passage"]; // Each has a column of the data, named as in "answer_found".

/** An item's name as the terminal prints it and `--item` takes it. */
function fullName(item) {
  return `${data.benchmark[item]}:${data.id[item]}`;
}

function partsFound(item) {
  return PARTS.filter((part) => data[`${part}_found`][item]);
}

/** Whether an item is one for a reviewer to look at. */
function isFlag(item) {
  return data.verdict[item] === "contaminated" || data.verdict[item] === "suspect";
}
