"""Scores a system as the caller asked, where that differs from its log's own way."""

import numpy as np

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.choice import PASS_AT_K
from integrity.scores.system import ReadOptions, System
from integrity.stats.resampling import plain_mean


def apply_overrides(system: System, options: ReadOptions) -> None:
    """Apply the options for the direction, the average, pass@k and errored samples."""
    system.lower_is_better |= options.lower_is_better
    if options.average:
        system.average = options.average
        system.subject_weights = {}
    _apply_pass_at_k(system, options)
    _apply_error_policy(system, options)


def _apply_pass_at_k(system: System, options: ReadOptions) -> None:
    asked = PASS_AT_K.fullmatch(options.metric or "")
    if asked is None:
        return
    metric_without_filter = system.metric.partition(",")[0]
    if name_key(metric_without_filter) == name_key(asked[0]):  # The file has this very metric for each item.
        return
    scores = system.statistics[:, 0]
    if system.function is not plain_mean or not np.isin(scores[~np.isnan(scores)], (0, 1)).all():
        raise InputError(
            f"{system.source}: {asked[0]} needs samples that pass or fail, and {system.metric} has other scores than "
            f"0 and 1. Name the metric that says so, as in --metric NAME:pass@{asked['k']}."
        )
    system.reducer = system.metric = f"pass@{asked['k']}"


def _apply_error_policy(system: System, options: ReadOptions) -> None:
    """Count errored samples as wrong unless told otherwise, since a system must not gain by failing on hard items."""
    if options.errors == "wrong":  # A table may show an error by nothing but an empty cell.
        is_unscored = np.isnan(system.statistics[:, 0])
        system.errored = (is_unscored | np.array(system.errored or False)).tolist()
    if not any(system.errored):
        return
    scores = system.statistics[:, 0]
    is_share = system.function is plain_mean and not ((scores < 0) | (scores > 1)).any()
    wrong_is_zero = is_share and not system.lower_is_better
    if options.errors == "wrong" and not is_share:
        raise InputError(
            f"{system.source}: {system.metric} has no score that means wrong, so errored samples cannot count as "
            "that. Leave them out with --errors drop."
        )
    system.errors = options.errors or ("wrong" if wrong_is_zero else "drop")
    errored = np.array(system.errored)
    were_left_out = np.isnan(scores[errored]).any()
    system.statistics = system.statistics.copy()
    worst_score = 1.0 if system.lower_is_better else 0.0
    system.statistics[errored] = (worst_score, 1.0) if system.errors == "wrong" else np.nan

    problem = f"{system.source}: {errored.sum():,} of its {len(errored):,} samples ended in an error"
    if system.errors == "drop":
        system.warnings.append(f"{problem}, and were left out.")
        return
    own_figure = next((figure.value for figure in system.stated if figure.subject is None), None)
    unlike_log = f", unlike in the log's figure of {own_figure:.6g}" if were_left_out and own_figure is not None else ""
    system.warnings.append(f"{problem}, and count as wrong{unlike_log}. --errors drop leaves them out.")
