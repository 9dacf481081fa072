"""Words how the scores of an analysis were made, which a reader needs in order to compare them with others."""

from collections.abc import Iterator, Sequence

from integrity.comparison.results import Analysis, ErroredSamples
from integrity.formatting import count

_MOST_SYSTEMS_NAMED = 4


def scoring_sentences(analysis: Analysis) -> Iterator[str]:
    """Disclose the direction, the way of averaging, and the samples that ended in an error."""
    if analysis.lower_is_better:
        yield "Lower scores are better."
    if analysis.average == "macro":
        slices = {scored.slice for scored in analysis.scores}
        on_slices = ", and on a slice over those that have an item in it" if len(slices) > 1 else ""
        yield f"Scores are macro averages over {count(analysis.subjects, 'subject')}{on_slices}."
    elif analysis.average == "micro":
        yield f"Scores are micro averages over the items of {count(analysis.subjects, 'subject')}."
    if wrong := [errored for errored in analysis.errors if errored.counted_as == "wrong"]:
        yield f"Samples that ended in an error count as wrong ({_numbers(wrong)})."
    if dropped := [errored for errored in analysis.errors if errored.counted_as == "drop"]:
        yield (
            f"Samples that ended in an error or had no score were dropped ({_numbers(dropped)}), "
            "and an item that was left without a sample was dropped for every system."
        )


def _numbers(errors: Sequence[ErroredSamples]) -> str:
    if len(errors) <= _MOST_SYSTEMS_NAMED:
        return ", ".join(f"{errored.samples:,} of {errored.system}" for errored in errors)
    most = max(errors, key=lambda errored: errored.samples)
    total = sum(errored.samples for errored in errors)
    return f"{total:,} in {len(errors):,} systems, the most being {most.samples:,} of {most.system}"
