"""Shows what `integrity release` did, or would do."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from corpora_adapters.housekeeping import RELEASE_MANIFEST
from integrity.formatting import count, inert, one_line
from integrity.workflows.release import Released
from integrity.workflows.release.result import Left, Shuffled

_MOST_LINES_IN_A_LIST = 5  # The manifest and --json have them all.
_MOST_PLACES_IN_A_LINE = 4
_NOUNS_OF_REASON = {
    "duplicate": ("duplicate", "duplicates"),
    "leak": ("record that leaks a test item", "records that leak test items"),
    "parallel": ("counterpart of such a record", "counterparts of such records"),
}


def summary(result: Released) -> list[RenderableType]:
    lines = [*_changes(result), "", *_left(result.left), "", *_outcome(result)]
    return [Text(inert(line)) for line in lines]


def _listed(entries: Sequence[str]) -> Iterator[str]:
    yield from (f"  - {one_line(entry)}" for entry in entries[:_MOST_LINES_IN_A_LIST])
    if len(entries) > _MOST_LINES_IN_A_LIST:
        yield f"  and {len(entries) - _MOST_LINES_IN_A_LIST:,} more"


def _changes(result: Released) -> Iterator[str]:
    if result.path is None:
        yield "A dry run, in which nothing is written. A real one would have done this:"
        yield ""
    reasons = Counter(dropped.reason for dropped in result.dropped)
    tally = [count(reasons[reason], *nouns) for reason, nouns in _NOUNS_OF_REASON.items() if reasons[reason]]
    yield f"Dropped {' and '.join(tally)}:" if tally else "Dropped nothing."
    yield from _listed([f"{dropped.file} row {dropped.row}: {dropped.detail}" for dropped in result.dropped])
    if result.held_back:
        yield f"Held {count(result.held_back, 'test record')} back."
    if result.shuffled:
        yield from _shuffle(result.shuffled, result.seed)
    yield from map(one_line, result.changes)


def _shuffle(shuffled: Shuffled, seed: int | None) -> Iterator[str]:
    orders = ["the items"] if "items" in shuffled.orders else []
    if shuffled.options_shuffled:
        orders.append(f"the options of {count(shuffled.options_shuffled, 'item')}")
    yield f"Shuffled {', and '.join(orders) or 'whole records where that is safe'}, with the seed {seed}."
    if shuffled.options_left:
        yield f"Left the options of {count(sum(shuffled.options_left.values()), 'item')} in their order:"
        yield from _listed([f"{items:,}: {reason}" for reason, items in shuffled.options_left.items()])


def _left(left: Sequence[Left]) -> Iterator[str]:
    if not left:
        yield "Nothing is left for a person."
        return
    yield "Left for a person, with the rows of the input:"
    for (status, check), grouped in itertools.groupby(left, key=lambda each: (each.status, each.check)):
        findings = list(grouped)
        yield f"{status}  {check}: {findings[0].remedy}"
        yield from _listed([_finding(each) for each in findings])


def _finding(finding: Left) -> str:
    places = [place.file if place.row is None else f"{place.file} row {place.row}" for place in finding.source_places]
    more = ", and more" if len(places) > _MOST_PLACES_IN_A_LINE else ""
    return f"{finding.detail}: {', '.join(places[:_MOST_PLACES_IN_A_LINE])}{more}" if places else finding.detail


def _outcome(result: Released) -> Iterator[str]:
    records = count(result.records, "record")
    if result.path is None:
        yield f"The release would have {records}, and would {'pass' if result.passes_check else 'fail'} `check`."
        return
    verdict = "It passes `check`." if result.passes_check else "It fails `check` until a person has mended the above."
    yield f"Released {records} in {result.path}. {verdict}"
    if result.private_path:
        yield f"Never publish {result.private_path}, which has the held-back records."
    yield f"What changed, and why: {result.path / RELEASE_MANIFEST}"
