"""Builds the pool from which a sample is drawn: one output for each item and system, with what a rater must see."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Item
from integrity.comparison.columns import Record, labels_of
from integrity.comparison.items import benchmark_side
from integrity.comparison.remarks import Remarks, first_few
from integrity.errors import InputError
from integrity.scores.columns import column_named
from integrity.scores.join import Side, join
from integrity.scores.system import System
from integrity.stats.estimate import Values
from integrity.workflows.benchmark_source import load_whole

_STRATUM_COLUMNS = ("task", "subject", "subtask", "domain", "language")


@dataclass(frozen=True)
class Pool:
    """The items that every system has. Each list but `systems` and `outputs` has one element an item."""

    ids: list[str]
    systems: list[str]
    scores: Values
    """An array of systems x items."""
    outputs: list[list[str]]
    """Each system's output on each item."""
    questions: list[str]
    expected: list[str]
    strata: list[str]
    stratified_by: str | None
    """The column or file that gave the strata. Without one, all items are in one stratum."""


class _Aligned(NamedTuple):
    """A system, and its row for each item of the pool."""

    system: System
    rows: list[int]

    def select(self, column: Sequence[Any]) -> list[Any]:
        """Put one of the system's columns, such as its outputs, into the order of the items."""
        return [column[row] for row in self.rows]


def build_pool(
    systems: Sequence[System], *, benchmark: Any, by: str | None, size: int, rng: np.random.Generator, remarks: Remarks
) -> Pool:
    """Line the systems up by item. Questions and answers come from the benchmark if given, and else from the logs."""
    ids, aligned = _align(systems, rng, remarks)
    blanks = [""] * len(ids)
    record_lists = [run.select(run.system.records) for run in aligned if run.system.records] or [[{}] * len(ids)]
    expected = next((run.select(run.system.expected) for run in aligned if run.system.expected), blanks)
    if benchmark is None:
        questions = _logged_questions(aligned, record_lists[0])
    else:
        items, records = _benchmark_items(benchmark, _side(systems[0]), ids, remarks)
        questions = [_with_choices(f"{item.context}\n{item.question}".strip(), item.choices) for item in items]
        expected = [item.answer or logged for item, logged in zip(items, expected, strict=True)]
        record_lists.append(records)
    stratified_by, strata = _strata(by, size, ids, record_lists)
    if not any(questions):
        remarks.warnings.append("the scores hold no questions, so the sheet cannot show them. Give --benchmark.")

    with np.errstate(all="ignore"):  # An output may have no score, and NaN is then the right answer.
        scores = np.array([run.system.function(run.system.statistics[run.rows]) for run in aligned])
    return Pool(
        ids=ids,
        systems=[system.name for system in systems],
        scores=scores,
        outputs=[run.select(run.system.outputs) if run.system.outputs else blanks for run in aligned],
        questions=questions,
        expected=expected,
        strata=strata or blanks,
        stratified_by=stratified_by,
    )


def _side(system: System) -> Side:
    return Side(
        system.name,
        list(dict.fromkeys(system.ids)),
        texts=system.texts,
        hashes=system.hashes,
        numbered_by_position=system.numbered_by_position,
    )


def _align(systems: Sequence[System], rng: np.random.Generator, remarks: Remarks) -> tuple[list[str], list[_Aligned]]:
    """Return the first system's ids for the items that every system has, and each system's rows for them."""
    sides = [_side(system) for system in systems]
    rows_by_system = [
        _one_row_an_item(system, side, sides[0], rng, remarks) for system, side in zip(systems, sides, strict=True)
    ]
    ids = [id_ for id_ in sides[0].ids if all(id_ in rows for rows in rows_by_system)]
    if not ids:
        raise InputError("no item has an output from every system. Choose fewer systems with --system.")
    if left_out := max(len(side.ids) for side in sides) - len(ids):
        remarks.warnings.append(f"{left_out:,} items are missing from some system, and were left out.")
    return ids, [
        _Aligned(system, [rows[id_] for id_ in ids]) for system, rows in zip(systems, rows_by_system, strict=True)
    ]


def _one_row_an_item(
    system: System, side: Side, first: Side, rng: np.random.Generator, remarks: Remarks
) -> dict[str, int]:
    """Map the first system's ids to rows of this one, choosing at random where seeds or prompts give several."""
    mapping = {id_: id_ for id_ in side.ids} if side is first else join(side, first, remarks.notes, remarks.warnings)
    rows_by_id = defaultdict(list)
    for row, id_ in enumerate(system.ids):
        if id_ in mapping:
            rows_by_id[mapping[id_]].append(row)
    if len(side.ids) < len(system.ids):
        remarks.notes.append(f"{system.name}: took one of each item's rows at random")
    return {id_: rows[rng.integers(len(rows))] for id_, rows in rows_by_id.items()}


def _logged_questions(aligned: Sequence[_Aligned], records: Sequence[Record]) -> list[str]:
    """Return each item's question from the first system that logged it, with the choices in the item's record."""
    questions = []
    for item, record in enumerate(records):
        logged = (system.texts.get(system.ids[rows[item]]) for system, rows in aligned)
        question = next((text for text in logged if text), "")
        questions.append(_with_choices(question, record.get("choices") or record.get("options")))
    return questions


def _with_choices(question: str, choices: Any) -> str:
    """List the choices under a question that does not show them, since an answer such as "B" means nothing alone."""
    if isinstance(choices, dict):  # ARC and its like keep them as {"label": [...], "text": [...]}.
        choices = choices.get("text")
    if not question or not isinstance(choices, list | tuple) or all(str(choice) in question for choice in choices):
        return question
    lettered = [f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False)]
    return "\n".join([question, *lettered])


def _benchmark_items(
    source: Any, scored: Side, ids: Sequence[str], remarks: Remarks
) -> tuple[list[Item], list[Record]]:
    """Return the benchmark's item and record for each scored id."""
    benchmark = load_whole(source, Fields())
    side, records = benchmark_side(benchmark)
    # WMT's source files open with a canary line, which is left out when systems' outputs are read.
    without_canary = [id_ for id_ in side.ids if not side.texts[id_].lower().startswith("canary guid")]
    mapping = join(scored, dataclasses.replace(side, ids=without_canary), remarks.notes, remarks.warnings)
    if absent := [id_ for id_ in ids if id_ not in mapping]:
        raise InputError(f"{benchmark.name}: lacks the items {first_few(absent)}. Give the benchmark that was scored.")
    items = {item.id: item for item in benchmark.items}
    return [items[mapping[id_]] for id_ in ids], [records[mapping[id_]] for id_ in ids]


def _strata(
    by: str | None, size: int, ids: Sequence[str], record_lists: Sequence[Sequence[Record]]
) -> tuple[str | None, list[str]]:
    """Return the column or file that stratifies the items, and each item's stratum; or None and an empty list.

    Unless `by` names it, the column is guessed, and used only if it makes from 2 to `size` strata.
    """
    if by and by.lower() == "none":
        return None, []
    column = by or column_named([str(key) for records in record_lists for key in records[0]], _STRATUM_COLUMNS)
    if not column:
        return None, []
    # A line of WMT's `.docs` is a domain, a tab and a document, of which the domain is the stratum.
    strata = [label.partition("\t")[0] for label in labels_of(column, "--by", ids, record_lists)]
    if by or 2 <= len(set(strata)) <= size:
        return column, strata
    return None, []
