"""Scores systems that come as outputs: texts by BLEU or chrF, and predicted labels by F1 or accuracy."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from integrity.errors import InputError
from integrity.extras import needs_extra
from integrity.records.read import read_lines
from integrity.scores.choice import choose
from integrity.scores.computed_metrics import LABEL_METRICS, TEXT_METRICS
from integrity.scores.system import ReadOptions, System, statistics_of_scores
from integrity.stats import metrics

_POSITIVE_LABELS = ("1", "true", "yes", "positive", "pos")
_MAX_LABELS_LISTED = 5
_OPTION_LETTER = re.compile(r"[(\[]?([a-j])[)\].:]*")
# With more different answers than both of these, they are free answers and not classes. This is our rule of thumb.
_MOST_CLASSES_OF_A_SHORT_TABLE = 10
_MOST_CLASSES_PER_ITEM = 0.2


def read_output_lines(lines_or_path: Any, *, name: str, source: str, options: ReadOptions) -> System:
    """Read one output from each line, and score it against the same line of the gold texts if there are any.

    An item's id is the number of its line, from 0.
    """
    outputs = _lines_of(lines_or_path)
    golds = [_lines_of(gold) for gold in options.gold]
    for gold_lines, gold in zip(golds, options.gold, strict=True):
        if len(gold_lines) != len(outputs) or not gold_lines:
            gold_name = gold if isinstance(gold, str | os.PathLike) else "the gold text"
            raise InputError(
                f"{source} has {len(outputs):,} lines and {gold_name} has {len(gold_lines):,}. "
                "Give one line for each segment in both."
            )
    has_canary = _starts_with_canary(golds[0] if golds else outputs)
    first_line = 1 if has_canary else 0
    ids = [str(line) for line in range(first_line, len(outputs))]
    system = System(
        name=name,
        source=source,
        metric="",
        ids=ids,
        statistics=statistics_of_scores([math.nan] * len(ids)),
        outputs=outputs[first_line:],
        expected=golds[0][first_line:] if golds else [],
        notes=["left out the first line, which is a canary"] if has_canary else [],
    )
    if golds:
        score_texts(system, system.outputs, [gold_lines[first_line:] for gold_lines in golds], options)
    return system


def score_texts(
    system: System, outputs: list[str], references: Sequence[Sequence[str | None]], options: ReadOptions
) -> None:
    """Give the system one of the `TEXT_METRICS`, and its statistics.

    Each of the `references` runs parallel to the outputs, and has None where an item has fewer references than others.
    """
    system.metric = choose("metric", TEXT_METRICS, asked=options.metric, source=system.source, notes=system.notes)
    with needs_extra("mt", "Scoring with BLEU or chrF"):
        from sacrebleu.metrics import BLEU, CHRF
    scorer: Any = BLEU(force=True) if system.metric == "bleu" else CHRF()
    # These are the statistics that sacrebleu's own significance tests resample. The method has no public name.
    statistics = np.array(scorer._extract_corpus_statistics(outputs, references), np.float64)
    system.notes.append(f"sacrebleu signature {scorer.get_signature()}")
    if system.metric == "sentence-chrf":
        system.statistics = statistics_of_scores(metrics.chrf(statistics))
    else:
        system.statistics = statistics
        system.function = metrics.bleu if system.metric == "bleu" else metrics.chrf


def score_labels(system: System, predictions: list[str], labels: list[str], options: ReadOptions) -> None:
    """Give the system one of the `LABEL_METRICS`, and its statistics. An item with an empty label has no score."""
    if not any(labels):
        raise InputError(f"{system.source}: its column of right answers is empty. Fill it in, or add a `score` column.")
    has_options = are_option_letters(labels)
    if has_options:
        predictions, labels = _bare_letters(predictions), _bare_letters(labels)
    classes = sorted(set(labels) - {""})
    # An option's letter or a free answer means something else in each item, so F1 by class would mean nothing.
    has_free_answers = len(classes) > max(_MOST_CLASSES_OF_A_SHORT_TABLE, _MOST_CLASSES_PER_ITEM * len(labels))
    system.metric = choose(
        "metric",
        LABEL_METRICS,
        asked=options.metric,
        preferred=("accuracy",) if has_options or has_free_answers else (),
        source=system.source,
        notes=system.notes,
    )
    if set(predictions).isdisjoint(classes):
        raise InputError(
            f"{system.source}: no prediction (such as {predictions[0]!r}) is one of the labels "
            f"({', '.join(classes[:_MAX_LABELS_LISTED])}). Spell both alike."
        )
    if has_options and (unparsed := [prediction for prediction in predictions if len(prediction) > 1]):
        system.warnings.append(
            f"{system.source}: {len(unparsed):,} predictions of {system.name}, such as {unparsed[0][:40]!r}, are no "
            "option's letter and count as wrong. Extract the letter first if they hold one."
        )
    if system.metric == "accuracy":
        system.statistics = statistics_of_scores(
            prediction == label if label else math.nan for prediction, label in zip(predictions, labels, strict=True)
        )
        return

    positive_classes = [label for label in classes if label in _POSITIVE_LABELS]
    if system.metric == "f1" and len(classes) <= 2 and positive_classes:
        classes = positive_classes  # The usual F1 is the macro average over this one class.
    else:
        system.metric = "macro-f1"
    is_predicted = np.array(predictions)[:, None] == np.array(classes)
    is_true = np.array(labels)[:, None] == np.array(classes)
    numerators = 2 * (is_predicted & is_true).astype(np.float64)
    denominators = is_predicted.astype(np.float64) + is_true
    system.statistics = np.stack([numerators, denominators], axis=2).reshape(len(labels), -1)
    system.statistics[np.array(labels) == ""] = np.nan
    system.function = metrics.macro_f1


def are_option_letters(labels: list[str]) -> bool:
    """Say whether labels, in lower case, are the letters of a multiple-choice question: `a`, `(b)` or `c.`."""
    return any(labels) and all(_OPTION_LETTER.fullmatch(label) for label in set(labels) - {""})


def _bare_letters(labels: list[str]) -> list[str]:
    return [letter[1] if (letter := _OPTION_LETTER.fullmatch(label)) else label for label in labels]


def _lines_of(lines_or_path: Any) -> list[str]:
    if isinstance(lines_or_path, str | os.PathLike):
        return read_lines(Path(lines_or_path).expanduser())
    return list(lines_or_path)


def _starts_with_canary(lines: list[str]) -> bool:
    """Say whether the first line is a canary and no segment, as it is in the files of WMT24."""
    return bool(lines) and "canary guid" in lines[0].lower()
