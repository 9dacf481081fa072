"""Lists the forms in which an item can leak: its prompt, a later turn, its solution, its passage, and so on.

Each form is then searched for as an item of its own, with its text in the place of the question. So from here to the
judge, `item` is the number of a form. The items' main prompts come first and keep their numbers.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from integrity.benchmark.item import Item
from integrity.benchmark.options import with_options_apart
from integrity.match import policy
from integrity.match.prepare.chinese import in_other_scripts, is_chinese
from integrity.native.jit import Array

NO_FIELD = -1

Convert = Callable[[Sequence[Item]], list[Item | None]]
"""Does as `in_other_scripts` does, perhaps on several cores."""

_BLANK = re.compile(r"(?<![\w\\])_+(?![\w{])|@placeholder|\[(?:MASK|BLANK)\]|<(?:mask|blank)>", re.IGNORECASE)
_CALCULATOR_NOTE = re.compile(r"<<[^<>\n]{1,80}>>")  # GSM8K's solutions have these, and most copies drop them
_WORD_CHARACTER = re.compile(r"\w")


class Role(IntEnum):
    """What a form's text is to its item. The first four can contaminate it."""

    PROMPT = 0
    FURTHER_PROMPT = 1  # a later turn, or another wording
    FILLED_BLANK = 2  # the question with the answer in its blank
    REVERSED = 3  # a translation, as the prompt of the other direction
    STRETCH = 4  # a piece of a prompt that is too long to align whole
    SOLUTION = 5
    UNUSED_FIELD = 6
    PASSAGE = 7


class Form(NamedTuple):
    item: Item
    owners: Sequence[int]  # the items that it is a form of; several may share a passage
    fields: Sequence[int] = ()  # of an UNUSED_FIELD, its position in each owner's `unused`
    after_fill: str = ""  # of a FILLED_BLANK, the text that follows the answer


class Group(NamedTuple):
    """The forms of one role in one benchmark. Weights and siblings are worked out within a group."""

    role: Role
    items: Sequence[Item]
    forms: Sequence[Form] = ()  # empty for the main prompts, each of which is its own owner
    benchmark: int = 0


class Owners(NamedTuple):
    """Leads from forms back to items. Form k has the entries from firsts[k] up to firsts[k + 1]."""

    firsts: Array
    items: Array
    fields: Array


def list_groups(
    benchmarks: Sequence[Sequence[Item]], *, questions_only: bool, convert: Convert = in_other_scripts
) -> list[Group]:
    """The main prompts of every benchmark, and after those all the other groups."""
    benchmarks = [list(map(with_options_apart, items)) for items in benchmarks]
    all_items = itertools.chain.from_iterable(benchmarks)
    chinese = {number: item for number, item in enumerate(all_items) if is_chinese(item)}
    in_other_script = dict(zip(chinese, convert(list(chinese.values())), strict=True))
    main_groups: list[Group] = []
    further_groups: list[Group] = []
    first_item = 0
    for benchmark, items in enumerate(benchmarks):
        main_groups.append(Group(Role.PROMPT, items, benchmark=benchmark))
        numbered = list(enumerate(items, first_item))
        converted = [(number, other) for number, _ in numbered if (other := in_other_script.get(number))]
        groups = [
            *_further_groups(numbered, questions_only=questions_only),
            *_group(Role.PROMPT, (Form(item, [number]) for number, item in converted)),
            *_further_groups(converted, questions_only=questions_only),
        ]
        further_groups += [group._replace(benchmark=benchmark) for group in groups]
        first_item += len(items)
    return main_groups + further_groups


def owners_of(groups: Sequence[Group]) -> Owners:
    item_count = sum(len(group.items) for group in groups if not group.forms)
    forms = [form for group in groups for form in group.forms]
    counts = np.array([1] * item_count + [len(form.owners) for form in forms], np.int64)
    items = itertools.chain(range(item_count), *(form.owners for form in forms))
    fields = itertools.chain([NO_FIELD] * item_count, *(form.fields or [NO_FIELD] * len(form.owners) for form in forms))
    return Owners(np.append(0, np.cumsum(counts)), np.fromiter(items, np.int64), np.fromiter(fields, np.int16))


def _further_groups(numbered: Sequence[tuple[int, Item]], *, questions_only: bool) -> list[Group]:
    groups = [
        *_group(Role.FURTHER_PROMPT, _further_prompts(numbered)),
        *_group(Role.FILLED_BLANK, _filled_blanks(numbered)),
        *_group(Role.REVERSED, _reversed_pairs(numbered)),
    ]
    if not questions_only:
        groups += _group(Role.STRETCH, _identifying(_bare_texts(_stretches_of_long_prompts(numbered))))
        groups += _group(Role.SOLUTION, _identifying(_bare_texts(_solutions(numbered))))
        groups += _group(Role.UNUSED_FIELD, _identifying(_bare_texts(_unused_fields(numbered))))
        groups += _group(Role.PASSAGE, _bare_texts(_passages(numbered)))
    return groups


def _group(role: Role, forms: Iterable[Form]) -> list[Group]:
    """One group of the forms, or none if there are none."""
    listed = list(forms)
    return [Group(role, [form.item for form in listed], listed)] if listed else []


def _further_prompts(numbered: Sequence[tuple[int, Item]]) -> Iterator[Form]:
    for number, item in numbered:
        for prompt in item.further_prompts:
            yield Form(with_options_apart(item._replace(question=prompt)), [number])


def _filled_blanks(numbered: Sequence[tuple[int, Item]]) -> Iterator[Form]:
    """A blank at the very end needs no form, since the answer then simply follows the question."""
    for number, item in numbered:
        if not 0 < len(item.answer) <= policy.LONGEST_FILL_CHARACTERS or not _may_have_blank(item.question):
            continue
        sides = _BLANK.split(item.question)
        if len(sides) == 2 and _WORD_CHARACTER.search(sides[1]):
            filled = Item(item.id, f"{sides[0]} {item.answer} {sides[1]}", item.answer, context=item.context)
            yield Form(filled, [number], after_fill=sides[1])


def _may_have_blank(question: str) -> bool:
    """Spares nearly every question the regular expression, which is far slower."""
    return "_" in question or "@" in question or "[" in question or "<" in question


def _reversed_pairs(numbered: Sequence[tuple[int, Item]]) -> Iterator[Form]:
    for number, item in numbered:
        if item.is_reversible:
            yield Form(Item(item.id, item.answer, item.question), [number])


class _Text(NamedTuple):
    text: str
    owner: int
    field: int = NO_FIELD


def _stretches_of_long_prompts(numbered: Sequence[tuple[int, Item]]) -> Iterator[_Text]:
    for number, item in numbered:
        for prompt in (item.question, *item.further_prompts):
            if _utf8_length(prompt) > policy.LONG_PROMPT_BYTES:
                yield from (_Text(stretch, number) for stretch in _stretches(prompt))


def _solutions(numbered: Sequence[tuple[int, Item]]) -> Iterator[_Text]:
    for number, item in numbered:
        if item.solution and not item.is_reversible:
            for solution in (item.solution, *item.further_solutions):
                yield from (_Text(stretch, number) for stretch in _stretches(_CALCULATOR_NOTE.sub("", solution)))


def _unused_fields(numbered: Sequence[tuple[int, Item]]) -> Iterator[_Text]:
    for number, item in numbered:
        for field, (_, text) in enumerate(item.unused):
            yield from (_Text(stretch, number, field) for stretch in _stretches(text))


def _passages(numbered: Sequence[tuple[int, Item]]) -> Iterator[_Text]:
    """Of a long passage, a few stretches that are spread over it."""
    for number, item in numbered:
        if item.context and item.question.strip():
            stretches = _stretches(item.context)
            step = max(1, len(stretches) // policy.PASSAGE_STRETCHES)
            yield from (_Text(stretch, number) for stretch in stretches[::step])


def _bare_texts(texts: Iterable[_Text]) -> list[Form]:
    """One form for each distinct text, with all the items that have it."""
    fields_by_owner: dict[str, dict[int, int]] = {}
    for text, owner, field in texts:
        fields_by_owner.setdefault(text, {}).setdefault(owner, field)
    return [Form(Item("", text), list(fields), list(fields.values())) for text, fields in fields_by_owner.items()]


def _identifying(forms: Iterable[Form]) -> list[Form]:
    """Leave out the texts that so many items have that they are boilerplate."""
    return [form for form in forms if len(form.owners) < policy.INSTRUCTION_ITEMS]


def _utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def _stretches(text: str) -> list[str]:
    """Cut a text into pieces of equal length. A word that a cut breaks costs each piece next to nothing."""
    count = _utf8_length(text) // policy.STRETCH_BYTES + 1
    return [text[piece * len(text) // count : (piece + 1) * len(text) // count] for piece in range(count)]
