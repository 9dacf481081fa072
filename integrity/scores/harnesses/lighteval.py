"""Reads lighteval's `details_<task>_<time>.parquet`, with its run's `results_<time>.json` if there is one.

lighteval writes them to `details/<model>/<time>/` and `results/<model>/`. They are also found side by side. A task is
named `<suite>|<name>:<subject>|<shots>`, where the suite and the subject may be absent.

A row of the present layout has `doc`, `metric` and `model_response`. One of the older layout has `example`, `metrics`
and `predictions`, and no id. lighteval shuffles the rows, so their order does not say which item is which.
"""

import ast
import contextlib
import itertools
import re
from pathlib import Path
from typing import Any

import numpy as np

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.records.read import find_json, read_records
from integrity.scores.choice import USUAL_METRICS, choose
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_limit, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.subjects import pool_subjects
from integrity.scores.system import ReadOptions, Setup, StatedFigure, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score
from integrity.stats.estimate import Values
from integrity.stats.metrics import bits_per_byte, perplexity

_DETAILS_NAME = re.compile(r"details_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.parquet")
_SUBJECT = re.compile(r":([^|]*)")
# For these a row holds `logprobs` and `weights`, and the score is a function of their sums.
_RATIO_METRICS = {"word_perplexity": perplexity, "byte_perplexity": perplexity, "bits_per_byte": bits_per_byte}


def recognises(file: ScoreFile) -> bool:
    fields = file.first_record.keys()
    return _is_results(file.document) or fields >= {"doc", "metric"} or fields >= {"example", "metrics"}


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read one system for each task of a run, with the task's subjects pooled.

    A results file stands for all its run's details, and a details file for those that were given together with it.
    """
    if _is_results(file.document):
        paths, results = _details_of(file.path, file.document), file.document
    else:
        run = (file.path.parent, _task_and_time(file.path)[1])
        same_run = [path for path in file.given_with if run[1] and (path.parent, _task_and_time(path)[1]) == run]
        paths, results = same_run or [file.path], _results_of(file.path)
    subjects_of_task: dict[str, list[Path]] = {}
    for path in filter(file.claim, paths):
        subjects_of_task.setdefault(_SUBJECT.sub(":_average", _task_and_time(path)[0]), []).append(path)
    systems = [_read_task(task, subjects, results, options) for task, subjects in subjects_of_task.items()]
    if len(systems) > 1:
        names = [_name_without_subject(task) for task in subjects_of_task]
        for system, name, task in zip(systems, names, subjects_of_task, strict=True):
            system.task = name if names.count(name) == 1 else task.replace(":_average", "")
    return systems


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and "config_general" in document and "results" in document


def _task_and_time(details_path: Path) -> tuple[str, str]:
    """Return what the name of a details file says. Both are empty if it was renamed."""
    name = _DETAILS_NAME.fullmatch(details_path.name)
    return (name["task"], name["time"]) if name else ("", "")


def _name_without_subject(task: str) -> str:
    suite_and_name = _SUBJECT.sub("", task).rpartition("|")[0] or task
    return suite_and_name.rpartition("|")[2]


def _details_of(results_path: Path, results: dict[str, Any]) -> list[Path]:
    """Find a run's details: beside its results, in a folder there as on the Hub, or in lighteval's own tree."""
    time = results_path.stem.removeprefix("results_")
    model = str(results["config_general"].get("model_name", "")).strip("/")
    roots = [folder.parent for folder in _folders_above(results_path) if folder.name == "results"]
    for folder in (
        results_path.parent,
        results_path.parent / time,
        *(root / "details" / model / time for root in roots),
    ):
        details = [path for path in sorted(folder.glob("details_*.parquet")) if _task_and_time(path)[1]]
        if paths := [path for path in details if _task_and_time(path)[1] in results_path.name]:
            return paths
    raise InputError(
        f"{results_path}: holds only totals. Run lighteval with --save-details, and give the details_*.parquet file."
    )


def _results_of(details_path: Path) -> dict[str, Any]:
    """Find a details file's results. `--results-path-template` may put them anywhere below `results/`."""
    name = f"results_{_task_and_time(details_path)[1]}.json"
    above = _folders_above(details_path)
    model = _model_of_folder(details_path)

    def is_of_model(document: Any) -> bool:
        return _is_results(document) and str(document["config_general"].get("model_name")).strip("/") == model

    nearby = (find_json(folder, name, _is_results) for folder in above[:2])
    roots = [folder.parent for folder in above if folder.name == "details"]
    in_tree = (find_json(root / "results", f"**/{name}", is_of_model) for root in roots)
    return next(filter(None, itertools.chain(nearby, in_tree)), {})


def _folders_above(path: Path) -> list[Path]:
    """Return the folders that hold a file, the nearest first, and spelt as the user spelt them as far as that goes."""
    named = list(path.parents)
    return named[:-1] + list(path.absolute().parents)[len(named) - 1 :]


def _model_of_folder(details_path: Path) -> str:
    """Name the model by the folders between `details/` and the run's time, or else by the nearest folder."""
    folders = details_path.resolve().parent.parts
    if folders[-1] != _task_and_time(details_path)[1]:
        return folders[-1]
    return "/".join(folders[:-1]).rpartition("/details/")[2] if "details" in folders[:-2] else folders[-2]


def _read_task(task: str, paths: list[Path], results: dict[str, Any], options: ReadOptions) -> System:
    """Read a task's subjects as one system. lighteval's `<task>:_average` gives each of them the same weight."""
    parts = [_read_details(read_records(path).records, path, results, options) for path in paths]
    if len(parts) == 1:
        return parts[0]
    subjects = ["".join(_SUBJECT.findall(_task_and_time(path)[0])) for path in paths]
    pooled = pool_subjects(
        dict(zip(subjects, parts, strict=True)),
        task=_name_without_subject(task),
        source=str(paths[0].parent),
        average="macro",
    )
    pooled.numbered_by_position = any(part.numbered_by_position for part in parts)
    totals = stated_fields(results.get("results"))
    run_subjects = sum(name != task and _SUBJECT.sub(":_average", name) == task for name in totals)
    if len(paths) < run_subjects:
        pooled.warnings.append(f"{pooled.source}: read {len(paths)} of the {run_subjects} subjects of {task}.")
    elif pooled.metric in totals.get(task, {}):
        pooled.stated.append(StatedFigure(totals[task][pooled.metric]))
    return pooled


def _read_details(rows: list[dict[str, Any]], path: Path, results: dict[str, Any], options: ReadOptions) -> System:
    task, time = _task_and_time(path)
    stated_means = results.get("results", {}).get(task, {})

    notes: list[str] = []
    scores_by_row = [_scores_of(row) for row in rows]
    metrics = [name for name, value in scores_by_row[0].items() if is_score(value) or name in _RATIO_METRICS]
    preferred = _preferred_metrics(metrics, stated_means)
    metric = choose("metric", metrics, asked=options.metric, preferred=preferred, source=str(path), notes=notes)

    items = [row.get("doc") or {"query": row.get("example")} for row in rows]
    ids = [as_id(item.get("id")) for item in items]
    lacks_ids = "" in ids
    if lacks_ids:
        ids = [f"row {position}" for position in range(len(rows))]
    name = results.get("config_general", {}).get("model_name") or _model_of_folder(path)
    system = System(
        name=name,
        source=str(path),
        metric=metric,
        ids=ids,
        statistics=_statistics([scores.get(metric) for scores in scores_by_row]),
        lower_is_better=_is_lower_better(_task_config(results, task), metric),
        records=items,
        texts={item_id: str(item.get("query") or "") for item_id, item in zip(ids, items, strict=True)},
        outputs=[_output(row) for row in rows],
        expected=[_right_choices(item) for item in items],
        setup=_setup(results, task=task, model=name, time=time),
        numbered_by_position=lacks_ids,
        notes=notes,
    )
    if isinstance(scores_by_row[0][metric], dict):
        system.function = _RATIO_METRICS[metric]
    prompts = [stated_fields(row.get("model_response")).get("input") or row.get("full_prompt") for row in rows]
    system.logged_prompts = {item_id: text_of(prompt) for item_id, prompt in zip(ids, prompts, strict=True) if prompt}
    declared_samples = _task_config(results, task).get("effective_num_docs")
    record_totals(system, samples=len(rows), declared_samples=declared_samples, stated_mean=stated_means.get(metric))
    most_samples = stated_fields(results.get("config_general")).get("max_samples")
    if most_samples and len(rows) >= most_samples and len(rows) != _task_config(results, task).get("original_num_docs"):
        record_limit(system, "--max-samples")
    return system


def _scores_of(row: dict[str, Any]) -> dict[str, Any]:
    """Return a row's scores by their metrics' names. Older versions store that mapping as its Python text."""
    scores = row.get("metric", row.get("metrics"))
    if isinstance(scores, str):
        with contextlib.suppress(ValueError, SyntaxError):
            scores = ast.literal_eval(scores)
    return scores if isinstance(scores, dict) else {}


def _statistics(values: list[Any]) -> Values:
    if isinstance(values[0], dict):
        return np.array([[-np.sum(value["logprobs"]), np.sum(value["weights"])] for value in values], np.float64)
    return statistics_of_scores(map(as_score, values))


def _is_lower_better(task_config: dict[str, Any], metric: str) -> bool:
    """Look up a metric's direction. A group of metrics has one for each name, and older versions write `metric`."""
    for described in map(stated_fields, task_config.get("metrics") or task_config.get("metric") or ()):
        directions = described.get("higher_is_better")
        if not isinstance(directions, dict):
            directions = {str(described.get("metric_name")): directions}
        if metric in directions:
            return directions[metric] is False
    return metric in _RATIO_METRICS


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
