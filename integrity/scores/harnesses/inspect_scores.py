"""Scores the samples of an Inspect log as the log itself does: by its headline scorer, its reducer and its groups.

A log's `results.scores` has one summary for each scorer and reducer, and one for each key if a scorer gives several
values. A summary holds metrics, such as `accuracy` and `stderr`.
"""

import math
import re
from collections import Counter
from typing import Any

import numpy as np

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.choice import PASS_AT_K, choose
from integrity.scores.direction import is_lower_better
from integrity.scores.harnesses.metadata import stated_fields
from integrity.scores.headline import FigureMismatchError, agrees, figure_of
from integrity.scores.reducers import is_reducer, samples_needed
from integrity.scores.system import ReadOptions, StatedFigure, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score

Summary = dict[str, Any]

_MEANS = ("accuracy", "mean")
_SPREAD = re.compile(r"(^|_)(stderr|std|var|ci)(\d*$|_)")


def score_samples(system: System, log: dict[str, Any], options: ReadOptions) -> None:
    """Give the system its metric, its rows' scores, their reducer, and the figure that the log states for those."""
    samples = log["samples"]
    values_by_sample = [_values_of(sample.get("scores")) for sample in samples]
    names = list(dict.fromkeys(name for values in values_by_sample for name in values if is_score(values[name])))
    summaries = _headline_first(stated_fields(log.get("results")))
    preferred = [name_key(name) for summary in summaries for name in _names_summarised(summary, names)]
    metric = choose(
        "metric", names, asked=options.metric, preferred=preferred, source=system.source, notes=system.notes
    )
    of_metric = [summary for summary in summaries if metric in _names_summarised(summary, names)]
    summary = _choose_reducer(of_metric, system, options)

    system.metric = metric
    system.lower_is_better = is_lower_better(metric)
    scores = [_as_inspect_score(values.get(metric), is_summarised=bool(summary)) for values in values_by_sample]
    system.statistics = statistics_of_scores(scores)
    system.errored = [math.isnan(score) and _has_failed(sample) for score, sample in zip(scores, samples, strict=True)]
    if _set_reducer(system, log, summary, options):
        _state_figure(system, summary, metric, options)


def _values_of(scores: Any) -> dict[str, Any]:
    """Return a sample's scores by their scorers' names. One that gives several values names them `scorer.key`."""
    values = {}
    for scorer, score in stated_fields(scores).items():
        value = score.get("value")
        if isinstance(value, dict):
            values.update({f"{scorer}.{key}": inner_value for key, inner_value in value.items()})
        elif value is not None:
            values[scorer] = value
    return values


def _as_inspect_score(value: Any, *, is_summarised: bool) -> float:
    """Return a value as a score. Inspect's own metrics count a word that is no grade as 0."""
    score = as_score(value) if is_score(value) else math.nan
    return 0.0 if is_summarised and isinstance(value, str) and math.isnan(score) else score


def _has_failed(sample: dict[str, Any]) -> bool:
    """Say whether a sample ended in an error of its own, and not because the whole run was cancelled."""
    return bool(sample.get("error")) and "CancelledError" not in str(stated_fields(sample["error"]).get("message"))


def _headline_first(results: dict[str, Any]) -> list[Summary]:
    """Return the summaries, starting with the one that the log names as its headline. Older logs name none."""
    headline = stated_fields(results.get("headline"))
    wanted = {"scorer": headline.get("scorer"), "name": headline.get("score"), "reducer": headline.get("reducer")}
    return sorted(
        results.get("scores", ()),
        key=lambda summary: any(summary.get(key) != value for key, value in stated_fields(wanted).items()),
    )


def _names_summarised(summary: Summary, names: list[str]) -> list[str]:
    """Return the names of the samples' values that a summary is about."""
    name = summary["name"]
    scorer = summary.get("scorer") or name
    if f"{scorer}.{name}" in names:
        return [f"{scorer}.{name}"]
    if name in names:
        return [name]
    # The scorer gives several values, and metrics of its own sum them up. Those may be named after the values.
    keys = [value_name for value_name in names if value_name.startswith(f"{name}.")]
    named = [f"{name}.{metric}" for metric in summary.get("metrics", ()) if f"{name}.{metric}" in keys]
    return named or keys


def _choose_reducer(summaries: list[Summary], system: System, options: ReadOptions) -> Summary:
    """Return one of a metric's summaries, which differ in their reducers, or an empty one if it has none."""
    by_reducer: dict[str, Summary] = {}
    for summary in summaries:
        if summary.get("metrics"):
            by_reducer.setdefault(summary.get("reducer") or "mean", summary)
    if len(by_reducer) <= 1:
        return next(iter(by_reducer.values()), {})
    reducer = choose("filter", list(by_reducer), asked=options.filter, source=system.source, notes=system.notes)
    return by_reducer[reducer]


def _set_reducer(system: System, log: dict[str, Any], summary: Summary, options: ReadOptions) -> bool:
    """Set what makes one score of an item's epochs, and say whether that can give the summary's figure."""
    if len(set(system.ids)) == len(system.ids):
        return True
    configured = stated_fields(log["eval"].get("config")).get("epochs_reducer")
    if configured == [] and any(system.errored):
        return False  # Without a reducer the log's mean is over samples, so an item that lost some counts for less.
    logged_name = str(summary.get("reducer") or (configured[0] if configured else "mean"))
    reducer = logged_name.replace("pass_at_", "pass@").replace("pass_k_", "pass^")
    is_pass_at_k_asked = bool(PASS_AT_K.fullmatch(options.metric or ""))
    # Inspect's mode is that of the grades as written, and its ties go to whichever epoch happened to finish first.
    if reducer == "mode" or not is_reducer(reducer):
        if is_pass_at_k_asked:
            return False
        if reduced := _logged_reductions(system, log, logged_name):
            system.statistics[:, 0] = np.where(system.errored, np.nan, reduced)
        elif reducer != "mode":
            raise InputError(
                f"{system.source}: its epochs were reduced by {reducer}, which is unknown, and the log lacks the "
                "reduced scores. Ask for --metric pass@1, which is their mean, or export `id` and `score` as a table."
            )
    if is_reducer(reducer):
        system.reducer = reducer
    if reducer != "mean" and not is_pass_at_k_asked:
        system.metric = f"{system.metric},{reducer}"
        system.notes.append(f"reduced each item's epochs by {reducer}, as the log does")
    # Versions of Inspect differ in what they make of an item that lost too many epochs to errors.
    scored = Counter(np.array(system.ids)[~np.isnan(system.statistics[:, 0])].tolist())
    return min(scored.values(), default=0) >= samples_needed(system.reducer)


def _logged_reductions(system: System, log: dict[str, Any], reducer: str) -> list[float]:
    """Return each row's item's score as the log has reduced it, or nothing if the log lacks that."""
    reductions = log.get("reductions") or stated_fields(log.get("results")).get("sample_reductions", ())
    for reduction in reductions:
        values = {
            as_id(sample["sample_id"]): _values_of({reduction["scorer"]: sample}).get(system.metric)
            for sample in reduction["samples"]
        }
        if reduction.get("reducer") == reducer and any(value is not None for value in values.values()):
            return [_as_inspect_score(values.get(item_id), is_summarised=True) for item_id in system.ids]
    return []


def _state_figure(system: System, summary: Summary, metric: str, options: ReadOptions) -> None:
    """Keep the summary's figure: its mean, or else its first metric that is no spread, which is its headline."""
    figures = {
        name.rpartition("/")[2]: figure
        for name, figure in stated_fields(summary.get("metrics")).items()
        if not _SPREAD.search(name) and isinstance(figure.get("value"), int | float) and math.isfinite(figure["value"])
    }
    if not figures:
        return
    headline = next(iter(figures))
    parameters = stated_fields(figures[headline].get("params") or figures[headline].get("options"))
    if "group_key" in parameters:  # This is Inspect's `grouped`, with a figure for each group and one for all.
        system.subjects = [str(record.get(parameters["group_key"])) for record in system.records]
        system.average = "macro" if parameters.get("all") == "groups" else "micro"
        if overall := figures.get(parameters.get("all_label", "all")):
            system.stated.append(StatedFigure(overall["value"]))
        return
    mean_name = next((name for name in (metric.rpartition(".")[2], *_MEANS) if name in figures), None)
    if mean_name is not None:
        system.stated.append(StatedFigure(figures[mean_name]["value"]))
    # A task's own metric is often a mean under another name.
    value, ours = figures[headline]["value"], figure_of(system)
    if headline == mean_name or agrees(ours, value):
        return
    problem = f"{system.source}: its headline is {headline} = {value:.6g}, but the items of {metric} give {ours:.6g}."
    if mean_name is None and not (options.metric or options.unscored or system.cut_short):
        raise FigureMismatchError(f"{problem} To compare their mean all the same, give --metric {metric}.")
    system.warnings.append(problem)
