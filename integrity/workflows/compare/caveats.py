"""Says what a reader of the paper must know about how the slices were made."""

from collections.abc import Iterator

from integrity.audit.folder import manifest_of
from integrity.workflows.compare.request import Slicing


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
