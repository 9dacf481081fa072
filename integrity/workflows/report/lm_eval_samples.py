"""Lists the clean items as lm-eval's `--samples` takes them: for each task, positions in its split, from 0.

Three facts of lm-eval 0.4.13 (evaluator.py and api/task.py) shape the list. A task that is absent from it, or whose
list is empty, is scored whole. A position beyond the split stops the run. The positions must ascend, or the logged
`doc_id`s are wrong.
"""

import itertools
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import BenchmarkEntry, item_rows
from integrity.audit.verdicts import Verdict
from integrity.benchmark.selection.account import some_of
from integrity.errors import InputError
from integrity.formatting import count
from integrity.reporting.wording import hosted
from integrity.workflows.clean.leaks import benchmarks_named
from integrity.workflows.report.lm_eval_tasks import (
    SUBJECT_MARK,
    Division,
    ScannedItem,
    divide_among_tasks,
    has_several_files,
)

logger = logging.getLogger(__name__)

POSITION_THAT_STOPS = 999_999_999
"""It stands for a task of which nothing may be scored, since an empty list would mean everything."""
_MISSING_SHARDS = re.compile(r"has only \d+ of its \d+ shards")  # An audit records this only as a warning.
_SHARD = re.compile(r"(?P<series>.*)-(?P<number>\d+)-of-(?P<total>\d+)")


def clean_positions(audit: Audit, tasks: str | Sequence[str] | None) -> dict[str, list[int]]:
    """Return each task's clean positions. `tasks` are written TASK or BENCHMARK=TASK, and choose the benchmarks."""
    manifest = manifest_of(audit)
    if not audit.complete:
        raise InputError(
            f"{audit.path}: the scan is incomplete, so no item is known to be clean. Mend that, and scan again."
        )
    if gap := next((warning for warning in manifest.warnings if _MISSING_SHARDS.search(warning)), None):
        raise InputError(f"{gap} Positions can be counted only in one whole split.")
    names = _task_names(audit, tasks)
    columns = audit.items.select(["row", "subject", "verdict"]).to_pylist()
    items = [ScannedItem(item["row"], item["subject"] or "", item["verdict"] == Verdict.CLEAN) for item in columns]
    samples: dict[str, list[int]] = {}
    owners: dict[str, str] = {}
    warnings = [hosted.limits([index.name for index in manifest.hosted])] if manifest.hosted else []
    for benchmark, rows in zip(manifest.benchmarks, item_rows(manifest), strict=True):
        if benchmark.name not in names:
            continue
        its_samples, its_warnings = _of_benchmark(benchmark, items[rows.start : rows.stop], names[benchmark.name])
        for task in its_samples:
            if owners.setdefault(task, benchmark.name) != benchmark.name:
                raise InputError(
                    f"Both {owners[task]} and {benchmark.name} would be the task {task}. "
                    "Choose one with --task BENCHMARK=TASK."
                )
        samples |= its_samples
        warnings += [f"{benchmark.name}: {warning}" for warning in its_warnings]
    if not any(samples.values()):
        raise InputError(" ".join([f"{audit.path}: has no clean positions to give lm-eval.", *warnings]))
    if empty := [task for task, positions in samples.items() if not positions]:
        warnings.append(
            f"Leave {some_of(empty)} out of --tasks. lm-eval takes an empty list for all items, "
            f"so each has the position {POSITION_THAT_STOPS}, at which it stops."
        )
    for warning in warnings:
        logger.warning(warning)
    return {task: positions or [POSITION_THAT_STOPS] for task, positions in samples.items()}


def _task_names(audit: Audit, tasks: str | Sequence[str] | None) -> dict[str, str | None]:
    """Return the benchmarks that are wanted, each with the name that the user gave its task, if any."""
    if not tasks:
        return dict.fromkeys(audit.benchmarks)
    names: dict[str, str | None] = {}
    for given in [tasks] if isinstance(tasks, str) else tasks:
        benchmark, _, task = given.rpartition("=")
        chosen = benchmarks_named(audit, benchmark or (task if task in audit.benchmarks else None))
        if len(chosen) > 1 or not task or chosen[0] in names:
            raise InputError(
                f"--task {given!r}: write it as BENCHMARK=TASK, once for each benchmark that you want. "
                f"The audit's benchmarks are {', '.join(audit.benchmarks)}."
            )
        names[chosen[0]] = task
    return names


def _of_benchmark(
    benchmark: BenchmarkEntry, items: list[ScannedItem], name: str | None
) -> tuple[dict[str, list[int]], list[str]]:
    """Return the positions for one benchmark's tasks, and warnings. A task that must not be run has no position."""
    division = divide_among_tasks(
        benchmark, items, name or (benchmark.origin.task if benchmark.origin else benchmark.name)
    )
    is_in_files = has_several_files(items)
    samples: dict[str, list[int]] = {}
    warnings = []
    for task, its_items in division.items_by_task.items():
        obstacle = _obstacle(benchmark, its_items, is_in_files=is_in_files)
        samples[task] = [] if obstacle else _positions(its_items, is_in_files=is_in_files)
        if not samples[task]:
            warnings.append(obstacle or "a task has no clean item.")
    if any(samples.values()):
        warnings += _doubts(benchmark, division, is_named=name is not None)
    if not samples:
        samples = {task: [] for task in division.other_tasks}
        warnings.append(
            f"which of its items lm-eval's {some_of(division.other_tasks)} score, and in what order, cannot be told "
            "from what was scanned. Scan the task by its name, or use `integrity compare --audit` on a whole run."
        )
    elif division.other_tasks:
        warnings.append(f"no list is given for {some_of(division.other_tasks)}, which lm-eval would score whole.")
    return samples, list(dict.fromkeys(warnings))


def _obstacle(benchmark: BenchmarkEntry, items: Sequence[ScannedItem], *, is_in_files: bool) -> str | None:
    """Say why the positions of a task's items are not known, if they are not."""
    if (shard := _SHARD.match(Path(benchmark.path or "").name)) and int(shard["total"]) > 1:
        return "it is one shard, and not one whole split. Scan the folder that has them all."
    files = list(dict.fromkeys(item.subject for item in items)) if is_in_files else []
    if (len(files) > 1 or any(map(_SHARD.match, files))) and not _is_whole_series(files):
        return (
            f"its files ({some_of(files)}) are not the shards of one whole split, so their order is not known. "
            f"If each is a task, name those as in --task '{benchmark.name}={benchmark.name}_{SUBJECT_MARK}'."
        )
    if benchmark.origin:  # Its records are the very rows that lm-eval loads.
        return None
    if len(_records(items, is_in_files=is_in_files)) < len(items):
        return "a record holds several items, and a task may count either. Scan the benchmark by its name."
    if not files and "+" in (benchmark.split or ""):
        return "several splits were scanned as one. Scan the one that the task scores, with --split."
    return None


def _is_whole_series(files: Sequence[str]) -> bool:
    shards = [_SHARD.match(file) for file in files]
    first_series = shards[0]["series"] if shards[0] else None
    return all(
        shard and (shard["series"], int(shard["number"]), int(shard["total"])) == (first_series, number, len(files))
        for number, shard in enumerate(shards)
    )


def _records(items: Sequence[ScannedItem], *, is_in_files: bool) -> list[list[ScannedItem]]:
    by_record = itertools.groupby(items, lambda item: (item.subject if is_in_files else "", item.row))
    return [list(its_items) for _, its_items in by_record]


def _positions(items: Sequence[ScannedItem], *, is_in_files: bool) -> list[int]:
    """Count the records through a task's shards, and keep those whose items are all clean."""
    records = _records(items, is_in_files=is_in_files)
    return [position for position, record in enumerate(records) if all(item.is_clean for item in record)]


def _doubts(benchmark: BenchmarkEntry, division: Division, *, is_named: bool) -> list[str]:
    doubts = []
    if not benchmark.origin:
        task = min(division.items_by_task, key=len)
        items = division.items_by_task[task]
        doubts.append(
            "the positions are those of your copy, and hold only if lm-eval has the same rows in the same order. "
            f"Check at least that its results give {count(len(items), 'original sample')} for {task}."
        )
    if not division.is_catalogued and not is_named:
        doubts.append(
            "the catalogue has no task of that name, and under any other name lm-eval would score every item. "
            f"Give the task's name with --task {benchmark.name}=TASK."
        )
    return doubts
