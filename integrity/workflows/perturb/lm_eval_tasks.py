"""Writes two tasks for lm-evaluation-harness, which run the twins and their originals under the same prompt."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from integrity.benchmark.item import Benchmark, Item
from integrity.benchmark.twins import ORIGINAL_ID_FIELD, ORIGINALS_TASK_SUFFIX, TWINS_TASK_SUFFIX
from integrity.files import printable, write_bytes
from integrity.records.write import write_records
from integrity.workflows.perturb.prompts import Grading, grading_of, posed, template_of
from integrity.workflows.perturb.twins import Twin, with_choices_and_label

_MOST_NEW_TOKENS = {Grading.NUMBER: 256, Grading.TEXT: 64, Grading.TESTS: 1024}
_END_OF_FUNCTION = ["\nclass", "\ndef", "\n#", "\nif", "\nprint"]  # These are lm-eval's for HumanEval.
_END_OF_PROGRAM = ["\nassert", "\nif __name__", "\nprint"]


class Tasks(NamedTuple):
    """The tasks that were written."""

    folder: Path
    names: tuple[str, ...]
    twins: int
    """How many of the twins they run."""
    runs_code: bool


class _Function(str):
    """The name of a Python function, which lm-eval imports."""

    __slots__ = ()


class _TaskDumper(yaml.SafeDumper):
    """Writes a function's name with lm-eval's tag."""


_TaskDumper.add_representer(_Function, lambda dumper, name: dumper.represent_scalar("!function", str(name)))


def write_tasks(
    benchmark: Benchmark,
    twins_by_file: Sequence[list[Twin]],
    twin_ids: Sequence[str],
    labels: str | None,
    target: Path,
) -> Tasks | None:
    """Write the tasks into a folder beside the twins. Return None if no twin's reply could be scored."""
    grading = grading_of([twin for twins in twins_by_file for twin in twins])
    items, ids = iter(benchmark.items), iter(twin_ids)
    original_rows, twin_rows = [], []
    for file, fields, twins in zip(benchmark.files, benchmark.guesses, twins_by_file, strict=True):
        for record in file.records:
            item = with_choices_and_label(next(items))
            if row := posed(item, record, fields, grading, labels=None):
                original_rows.append({"id": item.id} | _description(item) | row)
        for twin in twins:
            names = {"id": next(ids), ORIGINAL_ID_FIELD: twin.item.id}
            if row := posed(twin.item, twin.record, fields, grading, labels):
                twin_rows.append(names | _description(twin.item) | row)
    if not twin_rows:
        return None

    folder = target.with_name(f"{target.name}.lm-eval")
    stem = re.sub(r"\W+", "_", benchmark.name).strip("_") or "benchmark"
    rows_by_task = {stem + ORIGINALS_TASK_SUFFIX: original_rows, stem + TWINS_TASK_SUFFIX: twin_rows}
    scoring = _scoring(grading, twin_rows)
    for task, rows in rows_by_task.items():
        data_path = folder / f"{task}.jsonl"
        write_records(data_path, rows)
        config = {
            "task": task,
            "dataset_path": "json",
            # lm-eval starts a relative path at the folder that it is run from, and takes the path as a pattern.
            "dataset_kwargs": {"data_files": {"test": printable(glob.escape(str(data_path.resolve())))}},
            "test_split": "test",
            "doc_to_text": template_of(grading, [*original_rows, *twin_rows]),
            "doc_to_target": "target",
            **scoring,
            "metadata": {"version": 1.0},
        }
        write_bytes(folder / f"{task}.yaml", yaml.dump(config, Dumper=_TaskDumper, sort_keys=False).encode())
    return Tasks(folder, tuple(rows_by_task), len(twin_rows), runs_code=grading is Grading.TESTS)


def _description(item: Item) -> dict[str, str]:
    """Give the fields by which `compare` joins a logged item to an audit, and selects it with `--where`."""
    # Some benchmarks begin each question with the word that the template adds.
    return {"question": item.question.removeprefix("Question: "), "subject": item.subject}


def _scoring(grading: Grading, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Give the keys of a task that say what the model is asked for, and how that is scored."""
    mean = {"aggregation": "mean", "higher_is_better": True}
    if grading is Grading.CHOICE:
        return {"output_type": "multiple_choice", "doc_to_choice": "labels", "metric_list": [{"metric": "acc", **mean}]}

    extra: dict[str, Any] = {}
    metric: dict[str, Any]
    step: dict[str, Any]
    if grading is Grading.TESTS:
        until = _END_OF_FUNCTION if all(row["is_completion"] for row in rows) else _END_OF_PROGRAM
        metric = {"metric": _Function("lm_eval.tasks.humaneval.utils.pass_at_k"), "k": [1]}
        step = {"function": "custom", "filter_fn": _Function("lm_eval.tasks.humaneval.utils.build_predictions")}
        filters = {"name": "create_test", "filter": [step]}
        extra = {"unsafe_code": True}
    elif grading is Grading.NUMBER:
        until = ["Question:"]
        metric = {"metric": "exact_match", "regexes_to_ignore": [",", r"\$", r"\.0+$"]}
        step = {"function": "regex", "regex_pattern": r"((?:(?<![\w)])-)?\$?\d[\d,]*(?:\.\d+)?)", "group_select": -1}
        filters = {"name": "last-number", "filter": [step, {"function": "take_first"}]}
    else:
        until = ["\n"]
        metric = {"metric": "exact_match", "ignore_case": True, "regexes_to_ignore": [r"\.$"]}
        filters = {"name": "first-line", "filter": [{"function": "remove_whitespace"}, {"function": "take_first"}]}
    return extra | {
        "output_type": "generate_until",
        "generation_kwargs": {"until": until, "do_sample": False, "max_gen_toks": _MOST_NEW_TOKENS[grading]},
        "filter_list": [filters],
        "metric_list": [metric | mean],
    }
