"""Swaps the names of the people in a word problem, and refuses where a name may be a fact."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

from integrity.benchmark.item import Item
from integrity.workflows.perturb.unsafe import UnsafeError

_NAMES_FILE = Path(__file__).parents[2] / "data" / "first_names.txt"
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"{_LETTER}+")

# A word problem has a quantity. A question without one is taken to ask about facts, as is one with these words.
_QUANTITY = re.compile(
    r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice|dozen)\b", re.IGNORECASE
)
_FACTUAL_WORDS = re.compile(
    r"\b(according to|bibl\w+|gospel|genesis|exodus|quran|myth\w*|legend\w*|apostle|testament|novel by"
    r"|century|reign|dynasty|born in|author of|wrote the|(in|of|since) 1\d{3})\b",
    re.IGNORECASE,
)
_SPELLING_WORDS = re.compile(
    r"\b(alphabet\w*|spell\w*|initials?|vowels?|consonants?|syllables?|anagram|names?|rhym\w+)\b|\bletters? (in|of)\b",
    re.IGNORECASE,
)
_CODE = re.compile(r">>>|\bdef \w+\(|\bassert |```")
_TITLES = r"King|Queen|Prince|Princess|Pope|Saint|St\.?|Sir|Lord|Lady|President|Emperor|Lake|Fort|Mount|San|Hurricane"
# These capitalised words may stand before the name of an invented person: "Aunt Alice", "on Monday Alice ...".
_HARMLESS_BEFORE_NAME = r"(?:Miss|Aunt|Uncle|Grandma|Grandpa|Coach|Farmer|Chef|\w+day)\b"

# A nickname or a mistyped name begins as the name does, and a short name is one letter away from too many words.
_SHARED_FIRST_LETTERS = 2
_SHORTEST_VARIANT_LETTERS = 3
_SHORTEST_MISTYPED_NAME_LETTERS = 4


@functools.cache
def _substitutes() -> dict[str, list[str]]:
    """Give, for each known name, the names that may take its place because they go with the same pronouns."""
    substitutes: dict[str, list[str]] = {}
    for line in _NAMES_FILE.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names = line.partition(":")[2].split()
            substitutes |= dict.fromkeys(names, names)
    return substitutes


def name_swapper(item: Item, record_text: str, rng: Random) -> Callable[[str], str]:
    """Return a function that swaps the names in any of the item's texts. `record_text` is all of those together."""
    names = [word for word in dict.fromkeys(_WORD.findall(item.question)) if word in _substitutes()]
    if not names:
        raise UnsafeError(
            "it has no choices to reorder, no Python function to rename and no known person's name to swap"
        )
    _refuse_unsafe_item(item, names, record_text)
    record_words = set(_WORD.findall(record_text))
    for name in names:
        if _may_be_famous(name, item.question):
            raise UnsafeError(f"the name {name} may be a fact")
        if variants := [word for word in record_words if word not in names and _is_variant(word, name)]:
            raise UnsafeError(f"the name {name} is also written {min(variants)}")
    new_names = _draw_new_names(names, record_words, rng)

    # No new name ends in s, so the bare apostrophe of "James' pens" needs an s after the swap.
    pattern = re.compile(rf"(?<!{_LETTER})(?P<name>{'|'.join(names)})(?!{_LETTER})(?P<apostrophe>(?<=s)['’](?!\w))?")

    def swapped(mention: re.Match[str]) -> str:
        new_name = new_names[mention["name"]]
        return f"{new_name}{mention['apostrophe']}s" if mention["apostrophe"] else new_name

    return functools.partial(pattern.sub, swapped)


def _refuse_unsafe_item(item: Item, names: list[str], record_text: str) -> None:
    """Refuse anything but a word problem whose answer does not depend on who is named."""
    is_word_problem = _QUANTITY.search(item.question) and not _FACTUAL_WORDS.search(item.question)
    if item.context or _CODE.search(record_text) or not is_word_problem:
        raise UnsafeError(f"the name {names[0]} may be a fact")
    if _SPELLING_WORDS.search(item.question):
        raise UnsafeError("its answer may depend on how a name is spelt")
    # The choices are left as they are, so that their text can confirm that the key was moved rightly.
    if any(name in choice for name in names for choice in item.choices):
        raise UnsafeError("a name stands in its choices")


def _may_be_famous(name: str, question: str) -> bool:
    """Say whether the name is part of a longer proper name anywhere in the question."""
    patterns = (
        rf"\b{name} ((the|of) )?(?!I\b)[A-Z]",  # George Washington, Catherine the Great
        rf"\b({_TITLES}) {name}\b",  # King James
        rf"\b{name}['’]s (law|theorem|rule|paradox|[A-Z])",  # Henry's law
        rf"[\w,] [\"“']?(?!{_HARMLESS_BEFORE_NAME})[A-Z][a-z]+ {name}\b",  # Bloody Mary, in the middle of a sentence
    )
    return any(re.search(pattern, question) for pattern in patterns)


def _is_variant(word: str, name: str) -> bool:
    """Say whether a word is the name in another case, shortened, lengthened or mistyped. A swap would miss it."""
    if word.lower() in (name.lower(), name.lower() + "s"):
        return True
    if word[:_SHARED_FIRST_LETTERS] != name[:_SHARED_FIRST_LETTERS] or len(word) < _SHORTEST_VARIANT_LETTERS:
        return False
    if len(name) >= _SHORTEST_MISTYPED_NAME_LETTERS and _with_one_letter_dropped(word) & _with_one_letter_dropped(name):
        return True
    return word in _substitutes() and (word.startswith(name) or name.startswith(word))


def _with_one_letter_dropped(word: str) -> set[str]:
    """Give the word, and the word without each one of its letters. Words that differ by one slip share one of these."""
    return {word, *(word[:position] + word[position + 1 :] for position in range(len(word)))}


def _draw_new_names(names: list[str], record_words: set[str], rng: Random) -> dict[str, str]:
    """Give each name a different one that the record does not hold yet."""
    new_names: dict[str, str] = {}
    for name in names:
        taken = record_words.union(new_names.values())
        free = [other for other in _substitutes()[name] if other not in taken and not other.endswith("s")]
        if not free:
            raise UnsafeError("it has more people than there are other names")
        new_names[name] = rng.choice(free)
    return new_names
