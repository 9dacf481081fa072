"""Writes a scan's audit. Each step returns its values, and `write_audit` alone puts them into the manifest."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from corpora_adapters.shards import Piece
from corpora_adapters.token_ids.decode import awaits_tokenizer
from integrity.audit import manifest, review, subsets, tables
from integrity.audit.changes.baseline import with_new_leaks, with_outcome_of_gate
from integrity.audit.folder import Audit, open_audit
from integrity.audit.manifest import AuditManifest, CanaryEntry, sees_answers
from integrity.audit.parts import Part
from integrity.audit.sources import with_documents
from integrity.audit.tally import Tally, benchmarks_with_totals, totals_of, with_parts
from integrity.benchmark.item import Item
from integrity.overlap_rules.counter import OverlapCounter, Targets
from integrity.reporting import page
from integrity.reporting.wording import reviewed
from integrity.workflows.corpus import no_documents_error
from integrity.workflows.scan.findings import Findings
from integrity.workflows.scan.items import write_benchmark_table, write_items_table
from integrity.workflows.scan.memory import give_back_memory
from integrity.workflows.scan.merge import CanaryFind, Merger
from integrity.workflows.scan.plan import Plan
from integrity.workflows.scan.reworded.interface import RewordingSearch
from integrity.workflows.scan.rules import write_rules_table
from integrity.workflows.scan.shard_accounts import CorpusAccount, ShardAccounts

logger = logging.getLogger(__name__)


def write_audit(
    plan: Plan,
    unfinished: AuditManifest,
    findings_by_piece: Iterable[tuple[Piece, Findings]],
    *,
    unchecked: Mapping[int, str],
    rule_targets: Targets | None,
    rewordings: RewordingSearch | None,
    run_warnings: Sequence[str],
) -> Audit:
    """Turn the findings of every piece, in the corpus's order, into the tables, the manifest and the report.

    `unchecked` gives the items that could not be looked for, and why. The manifest is saved after the tables, so an
    audit that says that it is finished has them all.
    """
    folder = plan.request.output
    tally = Tally(unfinished.settings.threshold)
    overlap_counter = OverlapCounter(rule_targets) if rule_targets else None
    give_back_memory()  # This process may have run the matcher itself.
    corpus, merger = _write_matches(plan, findings_by_piece, tally, overlap_counter, rewordings, unchecked)
    tables.write(folder, "shards", tables.columns_of([vars(row) for row in corpus.rows], "shards"))
    tables.write(folder, "excerpts", tables.columns_of(merger.excerpt_rows, "excerpts"))
    parts = tables.columns_of(merger.part_rows, "parts")
    tables.write(folder, "parts", parts)
    canaries = _write_canaries(folder, plan.canaries, merger.canary_finds)

    why_unchecked = list(map(unchecked.get, range(len(plan.items))))
    results = with_parts(
        tally.results(why_unchecked, complete=corpus.complete),
        solution_found=_were_found(Part.SOLUTION, plan.items, parts, unfinished),
        passage_found=_were_found(Part.PASSAGE, plan.items, parts, unfinished),
    )
    write_benchmark_table(folder, plan, unchecked)
    write_items_table(folder, plan, results)
    rules = []
    if overlap_counter:
        rules = write_rules_table(folder, plan.benchmarks, plan.rules, overlap_counter.outcomes(plan.rules))

    finished = replace(
        unfinished,
        finished=True,
        complete=corpus.complete,
        documents=corpus.documents,
        totals=totals_of(unfinished, results),
        benchmarks=benchmarks_with_totals(unfinished, results),
        corpora=corpus.with_counts(unfinished.corpora),
        corpus_sha256=corpus.sha256,
        canaries=canaries,
        rules=rules,
        unread=corpus.unread,
        damaged_records=corpus.damaged_records,
        damaged=corpus.damaged,
        skipped=corpus.skipped,
        warnings=[
            *unfinished.warnings,
            *run_warnings,
            *_text_field_warnings(corpus, plan.request.text_fields),
            *merger.kept_fields.warnings(),
        ],
    )
    subsets.write(folder, finished, plan.ids, plan.records(), [result.verdict for result in results])
    finished = manifest.signed(with_documents(folder, finished))
    finished = review.restore(folder, finished, plan.request.decisions_file, plan.request.decisions)
    finished = with_new_leaks(folder, finished)
    finished = with_outcome_of_gate(finished, plan.request.gates, accept_new=plan.request.accept_new)
    manifest.save(folder, finished)

    audit = open_audit(folder)  # so that the result is exactly what anyone who opens the folder later will get
    page.write(audit, plan.items)
    for warning in finished.warnings[len(unfinished.warnings) :]:  # the others were logged before the scan began
        logger.warning(warning)
    for sentence in reviewed.needing_attention(finished):
        logger.warning(sentence)
    return audit


def _write_matches(
    plan: Plan,
    findings_by_piece: Iterable[tuple[Piece, Findings]],
    tally: Tally,
    overlap_counter: OverlapCounter | None,
    rewordings: RewordingSearch | None,
    unchecked: Mapping[int, str],
) -> tuple[CorpusAccount, Merger]:
    """Pass once over the findings, which may not all fit in memory: write the matches, and feed whatever sums them."""
    accounts = ShardAccounts()
    with tables.writer(plan.request.output, "matches") as write_matches:
        merger = Merger(plan, tally, write_matches)
        for piece, findings in findings_by_piece:
            offset = accounts.add(piece, findings.read_account)
            merger.add(findings, piece.shard.name, offset)
            if overlap_counter:
                overlap_counter.merge(findings.rules)
        merger.flush()

        corpus = accounts.close(plan.corpus.skipped)
        has_token_ids = any(awaits_tokenizer(fault.reason) for fault in corpus.unread)  # they are unread documents
        # A hosted index gives no document if it has none of the phrases.
        if not (corpus.documents or has_token_ids or plan.hosted):
            # This is raised while the writer is open, so that no table is left behind.
            raise no_documents_error([(row.shard, row.reason or "") for row in corpus.rows], plan.corpus.names)
        if rewordings:
            merger.add_rewordings(rewordings, unchecked, sum(row.bytes for row in corpus.rows))
    return corpus, merger


def _were_found(part: Part, items: Sequence[Item], parts: tables.Columns, scanned: AuditManifest) -> list[bool | None]:
    """Say of each item whether a part was found, which is its solution or its passage. `parts` is parts.parquet.

    Where an index's text was not at hand, a part that was not seen may be there all the same, which None stands for.
    """
    found: list[bool | None] = [False] * len(items)
    if not sees_answers(scanned):
        texts = (item.solution if part is Part.SOLUTION else item.context for item in items)
        found = [None if text else False for text in texts]
    for item, its_part in zip(parts["item"], parts["part"], strict=True):
        if its_part is part:
            found[item] = True
    return found


def _write_canaries(folder: Path, searched: Sequence[CanaryEntry], finds: Sequence[CanaryFind]) -> list[CanaryEntry]:
    """Write canaries.parquet, and return the searched canaries, each with its count of documents and the first."""
    rows = [{"canary": searched[find.canary].canary, "shard": find.shard, "row": find.row} for find in finds]
    tables.write(folder, "canaries", tables.columns_of(rows, "canaries"))

    documents = Counter(find.canary for find in finds)
    canaries = list(searched)
    for find in finds:
        if not canaries[find.canary].documents:
            canaries[find.canary] = replace(
                searched[find.canary], documents=documents[find.canary], shard=find.shard, row=find.row
            )
    return canaries


def _text_field_warnings(corpus: CorpusAccount, text_fields: Sequence[str]) -> list[str]:
    if not corpus.records_without_field:
        return []
    fields = " or ".join(map(repr, text_fields))
    return [f"{corpus.records_without_field:,} records have no field {fields}, so all of their text was scanned."]
