"""`integrity.review`, which is also behind `integrity report --threshold` and `--overrule`."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from integrity.audit import review as stored_review
from integrity.audit.decisions.decision import WITHDRAWN, Decision, merged
from integrity.audit.decisions.file import read_decisions, write_decisions
from integrity.audit.decisions.making import DecisionMaker
from integrity.audit.folder import Audit, find_item, manifest_of, open_audit
from integrity.audit.review import Review
from integrity.audit.verdicts import Verdict
from integrity.errors import InputError
from integrity.files import as_path
from integrity.formatting import count
from integrity.match.policy import LOWEST_RECORDED_SCORE
from integrity.reporting import page
from integrity.reporting.wording import reviewed
from integrity.reporting.wording.found import headline
from integrity.run.lock import locked
from integrity.workflows.review import incoming

logger = logging.getLogger(__name__)


def review(
    audit: "str | os.PathLike[str] | Audit",
    *,
    decisions: "str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None" = None,
    into: "str | os.PathLike[str] | None" = None,
    threshold: float | None = None,
    item: str | int | Sequence[str | int] | None = None,
    overrule: str | None = None,
    reason: str | None = None,
) -> Audit:
    """Apply a file of decisions to an audit, overrule the verdicts of items, or change its threshold.

    `decisions` is a decisions file, such as the report page downloads, or its lines as dicts. `overrule` gives a
    verdict to `item`, which is one id or several, and needs a `reason`. `overrule="none"` withdraws that.

    All of this is recorded in the audit and disclosed in every report. No other file changes, unless `into` names a
    decisions file: the audit's decisions are then merged into it.

    The result is the audit as it then is. If an `Audit` is given that was scanned with `fail_above`, that gate is
    judged again on the new verdicts.
    """
    if threshold is not None and not (isinstance(threshold, Real) and LOWEST_RECORDED_SCORE <= threshold <= 1):
        raise InputError(
            f"--threshold {threshold!r}: give a score from {LOWEST_RECORDED_SCORE} to 1. "
            "Weaker matches were not recorded."
        )
    ids = item_ids(item)
    if overrule or reason:
        _check_overrule(ids, overrule, reason or "")
    given = incoming.read_given(decisions)
    target = None if into is None else _target(into)

    with locked(open_audit(audit).path):
        before = open_audit(audit)  # It is read again, since another review may have ended before the lock was won.
        folder = before.path
        kept = stored_review.current(folder, manifest_of(before))
        in_target = read_decisions(target) if target and target.exists() else []
        if isinstance(decisions, str | os.PathLike) and kept.is_file(folder, as_path(decisions, "decisions")):
            kept = kept.with_file(given)
        elif target and kept.is_file(folder, target):
            kept = kept.with_file(in_target)  # A line may have been deleted since the scan, and must not come back.

        maker = DecisionMaker(folder, [*kept.in_force, *in_target, *given])
        keyed = incoming.with_keys(given, before, maker)
        own = merged(kept.own, keyed.values())
        if overrule:
            rows = [find_item(before, item_id) for item_id in ids]
            in_force = merged(own, kept.from_file)
            own = merged(own, incoming.from_flags(rows, overrule, (reason or "").strip(), maker, in_force))
        from_file = _without_typed_lines(kept.from_file, keyed)
        kept = replace(kept, threshold=threshold or kept.threshold, decisions=own).with_file(from_file)

        if target:
            shared = _share(kept, target, in_target, keyed)
            if kept.is_file(folder, target):
                kept = replace(kept, decisions=[], from_file=shared)
        stored_review.record(folder, manifest_of(before), kept)
        after = open_audit(before)
        page.write(after)
    _tell(after, kept)
    return after


def item_ids(item: str | int | Sequence[str | int] | None) -> list[str]:
    """Return the ids that the argument `item` names, each once."""
    if item is None:
        return []
    several = item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
    return list(dict.fromkeys(map(str, several)))


def _check_overrule(ids: Sequence[str], overrule: str | None, reason: str) -> None:
    is_explained_verdict = overrule in list(Verdict) and bool(reason.strip())
    if not ids or not (is_explained_verdict or overrule == WITHDRAWN):
        raise InputError(
            f"to overrule a verdict, give --item ID, --overrule with one of {', '.join(Verdict)} "
            f"(or {WITHDRAWN} to withdraw), and --reason."
        )


def _target(into: object) -> Path:
    path = as_path(into, "into")
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"--into {path}: a decisions file is written as JSON Lines. Give a name that ends in .jsonl.")
    return path


def _without_typed_lines(decisions: Sequence[Decision], keyed: Mapping[Decision, Decision]) -> list[Decision]:
    """Leave out the lines without keys that have just been given theirs."""
    return [decision for decision in decisions if decision.has_keys or decision not in keyed]


def _share(
    kept: Review, target: Path, in_target: Sequence[Decision], keyed: Mapping[Decision, Decision]
) -> list[Decision]:
    """Merge the audit's decisions into a user's file, say so, and return what the file then has."""
    shared = merged(_without_typed_lines(in_target, keyed), kept.in_force)
    if shared != list(in_target) or not target.exists():
        write_decisions(target, shared)
    changed = len(set(shared) - set(in_target))
    logger.info(f"{target} has {count(len(shared), 'decision')}, of which {changed:,} added or changed.")
    return shared


def _tell(audit: Audit, kept: Review) -> None:
    manifest = manifest_of(audit)
    logger.info("Recorded. Now: %s. Run any comparison again, since its slices may have changed.", headline(manifest))
    for sentence in reviewed.needing_attention(manifest):
        logger.warning(sentence)
    stored_review.warn_if_unshared(audit.path, kept)
