"""Checks that configurations with the same items, such as translations, all have each item and agree on its answer."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from integrity.findings.results import Check, Finding, Status, outcome, skipped
from integrity.formatting import count
from integrity.workflows.check.dataset.contents import EXCERPT_CHARACTERS, Repository, Row
from integrity.workflows.check.dataset.evidence import finding_at
from integrity.workflows.check.dataset.pairing import Pairing, Version, pair_up
from integrity.workflows.check.dataset.subsets import listed

_ANSWER_CHARACTERS_SHOWN = 40


class _Family(NamedTuple):
    """Versions of one split that are parallel. Each is paired with the largest, which is the reference."""

    reference: Version
    members: list[tuple[Version, Pairing]]


def parallel_items(repository: Repository) -> Check:
    """Check that no parallel item is missing from a configuration, or has another answer there."""
    if len(repository.datasets) == 1:
        return skipped("there is only one configuration")
    families = [family for family in _families(repository) if family.members]
    if not families:
        return skipped("no two configurations were found to hold the same items")
    parallel = {family.reference.subset for family in families}
    parallel |= {version.subset for family in families for version, _ in family.members}
    sound = f"no item is missing or answered differently in {count(len(parallel), 'parallel configuration')}"
    pairings = [pairing for family in families for _, pairing in family.members]
    if uncompared := sum(len(pairing.pairs) - len(pairing.agreement) for pairing in pairings):
        sound += f"; the answers of {count(uncompared, 'pair')} cannot be compared, as when they are translated"
    if others := [dataset.subset for dataset in repository.datasets if dataset.subset not in parallel]:
        sound += f" (none was found for {listed(others)})"
    return outcome(
        [each for family in families for each in (*_differing_answers(family), *_missing_items(family))],
        sound,
        "Give each item the same answer in every configuration, and add those that are missing.",
    )


def _families(repository: Repository) -> Iterator[_Family]:
    versions_by_split = defaultdict(list)
    for dataset in repository.datasets:
        for split in dataset.splits:
            versions_by_split[split].append(
                Version(dataset.subset, [row for row in dataset.rows if row.split == split])
            )
    pairings_tried = sum(math.comb(len(versions), 2) for versions in versions_by_split.values())
    for versions in versions_by_split.values():
        families: list[_Family] = []
        for version in sorted(versions, key=lambda version: -len(version.rows)):
            for family in families:
                if pairing := pair_up(family.reference, version, pairings_tried):
                    family.members.append((version, pairing))
                    break
            else:
                families.append(_Family(version, []))
        yield from families


def _differing_answers(family: _Family) -> Iterator[Finding]:
    """Report each item once. The rows of the smaller side come first, since the fault is likelier to be theirs."""
    disputed = {
        first for _, pairing in family.members for (first, _), agrees in pairing.agreement.items() if not agrees
    }
    agreeing = {position: [family.reference.rows[position]] for position in disputed}
    dissenting: dict[int, list[Row]] = defaultdict(list)
    for version, pairing in family.members:
        for (first, second), agrees in pairing.agreement.items():
            if first in disputed:
                side = agreeing if agrees else dissenting
                side[first].append(version.rows[second])
    for position in sorted(disputed):
        fewer, more = sorted((dissenting[position], agreeing[position]), key=len)
        yield finding_at(
            Status.FAIL,
            f"an item has another answer in {_subsets(fewer)} than in {_subsets(more)}",
            [*fewer, *more],
            texts=[_answer_and_question(fewer[0]), _answer_and_question(more[0])],
            about=("answer", sorted((row.subset, row.identity, row.item.answer) for row in fewer)),
        )


def _missing_items(family: _Family) -> Iterator[Finding]:
    lacking = defaultdict(list)
    for version, pairing in family.members:
        for position in pairing.only_in_reference:
            lacking[position].append(version.subset)
        for position in pairing.only_in_other:
            yield _missing(version.rows[position], [family.reference.subset])
    for position in sorted(lacking):
        yield _missing(family.reference.rows[position], lacking[position])


def _missing(row: Row, subsets: list[str]) -> Finding:
    detail = f"a {row.split} item of {row.subset} is missing from {listed(subsets)}"
    return finding_at(Status.WARN, detail, [row], [row.excerpt], about=("missing", row.identity, sorted(subsets)))


def _subsets(rows: list[Row]) -> str:
    return listed([row.subset for row in rows])


def _answer_and_question(row: Row) -> str:
    answer = f"({row.item.label}) {row.item.answer}" if row.item.label else row.item.answer
    if len(answer) > _ANSWER_CHARACTERS_SHOWN and not row.item.label:
        answer = "…" + answer[-_ANSWER_CHARACTERS_SHOWN:]  # A solution ends with its result.
    return f"{answer} (to: {row.item.question})"[:EXCERPT_CHARACTERS]
