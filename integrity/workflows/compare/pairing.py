"""Builds the table of paired scores: the items that every target has, with their slices and groups."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from integrity import dates
from integrity.comparison import scoring, slices
from integrity.comparison.columns import Record, column_values, groups_of
from integrity.comparison.items import ItemScores, common_items
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Settings, Slice
from integrity.errors import InputError
from integrity.scores.join import Side
from integrity.stats.estimate import Values
from integrity.workflows.compare.request import Slicing


class Pairing(NamedTuple):
    """The paired scores, and where their items and slices came from."""

    paired: PairedScores
    ids: list[str]
    """The first target's ids for the items, in order."""
    rule: str | None
    """The published rule by which the items were sliced, if any."""


def pair_up(targets: Sequence[ItemScores], slicing: Slicing, settings: Settings, remarks: Remarks) -> Pairing:
    """Line the targets up on their common items, and slice and group those."""
    ids, rows_by_target = common_items(targets, remarks)
    aligned = list(zip(targets, rows_by_target, strict=True))
    record_lists = [[target.records[row] for row in rows.tolist()] for target, rows in aligned]

    verdicts: list[str] = []
    answer_found: list[bool | None] = []
    listed = _listed_verdicts(slicing, remarks)
    if listed:
        verdicts, records, answer_found = slices.for_scored_items(
            listed, _side_with_questions(aligned, ids), ids, remarks
        )
        record_lists.append(records)
    elif slicing.date_column:
        verdicts = _verdicts_by_date(slicing.date_column, slicing.date, ids, record_lists, remarks)
    masks: dict[Slice, Values] = {Slice.ALL: np.ones(len(ids), np.bool_)}
    if verdicts:
        masks |= slices.masks(verdicts, slicing.suspects_count_as, remarks)
    has_finer_slices = answer_found and Slice.CONTAMINATED in masks

    paired = PairedScores(
        names=[target.system.name for target in targets],
        statistics=np.stack([target.statistics[rows] for target, rows in aligned], axis=1),
        function=targets[0].system.function,
        slices=masks,
        settings=settings,
        groups=groups_of(settings.group, ids, record_lists) if settings.group else None,
        by_prompt=[{prompt: values[rows] for prompt, values in target.by_prompt.items()} for target, rows in aligned],
        lower_is_better=scoring.is_lower_better([target.system for target in targets], remarks),
        macro_subjects=scoring.macro_subjects(aligned, ids, record_lists, remarks),
        subjects=scoring.known_subjects(aligned, record_lists) if verdicts else None,
        finer_slices=slices.finer_masks(masks[Slice.CONTAMINATED], answer_found) if has_finer_slices else {},
    )
    return Pairing(paired, ids, rule=listed.rule if listed else None)


def _listed_verdicts(slicing: Slicing, remarks: Remarks) -> slices.ItemVerdicts | None:
    if slicing.audit:
        return slices.from_audit(slicing.audit, slicing.benchmark, slicing.rule, remarks)
    if slicing.table is not None:
        return slices.from_table(slicing.table)
    return None


def _side_with_questions(aligned: Sequence[tuple[ItemScores, Values]], ids: Sequence[str]) -> Side:
    """Return the first target's items for a join, with their questions from the first target that has any."""
    first, _ = aligned[0]
    if first.side.texts:
        return first.side
    for target, rows in aligned:
        side = target.side
        if side.texts:
            texts = {id_: side.texts.get(side.ids[row], "") for id_, row in zip(ids, rows, strict=True)}
            return dataclasses.replace(first.side, texts=texts)
    return first.side


def _verdicts_by_date(
    column: str, date: Any, ids: Sequence[str], record_lists: Sequence[Sequence[Record]], remarks: Remarks
) -> list[str]:
    try:
        limit = dates.parse(date)
    except ValueError as error:
        raise InputError(f"--date {error}.") from None
    item_dates = column_values(column, "--date-column", ids, record_lists)
    remarks.notes.append(f"the contaminated slice is the items from before {limit}, which could have been seen")
    return slices.by_date(item_dates, ids, limit, column)
