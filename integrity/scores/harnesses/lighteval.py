"""Reads lighteval's `details_<task>_<time>.parquet`, with the `results_<time>.json` beside it if there is one.

A row of the present layout has `doc`, `metric` and `model_response`. One of the older layout has `example`, `metrics`
and `predictions`, and no id. lighteval shuffles the rows, so their order does not say which item is which.
"""

import ast
import contextlib
import re
from pathlib import Path
from typing import Any

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.records.read import find_json, read_records
from integrity.scores.choice import USUAL_METRICS, choose
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score

_DETAILS_NAME = re.compile(r"details_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.parquet")


def recognises(file: ScoreFile) -> bool:
    fields = file.first_record.keys()
    return _is_results(file.document) or fields >= {"doc", "metric"} or fields >= {"example", "metrics"}


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read a details file, or all those that belong to a results file. Each task is a system of its own."""
    if _is_results(file.document):
        unread = [path for path in _details_beside(file.path) if file.claim(path)]
        return [_read_details(read_records(path).records, path, options) for path in unread]
    return [_read_details(file.content.records, file.path, options)] if file.claim(file.path) else []


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and "config_general" in document and "results" in document


def _details_beside(results_path: Path) -> list[Path]:
    paths = []
    for path in sorted(results_path.parent.iterdir()):
        name = _DETAILS_NAME.fullmatch(path.name)
        if name and name["time"] in results_path.name:
            paths.append(path)
    if not paths:
        raise InputError(
            f"{results_path}: holds only totals. "
            "Run lighteval with --save-details, and give the details_*.parquet file."
        )
    return paths


def _read_details(rows: list[dict[str, Any]], path: Path, options: ReadOptions) -> System:
    file_name = _DETAILS_NAME.fullmatch(path.name)
    task, time = file_name.groups() if file_name else ("", "")
    results = find_json(path.parent, f"results_{time}.json", _is_results)
    stated_means = results.get("results", {}).get(task, {})

    notes: list[str] = []
    scores_by_row = [_scores_of(row) for row in rows]
    metrics = [name for name, value in scores_by_row[0].items() if is_score(value)]
    preferred = _preferred_metrics(metrics, stated_means)
    metric = choose("metric", metrics, asked=options.metric, preferred=preferred, source=str(path), notes=notes)

    items = [row.get("doc") or {"query": row.get("example")} for row in rows]
    ids = [as_id(item.get("id")) for item in items]
    lacks_ids = "" in ids
    if lacks_ids:
        ids = [f"row {position}" for position in range(len(rows))]
    name = results.get("config_general", {}).get("model_name") or path.parent.resolve().name
    system = System(
        name=name,
        source=str(path),
        metric=metric,
        ids=ids,
        statistics=statistics_of_scores(as_score(scores.get(metric)) for scores in scores_by_row),
        records=items,
        texts={item_id: str(item.get("query") or "") for item_id, item in zip(ids, items, strict=True)},
        outputs=[_output(row) for row in rows],
        expected=[_right_choices(item) for item in items],
        setup=_setup(results, task=task, model=name, time=time),
        numbered_by_position=lacks_ids,
        notes=notes,
    )
    declared_samples = _task_config(results, task).get("effective_num_docs")
    record_totals(system, samples=len(rows), declared_samples=declared_samples, stated_mean=stated_means.get(metric))
    return system


def _scores_of(row: dict[str, Any]) -> dict[str, Any]:
    """Return a row's scores by their metrics' names. Older versions store that mapping as its Python text."""
    scores = row.get("metric", row.get("metrics"))
    if isinstance(scores, str):
        with contextlib.suppress(ValueError, SyntaxError):
            scores = ast.literal_eval(scores)
    return scores if isinstance(scores, dict) else {}


def _preferred_metrics(metrics: list[str], stated_means: dict[str, Any]) -> list[str]:
    """Rank the metrics. The results file has them in the task's own order, which the details file does not keep."""
    named_as_scores = [name for name in reversed(metrics) if "score" in name]
    return [*map(name_key, stated_means), *USUAL_METRICS, *map(name_key, named_as_scores)]


def _output(row: dict[str, Any]) -> str:
    return text_of(stated_fields(row.get("model_response")).get("text") or row.get("predictions"))


def _right_choices(item: dict[str, Any]) -> str:
    gold_index = item.get("gold_index")
    right_positions = gold_index if isinstance(gold_index, list) else [gold_index]
    choices = item.get("choices") or ()
    return " / ".join(str(choice) for position, choice in enumerate(choices) if position in right_positions)


def _task_config(results: dict[str, Any], task: str) -> dict[str, Any]:
    return stated_fields(stated_fields(results.get("config_tasks")).get(task))


def _setup(results: dict[str, Any], *, task: str, model: str, time: str) -> Setup:
    task_config = _task_config(results, task)
    model_config = stated_fields(stated_fields(results.get("config_general")).get("model_config"))
    decoding = stated_fields(model_config.get("generation_parameters"))
    seed = decoding.pop("seed", None)
    return Setup(
        task=task_config.get("name") or task,
        model=model,
        hosted=is_hosted(model),
        date=day_of(time),
        seed=seed,
        shots=task_config.get("num_fewshots"),
        decoding=stated_fields({"max_new_tokens": task_config.get("generation_size")}) | decoding,
    )
