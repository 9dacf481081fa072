// Draws an item's evidence: each of its best matches beside the item's own text.

// How an item's text is marked beside a match. The first two are the tags for its words that the match lacks.
const MATCHED = "del";
const NEARBY = "span"; // It may be there too, so shared words are highlighted, but the others are not underlined.
const NOT_THERE = null;

/** Where a match stands, what it shows, and why it may not count. */
function matchHeading(match) {
  const rows = match.last_row == null ? `row ${match.row}` : `rows ${match.row} to ${match.last_row}`;
  const heading = element("div", "place", breakable(match.shard), `, ${rows}: ${match.summary}`);
  if (match.document) heading.append(element("div", "quiet", element("bdi", "", match.document)));
  if (match.doubt) heading.append(element("div", "doubt", element("i", "key suspect"), `Doubt: ${match.doubt}`));
  return heading;
}

/** Of the question and the further prompts, the one that the match is most like is the one that was matched. */
function promptsToShow(question, details, match) {
  const prompts = [question, ...details.further_prompts];
  const shares = prompts.map((prompt) => sharedShare(prompt, match.text));
  const matched = shares.indexOf(Math.max(...shares));
  return prompts.map((prompt, position) => [
    position === 0 ? "Question" : "Further prompt",
    prompt,
    position === matched ? MATCHED : NOT_THERE,
  ]);
}

/** The item's texts that stand beside a match, each as its label, the text, and how it is to be marked. */
function textsToShow(question, details, match) {
  const plainQuestion = ["Question", question, NOT_THERE];
  if (match.part === "solution") return [plainQuestion, ["Solution", details.solution, MATCHED]];
  if (match.part === "passage") return [["Passage", details.context, MATCHED], plainQuestion];
  if (match.part === "unused") return [plainQuestion, [`Unused field ${match.field}`, match.field_text, MATCHED]];
  return [
    ["Passage", details.context, match.passage_found ? NEARBY : NOT_THERE],
    ...promptsToShow(question, details, match),
    ["Choices", details.choices.join("\n"), NEARBY],
    ["Answer", details.answer, NEARBY],
    ["Solution", details.solution, match.solution_found ? NEARBY : NOT_THERE],
  ];
}

/** The item on one side, and the corpus's text on the other. */
function sideBySide(question, details, match) {
  const itemSide = element("div", "");
  const comparedTexts = [];
  for (const [label, text, marking] of textsToShow(question, details, match)) {
    if (!text) continue;
    // The first match has shown the whole item, so the others repeat only what has a bearing on them.
    const hasBearing = marking === MATCHED || (marking === NEARBY && sharedShare(text, match.text) > 0);
    if (!hasBearing && match !== details.matches[0]) continue;
    const nodes = marking === NOT_THERE ? [text] : highlighted(text, match.text, marking);
    itemSide.append(element("div", "quiet label", label), textBlock(...nodes));
    // With its label, "Answer: 51" in the corpus counts as shared.
    if (marking !== NOT_THERE) comparedTexts.push(`${label} ${text}`);
  }
  const matchedText = highlighted(match.text, comparedTexts.join("\n"), "ins");
  const excerpt = textBlock(quiet(match.before), ...matchedText, quiet(match.after));
  const corpusSide = element("div", "", element("div", "quiet label", "In the corpus"), excerpt);
  return element("div", "pair", itemSide, corpusSide);
}

/** A match has no text on a redacted page, or when only an index's fingerprints found it. */
function matchBlock(question, details, match) {
  const block = element("div", "match", element("div", "heading", matchHeading(match)));
  if (match.text) block.append(sideBySide(question, details, match));
  return block;
}

/** Says so if the item has more matches than are shown. */
function furtherMatches(details) {
  const shown = details.matches.filter((match) => match.verdict).length;
  if (details.match_count <= shown) return [];
  const best = shown === 1 ? "This is the best" : `These are the best ${shown}`;
  return [element("p", "further", `${best} of ${withCommas(details.match_count)} matches. matches.parquet has all.`)];
}

function evidenceCell(item) {
  const details = data.details[item] ?? { matches: [], match_count: 0 };
  const question = data.question?.[item] ?? "";
  const isQuestionShown = details.matches.some((match) => match.text);
  const cell = element("td", "");
  const reason = data.reason[item];
  if (reason && reason !== details.matches[0]?.doubt) cell.append(element("p", "", reason));
  if (details.reopened) cell.append(element("p", "alert", details.reopened));
  if (isQuestionShown) cell.append(fromTemplate("legend"));
  cell.append(...details.matches.map((match) => matchBlock(question, details, match)), ...furtherMatches(details));
  if (question && !isQuestionShown) cell.append(textBlock(question));
  if (details.matches.length === 0) cell.append(element("p", "quiet", "No match."));
  return cell;
}
