"""Checks the catalogue's fields against a benchmark's data, and decides which of them to use in reading it.

A harness names the fields that fill its prompt, while the guess also finds joint prompts, solutions and further
answers. Naming a field would undo those. So the catalogue's fields check the guess, and only mend what it missed.
"""

import dataclasses
from collections.abc import Iterable, Sequence

from integrity.benchmark.fields import Fields, values_at
from integrity.benchmark.grouped import one_item_a_record
from integrity.benchmark.item import BenchmarkFile
from integrity.benchmark.roles.guess import guess
from integrity.errors import InputError
from integrity.registry.catalogue.entries import CatalogueEntry


def checked_fields(entry: CatalogueEntry, files: Sequence[BenchmarkFile], asked: Fields) -> tuple[Fields, list[str]]:
    """Add to the fields that the user named those of the catalogue that the guess misses. Warnings come second."""
    files = [one_item_a_record(file, asked) for file in files if file.records]
    if not files or asked.question:
        return asked, []
    warnings: list[str] = []
    if entry.question:
        if not _is_in_every_file([entry.question], files):
            return asked, [f"the data lacks the catalogue's field {entry.question!r}, so all fields were guessed."]
        asked, warnings = _with_question(entry.question, files, asked)

    guesses = [guess(file, asked) for file in files]
    used = _columns(path for each in guesses for path in _paths_with_roles(each))
    # The catalogue's passage is never imposed: a passage is not searched alone, so a wrong one could hide a leak.
    for role, paths in (("choices", entry.choices), ("answer", [entry.answer] if entry.answer else [])):
        is_missed = not any(getattr(each, role) for each in guesses) and used.isdisjoint(_columns(paths))
        if paths and is_missed and _is_in_every_file(paths, files):
            asked = dataclasses.replace(asked, **{role: getattr(entry, role)})
    return asked, warnings


def _with_question(question: str, files: Sequence[BenchmarkFile], asked: Fields) -> tuple[Fields, list[str]]:
    """Settle the question. Where the catalogue and the guess differ, either may be wrong, so both are prompts."""
    guesses = [_guess_if_possible(file, asked) for file in files]
    differing = [each for each in guesses if each and question not in _prompt_paths(each)]
    is_unsure = any(each is None or (each.doubts and not each.before_question) for each in guesses)
    if not differing:
        is_guessed_question = all(each is None or each.question == question for each in guesses)
        return dataclasses.replace(asked, question=question if is_unsure and is_guessed_question else None), []

    rivals = tuple(dict.fromkeys(each.question for each in differing if each.question))
    warning = (
        f"the catalogue has {question!r} for the question, but the data suggests {rivals[0]!r}, so both are searched. "
        "Name one with --question."
    )
    if is_unsure or len(rivals) > 1 or not _is_in_every_file(rivals, files):
        return dataclasses.replace(asked, question=question, further_prompts=rivals), [warning]
    others = (question, *differing[0].before_question)
    return dataclasses.replace(asked, question=rivals[0], further_prompts=others), [warning]


def _guess_if_possible(file: BenchmarkFile, asked: Fields) -> Fields | None:
    try:
        return guess(file, asked)
    except InputError:
        return None


def _is_in_every_file(paths: Sequence[str], files: Sequence[BenchmarkFile]) -> bool:
    columns = (values_at(file.records, path) for path in paths for file in files)
    return all(any(value not in (None, "", []) for value in column) for column in columns)


def _prompt_paths(fields: Fields) -> list[str | None]:
    paired = [fields.context] if fields.is_pair else []
    return [fields.question, *fields.before_question, *fields.further_prompts, *paired]


def _paths_with_roles(fields: Fields) -> list[str]:
    single = (fields.question, fields.answer, fields.context, fields.solution)
    several = (*fields.choices, *fields.before_question, *fields.further_prompts, *fields.other_answers)
    return [path for path in (*single, *several) if path]


def _columns(paths: Iterable[str]) -> set[str]:
    return {path.partition(".")[0] for path in paths}
