"""One item's evidence, as lines of text with the styles that a terminal shows."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from integrity.audit.parts import Part, is_shown_by
from integrity.formatting import count, one_line, place
from integrity.reporting.wording import found, parts

HIGHLIGHT_STYLE = "black on yellow"

# Thai, Japanese kana and Chinese are written without spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+")


def lines_of_items(items: Sequence[dict[str, Any]]) -> Iterator[Text]:
    """Show the evidence of each item, with an empty line between two of them."""
    for number, evidence in enumerate(items):
        if number:
            yield Text()
        yield from evidence_lines(evidence)


def evidence_lines(evidence: dict[str, Any]) -> Iterator[Text]:
    """Show what `Audit.evidence` returns: the verdict, the item's parts, and each of its best matches."""
    heading = f"{evidence['benchmark']}, item {evidence['id']}: {evidence['verdict']}"
    if evidence["documents"]:
        heading += f", score {evidence['score']:.2f}, in {count(evidence['documents'], 'document')}"
    yield Text(one_line(heading), "bold")
    for label, text in _labelled_texts(evidence):
        if text:
            yield Text.assemble((f"{label}: ", "dim"), one_line(text))
    for number, excerpt in enumerate(evidence["matches"]):
        is_the_reason = number == 0 and excerpt["doubt"] == evidence["reason"]  # It stands above already.
        summary = found.match(excerpt, with_doubt=not is_the_reason)
        if excerpt["decision"] not in (None, evidence["verdict"]):
            summary += f"; reviewed as {excerpt['decision']}"
        yield Text()
        yield from _match_lines(excerpt, summary, _text_of_part(evidence, excerpt))
    for find in evidence["parts"]:
        if not is_shown_by(find, evidence["matches"]):
            yield Text()
            yield from _match_lines(find, parts.place_of_part(find), _text_of_part(evidence, find))


def in_context(before: str, matched: Text, after: str) -> Text:
    """Show matched text between its surroundings. The marks keep it visible without colour, as in a log file."""
    return Text.assemble((before, "dim"), "«", matched, "»", (after, "dim"))


def _labelled_texts(evidence: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the item's reason and its parts. Of its unused fields, only those that were found are of interest."""
    yield "Reason", evidence["reason"]
    yield "Context", evidence["context"]
    yield "Question", evidence["question"]
    for prompt in evidence["further_prompts"]:
        yield "Further prompt", prompt
    yield "Choices", " | ".join(evidence["choices"])
    if evidence["answer"] != evidence["solution"]:
        yield "Answer", evidence["answer"]
    yield "Also accepted", " | ".join(evidence["other_answers"])
    yield "Solution", evidence["solution"]
    found_fields = {excerpt["field"] for excerpt in (*evidence["matches"], *evidence["parts"])}
    for unused in evidence["unused"]:
        if unused["field"] in found_fields:
            yield f"Unused field {one_line(unused['field'])}", unused["text"]


def _text_of_part(evidence: dict[str, Any], excerpt: dict[str, Any]) -> str:
    """Return the item's text that an excerpt is to be compared with."""
    match excerpt["part"]:
        case Part.SOLUTION:
            texts = [evidence["solution"]]
        case Part.PASSAGE:
            texts = [evidence["context"]]
        case Part.UNUSED:
            texts = [unused["text"] for unused in evidence["unused"] if unused["field"] == excerpt["field"]]
        case _:
            texts = [evidence["question"], *evidence["further_prompts"], *evidence["choices"]]
            texts += [evidence["solution"], evidence["answer"]]
    return " ".join(texts)


def _match_lines(excerpt: dict[str, Any], summary: str, item_text: str) -> Iterator[Text]:
    last_row = excerpt.get("last_row")  # A row of parts.parquet has none.
    location = (one_line(place(excerpt["shard"], excerpt["row"], last_row)), "cyan")
    if not excerpt["text"]:  # Only an index's fingerprints found it, or only its place was kept.
        yield Text.assemble(location, one_line(f": {summary}"))
        return
    characters = f", characters {excerpt['start']:,} to {excerpt['end']:,}" if last_row is None else ""
    yield Text.assemble(location, one_line(f"{characters}: {summary}"))
    matched = _highlight_shared_words(one_line(excerpt["text"]), item_text)
    yield in_context(one_line(excerpt["before"]), matched, one_line(excerpt["after"]))


def _highlight_shared_words(text: str, item_text: str) -> Text:
    words = list(_WORD.finditer(text))
    alignment = difflib.SequenceMatcher(
        a=[word[0].casefold() for word in words], b=_WORD.findall(item_text.casefold()), autojunk=False
    )
    highlighted = Text(text)
    for block in alignment.get_matching_blocks():
        if block.size:  # The list always ends with an empty block.
            highlighted.stylize(HIGHLIGHT_STYLE, words[block.a].start(), words[block.a + block.size - 1].end())
    return highlighted
