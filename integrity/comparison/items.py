"""Reduces each system's results to one row an item, and lines the systems up by item."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from integrity.benchmark.item import Benchmark
from integrity.comparison.columns import Record, field_of
from integrity.comparison.remarks import Remarks, first_few
from integrity.errors import InputError
from integrity.scores.columns import ID_COLUMNS, column_named
from integrity.scores.join import Side, join
from integrity.scores.reducers import reduce_rows
from integrity.scores.system import System
from integrity.scores.values import as_id
from integrity.stats.estimate import Values
from integrity.stats.resampling import plain_mean

Condition = tuple[str, str]
"""A column and the value that a row must have in it, as `--where` gives them."""


@dataclass(frozen=True)
class ItemScores:
    """One system's results, with one row for each item."""

    system: System
    side: Side
    """Its items, as a join with another list needs them."""
    rows: dict[str, int]
    """Each item's row, by id."""
    statistics: Values
    """An array of items x statistics."""
    by_prompt: dict[str, Values]
    """Every item's score under each prompt. It is empty unless every item was asked with the same several prompts."""
    records: list[Record]
    """Each item's other fields, from the first of its rows."""
    counted_as_wrong: int = 0
    """How many of the rows that were asked for ended in an error, and count as wrong."""
    dropped: int = 0
    """How many of them were left out, for an error or for lack of a score."""


def per_item(system: System, conditions: Sequence[Condition], remarks: Remarks) -> ItemScores:
    """Keep the scored rows that meet the conditions, and average those of each item.

    Seeds and samples are averaged because they are not further items: as such they would narrow every interval.
    """
    records = system.records or [{}] * len(system.ids)
    is_wanted = _meeting(conditions, system, records)
    kept_rows = _scored_rows(system, is_wanted, remarks)
    kept_ids = system.ids if len(kept_rows) == len(system.ids) else [system.ids[row] for row in kept_rows.tolist()]
    ids = list(dict.fromkeys(kept_ids))
    item_numbers = dict(zip(ids, range(len(ids)), strict=True))
    item_of_row = _looked_up(kept_ids, item_numbers)

    rows_per_item = np.bincount(item_of_row)
    statistics = reduce_rows(system, kept_rows, item_of_row)
    by_prompt = _scores_by_prompt(system, kept_rows, item_of_row, remarks)
    if system.reducer == "mean":
        _remark_on_repeats(system.name, ids, rows_per_item, remarks)

    first_rows = kept_rows[np.unique(item_of_row, return_index=True)[1]]
    item_records = [records[row] for row in first_rows.tolist()]
    side = Side(
        system.name,
        ids,
        texts=system.texts,
        hashes=system.hashes,
        aliases=_ids_in_records(ids, item_records),
        numbered_by_position=system.numbered_by_position,
    )
    return ItemScores(
        system=system,
        side=side,
        rows=item_numbers,
        statistics=statistics,
        by_prompt=by_prompt,
        records=item_records,
        counted_as_wrong=int(np.array(system.errored)[kept_rows].sum()) if system.errors == "wrong" else 0,
        dropped=int(is_wanted.sum()) - len(kept_rows),
    )


def _looked_up(ids: Sequence[str], numbers: dict[str, int]) -> Values:
    return np.fromiter(map(numbers.__getitem__, ids), np.int64, len(ids))


def _meeting(conditions: Sequence[Condition], system: System, records: Sequence[Record]) -> Values:
    """Return a mask of the rows that meet every condition."""
    mask = np.ones(len(system.ids), np.bool_)
    for column, wanted in conditions:
        values = [as_id(field_of(record, column)).casefold() for record in records]
        mask &= np.array(values) == wanted.casefold()
        if not mask.any():
            raise InputError(
                f"{system.source}: no row of {system.name} has {column} = {wanted}. "
                f"Its values are {first_few(sorted(set(values) - {''})) or 'all empty'}. Correct --where."
            )
    return mask


def _scored_rows(system: System, mask: Values, remarks: Remarks) -> Values:
    """Return the numbers of the rows in the mask that have a score, and warn of the others."""
    unscored = mask & np.isnan(system.statistics).any(axis=1)
    if unscored.sum() == mask.sum():
        raise InputError(f"{system.source}: every score of {system.name} is missing. Score the run, or leave it out.")
    if unscored.any():
        ids = [system.ids[row] for row in np.flatnonzero(unscored)]
        remarks.warnings.append(
            f"{system.name}: rows without a score were left out: {len(ids):,} (ids {first_few(ids)})."
        )
    return np.flatnonzero(mask & ~unscored)


def _scores_by_prompt(system: System, kept_rows: Values, item_of_row: Values, remarks: Remarks) -> dict[str, Values]:
    if not system.prompts or system.function is not plain_mean or system.reducer != "mean":
        return {}
    prompts, prompt_of_row = np.unique(np.array(system.prompts)[kept_rows], return_inverse=True)
    sums = np.zeros((item_of_row.max() + 1, len(prompts), system.statistics.shape[1]))
    np.add.at(sums, (item_of_row, prompt_of_row), system.statistics[kept_rows])
    times_asked = sums[..., 1]  # The statistics of a mean are the score and 1.
    if not times_asked.all():
        remarks.warnings.append(
            f"{system.name}: not every item was asked with every prompt, so the prompts' own variance is left out "
            "of the tests."
        )
        return {}
    if len(prompts) == 1:
        return {}
    return dict(zip(prompts.tolist(), plain_mean(sums).T, strict=True))


def _remark_on_repeats(name: str, ids: Sequence[str], rows_per_item: Values, remarks: Remarks) -> None:
    """Say that rows were averaged. Repeats of every item look planned, whereas repeats of only some may be a fault."""
    repeated = [ids[item] for item in np.flatnonzero(rows_per_item > 1).tolist()]
    if not repeated:
        return
    message = (
        f"{name}: averaged the repeated rows of each item, for {len(repeated):,} of {len(ids):,} items "
        f"(ids {first_few(repeated)})"
    )
    if len(repeated) == len(ids):
        remarks.notes.append(message)
    else:
        remarks.warnings.append(f"{message}.")


def _ids_in_records(ids: Sequence[str], records: Sequence[Record]) -> dict[str, str]:
    """Map a harness's ids to the benchmark's own, where the log kept those in each item's record."""
    id_column = column_named([str(key) for key in records[0]], ID_COLUMNS)
    if not id_column:
        return {}
    cells = [record.get(id_column) for record in records]
    return dict(zip(ids, ids if cells == ids else map(as_id, cells), strict=True))


def matching_ids(ours: ItemScores, theirs: ItemScores, remarks: Remarks) -> dict[str, str]:
    """Map our ids to theirs, for the items that both systems have."""
    if ours.system.ids is theirs.system.ids:  # They are columns of one table, so equal ids are the same item.
        are_all_shared = ours.side.ids == theirs.side.ids
        shared = ours.side.ids if are_all_shared else [id_ for id_ in ours.rows if id_ in theirs.rows]
        return dict(zip(shared, shared, strict=True))
    return join(ours.side, theirs.side, remarks.notes, remarks.warnings)


def common_items(systems: Sequence[ItemScores], remarks: Remarks) -> tuple[list[str], list[Values]]:
    """Return the items that every system has, by the first system's ids, and each system's rows for them."""
    mappings = [matching_ids(scores, systems[0], remarks) for scores in systems]
    first_ids = list(systems[0].rows)
    pairs = zip(systems, mappings, strict=True)
    if all(list(scores.rows) == list(mapping) == list(mapping.values()) == first_ids for scores, mapping in pairs):
        return first_ids, [np.arange(len(first_ids))] * len(systems)  # All have the same items in the same order.
    systems_with_item = Counter(chain.from_iterable(mapping.values() for mapping in mappings))
    ids = [id_ for id_ in systems[0].rows if systems_with_item[id_] == len(systems)]
    if not ids:
        raise InputError(
            "no item has a score from every system. Compare fewer systems, with --system or by naming their files."
        )
    common = set(ids)
    rows_by_system = []
    for scores, mapping in zip(systems, mappings, strict=True):
        if left_out := [id_ for id_ in scores.rows if mapping.get(id_) not in common]:
            remarks.warnings.append(
                f"{scores.system.name}: {len(left_out):,} of its {len(scores.rows):,} items are missing from another "
                f"system, and were left out (ids {first_few(left_out)})."
            )
        rows = {common_id: scores.rows[id_] for id_, common_id in mapping.items()}
        rows_by_system.append(_looked_up(ids, rows))
    return ids, rows_by_system


def benchmark_side(benchmark: Benchmark) -> tuple[Side, dict[str, Record]]:
    """Return a benchmark's items as a join needs them, and their records by id."""
    items = benchmark.items
    records_in_order = (record for file in benchmark.files for record in file.records)
    records = {}
    for item, record in zip(items, records_in_order, strict=True):
        subject = {"subject": item.subject} if item.subject else {}
        records[item.id] = subject | record
    side = Side(benchmark.name, [item.id for item in items], texts={item.id: item.question for item in items})
    return side, records
