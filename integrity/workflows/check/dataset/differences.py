"""Chooses the excerpts that show how two rows differ."""

from integrity.workflows.check.dataset.contents import EXCERPT_CHARACTERS, Row

_CHARACTERS_BEFORE_DIFFERENCE = 60  # A terminal shows 100 characters of an excerpt, and these must leave room.


def telling_excerpts(first: Row, second: Row) -> list[str]:
    """Give an excerpt of each row. Where the rows differ, the excerpts begin shortly before the first difference."""
    for texts in zip(_texts(first), _texts(second), strict=True):
        one, other = (" ".join(text.split()) for text in texts)
        if one.casefold() != other.casefold():
            start = _start_before_difference(one, other)
            return [_excerpt(one, start), _excerpt(other, start)]
    return [first.excerpt, second.excerpt]


def _texts(row: Row) -> list[str]:
    """List a row's texts, in the order in which a difference is looked for."""
    return [
        row.question_with_choices,
        f"{row.item.context} {row.item.question}",
        f"{row.question_with_choices} Answer: {row.item.answer}",
    ]


def _start_before_difference(one: str, other: str) -> int:
    """Find where a word starts a little before the first difference that is not one of letter case."""
    pairs = enumerate(zip(one, other, strict=False))
    shorter = min(len(one), len(other))
    difference = next((at for at, (a, b) in pairs if a.casefold() != b.casefold()), shorter)
    earliest = difference - _CHARACTERS_BEFORE_DIFFERENCE
    if earliest <= 0:
        return 0
    space = one.find(" ", earliest, difference)
    return earliest if space < 0 else space + 1


def _excerpt(text: str, start: int) -> str:
    end = start + EXCERPT_CHARACTERS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
