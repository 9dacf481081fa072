"""What `perturb` wrote, for the terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from integrity.formatting import count, inert
from integrity.workflows.perturb import Perturbed

_REASONS_SHOWN = 5


def summary(result: Perturbed) -> Iterator[Text]:
    """Count the twins, and give the commonest reasons for which items were left out."""
    left_out = count(len(result.left_out), "item")
    yield Text(inert(f"Wrote {count(result.twins, 'twin')} to {result.path}, and left out {left_out}."))
    for reason, items in Counter(result.left_out.values()).most_common(_REASONS_SHOWN):
        yield Text(inert(f"  {items:,}: {reason}"))
    yield Text(inert(f"Each item's twin, or the reason it has none: {result.originals}"))
    if result.command:
        yield Text("To run the originals and the twins under one prompt:")
        yield Text(inert(f"  {result.command}"))
