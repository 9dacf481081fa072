"""Loads the benchmark that a user means, whether by a path, by records in memory or by a name of the catalogue."""

import logging
import os
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.benchmark.load import SelectedBenchmark, load, load_selected
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.extras import needs_extra
from integrity.registry.catalogue import entries

logger = logging.getLogger(__name__)

# Anything with a slash or a dot before the @ is a path, so that a mistyped path never causes a download.
_NAME = re.compile(r"(?P<name>\w[\w+-]*)(@(?P<revision>\S+))?")


@dataclass(frozen=True)
class CatalogueName:
    """A name that is looked up in the catalogue even if a file has it too, with a branch, tag or commit."""

    name: str
    revision: str | None = None


def load_benchmark(source: Any, asked: Fields, wanted: Wanted) -> SelectedBenchmark:
    """Load the split and subset that are wanted, or else those that people score."""
    named = _catalogue_name(source)
    if named is None:
        explain_path_like_a_name(source)
        return load_selected(source, asked, wanted)
    task = entries.find_task(named.name)
    if task is None:
        raise _unknown_name(named.name, may_be_path=isinstance(source, str))
    with needs_extra("hub", f"{named.name}, as a benchmark of the catalogue,"):
        import huggingface_hub  # noqa: F401
    from integrity.registry.catalogue.load import load_task

    return load_task(task, named.revision, asked, wanted)


def load_whole(source: Any, asked: Fields) -> Benchmark:
    """Load for a command that has no --split: all of a file or of records, or what a name stands for."""
    if _catalogue_name(source):
        return load_benchmark(source, asked, Wanted()).benchmark
    explain_path_like_a_name(source)
    return load(source, asked)


def are_names(source: Any) -> bool:
    """Say whether a collection lists benchmarks, as ["gsm8k", "mmlu"] does, and is no list of one-word questions.

    One mistyped name must not turn the others into questions, since the scan would then find nothing.
    """
    if not isinstance(source, list | tuple | Set) or not source:
        return False
    if not all(isinstance(each, os.PathLike) or (isinstance(each, str) and " " not in each) for each in source):
        return False
    names = [named.name for named in map(_catalogue_name, source) if named]
    known = [name for name in names if entries.find_task(name) or entries.group_members(name)]
    return bool(known) and 2 * len(known) >= len(names)


def with_groups_expanded(sources: Sequence[Any]) -> list[Any]:
    """Put the benchmarks of a group such as ai2_arc in place of its name."""
    expanded = []
    for source in sources:
        named = _catalogue_name(source)
        if named and (members := entries.group_members(named.name)):
            expanded += [CatalogueName(member, named.revision) for member in members]
        else:
            expanded.append(source)
    return expanded


def _catalogue_name(source: Any) -> CatalogueName | None:
    """Read a source as NAME or NAME@REVISION. The result is None for records, and for a path that exists."""
    if isinstance(source, CatalogueName):
        return source
    named = _NAME.fullmatch(source) if isinstance(source, str) else None
    if named is None or os.path.lexists(source):
        return None
    return CatalogueName(named["name"], named["revision"])


def explain_path_like_a_name(source: Any) -> None:
    """Say that a path has won over a name, and refuse a repository's id with the names that stand for it."""
    if not isinstance(source, str):
        return
    if os.path.lexists(source):
        if _NAME.fullmatch(source) and entries.find_task(source):
            logger.info("%s: reading the file or folder of that name, and not the catalogue's benchmark.", source)
    elif names := [entry.id for entry in entries.entries() if entry.repository.lower() == source.lower()]:
        raise InputError(f"{source}: no such file. For that data set of the Hub, give the name {' or '.join(names)}.")


def _unknown_name(name: str, *, may_be_path: bool) -> InputError:
    if members := entries.group_members(name):
        return InputError(f"{name}: is a group of benchmarks. Name those that you want of {', '.join(members)}.")
    if may_be_path:
        fact = f"{name}: no such file, and no benchmark of that name in the catalogue."
        remedy = "Check the path, or search the names with `integrity registry TEXT`."
    else:
        fact = f"the catalogue has no benchmark called {name}."
        remedy = "Give its `path`, or search the names with `integrity registry TEXT`."
    nearest = entries.nearest_names(name)
    question = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return InputError(f"{fact}{question} {remedy}")
