"""Reads EvalPlus's `*eval_results.json`, in its present layout and its older one.

Both map each task to its samples under `eval`. The present layout has a list with one object for each sample. The
older one has two parallel lists, `base` and `plus`, of pairs of a status and its details.
"""

from pathlib import Path
from typing import Any, NamedTuple

from integrity.scores.choice import choose
from integrity.scores.harnesses.metadata import day_of, record_totals
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores

_PASSING_STATUSES = ("pass", "success")  # The second is the older layout's word.


class _Sample(NamedTuple):
    task_id: str
    base_status: str
    plus_status: str | None
    """The result of the added tests, or None if only the base tests were run."""
    solution: str | None
    """The generated code, which the older layout lacks."""

    def passes(self, metric: str) -> bool:
        """Say whether the sample passes. As in EvalPlus's own report, `plus` needs the base tests to pass too."""
        return self.base_status in _PASSING_STATUSES and (metric == "base" or self.plus_status in _PASSING_STATUSES)


def recognises(file: ScoreFile) -> bool:
    return isinstance(file.document.get("eval"), dict) and ("hash" in file.document or "date" in file.document)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    results = file.document
    samples = [sample for task_id, task in results["eval"].items() for sample in _samples_of(task_id, task)]
    notes: list[str] = []
    metric = choose("metric", _metric_names(samples), asked=options.metric, source=str(file.path), notes=notes)
    benchmark = samples[0].task_id.partition("/")[0].lower()
    solutions = [sample.solution for sample in samples if sample.solution is not None]
    system = System(
        name=_system_name(file.path),
        source=str(file.path),
        metric=metric,
        ids=[sample.task_id for sample in samples],
        statistics=statistics_of_scores(sample.passes(metric) for sample in samples),
        outputs=solutions if len(solutions) == len(samples) else [],
        setup=Setup(task=f"{benchmark}+" if metric == "plus" else benchmark, date=day_of(results.get("date", ""))),
        notes=notes,
    )
    record_totals(system, samples=len(samples), stated_mean=results.get("pass_at_k", {}).get(metric, {}).get("pass@1"))
    return [system]


def _samples_of(task_id: str, task: Any) -> list[_Sample]:
    if isinstance(task, list):
        return [
            _Sample(task_id, sample["base_status"], sample.get("plus_status"), solution=sample.get("solution", ""))
            for sample in task
        ]
    base_statuses = [result[0] for result in task["base"]]
    plus_statuses = [result[0] for result in task.get("plus") or ()] or [None] * len(base_statuses)
    return [
        _Sample(task_id, base, plus, solution=None) for base, plus in zip(base_statuses, plus_statuses, strict=True)
    ]


def _metric_names(samples: list[_Sample]) -> list[str]:
    if any(sample.plus_status for sample in samples):
        return ["plus", "base"]
    return ["base"] if samples else []


def _system_name(path: Path) -> str:
    """Name the system as its file is named, or after its folder if that is just `samples_eval_results.json`."""
    prefix = path.name.split("eval_results")[0].rstrip("_.").removesuffix("samples").rstrip("_-")
    return prefix or path.parent.resolve().name
