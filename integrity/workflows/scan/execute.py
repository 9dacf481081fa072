"""Carries out a request: plans it, says what it found in the arguments, and searches."""

import logging
from typing import TYPE_CHECKING

from integrity.formatting import count
from integrity.reporting.wording.parts import unused_fields
from integrity.workflows.scan.plan import Plan, make_plan
from integrity.workflows.scan.request import Request
from integrity.workflows.shares import ShareResult

if TYPE_CHECKING:
    from integrity.audit.folder import Audit

logger = logging.getLogger(__name__)

_MOST_BENCHMARKS_DESCRIBED = 8  # The notes on any more would push the result off the screen.


def execute(request: Request) -> "Audit | ShareResult":
    """Run a scan, or one share of it, and return its result."""
    plan = make_plan(request)
    _describe_benchmarks(plan)
    for warning in plan.warnings:
        logger.warning(warning)

    # This loads the matcher. It comes only now, so that wrong input is refused without the wait.
    from integrity.workflows.scan.search import search

    return search(plan)


def _describe_benchmarks(plan: Plan) -> None:
    """Say which files and fields were taken. Of many benchmarks, that is only logged for debugging."""
    level = logging.INFO
    if len(plan.selected) > _MOST_BENCHMARKS_DESCRIBED:
        level = logging.DEBUG
        logger.info(
            f"{count(len(plan.selected), 'benchmark')}: {count(len(plan.items), 'item')} "
            "(audit.json lists the split and fields of each)"
        )
    for selected in plan.selected:
        for note in selected.selection.notes:
            logger.log(level, note)
        benchmark = selected.benchmark
        fields = ", ".join(f"{part} = {column}" for part, column in benchmark.fields.items())
        logger.log(level, f"{benchmark.name}: {count(len(benchmark.items), 'item')} ({fields})")
        if benchmark.unused_fields:
            logger.log(level, unused_fields(benchmark.name, benchmark.unused_fields))
