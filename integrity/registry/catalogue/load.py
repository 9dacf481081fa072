"""Loads a benchmark of the catalogue: finds its commit, fetches the files of its split, and reads them."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

from corpora_adapters.remote.hub_layouts import CONVERTED_BRANCH
from integrity.benchmark.assemble import assemble
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import BenchmarkFile, Origin
from integrity.benchmark.load import SelectedBenchmark
from integrity.benchmark.selection import Wanted, account, subsets
from integrity.benchmark.selection.choice import EVERY_SPLIT, named_splits
from integrity.benchmark.selection.configuration import Configuration
from integrity.benchmark.selection.names import telling_stems
from integrity.benchmark.selection.repository import Repository
from integrity.benchmark.selection.select import NotOfferedError, select_from_repository
from integrity.benchmark.selection.taken import missing_shards
from integrity.errors import InputError
from integrity.formatting import count
from integrity.registry.catalogue import hub
from integrity.registry.catalogue.entries import Task
from integrity.registry.catalogue.fields import checked_fields
from integrity.registry.catalogue.layout import configurations_of

logger = logging.getLogger(__name__)


def load_task(task: Task, revision: str | None, asked: Fields, wanted: Wanted) -> SelectedBenchmark:
    """Load what a name stands for. The user's revision, fields, split and subsets win over the catalogue's."""
    entry = task.entry
    name = entry.id if task.is_part else task.name
    try:
        snapshot, offered = _locate(task, revision, has_subsets=bool(wanted.subset or _named_subsets(task)))
        configurations = _with_split(_chosen_subsets(offered, task, wanted), task, wanted)
        paths = sorted({file for configuration in configurations for file in configuration.files})
        logger.info("%s: %s of %s@%s.", name, count(len(paths), "file"), entry.repository, snapshot.commit)
        hub.download(snapshot, [path.relative_to(snapshot.folder).as_posix() for path in paths])
    except NotOfferedError:
        raise
    except InputError as error:
        raise InputError(f"{task.name}: {error}") from None

    # The files are those of the wanted split, so all of their rows count, whatever a column called `split` says.
    selection = select_from_repository(Repository(configurations), name, Wanted(EVERY_SPLIT), asked)
    splits = list(dict.fromkeys(split for configuration in configurations for split in configuration.splits))
    reason = f"{account.some_of(splits)}, as {'was asked' if wanted.split else 'the catalogue says'}"
    files = _with_stems(selection.files, configurations, snapshot.folder)
    if lacking := missing_shards(files):
        raise InputError(f"{task.name}: {lacking[0]} {snapshot.caveat}".strip())
    fields, warnings = checked_fields(entry, files, asked)
    if snapshot.caveat:
        warnings.append(snapshot.caveat)
    if task.is_part:
        warnings.append(f"lm-eval's {task.name} scores only some of these items, and all of them were taken.")
    warnings = [*selection.warnings, *(f"{name}: {warning}" for warning in warnings)]
    benchmark = assemble(name, str(snapshot.folder), files, fields, warnings)
    origin = Origin(benchmark=entry.id, task=task.name, repository=entry.repository, revision=snapshot.commit)
    return SelectedBenchmark(
        benchmark=dataclasses.replace(benchmark, origin=origin),
        selection=dataclasses.replace(
            selection, files=files, splits=splits, split_reason=reason, is_by_column=False, notes=[]
        ),
        former_name=name,
        former_id_prefixes=[],
    )


def _locate(task: Task, revision: str | None, *, has_subsets: bool) -> tuple[hub.Snapshot, list[Configuration]]:
    """Find the commit to read. For a repository with a loading script, it is that of the conversion to Parquet."""
    repository = task.entry.repository
    snapshot = hub.list_snapshot(repository, revision) if revision else _usual_snapshot(task)
    if configurations := configurations_of(snapshot, has_subsets=has_subsets):
        return snapshot, configurations
    fact = f"{repository} makes its data with a loading script, which is never run"
    if revision not in (None, hub.DEFAULT_BRANCH):
        raise InputError(f"{fact}. Leave out the revision, or name a commit of its branch {CONVERTED_BRANCH}.")
    try:
        converted = hub.list_snapshot(repository, CONVERTED_BRANCH, as_last_seen=not revision)
        if configurations := configurations_of(converted, has_subsets=has_subsets):
            return converted, configurations
    except hub.NoSuchRevisionError:
        pass
    raise InputError(f"{fact}, and the Hub has no conversion to Parquet. Give the path of a copy in place of the name.")


def _usual_snapshot(task: Task) -> hub.Snapshot:
    """List the catalogue's commit. Without one, the default branch stays at the commit of its first use."""
    entry = task.entry
    if not entry.revision:
        return hub.list_snapshot(entry.repository, hub.DEFAULT_BRANCH, as_last_seen=True)
    try:
        return hub.list_snapshot(entry.repository, entry.revision)
    except (hub.UnreachableError, hub.NoSuchRevisionError):
        # The repository's history was rewritten, or the cache has only what another program fetched.
        snapshot = hub.list_snapshot(entry.repository, hub.DEFAULT_BRANCH, as_last_seen=True)
    caveat = f"the catalogue's commit {entry.revision} is not to be had, so {snapshot.commit} was taken in its place."
    return hub.Snapshot(snapshot.repository, snapshot.commit, snapshot.files, f"{caveat} {snapshot.caveat}".strip())


def _named_subsets(task: Task) -> list[str]:
    return [name for name in task.subsets if name != "default"]


def _chosen_subsets(offered: list[Configuration], task: Task, wanted: Wanted) -> list[Configuration]:
    names = wanted.subsets or _named_subsets(task)
    if not names:
        return [configuration for configuration in offered if configuration.is_default] or offered
    chosen = []
    for name in names:
        matching = subsets.named_subset(offered, name)
        if not matching:
            raise _not_offered(task, "subset", name, subsets.subset_names(offered), is_asked=bool(wanted.subset))
        chosen += [each for each in matching if each not in chosen]
    return chosen


def _with_split(configurations: Sequence[Configuration], task: Task, wanted: Wanted) -> list[Configuration]:
    """Keep only the wanted split of each configuration, so that no other is fetched. Each must have it, whole."""
    split = wanted.split or task.split
    narrowed = []
    for configuration in configurations:
        names = named_splits(list(configuration.splits), split)
        if not names:
            raise _not_offered(task, "split", split, list(configuration.splits), is_asked=bool(wanted.split))
        for name in names:
            if name in configuration.missing:
                raise InputError(configuration.missing[name])
        narrowed.append(dataclasses.replace(configuration, splits={name: configuration.splits[name] for name in names}))
    return narrowed


def _not_offered(task: Task, flag: str, name: str, offered: Sequence[str], *, is_asked: bool) -> InputError:
    if is_asked:
        return NotOfferedError(task.name, flag, name, offered)
    return InputError(
        f"{task.entry.repository} has no {flag} {name!r}, which the catalogue names. "
        f"It has {account.some_of(filter(None, offered)) or 'none'}. Choose with --{flag}, or give the path of a copy."
    )


def _with_stems(
    files: Sequence[BenchmarkFile], configurations: Sequence[Configuration], folder: Path
) -> list[BenchmarkFile]:
    """Name each file after its subset or split if that tells them apart, so that ids do not hold shards' names."""
    names = {
        str(path): configuration.name if len(configurations) > 1 else split
        for configuration in configurations
        for split, paths in configuration.splits.items()
        for path in paths
    }
    stems = [names[file.path or ""] for file in files]
    if len(set(stems)) < len(stems):
        stems = telling_stems([Path(file.path or "") for file in files], folder)
    return [dataclasses.replace(file, stem=stem) for file, stem in zip(files, stems, strict=True)]
