"""Makes each item's twin, by whichever changes are safe for it."""

import dataclasses
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from corpora_adapters.record_text import text_of
from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.item import Benchmark, BenchmarkFile, Item
from integrity.benchmark.options import with_options_apart
from integrity.workflows.perturb.choices import new_order, reordered_record
from integrity.workflows.perturb.code import Problem, code_renamer, problem_of
from integrity.workflows.perturb.cross_references import refuse_cross_references
from integrity.workflows.perturb.keys import letter_at, position_of
from integrity.workflows.perturb.names import name_swapper
from integrity.workflows.perturb.unsafe import UnsafeError


class Twin(NamedTuple):
    """A changed item, and its record in the benchmark's layout."""

    item: Item
    """It keeps its original's id."""
    record: dict[str, Any]
    changes: tuple[str, ...]
    """What was changed: "choices", "labels", "names" or "code"."""


def make_twins(benchmark: Benchmark, seed: int, labels: str | None) -> tuple[list[list[Twin]], dict[str, str]]:
    """Return the twins of each of the benchmark's files, and the reason for each item that has none, by its id."""
    twins_by_file = []
    left_out = {}
    first_item = 0
    for file, guessed_fields in zip(benchmark.files, benchmark.guesses, strict=True):
        items = benchmark.items[first_item : first_item + len(file.records)]
        first_item += len(items)
        fields = dataclasses.replace(guessed_fields, literal=_answers_are_texts(file.records, items, guessed_fields))
        twins = []
        for record, item in zip(file.records, items, strict=True):
            # Each item seeds its own generator, so that its twin stays the same when other items come or go.
            rng = Random(f"{seed}/{item.id}")
            try:
                _refuse_unsafe_layout(item, file, fields)
                twins.append(_twin_of(item, record, fields, rng, labels))
            except UnsafeError as reason:
                left_out[item.id] = str(reason)
        twins_by_file.append(twins)
    return twins_by_file, left_out


def _refuse_unsafe_layout(item: Item, file: BenchmarkFile, fields: Fields) -> None:
    """Refuse the items whose twins could not be written as they were published, or would be wrong in another part."""
    if file.has_grouped_items:
        raise UnsafeError("it is one of the items of a nested record")
    if fields.is_reversible:
        raise UnsafeError("it is a translation, which may spell a name differently")
    if len(item.choices) > 1 and item.label and item.other_answers:
        raise UnsafeError("several of its choices are right")
    if item.further_prompts and not fields.has_turns:
        raise UnsafeError("it has other wordings, which may not change alike")


def _answers_are_texts(records: Sequence[dict[str, Any]], items: Sequence[Item], fields: Fields) -> bool:
    """Say whether a file gives every answer as the right choice's text, so that an answer "2" is not a position."""
    return all(
        record.get(fields.answer or "") == item.answer and item.answer != item.label
        for record, item in zip(records, items, strict=True)
    )


def _twin_of(item: Item, record: dict[str, Any], fields: Fields, rng: Random, labels: str | None) -> Twin:
    """Rename in a programming problem. In any other item, reorder the choices, swap people's names, or do both."""
    prompt = value_at(record, fields.question or "")
    if not item.choices and isinstance(prompt, str) and (problem := problem_of(prompt, raw_solution(record, fields))):
        return _with_code_renamed(item, record, fields, problem, rng)
    item = with_choices_and_label(item)
    twin = Twin(item, record, changes=())
    if item.choices:
        twin = _with_choices_reordered(twin, fields, rng, labels)
    try:
        swap_names = name_swapper(item, text_of(twin.record), rng)
    except UnsafeError:
        if twin.changes:
            return twin
        raise
    return Twin(
        item=twin.item._replace(question=swap_names(item.question), answer=swap_names(item.answer)),
        record={key: value if key == fields.id else _edited(value, swap_names) for key, value in twin.record.items()},
        changes=(*twin.changes, "names"),
    )


def raw_solution(record: dict[str, Any], fields: Fields) -> str:
    """Return a record's solution as it is written, with the indentation that it may start with."""
    solution = value_at(record, fields.solution or fields.answer or "")
    return solution if isinstance(solution, str) else ""


def _with_code_renamed(item: Item, record: dict[str, Any], fields: Fields, problem: Problem, rng: Random) -> Twin:
    rename = code_renamer(problem, (value for key, value in record.items() if key != fields.id), rng)
    return Twin(
        item=item._replace(question=rename(item.question), answer=rename(item.answer)),
        record={key: value if key == fields.id else _edited(value, rename) for key, value in record.items()},
        changes=("code",),
    )


def with_choices_and_label(item: Item) -> Item:
    """Set apart the choices that stand inside a question, and find the right one's letter if it is given in words."""
    item = with_options_apart(item)
    choices = [choice.lower() for choice in item.choices]
    if item.label or item.answer.lower() not in choices:
        return item
    return item._replace(label=letter_at(choices.index(item.answer.lower())))


def _with_choices_reordered(original: Twin, fields: Fields, rng: Random, labels: str | None) -> Twin:
    item = original.item
    refuse_cross_references(item)
    if not fields.choices and (fields.has_turns or fields.before_question):
        raise UnsafeError("its choices cannot be written back to where they were read from")
    order = new_order(item, rng)
    record = reordered_record(original.record, fields, item, order, labels)
    # The records are compared as text, because dicts are equal whatever the order of their keys.
    if str(record) == str(original.record):
        raise UnsafeError("its choices cannot be written back to where they were read from")
    choices = tuple(item.choices[source] for source in order)
    label = letter_at(order.index(position_of(item.label)))
    changes = ("choices", "labels") if labels else ("choices",)
    return Twin(item._replace(choices=choices, label=label), record, changes)


def _edited(value: Any, edit: Callable[[str], str]) -> Any:
    """Edit every text inside a value. Keys are among them, since some benchmarks use the choices as keys."""
    if isinstance(value, str):
        return edit(value)
    if isinstance(value, dict):
        return {edit(key) if isinstance(key, str) else key: _edited(inner, edit) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_edited(inner, edit) for inner in value]
    return value
