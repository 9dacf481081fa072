"""Gives the roles that need no guess: those of the user's flags, of a known layout, and of a plain headerless table."""

import string

from integrity.benchmark.fields import Fields, values_at
from integrity.benchmark.roles.column import Column
from integrity.benchmark.roles.draft import Draft
from integrity.benchmark.vocabulary import KNOWN_LAYOUTS
from integrity.errors import InputError
from integrity.formatting import did_you_mean
from integrity.records.names import name_key

_LONGEST_LEADING_ANSWER_LETTERS = 12


def apply_flags(draft: Draft, asked: Fields, where: str) -> None:
    for role in ("question", "answer", "context", "id"):
        if path := getattr(asked, role):
            setattr(draft, role, _asked_column(draft, path, role, where))
            draft.settled.add(role)
    if asked.choices:
        draft.choices = [_asked_column(draft, path, "choices", where) for path in asked.choices]
        draft.settled.add("choices")
    draft.further_prompts = [column for column in draft.columns if column.path in asked.further_prompts]


def _asked_column(draft: Draft, path: str, role: str, where: str) -> Column:
    paths = [column.path for column in draft.columns]
    if path in paths or any(value not in (None, []) for value in values_at(draft.records, path)):
        return Column(path, draft.records)
    for column in draft.columns:
        if column.name == name_key(path):
            return column
    hint = f" {did_you_mean(path, paths)}".rstrip()
    raise InputError(f"{where}: --{role} names {path!r}, which no record has.{hint} The fields are {', '.join(paths)}.")


def apply_known_layout(draft: Draft) -> None:
    """Apply the first row of data/layouts.toml whose fields the file has, and no flag has taken."""
    by_name = {column.name: column for column in draft.free}
    layout = next((layout for layout in KNOWN_LAYOUTS if by_name.keys() >= set(layout.fields)), None)
    if layout is None:
        return
    draft.is_inference = layout.is_inference
    draft.class_names = tuple(layout.classes or ())
    if layout.question and not draft.question:
        *draft.before_question, draft.question = (by_name[name] for name in layout.question)
        draft.settled.add("question")
    if layout.context and not draft.context:
        draft.context = by_name[layout.context]


def apply_positions(draft: Draft) -> None:
    """Read the tables without a header that are plain to see: a question and an answer, or with choices between."""
    left = draft.free
    if len(left) > 1 and not draft.question and left[0].share(lambda text: text.strip().isdecimal()) == 1:
        left = left[1:]  # a running number
    choice_count = len(left) - (1 if draft.question else 2)
    if not draft.choices and choice_count >= 2 and _holds_keys(left[-1], choice_count):
        draft.question = draft.question or left[0]
        draft.answer = draft.answer or left[-1]
        draft.choices = left[-1 - choice_count : -1]
    else:
        if not draft.question and 0 < len(left) <= 2:
            is_answer_first = left[0].length < _LONGEST_LEADING_ANSWER_LETTERS < left[-1].length
            draft.question = left.pop(-1 if is_answer_first else 0)
        if len(left) == 1:
            draft.answer = draft.answer or left[0]
    if draft.question:
        draft.settled.add("question")


def _holds_keys(column: Column, choice_count: int) -> bool:
    keys = {str(value).strip().strip("()").upper() for value in set(column.values)}
    is_lettered = keys <= set(string.ascii_uppercase[:choice_count])
    return bool(keys) and (is_lettered or keys <= set(string.digits[: choice_count + 1]))
