"""Draws the test items that are held back, and finds the other files that would give them away."""

import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from random import Random

import ahocorasick

from integrity.benchmark.values import strings_in
from integrity.errors import InputError
from integrity.records.read import read_records, read_text
from integrity.records.write import SUFFIXES, suffix_of
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.check.dataset.media import has_media_suffix
from integrity.workflows.release.data_files import DataFile, Position
from integrity.workflows.release.mentions import SHORTEST_TELLING_QUESTION_BYTES, Mentions, folded
from integrity.workflows.release.parallel import groups_of
from integrity.workflows.release.shuffle import Groups

_QUESTION_START_CHARACTERS = 100  # A report may quote only the start of a long question.


def tested_records(repository: Repository, kept: set[Position]) -> set[Position]:
    """Return the records from which a share is held back."""
    tested = {row.position for row in repository.test_rows} & kept
    return {position for position in tested if position[0] in repository.test_files or not repository.test_files}


def draw_held_back(
    repository: Repository,
    files: Mapping[str, DataFile],
    tested: set[Position],
    same: Groups,
    mentions: Mentions,
    share: Fraction,
    seed: int,
) -> set[Position]:
    """Draw this share of each file's test items, each with all the records that are the same item.

    An item that would stay public anyway, since another split has it or some text quotes it, is never drawn.
    """
    eligible = {position for position in tested if not files[position[0]].why_fixed}
    if tested and not eligible:
        file = files[min(tested)[0]]
        raise InputError(
            f"{repository.folder / file.name}: nothing can be held back, since {file.why_fixed}. "
            "Save it with one whole item a line, or leave --hold-back out."
        )
    beside_records = strings_in([file.stored.beside_records for file in files.values()])
    eligible -= _QuestionFinder(files, tested).found_in("\n".join([repository.card.text, *beside_records]))
    together = groups_of([*((position, group[0]) for position, group in same.items()), *mentions.pairs])
    groups_by_file: dict[str, list[tuple[Position, ...]]] = {}
    for group in sorted({together.get(position, (position,)) for position in eligible}):
        holders = {holder for position in group for holder in mentions.holders.get(position, ())}
        if eligible.issuperset(group) and holders.issubset(group):
            groups_by_file.setdefault(group[0][0], []).append(group)

    generator = Random(f"{seed}/held back")
    drawn: list[tuple[Position, ...]] = []
    groups_so_far = 0
    for groups in groups_by_file.values():
        groups_so_far += len(groups)
        wanted = round(share * groups_so_far) - len(drawn)  # What is lost by rounding goes to the next file.
        drawn += generator.sample(groups, min(wanted, len(groups) - 1))
    if not drawn:
        raise InputError(
            f"{repository.folder}: --hold-back comes to none of the {groups_so_far:,} test items that are eligible. "
            "Give a larger share, or leave it out."
        )
    return {position for group in drawn for position in group}


def files_giving_away(
    folder: Path, names: Iterable[str], files: Mapping[str, DataFile], held_back: set[Position]
) -> dict[str, str]:
    """Give the reason for each of these files that holds a held-back item, or cannot be searched for one."""
    finder = _QuestionFinder(files, held_back)
    reasons = {}
    for name in names:
        if has_media_suffix(name):
            continue
        text = _text_of(folder / name)
        if text is None:
            reasons[name] = "it cannot be searched for held-back items"
        elif finder.found_in(text):
            reasons[name] = "it holds a held-back item"
    return reasons


def _text_of(path: Path) -> str | None:
    try:
        if suffix_of(path) in SUFFIXES:
            content = read_records(path, lambda rows: False)
            return "\n".join(strings_in([content.document, content.records]))
    except InputError:
        pass  # It may still be text.
    try:
        text = read_text(path)
    except InputError:
        return None
    return None if "\0" in text or text.startswith("%PDF") else text


class _QuestionFinder:
    """Finds the questions and worked solutions of some records in a text, as they are or as JSON spells them."""

    def __init__(self, files: Mapping[str, DataFile], positions: Iterable[Position]) -> None:
        positions_by_phrase: dict[str, set[Position]] = {}
        for name, number in positions:
            items = [row.item for row in files[name].rows[number]]
            for text in (part.strip() for item in items for part in (item.question, item.solution)):
                if len(text.encode(errors="replace")) >= SHORTEST_TELLING_QUESTION_BYTES:
                    start = text[:_QUESTION_START_CHARACTERS]
                    for spelling in (start, json.dumps(start)[1:-1], json.dumps(start, ensure_ascii=False)[1:-1]):
                        positions_by_phrase.setdefault(folded(spelling), set()).add((name, number))
        self._automaton = ahocorasick.Automaton()
        for phrase, holders in positions_by_phrase.items():
            self._automaton.add_word(phrase, holders)
        self._automaton.make_automaton()

    def found_in(self, text: str) -> set[Position]:
        if not len(self._automaton):
            return set()
        return {position for _, holders in self._automaton.iter(folded(text)) for position in holders}
