"""Turns a score table into systems."""

import dataclasses
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from integrity.benchmark.fields import value_at
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.columns import ID_COLUMNS, column_named, columns_of
from integrity.scores.direction import is_lower_better
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.tables import doubts, items, layout, long_form, measures, output_columns, plainness
from integrity.scores.tables.table import Table
from integrity.scores.values import as_id, as_score
from integrity.stats.resampling import plain_mean

_SYSTEM_COLUMNS = ("system", "model", "modelname", "systemname", "modelid", "method", "checkpoint")
_NAMES_OF_A_TOTAL = ("total", "totals", "grandtotal", "sum", "mean", "average", "avg", "overall")
_METRIC_IN_PERCENT = re.compile(r"pass|acc|percent|pct")


def read_table(
    records: list[dict[str, Any]], rows: Sequence[int], *, name: str, source: str, options: ReadOptions
) -> list[System]:
    """Read the systems in a table. `rows` numbers the records for messages, and `name` is for a system without one."""
    notes: list[str] = []
    table = _without_total(_open_table(records, rows, source, options), notes)
    plainness.refuse_totals(table)
    table = _with_one_spelling_of_systems(table, notes)
    systems = []
    for task, task_rows in long_form.rows_by_benchmark(table, options, notes).items():
        for system in _read_task(task_rows, name, options, list(notes)):
            system.task, system.setup = task, Setup(task=task)
            systems.append(system)
    return systems


def _read_task(table: Table, name: str, options: ReadOptions, notes: list[str]) -> list[System]:
    table = long_form.with_one_metric(table, options, notes)
    table = measures.with_a_row_for_each_sample(table, layout.paths_with_scores(table, options), options)
    score_paths = layout.paths_with_scores(table, options)
    has_metric_column = layout.has_metric_column(score_paths, options)
    if options.unscored and output_columns.has_outputs(table.columns):
        return list(_systems_with_outputs(table, name, score_paths, options, notes))
    if ratio := measures.ratio_in(table, score_paths, options):
        systems = list(_systems_with_ratio(table, name, ratio, options, notes))
    elif output_columns.should_score_predictions(table.columns, options, has_metric_column=has_metric_column):
        systems = list(_systems_with_outputs(table, name, score_paths, options, notes))
        for system in systems:
            output_columns.score_predictions(system, table.columns, options)
    else:
        systems = list(_systems_with_scores(table, name, score_paths, options, notes))
    _turn_percentages_into_fractions(systems)
    for system in systems:
        measures.mark_errors(system, table.columns)
        system.lower_is_better = is_lower_better(system.metric)
        system.warnings += doubts.about_scores(system, table.columns, options)
    return systems


def _open_table(records: list[dict[str, Any]], rows: Sequence[int], source: str, options: ReadOptions) -> Table:
    columns = columns_of(records)
    reserved = {name_key(column) for column in options.reserved}
    free_columns = [column for column in columns if name_key(column) not in reserved]
    return Table(
        source=source,
        records=records,
        rows=rows,
        columns=columns,
        # A column that is called `id` is the id even if it has another role as well.
        id_column=column_named(free_columns, ID_COLUMNS) or column_named(columns, ("id",)),
        system_column=column_named(columns, _SYSTEM_COLUMNS),
    )


def _without_total(table: Table, notes: list[str]) -> Table:
    """Leave out a last row in which a spreadsheet sums up the others."""
    if len(table.records) < 2:
        return table
    last_id = as_id(table.records[-1].get(table.id_column or table.columns[0]))
    if last_id == "```":  # The table was pasted with the fence of its Markdown block.
        return _without_total(table.take(range(len(table.records) - 1)), notes)
    if name_key(last_id) not in _NAMES_OF_A_TOTAL:
        return table
    notes.append(f"left out row {table.rows[-1]}, which is a total")
    return table.take(range(len(table.records) - 1))


def _with_one_spelling_of_systems(table: Table, notes: list[str]) -> Table:
    """Take names that differ only in case, Unicode form or a full stop for one, unless both have most items."""
    column = table.system_column
    if not column:
        return table
    names = table.cells(column)
    spellings = defaultdict(list)
    for name, _ in Counter(names).most_common():
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    usual_spelling = {}
    for usual, *others in spellings.values():
        for other in others:
            ids = table.cells(table.id_column or column)
            items_of_usual = {item_id for item_id, name in zip(ids, names, strict=True) if name == usual}
            items_of_other = {item_id for item_id, name in zip(ids, names, strict=True) if name == other}
            if len(items_of_usual & items_of_other) <= len(items_of_usual) / 2:
                usual_spelling[other] = usual
                notes.append(f"took {other!r} under {column!r} for another spelling of {usual!r}")
    if not usual_spelling:
        return table
    records = [
        record | {column: usual_spelling[name]} if name in usual_spelling else record
        for record, name in zip(table.records, names, strict=True)
    ]
    return dataclasses.replace(table, records=records)


def _rows_by_system(table: Table, default_name: str) -> dict[str, Table]:
    if not table.system_column:
        return {default_name: table}
    return table.parts_by(table.system_column, name_of_blank=default_name)


def _systems_with_outputs(
    table: Table, default_name: str, score_paths: list[str], options: ReadOptions, notes: list[str]
) -> Iterator[System]:
    """Yield each system with what it wrote, but without scores."""
    for name, system_rows in _rows_by_system(table, default_name).items():
        system = _unscored_system(name, system_rows, score_paths, options, notes)
        output_columns.attach_outputs(system, table.columns)
        yield system


def _systems_with_scores(
    table: Table, default_name: str, score_paths: list[str], options: ReadOptions, notes: list[str]
) -> Iterator[System]:
    """Yield a system for each column of scores, within the rows of each name in the column of systems."""
    columns = layout.score_columns(table, score_paths, options, notes)
    for name, system_rows in _rows_by_system(table, default_name).items():
        unscored = _unscored_system(name, system_rows, score_paths, options, notes)
        for column in columns:
            system = dataclasses.replace(
                unscored,
                name=column.system or name,
                metric=column.metric,
                statistics=statistics_of_scores(_scores_under(column.path, system_rows)),
                notes=list(unscored.notes),
                warnings=list(unscored.warnings),
            )
            output_columns.attach_outputs(system, table.columns, inside=column.system)
            yield system


def _systems_with_ratio(
    table: Table, default_name: str, ratio: measures.Ratio, options: ReadOptions, notes: list[str]
) -> Iterator[System]:
    for name, system_rows in _rows_by_system(table, default_name).items():
        system = _unscored_system(name, system_rows, list(ratio.columns), options, notes)
        system.metric, system.function = ratio.metric, ratio.function
        system.statistics = measures.statistics_of(ratio, system_rows)
        system.notes.append(f"{ratio.metric} is from the sums of {' and '.join(ratio.columns)} over the items")
        output_columns.attach_outputs(system, table.columns)
        yield system


def _unscored_system(name: str, table: Table, score_paths: list[str], options: ReadOptions, notes: list[str]) -> System:
    """Make a system that knows the item of each row, but has no scores yet."""
    ids = items.item_ids(table, notes)
    prompts = items.prompt_variants(table, ids)
    averaged_over = "" if prompts else items.column_averaged_over(table, ids, score_paths, options.reserved)
    return System(
        name=name,
        source=table.source,
        metric="",
        ids=ids,
        statistics=statistics_of_scores(np.full(len(ids), math.nan)),
        records=table.records,
        texts=items.question_texts(table, ids, has_variants=bool(prompts)),
        prompts=prompts,
        numbered_by_position=not table.id_column,
        notes=list(notes),
        warnings=[items.warning_about_average(table, averaged_over)] if averaged_over else [],
        averaged_over=averaged_over,
    )


def _scores_under(path: str, table: Table) -> Iterable[float]:
    """Read a column of plain numbers at once, and any other cell by cell."""
    try:
        scores = np.array([float(record[path]) for record in table.records])
    except (KeyError, TypeError, ValueError):
        return _scores_cell_by_cell(path, table)
    return np.where(np.isfinite(scores), scores, math.nan)


def _scores_cell_by_cell(path: str, table: Table) -> Iterator[float]:
    for record, row in zip(table.records, table.rows, strict=True):
        value = value_at(record, path)
        try:
            yield as_score(value)
        except ValueError:
            raise InputError(
                f"{table.source}, row {row}: {value!r} under {path!r} is not a score. "
                "Write a number, or leave it empty."
            ) from None


def _turn_percentages_into_fractions(systems: list[System]) -> None:
    """Divide pass rates and accuracies from 0 to 100 by 100. Other scores keep their scale."""
    if any(system.function is not plain_mean for system in systems):
        return
    scores = np.concatenate([np.empty(0), *(system.statistics[:, 0] for system in systems)])
    scores = scores[~np.isnan(scores)]
    if not len(scores) or scores.min() < 0 or not 1 < scores.max() <= 100:
        return
    if np.isin(scores, (0, 100)).all() or _METRIC_IN_PERCENT.match(name_key(systems[0].metric)):
        for system in systems:
            system.statistics[:, 0] /= 100
            system.notes.append("read the scores as percentages")
