"""The catalogue's entries, and the names by which they are found. scripts/catalogue/generate.py writes its data."""

import difflib
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from integrity.registry.names import registry_key
from integrity.registry.store import PACKAGED_FOLDER

CATALOGUE_FILE = PACKAGED_FOLDER / "catalogue.jsonl"
GROUPS_FILE = PACKAGED_FOLDER / "catalogue_groups.json"
_MOST_SUGGESTIONS = 3
_LEAST_SIMILARITY = 0.75


class Scope(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one of lm-eval's tasks scores of a benchmark. What is empty is the same as for the whole benchmark."""

    subsets: tuple[str, ...] = ()
    split: str = ""
    is_part: bool = False
    """Whether the task's code keeps only some of those rows, as mmlu_pro_law does."""


class CatalogueEntry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A benchmark on the Hub. An empty field is one that the source does not give."""

    id: str
    aliases: tuple[str, ...] = ()
    repository: str
    revision: str = ""
    subsets: tuple[str, ...] = ()
    split: str
    question: str = ""
    answer: str = ""
    choices: tuple[str, ...] = ()
    context: str = ""
    source: str
    revision_source: str = ""
    tasks: dict[str, Scope] = {}
    """lm-eval's tasks by name. In a name, {subset} stands for each of `subsets`, and {part} for each of `parts`."""
    parts: tuple[str, ...] = ()


class Task(NamedTuple):
    """One name that the catalogue knows, and what it stands for."""

    name: str
    entry: CatalogueEntry
    subsets: tuple[str, ...]
    split: str
    is_part: bool = False


@functools.cache
def entries() -> list[CatalogueEntry]:
    return msgspec.json.Decoder(CatalogueEntry).decode_lines(CATALOGUE_FILE.read_bytes())


def tasks_of(entry: CatalogueEntry) -> Iterator[Task]:
    """Yield a task for each of an entry's names. Where two have one name, the later is the one that counts."""
    for pattern, scope in sorted(entry.tasks.items(), key=lambda named: "{" not in named[0]):
        is_family = "{subset}" in pattern
        subsets = entry.subsets if is_family else ("",)
        for subset, part in itertools.product(subsets, entry.parts if "{part}" in pattern else ("",)):
            name = pattern.format(subset=subset.lower(), part=part)
            scored = (subset,) if is_family else scope.subsets or entry.subsets
            yield Task(name, entry, scored, scope.split or entry.split, scope.is_part)
    for name in (*entry.aliases, entry.id):
        yield Task(name, entry, entry.subsets, entry.split)


def find_task(name: str) -> Task | None:
    """Find a benchmark or one of lm-eval's tasks, in any letter case and with any separators.

    The separators' places count where they tell two names apart, as with m_mmlu and mmmlu.
    """
    return _tasks_by_spelling().get(_spelling(name)) or _tasks_by_key().get(registry_key(name))


def group_members(name: str) -> list[str]:
    """List the benchmarks of a group such as glue, which is no benchmark itself. Any other name has none."""
    groups = msgspec.json.decode(GROUPS_FILE.read_bytes(), type=dict[str, list[str]])
    return next((members for group, members in groups.items() if registry_key(group) == registry_key(name)), [])


def nearest_names(name: str) -> list[str]:
    """List the few known names that are spelt most like this one, or else the benchmarks whose names contain it."""
    tasks = _tasks_by_key()
    keys = difflib.get_close_matches(registry_key(name), tasks, n=_MOST_SUGGESTIONS, cutoff=_LEAST_SIMILARITY)
    return [tasks[key].name for key in keys] or [entry.id for entry in search(name)[:_MOST_SUGGESTIONS]]


def search(text: str) -> list[CatalogueEntry]:
    """List the entries whose id, alias or repository contains the text, or that have a task of that name."""
    wanted = registry_key(text)
    named = {task.entry.id for task in map(find_task, [text, *group_members(text)]) if task}
    return [
        entry
        for entry in entries()
        if entry.id in named
        or any(wanted in registry_key(name) for name in (entry.id, *entry.aliases, entry.repository))
    ]


def _spelling(name: str) -> str:
    return name.lower().replace("-", "_")


@functools.cache
def _tasks_by_spelling() -> dict[str, Task]:
    return {_spelling(task.name): task for entry in entries() for task in tasks_of(entry)}


@functools.cache
def _tasks_by_key() -> dict[str, Task]:
    return {registry_key(name): task for name, task in _tasks_by_spelling().items()}
