"""Finds the records that are one item in several configurations or files, as translations are."""

import difflib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from integrity.workflows.check.dataset.answers import final_answer, plain_number
from integrity.workflows.check.dataset.contents import Repository, Row
from integrity.workflows.release.data_files import DataFile, Position

# Translations have the same key or number but for a few faults. Unrelated items agree only by chance.
_LEAST_SHARE_AGREEING = 0.8
_LEAST_CHANCES_AGAINST = 1000
_MOST_SHARE_MISSING = 0.1
_ROWS_COMPARED_AT_AN_END = 10
_LEAST_SHARE_OF_COMMON_IDS = 0.5
_RUNNING_NUMBER = re.compile(r"\D{0,12}(\d{1,6})")  # such as 17 or "test-17", which unrelated files share
_LARGEST_RUNNING_NUMBER_PER_ROW = 2

Pairs = list[tuple[int, int]]


class _Series(NamedTuple):
    """The records of a split of one configuration, or of one of its files."""

    split: str
    files: frozenset[str]
    positions: list[Position]
    ids: dict[tuple[str, int], int]
    """The index of each record, by its id and by how often that id has stood before."""
    answers: list[str]
    """Each answer, if it is of a kind that translation leaves as it is: a key or a number."""


class Parallels(NamedTuple):
    """The pairs of records that are the same item."""

    pairs: list[tuple[Position, Position]]
    starts: set[Position]
    """The records that start a file of a split whose counterpart is known only by row, and is cut up differently."""
    uneven_files: set[str]
    """The files that lack some rows of their counterparts, and have no ids to say which."""


def find_parallels(
    repository: Repository,
    files: Mapping[str, DataFile],
    absent: Collection[Position],
    same_question: Iterable[tuple[Position, Position]] = (),
    *,
    must_be_sure: bool,
) -> Parallels:
    """Pair records by their ids, or else by the pairs that are known to have the same question, or else by their rows.

    Where the answers are free text, nothing but the length says that two files are parallel. Treating them so does no
    harm to a shuffle, but would to a removal, for which there is `must_be_sure`.
    """
    found = Parallels([], set(), set())
    by_question = groups_of(same_question)
    for one, other in _candidates(repository, files, absent):
        is_by_id = bool(one.ids and other.ids) and _share_ids(one, other)
        if (not is_by_id or _has_running_ids(one)) and (known := _pairs_by_question(one, other, by_question)):
            found.pairs.extend(known)
            continue
        pairs = _pairs_by_id(one, other) if is_by_id else _pairs_by_row(one, other)
        is_parallel = True if is_by_id and not _has_running_ids(one) else _answers_agree(one, other, pairs)
        if is_parallel is None and not must_be_sure:
            is_parallel = len(one.positions) == len(other.positions) and not _are_shards(one, other)
        if is_parallel:
            found.pairs.extend((one.positions[first], other.positions[second]) for first, second in pairs)
            if not is_by_id:
                found.starts.update(_starts_of_files(one), _starts_of_files(other))
                if len(one.positions) != len(other.positions):
                    found.uneven_files.update(min(one, other, key=lambda series: len(series.positions)).files)
    return found


def groups_of(pairs: Iterable[tuple[Position, Position]]) -> dict[Position, tuple[Position, ...]]:
    """Give each record of a pair all the records that it is joined to, itself among them, in order."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet()
    for one, other in pairs:
        joined.add(one)
        joined.add(other)
        joined.merge(one, other)
    groups = (tuple(sorted(subset)) for subset in joined.subsets())
    return {position: group for group in groups for position in group}


def _candidates(
    repository: Repository, files: Mapping[str, DataFile], absent: Collection[Position]
) -> Iterator[tuple[_Series, _Series]]:
    """Yield each two whole splits, and each two files, that are of one split and may be of one length."""
    names_by_split = [
        (split, tuple(dict.fromkeys(row.file for row in dataset.rows if row.split == split)))
        for dataset in repository.datasets
        for split in dataset.splits
    ]
    single_files = [(split, (name,)) for split, names in names_by_split for name in names]
    distinct = dict.fromkeys([*names_by_split, *single_files])
    if len(distinct) == len({split for split, _ in distinct}):
        return
    series = [_series_of(split, [files[name] for name in names], absent) for split, names in distinct]
    for one, other in itertools.combinations(series, 2):
        if one.split == other.split and one.positions and other.positions and one.files.isdisjoint(other.files):
            yield one, other


def _series_of(split: str, files: Sequence[DataFile], absent: Collection[Position]) -> _Series:
    rows = [items[0] for file in files for items in file.rows.values() if items[0].position not in absent]
    ids = {}
    times_seen: Counter[str] = Counter()
    for index, row in enumerate(rows):
        if own_id := row.id:
            ids[own_id, times_seen[own_id]] = index
            times_seen[own_id] += 1
    names = frozenset(file.name for file in files)
    return _Series(split, names, [row.position for row in rows], ids, list(map(_untranslated_answer, rows)))


def _untranslated_answer(row: Row) -> str:
    if not row.has_answer:
        return ""
    return row.item.label or plain_number(row.item.answer) or final_answer(row.item.answer)


def _share_ids(one: _Series, other: _Series) -> bool:
    common = one.ids.keys() & other.ids.keys()
    return len(common) >= _LEAST_SHARE_OF_COMMON_IDS * min(len(one.ids), len(other.ids))


def _has_running_ids(series: _Series) -> bool:
    numbers = (_RUNNING_NUMBER.fullmatch(own_id) for own_id, _ in series.ids)
    return all(number and int(number[1]) <= _LARGEST_RUNNING_NUMBER_PER_ROW * len(series.ids) for number in numbers)


def _pairs_by_id(one: _Series, other: _Series) -> Pairs:
    return [(index, other.ids[key]) for key, index in one.ids.items() if key in other.ids]


def _pairs_by_question(
    one: _Series, other: _Series, groups: Mapping[Position, tuple[Position, ...]]
) -> list[tuple[Position, Position]]:
    """Pair the records that have the same question, if most do. Their rows or running numbers may then differ."""
    pairs = [(first, second) for first in one.positions for second in groups.get(first, ()) if second[0] in other.files]
    are_most = len(dict(pairs)) > _LEAST_SHARE_OF_COMMON_IDS * min(len(one.positions), len(other.positions))
    return pairs if are_most else []


def _pairs_by_row(one: _Series, other: _Series) -> Pairs:
    """Pair rows in order. If one side lacks a few, the answers show which."""
    shorter, longer = sorted([len(one.answers), len(other.answers)])
    if shorter == longer:
        return [(index, index) for index in range(shorter)]
    ends = (slice(_ROWS_COMPARED_AT_AN_END), slice(-_ROWS_COMPARED_AT_AN_END, None))
    has_same_end = any(any(one.answers[end]) and one.answers[end] == other.answers[end] for end in ends)
    if not has_same_end or longer - shorter > _MOST_SHARE_MISSING * longer:
        return []
    matcher = difflib.SequenceMatcher(None, _runs_of_answers(one), _runs_of_answers(other))
    pairs: Pairs = []
    for _, start, stop, other_start, other_stop in matcher.get_opcodes():
        # A missing row upsets the runs that follow it, so a stretch that differs is paired from its end.
        pairs += zip(reversed(range(start, stop)), reversed(range(other_start, other_stop)), strict=False)
    return pairs


def _runs_of_answers(series: _Series) -> list[tuple[str, ...]]:
    """Give each answer with those before it, since a single key such as "B" matches anywhere."""
    answers = series.answers
    return [tuple(answers[max(0, end - _ROWS_COMPARED_AT_AN_END) : end]) for end in range(1, len(answers) + 1)]


def _answers_agree(one: _Series, other: _Series, pairs: Pairs) -> bool | None:
    """Say whether paired answers agree as only those of parallel items do. None means that they cannot tell."""
    if not pairs:
        return False
    both = [(one.answers[first], other.answers[second]) for first, second in pairs]
    compared = [(first, second) for first, second in both if first and second]
    agreeing = [first for first, second in compared if first == second]
    if len(agreeing) < _LEAST_SHARE_AGREEING * len(compared):
        return False
    if not compared:
        return None
    chance = sum((times / len(agreeing)) ** 2 for times in Counter(agreeing).values())
    return True if chance ** len(agreeing) * _LEAST_CHANCES_AGAINST < 1 else None


def _are_shards(one: _Series, other: _Series) -> bool:
    """Say whether the names of two files differ only in their numbers."""
    return len({re.sub(r"\d+", "0", name) for name in one.files | other.files}) == 1


def _starts_of_files(series: _Series) -> Iterator[Position]:
    return (position for before, position in itertools.pairwise(series.positions) if before[0] != position[0])
