"""Packs tokenised texts into batches that waste little work, and cuts those that are too long into windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

# A batch may do this much more work than its groups would do alone, for padding and for prefixes that it cuts short.
_MOST_WASTE_SHARE = 0.1


class Group(NamedTuple):
    """Texts that start with the same tokens."""

    position: int
    """Its place among the requests."""
    texts: list[list[int]]
    shared: int
    """The number of tokens that are read once for all of the texts."""

    @property
    def longest(self) -> int:
        return max(map(len, self.texts))


class Window(NamedTuple):
    """A stretch of a text. Its tokens before `first_scored` are only context, since an earlier window scored them."""

    start: int
    first_scored: int
    end: int


def shared_length(texts: Sequence[Sequence[int]]) -> int:
    """Count the tokens that can be read once for all the texts.

    The last common token is left to each text, because its output scores the first token in which they differ.
    """
    if len(texts) < 2:
        return 0
    common = 0
    for tokens in zip(*texts, strict=False):
        if len(set(tokens)) > 1:
            break
        common += 1
    return max(0, common - 1)


def batches_of(groups: Sequence[Group], most_tokens: int) -> Iterator[list[Group]]:
    """Put groups of like length together. A group that is larger than `most_tokens` is a batch of its own."""
    batch: list[Group] = []
    for group in sorted(groups, key=lambda group: (group.longest, group.shared), reverse=True):
        larger = [*batch, group]
        work_apart = sum(_work([member]) for member in larger)
        if batch and _work(larger) > min(most_tokens, work_apart * (1 + _MOST_WASTE_SHARE)):
            yield batch
            larger = [group]
        batch = larger
    if batch:
        yield batch


def _work(batch: Sequence[Group]) -> int:
    """Count the tokens that the model reads. All prefixes are cut to the shortest, so that they need no padding."""
    shared = min(group.shared for group in batch)
    longest = max(group.longest for group in batch)
    return sum(shared + len(group.texts) * (longest - shared) for group in batch)


def windows_of(length: int, context: int) -> Iterator[Window]:
    """Cover a text with windows that fit the context. Each after the first starts with half a context already read."""
    scored_until = 1
    while scored_until < length:
        start = 0 if scored_until == 1 else scored_until - context // 2
        end = min(length, start + context)
        yield Window(start, scored_until, end)
        scored_until = end
