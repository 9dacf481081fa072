"""Warns where a table was read as it is written, but its writer may well have meant something else."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from integrity.records.names import name_key
from integrity.scores.system import ReadOptions, System
from integrity.scores.tables import measures
from integrity.stats.resampling import plain_mean

_COLUMNS_OF_CORPUS_METRIC = {
    r"perplexity|ppl": "`nll` and `tokens`, with --metric perplexity",
    r"wer|cer|worderrorrate": "the errors as `numerator` and the lengths as `denominator`, with --lower-is-better",
}


def about_scores(system: System, columns: Sequence[str], options: ReadOptions) -> Iterator[str]:
    """Yield the warnings about one system's scores."""
    if system.function is not plain_mean:
        return
    scores = system.statistics[:, 0]
    if set(np.unique(scores[~np.isnan(scores)]).tolist()) == {-1, 0, 1}:
        yield (
            f"{system.source}: -1 was taken for a score of {system.name}. "
            "If it marks a sample that ended in an error, leave the cell empty, and give --errors."
        )
    for names, better_columns in _COLUMNS_OF_CORPUS_METRIC.items():
        if re.fullmatch(names, name_key(system.metric)) and measures.has_lengths(columns):
            yield (
                f"{system.source}: {system.metric} is the mean of the items' own, whatever their lengths. "
                f"For that of the whole text, give {better_columns}."
            )
    if options.errors == "drop" and (kept := measures.errors_beside_scores(system, columns)):
        yield (
            f"{system.source}: --errors drop kept the rows of {system.name} that have a score beside their error "
            f"({kept:,}). To drop those too, leave their scores empty."
        )
