"""Options that any reader would put in one order are not compared with orders that break the custom."""

import pytest

from integrity.benchmark.item import Item
from integrity.workflows.probe.option_patterns import Patterns


@pytest.mark.parametrize(
    ("choices", "uncustomary", "customary"),
    [
        (("oak", "willow", "ash", "neither tree"), (1, 0, 3, 2), (1, 0, 2, 3)),
        (("the second gate", "a moat", "the third tower", "cellars"), (2, 1, 0, 3), (1, 0, 3, 2)),
        (("it increases", "melting", "pressure decreases", "boils over"), (2, 1, 0, 3), (1, 0, 3, 2)),
    ],
)
def test_an_order_that_breaks_a_custom_has_other_patterns(choices, uncustomary, customary):
    patterns = Patterns(Item("1", "What follows?", choices=choices))
    assert patterns.of(uncustomary) != patterns.of((0, 1, 2, 3)) == patterns.of(customary)
