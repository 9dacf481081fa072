"""Reads the output of lm-evaluation-harness.

A run writes `results_<time>.json`, with its settings and totals, and one `samples_<task>_<time>.jsonl` for each task.
A samples file has one row for each item and filter. A filter is a way to extract the answer from the model's output.
"""

import dataclasses
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.records.read import find_json, read_records
from integrity.scores.choice import USUAL_METRICS, choose
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score

_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+?))?\.jsonl?(\.\w+)?")
_FIELDS_THAT_ARE_NO_METRIC = ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics")
_QUESTION_FIELDS = ("question", "problem", "query", "prompt", "input", "text", "ctx", "goal", "sentence")
_NO_FILTER = "none"
_PREFERRED_FILTERS = ("flexibleextract",)  # Its rival, strict matching, also scores a model's formatting.


class _Run(NamedTuple):
    """What the samples files of one run have in common."""

    folder: Path
    time: str
    """The time in the files' names, or an empty string if they have none."""


def recognises(file: ScoreFile) -> bool:
    row = file.first_record
    is_samples = "doc_id" in row and any(field in row for field in ("doc", "doc_hash", "filtered_resps"))
    return is_samples or _is_results(file.document)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    """Read the tasks of one run as one system.

    A results file stands for all its run's tasks, and a samples file for those that were given together with it.
    """
    run_paths = _samples_beside(file.path) if _is_results(file.document) else _samples_given_with(file)
    paths = [path for path in run_paths if file.claim(path)]
    if not paths:
        return []
    folder, time = _run_of(paths[0])
    results = find_json(folder, f"*{time}.json", _is_results)
    # lm-eval names the folder of its output after the model, but a file that was renamed is better known by its name.
    name = results.get("model_name") or (folder.resolve().name if time else paths[0].name.split(".")[0])
    tasks = [_read_task(path, name, results, options) for path in paths]
    return tasks if len(tasks) == 1 else [_pooled(tasks, folder)]


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and "results" in document and ("configs" in document or "n-shot" in document)


def _run_of(samples_path: Path) -> _Run:
    name = _SAMPLES_NAME.fullmatch(samples_path.name)
    return _Run(samples_path.parent, name["time"] if name and name["time"] else "")


def _samples_beside(results_path: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(results_path.parent.iterdir())
        if _SAMPLES_NAME.fullmatch(path.name) and _run_of(path).time in results_path.name
    ]
    if not paths:
        raise InputError(
            f"{results_path}: holds only totals, and no samples file is beside it. Run lm-eval with --log_samples."
        )
    return paths


def _samples_given_with(file: ScoreFile) -> list[Path]:
    """Return the given files that are of this file's run. Without a time in its name, a file stands alone."""
    run = _run_of(file.path)
    same_run = [path for path in file.given_with if _run_of(path) == run]
    return same_run if run.time and same_run else [file.path]


def _read_task(path: Path, name: str, results: dict[str, Any], options: ReadOptions) -> System:
    file_name = _SAMPLES_NAME.fullmatch(path.name)
    task = file_name["task"] if file_name else path.stem
    source = str(path)
    notes: list[str] = []

    rows_by_filter: dict[str, list[dict[str, Any]]] = {}
    for row in read_records(path).records:
        rows_by_filter.setdefault(str(row.get("filter", _NO_FILTER)), []).append(row)
    filter_name = choose(
        "filter", list(rows_by_filter), asked=options.filter, preferred=_PREFERRED_FILTERS, source=source, notes=notes
    )
    rows = rows_by_filter[filter_name]
    metrics = _metric_names(rows[0])
    metric = choose("metric", metrics, asked=options.metric, preferred=USUAL_METRICS, source=source, notes=notes)

    ids = [as_id(row["doc_id"]) for row in rows]
    items: list[dict[str, Any]] = [row["doc"] if isinstance(row.get("doc"), dict) else {} for row in rows]
    system = System(
        name=name,
        source=source,
        metric=metric if filter_name == _NO_FILTER else f"{metric},{filter_name}",
        ids=ids,
        statistics=statistics_of_scores(as_score(row.get(metric)) for row in rows),
        records=items,
        texts={item_id: _question(item) for item_id, item in zip(ids, items, strict=True) if item},
        hashes={item_id: row["doc_hash"] for item_id, row in zip(ids, rows, strict=True) if row.get("doc_hash")},
        outputs=[_output(row) for row in rows],
        expected=[str(row.get("target", "")) for row in rows],
        setup=_setup(results, task=task, time=_run_of(path).time),
        notes=notes,
    )
    record_totals(
        system,
        samples=len(set(ids)),
        declared_samples=results.get("n-samples", {}).get(task, {}).get("effective"),
        stated_mean=results.get("results", {}).get(task, {}).get(f"{metric},{filter_name}"),
    )
    return system


def _metric_names(row: dict[str, Any]) -> list[str]:
    """Return the metrics that have a score in the row. Older versions do not list theirs under `metrics`."""
    names = row.get("metrics") or [
        field for field in row if field not in _FIELDS_THAT_ARE_NO_METRIC and not field.endswith("_hash")
    ]
    return [name for name in names if name in row and is_score(row[name])]


def _question(item: dict[str, Any]) -> str:
    """Return the item's question, or all its text if no field is named like a question."""
    question = next((item[field] for field in _QUESTION_FIELDS if isinstance(item.get(field), str)), None)
    return question or text_of(item)


def _output(row: dict[str, Any]) -> str:
    """Return the first text that the model generated, or name the likeliest choice if it only rated the choices."""
    responses = row.get("resps") or row.get("filtered_resps") or ""
    if not isinstance(responses, list):
        responses = [responses]
    values = [_first_value(response) for response in responses]
    if len(values) > 1 and all(map(is_score, values)):
        log_likelihoods = [as_score(value) for value in values]
        return f"choice {log_likelihoods.index(max(log_likelihoods))}, counting from 0"
    return str(values[0])


def _first_value(response: Any) -> Any:
    """Unwrap a response, which is a list of repeats, each of which may be a pair that starts with a log-likelihood."""
    while isinstance(response, list) and response:
        response = response[0]
    return response


def _setup(results: dict[str, Any], *, task: str, time: str) -> Setup:
    run_config = stated_fields(results.get("config"))
    task_config = stated_fields(stated_fields(results.get("configs")).get(task))
    shots = task_config.get("num_fewshot")
    overrides = run_config.get("gen_kwargs")
    if isinstance(overrides, str):  # Older versions keep the flag as it was typed: "temperature=0.7,top_p=0.9".
        overrides = dict(setting.split("=", 1) for setting in overrides.split(",") if "=" in setting)
    return Setup(
        task=task,
        model=results.get("model_name") or "",
        hosted=is_hosted(str(run_config.get("model", ""))),
        date=day_of(time),
        seed=run_config.get("random_seed"),
        shots=shots,
        shots_seed=run_config.get("fewshot_seed") if shots else None,
        prompt=_prompt_template(results, task_config),
        decoding=stated_fields(task_config.get("generation_kwargs")) | stated_fields(overrides),
    )


def _prompt_template(results: dict[str, Any], task_config: dict[str, Any]) -> str:
    sections = (results.get("system_instruction"), task_config.get("description"), task_config.get("doc_to_text"))
    template = "\n".join(str(section) for section in sections if section)
    # A function may be logged as "<function doc_to_text at 0x7f...>", which differs from run to run and says nothing.
    return "" if " at 0x" in template else template


def _pooled(tasks: list[System], folder: Path) -> System:
    """Pool a run's tasks into one system, in which an item's id is `<task>/<doc_id>`."""
    metrics = sorted({task.metric for task in tasks})
    if len(metrics) > 1:
        raise InputError(
            f"{folder}: its tasks have different metrics ({', '.join(metrics)}). "
            "Give the samples files of one benchmark."
        )
    first = tasks[0]
    pooled = System(
        name=first.name,
        source=str(folder),
        metric=first.metric,
        ids=[],
        statistics=np.concatenate([task.statistics for task in tasks]),
        setup=dataclasses.replace(first.setup, task=_pooled_name([task.setup.task for task in tasks])),
        notes=[*first.notes, f"pooled the items of {len(tasks)} tasks"],
    )
    for task in tasks:
        task_name = task.setup.task
        pooled.ids += [f"{task_name}/{item_id}" for item_id in task.ids]
        pooled.records += [{"task": task_name, **record} for record in task.records]
        pooled.texts |= {f"{task_name}/{item_id}": text for item_id, text in task.texts.items()}
        pooled.hashes |= {f"{task_name}/{item_id}": digest for item_id, digest in task.hashes.items()}
        pooled.outputs += task.outputs
        pooled.expected += task.expected
        pooled.warnings += task.warnings
    return pooled


def _pooled_name(task_names: list[str]) -> str:
    """Name tasks by the words that they start with, as `mmlu` for `mmlu_law` and `mmlu_logic`, or else list them."""
    shared_words = []
    for words in zip(*(name.split("_") for name in task_names), strict=False):
        if len(set(words)) > 1:
            break
        shared_words.append(words[0])
    return "_".join(shared_words) or "+".join(task_names)
