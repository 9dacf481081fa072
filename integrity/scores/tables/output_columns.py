"""Reads the columns that hold what a system wrote and what it should have written, and scores one against the other."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from corpora_adapters.record_text import text_of
from integrity.records.names import name_key
from integrity.scores.columns import column_named
from integrity.scores.computed_metrics import LABEL_METRICS, TEXT_METRICS
from integrity.scores.outputs import are_option_letters, score_labels, score_texts
from integrity.scores.system import ReadOptions, System
from integrity.scores.values import as_id

# A prediction can be held against the right answer as it stands. A response is free text, which is only shown.
_PREDICTION_COLUMNS = (
    "prediction", "pred", "predicted", "predictedlabel", "ypred", "hypothesis", "output", "translation", "mt",
)  # fmt: skip
_RESPONSE_COLUMNS = ("response", "completion", "generation", "solution", "summary", "modeloutput", "modelanswer")
_OUTPUT_COLUMNS = _PREDICTION_COLUMNS + _RESPONSE_COLUMNS
_REFERENCE_COLUMNS = ("reference", "references", "ref")
_LABEL_COLUMNS = ("label", "gold", "goldlabel", "truelabel", "ytrue", "target", "groundtruth", "answer")
_EXPECTED_COLUMNS = _REFERENCE_COLUMNS + _LABEL_COLUMNS
_MAX_SPACES_IN_LABEL = 3  # If most right answers are longer than this, they are texts and not labels.


def has_outputs(columns: Sequence[str]) -> bool:
    return column_named(columns, _OUTPUT_COLUMNS) is not None


def should_score_predictions(columns: Sequence[str], options: ReadOptions, *, has_metric_column: bool) -> bool:
    """Say whether the table has predictions to score, and either lacks scores or lacks the metric that is asked for."""
    if not column_named(columns, _PREDICTION_COLUMNS) or not column_named(columns, _EXPECTED_COLUMNS):
        return False
    asked = name_key(options.metric or "")
    can_compute_asked = asked in map(name_key, TEXT_METRICS + LABEL_METRICS)
    return not has_metric_column or (can_compute_asked and not column_named(columns, (asked,)))


def attach_outputs(system: System, columns: Sequence[str], inside: str = "") -> None:
    """Copy the outputs and right answers from the system's records.

    In a table with one object for each system, `inside` names the column that holds this system's.
    """
    holders = [record[inside] if isinstance(record.get(inside), dict) else record for record in system.records]
    output_column = column_named([str(key) for key in holders[0]], _OUTPUT_COLUMNS)
    if output_column:
        system.outputs = [_as_text(holder.get(output_column)) for holder in holders]
    expected_column = column_named(columns, _EXPECTED_COLUMNS)
    if expected_column:
        system.expected = [_as_text(record.get(expected_column)) for record in system.records]


def score_predictions(system: System, columns: Sequence[str], options: ReadOptions) -> None:
    """Score the predictions in the system's records, as texts or as labels."""
    predictions = _column_values(system, column_named(columns, _PREDICTION_COLUMNS))
    answers = _column_values(system, column_named(columns, _EXPECTED_COLUMNS))
    long_answers = sum(str(answer).count(" ") > _MAX_SPACES_IN_LABEL for answer in answers)
    are_texts = column_named(columns, _REFERENCE_COLUMNS) or long_answers > len(answers) / 2
    if are_texts and not are_option_letters(_as_labels(answers)):
        references_by_item = [answer if isinstance(answer, list) else [answer] for answer in answers]
        references = list(zip_longest(*references_by_item))
        score_texts(system, [str(prediction or "") for prediction in predictions], references, options)
    else:
        score_labels(system, _as_labels(predictions), _as_labels(answers), options)


def _column_values(system: System, column: str | None) -> list[Any]:
    return [record.get(column or "") for record in system.records]


def _as_labels(values: list[Any]) -> list[str]:
    return [as_id(value).lower() for value in values]


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return text_of(value) if isinstance(value, list | dict) else str(value)
