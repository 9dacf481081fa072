"""Writes a first manifest from result logs. What the logs cannot tell is left as a comment to fill in.

The TOML is written line by line, because those comments are most of the draft's worth.
"""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from integrity.comparison.twin_runs import named_originals, task_of_twins
from integrity.errors import InputError
from integrity.files import printable, write_bytes
from integrity.findings.results import Drafted
from integrity.registry.store import Registry
from integrity.scores.columns import columns_of
from integrity.scores.headline import figure_of
from integrity.workflows.check.experiment_manifest.logged_runs import LoggedRun, logged_runs
from integrity.workflows.check.experiment_manifest.schema import FORMAT_VERSION, REVIEWER_PROBES

# The keys of a system that are left to fill in, each with an example.
_SYSTEM_EXAMPLES = {
    "model": '""  # its exact id, or its base model\'s',
    "released": '"2025-01"  # and `cutoff`, if the registry lacks the model',
    "training_data": '"closed"',
    "audits": '["audit"]  # scans of its training data',
    "prompts_tried": "3",
    "reported": "{}  # the paper's figure for each data set",
}
_FURTHER_EXAMPLES_BY_KIND = {
    "finetuned": {
        "data": '["train.jsonl"]',
        "tuning_trials": '"sweep.csv"  # one row for each, or a number',
        "selection": '"best validation loss"',
        "compute": '"GPU hours, and of which GPU"',
    },
    "api": {"queried": '["2025-01-31"]', "decoding": "{temperature = 0, max_tokens = 256}"},
    "local": {},
}
_SIGNIFICANCE_EXAMPLES = {"test": '"McNemar"', "unit": '"item"', "comparisons": "1", "correction": '"Holm"'}


def draft_manifest(path: Path, logs: Path, registry: Registry) -> Drafted:
    """Write a manifest to `path`, which must not exist, from the result logs in the folder `logs`."""
    if path.exists():
        raise InputError(f"{path}: exists. Choose another name, or remove it.")
    if not logs.is_dir():
        raise InputError(f"{logs}: no such folder. Give --init the folder of the result logs.")
    warnings: list[str] = []
    runs = list(logged_runs(logs, warnings))
    if not runs:
        raise InputError(f"{logs}: holds no per-item scores. Give a folder of score tables or of a harness's logs.")
    systems = list(dict.fromkeys(run.system for run in runs))
    datasets = list(dict.fromkeys(run.dataset for run in runs))
    controls = _controls(runs)

    lines = [
        "# Fill in the commented keys, then run `integrity check` on this file.",
        f"format_version = {FORMAT_VERSION}",
        *_claim_table([run for run in runs if run.dataset not in controls]),
    ]
    for system in systems:
        lines += _system_table(system, [run for run in runs if run.system == system], registry)
    for dataset in datasets:
        lines += _dataset_table(dataset, controls.get(dataset), registry)
    lines += _prompt_tables(runs)
    lines += _run_tables(runs, path.parent)
    lines += ["", "[significance]"]
    lines += [f"# {key} = {example}" for key, example in _SIGNIFICANCE_EXAMPLES.items()]
    lines += ["", "[paper]  # where each probe is answered"]
    lines += [f'# {probe} = "Section 4"' for probe in REVIEWER_PROBES]
    write_bytes(path, printable("\n".join(lines) + "\n").encode())
    return Drafted(manifest=path, systems=systems, datasets=datasets, runs=len(runs), warnings=warnings)


def _controls(runs: Sequence[LoggedRun]) -> dict[str, str]:
    """Map each data set of perturbed twins to that of their originals."""
    scores = {run.dataset: run.scores for run in runs if not run.where}
    originals = {name: system for name, system in scores.items() if not named_originals(system)}
    tasks = {name: task_of_twins(system, name, originals) for name, system in scores.items() if name not in originals}
    return {name: task for name, task in tasks.items() if task}


def _claim_table(runs: Sequence[LoggedRun]) -> Iterator[str]:
    """Guess the claim: that the best system on the data set with the most systems beats the others."""
    evaluated = dict.fromkeys((run.system, run.dataset) for run in runs)
    systems_per_dataset = Counter(dataset for _, dataset in evaluated)
    main_dataset = max(systems_per_dataset, key=lambda dataset: systems_per_dataset[dataset])
    scores_by_system = defaultdict(list)
    for run in runs:
        if run.dataset == main_dataset:
            direction = -1 if run.scores.lower_is_better else 1
            scores_by_system[run.system].append(direction * figure_of(run.scores))
    best, *baselines = sorted(scores_by_system, key=lambda system: -np.mean(scores_by_system[system]))
    shared_datasets = [
        dataset for dataset in systems_per_dataset if all((system, dataset) in evaluated for system in scores_by_system)
    ]

    yield ""
    yield "[claims.main]  # a guess: the best system against the rest"
    yield from _assignments({"system": best, "baselines": baselines, "datasets": shared_datasets})
    if not baselines:
        yield '# baselines = [""]'
    yield '# text = ""'
    yield '# languages = ["en"]  # and `domains`, `tasks`'
    yield '# ingredient = ""'
    yield '# ablation = ""'


def _system_table(name: str, runs: Sequence[LoggedRun], registry: Registry) -> Iterator[str]:
    logged_model = next((run.scores.setup.model for run in runs if run.scores.setup.model), "")
    registered = registry.models.served(logged_model or name)
    if any(run.scores.setup.hosted for run in runs) or (registered and registered.weights == "closed"):
        kind = "api"
    elif any(map(_has_seed, runs)):
        kind = "finetuned"
    else:
        kind = "local"

    known_values = {}
    if logged_model or registered:
        known_values["model"] = logged_model or name
    if registered and registered.training_data == "closed":
        known_values["training_data"] = "closed"
    examples = _SYSTEM_EXAMPLES | _FURTHER_EXAMPLES_BY_KIND[kind]
    if registered:
        del examples["released"]

    yield from _header("systems", name)
    yield f'kind = "{kind}"  # finetuned, api or local'
    yield from _assignments(known_values)
    yield from (f"# {key} = {example}" for key, example in examples.items() if key not in known_values)


def _has_seed(run: LoggedRun) -> bool:
    """Whether a table's file name or columns give a seed, which suggests that the system was trained for the study."""
    is_table = not run.scores.setup.task
    return run.seed is not None or (is_table and "seed" in columns_of(run.scores.records))


def _dataset_table(name: str, control_for: str | None, registry: Registry) -> Iterator[str]:
    yield from _header("datasets", name)
    yield from _assignments({"control_for": control_for})
    if registered := registry.benchmarks.task(name):
        yield from _assignments({"benchmark": registered.id})
    else:
        yield '# published = "2025-01"'
    yield '# file = "test.jsonl"'
    yield '# languages = ["en"]'


def _prompt_tables(runs: Sequence[LoggedRun]) -> Iterator[str]:
    texts = dict.fromkeys(run.scores.setup.prompt.strip() for run in runs)
    for number, text in enumerate(filter(None, texts), 1):
        yield from _header("prompts", f"prompt-{number}")
        yield from _assignments({"text": text})


def _run_tables(runs: Sequence[LoggedRun], manifest_folder: Path) -> Iterator[str]:
    runs_per_file = Counter((run.path, run.scores.task) for run in runs)
    for run in runs:
        values = {
            "system": run.system,
            "dataset": run.dataset,
            "scores": Path(os.path.relpath(run.path, manifest_folder)).as_posix(),
            "name": run.scores.name if runs_per_file[run.path, run.scores.task] > 1 else None,
            "task": run.scores.task,
            "where": run.where,
            "seed": run.seed,
        }
        yield from ["", "[[runs]]", *_assignments(values)]


def _header(section: str, name: str) -> list[str]:
    return ["", f"[{section}.{_toml_key(name)}]"]


def _assignments(values: dict[str, Any]) -> list[str]:
    """Write a line for each value that is not empty. The seed 0 is not empty."""
    return [f"{_toml_key(key)} = {_toml_value(value)}" for key, value in values.items() if value or value == 0]


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml_value(name)


def _toml_value(value: Any) -> str:
    """Write a value. JSON's strings, numbers and lists are TOML's too, except that TOML must escape DEL."""
    if isinstance(value, dict):
        return "{" + ", ".join(_assignments(value)) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
