"""The test `held-out`: does the model find the benchmark's items likelier than like ones that it cannot have seen?

The idea is that of Maini et al. (arXiv 2406.06443).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from integrity.audit.probed import Guard, ProbeTest
from integrity.benchmark.item import Item
from integrity.formatting import count
from integrity.models.language.saved_calls import SavedModel
from integrity.stats.memorisation import held_out_detectable, held_out_p
from integrity.workflows.probe.descriptions import scores_of
from integrity.workflows.probe.formats import Format, formats_for
from integrity.workflows.probe.likeness import require_control
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.trial import ALPHA, Detectable, Measured, NotApplicableError


@dataclass(frozen=True)
class HeldOutTrial:
    """The test, ready to run."""

    items: Sequence[Item]
    held_out: Sequence[Item]
    formats: Sequence[Format]

    @property
    def requests(self) -> list[str]:
        return [way.whole(item) for way in self.formats for item in (*self.items, *self.held_out)]

    def run(self, model: SavedModel, references: Sequence[SavedModel]) -> Measured:
        both = [*self.items, *self.held_out]
        size, formats = len(self.items), len(self.formats)
        of_references = [measures(both, reference, self.formats) for reference in references]
        for reference, table in zip(references, of_references, strict=True):
            p = held_out_p(table[:size], table[size:]).p
            if p <= ALPHA:
                raise NotApplicableError(
                    f"The reference model {reference.name} finds the benchmark's items likelier too (p = {p:.2g}), "
                    "so the two sets are not alike, or the reference has seen the benchmark."
                )
        own = measures(both, model, self.formats)
        table = np.hstack([own, *(own[:, :formats] - other[:, :formats] for other in of_references)])
        names = ["loss", "Min-K%", *(f"loss beside that of {reference.name}" for reference in references)]
        p, best = held_out_p(table[:size], table[size:])
        wins = stats.mannwhitneyu(table[:size, best], table[size:, best]).statistic / (size * len(self.held_out))
        finding = (
            f"Against {count(len(self.held_out), 'held-out item')}, the benchmark's item was the likelier in "
            f"{wins:.0%} of the pairs by {names[best // formats]}, where chance gives 50%."
        )

        def detectable(alpha: float) -> Detectable | None:
            share = held_out_detectable(size, len(self.held_out), alpha / table.shape[1])
            if share is None:
                return None
            return Detectable(share, f"It would probably have found a model that knows {share:.0%} of them by heart.")

        guard = Guard.REFERENCE if references else Guard.NONE
        return Measured(size, p, finding, guard, detectable, self.formats[best % formats].name)


def prepare(material: Material) -> HeldOutTrial:
    require_control(material)
    return HeldOutTrial(material.items, material.held_out_items, formats_for(material.items))


def measures(items: Sequence[Item], model: SavedModel, formats: Sequence[Format]) -> Any:
    """Give a row for each item: its negated loss in each format, and then its Min-K% in each. Higher is likelier."""
    texts = [way.whole(item) for item in items for way in formats]
    scores = [scores_of("", tokens) for tokens in model.describe(texts, f"{ProbeTest.HELD_OUT}, {model.name}")]
    losses = np.reshape([score.loss for score in scores], (len(items), len(formats)))
    return np.hstack([-losses, np.reshape([score.min_k for score in scores], losses.shape)])
