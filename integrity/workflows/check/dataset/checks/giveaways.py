"""Checks for items that are easier or less fair than they look: a choice stands twice, or the question tells all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from integrity.benchmark.measures import LONG_TEXT_LETTERS, is_code, letters
from integrity.findings.results import Check, Finding, Status, outcome, skipped
from integrity.workflows.check.dataset.answers import final_answer, plain_number
from integrity.workflows.check.dataset.contents import EXCERPT_CHARACTERS, Dataset, Row
from integrity.workflows.check.dataset.evidence import finding_at

_ANSWER_CUE = re.compile(
    r"""
    \\boxed\s*\{(?!\s*\}) | \#\#\#\#
    | \b(?:answer|solution)(?:\s+is\b\s*:?|\s*[:=])
    | \b(?:antwort|respuesta|réponse|resposta|risposta|ответ)\s*:
    | (?:答案|答え|正解|정답)\s*[:：是为為は]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OPENING_SIGNS = " \t\n*$\"'“(（[{"
_END_OF_STATEMENT = re.compile(r"""[*$"'”)）\]}]*[ \t]*(?:$|\n|[。;；]|[.!](?!\d))|[)）]""")
_LEADING_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*(?![\d/^:]|\s*[-+*×=])")
_LEAD_IN_CHARACTERS = 40
_ALTERNATIVES = re.compile(r"\b(?:or|vs|versus|between|among|oder|ou|o|или)\b|还是|或", re.IGNORECASE)

# These are our own rules of thumb for an answer that stands in its question without any cue.
_SHORTEST_TELLING_LETTERS = 4
_LONGEST_PLAIN_QUESTION_LETTERS = 300  # A longer one holds a passage, in which a short answer is meant to be found.
_EXTRACTIVE_SHARE = 0.5  # If more of the questions hold their answers, finding them is the task.
_FEWEST_ITEMS_THAT_SHOW_A_TASK = 10
_MOST_USES_OF_AN_ANSWER = 4  # One that is right more often is a label, which an instruction may well name.


def repeated_choices(dataset: Dataset) -> Check:
    """Check that an item's choices differ. Their case counts, since AA and Aa are different genotypes."""
    if not any(row.item.choices for row in dataset.rows):
        return skipped("the items have no choices")
    findings = []
    for row in dataset.rows:
        choices = [_spaced_evenly(choice) for choice in row.item.choices]
        if len(set(choices)) == len(choices):
            continue
        repeated = [choice for choice, uses in Counter(choices).items() if choice and uses > 1]
        if row.item.label and _spaced_evenly(row.item.answer) in repeated:
            status, detail, choice = Status.FAIL, "the right choice stands twice", _spaced_evenly(row.item.answer)
        elif repeated:
            status, detail, choice = Status.WARN, "a choice stands twice", repeated[0]
        else:
            continue
        texts = [f"{choice} (in: {row.item.question})"[:EXCERPT_CHARACTERS]]
        findings.append(finding_at(status, detail, [row], texts, about=(detail, row.identity)))
    return outcome(findings, "no item has a choice twice", "Replace one of the two choices.")


def _spaced_evenly(text: str) -> str:
    """Even out the spacing of a line. In several lines, such as code, it may be all that tells two choices apart."""
    return text.strip("\r\n") if "\n" in text.strip() else " ".join(text.split())


class _Giveaway(NamedTuple):
    """A place in a question where its answer stands."""

    row: Row
    start: int


def answer_in_question(dataset: Dataset) -> Check:
    """Check that no question states its own answer. One that merely holds the answer's words is a warning."""
    rows = [row for row in dataset.rows if row.has_answer]
    if not rows:
        return skipped("the records have no answers; name them with --answer")
    stated = list(_stated_answers(rows))
    reported = {each.row.position for each in stated}
    findings = [
        _finding(Status.FAIL if each.row.split in dataset.test_splits else Status.WARN, "states", each)
        for each in stated
    ]
    findings += [
        _finding(Status.WARN, "holds", each)
        for each in _held_answers(dataset.test_rows)
        if each.row.position not in reported
    ]
    return outcome(findings, "no question gives its answer away", "Take the answer out of the question.")


def _finding(status: Status, verb: str, giveaway: _Giveaway) -> Finding:
    row = giveaway.row
    start = max(0, giveaway.start - _LEAD_IN_CHARACTERS)
    excerpt = ("…" if start else "") + row.item.question[start : start + EXCERPT_CHARACTERS]
    return finding_at(status, f"the question {verb} its answer", [row], [excerpt], about=(verb, row.identity))


def _stated_answers(rows: list[Row]) -> Iterator[_Giveaway]:
    """Find the questions whose last cue, such as "The answer is", is followed by the right answer.

    Earlier cues belong to worked examples. So does one that items with other answers have too, in the same words.
    """
    right_by_wording = defaultdict(list)
    wrong_wordings = set()
    for row in rows:
        question = row.item.question
        cues = list(_ANSWER_CUE.finditer(question))
        if not cues:
            continue
        cue = cues[-1]
        wording = question[max(0, cue.start() - _LEAD_IN_CHARACTERS) : cue.end() + _LEAD_IN_CHARACTERS]
        if _opens_with_answer(question[cue.end() :], row):
            right_by_wording[wording].append(_Giveaway(row, cue.start()))
        else:
            wrong_wordings.add(wording)
    for wording, giveaways in right_by_wording.items():
        if wording not in wrong_wordings:
            yield from giveaways


def _opens_with_answer(text: str, row: Row) -> bool:
    item = row.item
    text = text.lstrip(_OPENING_SIGNS)
    result = final_answer(item.answer) or plain_number(item.answer)
    if result and (number := _LEADING_NUMBER.match(text)) and plain_number(number[0]) == result:
        return True
    for answer in (item.answer, result, item.label):
        answer = answer.strip().lstrip(_OPENING_SIGNS).rstrip(".")
        is_at_start = text.startswith(answer) or (len(answer) > 1 and text.lower().startswith(answer.lower()))
        if answer and is_at_start and _END_OF_STATEMENT.match(text, len(answer)):
            return True
    return False


def _held_answers(rows: list[Row]) -> list[_Giveaway]:
    """Find the questions in which the words of their answer stand, unless that is how the task works."""
    answered = [row for row in rows if row.has_answer]
    uses = Counter(row.item.answer for row in answered)
    holding = [_Giveaway(row, start) for row in answered if (start := _start_of(row.item.answer, row)) is not None]
    if len(answered) >= _FEWEST_ITEMS_THAT_SHOW_A_TASK and len(holding) > _EXTRACTIVE_SHARE * len(answered):
        return []
    return [each for each in holding if uses[each.row.item.answer] <= _MOST_USES_OF_AN_ANSWER and _is_telling(each.row)]


def _start_of(text: str, row: Row) -> int | None:
    """Find a text in a row's question, as whole words."""
    text = text.strip().rstrip(".").lower()
    question = row.item.question.lower()
    if not text or text not in question:
        return None
    found = re.search(rf"(?<![a-zà-ÿа-я\d]){re.escape(text)}(?![a-zà-ÿа-я\d])", question)
    return found.start() if found else None


def _is_telling(row: Row) -> bool:
    """Tell a giveaway from a number that is there by chance, an alternative on offer, or a program's own input."""
    item = row.item
    if item.is_reversible or is_code(item.question):  # A name or a URL is its own translation.
        return False
    if any(_start_of(choice, row) is not None for choice in item.choices if choice != item.answer):
        return False
    if letters(item.answer) >= LONG_TEXT_LETTERS and not item.choices and not item.context:
        return True
    is_words = (
        letters("".join(filter(str.isalpha, item.answer))) >= _SHORTEST_TELLING_LETTERS and "\\" not in item.answer
    )
    is_plain_question = letters(item.question) <= _LONGEST_PLAIN_QUESTION_LETTERS and not item.context
    return is_words and is_plain_question and not _ALTERNATIVES.search(item.question)
