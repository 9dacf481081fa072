"""Cuts a document into sentences, and lists the runs of them that may hold an item."""

import re

LONGEST_PASSAGE_CHARACTERS = 2000
_SHORTEST_PASSAGE_CHARACTERS = 8  # A question in Chinese can be this short.
# The number of sentences in a sliding window, and the number from one window's start to the next one's.
_WINDOWS = ((1, 1), (2, 1), (4, 2), (8, 4), (16, 8))

# A sentence ends at a stop or with its line, but not at one of its first characters, as in "A." or "Mrs.".
# Text without stops, such as Thai, is cut at a space where there is one.
_SENTENCE = re.compile(
    r"""\S (?: .{4,10}? [。？！]
             | .{10,400}? (?: [.?!؟।](?=\s) | [。？！] )
             | .{0,400} (?<=\S)(?=\s|\Z)
             | .{0,400} )""",
    re.VERBOSE,
)

Span = tuple[int, int]


def sentences_of(text: str) -> list[Span]:
    """Return where each sentence starts and ends, in characters."""
    return [sentence.span() for sentence in _SENTENCE.finditer(text)]


def runs_of(text: str, sentences: list[Span]) -> list[Span]:
    """Return the passages of a text, each as its first sentence and the one after its last.

    They are the whole text, each paragraph, each line, which may be a turn of a chat, and sliding windows.
    """
    count = len(sentences)
    if not count:
        return []
    runs = {(0, count)}
    line_start = paragraph_start = 0
    for number in range(1, count):
        line_breaks = text.count("\n", sentences[number - 1][1], sentences[number][0])
        if line_breaks:
            runs.add((line_start, number))
            line_start = number
        if line_breaks > 1:
            runs.add((paragraph_start, number))
            paragraph_start = number
    runs.update([(line_start, count), (paragraph_start, count)])
    for size, step in _WINDOWS:
        runs.update((first, min(first + size, count)) for first in range(0, count - size + step, step))
    return sorted(
        (first, end)
        for first, end in runs
        if _SHORTEST_PASSAGE_CHARACTERS <= sentences[end - 1][1] - sentences[first][0] <= LONGEST_PASSAGE_CHARACTERS
    )
