"""Words what a review changed in an audit. Each function gives no sentence where there is nothing to disclose."""

from collections import Counter

from integrity.audit.manifest import AuditManifest
from integrity.formatting import count
from integrity.match.policy import CONTAMINATED_SCORE

_NAMED_ITEMS = 5


def in_brief(manifest: AuditManifest) -> list[str]:
    """The change of threshold, and the numbers of verdicts and matches that were decided."""
    sentences = _threshold_change(manifest)
    confirmed = sum(overrule.verdict == overrule.was for overrule in manifest.overrules)
    if overruled := len(manifest.overrules) - confirmed:
        sentences.append(f"{count(overruled, 'verdict was', 'verdicts were')} overruled.")
    if confirmed:
        sentences.append(f"{count(confirmed, 'verdict was', 'verdicts were')} confirmed.")
    if manifest.decided_matches:
        sentences.append(f"{count(len(manifest.decided_matches), 'match was', 'matches were')} decided by a reviewer.")
    return sentences


def needing_attention(manifest: AuditManifest) -> list[str]:
    """The numbers of decisions that new evidence has reopened, and of those that match nothing."""
    sentences = []
    if manifest.reopened:
        named = ", ".join(f"{item.benchmark}:{item.id}" for item in manifest.reopened[:_NAMED_ITEMS])
        more = ", ..." if len(manifest.reopened) > _NAMED_ITEMS else ""
        items = count(len(manifest.reopened), "reviewed item has", "reviewed items have")
        sentences.append(f"{items} new evidence ({named}{more}).")
    if manifest.unmatched_decisions:
        decisions = count(len(manifest.unmatched_decisions), "decision matches", "decisions match")
        sentences.append(f"{decisions} nothing in this audit; `integrity review AUDIT` says which.")
    return sentences


def in_full(manifest: AuditManifest) -> list[str]:
    """The change of threshold, and each decision with its reason."""
    sentences = _threshold_change(manifest)
    for item in manifest.overrules:
        change = (
            f"confirmed as {item.was}" if item.verdict == item.was else f"overruled from {item.was} to {item.verdict}"
        )
        sentences.append(f"Item {item.id} of {item.benchmark} was {change}{_because(item.reason)}")
    matches = Counter((match.benchmark, match.id, match.verdict, match.reason) for match in manifest.decided_matches)
    sentences += [
        f"{count(number, 'match', 'matches')} of item {item_id} of {benchmark} {'was' if number == 1 else 'were'} "
        f"judged {verdict}{_because(reason)}"
        for (benchmark, item_id, verdict, reason), number in matches.items()
    ]
    sentences += [
        f"Item {item.id} of {item.benchmark} has new evidence since it was reviewed as {item.verdict}."
        for item in manifest.reopened
    ]
    for decision in manifest.unmatched_decisions:
        item_name = f"{decision.id} of {decision.benchmark}" if decision.benchmark else decision.id
        sentences.append(f"A decision about item {item_name} ({decision.verdict}) matches nothing: {decision.why}.")
    return sentences


def _because(reason: str) -> str:
    return f": {reason}" if reason else "."


def _threshold_change(manifest: AuditManifest) -> list[str]:
    threshold = manifest.settings.threshold
    if threshold == CONTAMINATED_SCORE:
        return []
    return [f"The threshold was changed after the scan, from {CONTAMINATED_SCORE:g} to {threshold:g}."]
