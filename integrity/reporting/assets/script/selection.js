// Works out which items a view lists, and in which order.

const VERDICT_ORDER = { contaminated: 0, suspect: 1, unchecked: 2, clean: 3 };
const STATES = {
  new: (item) => data.new[item],
  undecided: (item) => isFlag(item) && !isDecided(item),
  decided: (item) => isDecided(item) || decidedMatchCount(item) > 0,
  reopened: (item) => data.details[item]?.reopened,
};

const searchTexts = []; // Each is made when it is first searched.

function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

/** All that the page knows of an item: its name and texts, and the files, sources and documents that hold it. */
function searchTextOf(item) {
  if (searchTexts[item] === undefined) {
    const texts = [fullName(item), data.subject[item], data.question?.[item]];
    const details = data.details[item];
    if (details) {
      texts.push(details.context, details.further_prompts, details.choices, details.answer, details.solution);
      texts.push([...details.files, ...details.sources].map((name) => data.names[name]));
      texts.push(details.matches.flatMap((match) => [match.shard, match.document]));
    }
    searchTexts[item] = folded(texts.flat().join("\n"));
  }
  return searchTexts[item];
}

/** An item's full name finds it alone. Otherwise every word must occur, and an item with the very id comes first. */
function searched(items, search) {
  const wanted = folded(search).trim();
  const named = allItems.filter((item) => folded(fullName(item)) === wanted);
  if (named.length > 0) return items.filter((item) => named.includes(item));
  const words = wanted.split(/\s+/);
  const found = items.filter((item) => words.every((word) => searchTextOf(item).includes(word)));
  const lacksId = (item) => !words.includes(folded(data.id[item]));
  return found.sort((a, b) => lacksId(a) - lacksId(b));
}

function sortValues(column) {
  if (column === "verdict") return data.verdict.map((verdict) => VERDICT_ORDER[verdict]);
  if (column === "parts_found") return allItems.map((item) => partsFound(item).length);
  if (column === "id") return allItems.map(fullName);
  return data[column];
}

/** Unless the view is reversed, the worst or the largest is on top, and texts are in the order of the alphabet. */
function isAscending(view) {
  return ["verdict", "id", "question", "subject"].includes(view.sort) !== (view.order === "reversed");
}

function sorted(items, view) {
  const values = sortValues(view.sort);
  const compare = typeof values[0] === "string" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const direction = isAscending(view) ? 1 : -1;
  const isNews = (item) => Boolean(STATES.new(item) || STATES.reopened(item));
  // Ties go to what is new, then to the higher score, and then to the benchmark's order.
  const breakTie = (a, b) => isNews(b) - isNews(a) || data.score[b] - data.score[a] || a - b;
  return items.toSorted((a, b) => direction * compare(values[a], values[b]) || breakTie(a, b));
}

function itemsOf(view) {
  const source = data.names.indexOf(view.source);
  let items = allItems;
  if (view.verdict) items = items.filter((item) => data.verdict[item] === view.verdict);
  if (view.found) items = items.filter((item) => data[`${view.found}_found`][item]);
  if (view.benchmark) items = items.filter((item) => data.benchmark[item] === view.benchmark);
  if (view.subject) items = items.filter((item) => data.subject[item] === view.subject);
  if (view.source) items = items.filter((item) => data.details[item]?.sources.includes(source));
  if (view.state) items = items.filter(STATES[view.state]);
  items = sorted(items, view);
  return view.search.trim() ? searched(items, view.search) : items;
}
