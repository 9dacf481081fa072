"""What a shortlist says of a passage."""

from typing import NamedTuple


class Standing(NamedTuple):
    """How a passage stands among the items' views. Only the shortlist by meaning tells."""

    view: int = 0  # the view of the item that it is most like
    overlap: float = 0.0  # with that view
    rivals: tuple[int, ...] = ()  # the best view of each of the next items


class Candidate(NamedTuple):
    """A passage that may restate an item. It is texts[document][start:end]."""

    item: int
    score: float
    document: int
    start: int
    end: int
    standing: Standing = Standing()
