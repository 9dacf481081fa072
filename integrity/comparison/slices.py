"""Decides which scored items are clean and which contaminated: from an audit, a table of verdicts, or a date."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from integrity import dates
from integrity.audit import tables
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.former_names import benchmark_named, former_ids
from integrity.audit.manifest import BenchmarkEntry, sees_answers
from integrity.audit.rewordings import is_rewording
from integrity.audit.verdicts import Verdict
from integrity.comparison.columns import Record, field_of, read_table
from integrity.comparison.remarks import Remarks, first_few
from integrity.comparison.results import Slice
from integrity.errors import InputError
from integrity.match.policy import CONTAMINATED_SCORE
from integrity.overlap_rules.definitions import named
from integrity.records.names import name_key
from integrity.scores.columns import column_named
from integrity.scores.join import Side, join
from integrity.scores.values import as_id, as_score, is_score
from integrity.stats.estimate import Values

_ANSWER_FOUND = "answer_found"


@dataclass(frozen=True)
class ItemVerdicts:
    """A list of items, with each one's verdict and record by id."""

    side: Side
    verdicts: dict[str, str]
    records: dict[str, Record]
    rule: str | None = None
    """The published rule that gave the verdicts, if they are not the audit's own."""
    numberings: Sequence[dict[str, str]] = ()
    """Other ids of the items, each set as a mapping to those of `side`."""
    answer_found: dict[str, bool] = field(default_factory=dict)
    """Whether the item's answer leaked with it, for the items of which that is known."""


class JoinedItems(NamedTuple):
    """What a list says of each scored item."""

    verdicts: list[str]
    records: list[Record]
    answer_found: list[bool | None]


def from_audit(audit: Audit, benchmark: str | None, rule: str | None, remarks: Remarks) -> ItemVerdicts:
    """Take one benchmark's verdicts from an audit: its own, or those of a published rule that it measured."""
    manifest = manifest_of(audit)
    scored_benchmark = _scored_benchmark(audit, benchmark)
    benchmark = scored_benchmark.name
    if not audit.complete:
        remarks.warnings.append(
            f"{audit.path}: the scan is incomplete, so the clean slice may hold contaminated items."
        )
    if manifest.indexes:
        remarks.warnings.append(f"{audit.path}: is from an index, so the clean slice may hold changed copies.")
    if manifest.hosted:
        remarks.warnings.append(
            f"{audit.path}: is from an exact search of a hosted index, so the clean slice may hold changed copies."
        )

    contents = tables.read(audit.path, "benchmark", ["question", "answer", "record"]).to_pylist()
    items = [
        item | content
        for item, content in zip(audit.items.to_pylist(), contents, strict=True)
        if item["benchmark"] == benchmark
    ]
    side = Side("the audit", [item["id"] for item in items], texts={item["id"]: item["question"] for item in items})
    records = {item["id"]: {"subject": item["subject"], **msgspec.json.decode(item["record"])} for item in items}
    numberings = _other_numberings(scored_benchmark, items)

    if rule:
        rule = _measured_rule(audit, rule)
        verdicts = {
            row["id"]: row["verdict"]
            for row in tables.read(audit.path, "rules").to_pylist()
            if row["benchmark"] == benchmark and row["rule"] == rule
        }
        remarks.notes.append(f"sliced by the published rule {rule}")
        return ItemVerdicts(side, verdicts, records, rule=rule, numberings=numberings)
    if manifest.overrules or manifest.decided_matches or manifest.settings.threshold != CONTAMINATED_SCORE:
        remarks.notes.append(
            f"the audit was reviewed: threshold {manifest.settings.threshold:g}, "
            f"verdicts overruled: {len(manifest.overrules)}"
            + (f", matches decided: {len(manifest.decided_matches)}" if manifest.decided_matches else "")
        )
    # An answer that was not found says nothing if the benchmark has none, or if the scan could not look for it.
    answers_were_sought = sees_answers(manifest) and any(item["answer"] or item[_ANSWER_FOUND] for item in items)
    unknown = _only_reworded(audit, benchmark) if manifest.settings.reworded else set()
    answer_found = {item["id"]: bool(item[_ANSWER_FOUND]) for item in items if item["id"] not in unknown}
    return ItemVerdicts(
        side,
        {item["id"]: item["verdict"] for item in items},
        records,
        numberings=numberings,
        answer_found=answer_found if answers_were_sought else {},
    )


def _only_reworded(audit: Audit, benchmark: str) -> set[str]:
    """Return the ids of the items that were found only in other words, beside which no answer is looked for."""
    excerpts = tables.read(audit.path, "excerpts").select(["benchmark", "id", "doubt"]).to_pylist()
    own = [excerpt for excerpt in excerpts if excerpt["benchmark"] == benchmark]
    copied = {excerpt["id"] for excerpt in own if not is_rewording(excerpt["doubt"])}
    return {excerpt["id"] for excerpt in own} - copied


def _other_numberings(benchmark: BenchmarkEntry, items: Sequence[Record]) -> list[dict[str, str]]:
    """List the other ways in which scores may name the items, each as a mapping to the audit's ids."""
    former = former_ids(benchmark, [item["row"] for item in items])
    numberings = [{former_id: item["id"] for former_id, item in zip(former, items, strict=True) if former_id}]
    if benchmark.split_by_column and "id" not in benchmark.fields:
        # The audit numbers the rows of the file, whereas a harness numbers those of the split.
        numberings.append({str(position): item["id"] for position, item in enumerate(items)})
    return numberings


def _scored_benchmark(audit: Audit, requested: str | None) -> BenchmarkEntry:
    """Return the benchmark that was scored, which the user need not give if the audit has only one."""
    names = [benchmark.name for benchmark in manifest_of(audit).benchmarks]
    if requested and (benchmark := benchmark_named(manifest_of(audit), requested)):
        return benchmark
    if requested or len(names) > 1:
        raise InputError(
            f"{audit.path}: holds the benchmarks {', '.join(names)}. Name the one that was scored with --benchmark."
        )
    return manifest_of(audit).benchmarks[0]


def _measured_rule(audit: Audit, requested: str) -> str:
    """Return the name under which the audit holds the requested rule."""
    measured = list(dict.fromkeys(totals.rule for totals in manifest_of(audit).rules))
    try:
        (rule,) = named([requested])
    except (InputError, ValueError):  # The name is unknown, or it stands for several rules.
        choices = ", ".join(measured) or "none; scan with --rules"
        raise InputError(f"--rule {requested}: give one rule. {audit.path} has {choices}.") from None
    if rule.name not in measured:
        raise InputError(f"{audit.path}: the rule {requested} was not measured. Scan again with --rules {requested}.")
    return rule.name


def from_table(source: Any) -> ItemVerdicts:
    """Take verdicts from a table with the columns `id` and `verdict`, and perhaps `answer_found`."""
    table = read_table(source, "slices")
    id_column = table.id_column
    verdict_column = column_named(table.columns, ("verdict", "slice"))
    if not id_column or not verdict_column:
        raise InputError(
            f"{table.label}: a slice file needs the columns `id` and `verdict`, and has "
            f"{', '.join(table.columns) or 'none'}."
        )
    verdicts: dict[str, str] = {}
    records: dict[str, Record] = {}
    answer_column = column_named(table.columns, (name_key(_ANSWER_FOUND),))
    answer_found: dict[str, bool] = {}
    for record, row in zip(table.records, table.row_numbers, strict=True):
        id_ = as_id(record.get(id_column))
        verdict = as_id(record.get(verdict_column)).lower()
        if verdict not in list(Verdict):
            raise InputError(
                f"{table.label}, row {row}: {verdict!r} is not a verdict. Write one of {', '.join(Verdict)}."
            )
        if verdicts.setdefault(id_, verdict) != verdict:
            raise InputError(
                f"{table.label}, row {row}: the id {id_!r} already has the verdict {verdicts[id_]}. "
                "Keep one row for each item."
            )
        records[id_] = record
        if answer_column and as_id(cell := record.get(answer_column)):
            if not is_score(cell) or as_score(cell) not in (0, 1):
                raise InputError(
                    f"{table.label}, row {row}: {answer_column} is {cell!r}. Write true or false, or leave it empty."
                )
            answer_found[id_] = bool(as_score(cell))
    questions = {id_: field_of(record, "question") for id_, record in records.items()}
    texts = {id_: question for id_, question in questions.items() if isinstance(question, str)}
    return ItemVerdicts(Side(table.label, list(verdicts), texts=texts), verdicts, records, answer_found=answer_found)


def for_scored_items(listed: ItemVerdicts, scored: Side, ids: Sequence[str], remarks: Remarks) -> JoinedItems:
    """Join the scored items to the listed ones, and return what is listed for each of `ids`."""
    mapping = join(_with_aliases(scored, listed), listed.side, remarks.notes, remarks.warnings)
    if unlisted := [id_ for id_ in ids if id_ not in mapping]:
        remarks.warnings.append(
            f"{len(unlisted):,} scored items are not in {listed.side.label}, and are in neither slice "
            f"(ids {first_few(unlisted)})."
        )
    joined = {mapping.get(id_) for id_ in ids}
    if unscored := [id_ for id_ in listed.side.ids if id_ not in joined]:
        remarks.warnings.append(
            f"{len(unscored):,} of the {len(listed.side.ids):,} items of {listed.side.label} have no score "
            f"(ids {first_few(unscored)})."
        )
    listed_ids = [mapping.get(id_, "") for id_ in ids]
    return JoinedItems(
        verdicts=[listed.verdicts.get(id_, Verdict.UNCHECKED) for id_ in listed_ids],
        records=[listed.records.get(id_, {}) for id_ in listed_ids],
        answer_found=[listed.answer_found.get(id_) for id_ in listed_ids],
    )


def _with_aliases(scored: Side, listed: ItemVerdicts) -> Side:
    """Let the scores' ids stand for the listed ones if they follow another numbering of the items.

    Bare numbers would fit more than one numbering, so they must be just those of this one.
    """
    ids = set(scored.ids)
    are_numbers = all(id_.isdecimal() for id_ in ids)
    for numbering in listed.numberings:
        fits = ids == set(numbering) if are_numbers else not ids.isdisjoint(numbering)
        if fits and not scored.aliases:
            return replace(scored, aliases={id_: numbering[id_] for id_ in scored.ids if id_ in numbering})
    return scored


def by_date(values: Sequence[Any], ids: Sequence[str], limit: dates.Period, column: str) -> list[str]:
    """Give each item a verdict by its date. Those from before the limit could have been seen, so are contaminated.

    A limit that is one day is itself clean. An item whose date, such as "2024", may lie on either side is unchecked.
    """
    day_first = dates.day_comes_first(values)
    limit_is_one_day = limit.first == limit.last
    verdicts: list[str] = []
    for id_, value in zip(ids, values, strict=True):
        try:
            period = dates.parse(value, day_first)
        except ValueError as error:
            raise InputError(f"--date-column {column}, item {id_}: {error}.") from None
        if period.last < limit.first:
            verdicts.append(Verdict.CONTAMINATED)
        elif period.first > limit.last or (limit_is_one_day and period.first == limit.first):
            verdicts.append(Verdict.CLEAN)
        else:
            verdicts.append(Verdict.UNCHECKED)
    return verdicts


def masks(verdicts: Sequence[str], suspects_count_as: Slice | None, remarks: Remarks) -> dict[Slice, Values]:
    """Return masks over the items for the clean and the contaminated slice, leaving out a slice that has no item."""
    if suspects_count_as:
        verdicts = [suspects_count_as if verdict == Verdict.SUSPECT else verdict for verdict in verdicts]
    counts = Counter(verdicts)
    if in_neither := [
        f"{counts[verdict]:,} {verdict}" for verdict in (Verdict.SUSPECT, Verdict.UNCHECKED) if counts[verdict]
    ]:
        remarks.notes.append(f"in neither slice: {', '.join(in_neither)}")
    if not counts[Verdict.CLEAN]:
        remarks.warnings.append("there is no clean slice: no scored item is clean.")
    if not counts[Verdict.CONTAMINATED]:
        remarks.notes.append("no scored item is contaminated, so there is nothing to compare the clean slice with")
    # These two slices have the same names as the verdicts of their items.
    return {
        slice_: np.array([verdict == slice_ for verdict in verdicts])
        for slice_ in (Slice.CLEAN, Slice.CONTAMINATED)
        if counts[slice_]
    }


def finer_masks(contaminated: Values, answer_found: Sequence[bool | None]) -> dict[Slice, Values]:
    """Part the contaminated items by whether their answer leaked too. One of which that is unknown is in neither."""
    parts = {
        slice_: contaminated & np.array([found is wanted for found in answer_found])
        for slice_, wanted in ((Slice.QUESTION_ONLY, False), (Slice.QUESTION_WITH_ANSWER, True))
    }
    return {slice_: mask for slice_, mask in parts.items() if mask.any()}
