"""Writes a Chinese item in the other script, so that it is searched for in Simplified and in Traditional characters.

Converting the items leaves the folding alone, on which saved indexes depend, and costs other languages nothing.
"""

import functools
import re
from collections.abc import Callable, Sequence

import numpy as np

from integrity.benchmark.item import Item

_HAN = re.compile(r"[\u4e00-\u9fff]+")
_KANA = re.compile(r"[\u3040-\u30ff]")
_LEAST_HAN_SHARE = 0.1  # of a question's characters, since a formula can take up most of them
# OpenCC's names for Simplified to Traditional and back, with the variants of characters that Taiwan uses.
_CONVERSIONS = ("s2tw", "tw2s")
_REMEMBERED_TEXTS = 64  # An answer repeats a choice, and neighbouring items share a passage.


def is_chinese(item: Item) -> bool:
    if item.question.isascii() or _KANA.search(item.question):
        return False
    return sum(map(len, _HAN.findall(item.question))) >= _LEAST_HAN_SHARE * len(item.question)


def in_other_scripts(chinese_items: Sequence[Item]) -> list[Item | None]:
    """Convert each item. The result has None for one that reads the same in both scripts."""
    return list(map(_in_other_script, chinese_items))


def _in_other_script(item: Item) -> Item | None:
    whole = "".join([item.context, item.question, *item.choices, item.answer])
    changes = {name: _differences(whole, _converter(name)(whole)) for name in _CONVERSIONS}
    conversion = max(changes, key=changes.__getitem__)
    if not changes[conversion]:
        return None
    convert = _converter(conversion)
    return item._replace(
        question=convert(item.question),
        answer=convert(item.answer),
        choices=tuple(map(convert, item.choices)),
        context=convert(item.context),
        further_prompts=tuple(map(convert, item.further_prompts)),
        other_answers=tuple(map(convert, item.other_answers)),
        solution=convert(item.solution),
        further_solutions=tuple(map(convert, item.further_solutions)),
        unused=tuple((field, convert(text)) for field, text in item.unused),
    )


def _differences(text: str, converted: str) -> int:
    """Count the places at which the two texts have different characters."""
    length = min(len(text), len(converted))
    before, after = (np.frombuffer(each.encode("utf-32-le"), np.uint32, length) for each in (text, converted))
    return int(np.count_nonzero(before != after))


@functools.cache
def _converter(name: str) -> Callable[[str], str]:
    import opencc

    converter = opencc.OpenCC(name)

    @functools.lru_cache(_REMEMBERED_TEXTS)
    def convert(text: str) -> str:
        return str(converter.convert(text.replace("\0", " "))) if text else ""  # The library stops at a zero byte.

    return convert
