"""`integrity.cutoff`."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from integrity.errors import InputError
from integrity.registry.lookup import Publication, publication_named, snapshots, unknown_name
from integrity.registry.store import Registry
from integrity.registry.verdict import Cutoff, compare_dates
from integrity.workflows.arguments import as_tuple

if TYPE_CHECKING:
    from integrity.workflows.cutoff.dated_items import DatedItems

logger = logging.getLogger(__name__)

_SOURCE_OF_GIVEN_DATES = "given by the user"


def cutoff(
    benchmark: Any,
    model: str | Sequence[str],
    *,
    output: "str | os.PathLike[str] | None" = None,
    date_column: str | None = None,
    id: str | None = None,
    cutoff: Any = None,
    released: Any = None,
    published: Any = None,
    registry: Any = (),
) -> tuple[Cutoff, ...]:
    """Say, for each benchmark and model, whether the model could have seen the benchmark.

    `benchmark` is a name, a file, records with a date each, or a list of names and files. For dated items, `output`
    receives the slice file that `compare` takes. The other arguments are the flags of `integrity cutoff`.
    """
    known = Registry(as_tuple(registry))
    model_names = as_tuple(model, split=True)
    if not model_names:
        raise InputError("name a model with --model. `integrity registry` lists those that are known.")
    sources, more_model_names = _benchmarks_and_models(benchmark, known)
    model_names += more_model_names
    if cutoff or released:
        _set_model_dates(known, model_names, cutoff, released)
    date_flags = "--released and --cutoff"
    models = [snapshot for name in model_names for snapshot in snapshots(name, known, date_flags=date_flags)]
    if not sources or (len(sources) > 1 and (output or published)):
        raise InputError("give one benchmark with -o or --published, and at least one without.")

    results: list[Cutoff] = []
    for source in sources:
        name, dated_items = _open(source, date_column, id)
        if dated_items and not published:
            results += [dated_items.compare_with(snapshot, known) for snapshot in models]
            if output:
                dated_items.write_slices(Path(output).expanduser(), [snapshot.model for snapshot in models])
                logger.info("Wrote %s, for `integrity compare --slices`.", output)
            continue
        publication = _publication(name, published, known)
        if output:
            raise InputError(
                f"{name}: a slice file takes a benchmark file with a date for each item. "
                "Name its column with --date-column."
            )
        path = os.path.expanduser(source) if _is_path(source) else None
        results += [compare_dates(snapshot.model, publication, known, snapshot.alias, path) for snapshot in models]
    return tuple(results)


def _benchmarks_and_models(benchmark: Any, registry: Registry) -> tuple[list[Any], tuple[str, ...]]:
    """List the benchmarks that were given, and take out the names of any models that stand among them.

    `--model` takes one value, so `integrity cutoff gsm8k --model a b` arrives with b as a second benchmark.
    """
    is_list = isinstance(benchmark, list | tuple) and all(isinstance(name, str | os.PathLike) for name in benchmark)
    if not is_list:
        return [benchmark], ()
    model_names = tuple(
        name
        for name in benchmark[1:]
        if isinstance(name, str) and registry.knows_model(name) and not registry.benchmarks.task(name)
    )
    return [source for source in benchmark if source not in model_names], model_names


def _set_model_dates(registry: Registry, model_names: Sequence[str], cutoff: Any, released: Any) -> None:
    """Lay the dates of `--cutoff` and `--released` over the model's entry, or make an entry of them."""
    if len(model_names) > 1:
        raise InputError("--cutoff and --released are one model's dates. For several, write a --registry file.")
    known_model = registry.models.served(model_names[0])
    name = known_model.id if known_model else model_names[0]
    fields = {field: date for field, date in (("training_cutoff", cutoff), ("release_date", released)) if date}
    registry.overlay({"models": {name: fields}}, _SOURCE_OF_GIVEN_DATES)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.exists(os.path.expanduser(source))


def _open(source: Any, date_column: str | None, id_field: str | None) -> "tuple[str, DatedItems | None]":
    """Give the benchmark's name, and its items' dates if it is a file or records that have them."""
    is_bare_name = isinstance(source, str) and not _is_path(source)
    if is_bare_name and not date_column:
        return source, None
    # Reading a benchmark takes slow imports, which a question about names does without.
    from integrity.workflows.cutoff.dated_items import read_dated_items

    return read_dated_items(source, date_column, id_field)


def _publication(name: str, published: Any, registry: Registry) -> Publication:
    """Date a benchmark by its name. `--published` replaces all that the registry knows of its age."""
    if published:
        fields = {"first_public": published, "derived_from": [], "rolling": False, "notes": ""}
        registry.overlay({"benchmarks": {name: fields}}, _SOURCE_OF_GIVEN_DATES)
    if not registry.benchmarks.task(name):
        raise unknown_name("benchmark", name, [registry.benchmarks], "--published")
    return publication_named(name, registry)
