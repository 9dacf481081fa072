"""Swaps the names of the people in a word problem, and refuses where a name may be a fact."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

from integrity.benchmark.item import Item
from integrity.workflows.perturb.unsafe import UnsafeError

_NAMES = Path(__file__).parent.parent.parent / "data" / "first_names.txt"
_WORD = re.compile(r"[^\W\d_]+")
_QUANTITY = re.compile(
    r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice|dozen)\b", re.IGNORECASE
)
_FACTUAL = re.compile(
    r"\b(according to|bibl\w+|gospel|genesis|exodus|quran|myth\w*|legend\w*|apostle|testament|novel "
    r"by|century|reign|dynasty|born in|author of|wrote "
    r"the|(in|of|since) 1\d{3})\b",
    re.IGNORECASE,
)
_SPELLING = re.compile(
    r"\b(alphabet\w*|spell\w*|initials?|vowels?|consonants?|syllables?|anagram|names?|rhym\w+)\b|\bletters? (in|of)\b",
    re.IGNORECASE,
)
_CODE = re.compile(r">>>|\bdef \w+\(|\bassert |```")
_FAMILIAR = r"(?:Miss|Aunt|Uncle|Grandma|Grandpa|Coach|Farmer|Chef|\w+day)\b"
_TITLES = r"King|Queen|Prince|Princess|Pope|Saint|St\.?|Sir|Lord|Lady|President|Emperor|Lake|Fort|Mount|San|Hurricane"


@functools.cache
def _pools() -> dict[str, list[str]]:
    """For each name, those that may take its place."""
    lines = [line.split()[1:] for line in _NAMES.read_text("utf-8").splitlines() if not line.startswith("#")]
    return {name: names for names in lines for name in names}


def renamer(item: Item, everything: str, rng: Random) -> Callable[[str], str]:
    """A function that swaps the names in any of the item's texts. `everything` is all of those."""
    names = [word for word in dict.fromkeys(_WORD.findall(item.question)) if word in _pools()]
    if not names:
        raise UnsafeError("it has no choices to reorder and no known person's name to swap")
    if (
        item.context
        or _CODE.search(everything)
        or not _QUANTITY.search(item.question)
        or _FACTUAL.search(item.question)
    ):
        raise UnsafeError(f"the name {names[0]} may be a fact")
    if _SPELLING.search(item.question):
        raise UnsafeError("its answer may depend on how a name is spelt")
    if any(name in choice for name in names for choice in item.choices):
        raise UnsafeError("a name stands in its choices")  # whose text then stays a check on the moved key
    words = set(_WORD.findall(everything))
    for name in names:
        if re.search(
            rf"\b{name} ((the|of) )?(?!I\b)[A-Z]|\b({_TITLES}) {name}\b|\b{name}['’]s (law|theorem|rule|paradox|[A-Z])",
            item.question,
        ):
            raise UnsafeError(f"the name {name} may be a fact")
        if re.search(rf"[\w,] [\"“']?(?!{_FAMILIAR})[A-Z][a-z]+ {name}\b", item.question):
            raise UnsafeError(f"the name {name} may be a fact")
        if variant := next((word for word in sorted(words) if word not in names and _is_variant(word, name)), None):
            raise UnsafeError(f"the name {name} is also written {variant}")
    swaps: dict[str, str] = {}
    for name in names:
        free = [
            other
            for other in _pools()[name]
            if other not in words and other not in swaps.values() and not other.endswith("s")
        ]
        if not free:
            raise UnsafeError("it has more people than there are other names")
        swaps[name] = rng.choice(free)
    pattern = re.compile(rf"(?<![^\W\d_])({'|'.join(names)})(?![^\W\d_])((?<=s)['’](?!\w))?")
    return lambda text: pattern.sub(lambda found: swaps[found[1]] + (found[2] + "s" if found[2] else ""), text)


def _is_variant(word: str, name: str) -> bool:
    """The name in another case, shortened, lengthened or with a typo, which a swap would leave behind."""
    if word.lower() in (name.lower(), name.lower() + "s"):
        return True
    if word[:2] != name[:2] or len(word) < 3:
        return False
    shorter = {name[:at] + name[at + 1 :] for at in range(len(name))} | {name}
    is_typo = len(name) > 3 and any(word[:at] + word[at + 1 :] in shorter for at in range(len(word) + 1))
    return is_typo or (word in _pools() and (word.startswith(name) or name.startswith(word)))
