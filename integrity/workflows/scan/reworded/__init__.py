"""The steps that `scan --reworded` adds to a scan: gathering each item's best passages, and picking its rewordings.

There are two ways to do that, `by_meaning` and `by_words`. How they score passages is in `integrity.similar`.
"""

from integrity.workflows.scan.plan import Plan
from integrity.workflows.scan.reworded.interface import RewordingSearch


def open_rewording_search(plan: Plan) -> RewordingSearch | None:
    """Return the search that a scan asks for. Its model is loaded now, so that a wrong name is refused at once."""
    settings = plan.request.reworded
    if not settings:
        return None
    # Both import scipy and a model's runtime, which other scans need not wait for.
    if settings.similarity is not None:
        from integrity.workflows.scan.reworded.by_words import SearchByWords

        return SearchByWords(settings.model, settings.similarity, plan.items)
    from integrity.workflows.scan.reworded.by_meaning import SearchByMeaning

    return SearchByMeaning(settings.model, plan.items, plan.request.output)
