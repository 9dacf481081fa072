"""Reads the results that take more than one number an item: lists of parts or samples, ratios, and perplexities."""

import dataclasses
import functools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.choice import PASS_AT_K, USUAL_METRICS
from integrity.scores.columns import column_named
from integrity.scores.system import ReadOptions, System
from integrity.scores.tables.table import Table
from integrity.scores.values import as_id, as_score, is_score
from integrity.stats.estimate import Values
from integrity.stats.metrics import bits_per_byte, perplexity, ratio
from integrity.stats.resampling import Metric

_LOG_LIKELIHOOD_COLUMNS = ("loglikelihood", "logprob", "sumlogprob", "totallogprob", "ll", "nll")
_TOKEN_COLUMNS = ("tokens", "ntokens", "numtokens", "tokencount")
_WORD_COLUMNS = ("words", "nwords", "numwords", "wordcount")
_BYTE_COLUMNS = ("bytes", "nbytes", "numbytes", "bytecount")
_LENGTHS_OF_METRIC = {
    "perplexity": _TOKEN_COLUMNS + _WORD_COLUMNS,
    "wordperplexity": _WORD_COLUMNS,
    "byteperplexity": _BYTE_COLUMNS,
    "bitsperbyte": _BYTE_COLUMNS,
}
_ERROR_COLUMNS = ("error", "errored", "errormessage", "exception")
# The letters are those of Chen et al. (2021): of n samples, c are correct.
_SAMPLES_COLUMNS = ("n", "nsamples", "numsamples")
_PASSES_COLUMNS = ("c", "ncorrect", "numcorrect", "npassed", "numpassed")
_MOST_SAMPLES_OF_AN_ITEM = 100_000
_LIST_AS_TEXT = re.compile(r"\s*\[(?P<elements>[^\[\]]*)\]\s*")
_RECORDS_SAMPLED = 20


class Ratio(NamedTuple):
    """A metric that is a function of one sum over another, and where a table has the two."""

    metric: str
    function: Metric
    columns: tuple[str, ...]
    parts: Callable[..., tuple[float, float]]
    """Turns a row's cells under `columns` into its numerator and denominator, or raises ValueError."""
    expected: str
    """What those cells must hold, for messages."""


def ratio_in(table: Table, score_paths: Sequence[str], options: ReadOptions) -> Ratio | None:
    """Return the ratio of sums that the table is to be scored by, if it has one and no other metric is meant."""
    asked = name_key(options.metric or "")
    if asked in _LENGTHS_OF_METRIC and (of_likelihoods := _ratio_of_likelihoods(table, options.metric or "")):
        return of_likelihoods
    if column := _column_of_lists(table, score_paths, options.metric):
        return Ratio(column, ratio, (column,), _right_and_all, "a list of true and false, or of 1 and 0")
    numerator, denominator = (column_named(table.columns, (name,)) for name in ("numerator", "denominator"))
    if numerator and denominator and asked in ("", "ratio"):
        return Ratio("ratio", ratio, (numerator, denominator), _two_numbers, "numbers, the second not below 0")
    return None


def _ratio_of_likelihoods(table: Table, metric: str) -> Ratio | None:
    likelihood = column_named(table.columns, _LOG_LIKELIHOOD_COLUMNS)
    length = column_named(table.columns, _LENGTHS_OF_METRIC[name_key(metric)])
    if not likelihood or not length:
        return None
    function = bits_per_byte if name_key(metric) == "bitsperbyte" else perplexity
    is_negated = name_key(likelihood) == "nll"
    parts = functools.partial(_nats_and_length, sign=1 if is_negated else -1)
    expected = f"a sum in nats that is {'at least' if is_negated else 'at most'} 0, and the text's length"
    return Ratio(metric, function, (likelihood, length), parts, expected)


def statistics_of(measure: Ratio, table: Table) -> Values:
    """Return each row's numerator and denominator."""
    statistics = np.empty((len(table.records), 2))
    for position, record in enumerate(table.records):
        cells = [record.get(column) for column in measure.columns]
        try:
            statistics[position] = measure.parts(*cells)
        except ValueError:
            raise InputError(
                f"{table.source}, row {table.rows[position]}: {' and '.join(measure.columns)} cannot be "
                f"{' and '.join(map(repr, cells))}. Write {measure.expected}."
            ) from None
    return statistics


def with_a_row_for_each_sample(table: Table, score_paths: Sequence[str], options: ReadOptions) -> Table:
    """If pass@k is asked of a column of lists, take their elements for samples, and give each a row.

    So it is with samples that a table only counts, unless another metric is meant.
    """
    asked = PASS_AT_K.fullmatch(options.metric or "")
    samples, passes = column_named(score_paths, _SAMPLES_COLUMNS), column_named(score_paths, _PASSES_COLUMNS)
    if asked:
        are_counts_meant = not asked["metric"] and not column_named(score_paths, (name_key(asked[0]),))
    else:
        are_counts_meant = not options.metric and len(score_paths) == 2
    if samples and passes and table.id_column and are_counts_meant:
        return _with_counted_samples(table, samples, passes, score_paths)
    column = _column_of_lists(table, score_paths, asked["metric"]) if asked else None
    if not column:
        return table
    if not table.id_column:
        raise InputError(f"{table.source}: has a list of samples in each row, but no ids. Add a column `id`.")
    records, rows = [], []
    for record, row in zip(table.records, table.rows, strict=True):
        for sample in _elements(record.get(column)) or [record.get(column) or None]:
            records.append(record | {column: sample})
            rows.append(row)
    return dataclasses.replace(table, records=records, rows=rows)


def _with_counted_samples(table: Table, samples_column: str, passes_column: str, score_paths: Sequence[str]) -> Table:
    """Replace the columns of scores by `passed`, with as many rows for each item as it has samples."""
    columns = [column for column in table.columns if column not in score_paths]
    records, rows = [], []
    for record, row in zip(table.records, table.rows, strict=True):
        cells = record.get(samples_column), record.get(passes_column)
        samples, passes = (as_score(cell) if is_score(cell) else math.nan for cell in cells)
        are_whole = samples.is_integer() and passes.is_integer()
        if not (are_whole and 0 <= passes <= samples and 0 < samples <= _MOST_SAMPLES_OF_AN_ITEM):
            raise InputError(
                f"{table.source}, row {row}: {samples_column} and {passes_column} cannot be {cells[0]!r} and "
                f"{cells[1]!r}. Write the number of samples, and the number of those that passed."
            )
        fields = {column: record.get(column) for column in columns}
        records += [fields | {"passed": 1}] * int(passes) + [fields | {"passed": 0}] * int(samples - passes)
        rows += [row] * int(samples)
    return dataclasses.replace(table, records=records, rows=rows, columns=[*columns, "passed"])


def mark_errors(system: System, columns: Sequence[str]) -> None:
    """Mark the rows that have an error in place of a score. Beside a score, an error is only why a sample failed."""
    column = column_named(columns, _ERROR_COLUMNS)
    if not column:
        return
    unscored = np.isnan(system.statistics[:, 0]).tolist()
    system.errored = [
        lacks_score and _says_error(record.get(column))
        for record, lacks_score in zip(system.records, unscored, strict=True)
    ]


def errors_beside_scores(system: System, columns: Sequence[str]) -> int:
    """Count the rows that have an error, and a score all the same."""
    column = column_named([name for name in columns if name != system.metric], _ERROR_COLUMNS)
    if not column:
        return 0
    scored = np.flatnonzero(~np.isnan(system.statistics[:, 0]))
    return sum(_says_error(system.records[row].get(column)) for row in scored)


def has_lengths(columns: Sequence[str]) -> bool:
    """Say whether a table gives the length of each item's text."""
    return column_named(columns, _TOKEN_COLUMNS + _WORD_COLUMNS + _BYTE_COLUMNS) is not None


def _says_error(cell: Any) -> bool:
    return as_score(cell) > 0 if is_score(cell) else bool(as_id(cell))


def _column_of_lists(table: Table, score_paths: Sequence[str], asked: str | None) -> str | None:
    """Return the column of the metric that is meant, if that holds lists of right and wrong."""
    sample = table.records[:_RECORDS_SAMPLED]
    of_lists = [column for column in table.columns if _holds_lists([record.get(column) for record in sample])]
    if asked:
        return column_named(of_lists, (name_key(asked),))
    meant = column_named([*of_lists, *score_paths], USUAL_METRICS)
    if meant is None and len(of_lists) == 1 and not score_paths:
        return of_lists[0]
    return meant if meant in of_lists else None


def _holds_lists(cells: Sequence[Any]) -> bool:
    lists = [elements for elements in map(_elements, cells) if elements]
    other_values = sum(_elements(cell) is None and bool(as_id(cell)) for cell in cells)
    return len(lists) > other_values and all(is_score(part) and as_score(part) in (0, 1) for part in lists[0])


def _elements(cell: Any) -> list[Any] | None:
    """Return the elements of a list, which a CSV file has as text, or None if the cell is no list."""
    if isinstance(cell, list):
        return cell
    if isinstance(cell, str) and (as_text := _LIST_AS_TEXT.fullmatch(cell)):
        return list(as_text["elements"].replace(",", " ").split())
    return None


def _right_and_all(cell: Any) -> tuple[float, float]:
    elements = _elements(cell)
    if elements is None and math.isnan(as_score(cell)):
        return math.nan, math.nan
    parts = [as_score(part) for part in ([cell] if elements is None else elements)]
    if not all(0 <= part <= 1 for part in parts):
        raise ValueError(cell)
    return sum(parts), len(parts)


def _two_numbers(numerator_cell: Any, denominator_cell: Any) -> tuple[float, float]:
    numerator, denominator = as_score(numerator_cell), as_score(denominator_cell)
    if denominator < 0:
        raise ValueError(denominator_cell)
    return (math.nan, math.nan) if math.isnan(denominator) else (numerator, denominator)


def _nats_and_length(likelihood_cell: Any, length_cell: Any, *, sign: int) -> tuple[float, float]:
    likelihood, length = _two_numbers(likelihood_cell, length_cell)
    if sign * likelihood < 0:
        raise ValueError(likelihood_cell)
    return sign * likelihood, length
