"""`integrity.probe`."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from corpora_adapters.housekeeping import RELEASE_MANIFEST
from integrity.audit.folder import Audit, open_audit
from integrity.audit.probed import Probed, ProbeTest
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.formatting import count, unknown_name_remedy
from integrity.models.language.saved_calls import SavedModel
from integrity.registry.store import Registry
from integrity.workflows.arguments import as_tuple
from integrity.workflows.benchmark_source import load_benchmark
from integrity.workflows.probe import in_audit
from integrity.workflows.probe.declared import declared_shuffle
from integrity.workflows.probe.examine import examine
from integrity.workflows.probe.material import DEFAULT_LIMIT_ITEMS, Material, content_of
from integrity.workflows.probe.references import AUTO, earlier_model

logger = logging.getLogger(__name__)


def probe(
    benchmark: Any,
    model: "str | os.PathLike[str]",
    *,
    endpoint: str | None = None,
    reference: "str | os.PathLike[str] | Sequence[str | os.PathLike[str]]" = (),
    held_out: Any = None,
    test: str | Sequence[str] = (),
    limit: int | None = None,
    audit: "str | os.PathLike[str] | Audit | None" = None,
    split: str | Sequence[str] | None = None,
    subset: str | Sequence[str] | None = None,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
) -> Probed:
    """Test whether a model has seen a benchmark, by asking the model itself.

    The keywords are the flags of `integrity probe`.
    """
    tests = _tests_named(test)
    limit = _checked_limit(limit)
    model_name = _model_name(model, "--model")
    asked_references = [_model_name(name, "--reference") for name in as_tuple(reference)]
    fields = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)
    loaded = load_benchmark(benchmark, fields, Wanted.from_flags(split, subset)).benchmark
    opened_audit = None if audit is None else open_audit(audit)
    if opened_audit:
        in_audit.check_audited(loaded, opened_audit)
    control = None if held_out is None else load_benchmark(held_out, fields, _wanted_of(held_out, subset)).benchmark
    material = Material(loaded, control, limit, declared_shuffle(loaded))
    reference_names, reference_warnings = _reference_names(asked_references, loaded, model_name)
    warnings = (*loaded.warnings, *_held_out_warnings(material), *reference_warnings)
    _introduce(material, warnings)

    probed_model, address = _open_model(model_name, endpoint, material)
    references = [_open_reference(name, probed_model, material) for name in reference_names]
    warnings += tuple(warning for opened in (probed_model, *references) for warning in opened.warnings)
    result = examine(material, probed_model, references, tests)
    result = msgspec.structs.replace(result, endpoint=address, warnings=warnings)
    return in_audit.keep(result, opened_audit) if opened_audit else result


def _wanted_of(held_out: Any, subset: str | Sequence[str] | None) -> Wanted:
    """Choose the same configuration of the held-out items, if they are the private folder of a release."""
    is_of_release = isinstance(held_out, str | os.PathLike) and Path(held_out, RELEASE_MANIFEST).expanduser().is_file()
    return Wanted.from_flags(None, subset if is_of_release else None)


def _tests_named(names: str | Sequence[str]) -> list[ProbeTest]:
    asked = as_tuple(names, split=True)
    for name in asked:
        if name not in list(ProbeTest):
            raise InputError(f"--test {name}: there is no such test. {unknown_name_remedy(name, map(str, ProbeTest))}")
    return [test for test in ProbeTest if test in asked]


def _checked_limit(limit: object) -> int:
    if limit is None:
        return DEFAULT_LIMIT_ITEMS
    if not isinstance(limit, int) or limit < 1:
        raise InputError(f"--limit {limit}: give a number of items, such as 200.")
    return limit


def _model_name(name: object, flag: str) -> str:
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"{flag} {name!r:.60}: give a model's name, or the folder that holds it.")
    return str(os.fspath(name))


def _reference_names(asked: Sequence[str], benchmark: Benchmark, model_name: str) -> tuple[list[str], list[str]]:
    """Put a model in the place of `auto`. Also return a warning if there is none."""
    names = [name for name in asked if name != AUTO]
    warnings = []
    if AUTO in asked:
        if earlier := earlier_model(benchmark, model_name, Registry()):
            logger.info("Reference: %s, which was released before %s was public.", earlier, benchmark.name)
            names.append(earlier)
        else:
            warnings.append(
                f"--reference auto: the registry dates no small other model before {benchmark.name}, so none is used. "
                "Name a model that cannot have seen it."
            )
    return list(dict.fromkeys(names)), warnings


def _held_out_warnings(material: Material) -> list[str]:
    if material.held_out is None:
        return []
    warnings = list(material.held_out.warnings)
    if published := material.published_held_out_items:
        warnings.append(
            f"--held-out: the benchmark has {published:,} of its {count(len(material.held_out.items), 'item')} too, "
            "and those are no control. Check that the others were never published."
        )
    return warnings


def _introduce(material: Material, warnings: Sequence[str]) -> None:
    benchmark = material.benchmark
    logger.info("Fields: %s", ", ".join(f"{part} = {column}" for part, column in benchmark.fields.items()))
    for warning in warnings:
        logger.warning(warning)
    if repeated := len(benchmark.items) - len(material.all_items):
        logger.info("Left out %s: a copy of another, or without a question.", count(repeated, "item"))
    if len(material.all_items) > material.limit:
        sampled, distinct = count(len(material.items), "item"), f"{len(material.all_items):,}"
        logger.info("Probing %s of %s, drawn at random. --limit sets how many.", sampled, distinct)


def _open_model(name: str, endpoint: str | None, material: Material) -> tuple[SavedModel, str | None]:
    """Open the model, and give the address of its endpoint without any secret, if it has one."""
    if endpoint is None:
        return _local_model(name, "--model", material), None
    from integrity.models.language.endpoint import EndpointModel

    served = EndpointModel(name, endpoint)
    return SavedModel(served), served.address


def _open_reference(name: str, probed: SavedModel, material: Material) -> SavedModel:
    reference = _local_model(name, "--reference", material)
    if reference.weights == probed.weights:
        raise InputError(f"--reference {name}: is the model that is probed. Name one that has not seen the benchmark.")
    return reference


def _local_model(name: str, flag: str, material: Material) -> SavedModel:
    from integrity.models.language.local import LocalModel

    model = LocalModel(name, flag)
    for warning in model.warnings:
        logger.warning(warning)
    model.require_readable([" ".join(content_of(item)) for item in material.items])
    return SavedModel(model)
