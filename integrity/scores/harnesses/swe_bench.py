"""Reads SWE-bench's reports.

A run's report, `<model>.<run>.json`, lists the instances of each outcome, and its figure is the share of all the data
set's instances that are resolved. Each instance that was tested also has a `report.json` in a folder of its own.
"""

from pathlib import Path
from typing import Any

from integrity.errors import InputError
from integrity.records.read import read_records
from integrity.scores.choice import choose
from integrity.scores.harnesses.metadata import record_totals
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, System, statistics_of_scores

_INSTANCE_REPORT = "report.json"
# `submitted_ids` is not among these, since it may name instances that are not in the data set.
_LISTS_OF_INSTANCES = (
    "resolved_ids", "unresolved_ids", "completed_ids", "empty_patch_ids", "error_ids", "incomplete_ids",
)  # fmt: skip


def recognises(file: ScoreFile) -> bool:
    report = file.document
    return _is_run_report(report) or _is_first_layout(report) or _is_instance_reports(report)


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    choose("metric", ["resolved"], asked=options.metric, source=str(file.path), notes=[])
    if _is_run_report(file.document):
        return [_read_run_report(file.path, file.document)]
    if _is_first_layout(file.document):
        return [_read_first_layout(file.path, file.document)]
    if file.path.name == _INSTANCE_REPORT and len(file.document) == 1:
        return _read_instance_folders(file)
    outcomes = {instance: bool(report["resolved"]) for instance, report in file.document.items()}
    return [_system(_name_of(file.path), file.path, outcomes, errored=set())]


def _is_run_report(report: dict[str, Any]) -> bool:
    return isinstance(report.get("resolved_ids"), list) and ("unresolved_ids" in report or "total_instances" in report)


def _is_first_layout(report: dict[str, Any]) -> bool:
    """Recognise the report of SWE-bench 1, which the leaderboard's `results.json` follows."""
    return isinstance(report.get("resolved"), list) and ("no_generation" in report or "generated" in report)


def _is_instance_reports(reports: dict[str, Any]) -> bool:
    return bool(reports) and all(isinstance(report, dict) and "resolved" in report for report in reports.values())


def _read_run_report(path: Path, report: dict[str, Any]) -> System:
    resolved = set(report["resolved_ids"])
    instances = sorted({instance for outcome in _LISTS_OF_INSTANCES for instance in report.get(outcome, ())})
    if instances and len(instances) == len(resolved) != report.get("total_instances", len(resolved)):
        raise _only_resolved_listed(path)
    never_run = set(report.get("incomplete_ids", ()))
    outcomes = {instance: instance in resolved for instance in instances}
    system = _system(_name_of(path), path, outcomes, errored=never_run | set(report.get("error_ids", ())))
    if never_run:
        system.warnings.append(
            f"{path}: {len(never_run):,} of its {len(instances):,} instances have no prediction, and count as errors."
        )
    total = report.get("total_instances")
    share_resolved = report["resolved_instances"] / total if total and "resolved_instances" in report else None
    record_totals(system, samples=len(instances), declared_samples=total, stated_mean=share_resolved)
    return system


def _read_first_layout(path: Path, report: dict[str, Any]) -> System:
    if "generated" not in report:
        raise _only_resolved_listed(path)
    resolved = set(report["resolved"])
    instances = sorted({*report["generated"], *report.get("no_generation", ()), *resolved})
    errored = {*report.get("install_fail", ()), *report.get("reset_failed", ()), *report.get("no_logs", ())}
    return _system(_name_of(path), path, {instance: instance in resolved for instance in instances}, errored - resolved)


def _only_resolved_listed(path: Path) -> InputError:
    return InputError(
        f"{path}: does not list the instances that were not resolved. "
        "Give the report that swebench.harness.run_evaluation writes, or a table with every instance."
    )


def _read_instance_folders(file: ScoreFile) -> list[System]:
    """Read `<run>/<model>/<instance>/report.json` for all of a model's instances, unless the run's report is given."""
    model_folder = file.path.absolute().parent.parent
    paths = [path for path in file.given_with if path.absolute().parent.parent == model_folder] or [file.path]
    paths = [path for path in paths if path.name == _INSTANCE_REPORT and file.claim(path)]
    run_report = f"{model_folder.name}.{model_folder.parent.name}.json"
    if not paths or any(path.name == run_report for path in file.given_with):
        return []
    outcomes = {
        instance: bool(report["resolved"])
        for path in paths
        for instance, report in (read_records(path).document or {}).items()
    }
    # An instance whose tests could not be run has a log and no report.
    errored = {log.parent.name for log in model_folder.glob("*/run_instance.log")} - {
        path.parent.name for path in model_folder.glob(f"*/{_INSTANCE_REPORT}") if path.stat().st_size
    }
    system = _system(model_folder.name, model_folder, outcomes | dict.fromkeys(sorted(errored), False), errored)
    system.warnings.append(
        f"{model_folder}: has no folder for an instance without a patch, so its score may be too high. "
        f"Give the run's report, {run_report}."
    )
    return [system]


def _name_of(path: Path) -> str:
    """Name a system after its file, or after its submission's folder if the file has the leaderboard's fixed name."""
    if path.name not in ("results.json", "per_instance_details.json"):
        return path.name.partition(".json")[0]
    folder = path.absolute().parent
    return folder.parent.name if folder.name == "results" else folder.name


def _system(name: str, source: Path, outcomes: dict[str, bool], errored: set[str]) -> System:
    if not outcomes:
        raise InputError(f"{source}: lists no instances. Give the report of a run that has finished.")
    return System(
        name=name,
        source=str(source),
        metric="resolved",
        ids=list(outcomes),
        statistics=statistics_of_scores(outcomes.values()),
        records=[{"repo": instance.rpartition("-")[0]} for instance in outcomes],
        errored=[instance in errored for instance in outcomes],
    )
