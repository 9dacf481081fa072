"""Reads the `logs.json` of bigcode-evaluation-harness, with the `evaluation_results.json` beside it if there is one.

The log maps each problem's position to its samples, each a pair of a number and an outcome. It is also what the
`code_eval` metric returns beside its pass@k.
"""

import glob
from pathlib import Path
from typing import Any

from integrity.errors import InputError
from integrity.records.read import find_json, read_records
from integrity.scores.choice import PASS_AT_K, choose
from integrity.scores.harnesses.metadata import record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores

_LOG_NAME = "logs.json"
_DECODING_SETTINGS = ("do_sample", "temperature", "top_p", "top_k", "max_length_generation")


def recognises(file: ScoreFile) -> bool:
    return _is_log(file.document) or _is_results(file.document)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    if _is_log(file.document):
        return (
            [_read_log(file.path, file.document, _results_beside(file.path), options)] if file.claim(file.path) else []
        )
    log_path = file.path.with_name(_LOG_NAME)
    if not log_path.exists() or _results_beside(log_path) != file.document:
        raise InputError(
            f"{file.path}: holds only totals. Put it in a folder of its own with its run's {_LOG_NAME}, which the "
            "HumanEvalPack tasks write. For other tasks, save the second value that compute_code_eval returns as that."
        )
    return (
        [_read_log(log_path, read_records(log_path).document, file.document, options)] if file.claim(log_path) else []
    )


def _is_log(document: dict[str, Any]) -> bool:
    match next(iter(document.values()), None):
        case [[int(), {"passed": _}], *_]:
            return True
    return False


def _is_results(document: Any) -> bool:
    return {"n_samples", "tasks"} <= stated_fields(stated_fields(document).get("config")).keys()


def _results_beside(log_path: Path) -> dict[str, Any]:
    """Return the totals of the log's run. Every run overwrites the log, so of several it is the last one's."""
    if log_path.name != _LOG_NAME:
        return {}
    newest_first = sorted(log_path.parent.glob("*.json"), key=lambda path: path.stat().st_mtime, reverse=True)
    found = (find_json(log_path.parent, glob.escape(path.name), _is_results) for path in newest_first)
    return next(filter(None, found), {})


def _read_log(path: Path, log: dict[str, Any], results: dict[str, Any], options: ReadOptions) -> System:
    config = stated_fields(results.get("config"))
    # Each task of a run overwrites the log too.
    task = next((name for name in reversed(results) if name != "config"), "")
    totals = stated_fields(results.get(task))
    choose("metric", ["pass@1"], asked=options.metric, source=str(path), notes=[])
    asked = PASS_AT_K.fullmatch(options.metric or "")
    metric = f"pass@{asked['k']}" if asked else "pass@1"

    first_problem = config.get("limit_start", 0)
    samples = sorted(
        (first_problem + int(problem), number, bool(outcome["passed"]))
        for problem, outcomes in log.items()
        for number, outcome in outcomes
    )
    own_name = path.absolute().parent.name if path.name == _LOG_NAME else path.name.partition(".json")[0]
    system = System(
        name=config.get("model", own_name),
        source=str(path),
        metric=metric,
        ids=[str(problem) for problem, _, _ in samples],
        statistics=statistics_of_scores(passed for _, _, passed in samples),
        reducer="mean" if metric == "pass@1" else metric,
        setup=Setup(
            task=task,
            model=config.get("model", ""),
            seed=config.get("seed"),
            decoding={key: config[key] for key in _DECODING_SETTINGS if key in config},
        ),
    )
    record_totals(system, samples=len(log), stated_mean=totals.get(metric))
    return system
