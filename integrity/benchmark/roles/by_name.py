"""Gives roles to the fields whose names suggest them, where the content agrees."""

import re
from collections import defaultdict
from typing import Any

from integrity.benchmark.choices import as_choices
from integrity.benchmark.keys import KEY, MOST_KEYS
from integrity.benchmark.measures import long_text
from integrity.benchmark.roles.column import MOST, Column
from integrity.benchmark.roles.draft import Draft
from integrity.benchmark.roles.relations import contains, series_in
from integrity.benchmark.vocabulary import LANGUAGES, NAMES

_CHOICE_STEM = re.compile(r"(.*\.)?(|option|choice|answer|ending|sol|op|opt|alternative|mcanswer)")
_WRONG_ANSWER = re.compile(r"(incorrectanswer|distractor|wronganswer)\d")
# Such as "de", "text_de", "text_pt-BR" or "sentence_deu_Latn".
_WITH_LANGUAGE = re.compile(r"(?P<stem>.*?)(?:^|[._ -])(?P<code>[A-Za-z]+)(?P<variant>[_-](?:[A-Z][a-z]{3}|[A-Z]{2}))?")
_SHORTEST_HINTED_PASSAGE_LETTERS = 40


def name_question(draft: Draft) -> None:
    """Take the likeliest name. A field that never varies, or holds only a kind, yields to a later one."""
    if draft.question:
        return
    candidates = [column for column in draft.named("question") if column.holds(str, list, tuple) and column.texts]
    telling = (column for column in candidates if not column.is_constant and not column.is_tag)
    draft.question = next(telling, None) or next(iter(candidates), None)


def name_translation(draft: Draft) -> None:
    """Take the same text in several languages for a translation. Beside an answer, it is a question's wordings."""
    if draft.question and "question" not in draft.settled:
        return
    by_stem: dict[str, list[Column]] = defaultdict(list)
    for column in filter(None, [draft.question, *draft.free]):
        match = _WITH_LANGUAGE.fullmatch(column.path)
        is_language = match and (match["code"].lower() in LANGUAGES or (len(match["code"]) == 3 and match["variant"]))
        if match and is_language and column.is_text:
            by_stem[match["stem"]].append(column)
    groups = [group for group in by_stem.values() if len(group) > 1 and draft.question in (None, group[0])]
    if not groups:
        return
    first, *others = next((group for group in groups if group[0].hints_at("question")), groups[0])
    has_answer = any(column not in (first, *others) and not column.holds(dict) for column in draft.named("answer"))
    draft.question = first
    if has_answer or first.hints_at("question"):
        draft.further_prompts += others
    elif not draft.answer:
        draft.answer = draft.solution = others[0]
        draft.is_reversible = "question" not in draft.settled
    draft.settled.add("question")


def name_choices(draft: Draft) -> None:
    if draft.choices:
        return
    listed = draft.first_named("choices", lambda column: column.holds(list, tuple, dict, str))
    series = [columns for stem, columns in series_in(draft.free).items() if _CHOICE_STEM.fullmatch(stem)]
    if listed:
        draft.choices = [listed]
    elif series:
        draft.choices = series[0]
    else:
        draft.choices = [column for column in draft.free if column.hints_at("choices") and lists_choices(column)][:1]


def lists_choices(column: Column) -> bool:
    """Say whether each of the column's values is a list or a mapping of several texts, packed into a cell or not."""
    if column.is_conversation or not column.values:
        return False
    first = column.values[0]
    if not column.holds(list, tuple, dict) and not (isinstance(first, str) and first.startswith(("[", "{"))):
        return False
    if isinstance(first, dict) and not _may_map_choices(first):
        return False
    return all(len(as_choices(value).texts) > 1 for value in column.values[: len(column.texts)])


def _may_map_choices(mapping: dict[str, Any]) -> bool:
    """Tell an object of choices from one that groups any other fields."""
    choices = as_choices(mapping)
    return choices.marked is not None or all(KEY.fullmatch(label) for label in choices.labels)


def name_answer(draft: Draft) -> None:
    """Take the likeliest name. An object with no answer that we can find in it yields to a later one."""
    if not draft.answer:
        candidates = list(draft.named("answer"))
        readable = (column for column in candidates if not column.holds(dict) or column.answers)
        draft.answer = next(readable, None) or next(iter(candidates), None) or _hinted_answer(draft)
    if draft.answer and not draft.choices:
        wrong = sorted((column for column in draft.free if _WRONG_ANSWER.fullmatch(column.name)), key=_path)
        draft.choices = [draft.answer, *wrong] if wrong else []
    if draft.answer and not draft.choices:
        draft.other_answers = list(draft.named("other_answers"))


def _hinted_answer(draft: Draft) -> Column | None:
    """Find a name such as `answers_spans`. With choices, only a field that fits them can be the answer."""
    if draft.choices or draft.withholds_answers:
        return None
    for column in draft.free:
        is_hinted = column.hints_at("answer") and column.last_name not in NAMES["solution"]
        if is_hinted and column.answers and column.filled_share >= MOST and not column.is_constant:
            is_closed_set = not column.holds(list, tuple) and len(column.answers) <= MOST_KEYS
            if is_closed_set or "label" not in column.name:
                return column
    return None


def _path(column: Column) -> str:
    return column.path


def name_context(draft: Draft) -> None:
    if draft.context:
        return
    draft.context = draft.first_named("context", lambda column: column.holds(str, list, tuple, dict))
    if not draft.context and draft.question and draft.question.name == "instruction":
        draft.context = next((column for column in draft.free if column.name == "input"), None)
    if not draft.context:
        hinted = (column for column in draft.free if column.hints_at("context") and not column.hints_at("question"))
        passages = (column for column in hinted if column.is_text and column.length >= _SHORTEST_HINTED_PASSAGE_LETTERS)
        # Code that repeats the answer is the test of a reply, and is not given to the model.
        draft.context = next((column for column in passages if not _is_test_code(draft, column)), None)


def _is_test_code(draft: Draft, column: Column) -> bool:
    replies = [other for other in draft.columns if other is not column and other.name in NAMES["solution"]]
    return column.is_code and any(contains(draft, column, reply) for reply in replies)


def name_solution(draft: Draft) -> None:
    """Take a solution's name, also inside an object such as `other`."""
    if draft.solution:
        return
    if draft.answer and draft.answer.name in NAMES["solution"] and not draft.choices:
        draft.solution = draft.answer
        return
    texts = [column for column in draft.free if column.is_text and not column.is_constant]
    listed = [column for column in draft.free if column.name == "solutions" and any(map(long_text, column.values))]
    named = (column for name in NAMES["solution"] for column in (*texts, *listed) if column.last_name == name)
    hinted = (column for column in texts if column.hints_at("solution"))
    draft.solution = next(named, None) or next(hinted, None)
