"""Turns the name of a model or a benchmark into the dates that a cutoff verdict compares."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from integrity import dates
from integrity.dates import Period
from integrity.errors import InputError
from integrity.registry.entries import Benchmark, Model
from integrity.registry.names import Names
from integrity.registry.store import Registry


class Snapshot(NamedTuple):
    """One model that a name has meant."""

    model: Model
    alias: str | None
    """The moving alias that led to the model, if the name was one."""


@dataclasses.dataclass(frozen=True)
class Publication:
    """When the material that a benchmark is made of became public."""

    name: str
    period: Period | None = None
    source: str = ""
    basis: str = ""
    """The kind of source that gives the date."""
    origin: str = ""
    """The older benchmark whose date this is, if it is not this benchmark's."""
    undated: tuple[str, ...] = ()
    """Older material that it draws on, whose dates are not known."""
    rolling: bool = False
    notes: str = ""


def snapshots(name: str, registry: Registry, *, date_flags: str = "") -> list[Snapshot]:
    """List the models that a name has meant: one, unless it is a moving alias. An unknown name is an error.

    The error advises the `date_flags`, if the command has flags that give a model's dates.
    """
    if model := registry.models.served(name):
        return [Snapshot(model, alias=None)]
    alias = registry.moving_aliases.served(name)
    if alias is None:
        raise unknown_name("model", name, [registry.models, registry.moving_aliases], date_flags)
    targets = [model for model in map(registry.models.exact, alias.known_targets) if model]
    if not targets:
        targets = [Model(id=alias.id, notes="a moving alias with no known snapshot")]
    return [Snapshot(model, alias.id) for model in targets]


def unknown_name(kind: str, name: str, searched: Sequence[Names[Any]], date_flags: str) -> InputError:
    """Make the error for a name that the registry lacks, with the entries that may have been meant."""
    suggestions = [suggestion for names in searched for suggestion in names.suggestions(name)]
    hint = f" Did you mean {', '.join(suggestions)}?" if suggestions else ""
    by_flags = f" give its dates with {date_flags}," if date_flags else ""
    example = f': [models.{json.dumps(name)}] and below it release_date = "YYYY-MM-DD"' if kind == "model" else ""
    return InputError(
        f"unknown {kind} {name!r}.{hint} Search with `integrity registry TEXT`,{by_flags} "
        f"or add it in a --registry file{example}."
    )


def publication_named(name: str, registry: Registry) -> Publication:
    """Date a benchmark, or one of its subtasks, by name. An unknown name gives a publication without a period."""
    benchmark = registry.benchmarks.task(name)
    if benchmark is None:
        return Publication(name)
    publication = publication_of(benchmark, registry)
    if registry.benchmarks.exact(name):
        return publication
    notes = [f"{name} was taken as a subtask of {benchmark.id}", publication.notes]
    return dataclasses.replace(publication, notes="; ".join(filter(None, notes)))


def publication_of(benchmark: Benchmark, registry: Registry) -> Publication:
    """Date a benchmark. A derived one is as old as the oldest thing that it was made from."""
    lineage, undated = _lineage(benchmark, registry)
    # The furthest ancestor comes first, so that it gets the credit for a date that its descendants repeat.
    dated = [
        (dates.parse(date), member)
        for member in reversed(lineage)
        for date in (member.first_public, member.material_public_since)
        if date
    ]
    if not dated:
        return Publication(benchmark.id)
    earliest, oldest = min(dated, key=lambda dated_member: dated_member[0].first)
    surely_public_by = min(period.last for period, _ in dated)
    is_inherited = oldest.first_public != benchmark.first_public
    return Publication(
        name=benchmark.id,
        period=Period(earliest.first, surely_public_by),
        source=oldest.source,
        basis=oldest.evidence,
        origin=oldest.id if is_inherited else "",
        undated=undated,
        rolling=benchmark.rolling == "yes",
        notes=oldest.notes,
    )


def _lineage(benchmark: Benchmark, registry: Registry) -> tuple[list[Benchmark], tuple[str, ...]]:
    """List the benchmark and all that it derives from, nearest first, and name the sources that have no entry."""
    lineage = [benchmark]
    unknown_sources = []
    for member in lineage:  # Parents are appended as they are met, so the loop reaches them too.
        for name in member.derived_from:
            parent = registry.benchmarks.exact(name)
            if parent is None:
                unknown_sources.append(name)
            elif parent not in lineage:
                lineage.append(parent)
    return lineage, tuple(dict.fromkeys(unknown_sources))
