"""Keeps the results of `probe` in an audit.

Each has a file of its own, so that probes may run side by side. They say nothing of the corpus, so they outlast a new
scan, and are shown for as long as the audit has a benchmark with the same items.
"""

from pathlib import Path
from typing import NamedTuple

import msgspec

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.layout import PROBES_PATTERN, probe_path
from integrity.audit.probed import Probed
from integrity.files import write_json


class SavedProbes(NamedTuple):
    """The probes of an audit's benchmarks, in the audit's order and under its names."""

    results: list[Probed]
    unreadable: list[str]
    """The files that are damaged, relative to the audit. One of them may have said `seen`."""


def save(audit: Audit, result: Probed) -> Path:
    """Save a result. It replaces only one of the same tests on the same items, so a narrower probe hides no `seen`."""
    tests = [str(probe.test) for probe in result.probes]
    asked = (result.benchmark_sha256, result.model, result.endpoint, tests, result.items_probed, result.held_out)
    path = probe_path(audit.path, repr(asked))
    write_json(path, result)
    return path


def load(audit: Audit) -> SavedProbes:
    found, unreadable = [], []
    for path in sorted(audit.path.glob(PROBES_PATTERN)):
        try:
            found.append(msgspec.json.decode(path.read_bytes(), type=Probed))
        except (OSError, ValueError):
            unreadable.append(path.relative_to(audit.path).as_posix())
    results = [
        msgspec.structs.replace(result, benchmark=benchmark.name)
        for benchmark in manifest_of(audit).benchmarks
        for result in sorted(found, key=lambda result: (result.model, -result.items_probed))
        if result.benchmark_sha256 == benchmark.sha256
    ]
    return SavedProbes(results, unreadable)
