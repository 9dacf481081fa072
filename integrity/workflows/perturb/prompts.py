"""Poses items to a model: the parts of each one's prompt, and what counts as the right reply.

A twin and its original go through the same function and template, so their prompts differ only where the twin does.
"""

import enum
import re
import string
from collections.abc import Sequence
from typing import Any

from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.item import Item
from integrity.benchmark.solutions import final_answer
from integrity.workflows.perturb.code import problem_of, texts_in
from integrity.workflows.perturb.keys import position_of
from integrity.workflows.perturb.twins import Twin, raw_solution

# The choices stand in the prompt. Scored one at a time, as lm-eval does ARC's, their order would never be seen.
_CHOICES_TEMPLATE = "{% for choice in choices %}{{labels[loop.index0]}}. {{choice}}\n{% endfor %}"
_NUMBER = re.compile(r"-?\$?\d[\d,]*(\.\d+)?")
_LONGEST_ANSWER_CHARACTERS = 80  # No model writes a longer answer letter for letter.


class Grading(enum.Enum):
    """How a task's replies are scored."""

    CHOICE = enum.auto()
    """The likeliest label is the model's choice."""
    NUMBER = enum.auto()
    """The last number in the reply must be the answer."""
    TEXT = enum.auto()
    """The reply's first line must be the answer."""
    TESTS = enum.auto()
    """The reply must pass the problem's tests."""


def grading_of(twins: Sequence[Twin]) -> Grading:
    """Choose the one way in which all of a task's items are scored."""
    if all("code" in twin.changes for twin in twins):
        return Grading.TESTS
    if all(twin.item.choices for twin in twins):
        return Grading.CHOICE
    are_numbers = all(not twin.item.choices and _NUMBER.fullmatch(_short_answer(twin.item)) for twin in twins)
    return Grading.NUMBER if are_numbers else Grading.TEXT


def template_of(grading: Grading, rows: Sequence[dict[str, Any]]) -> str:
    """Return the Jinja template that makes a prompt of each of these rows."""
    if grading is Grading.TESTS:
        return "{{prompt}}"
    context = "{{context}}\n" if any(row["context"] for row in rows) else ""
    choices = _CHOICES_TEMPLATE if any(row["choices"] for row in rows) else ""
    return context + "Question: {{question}}\n" + choices + "Answer:"


def posed(
    item: Item, record: dict[str, Any], fields: Fields, grading: Grading, labels: str | None
) -> dict[str, Any] | None:
    """Return an item's row in a task, or None if it cannot be scored in this way."""
    if grading is Grading.TESTS:
        return _posed_problem(item, record, fields)
    if item.further_prompts and fields.has_turns:
        return None
    shown_labels = list(labels or string.ascii_uppercase)[: len(item.choices)]
    row = {"context": item.context, "choices": item.choices, "labels": shown_labels}
    if not item.choices:
        answer = _short_answer(item)
        is_gradable = _NUMBER.fullmatch(answer) if grading is Grading.NUMBER else grading is Grading.TEXT and answer
        return row | {"target": answer} if is_gradable else None

    has_one_key = item.label and set(item.other_answers).isdisjoint(set(item.choices) - {item.answer})
    if not has_one_key or len(shown_labels) < len(item.choices) or grading is Grading.NUMBER:
        return None
    position = position_of(item.label)
    return row | {"target": position if grading is Grading.CHOICE else shown_labels[position]}


def _short_answer(item: Item) -> str:
    answer = (final_answer(item.answer) or item.answer).strip()
    return answer if len(answer) <= _LONGEST_ANSWER_CHARACTERS and "\n" not in answer else ""


def _posed_problem(item: Item, record: dict[str, Any], fields: Fields) -> dict[str, Any] | None:
    """Pose a problem as the beginning of a program, which the model's reply completes and the target tests."""
    prompt = value_at(record, fields.question or "")
    problem = problem_of(prompt, raw_solution(record, fields)) if isinstance(prompt, str) else None
    if problem is None:
        return None
    tests = _code_in(record, "test_list", "test", "tests")
    setup = _code_in(record, "test_imports", "test_setup_code")
    if re.search(r"(?m)^def check\(", tests) and record.get("entry_point"):
        tests += f"\ncheck({record['entry_point']})"
    elif not re.search(r"(?m)^assert\b", tests):
        return None  # Tests that nothing calls would let every reply pass.
    if not problem.is_completion:  # Only the tests say what the function is called.
        lines = f"{item.question.strip()}\nThe code must pass these tests:\n{tests}".splitlines()
        prompt = "".join(f"# {line}\n" for line in lines)
    return {"prompt": prompt, "target": f"{setup}\n{tests}".strip(), "is_completion": problem.is_completion}


def _code_in(record: dict[str, Any], *names: str) -> str:
    """Return the code of the first of these fields that has any."""
    return next(filter(None, ("\n".join(texts_in(record.get(name))) for name in names)), "")
