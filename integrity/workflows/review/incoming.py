"""Gathers the decisions that a review is given, in a file or as flags, and gives each its keys."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from integrity.audit.decisions.decision import WITHDRAWN, Decision
from integrity.audit.decisions.file import parse_decision, read_decisions
from integrity.audit.decisions.making import DecisionMaker
from integrity.audit.folder import Audit, find_item
from integrity.errors import InputError
from integrity.files import as_path

logger = logging.getLogger(__name__)


def read_given(decisions: "str | os.PathLike[str] | Iterable[Mapping[str, Any]] | None") -> list[Decision]:
    """Read the argument `decisions`, which is a file or its lines as dicts."""
    if decisions is None:
        return []
    if isinstance(decisions, str | os.PathLike) or not isinstance(decisions, Iterable):
        path = as_path(decisions, "decisions")
        given = read_decisions(path)
        if not given:
            logger.warning(f"{path} has no decisions.")
        return given
    records = [decisions] if isinstance(decisions, Mapping) else decisions
    return [parse_decision(record, f"decisions[{position}]") for position, record in enumerate(records)]


def with_keys(given: Sequence[Decision], audit: Audit, maker: DecisionMaker) -> dict[Decision, Decision]:
    """Map each decision to itself with keys. One that was typed by hand is taken to be about what the audit shows."""
    keyed = {}
    for decision in given:
        if decision.has_keys:
            keyed[decision] = decision
            continue
        try:
            benchmark, item_id = decision.benchmark.strip(), decision.id.strip()
            item = find_item(audit, f"{benchmark}:{item_id}" if benchmark else item_id)
        except InputError as error:
            logger.warning("a decision without keys was not applied. %s", error)
            continue
        if decision.item_key in (None, maker.item_keys[item]):
            keyed[decision] = maker.completed(decision, item)
        else:
            logger.warning("the decision about %r was not applied, since that id has another text now.", decision.id)
    return keyed


def from_flags(
    items: Sequence[int], verdict: str, reason: str, maker: DecisionMaker, in_force: Sequence[Decision]
) -> list[Decision]:
    """Make the decisions of `--overrule`. To withdraw an item's is to withdraw those about its matches too."""
    decisions = [maker.about_item(item, verdict, reason) for item in items]
    if verdict != WITHDRAWN:
        return decisions
    times = {decision.item_key: decision.decided for decision in decisions}
    return decisions + [
        replace(earlier, verdict=WITHDRAWN, reason=reason, by="", decided=times[earlier.item_key])
        for earlier in in_force
        if earlier.document_key and earlier.item_key in times
    ]
