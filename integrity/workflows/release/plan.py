"""Decides where each record goes, in which order, and with which order of options."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from integrity.formatting import count
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.release.data_files import DataFile, Position
from integrity.workflows.release.drops import decide_drops
from integrity.workflows.release.hold_back import draw_held_back, tested_records
from integrity.workflows.release.mentions import Mentions, find_mentions
from integrity.workflows.release.parallel import find_parallels, groups_of
from integrity.workflows.release.result import Dropped
from integrity.workflows.release.shuffle import ShuffledOptions, shuffle_options, shuffled_records

_TOLERATED_ERROR_OF_SHARE = 0.5
_TOLERATED_ERROR_RECORDS = 3

Selection = dict[str, list[int]]
"""The numbers of each file's records in one folder, in their new order. A file that has none there is not listed."""


@dataclass(frozen=True)
class Plan:
    """What becomes of every record."""

    repository: Repository
    files: Mapping[str, DataFile]
    public: Selection
    private: Selection
    dropped: tuple[Dropped, ...]
    seed: int
    orders: tuple[str, ...] | None
    """The orders that are random throughout, or None if nothing was to be shuffled."""
    options: ShuffledOptions
    warnings: tuple[str, ...]


def make_plan(
    repository: Repository, files: Mapping[str, DataFile], seed: int, share: Fraction | None, *, shuffle: bool
) -> Plan:
    drops = decide_drops(repository, files)
    kept = {position for file in files.values() for position in file.positions if position not in drops.dropped}
    numbers = {name: [number for number in file.rows if (name, number) in kept] for name, file in files.items()}
    warnings = drops.warnings + [_why_unmended(file) for file in files.values() if file.why_fixed]
    held_back: set[Position] = set()
    options = ShuffledOptions({}, {})
    orders = None
    if shuffle or share:
        tested = tested_records(repository, kept)
        mentions = find_mentions(files, kept, tested) if share else Mentions([], {})
        parallels = find_parallels(repository, files, drops.dropped, mentions.pairs, must_be_sure=False)
        same = groups_of([*parallels.pairs, *_verbatim_pairs(files, kept)])
        warnings += [
            f"{name} lacks rows that its parallel files have. The others were paired by their answers, which may err "
            "beside a gap. Give the items ids."
            for name in sorted(parallels.uneven_files)
        ]
        if share:
            held_back = draw_held_back(repository, files, tested, same, mentions, share, seed)
            warnings += _missed_share_warnings(len(held_back), len(tested), share)
        if shuffle:
            parallel = groups_of(parallels.pairs)
            fixed = {name for name, file in files.items() if file.why_fixed}
            fixed |= {name for group in parallel.values() if not fixed.isdisjoint(dict(group)) for name, _ in group}
            for name in files.keys() - fixed:
                positions = [(name, number) for number in numbers[name]]
                numbers[name] = shuffled_records(positions, parallel, parallels.starts, seed)
            options = shuffle_options(files, kept, same, seed)
            # The items within one record keep their order.
            are_items_random = not fixed and not any(file.parsed.has_grouped_items for file in files.values())
            orders = tuple(name for name, holds in [("items", are_items_random), ("options", options.changes)] if holds)
            warnings += _unmatched_answers_warnings(repository)

    return Plan(
        repository=repository,
        files=files,
        public=_selection(numbers, kept - held_back),
        private=_selection(numbers, held_back),
        dropped=tuple(drops.dropped.values()),
        seed=seed,
        orders=orders,
        options=options,
        warnings=tuple(warnings),
    )


def _why_unmended(file: DataFile) -> str:
    if file.is_rewritable:
        return f"{file.name} keeps all of its records and their order, since {file.why_fixed}."
    return (
        f"{file.name} is not mended, since {file.why_fixed}: its duplicates and leaks stay, it gets no canary, and "
        "nothing in it is shuffled or held back. Save it with one question a line."
    )


def _missed_share_warnings(held_back: int, tested: int, share: Fraction) -> list[str]:
    wanted = share * tested
    if abs(held_back - wanted) <= max(wanted * _TOLERATED_ERROR_OF_SHARE, _TOLERATED_ERROR_RECORDS):
        return []
    return [
        f"Held back {held_back:,} of {count(tested, 'test record')}, which is far from the share asked for. Records "
        "that repeat or quote an item go with it, and an item that stays public elsewhere is not drawn."
    ]


def _selection(numbers: Selection, chosen: set[Position]) -> Selection:
    selection = {name: [number for number in ordered if (name, number) in chosen] for name, ordered in numbers.items()}
    return {name: ordered for name, ordered in selection.items() if ordered}


def _verbatim_pairs(files: Mapping[str, DataFile], kept: set[Position]) -> Iterator[tuple[Position, Position]]:
    """Pair the records that ask the same, wherever they stand."""
    first_positions: dict[tuple[str, ...], Position] = {}
    for position in sorted(kept):
        name, number = position
        for row in files[name].rows[number]:
            first = first_positions.setdefault(row.identity, position)
            if first != position and row.asks_something:
                yield first, position


def _unmatched_answers_warnings(repository: Repository) -> list[str]:
    """Warn where answers are kept elsewhere, and only the row could tie one to its item."""
    has_answers = any(row.has_answer for dataset in repository.datasets for row in dataset.rows)
    if has_answers and repository.test_rows and not any(row.has_answer or row.id for row in repository.test_rows):
        return ["The test items have neither answers nor ids. Answers that you keep by row no longer match them."]
    return []
