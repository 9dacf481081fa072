"""Parts a table whose rows are of several benchmarks or several metrics, so that these are never averaged."""

import dataclasses

from integrity.records.names import name_key
from integrity.scores.choice import USUAL_METRICS, choose
from integrity.scores.columns import column_named
from integrity.scores.system import ReadOptions
from integrity.scores.tables.table import Table


def rows_by_benchmark(table: Table, options: ReadOptions, notes: list[str]) -> dict[str, Table]:
    """Return the rows of each benchmark, or the whole table under an empty name if it is to be read as one.

    A column `dataset` may also say where the items of one benchmark came from, so it counts only if ids start again.
    """
    column = _free_column(table, ("benchmark", "dataset"), options)
    if not column or not table.id_column or options.average:
        return {"": table}
    parts = table.parts_by(column)
    if len(parts) == 1 or "" in parts:
        return {"": table}
    ids = table.cells(table.id_column)
    ids_start_again = len(set(zip(table.cells(column), ids, strict=True))) > len(set(ids))
    if not options.several_tasks or (name_key(column) == "dataset" and not ids_start_again):
        notes.append(f"pooled the items of every {column}, of which there are {len(parts):,}")
        return {"": table}
    notes.append(f"took each {column} for a task of its own; --average pools them")
    return parts


def with_one_metric(table: Table, options: ReadOptions, notes: list[str]) -> Table:
    """Turn the columns `metric` and `value` into one that is named after the chosen metric, and keep only its rows."""
    names_column = column_named(table.columns, ("metric", "metricname"))
    values_column = column_named(table.columns, ("value", "score", "metricvalue"))
    if not names_column or not values_column:
        return table
    asked = None if name_key(options.metric or "") == name_key(values_column) else options.metric
    selected = [value for column, value in options.conditions if name_key(column) == name_key(names_column)]
    if selected:
        asked = asked or selected[0]
    elif asked != options.metric or not _free_column(table, (name_key(names_column),), options):
        return table
    parts = table.parts_by(names_column)
    if "" in parts:
        return table
    metric = choose("metric", list(parts), asked=asked, preferred=USUAL_METRICS, source=table.source, notes=notes)
    replaced = (values_column, metric) if selected else (values_column, metric, names_column)
    others = [column for column in table.columns if column not in replaced]
    records = [
        {metric: record.get(values_column)} | {column: record.get(column) for column in others}
        for record in parts[metric].records
    ]
    return dataclasses.replace(parts[metric], records=records, columns=[metric, *others], metric_column=metric)


def _free_column(table: Table, names: tuple[str, ...], options: ReadOptions) -> str | None:
    """Return the column of one of these names, unless the caller gave it a role, as --where does."""
    reserved = {name_key(column) for column in options.reserved}
    return column_named([column for column in table.columns if name_key(column) not in reserved], names)
