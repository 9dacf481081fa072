"""Checks what the test split can measure: whether guessing pays, and how small a difference it detects."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scipy import stats

from integrity.benchmark.item import Item
from integrity.findings.results import Check, Status, finding, outcome, skipped
from integrity.stats.estimate import POWER, detectable
from integrity.workflows.check.dataset.contents import Dataset

# All of these are our own rules of thumb, but for the customary alpha.
_MAX_LABELS = 20  # Answers count as labels if there are at most so many different ones,
_MIN_ITEMS_PER_LABEL = 4  # and each is used at least so often on average.
_SHORTCUT_ALPHA = 0.001  # A shortcut's lead over chance is reported only if its p is below this.
_FAILING_MULTIPLE_OF_ALLOWED_LEAD = 5
_ASSUMED_DISCORDANT_SHARE = 0.2  # Two comparable systems are taken to differ on this share of the items.
_PRECISION_ALPHA = 0.05


class _Shortcut(NamedTuple):
    """A way to answer without reading the question, and how well it does."""

    kind: str
    description: str
    right_answers: float
    right_by_chance: float
    items: int

    @property
    def lead(self) -> float:
        """How many more answers it gets right than a random guess does."""
        return self.right_answers - self.right_by_chance

    @property
    def p(self) -> float:
        """The chance that random guesses do as well, by the one-sided binomial test."""
        return float(stats.binom.sf(math.ceil(self.right_answers) - 1, self.items, self.right_by_chance / self.items))


def answer_balance(dataset: Dataset) -> Check:
    """Check that no position, length or label gives the right answer away."""
    items = [row.item for row in dataset.test_rows]
    # Where the right choice has a column of its own, as in GPQA, the file gives the choices no order.
    in_order = [row.item for row in dataset.test_rows if row.fields.answer not in row.fields.choices]
    shortcuts = [*_shortcuts_by_position(in_order), *_shortcuts_by_length(items), *_shortcuts_among_labels(items)]
    if not shortcuts:
        return skipped("the answers are neither choices nor a few labels")
    allowed_share = dataset.config.thresholds.shortcut
    findings = []
    for shortcut in shortcuts:
        if shortcut.lead > allowed_share * shortcut.items and shortcut.p < _SHORTCUT_ALPHA:
            fails = shortcut.lead >= _FAILING_MULTIPLE_OF_ALLOWED_LEAD * allowed_share * shortcut.items
            detail = (
                f"{shortcut.description} scores {shortcut.right_answers / shortcut.items:.1%}, "
                f"and chance {shortcut.right_by_chance / shortcut.items:.1%}"
            )
            findings.append(finding(Status.FAIL if fails else Status.WARN, detail, about=shortcut.kind))
    return outcome(
        findings,
        "no label, position or longest choice beats chance clearly",
        "Shuffle the choices, even out their lengths, or balance the labels; or report this baseline.",
    )


def _shortcuts_by_position(items: list[Item]) -> Iterator[_Shortcut]:
    multiple_choice = [item for item in items if item.label]
    if not multiple_choice:
        return
    commonest_letter, uses = Counter(item.label for item in multiple_choice).most_common(1)[0]
    yield _Shortcut(
        kind="position",
        description=f"always choosing position {commonest_letter}",
        right_answers=uses,
        right_by_chance=_right_by_chance(multiple_choice),
        items=len(multiple_choice),
    )


def _shortcuts_by_length(items: list[Item]) -> Iterator[_Shortcut]:
    multiple_choice = [item for item in items if item.label]
    if not multiple_choice:
        return
    yield _Shortcut(
        kind="length",
        description="always taking the longest choice",
        right_answers=sum(map(_chance_that_longest_is_right, multiple_choice)),
        right_by_chance=_right_by_chance(multiple_choice),
        items=len(multiple_choice),
    )


def _right_by_chance(items: list[Item]) -> float:
    return sum(1 / len(item.choices) for item in items)


def _chance_that_longest_is_right(item: Item) -> float:
    greatest_length = max(map(len, item.choices))
    longest_choices = [choice for choice in item.choices if len(choice) == greatest_length]
    return 1 / len(longest_choices) if item.answer in longest_choices else 0.0


def _shortcuts_among_labels(items: list[Item]) -> Iterator[_Shortcut]:
    uses = Counter(item.answer.strip().casefold() for item in items if item.answer.strip())
    answered = uses.total()
    if uses and len(uses) <= min(_MAX_LABELS, answered // _MIN_ITEMS_PER_LABEL):
        yield _Shortcut(
            kind="label",
            description="always giving the commonest answer",
            right_answers=max(uses.values()),
            right_by_chance=answered / max(len(uses), 2),  # If all answers are the same, a guesser still has two.
            items=answered,
        )


def precision(dataset: Dataset) -> Check:
    """Check that the test split has enough items to detect the difference that the settings ask for."""
    items = len(dataset.test_rows)
    if not items:
        return skipped("there are no test items")
    wanted = dataset.config.thresholds.precision
    # This is the standard error of a paired difference in accuracy between two equally good systems.
    error = math.sqrt(_ASSUMED_DISCORDANT_SHARE / items)
    smallest = detectable(error, _PRECISION_ALPHA)
    detail = (
        f"{items:,} items detect a difference of {100 * min(smallest, 1):.1f} points with {POWER:.0%} power, "
        f"between systems that disagree on {_ASSUMED_DISCORDANT_SHARE:.0%} of them"
    )
    findings = [finding(Status.WARN, detail, about="precision")] if smallest > wanted else []
    items_needed = math.ceil(items * (smallest / wanted) ** 2)
    remedy = f"{items_needed:,} items would detect {100 * wanted:g} points. Add items, or state this limit in the card."
    return outcome(findings, detail, remedy)
