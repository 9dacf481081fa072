"""Counts, for a model card, the documents that a cleaned copy lost, or that one would lose."""

from collections import Counter
from pathlib import Path

import msgspec

from corpora_adapters.housekeeping import CLEAN_MANIFEST
from integrity.audit.folder import Audit
from integrity.errors import InputError
from integrity.formatting import count
from integrity.reporting.model_card import Removal
from integrity.workflows.clean.changes import Action
from integrity.workflows.clean.leaks import count_leaking_documents


class _Match(msgspec.Struct):
    benchmark: str


class _Change(msgspec.Struct):
    action: Action
    matches: list[_Match]


class _Settings(msgspec.Struct):
    include_suspect: bool = False
    benchmarks: list[str] | None = None  # The first release cleaned all, and did not list them.
    tag_fields: list[str] = []


class _CleanManifest(msgspec.Struct):
    """The keys of clean-manifest.json that a model card needs."""

    signature: str
    settings: _Settings
    changes: list[_Change]


def foreseen_removal(audit: Audit) -> Removal:
    """Count what `clean` would remove. An audit cannot know whether that was done, so nothing says that it was."""
    names = list(audit.benchmarks)
    counts = count_leaking_documents(audit, names, include_suspect=False)
    sentence = f"Cleaning would remove {count(counts.documents, 'document')} of those."
    return Removal("Documents to remove", {name: counts.by_benchmark[name] for name in names}, sentence)


def actual_removal(audit: Audit, copy: Path) -> Removal:
    """Count what the copy that `clean` wrote of this audit has lost."""
    manifest = _read_manifest(copy)
    if manifest.signature != audit.signature:
        raise InputError(
            f"{copy}: was cleaned from another audit than {audit.path}, or before a review of it. "
            "Give that audit, or clean this one again."
        )
    documents = Counter(name for change in manifest.changes for name in {match.benchmark for match in change.matches})
    by_benchmark = {name: documents[name] for name in manifest.settings.benchmarks or audit.benchmarks}
    actions = Counter(change.action for change in manifest.changes)
    heading, outcome = "Documents removed", f"Cleaning removed {count(actions[Action.REMOVED], 'document')}"
    if manifest.settings.tag_fields:
        heading, outcome = (
            "Documents marked",
            f"Cleaning removed nothing, and marked {count(actions.total(), 'document')}",
        )
    elif actions[Action.CUT]:
        heading = "Documents removed or cut"
        outcome += f" and cut the matched text out of {actions[Action.CUT]:,}"
    if manifest.settings.include_suspect:
        outcome += ", suspect matches included"
    return Removal(heading, by_benchmark, f"{outcome}.")


def _read_manifest(copy: Path) -> _CleanManifest:
    path = copy if copy.is_file() else copy / CLEAN_MANIFEST
    try:
        return msgspec.json.decode(path.read_bytes(), type=_CleanManifest)
    except (OSError, ValueError, RecursionError):
        raise InputError(
            f"{path}: is missing or damaged. Give --cleaned the folder that `integrity clean -o` wrote."
        ) from None
