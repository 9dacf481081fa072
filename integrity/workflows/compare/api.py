"""The public function `integrity.compare`."""

import logging
import os
from collections.abc import Sequence
from typing import Any

from integrity.audit.folder import Audit, open_audit
from integrity.comparison.remarks import Remarks
from integrity.comparison.results import Analysis
from integrity.errors import InputError
from integrity.scores.system import ReadOptions
from integrity.workflows.arguments import as_sources, as_tuple
from integrity.workflows.compare.outputs import checked_table_request, save_in_audit, with_table
from integrity.workflows.compare.request import (
    Slicing,
    Sources,
    checked_settings,
    parse_average,
    parse_condition,
    parse_errors,
    parse_suspect,
)
from integrity.workflows.compare.tasks import analyse_tasks, combined

logger = logging.getLogger(__name__)


def compare(
    *scores: Any,
    audit: "str | os.PathLike[str] | Audit | None" = None,
    benchmark: str | None = None,
    rule: str | None = None,
    slices: Any = None,
    date_column: str | None = None,
    date: Any = None,
    suspect: str | None = None,
    reference: Any = (),
    twins: Any = (),
    originals: Any = None,
    system: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    metric: str | None = None,
    filter: str | None = None,
    gold: Any = (),
    group: "str | os.PathLike[str] | None" = None,
    test: str | None = None,
    correction: str = "holm",
    alpha: float = 0.05,
    margin: float | None = None,
    resamples: int = 9999,
    seed: int = 0,
    lower_is_better: bool = False,
    average: str | None = None,
    errors: str | None = None,
    format: str | None = None,
    output: "str | os.PathLike[str] | None" = None,
) -> Analysis:
    """Test whether a result holds on the clean items, and whether contamination helped.

    Each of `scores`, `reference` and `twins` is a path, a table, a list of dicts, a mapping from system names to any
    of those or to `{id: score}`, or a list of them. The other arguments are the flags of `integrity compare`. Given an
    audit, the analysis is saved in it. Notes and warnings are logged, and kept in the result.

    Scores on several tasks give one analysis each, in `tasks`. With `format` (tex or md) or `output`, the result's
    `table` is a table for a paper, which is also written to `output` if that is given.
    """
    settings = checked_settings(
        test=test, correction=correction, alpha=alpha, margin=margin, resamples=resamples, seed=seed, group=group
    )
    slicing = Slicing(
        audit=None if audit is None else open_audit(audit),
        benchmark=benchmark,
        rule=rule,
        table=slices,
        date_column=date_column,
        date=date,
        suspects_count_as=parse_suspect(suspect),
    )
    conditions = [parse_condition(text) for text in as_tuple(where)]
    columns_with_a_role = (settings.group, date_column, *(column for column, _ in conditions))
    score_sources = Sources(
        scores=[source for argument in scores for source in as_sources(argument)],
        references=as_sources(reference),
        twins=as_sources(twins),
        originals=originals,
        system_patterns=as_tuple(system),
        conditions=conditions,
        options=ReadOptions(
            metric=metric,
            filter=filter,
            gold=as_tuple(gold),
            reserved=tuple(column for column in columns_with_a_role if column),
            conditions=tuple(conditions),
            average=parse_average(average),
            errors=parse_errors(errors),
            several_tasks=slices is None,  # A table of slices lists the items of one task.
            lower_is_better=lower_is_better,
        ),
    )
    if not score_sources.scores:
        raise InputError("no scores were given.")

    paper = checked_table_request(format, output, score_sources, slicing)

    tasks = analyse_tasks(score_sources, slicing, settings)
    analysis = combined([task.analysis for task in tasks])
    if slicing.audit:
        analysis = save_in_audit(analysis, tasks, slicing.audit)
    Remarks(list(analysis.notes), list(analysis.warnings)).log(logger)
    return with_table(analysis, paper) if paper else analysis
