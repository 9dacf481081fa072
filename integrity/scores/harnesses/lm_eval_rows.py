"""Reads the scores in the rows of one lm-eval samples file: which filter each row is of, and what a metric logs.

Most metrics log a score for each item. Others log what their aggregation needs: a log-likelihood and a length, a list
of verdicts, a label and a prediction, or a reference and a translation.
"""

import enum
import math
from collections import Counter
from typing import Any

import numpy as np

from integrity.scores.direction import is_lower_better
from integrity.scores.harnesses.metadata import stated_fields
from integrity.scores.outputs import score_labels, score_texts
from integrity.scores.system import ReadOptions, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score
from integrity.stats import metrics

Row = dict[str, Any]

NO_FILTER = "none"
_FIELDS_THAT_ARE_NO_METRIC = ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics")


class _Aggregation(enum.Enum):
    """The ways in which lm-eval makes a task's figure of its rows, by the names in its `api/metrics.py`."""

    MEAN = "mean"
    PERPLEXITY = "perplexity"
    WEIGHTED_PERPLEXITY = "weighted_perplexity"
    BITS_PER_BYTE = "bits_per_byte"
    F1 = "f1"
    BLEU = "bleu"
    CHRF = "chrf"
    MEAN_OF_ALL_ENTRIES = "agg_inst_level_acc"  # This one is IFEval's own.


_AGGREGATIONS_OF_PAIRS = {
    "word_perplexity": _Aggregation.WEIGHTED_PERPLEXITY,
    "byte_perplexity": _Aggregation.WEIGHTED_PERPLEXITY,
    "weighted_perplexity": _Aggregation.WEIGHTED_PERPLEXITY,
    "bits_per_byte": _Aggregation.BITS_PER_BYTE,
    "f1": _Aggregation.F1,
    "bleu": _Aggregation.BLEU,
    "chrf": _Aggregation.CHRF,
}


def stated_figures(results: dict[str, Any], name: str) -> dict[tuple[str, str], float]:
    """Return the figures that a results file states for a task or a group, by metric and filter."""
    entry = stated_fields(stated_fields(results.get("groups")).get(name))
    entry |= stated_fields(stated_fields(results.get("results")).get(name))
    figures = {}
    for key, value in entry.items():
        metric, comma, filter_name = key.partition(",")
        if comma and not metric.endswith("_stderr") and isinstance(value, int | float):
            figures[metric, filter_name] = float(value)
    return figures


def config_of(results: dict[str, Any], task: str) -> dict[str, Any]:
    """Return the task's configuration, as the results file has it."""
    return stated_fields(stated_fields(results.get("configs")).get(task))


def rows_by_filter(rows: list[Row], results: dict[str, Any], task: str) -> dict[str, list[Row]]:
    """Sort the rows by filter.

    Before version 0.4.7 a row does not name its filter. The filters are applied in the order of the task's
    configuration, so an item's second row is that of the second filter.
    """
    names = [str(entry["name"]) for entry in config_of(results, task).get("filter_list", ())]
    names = names or list(dict.fromkeys(filter_name for _, filter_name in stated_figures(results, task)))
    if not names:
        most_rows = max(Counter(as_id(row["doc_id"]) for row in rows).values(), default=1)
        names = [f"unnamed-{number}" for number in range(1, most_rows + 1)] if most_rows > 1 else [NO_FILTER]
    earlier_rows: Counter[str] = Counter()
    by_filter: dict[str, list[Row]] = {}
    for row in rows:
        item_id = as_id(row["doc_id"])
        by_position = names[earlier_rows[item_id] % len(names)]
        by_filter.setdefault(str(row.get("filter", by_position)), []).append(row)
        earlier_rows[item_id] += 1
    return by_filter


def metric_names(rows: list[Row], results: dict[str, Any], task: str) -> list[str]:
    """Return the metrics that can be scored from the rows. Older versions do not list theirs under `metrics`."""
    names: dict[str, None] = {}
    for row in rows:  # A task may log a metric for only some of its items.
        listed = row.get("metrics") or [
            field for field in row if field not in _FIELDS_THAT_ARE_NO_METRIC and not field.endswith("_hash")
        ]
        names |= dict.fromkeys(listed)
    return [name for name in names if _aggregation(rows, name, _metric_config(results, task, name))]


def score_rows(system: System, rows: list[Row], metric: str, results: dict[str, Any]) -> None:
    """Give the system the statistics, the function and the direction of one of its rows' `metric_names`."""
    task, full_name = system.setup.task, system.metric
    config = _metric_config(results, task, metric)
    values: list[Any] = [row.get(metric) for row in rows]
    match aggregation := _aggregation(rows, metric, config):
        case _Aggregation.PERPLEXITY:
            system.statistics = statistics_of_scores(-as_score(value) for value in values)
            system.function = metrics.perplexity
        case _Aggregation.WEIGHTED_PERPLEXITY | _Aggregation.BITS_PER_BYTE:
            pairs = [value or (None, None) for value in values]
            system.statistics = np.array([(-as_score(likelihood), as_score(length)) for likelihood, length in pairs])
            is_bits = aggregation is _Aggregation.BITS_PER_BYTE
            system.function = metrics.bits_per_byte if is_bits else metrics.perplexity
        case _Aggregation.MEAN_OF_ALL_ENTRIES:
            lists = [[math.nan] if value is None else [as_score(entry) for entry in value] for value in values]
            system.statistics = np.array([(sum(entries), len(entries)) for entries in lists], np.float64)
            system.function = metrics.ratio
        case _Aggregation.F1:
            labels, predictions = ([as_id(_unwrapped(value[side])) for value in values] for side in (0, 1))
            score_labels(system, predictions, labels, ReadOptions(metric="f1"))
        case _Aggregation.BLEU | _Aggregation.CHRF:
            references = [[value[0]] if isinstance(value[0], str) else value[0] for value in values]
            outputs = [str(_unwrapped(value[1])) for value in values]
            # lm-eval too keeps only as many references as every item has.
            score_texts(system, outputs, list(zip(*references, strict=False)), ReadOptions(metric=aggregation.value))
        case _:
            system.statistics = statistics_of_scores(map(as_score, values))
    system.metric = full_name

    directions = stated_fields(stated_fields(results.get("higher_is_better")).get(task))
    higher_is_better = directions.get(metric, config.get("higher_is_better"))
    system.lower_is_better = is_lower_better(metric) if higher_is_better is None else not higher_is_better


def _metric_config(results: dict[str, Any], task: str, metric: str) -> dict[str, Any]:
    entries = map(stated_fields, config_of(results, task).get("metric_list", ()))
    return next((entry for entry in entries if entry.get("metric") == metric), {})


def _aggregation(rows: list[Row], metric: str, config: dict[str, Any]) -> _Aggregation | None:
    """Say how a metric's values make the task's figure, or return None if they cannot be scored here."""
    values = [row[metric] for row in rows if row.get(metric) is not None]
    if not values:
        return None
    # An aggregation that a task defines for itself is logged as its source code. Otherwise it has a name, which is the
    # metric's own if none is given.
    name = str(config.get("aggregation", metric))
    if not isinstance(values[0], list):
        if not is_score(values[0]):
            return None
        are_log_likelihoods = name == "perplexity" and all(as_score(value) <= 0 for value in values)
        return _Aggregation.PERPLEXITY if are_log_likelihoods else _Aggregation.MEAN
    are_pairs = all(len(value) == 2 for value in values)
    if are_pairs and name in _AGGREGATIONS_OF_PAIRS:
        return _AGGREGATIONS_OF_PAIRS[name]
    entries = [entry for value in values for entry in value]
    # Two numbers for every item are rather a label and a prediction than two verdicts.
    are_verdicts = all(isinstance(entry, bool) for entry in entries)
    if are_verdicts or (not are_pairs and all(isinstance(entry, int | float) for entry in entries)):
        return _Aggregation.MEAN_OF_ALL_ENTRIES
    return None


def _unwrapped(value: Any) -> Any:
    """Return a label or an output as a plain value. It may be logged as a boolean, or in a list of its own."""
    if isinstance(value, list):
        return value[0]
    return int(value) if isinstance(value, bool) else value
