"""Says what a reader of the paper must know about how the scores and the slices were made."""

from collections.abc import Iterator, Sequence

from integrity.audit.folder import manifest_of
from integrity.comparison.items import ItemScores
from integrity.formatting import count
from integrity.reporting.wording.standings import listed
from integrity.workflows.compare.request import Slicing


def run_caveats(targets: Sequence[ItemScores], references: Sequence[ItemScores]) -> Iterator[str]:
    """Yield a sentence for each way in which a score is not that of one whole run on the benchmark."""
    systems = [scores.system for scores in (*targets, *references)]
    if limited := _distinct([system.name for system in systems if system.limited]):
        runs = "run of {} was" if len(limited) == 1 else "runs of {} were"
        yield f"The {runs.format(listed(limited))} limited to a part of the benchmark."
    if cut_short := _distinct([system.name for system in systems if system.cut_short]):
        logs = "log of {} is" if len(cut_short) == 1 else "logs of {} are"
        yield f"The {logs.format(listed(cut_short))} incomplete, so the scores may not be those of the whole benchmark."
    for column in _distinct([system.averaged_over for system in systems if system.averaged_over]):
        yield f"Each item's score is its mean over the values of {column}."
    # The targets' own errors are in the analysis, with their numbers.
    target_names = {target.system.name for target in targets}
    others = [reference for reference in references if reference.system.name not in target_names]
    if errored := sum(reference.counted_as_wrong for reference in others):
        yield f"The reference systems ended in an error on {count(errored, 'sample')}, counted as wrong."


def _distinct(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(names))


def slicing_caveats(slicing: Slicing) -> Iterator[str]:
    """Yield a sentence for each way in which "clean" means less than a complete scan found nothing."""
    if slicing.audit:
        manifest = manifest_of(slicing.audit)
        if not manifest.complete:
            yield "The scan was incomplete, so the clean items may include contaminated ones."
        if manifest.indexes or manifest.hosted:
            yield "The corpus was searched through an index, so changed copies of the clean items may be in it."
    if slicing.date is not None:
        yield f"Items from before {slicing.date} count as contaminated, since they could have been seen."
    if slicing.suspects_count_as:
        yield f"Suspect items count as {slicing.suspects_count_as}."
