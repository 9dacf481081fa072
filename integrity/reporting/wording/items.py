"""Words which items a score is of: their number, their slice and their benchmark."""

from collections.abc import Iterator

from integrity.comparison.results import Analysis, Slice
from integrity.formatting import count

_LEAKED_PART = {
    Slice.QUESTION_ONLY: " whose question alone leaked",
    Slice.QUESTION_WITH_ANSWER: " whose question leaked with its answer",
}


def of_benchmark(analysis: Analysis) -> str:
    """Name the benchmark after a noun, as in " of gsm8k", or give an empty string if it has no name."""
    return f" of {analysis.benchmark}" if analysis.benchmark else ""


def slice_name(slice_: Slice) -> str:
    """Name a slice in a heading."""
    return slice_.replace("_", " ")


def has_both_finer_slices(analysis: Analysis) -> bool:
    """Tell whether the finer slices part the contaminated one. One alone would only repeat it."""
    return len({scored.slice for scored in analysis.finer.scores}) > 1


def items_text(analysis: Analysis, slice_: Slice, size: int) -> str:
    """Name a slice's items, as in "all 48 items of gsm8k" or "the 30 clean items of gsm8k"."""
    if slice_ in _LEAKED_PART:
        return f"the {count(size, 'item')}{of_benchmark(analysis)}{_LEAKED_PART[slice_]}"
    if slice_ != Slice.ALL:
        return f"the {count(size, f'{slice_} item')}{of_benchmark(analysis)}"
    if size < analysis.items_scored:
        return f"{size:,} of the {analysis.items_scored:,} items{of_benchmark(analysis)}"
    return f"{'all' if size > 1 else 'the'} {count(size, 'item')}{of_benchmark(analysis)}"


def on_items(analysis: Analysis, slice_: Slice, size: int) -> str:
    """Open a sentence about a slice."""
    return f"On {items_text(analysis, slice_, size)}"


def left_out_sentences(analysis: Analysis) -> Iterator[str]:
    """Disclose the items that were run but not compared."""
    compared = next(scored.n for scored in analysis.scores if scored.slice == Slice.ALL)
    if compared < analysis.items_scored:
        yield (
            f"Of {analysis.items_scored:,} items, only the {compared:,} for which every system has a score are "
            "counted, and the others were dropped."
        )
