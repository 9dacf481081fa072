"""`integrity.clean`, which writes the audited corpus again without its contaminated documents, or with them marked."""

import contextlib
import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from corpora_adapters.account import NoText
from corpora_adapters.housekeeping import CLEAN_MANIFEST
from integrity.audit.folder import Audit, manifest_of, open_audit
from integrity.errors import InputError
from integrity.files import as_path, replacing_folder, write_json
from integrity.formatting import count, percent
from integrity.progress import tracked
from integrity.workflows.clean.changes import Action, Change
from integrity.workflows.clean.layout import plan_copy
from integrity.workflows.clean.leaks import Leaks, benchmarks_named, find_leaks, has_lone_solutions
from integrity.workflows.clean.tagging import Tagger
from integrity.workflows.clean.unscanned import unscanned_files
from integrity.workflows.clean.write import ShardWriter

logger = logging.getLogger(__name__)

DEFAULT_MARGIN_CHARACTERS = 200  # As in the filter that was used for GPT-3.
# These two are our own rule of thumb. Losing a tenth of a mix changes it, but a handful of documents is no mix.
_LARGE_SHARE_OF_DOCUMENTS = 0.1
_MIN_DOCUMENTS_IN_LARGE_SHARE = 10


@dataclass(frozen=True)
class Cleaned:
    """A cleaned copy of a corpus. After a dry run, it is what the copy would be."""

    path: Path | None
    """The folder of the copy, or None after a dry run."""
    manifest: Path | None
    """The file that lists each document that was removed, cut or marked, and the items found in it."""
    documents: int
    """The number of documents in the copy."""
    removed: int
    """The number of documents that were removed whole."""
    cut: int
    """The number of documents that lost only their matched spans."""
    warnings: tuple[str, ...]
    tagged: int
    """The number of documents that were marked as contaminated."""
    by_benchmark: dict[str, int]
    """How many documents were removed, cut or marked for each benchmark, most first. One may count for several."""
    by_source: dict[str, int]
    """How many were from each source, most first."""


def clean(
    audit: "str | os.PathLike[str] | Audit",
    output: "str | os.PathLike[str] | None" = None,
    *,
    cut: bool = False,
    margin: int | None = None,
    include_suspect: bool = False,
    benchmark: str | Sequence[str] | None = None,
    tag: bool = False,
    tag_prefix: str | None = None,
    dry_run: bool = False,
) -> Cleaned:
    """Write the audited corpus to the new folder `output`, without its contaminated documents.

    With `cut`, only the matched spans go, with `margin` characters on either side (200 by default). With
    `include_suspect`, suspect matches go too, among them a solution without its question. A passage alone always
    stays. With `benchmark`, one name or several, only their leaks go. The folder appears only once it is whole.

    With `tag`, nothing goes. Each document gains the fields `contaminated` and `contaminated_by`, whose names start
    with `tag_prefix` if that is given. With `dry_run`, nothing is written and `output` is not needed.
    """
    audit = open_audit(audit)
    output = None if output is None else as_path(output, "output")
    if output is None and not dry_run:
        raise InputError("Give a new folder for the copy with -o, or give --dry-run to see only what would go.")
    _check_options(cut=cut, margin=margin, tag=tag, tag_prefix=tag_prefix)
    benchmarks = benchmarks_named(audit, benchmark)
    leaks = find_leaks(audit, benchmarks, include_suspect=include_suspect)
    placements = plan_copy(audit, leaks.by_shard, output, tag=tag)
    unscanned = unscanned_files(audit, [placement.shard for placement in placements])
    tagger = Tagger(tag_prefix) if tag else None
    cutter = None
    if cut:
        from integrity.workflows.clean.cutter import Cutter  # It loads the matcher, which removing does not need.

        margin = DEFAULT_MARGIN_CHARACTERS if margin is None else margin
        cutter = Cutter(audit, leaks.items, margin, include_suspect=include_suspect)
    writer = ShardWriter(tuple(manifest_of(audit).settings.text_fields), cutter, tagger)

    output = None if dry_run else output
    total_bytes = sum(placement.shard.size or 0 for placement in placements)
    changes: list[Change] = []
    with (
        replacing_folder(output) if output else contextlib.nullcontext() as folder,
        tracked("Cleaning", total_bytes) as advance,
    ):
        for placement in placements:
            its_leaks = leaks.by_shard.get(placement.shard.name, {})
            changes += writer.write(placement, its_leaks, folder) if folder else writer.foresee(placement, its_leaks)
            advance(placement.shard.size or 0)
        actions = Counter(change.action for change in changes)
        warnings = _warnings(audit, leaks, actions[Action.REMOVED], include_suspect=include_suspect)
        if unscanned:
            warnings.append(
                f"The copy lacks {count(len(unscanned), 'file')} that the corpus has gained since the scan, "
                f"such as {unscanned[0]}. Run the scan again; it reads only what is new."
            )
        if tagger and output:
            warnings += tagger.warnings(placements)
        most_leaking_first = sorted(benchmarks, key=lambda name: -leaks.counts.by_benchmark[name])
        result = Cleaned(
            path=output,
            manifest=output / CLEAN_MANIFEST if output else None,
            documents=audit.documents - actions[Action.REMOVED],
            removed=actions[Action.REMOVED],
            cut=actions[Action.CUT],
            warnings=tuple(warnings),
            tagged=actions[Action.TAGGED],
            by_benchmark={name: leaks.counts.by_benchmark[name] for name in most_leaking_first},
            by_source=dict(leaks.counts.by_source.most_common()),
        )
        if folder:
            settings = {
                "cut": cut,
                "margin": margin,
                "include_suspect": include_suspect,
                "benchmarks": benchmarks,
                "tag_fields": tagger.field_names if tagger else (),
            }
            _write_manifest(folder, audit, settings, result, changes)
    for warning in result.warnings:
        logger.warning(warning)
    return result


def _check_options(*, cut: bool, margin: int | None, tag: bool, tag_prefix: str | None) -> None:
    if margin is not None and (not isinstance(margin, Integral) or margin < 0 or not cut):
        raise InputError(
            "--margin is the number of characters to cut around each match. Give 0 or more, together with --cut."
        )
    if tag and cut:
        raise InputError("--tag keeps every document whole, and --cut shortens some. Give only one of them.")
    if tag_prefix is not None and not tag:
        raise InputError("--tag-prefix names the fields that --tag adds. Give it together with --tag.")


def _write_manifest(
    folder: Path, audit: Audit, settings: Mapping[str, object], result: Cleaned, changes: list[Change]
) -> None:
    counted = ("documents", "removed", "cut", "tagged", "by_benchmark", "by_source")
    counts = {name: getattr(result, name) for name in counted}
    write_json(
        folder / CLEAN_MANIFEST, {"signature": audit.signature, "settings": settings, **counts, "changes": changes}
    )


def _warnings(audit: Audit, leaks: Leaks, removed: int, *, include_suspect: bool) -> list[str]:
    audit_manifest = manifest_of(audit)
    warnings = []
    if removed and any(skipped.reason == NoText.SIDE_CAR for skipped in audit_manifest.skipped):
        warnings.append("Side-car files were copied unchanged, so their rows no longer line up with the documents'.")
    if audit_manifest.indexes:
        warnings.append("The audit is from an index, so changed copies may remain. Scan the copy to be sure.")
    if any(canary.documents for canary in audit_manifest.canaries):
        warnings.append("Documents that hold only a canary were kept; the audit's canaries.parquet lists them.")
    if not include_suspect and has_lone_solutions(audit, leaks.benchmarks):
        warnings.append("Documents that hold only a solution were kept; --include-suspect removes them too.")
    others = [entry for entry in audit_manifest.benchmarks if entry.name not in leaks.benchmarks]
    if still_leaking := ", ".join(entry.name for entry in others if entry.contaminated):
        warnings.append(f"The leaks of {still_leaking} were left alone, since --benchmark does not name them.")
    if removed >= max(_MIN_DOCUMENTS_IN_LARGE_SHARE, _LARGE_SHARE_OF_DOCUMENTS * audit.documents):
        warnings.append(
            f"Cleaning removes {percent(removed, audit.documents)} of the corpus, {removed:,} of "
            f"{count(audit.documents, 'document')}. Look at the evidence before you train on the rest. "
            "--benchmark narrows what goes, and --tag drops nothing."
        )
    return warnings
