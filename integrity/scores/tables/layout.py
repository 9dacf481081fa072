"""Decides which columns of a table hold scores, and whose scores they are.

A *path* is the name of a column, or `column.key` for a value inside a column of objects.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from integrity.benchmark.fields import value_at
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.choice import PASS_AT_K, USUAL_METRICS, choose
from integrity.scores.columns import ID_COLUMNS, PROMPT_COLUMNS
from integrity.scores.direction import is_lower_better
from integrity.scores.system import ReadOptions
from integrity.scores.tables.table import Table
from integrity.scores.values import is_score

# Columns with these names often hold numbers, but describe an item or a run and are never a score.
_DESCRIPTIVE_COLUMNS = frozenset((
    *ID_COLUMNS, *PROMPT_COLUMNS,
    "seed", "shotsseed", "fewshotseed", "run", "trial", "epoch", "sample", "repeat", "fold",
    "date", "year", "timestamp", "version", "schemaversion", "formatversion",
    "group", "doc", "document", "documentid", "cluster", "passage", "passageid",
    "difficulty", "level", "split", "subject", "category", "originalid",
    "label", "gold", "answer", "target", "groundtruth", "verdict", "contaminated",
))  # fmt: skip
_SIZE_OR_COST_COLUMN = re.compile(
    r"(n|num|prompt|input|output|total)?(tokens?|words|chars|length|len|latency|time|cost)(count|ms)?"
)
_RECORDS_SAMPLED = 200  # About so many records, evenly spaced, decide whether a column holds scores.


class ScoreColumn(NamedTuple):
    """Where one system's scores stand."""

    path: str
    metric: str
    system: str = ""
    """The system's name if the column gives it. Otherwise the rows or the file do."""


def paths_with_scores(table: Table, options: ReadOptions) -> list[str]:
    """Return the paths that have no other role, and under which most values are scores."""
    if table.metric_column:
        return [table.metric_column]
    reserved = {name_key(column) for column in options.reserved}
    sample = table.records[:: max(1, len(table.records) // _RECORDS_SAMPLED)]
    paths = []
    for column in table.columns:
        if column in (table.id_column, table.system_column) or name_key(column) in reserved:
            continue
        first_value = next((record[column] for record in sample if record.get(column) is not None), None)
        paths += [f"{column}.{key}" for key in first_value] if isinstance(first_value, dict) else [column]
    return [path for path in paths if not _is_named_as_no_score(path, table) and _holds_scores(path, sample)]


def has_metric_column(score_paths: list[str], options: ReadOptions) -> bool:
    """Say whether any column of scores is named after a metric, and so not after a system."""
    metric_names = (*USUAL_METRICS, name_key(options.metric)) if options.metric else USUAL_METRICS
    return any(name_key(path) in metric_names for path in score_paths)


def score_columns(table: Table, score_paths: list[str], options: ReadOptions, notes: list[str]) -> list[ScoreColumn]:
    """Return the columns to read: one if the columns are metrics, and one for each system if they are systems."""

    def choose_metric(names: list[str]) -> str:
        if table.metric_column and not PASS_AT_K.fullmatch(options.metric or ""):
            return table.metric_column  # It was chosen among the rows, perhaps by the name of the column of values.
        return choose("metric", names, asked=options.metric, preferred=USUAL_METRICS, source=table.source, notes=notes)

    if not score_paths:
        raise InputError(
            f"{table.source}: no column holds scores. Its columns are {', '.join(table.columns)}. "
            "Save a table with `id` and `score`, or `id` and one column for each system."
        )

    # The columns are metrics, as in `id, system, accuracy, f1`.
    if table.system_column or has_metric_column(score_paths, options):
        metric = choose_metric(score_paths)
        return [ScoreColumn(path=metric, metric=metric)]

    # Each system has an object of metrics, as in `{"id": 1, "small": {"correct": false}, "large": {"correct": true}}`.
    inner_keys = list(dict.fromkeys(path.partition(".")[2] for path in score_paths if path not in table.columns))
    if inner_keys:
        metric = choose_metric(inner_keys)
        return [
            ScoreColumn(path=path, metric=metric, system=path.partition(".")[0])
            for path in score_paths
            if path.partition(".")[2] == metric
        ]

    # The columns are systems, as in `id, small, large`. A single one is rather a metric whose name we do not know.
    if len(score_paths) == 1:
        return [ScoreColumn(path=score_paths[0], metric=score_paths[0])]

    # Each system has a column for each metric, as in `id, wer_small, wer_large, tokens_small, tokens_large`.
    if paths_by_metric := _paths_by_metric(score_paths):
        metrics = [name for name in paths_by_metric if not _SIZE_OR_COST_COLUMN.fullmatch(name_key(name))]
        if metrics and (len(paths_by_metric) > 1 or is_lower_better(metrics[0])):
            metric = choose_metric(metrics)
            return [ScoreColumn(path=path, metric=metric, system=path) for path in paths_by_metric[metric]]
    return [ScoreColumn(path=path, metric="score", system=path) for path in score_paths]


def _paths_by_metric(paths: list[str]) -> dict[str, list[str]]:
    """Group columns by the metric at the start or the end of their names, if every metric has the same systems."""
    paths_by_metric: dict[str, dict[str, str]] = {}
    for path in paths:
        breaks = [match.span() for match in re.finditer(r"[\W_]+", path)]
        splits = [(path[:start], path[end:]) for start, end in breaks]
        readings = [(metric, system) for split in splits for metric, system in (split, split[::-1]) if system]
        readings = [reading for reading in readings if _names_a_measure(reading[0])]
        if not readings:
            return {}
        metric, system = min(readings, key=lambda reading: len(reading[0]))
        paths_by_metric.setdefault(metric, {})[system] = path
    systems = {frozenset(by_system) for by_system in paths_by_metric.values()}
    if len(systems) > 1 or len(systems.pop()) < 2:
        return {}
    return {metric: list(by_system.values()) for metric, by_system in paths_by_metric.items()}


def _names_a_measure(name: str) -> bool:
    key = name_key(name)
    return key in USUAL_METRICS or is_lower_better(name) or bool(_SIZE_OR_COST_COLUMN.fullmatch(key))


def _is_named_as_no_score(path: str, table: Table) -> bool:
    last_key = path if path in table.columns else path.rpartition(".")[2]
    return name_key(last_key) in _DESCRIPTIVE_COLUMNS or bool(_SIZE_OR_COST_COLUMN.fullmatch(name_key(path)))


def _holds_scores(path: str, sample: Sequence[dict[str, Any]]) -> bool:
    if name_key(path) == "score":
        return True  # Whatever it holds, so that a bad value is reported with its row.
    values = [value_at(record, path) for record in sample]
    filled = [value for value in values if value not in (None, "")]
    return sum(map(is_score, filled)) > len(filled) / 2
