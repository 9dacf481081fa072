"""Pools the subjects of one benchmark, which a harness logs apart, into one system."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from integrity.errors import InputError
from integrity.scores.system import Average, StatedFigure, System


def pool_subjects(parts: Mapping[str, System], *, task: str, source: str, average: Average) -> System:
    """Make one system of each subject's own. An item's id becomes `<subject>/<id>`, and the stated figures are kept."""
    metrics = sorted({part.metric for part in parts.values()})
    if len(metrics) > 1:
        raise InputError(
            f"{source}: the subjects of {task} have different metrics ({', '.join(metrics)}). "
            "Choose one with --metric and --filter, or give the files of one subject."
        )
    first = next(iter(parts.values()))
    pooled = System(
        name=first.name,
        source=source,
        metric=first.metric,
        ids=[],
        statistics=np.concatenate([part.statistics for part in parts.values()]),
        function=first.function,
        setup=dataclasses.replace(first.setup, task=task),
        notes=[*first.notes, f"pooled the items of {len(parts)} tasks"],
        lower_is_better=first.lower_is_better,
        reducer=first.reducer,
        average=average,
        cut_short=any(part.cut_short for part in parts.values()),
        limited=any(part.limited for part in parts.values()),
    )
    for subject, part in parts.items():
        rows = len(part.ids)
        pooled.ids += [f"{subject}/{item_id}" for item_id in part.ids]
        pooled.subjects += [subject] * rows
        pooled.records += [{"task": subject, **record} for record in part.records or [{}] * rows]
        pooled.texts |= _within(subject, part.texts)
        pooled.hashes |= _within(subject, part.hashes)
        pooled.logged_prompts |= _within(subject, part.logged_prompts)
        pooled.errored += part.errored or [False] * rows
        pooled.warnings += part.warnings
        if not part.cut_short:
            pooled.stated += [StatedFigure(figure.value, subject) for figure in part.stated]
    if all(part.outputs for part in parts.values()):
        pooled.outputs = [output for part in parts.values() for output in part.outputs]
    if all(part.expected for part in parts.values()):
        pooled.expected = [answer for part in parts.values() for answer in part.expected]
    return pooled


def shared_name(names: list[str]) -> str:
    """Return the words that all the names start with, as `mmlu` for `mmlu_law` and `mmlu_logic`."""
    shared_words = []
    for words in zip(*(name.split("_") for name in names), strict=False):
        if len(set(words)) > 1:
            break
        shared_words.append(words[0])
    return "_".join(shared_words)


def _within(subject: str, by_id: dict[str, str]) -> dict[str, str]:
    return {f"{subject}/{item_id}": value for item_id, value in by_id.items()}
