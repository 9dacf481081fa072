"""Counts an audit's items by subject, by score and by the shard that holds them.

The fields of the classes here are keys of the JSON report.
"""

from collections import Counter, defaultdict

import msgspec

from corpora_adapters.account import MEMBER_SEPARATOR
from integrity.audit import match_verdicts
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import RuleEntry, Totals
from integrity.audit.verdicts import Verdict
from integrity.match.policy import LOWEST_RECORDED_SCORE

SCORE_STEP = 0.05
"""The width of one bar of the histogram of scores."""

_STEPS_IN_ONE = round(1 / SCORE_STEP)
_ROUNDING_SLACK = 1e-9  # This keeps a score such as 0.85 in its step, whichever way its last bit was rounded.
_MOST_SHARDS_LISTED = 10


class SubjectCounts(msgspec.Struct, frozen=True):
    """The items of one subject, by verdict."""

    benchmark: str
    subject: str
    items: int
    contaminated: int = 0
    suspect: int = 0
    clean: int = 0
    unchecked: int = 0


class ScoreStep(msgspec.Struct, frozen=True):
    """The items whose best score lies in the step that ends at `below`."""

    below: float
    contaminated: int
    other: int


class ShardCount(msgspec.Struct, frozen=True):
    """The number of contaminated items that one shard holds."""

    shard: str
    items: int
    benchmarks: dict[str, int]
    """The same number for each benchmark, the largest first."""


VerdictCounts = Totals | RuleEntry | SubjectCounts
"""Anything that has a count under the name of each verdict."""


def items_by_verdict(counts: VerdictCounts) -> dict[Verdict, int]:
    return {verdict: getattr(counts, verdict) for verdict in Verdict}


def count_by_subject(audit: Audit) -> list[SubjectCounts]:
    """Count the verdicts of each subject. The subject with the largest contaminated share comes first."""
    columns = (audit.items[name].to_pylist() for name in ("benchmark", "subject", "verdict"))
    verdicts_by_subject: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for (benchmark, subject, verdict), items in Counter(zip(*columns, strict=True)).items():
        if subject:
            verdicts_by_subject[benchmark, subject][verdict] = items
    subjects = [
        SubjectCounts(benchmark, subject, items=sum(verdicts.values()), **verdicts)
        for (benchmark, subject), verdicts in verdicts_by_subject.items()
    ]
    return sorted(subjects, key=lambda counts: (-counts.contaminated / counts.items, -counts.suspect, counts.subject))


def count_by_score(audit: Audit) -> list[ScoreStep]:
    """Count the matched items in steps of their score.

    The first step takes the few scores below the lowest that is normally recorded, and the last also takes a full 1.
    """
    steps = range(round(LOWEST_RECORDED_SCORE * _STEPS_IN_ONE) - 1, _STEPS_IN_ONE)
    contaminated: Counter[int] = Counter()
    other: Counter[int] = Counter()
    for score, verdict in zip(audit.items["score"].to_pylist(), audit.items["verdict"].to_pylist(), strict=True):
        if score:
            step = int(score * _STEPS_IN_ONE + _ROUNDING_SLACK)
            counter = contaminated if verdict == Verdict.CONTAMINATED else other
            counter[min(max(step, steps[0]), steps[-1])] += 1
    return [
        ScoreStep(below=(step + 1) / _STEPS_IN_ONE, contaminated=contaminated[step], other=other[step])
        for step in steps
    ]


def count_by_shard(audit: Audit) -> list[ShardCount]:
    """List the shards that hold the most contaminated items. An archive counts as one shard."""
    verdicts = match_verdicts.MatchVerdicts(manifest_of(audit))
    items_by_shard: dict[str, set[int]] = defaultdict(set)
    for matches in verdicts.batches(audit.path, ["item", "shard"]):
        for item, shard, verdict in zip(matches["item"], matches["shard"], matches["verdict"], strict=True):
            if verdict is Verdict.CONTAMINATED:
                items_by_shard[shard.partition(MEMBER_SEPARATOR)[0]].add(item)
    benchmarks = audit.items["benchmark"].to_pylist() if items_by_shard else []
    fullest = sorted(items_by_shard.items(), key=lambda entry: -len(entry[1]))[:_MOST_SHARDS_LISTED]
    return [
        ShardCount(shard, len(items), dict(Counter(benchmarks[item] for item in sorted(items)).most_common()))
        for shard, items in fullest
    ]


def new_ids_by_benchmark(audit: Audit) -> dict[str, list[str]]:
    """List the ids of the contaminated items that the baseline did not know."""
    if audit.items["new"].null_count == audit.items.num_rows:  # The scan had no baseline.
        return {}
    ids: dict[str, list[str]] = defaultdict(list)
    for benchmark, item_id, is_new in zip(
        *audit.items.select(["benchmark", "id", "new"]).to_pydict().values(), strict=True
    ):
        if is_new:
            ids[benchmark].append(item_id)
    return dict(ids)
