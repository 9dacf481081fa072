"""What the two order tests share: published orders are scored beside others, and ranked among them."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from integrity.audit.probed import Guard, ProbeTest
from integrity.formatting import count
from integrity.models.language.saved_calls import SavedModel
from integrity.stats.memorisation import order_detectable, order_p, orders_beaten
from integrity.workflows.probe.trial import ALPHA, Detectable, Measured, NotApplicableError

ORDERS_PER_UNIT = 4
"""The published one among them. More would cost in proportion, and add less power than more items do."""


@dataclass(frozen=True)
class OrderTrial:
    """An order test, ready to run. A unit is what gets reordered: an item's options, or a shard's items."""

    test: ProbeTest
    unit: str
    texts: Sequence[Sequence[Sequence[str]]]
    """For each unit and each format, its text in each order. The published order is the first."""
    formats: Sequence[str]
    formats_scored_together: Sequence[Sequence[int]]
    """The positions of the formats, in groups whose texts start alike, so that a model can read that start once."""
    items: int
    is_shuffle_recorded: bool
    left_out: Mapping[str, int]

    @property
    def requests(self) -> list[str]:
        return [text for unit in self.texts for group in unit for text in group]

    def scores(self, model: SavedModel) -> list[Any]:
        """Give a table for each unit, with a row for each format and a column for each order."""
        places = [(unit, list(rows)) for unit in range(len(self.texts)) for rows in self.formats_scored_together]
        groups = [[text for row in rows for text in self.texts[unit][row]] for unit, rows in places]
        tables = [np.empty((len(self.formats), len(unit[0]))) for unit in self.texts]
        for (unit, rows), scores in zip(places, model.score(groups, f"{self.test}, {model.name}"), strict=True):
            tables[unit][rows] = np.reshape(scores, (len(rows), -1))
        return tables

    def run(self, model: SavedModel, references: Sequence[SavedModel]) -> Measured:
        guard = self._guard(references)
        scores = self.scores(model)
        p, best = order_p(scores)
        ranks = [orders_beaten(table)[best] for table in scores]
        ranks = [unit for unit in ranks if unit.any()]  # Orders that all score the same were not told apart.
        if not ranks:
            raise NotApplicableError("The model gives every order the same score, so it cannot read these items.")
        first = sum(int(unit[0] == len(unit) - 1) for unit in ranks)
        by_chance = round(sum(1 / len(unit) for unit in ranks))
        finding = (
            f"The published order scored best in {first:,} of {count(len(ranks), self.unit)}, "
            f"where chance gives {by_chance:,}."
        )
        left_out = dict(self.left_out)
        if unread := (len(scores) - len(ranks)) * self.items // len(scores):
            left_out["the model gives every order the same score"] = unread
        detectable = functools.partial(self._detectable, [len(unit) for unit in ranks])
        return Measured(self.items - unread, p, finding, guard, detectable, self.formats[best], left_out)

    def _guard(self, references: Sequence[SavedModel]) -> Guard:
        if self.is_shuffle_recorded:
            return Guard.RECORDED_SHUFFLE
        for reference in references:
            p = order_p(self.scores(reference)).p
            if p <= ALPHA:
                raise NotApplicableError(
                    f"The reference model {reference.name} prefers the published order too (p = {p:.2g}), "
                    "so that order is not random, or the reference has seen it.",
                    self.left_out,
                )
        return Guard.REFERENCE if references else Guard.NONE

    def _detectable(self, orders: Sequence[int], alpha: float) -> Detectable | None:
        share = order_detectable(orders, alpha / len(self.formats))
        if share is None:
            return None
        return Detectable(share, f"It would probably have found a model that knows the order in {share:.0%} of them.")
