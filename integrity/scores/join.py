"""Decides which items of two lists are the same: by hash or text where both have them, and else by id."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from integrity.errors import InputError

_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+|[-+*/^=<>()\[\]{}]")
_OPENING = 12  # words by which a question is looked for inside a prompt
_ALIKE = 0.6


@dataclass(frozen=True)
class Side:
    label: str
    ids: Sequence[str]  # each once
    texts: Mapping[str, str] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # the benchmark's own ids, where a harness renumbered
    numbered_by_position: bool = False


def join(ours: Side, theirs: Side, notes: list[str], warnings: list[str]) -> dict[str, str]:
    """Our id -> their id, for the items that both have."""
    known = set(theirs.ids)
    by_id = {id_: id_ for id_ in ours.ids if id_ in known}
    if ours.texts is theirs.texts and ours.texts:
        return by_id
    enough = max(1, min(len(ours.ids), len(theirs.ids)) // 2)
    for how, search in (("hash", _by_hash), ("text", _by_text)):
        if len(found := search(ours, theirs)) >= enough:
            # Where the ids are borne out, they also serve for the items whose text was changed a little.
            if all(id_ == other for id_, other in found.items()):
                return {id_: id_ for id_ in by_id if id_ in found or _agree(ours, theirs, id_)}
            notes.append(f"{ours.label}: joined to {theirs.label} by {how}, because their ids differ")
            return found
    checked = [_agree(ours, theirs, id_) for id_ in by_id if id_ in ours.texts and id_ in theirs.texts]
    hashed = [ours.hashes[id_] == theirs.hashes[id_] for id_ in by_id if id_ in ours.hashes and id_ in theirs.hashes]
    if 2 * sum(checked or hashed) < len(checked or hashed):
        raise InputError(
            f"{ours.label} and {theirs.label} have the same ids for different questions. "
            "Check that both are of the same benchmark and split."
        )
    by_alias = {id_: alias for id_, alias in ours.aliases.items() if alias in known}
    if len(by_id) < len(by_alias) == len(set(by_alias.values())):
        notes.append(f"{ours.label}: joined to {theirs.label} by the benchmark's own ids")
        return by_alias
    if not by_id:
        raise InputError(
            f"{ours.label} and {theirs.label} have no item in common: "
            f"their ids look like {ours.ids[0]!r} and {theirs.ids[0]!r}. "
            "Use the same ids in both, or add the question's text to both."
        )
    _check_numbering(ours, theirs, warnings)
    return by_id


def _check_numbering(ours: Side, theirs: Side, warnings: list[str]) -> None:
    if ours.numbered_by_position or theirs.numbered_by_position:
        bare = ours if ours.numbered_by_position else theirs
        if len(ours.ids) != len(theirs.ids):
            raise InputError(
                f"{bare.label} has no id column, and not as many rows as "
                f"{(theirs if bare is ours else ours).label}. Add the items' ids to it."
            )
        warnings.append(f"{bare.label} has no id column, so its rows were joined by position. Add ids to be sure.")
    if all(id_.isdecimal() and len(id_) < 20 for side in (ours, theirs) for id_ in side.ids):
        low, high = sorted((ours, theirs), key=lambda side: min(map(int, side.ids)))
        lower, higher = set(map(int, low.ids)), set(map(int, high.ids))
        if min(lower) == 0 and min(higher) == 1:
            problem = f"{high.label} numbers its items from 1, and {low.label} from 0"
            if max(higher) == max(lower) + 1:
                raise InputError(
                    f"{problem}, so a join would shift every score by one. "
                    "Number both alike, or add the question's text to both."
                )
            warnings.append(f"{problem}. They were joined by id; check that they are not shifted by one.")


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def _agree(ours: Side, theirs: Side, id_: str) -> bool:
    if id_ not in ours.texts or id_ not in theirs.texts:
        return ours.hashes.get(id_) == theirs.hashes.get(id_)
    a, b = set(_words(ours.texts[id_])), set(_words(theirs.texts[id_]))
    return len(a & b) >= _ALIKE * min(len(a), len(b))


def _by_hash(ours: Side, theirs: Side) -> dict[str, str]:
    holders = defaultdict(list)
    for id_, digest in theirs.hashes.items():
        holders[digest].append(id_)
    return _settled({id_: holders[digest] for id_, digest in ours.hashes.items() if digest in holders})


def _by_text(ours: Side, theirs: Side) -> dict[str, str]:
    """One side may hold bare questions, and the other the prompts made from them."""
    if not ours.texts or not theirs.texts:
        return {}
    a, b = ({id_: _words(side.texts[id_]) for id_ in side.ids if id_ in side.texts} for side in (ours, theirs))
    forward = _settled(_inside(a, b))
    if len(forward) >= min(len(a), len(b)):
        return forward
    return max(forward, {id_: other for other, id_ in _settled(_inside(b, a)).items()}, key=len)


def _inside(prompts: dict[str, tuple[str, ...]], questions: dict[str, tuple[str, ...]]) -> dict[str, list[str]]:
    """For each prompt, the items with the longest question that it holds."""
    holders = defaultdict(list)
    for id_, words in questions.items():
        holders[words].append(id_)
    lengths = defaultdict(set)
    for words in holders:
        if len(words) >= 3:
            lengths[words[:_OPENING]].add(len(words))
    sizes = {len(opening) for opening in lengths}
    found = {}
    for id_, words in prompts.items():
        held = (
            [words]
            if words in holders
            else [
                words[at : at + length]
                for at in range(len(words))
                for size in sizes
                for length in lengths.get(words[at : at + size], ())
            ]
        )
        if best := max((question for question in held if question in holders), key=len, default=None):
            found[id_] = holders[best]
    return found


def _settled(candidates: dict[str, list[str]]) -> dict[str, str]:
    """One to one. Among items with the same question, the ids decide, shifted as those of the other items are."""

    def shift(id_: str, other: str) -> int | None:
        numbers = [re.search(r"\d{1,18}$", text) for text in (id_, other)]
        return int(numbers[1][0]) - int(numbers[0][0]) if numbers[0] and numbers[1] else None

    shifts = Counter(shift(id_, others[0]) for id_, others in candidates.items() if len(others) == 1)
    usual = shifts.most_common(1)[0][0] if shifts else 0
    chosen = {}
    for id_, others in candidates.items():
        fitting = (
            others
            if len(others) == 1
            else [id_]
            if not usual and id_ in others
            else [other for other in others if shift(id_, other) == usual]
        )
        if len(fitting) == 1:
            chosen[id_] = fitting[0]
    taken = Counter(chosen.values())
    return {id_: other for id_, other in chosen.items() if taken[other] == 1 or id_ == other}
