"""Gathers the data from which the page's script, in assets/script/, draws the items and records a review."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from integrity.audit import tables
from integrity.audit.decision_keys import DocumentKeys, item_key
from integrity.audit.folder import TEXTS_OF_ITEM, Audit, manifest_of, parts_of
from integrity.audit.parts import Part, is_shown_by
from integrity.audit.verdicts import Verdict, verdict_of_match
from integrity.benchmark.item import Item
from integrity.reporting.page_matches import ItemMatches, matches_by_item
from integrity.reporting.wording import found, parts
from integrity.reporting.wording.documents import describe_document

# These limits keep the page of a large benchmark small enough to open.
_ALL_CLEAN_QUESTIONS_CHARACTERS = 20_000_000
_LONGEST_TEXT_CHARACTERS = 6000
_CLEAN_PASSAGE_CHARACTERS = 600  # A public source may hold the passage of every item.
_MOST_EXCERPTS = 30_000  # An audit with more keeps only the best of each item.

_PUBLIC_MATCH_COLUMNS = ["shard", "row", "last_row", "part", "field", "summary", "doubt", "verdict"]
_PRIVATE_MATCH_COLUMNS = [
    "before", "text", "after", "solution_found", "passage_found", "document", "document_key", "match_key", "decision",
]  # fmt: skip

Details = dict[int, dict[str, Any]]
"""What an item's row shows when it is opened, by the item's row number. A clean item with no find has none."""


def item_data(audit: Audit, items: Sequence[Item] | None, *, redact: bool) -> dict[str, Any]:
    """Give the columns of items.parquet, each as one list, and the items' `details`.

    For 100,000 items, columns are much smaller than an object for each. The details give files and sources by their
    positions in `names`. `redact` leaves out every text, and all that a review needs. Without `items`, the texts
    are read from benchmark.parquet.
    """
    data: dict[str, Any] = audit.items.drop_columns("row").to_pydict()
    all_matches = matches_by_item(audit)
    shown = _shown_matches(audit, redact=redact)
    clean = Verdict.CLEAN
    not_clean = [item for item, verdict in enumerate(data["verdict"]) if verdict != clean]
    overruled = [overrule.item for overrule in manifest_of(audit).overrules]
    data["names"] = sorted({name for its in all_matches.values() for name in (*its.files, *its.sources)})
    positions = {name: position for position, name in enumerate(data["names"])}

    details: Details = {}
    for item in sorted({*not_clean, *overruled, *shown}):
        its = all_matches.get(item, ItemMatches())
        details[item] = {
            "matches": shown.get(item, []),
            "match_count": its.count,
            "files": sorted(positions[name] for name in its.files),
            "sources": sorted(positions[name] for name in its.sources),
        }
        if its.is_whole and not redact:
            details[item]["seen"] = sorted(its.document_keys)
    data["details"] = details
    data["search_limits"] = []
    if not all(its.is_whole for its in all_matches.values()):
        data["search_limits"].append("Of an item that stands in very many documents, only some files are searched.")
    if not redact:
        _add_item_texts(data, *(_texts_in_audit(audit, details) if items is None else _texts_of(items, details)))
        _add_review(details, audit)
    return data


def _shown_matches(audit: Audit, *, redact: bool) -> dict[int, list[dict[str, Any]]]:
    """Give each item's excerpts, the best first, and then the places of its other parts that those do not show."""
    manifest = manifest_of(audit)
    keys = DocumentKeys(audit.path)
    decisions = {
        (match.item, match.shard, match.row, match.start, match.end): {"verdict": match.verdict, "reason": match.reason}
        for match in manifest.decided_matches
    }
    excerpts = list(tables.rows_of(tables.read(audit.path, "excerpts").to_pydict()))
    shown: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for excerpt in excerpts:
        if not shown[excerpt["item"]] or len(excerpts) <= _MOST_EXCERPTS:
            derived = {
                "summary": found.match(excerpt, with_doubt=False),  # The doubt gets a line of its own.
                "verdict": verdict_of_match(excerpt["score"], excerpt["doubt"], manifest.settings.threshold),
                "document": describe_document(excerpt),
                "document_key": keys.of(excerpt),
                "decision": decisions.get(tuple(excerpt[name] for name in ("item", "shard", "row", "start", "end"))),
            }
            shown[excerpt["item"]].append(excerpt | derived)
    for find in parts_of(audit).to_pylist():
        if not is_shown_by(find, shown[find["item"]]):
            shown[find["item"]].append(find | {"summary": parts.place_of_part(find)})

    columns = _PUBLIC_MATCH_COLUMNS if redact else _PUBLIC_MATCH_COLUMNS + _PRIVATE_MATCH_COLUMNS
    return {
        item: [{name: match[name] for name in columns if match.get(name) is not None} for match in matches]
        for item, matches in shown.items()
    }


def _add_review(details: Details, audit: Audit) -> None:
    """Add what has been decided of each item so far."""
    manifest = manifest_of(audit)
    for overrule in manifest.overrules:
        details[overrule.item]["decision"] = {"verdict": overrule.verdict, "reason": overrule.reason}
    for earlier in manifest.reopened:
        if earlier.item in details:
            reason = f" ({earlier.reason})" if earlier.reason else ""
            details[earlier.item]["reopened"] = (
                f"A review found this item {earlier.verdict}{reason}, but it has matches that the reviewer did not see."
            )


def _texts_in_audit(audit: Audit, wanted: Iterable[int]) -> tuple[list[str], Details]:
    """Return every item's question, and the texts of the wanted items as rows of benchmark.parquet."""
    texts = tables.read(audit.path, "benchmark", TEXTS_OF_ITEM)
    return texts["question"].to_pylist(), {item: texts.slice(item, 1).to_pylist()[0] for item in wanted}


def _texts_of(items: Sequence[Item], wanted: Iterable[int]) -> tuple[list[str], Details]:
    """Do as `_texts_in_audit` does, with items that are at hand."""
    rows = {item: items[item]._asdict() for item in wanted}
    for row in rows.values():
        row["unused"] = [{"field": field, "text": text} for field, text in row["unused"]]
    return [item.question for item in items], rows


def _add_item_texts(data: dict[str, Any], questions: list[str], rows: Details) -> None:
    """Add every item's question, and the other texts and the key of each item that has details."""
    details = data["details"]
    clean_lengths = [len(question) for item, question in enumerate(questions) if item not in details]
    longest = _longest_that_fits(clean_lengths, _ALL_CLEAN_QUESTIONS_CHARACTERS)
    if longest < max(clean_lengths, default=0):
        data["search_limits"].append(f"Of a clean item's question, the first {longest:,} characters are searched.")
        questions = [text if item in details else _cut(text, longest) for item, text in enumerate(questions)]
    data["question"] = questions
    for item, detail in details.items():
        detail["item_key"] = item_key(rows[item])
        _add_texts(detail, rows[item], is_clean=data["verdict"][item] == Verdict.CLEAN)


def _longest_that_fits(lengths: Sequence[int], total: int) -> int:
    """Find the greatest length to which texts may be cut, if together they are to have at most `total` characters."""
    limits = range(max(lengths, default=0) + 1)
    if sum(lengths) <= total:
        return limits[-1]
    return bisect.bisect_right(limits, total, key=lambda limit: sum(min(length, limit) for length in lengths)) - 1


def _add_texts(detail: dict[str, Any], texts: dict[str, Any], *, is_clean: bool) -> None:
    """Add an item's parts from its row of benchmark.parquet. Of its unused fields, only those that were found go in."""
    longest_passage = _CLEAN_PASSAGE_CHARACTERS if is_clean else _LONGEST_TEXT_CHARACTERS
    detail["context"] = _cut(texts["context"], longest_passage)
    detail["further_prompts"] = [_cut(prompt) for prompt in texts["further_prompts"]]
    detail["choices"] = texts["choices"]
    detail["answer"] = "" if texts["answer"] == texts["solution"] else _cut(texts["answer"])
    detail["solution"] = _cut(texts["solution"])
    unused = {field["field"]: field["text"] for field in texts["unused"]}
    for match in detail["matches"]:
        if match["part"] == Part.UNUSED:
            match["field_text"] = _cut(unused[match["field"]])
        elif match["part"] == Part.PASSAGE and len(match["text"]) > longest_passage:
            match["text"] = _cut(match["text"], longest_passage)
            match["after"] = ""


def _cut(text: str, most_characters: int = _LONGEST_TEXT_CHARACTERS) -> str:
    return text if len(text) <= most_characters else text[:most_characters] + "…"
