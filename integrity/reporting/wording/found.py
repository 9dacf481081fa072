"""Words what a scan found: items, their answers, single matches and canaries."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from integrity.audit.manifest import AuditManifest, CanaryEntry, RuleEntry, Totals, sees_answers
from integrity.audit.parts import Part
from integrity.audit.rewordings import is_rewording
from integrity.audit.verdicts import Verdict
from integrity.formatting import count, percent, place
from integrity.reporting.wording import capitalised
from integrity.reporting.wording.parts import beside_question

_SOURCE_OF_USERS_CANARY = "--canary"


def headline(manifest: AuditManifest) -> str:
    """The whole audit's result, as in "At least 3 of 4 items contaminated (75.0%)"."""
    return capitalised(contaminated_items(manifest.totals, manifest))


def across_benchmarks(manifest: AuditManifest) -> str:
    """The result of several benchmarks, as in "3 of 40 items contaminated (7.5%), in 2 of 5 benchmarks."."""
    benchmarks = count(len(manifest.benchmarks), "benchmark")
    if affected := sum(bool(benchmark.contaminated) for benchmark in manifest.benchmarks):
        benchmarks = f"{affected:,} of {benchmarks}"
    return f"{headline(manifest)}, in {benchmarks}."


def contaminated_items(totals: Totals, manifest: AuditManifest) -> str:
    """How many items are contaminated. After an incomplete scan or a hosted search, that is only a lower bound."""
    is_whole_count = manifest.complete and not manifest.hosted
    number = f"{totals.contaminated:,}" if is_whole_count else f"at least {totals.contaminated:,}"
    return f"{number} of {count(totals.items, 'item')} contaminated ({percent(totals.contaminated, totals.items)})"


def answers(totals: Totals, manifest: AuditManifest) -> str:
    """How many contaminated items stand with their answer. An index without its text cannot show an answer."""
    if sees_answers(manifest):
        return f"{totals.answer_found:,} with the answer"
    if totals.answer_found:
        return f"at least {totals.answer_found:,} with the answer"
    return "answers not all looked for"


def other_items(totals: Totals, manifest: AuditManifest) -> str:
    """How many items have each of the other verdicts."""
    clean = "clean" if manifest.complete else "clean so far"
    if manifest.hosted:
        clean += " by exact phrases"
    return f"{totals.suspect:,} suspect, {totals.clean:,} {clean}, {totals.unchecked:,} unchecked"


def suspect_means(manifest: AuditManifest) -> str:
    return "partly there, or in other words" if manifest.settings.reworded else "partly there"


def verdict_captions(manifest: AuditManifest) -> dict[Verdict, str]:
    """A few words to stand under each verdict's total."""
    not_found = "not found" if manifest.complete else "not found so far"
    return {
        Verdict.CONTAMINATED: answers(manifest.totals, manifest),
        Verdict.SUSPECT: suspect_means(manifest),
        Verdict.CLEAN: f"{not_found} by exact phrases" if manifest.hosted else not_found,
        Verdict.UNCHECKED: "cannot be identified or looked up" if manifest.hosted else "cannot be identified",
    }


def published_rules(rules: Iterable[RuleEntry]) -> str:
    """How many items each published rule flags, summed over the benchmarks that are given."""
    flagged_by_rule: Counter[str] = Counter()
    for rule in rules:
        flagged_by_rule[rule.rule] += rule.contaminated
    counts = ", ".join(f"{name} {flagged:,}" for name, flagged in flagged_by_rule.items())
    return f"Contaminated by published rules: {counts}"


def match(excerpt: Mapping[str, Any], suspicion: str | None = None, *, with_doubt: bool = True) -> str:
    """What one row of excerpts.parquet shows, as in "score 1.00, with its answer".

    `suspicion` is the reason why the item is only suspect, which then takes the place of the other details.
    """
    doubt = excerpt["doubt"] if with_doubt else ""
    if suspicion:
        details = [f"suspect: {suspicion}"]
    elif not excerpt["text"] and excerpt["match_key"]:
        details = ["of which only the place was kept", doubt]
    elif not excerpt["text"]:  # An index found it, and the document was not at hand, so nothing is known of the answer.
        details = ["by fingerprints alone", doubt]
    elif excerpt["part"] != Part.QUESTION or is_rewording(excerpt["doubt"]):  # No answer is sought beside these.
        details = [doubt]
    else:
        details = [*_company(excerpt), doubt]
    return ", ".join([f"score {excerpt['score']:.2f}", *filter(None, details)])


def _company(excerpt: Mapping[str, Any]) -> list[str]:
    """What stands beside a question, as in "with its answer and passage"."""
    phrases = [] if excerpt["answer_found"] else ["without its answer"]
    if names := beside_question(excerpt):
        *others, last = names
        phrases.append(f"with its {', '.join(others)} and {last}" if others else f"with its {last}")
    return phrases


def canary(entry: CanaryEntry, manifest: AuditManifest, *, quoted: bool) -> str:
    """Whether a canary was found, and where. A document must not have it `quoted`, or publishing it would leak it."""
    if entry.source != _SOURCE_OF_USERS_CANARY:
        name = f"Canary of {entry.source}"
    elif quoted:
        name = f"Canary {entry.canary!r}"
    else:
        name = "Canary given by the user"
    if entry.documents:
        return f"{name}: found in {count(entry.documents, 'document')}, first {place(entry.shard or '', entry.row)}."
    if manifest.indexes or manifest.hosted:  # An index cannot be searched for a canary.
        return f"{name}: not found outside the index."
    return f"{name}: not found."
