"""Writes the commands that search a model's open training data for a benchmark."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from integrity.registry.catalogue.entries import find_task, group_members
from integrity.registry.entries import Corpus, Model
from integrity.registry.store import Registry


@dataclass(frozen=True)
class ScanCommand:
    """A command to paste into a shell, and what it does not cover."""

    command: str
    hosted: bool
    """True if it sends phrases of the items to a hosted index, and False if it reads the corpora's files."""
    caveats: tuple[str, ...]


def scan_commands(model: Model, registry: Registry, name: str, path: str | None) -> tuple[ScanCommand, ...]:
    """Give the command for the hosted indexes of a model's corpora, and the one for their files, where there are any.

    `name` is the benchmark's, and stands in the commands if its `path` is not known.
    """
    if model.training_data not in ("open", "partial"):
        return ()
    corpora = [registry.corpora.exact(corpus) or Corpus(id=corpus) for corpus in model.corpora]
    start = ["integrity", "scan", path or name]
    caveats = (
        []
        if path or find_task(name) or group_members(name)
        else [f"put the benchmark's file or folder in place of {name}"]
    )

    if model.hosted_index:
        indexes, unindexed = [model.hosted_index], []
    else:
        indexes = [corpus.hosted_index for corpus in corpora if corpus.hosted_index]
        unindexed = [corpus for corpus in corpora if not corpus.hosted_index]
    commands = []
    if indexes:
        command = shlex.join([*start, *indexes, "--send-items"])
        commands.append(ScanCommand(command, hosted=True, caveats=(*caveats, *_left_out(unindexed))))

    if with_files := [corpus for corpus in corpora if corpus.files]:
        caveats += [f"{corpus.id}: {corpus.files_caveat}" for corpus in with_files if corpus.files_caveat]
        caveats += _left_out([corpus for corpus in corpora if not corpus.files])
        command = shlex.join([*start, *(corpus.files for corpus in with_files)])
        commands.append(ScanCommand(command, hosted=False, caveats=tuple(caveats)))
    return tuple(commands)


def _left_out(corpora: Sequence[Corpus]) -> list[str]:
    return [f"it leaves out {', '.join(corpus.id for corpus in corpora)}"] if corpora else []
