"""Gets ready for the end of a scan while the scan waits for its workers, or for an index on the disk.

The end runs on one core, so whatever is done before it comes off the wall time. No processor time is saved, and nothing
depends on it.
"""

import importlib
from collections.abc import Iterator, Mapping

from integrity.workflows.scan.plan import Plan


class Preloader:
    """Takes one step at a time, so that a worker never waits long for its next task."""

    def __init__(self, plan: Plan, unchecked: Mapping[int, str] | None) -> None:
        """`unchecked` has the items that cannot be checked, if those are known before the search."""
        self._steps = _steps(plan, unchecked)

    def step(self) -> bool:
        """Take one more step. Return False if there was none left."""
        return next(self._steps, False)


def _steps(plan: Plan, unchecked: Mapping[int, str] | None) -> Iterator[bool]:
    importlib.import_module("integrity.audit.tables")
    yield True
    from integrity.reporting import page

    yield True
    importlib.import_module("integrity.workflows.scan.finish")
    yield True
    page.template(page.NAME)
    yield True
    if unchecked is not None:
        from integrity.workflows.scan.items import cache_benchmark_table

        cache_benchmark_table(plan, unchecked)
