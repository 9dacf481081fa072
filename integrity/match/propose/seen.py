"""Says how much of a part of an item stands in a window of text, by whole words and in any order.

Words are compared by sixteen bits of their hashes, which are their *marks*, so a few are taken for others.
"""

from integrity.match import policy
from integrity.match.workspace import SEEN_BITS, STAMP, Workspace
from integrity.native.jit import U64, Array, Hash, hot, step
from integrity.native.machine import LANES, equal_marks
from integrity.native.masks import first_lanes
from integrity.text.tokens import gram_hash, pair_hash

_CREDIT_BY_RUN = (0.0, 0.2, 0.6, 1.0)  # what a word counts for: absent, alone, in a pair, or in a run of three
# Up to this many words are each compared with the whole window, which is far faster than filing it. A longer question
# has a wide window, of which the table takes some pairs for others. The margins in `bounds` count on that leniency.
_COMPARED_WORDS = policy.INTERRUPTIBLE_WORDS - 1


@hot
def mark_of(key: Hash) -> Hash:
    return key >> U64(64 - SEEN_BITS)


@step
def forget_seen(workspace: Workspace) -> int:
    """Empty the table by taking a new stamp, and return that. Only every 255th time must it really be cleared."""
    stamp = workspace.counters[STAMP] % 255 + 1
    workspace.counters[STAMP] = stamp
    if stamp == 1:
        for slot in range(len(workspace.seen)):
            workspace.seen[slot] = 0
    return int(stamp)


@step
def seen_share(words: Array, weights: Array, window: Array, workspace: Workspace) -> float:
    """The share of some words' weight that stands in the window. A word counts in full only in a run of three."""
    runs = workspace.runs  # for each word, how many in a row stand there from it on, up to three
    if len(words) <= _COMPARED_WORDS:
        _find_runs_by_comparing(words, window, workspace.window_marks, runs)
    else:
        _find_runs_by_filing(words, window, workspace)
    found = total = 0.0
    pair_end = gram_end = 0  # past the last pair, and the last 3-gram, that has been seen
    for place in range(len(words)):
        pair_end = place + 2 if runs[U64(place)] >= 2 else pair_end
        gram_end = place + 3 if runs[U64(place)] == 3 else gram_end
        run = max(3 * (place < gram_end), 2 * (place < pair_end), runs[U64(place)] + 0)
        is_whole_part = run == len(words)
        found += weights[U64(place)] * (1.0 if is_whole_part else _CREDIT_BY_RUN[run])
        total += weights[U64(place)]
    return found / total if total else 1.0


@hot
def _find_runs_by_comparing(words: Array, window: Array, marks: Array, runs: Array) -> None:
    for place in range(len(window)):
        marks[U64(place)] = mark_of(window[U64(place)])
    for place in range(len(words)):
        runs[U64(place)] = 0
    for block in range(0, len(window), LANES - 2):  # The blocks overlap, so that each run of three is whole in one.
        in_window = first_lanes(len(window) - block)
        alone = pairs = U64(0)  # where the next word stands, and where the pair that it opens does
        for place in range(len(words) - 1, -1, -1):
            here = equal_marks(marks, block, mark_of(words[U64(place)])) & in_window
            grams = here & pairs >> U64(1)
            pairs = here & alone >> U64(1)
            alone = here
            runs[U64(place)] = max(runs[U64(place)] + 0, (alone != 0) + (pairs != 0) + (grams != 0))


@hot
def _find_runs_by_filing(words: Array, window: Array, workspace: Workspace) -> None:
    seen, stamp = workspace.seen, forget_seen(workspace)
    before_previous = previous = U64(0)
    for word in window:
        seen[mark_of(word)] = stamp
        seen[mark_of(pair_hash(previous, word))] = stamp
        seen[mark_of(gram_hash(before_previous, previous, word))] = stamp
        before_previous, previous = previous, word
    for place in range(len(words)):
        word = words[place]
        run = int(seen[mark_of(word)] == stamp) + 0
        if place + 1 < len(words) and seen[mark_of(pair_hash(word, words[place + 1]))] == stamp:
            has_third = place + 2 < len(words)
            run = 3 if has_third and seen[mark_of(gram_hash(word, words[place + 1], words[place + 2]))] == stamp else 2
        workspace.runs[place] = run
