"""Words an audit as a paragraph for the methods section of a paper."""

from integrity.audit.manifest import AuditManifest
from integrity.formatting import count
from integrity.reporting.wording import found, hosted, parts, reviewed, searched

_HASH_DIGITS_SHOWN = 12


def methods_paragraph(manifest: AuditManifest) -> str:
    """Say what was searched, by which rule, what was found, and what such a scan cannot find."""
    sentences = [*_search(manifest), _rule(manifest), *parts.rules(manifest), *_results(manifest), *_limits(manifest)]
    return " ".join(sentences)


def _search(manifest: AuditManifest) -> list[str]:
    corpora = ", ".join(corpus.name for corpus in manifest.corpora)
    benchmarks = "; ".join(
        f"{searched.benchmark_with_split(benchmark)} "
        f"({count(benchmark.items, 'item')}, SHA-256 {benchmark.sha256[:_HASH_DIGITS_SHOWN]})"
        for benchmark in manifest.benchmarks
    )
    sentences = [
        f"We searched {corpora} for {benchmarks} with eval-integrity {manifest.version}.",
        f"It {searched.extent_and_gaps(manifest)}",
    ]
    if manifest.settings.text_fields:
        sentences.append(f"Only the field {', '.join(manifest.settings.text_fields)} was searched.")
    for benchmark in manifest.benchmarks:
        if benchmark.unused_fields:
            sentences.append(parts.unused_fields(benchmark.name, benchmark.unused_fields))
    return sentences


def _rule(manifest: AuditManifest) -> str:
    return (
        f"An item counts as contaminated when at least {manifest.settings.threshold:.0%} of its question aligns with "
        f"one place in one document, and the match identifies it (method {manifest.settings.method})."
    )


def _results(manifest: AuditManifest) -> list[str]:
    totals = manifest.totals
    contaminated = found.contaminated_items(totals, manifest)
    if totals.contaminated:
        contaminated += f", {found.answers(totals, manifest)}"
    sentences = [f"We found {contaminated}; {found.other_items(totals, manifest)}."]
    if leaked := parts.leaked(manifest.benchmarks, manifest):
        sentences.append(f"{leaked}.")
    if totals.unchecked:
        or_looked_up = ", or its look-up in a hosted index was not conclusive" if manifest.hosted else ""
        sentences.append(f"An item is unchecked when it cannot be identified{or_looked_up}.")
    sentences += reviewed.in_brief(manifest)
    if manifest.rules:
        sentences.append(f"{found.published_rules(manifest.rules)}.")
    return sentences


def _limits(manifest: AuditManifest) -> list[str]:
    reworded = manifest.settings.reworded
    if reworded and reworded.similarity is None:
        rewordings = f"A likely rewording or translation, by the embeddings of {reworded.model}, makes an item suspect."
    elif reworded:
        similarity = f"a similarity of {reworded.similarity:g} or more ({reworded.model})"
        rewordings = f"A text with {similarity} makes an item suspect. Translations are not detected."
    else:
        rewordings = "Paraphrases and translations are not detected."
    sentences = [rewordings, *map(searched.index_limits, manifest.indexes)]
    if manifest.hosted:
        sentences.append(hosted.limits([index.name for index in manifest.hosted]))
    return sentences
