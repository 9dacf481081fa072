"""Keeps comparisons in an audit: the latest as a whole, and beside it the latest of each benchmark.

Each benchmark has a file of its own, so that runs on different benchmarks may overlap.
"""

import dataclasses
import functools
import json
import math
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.layout import ANALYSIS, analyses_path
from integrity.comparison.results import Analysis
from integrity.files import write_json

SavedAnalysis = dict[str, Any]
"""An analysis as its JSON has it."""

_UNKNOWN_BENCHMARK = ""


def save(audit: Audit, latest: Analysis, by_benchmark: Mapping[str, Sequence[Analysis]]) -> None:
    """Save a run of `compare`, which replaces the comparisons of its own benchmarks only."""
    for benchmark, analyses in _of_format_1(audit).items():
        write_json(analyses_path(audit.path, benchmark), analyses)
    for benchmark, new_analyses in by_benchmark.items():
        write_json(analyses_path(audit.path, benchmark), new_analyses)
    write_json(audit.path / ANALYSIS, latest)


def latest_analysis(audit: Audit) -> SavedAnalysis | None:
    """Return the latest run of `compare`, if there was one."""
    analysis = _read(audit.path / ANALYSIS)
    return analysis if isinstance(analysis, dict) else None


def benchmark_analyses(audit: Audit) -> list[SavedAnalysis]:
    """Return every benchmark's comparisons, in the audit's order."""
    of_format_1 = _of_format_1(audit)

    def of_benchmark(name: str) -> list[SavedAnalysis]:
        return of_format_1.get(name) or _read(analyses_path(audit.path, name)) or []

    found = [of_benchmark(benchmark.name) for benchmark in manifest_of(audit).benchmarks]
    if not all(found):  # Otherwise a comparison of an unknown benchmark has been replaced, whichever that was.
        found.append(of_benchmark(_UNKNOWN_BENCHMARK))
    return [analysis for analyses in found for analysis in analyses]


def decoded(saved: SavedAnalysis) -> Analysis:
    """Turn a saved analysis back into a result. A field that its release lacked gets its default."""
    return msgspec.convert(_with_nan_for_null(saved, Analysis), Analysis)


def _of_format_1(audit: Audit) -> dict[str, list[SavedAnalysis]]:
    """Return by benchmark the single comparison of format 1, which does not name its benchmark."""
    analysis = latest_analysis(audit)
    if analysis is None or "benchmark" in analysis:
        return {}
    benchmarks = manifest_of(audit).benchmarks
    name = benchmarks[0].name if len(benchmarks) == 1 else _UNKNOWN_BENCHMARK
    return {name: [analysis | {"benchmark": name}]}


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def _with_nan_for_null(value: Any, annotation: Any) -> Any:
    """JSON has null for NaN, which must stay None in a field that may be None."""
    if value is None:
        return math.nan if annotation is float else None
    if isinstance(value, list):
        element = next(iter(typing.get_args(annotation)), None)
        return [_with_nan_for_null(inner, element) for inner in value]
    if isinstance(value, dict) and dataclasses.is_dataclass(annotation):
        annotations = _field_types(annotation)
        return {name: _with_nan_for_null(inner, annotations.get(name)) for name, inner in value.items()}
    if isinstance(value, dict) and annotation == dict[str, float]:
        return {key: _with_nan_for_null(inner, float) for key, inner in value.items()}
    return value


_field_types: Callable[[Any], dict[str, Any]] = functools.cache(typing.get_type_hints)
