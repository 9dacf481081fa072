"""Finds the runs in a folder of result logs, and names each one's system and data set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from integrity.benchmark.selection.names import stem_of
from integrity.errors import InputError
from integrity.scores.columns import column_named, columns_of
from integrity.scores.load import load_systems, score_files
from integrity.scores.system import ReadOptions, System

_SEED_IN_NAME = re.compile(r"[-_. ]*seed[-_= ]?(\d+)", re.IGNORECASE)
_DATASET_COLUMNS = ("dataset", "benchmark")


@dataclass(frozen=True)
class LoggedRun:
    """The scores of one system on one data set, as one file holds them."""

    system: str
    dataset: str
    path: Path
    where: dict[str, str]  # The column and value that select its rows, in a table of several data sets.
    seed: int | None  # As the file's name gives it.
    scores: System


def logged_runs(folder: Path, warnings: list[str]) -> Iterator[LoggedRun]:
    """Yield each run in the folder once. A file that cannot be read adds to `warnings` and is left out."""
    # A harness's run is reached both through its results file and through its samples. The first way counts.
    seen_tasks = set()
    for path in score_files(folder):
        try:
            systems = load_systems([path], ReadOptions(reserved=_DATASET_COLUMNS), warnings)
        except InputError as error:
            warnings.append(f"left out {error}")
            continue
        for scores in systems:
            task = (scores.source, scores.name, scores.task or scores.setup.task)
            if task in seen_tasks or (str(path.parent), scores.name, scores.setup.task) in seen_tasks:
                continue
            seen_tasks.add(task)
            seen_tasks.update((scores.source, scores.name, subject) for subject in scores.subjects)
            yield from _runs_of(path, scores)


def _runs_of(path: Path, scores: System) -> Iterator[LoggedRun]:
    """Yield one system's run on each data set in a file."""
    stem = stem_of(path)
    stem_without_seed = _SEED_IN_NAME.sub("", stem)
    if scores.name == stem:  # The file names no system, as in gsm8k/llama-seed0.csv.
        system = stem_without_seed or path.parent.name
        dataset_from_path = path.parent.resolve().name
    else:  # The file names its systems, as in a gsm8k.csv with a column for each.
        system = scores.name
        dataset_from_path = stem_without_seed
    default_dataset = scores.task or scores.setup.task or dataset_from_path or "test"

    seed = None
    dataset_column = None
    if not scores.setup.task:  # It is a plain table, and not a harness's log.
        if seed_match := _SEED_IN_NAME.search(stem):
            seed = int(seed_match[1])
        dataset_column = column_named(columns_of(scores.records), _DATASET_COLUMNS)

    if not dataset_column:
        yield LoggedRun(system=system, dataset=default_dataset, path=path, where={}, seed=seed, scores=scores)
        return
    for value in dict.fromkeys(str(record.get(dataset_column)) for record in scores.records):
        where = {dataset_column: value}
        yield LoggedRun(
            system=system, dataset=value or default_dataset, path=path, where=where, seed=seed, scores=scores
        )
