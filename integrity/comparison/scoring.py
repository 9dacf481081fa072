"""Settles how the systems of one comparison are scored: the direction, the average, and what became of errors.

Each log says these for itself, and a plain table says nothing. A comparison needs one answer for all its systems.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from integrity.comparison.columns import Record, field_of
from integrity.comparison.items import ItemScores
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.remarks import Remarks, first_few
from integrity.comparison.results import ErroredSamples, Slice
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.columns import SUBJECT_COLUMNS, column_named
from integrity.scores.direction import may_be_lower_better
from integrity.scores.headline import figure_of
from integrity.scores.system import System
from integrity.scores.values import as_id
from integrity.stats.averages import Subjects
from integrity.stats.estimate import Values

Aligned = Sequence[tuple[ItemScores, np.ndarray]]
"""Each system's results, with its rows for the common items."""


def is_lower_better(systems: Sequence[System], remarks: Remarks) -> bool:
    """Return the direction. A system whose file does not give one follows the others, unless its metric is another."""
    lower = [system for system in systems if system.lower_is_better]
    others = [system for system in systems if not system.lower_is_better]
    if not lower and may_be_lower_better(systems[0].metric):
        remarks.warnings.append(
            f"a higher {systems[0].metric} was taken to be better. If a lower one is, give --lower-is-better."
        )
    if not lower or not others:
        return bool(lower)
    same_metric = {"score", *(_bare_metric(system) for system in lower)}
    if unlike := [system for system in others if _bare_metric(system) not in same_metric]:
        raise InputError(
            f"lower is better in the {lower[0].metric} of {lower[0].name}, and higher in the {unlike[0].metric} of "
            f"{unlike[0].name}. Choose one metric with --metric, or give --lower-is-better if it holds for both."
        )
    remarks.notes.append(f"lower is better, as it is for {lower[0].name}")
    return True


def _bare_metric(system: System) -> str:
    """Return the metric's name without the filter that lm-eval adds to it."""
    return name_key(system.metric.partition(",")[0])


def macro_subjects(
    aligned: Aligned, ids: Sequence[str], record_lists: Sequence[Sequence[Record]], remarks: Remarks
) -> Subjects | None:
    """Return the subjects of the common items if their average is macro, and otherwise None.

    They are a log's own, or else those in a column of the scores, the audit or the table of slices.
    """
    systems = [scores.system for scores, _ in aligned]
    macro = [system for system in systems if system.average == "macro"]
    if not macro:
        return None
    if micro := [system for system in systems if _is_only_micro(system)]:
        raise InputError(
            f"the score of {macro[0].name} is a macro average over subjects, and that of {micro[0].name} a micro "
            "average. Choose one for both with --average macro or --average micro."
        )
    if logged := _logged_subjects(aligned):
        return logged
    if labels := _subjects_in_records(ids, record_lists, remarks):
        return _numbered(labels, {})
    if macro[0].task:  # Of a run of several tasks, only some may have subjects.
        remarks.notes.append(f"{macro[0].task} has no subjects, so its score is the mean over its items")
        return None
    raise InputError(
        "--average macro needs each item's subject, and neither the scores nor the slices have that. "
        "Add a column `subject`, or leave --average out."
    )


def _is_only_micro(system: System) -> bool:
    """Say whether a system's figure is a micro average and no macro one. Where the two coincide, its log fits both."""
    if not system.subjects or system.average == "macro":
        return False
    return not math.isclose(figure_of(system), figure_of(dataclasses.replace(system, average="macro")))


def known_subjects(aligned: Aligned, record_lists: Sequence[Sequence[Record]]) -> Values | None:
    """Number the items' subjects, if a log or a column has several. Items without one count as one more subject."""
    if logged := _logged_subjects(aligned):
        return logged.of_item
    if found := _subject_column(record_lists):
        _, labels = found
        return _numbered(labels, {}).of_item
    return None


def _logged_subjects(aligned: Aligned) -> Subjects | None:
    for scores, rows in aligned:
        if scores.system.subjects:
            subject_of = dict(zip(scores.system.ids, scores.system.subjects, strict=True))
            return _numbered([subject_of[scores.side.ids[row]] for row in rows], scores.system.subject_weights)
    return None


def _subject_column(record_lists: Sequence[Sequence[Record]]) -> tuple[str, list[str]] | None:
    """Return the name and the values of the first column that names subjects and holds more than one."""
    for records in record_lists:
        columns = [str(key) for key in records[0]]
        for column in filter(None, (column_named(columns, (name,)) for name in SUBJECT_COLUMNS)):
            labels = [as_id(field_of(record, column)) for record in records]
            if len(set(labels)) > 1:
                return column, [label.casefold() for label in labels]
    return None


def _subjects_in_records(ids: Sequence[str], record_lists: Sequence[Sequence[Record]], remarks: Remarks) -> list[str]:
    """Return every item's subject for a macro average, or nothing if no column has subjects."""
    found = _subject_column(record_lists)
    if not found:
        return []
    column, labels = found
    if blank := [id_ for id_, label in zip(ids, labels, strict=True) if not label]:
        raise InputError(
            f"--average macro: {column} is empty for {len(blank):,} items (ids {first_few(blank)}). Fill it in."
        )
    remarks.notes.append(f"took the subjects from the column {column}")
    return labels


def _numbered(labels: Sequence[str], weights: dict[str, float]) -> Subjects:
    names, of_item = np.unique(labels, return_inverse=True)
    return Subjects(of_item, np.array([weights.get(name, 1.0) for name in names.tolist()]))


def averaging(paired: PairedScores, targets: Sequence[ItemScores], remarks: Remarks) -> tuple[str | None, int]:
    """Return the way of averaging over subjects and their number, and warn of each slice that lacks some of them."""
    if paired.macro_subjects is None:
        subjects = max(len(set(target.system.subjects)) for target in targets)
        return ("micro", subjects) if subjects > 1 else (None, 0)
    subjects = len(paired.macro_subjects.weights)
    for slice_, mask in paired.slices.items():
        present = len(paired.macro_subjects.among(mask).weights)
        if slice_ != Slice.ALL and present < subjects:
            remarks.warnings.append(
                f"the {slice_} slice has items of only {present:,} of the {subjects:,} subjects, "
                "so its macro average is over those."
            )
    return "macro", subjects


def errored_samples(targets: Sequence[ItemScores]) -> tuple[ErroredSamples, ...]:
    """Say for each system how many of its samples have no score of their own, and what was done with them."""
    return tuple(
        ErroredSamples(system=target.system.name, samples=samples, counted_as=counted_as)
        for target in targets
        for counted_as, samples in (("wrong", target.counted_as_wrong), ("drop", target.dropped))
        if samples
    )
