"""Analyses each task of a run by itself, against its own benchmark in the audit."""

import dataclasses
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from integrity.audit import tables
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.former_names import benchmark_named
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Analysis, Settings
from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.reporting.wording.comparison import sentences
from integrity.scores.join import Side
from integrity.scores.tasks import benchmark_of
from integrity.workflows.compare.execute import analyse
from integrity.workflows.compare.request import Slicing, Sources
from integrity.workflows.compare.systems import Systems, load_by_task

# The lists whose rows each name their benchmark, and which can therefore hold the rows of several.
_LISTS_OF_ROWS = ("scores", "gaps", "comparisons", "rankings", "effects", "twins", "prompts")


class AnalysedTask(NamedTuple):
    """The analysis of one task."""

    analysis: Analysis
    audited_benchmark: str | None
    """The benchmark of the audit by which it was sliced, if any."""


def analyse_tasks(sources: Sources, slicing: Slicing, settings: Settings) -> list[AnalysedTask]:
    """Read the scores, and analyse each of their tasks, or those that --benchmark names."""
    loading = Remarks()
    systems_by_task = load_by_task(sources, loading)
    has_several = len(systems_by_task) > 1
    if slicing.audit:
        benchmarks = _audited_benchmarks(systems_by_task, slicing.audit, slicing.benchmark)
    else:
        benchmarks = dict.fromkeys(_named_tasks(list(systems_by_task), slicing.benchmark))
    if len(benchmarks) > 1:
        _refuse_lists_of_one_task(list(benchmarks), slicing, settings)

    tasks_by_benchmark = Counter(benchmarks.values())
    analysed = []
    for task, benchmark in benchmarks.items():
        systems = systems_by_task[task]
        remarks = Remarks(list(loading.notes), list(loading.warnings))
        own_slicing = dataclasses.replace(slicing, benchmark=benchmark)
        if slicing.audit and benchmark is None:
            remarks.warnings.append("no benchmark of the audit has these items, so none is known to be clean.")
            own_slicing = dataclasses.replace(own_slicing, audit=None, rule=None)
        try:
            analysis = analyse(systems, sources, own_slicing, settings, remarks)
        except InputError as error:
            if not has_several:
                raise
            raise InputError(f"the task {task}: {error}") from None
        if benchmark and tasks_by_benchmark[benchmark] == 1:
            name = benchmark
        else:
            name = task or slicing.benchmark or _logged_task(systems)
        analysed.append(AnalysedTask(_named_and_worded(analysis, name), benchmark))
    return analysed


def combined(analyses: Sequence[Analysis]) -> Analysis:
    """Put several tasks' analyses into one result, in which nothing is computed across them."""
    if len(analyses) == 1:
        return analyses[0]
    rows: dict[str, Any] = {
        name: tuple(row for analysis in analyses for row in getattr(analysis, name))
        for name in (*_LISTS_OF_ROWS, "sentences")
    }
    return Analysis(
        metric=", ".join(dict.fromkeys(analysis.metric for analysis in analyses)),
        settings=analyses[0].settings,
        family_size=sum(analysis.family_size for analysis in analyses),
        notes=_merged_remarks([(analysis.benchmark, analysis.notes) for analysis in analyses]),
        warnings=_merged_remarks([(analysis.benchmark, analysis.warnings) for analysis in analyses]),
        tasks=tuple(analyses),
        **rows,
    )


def _merged_remarks(remarks_of_tasks: Sequence[tuple[str, Sequence[str]]]) -> tuple[str, ...]:
    """Give each remark once, after the names of its benchmarks unless it holds for them all."""
    names_by_remark: dict[str, list[str]] = {}
    for name, remarks in remarks_of_tasks:
        for remark in remarks:
            names_by_remark.setdefault(remark, []).append(name)
    return tuple(
        remark if len(names) == len(remarks_of_tasks) else f"{', '.join(names)}: {remark}"
        for remark, names in names_by_remark.items()
    )


def _named_tasks(tasks: Sequence[str], requested: str | None) -> Sequence[str]:
    if not requested or len(tasks) == 1:
        return tasks
    named = [task for task in tasks if name_key(task) == name_key(requested)]
    if not named:
        raise InputError(f"--benchmark {requested}: the scores have no such task. Choose among {', '.join(tasks)}.")
    return named


def _audited_benchmarks(
    systems_by_task: Mapping[str, Systems], audit: Audit, requested: str | None
) -> dict[str, str | None]:
    """Return the tasks to analyse, each with its benchmark in the audit if that has one."""
    manifest = manifest_of(audit)
    names = [benchmark.name for benchmark in manifest.benchmarks]
    holdings = f"{audit.path}: holds the benchmarks {', '.join(names)}"
    entry = benchmark_named(manifest, requested) if requested else None
    if requested and not entry:
        raise InputError(f"{holdings}. Name the one that was scored with --benchmark.")
    if len(systems_by_task) == 1 and (entry or len(names) == 1):
        return dict.fromkeys(systems_by_task, entry.name if entry else names[0])

    sides = _benchmark_sides(audit)
    benchmarks = {task: _benchmark_of_task(systems, sides) for task, systems in systems_by_task.items()}
    if entry:
        benchmarks = {task: benchmark for task, benchmark in benchmarks.items() if benchmark == entry.name}
    if any(benchmarks.values()):
        return benchmarks
    if len(systems_by_task) == 1:
        raise InputError(f"{holdings}. Name the one that was scored with --benchmark.")
    raise InputError(
        f"{holdings}, and none of the tasks {', '.join(systems_by_task)} has the questions or the name of "
        f"{entry.name if entry else 'one of them'}. Give the scores of one task, and its benchmark with --benchmark."
    )


def _benchmark_sides(audit: Audit) -> dict[str, Side]:
    questions = tables.read(audit.path, "benchmark", ["question"])["question"].to_pylist()
    items = audit.items.select(["benchmark", "id"]).to_pylist()
    texts_by_benchmark: dict[str, dict[str, str]] = {}
    for item, question in zip(items, questions, strict=True):
        texts_by_benchmark.setdefault(item["benchmark"], {})[item["id"]] = question
    return {name: Side(name, list(texts), texts=texts) for name, texts in texts_by_benchmark.items()}


def _benchmark_of_task(systems: Systems, sides: dict[str, Side]) -> str | None:
    """Ask a system whose log has the questions if there is one, since those say more than a name does."""
    with_questions = [system for system in systems.targets if system.texts]
    return benchmark_of((with_questions or systems.targets)[0], sides)


def _refuse_lists_of_one_task(tasks: Sequence[str], slicing: Slicing, settings: Settings) -> None:
    """Refuse a file that lists items by id. Every task may count from 0, so the file would seem to fit them all."""
    has_group_file = settings.group is not None and os.path.isfile(os.path.expanduser(settings.group))
    if slicing.table is not None or has_group_file:
        flag = "--group" if slicing.table is None else "--slices"
        raise InputError(
            f"{flag} lists the items of one task, and the scores are of several ({', '.join(tasks)}). "
            "Choose one with --benchmark."
        )


def _logged_task(systems: Systems) -> str:
    """Return the task that the logs name, or an empty string unless they agree."""
    names = {system.setup.task for system in systems.targets} - {""}
    return names.pop() if len(names) == 1 else ""


def _named_and_worded(analysis: Analysis, benchmark: str) -> Analysis:
    rows: dict[str, Any] = {
        name: tuple(dataclasses.replace(row, benchmark=benchmark) for row in getattr(analysis, name))
        for name in _LISTS_OF_ROWS
    }
    named = dataclasses.replace(analysis, benchmark=benchmark, **rows)
    return dataclasses.replace(named, sentences=tuple(sentences(named)))
