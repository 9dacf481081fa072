"""Reads the output of lm-evaluation-harness.

A run writes `results_<time>.json`, with its settings and totals, and one `samples_<task>_<time>.jsonl` for each task.
A samples file has one row for each item and filter. A filter is a way to extract the answer from the model's output.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from corpora_adapters.record_text import text_of
from integrity.benchmark.selection.names import stem_of
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.records.read import find_json, read_records
from integrity.scores.choice import USUAL_METRICS, choose
from integrity.scores.harnesses.lm_eval_groups import into_benchmarks, stated_groups
from integrity.scores.harnesses.lm_eval_rows import (
    NO_FILTER,
    config_of,
    metric_names,
    rows_by_filter,
    score_rows,
    stated_figures,
)
from integrity.scores.harnesses.metadata import day_of, is_hosted, record_limit, record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score, is_score

_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+?))?\.jsonl?(\.\w+)?")
_QUESTION_FIELDS = ("question", "problem", "query", "prompt", "input", "text", "ctx", "goal", "sentence")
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
    """Read a run as one system for each of its benchmarks. The subjects of a benchmark are pooled.

    A results file stands for all its run's tasks, and a samples file for those that were given together with it.
    """
    run_paths = _samples_beside(file) if _is_results(file.document) else _samples_given_with(file)
    paths = [path for path in run_paths if file.claim(path)]
    if not paths:
        return []
    folder, time = _run_of(paths[0])
    results = file.document if _is_results(file.document) else find_json(folder, f"*{time}.json", _is_results)
    tasks: dict[str, System] = {}
    failures = []
    for path in paths:
        try:
            system = _read_task(path, results, options)
        except InputError as error:  # One task may lack the metric that was asked for, and the others still serve.
            failures.append(error)
        else:
            tasks[system.setup.task] = system
    if not tasks:
        raise failures[0]
    systems = into_benchmarks(tasks, results, options, str(folder))
    for system in systems:
        system.warnings += [f"left out {failure}" for failure in failures]
        if len(systems) > 1 or failures:
            system.task = system.setup.task
    return systems


def _is_results(document: Any) -> bool:
    return isinstance(document, dict) and "results" in document and ("configs" in document or "n-shot" in document)


def _run_of(samples_path: Path) -> _Run:
    name = _SAMPLES_NAME.fullmatch(samples_path.name)
    return _Run(samples_path.parent, name["time"] if name and name["time"] else "")


def _samples_beside(file: ScoreFile) -> list[Path]:
    results_path = file.path
    neighbours = sorted(results_path.parent.iterdir())
    paths = [
        path for path in neighbours if _SAMPLES_NAME.fullmatch(path.name) and _run_of(path).time in results_path.name
    ]
    if not paths:
        tasks = stated_fields(file.document["results"])
        paths = [path for path in neighbours if path.suffix == ".jsonl" and _task_of(path, file.document) in tasks]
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


def _task_of(path: Path, results: dict[str, Any]) -> str:
    """Return the task of a samples file. Before version 0.4.3 such a file is named `<model>_<task>.jsonl`."""
    if name := _SAMPLES_NAME.fullmatch(path.name):
        return name["task"]
    stem = stem_of(path)
    endings = [task for task in stated_fields(results.get("results")) if f"_{stem}".endswith(f"_{task}")]
    return max(endings, key=len, default=path.stem)


def _system_name(path: Path, results: dict[str, Any]) -> str:
    """lm-eval names the folder of its output after the model, but a file that was renamed is better known by name."""
    if results.get("model_name"):
        return str(results["model_name"])
    if _run_of(path).time:
        return path.parent.resolve().name
    return path.name.split(".")[0].removesuffix(f"_{_task_of(path, results)}")


def _read_task(path: Path, results: dict[str, Any], options: ReadOptions) -> System:
    task = _task_of(path, results)
    source = str(path)
    notes: list[str] = []
    figures = stated_figures(results, task)
    # The subjects of a benchmark are read by the metric and the filter for which the whole has a figure.
    group = next((name for name, tasks in stated_groups(results).items() if task in tasks), task)
    headlines = stated_figures(results, group) or figures

    by_filter = rows_by_filter(read_records(path).records, results, task)
    filters = _by_preference([filter_name for _, filter_name in headlines], _PREFERRED_FILTERS)
    filter_name = choose("filter", list(by_filter), asked=options.filter, preferred=filters, source=source, notes=notes)
    rows = by_filter[filter_name]
    usual = _by_preference([metric for metric, _ in headlines], USUAL_METRICS)
    scorable = metric_names(rows, results, task)
    stated_metrics = list(dict.fromkeys(metric for metric, _ in figures))
    if stated_metrics and set(stated_metrics).isdisjoint(scorable) and not (options.metric and scorable):
        remedy = f"To compare another metric, name it with --metric ({', '.join(scorable)})."
        raise InputError(
            f"{source}: the run states {', '.join(stated_metrics)}, which cannot be computed from its rows. "
            + (remedy if scorable else "Export `id` and `score`, or `prediction` and `label`, as a table.")
        )
    metric = choose("metric", scorable, asked=options.metric, preferred=usual, source=source, notes=notes)

    ids = [as_id(row["doc_id"]) for row in rows]
    items: list[dict[str, Any]] = [row["doc"] if isinstance(row.get("doc"), dict) else {} for row in rows]
    system = System(
        name=_system_name(path, results),
        source=source,
        metric=metric if filter_name == NO_FILTER else f"{metric},{filter_name}",
        ids=ids,
        statistics=statistics_of_scores([]),
        records=items,
        texts={item_id: _question(item) for item_id, item in zip(ids, items, strict=True) if item},
        hashes={item_id: row["doc_hash"] for item_id, row in zip(ids, rows, strict=True) if row.get("doc_hash")},
        logged_prompts={item_id: _prompt(row) for item_id, row in zip(ids, rows, strict=True) if row.get("arguments")},
        outputs=[_output(row) for row in rows],
        expected=[str(row.get("target", "")) for row in rows],
        setup=_setup(results, task=task, time=_run_of(path).time),
        notes=notes,
    )
    score_rows(system, rows, metric, results)
    sizes = stated_fields(stated_fields(results.get("n-samples")).get(task))
    stated = figures.get((metric, filter_name))
    record_totals(system, samples=len(set(ids)), declared_samples=sizes.get("effective"), stated_mean=stated)
    if stated_fields(results.get("config")).get("limit") and sizes.get("effective", 0) < sizes.get("original", 0):
        record_limit(system, "--limit")
    return system


def _by_preference(stated_names: list[str], usual: tuple[str, ...]) -> list[str]:
    """Order names as `choose` takes them: those with a stated figure first, and among those the usual ones."""
    stated = [name_key(name) for name in stated_names]
    return [*(name for name in usual if name in stated), *stated, *usual]


def _prompt(row: dict[str, Any]) -> str:
    """Return the texts of an item's requests. They are sorted, since the model sees each without the others."""
    requests = row["arguments"]
    if isinstance(requests, dict):  # Older versions have lists in place of these objects.
        requests = [list(request.values()) for request in requests.values()]
    texts = ("".join(text_of(part) for part in request if not isinstance(part, dict)) for request in requests)
    return "\n".join(sorted(texts))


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
    task_config = config_of(results, task)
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
