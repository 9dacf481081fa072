// Highlights the words that two texts share.

// A text with fewer words than this has too few pairs of them, so it is compared word by word.
const FEWEST_WORDS_FOR_PAIRS = 3;
// In scripts that are written without spaces, each character counts as a word.
const UNSPACED_SCRIPTS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED_SCRIPTS}]\\p{M}*|(?:(?![${UNSPACED_SCRIPTS}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

function wordsOf(text) {
  return [...text.matchAll(WORD)].map((match) => ({
    folded: match[0].normalize("NFKC").toLowerCase(),
    start: match.index,
    end: match.index + match[0].length,
  }));
}

/** Each word joined with the next. */
function pairsOf(words) {
  return words.slice(1).map((word, previous) => `${words[previous].folded} ${word.folded}`);
}

/** Says of each word whether the other text has it beside the same neighbour. So a moved sentence counts as shared. */
function sharedFlags(words, otherWords) {
  if (words.length < FEWEST_WORDS_FOR_PAIRS) {
    const otherSingles = new Set(otherWords.map((word) => word.folded));
    return words.map((word) => otherSingles.has(word.folded));
  }
  const otherPairs = new Set(pairsOf(otherWords));
  const pairs = pairsOf(words);
  return words.map((_, position) => otherPairs.has(pairs[position - 1]) || otherPairs.has(pairs[position]));
}

/** The share of a text's words that the other text has too. */
function sharedShare(text, otherText) {
  const flags = sharedFlags(wordsOf(text), wordsOf(otherText));
  return flags.filter(Boolean).length / Math.max(flags.length, 1);
}

/** Splits a text into nodes: a mark for each run of shared words, and a `differenceTag` for each run of others. */
function highlighted(text, otherText, differenceTag) {
  const words = wordsOf(text);
  const isShared = sharedFlags(words, wordsOf(otherText));
  const nodes = [];
  let charactersDone = 0;
  let first = 0;
  while (first < words.length) {
    let last = first;
    while (isShared[last + 1] === isShared[first]) last++;
    const start = words[first].start;
    const end = words[last].end;
    nodes.push(text.slice(charactersDone, start));
    nodes.push(element(isShared[first] ? "mark" : differenceTag, "", text.slice(start, end)));
    charactersDone = end;
    first = last + 1;
  }
  nodes.push(text.slice(charactersDone));
  return nodes;
}
