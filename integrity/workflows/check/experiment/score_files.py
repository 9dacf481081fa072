"""Reads the score files that a manifest lists for one data set, and splits their rows into runs."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from integrity.comparison.columns import field_of
from integrity.comparison.items import ItemScores, per_item
from integrity.comparison.remarks import Remarks
from integrity.errors import InputError
from integrity.formatting import unknown_name_remedy
from integrity.scores.columns import PROMPT_COLUMNS, column_named, columns_of
from integrity.scores.load import load_systems
from integrity.scores.system import ReadOptions, System
from integrity.scores.values import as_id
from integrity.workflows.check.experiment.run_scores import Run
from integrity.workflows.check.experiment_manifest.schema import RUN_FACTORS, ExperimentManifest, RunSpec

# The names under which a score table may hold each factor.
_FACTOR_COLUMNS = {
    "seed": ("seed", "run", "trial"),
    "prompt": PROMPT_COLUMNS,
    "shots_seed": ("shotsseed", "fewshotseed"),
}


@dataclass(frozen=True)
class ScoreFile:
    """One system's rows in one of the files of a `[[runs]]` table."""

    spec: RunSpec
    position: int  # Its place among that table's `scores`.
    rows: System


def read_score_files(manifest: ExperimentManifest, dataset_name: str, remarks: Remarks) -> list[ScoreFile]:
    """Read every score file of a data set. A file that holds several systems is read only once."""
    dataset = manifest.datasets[dataset_name]
    already_read: dict[tuple[Path, ReadOptions], list[System]] = {}
    files = []
    for number, spec in enumerate(manifest.runs, 1):
        if spec.dataset != dataset_name:
            continue
        wanted = ReadOptions(
            metric=dataset.metric or None,
            filter=dataset.filter or None,
            gold=dataset.gold,
            reserved=tuple(filter(None, (dataset.group, dataset.date_column, *spec.where))),
        )
        for position, path in enumerate(spec.scores):
            if (path, wanted) not in already_read:
                already_read[path, wanted] = load_systems([path], wanted, remarks.warnings)
            rows = _chosen_system(already_read[path, wanted], spec, f"runs[{number}]: {path}")
            files.append(ScoreFile(spec, position, rows))
    return files


def _chosen_system(systems: list[System], spec: RunSpec, where: str) -> System:
    tasks = dict.fromkeys(system.task or system.setup.task for system in systems)
    if spec.task or any(system.task for system in systems):
        task = spec.task or spec.dataset
        if task not in tasks:
            raise InputError(f"{where} has no task {task!r}; choose with `task`. {unknown_name_remedy(task, tasks)}")
        systems = [system for system in systems if task == (system.task or system.setup.task)]
    by_name = {system.name: system for system in systems}
    if len(by_name) == 1 and not spec.name:
        return systems[0]
    name = spec.name or spec.system
    if name not in by_name:
        raise InputError(f"{where} has no system {name!r}; choose with `name`. {unknown_name_remedy(name, by_name)}")
    return by_name[name]


def split_into_runs(
    manifest: ExperimentManifest, file: ScoreFile, remarks: Remarks
) -> Iterator[tuple[Run, ItemScores]]:
    """Yield each run in a file, with its scores reduced to one row an item."""
    spec, rows = file.spec, file.rows
    system = manifest.systems[spec.system]
    setup = dataclasses.replace(
        rows.setup,
        decoding=system.decoding | spec.decoding | rows.setup.decoding,
        shots=system.shots if rows.setup.shots is None else rows.setup.shots,
    )
    row_numbers_by_levels = defaultdict(list)
    for row_number, levels in enumerate(zip(*_levels_by_factor(manifest, file), strict=True)):
        row_numbers_by_levels[levels].append(row_number)

    has_selected_rows = False
    for (seed, prompt, shots_seed), row_numbers in row_numbers_by_levels.items():
        records = [rows.records[number] if rows.records else {} for number in row_numbers]
        if not any(_is_selected(record, spec.where) for record in records):
            continue
        has_selected_rows = True
        run_rows = dataclasses.replace(
            rows,
            ids=[rows.ids[number] for number in row_numbers],
            statistics=rows.statistics[row_numbers],
            records=records,
            prompts=None,
        )
        run = Run(seed=seed, prompt=prompt, shots_seed=shots_seed, setup=setup)
        yield run, per_item(run_rows, list(spec.where.items()), remarks)
    if not has_selected_rows:
        raise InputError(f"{rows.source}: no row of {rows.name} has {spec.where}. Correct the run's `where`.")


def _is_selected(record: dict[str, Any], where: dict[str, str]) -> bool:
    return all(as_id(field_of(record, column)).casefold() == value.casefold() for column, value in where.items())


def _levels_by_factor(manifest: ExperimentManifest, file: ScoreFile) -> Iterator[list[str]]:
    """Yield, for each factor in turn, its level in every row.

    A table's column counts if it varies. Otherwise the manifest comes first, then the column, then a log's settings.
    """
    rows = file.rows
    logged_levels = {
        "seed": rows.setup.seed,
        "prompt": _prompt_name(manifest, rows.setup.prompt),
        "shots_seed": rows.setup.shots_seed,
    }
    # The records in a harness's log are the benchmark's items, whose fields say nothing of the run.
    columns = [] if rows.setup.task else columns_of(rows.records)
    for factor in RUN_FACTORS:
        column = column_named(columns, _FACTOR_COLUMNS[factor])
        levels = [as_id(record.get(column)) for record in rows.records] if column else []
        if factor == "prompt" and not rows.prompts and len(set(levels)) > 1:
            levels = []  # This column holds each item's text, and not the name of a template.
        stated_levels = getattr(file.spec, factor)  # There is one for all files, or one for each.
        if stated_levels and len(set(levels)) < 2:
            levels = [stated_levels[file.position % len(stated_levels)]] * len(rows.ids)
        yield levels or [as_id(logged_levels[factor])] * len(rows.ids)


def _prompt_name(manifest: ExperimentManifest, template: str) -> str:
    """Find the manifest's name for a logged template. One that the manifest lacks goes by its text."""
    for name, prompt in manifest.prompts.items():
        if prompt.text and prompt.text == template.strip():
            return name
    return template
