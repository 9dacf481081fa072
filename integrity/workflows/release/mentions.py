"""Finds the records that hold a test item's question in any form, and so would give it away if they stayed public."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import ahocorasick

from integrity.benchmark.values import strings_in
from integrity.workflows.check.dataset.answers import comparable_answer
from integrity.workflows.check.dataset.contents import Row
from integrity.workflows.release.data_files import DataFile, Position

SHORTEST_TELLING_QUESTION_BYTES = 20
_SEARCHED_CHARACTERS = 100  # A long question is looked for by its middle, which keeps the automaton small.


class Mentions(NamedTuple):
    """How the test records are tied to other records by their questions."""

    pairs: list[tuple[Position, Position]]
    """Records that are one item in two forms, such as with and without options, or within a prompt."""
    holders: dict[Position, set[Position]]
    """For each test record, all the records that hold its question."""


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def find_mentions(files: Mapping[str, DataFile], kept: Collection[Position], tested: Collection[Position]) -> Mentions:
    """Search every column of every kept record for the test items' questions."""
    askers = _askers_by_question(_rows_at(files, tested))
    holders_by_question: dict[str, set[Position]] = defaultdict(set)
    quotations: Counter[Position] = Counter()
    for question, row in _occurrences(askers, _rows_at(files, kept)):
        asker = askers[question][0]
        if asker.media and row.media and set(asker.media_keys).isdisjoint(row.media_keys):
            continue  # The same words about other media are another item.
        holders_by_question[question].add(row.position)
        quotations[row.position] += folded(row.item.question) != question

    mentions = Mentions([], defaultdict(set))
    for question, holders in holders_by_question.items():
        own = {row.position for row in askers[question]} & holders
        quoting = holders - own
        # A worked example stands in many records of one file, or beside other examples. A prompt has only its item.
        is_one_item = len(dict(quoting)) == len(quoting) and all(quotations[position] <= 1 for position in quoting)
        first, *others = sorted(holders if is_one_item else own or holders)
        mentions.pairs.extend((first, other) for other in others)
        for position in own:
            mentions.holders[position] |= holders
    return mentions


def _rows_at(files: Mapping[str, DataFile], positions: Iterable[Position]) -> Iterator[Row]:
    return (row for name, number in sorted(positions) for row in files[name].rows[number])


def _askers_by_question(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Leave out a question such as "Which is true?", which one file asks with different answers."""
    askers = defaultdict(list)
    for row in rows:
        askers[folded(row.item.question)].append(row)
    return {question: rows for question, rows in askers.items() if question and not _is_stock_question(rows)}


def _is_stock_question(rows: list[Row]) -> bool:
    answers = {(row.file, comparable_answer(row) if row.has_answer else row.identity) for row in rows}
    return len(answers) > len({row.file for row in rows})


def _occurrences(questions: Collection[str], rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    """Yield each question with each row that has it. A short one counts only as the row's own question."""
    telling = [each for each in questions if len(each.encode(errors="replace")) >= SHORTEST_TELLING_QUESTION_BYTES]
    middles = Counter(map(_middle_of, telling))
    questions_by_phrase = defaultdict(list)
    for question in telling:
        middle = _middle_of(question)
        questions_by_phrase[middle if middles[middle] == 1 else question].append(question)
    automaton = ahocorasick.Automaton()
    for phrase, candidates in questions_by_phrase.items():
        automaton.add_word(phrase, candidates)
    automaton.make_automaton()

    for row in rows:
        found = {folded(row.item.question)}
        if telling:
            text = folded(" ".join(strings_in(row.record)))
            found |= {question for _, candidates in automaton.iter(text) for question in candidates if question in text}
        yield from ((question, row) for question in found if question in questions)


def _middle_of(text: str) -> str:
    start = max(len(text) - _SEARCHED_CHARACTERS, 0) // 2
    return text[start : start + _SEARCHED_CHARACTERS]
