"""The view of an audit in a notebook: its totals, what limits them, and the strongest evidence."""

import html
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from integrity.audit.manifest import AuditManifest, sees_answers
from integrity.audit.verdicts import Verdict
from integrity.formatting import count, one_line, percent, place

_ITEMS_SHOWN = 5
_WARNINGS_SHOWN = 5
_EXCERPT_CHARACTERS = 400
_SURROUNDING_CHARACTERS = 80


def summary_html(manifest: AuditManifest, gate_failures: Sequence[str], items: pa.Table, excerpts: pa.Table) -> str:
    """Return a fragment of HTML. It sets no colours, so that it suits a light theme and a dark one."""
    blocks = [
        *_notices(manifest, gate_failures),
        _totals_table(manifest),
        *_strongest_evidence(items, excerpts),
        f"<p><small><code>{_escaped(manifest.signature)}</code></small></p>",
    ]
    # The classes keep MathJax from typesetting the text between two dollar signs in an excerpt.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(blocks) + "</div>"


def _escaped(text: str) -> str:
    """Make a user's text safe to put into HTML. Everything that comes from a benchmark or a corpus passes here."""
    return html.escape(one_line(text))


def _notices(manifest: AuditManifest, gate_failures: Sequence[str]) -> Iterator[str]:
    yield _notice("Audit", f"{count(manifest.totals.items, 'item')} against {count(manifest.documents, 'document')}.")
    if not manifest.complete:
        first = manifest.unread[0]
        yield _notice("Incomplete", f"{first.shard}: {first.reason}. Items may be clean only because it was not read.")
    for failure in gate_failures:
        yield _notice("Gate failed", failure)
    for canary in manifest.canaries:
        if canary.documents:
            yield _notice("Canary found", f"{canary.canary}, in {count(canary.documents, 'document')}.")
    if manifest.overrules:
        yield _notice("Reviewed", f"{count(len(manifest.overrules), 'verdict')} overruled.")
    if manifest.decided_matches:
        yield _notice("Reviewed", f"{count(len(manifest.decided_matches), 'match', 'matches')} decided.")
    for warning in manifest.warnings[:_WARNINGS_SHOWN]:
        yield _notice("Warning", warning)
    if len(manifest.warnings) > _WARNINGS_SHOWN:
        yield _notice("Warning", f"The audit's `warnings` has {len(manifest.warnings) - _WARNINGS_SHOWN:,} more.")


def _notice(label: str, text: str) -> str:
    return f"<p><b>{label}:</b> {_escaped(text)}</p>"


def _totals_table(manifest: AuditManifest) -> str:
    headings = ["benchmark", "items", "contaminated", "with the answer", "suspect", "clean", "unchecked"]
    rows = [_table_row("th", [*headings, "solution found", "passage found"])]
    for benchmark in manifest.benchmarks:
        cells = [
            benchmark.name,
            f"{benchmark.items:,}",
            f"{benchmark.contaminated:,} ({percent(benchmark.contaminated, benchmark.items)})",
            _count_found(benchmark.answer_found, manifest),
            f"{benchmark.suspect:,}",
            f"{benchmark.clean:,}",
            f"{benchmark.unchecked:,}",
            _count_found(benchmark.solution_found, manifest),
            _count_found(benchmark.passage_found, manifest),
        ]
        rows.append(_table_row("td", cells))
    return f"<table>{''.join(rows)}</table>"


def _count_found(found: int | None, manifest: AuditManifest) -> str:
    return f"{found:,}" if found is not None and sees_answers(manifest) else "not known"


def _table_row(tag: str, cells: Iterable[str]) -> str:
    style = "padding: 0.2em 0.7em; text-align: right"
    return "<tr>" + "".join(f'<{tag} style="{style}">{_escaped(cell)}</{tag}>' for cell in cells) + "</tr>"


def _strongest_evidence(items: pa.Table, excerpts: pa.Table) -> Iterator[str]:
    """Yield a block for each of the few items with the strongest evidence, the contaminated ones first."""
    best_excerpt_row: dict[int, int] = {}
    for row, item in enumerate(excerpts["item"].to_pylist()):
        best_excerpt_row.setdefault(item, row)  # an item's excerpts are stored best first
    verdicts = items["verdict"].to_pylist()
    scores = items["score"].to_pylist()
    flagged = [item for item in best_excerpt_row if verdicts[item] in (Verdict.CONTAMINATED, Verdict.SUSPECT)]
    flagged.sort(key=lambda item: (verdicts[item] != Verdict.CONTAMINATED, -scores[item]))
    for item in flagged[:_ITEMS_SHOWN]:
        yield _excerpt_block(verdicts[item], excerpts.slice(best_excerpt_row[item], 1).to_pylist()[0])
    if len(flagged) > _ITEMS_SHOWN:
        yield f"<p>See <code>.items</code> and <code>.evidence(id)</code> for {len(flagged) - _ITEMS_SHOWN:,} more.</p>"


def _excerpt_block(verdict: str, excerpt: dict[str, Any]) -> str:
    name = _escaped(f"{excerpt['benchmark']}:{excerpt['id']}")
    facts = _escaped(f"{verdict}, score {excerpt['score']:.2f}, in {place(excerpt['shard'], excerpt['row'])}")
    if excerpt["doubt"]:
        facts += _escaped(f": {excerpt['doubt']}")
    heading = f"<p><b>{name}</b> is {facts}</p>"
    if not excerpt["text"]:  # the match rests on an index whose text was not read back
        return heading
    before, text, after = excerpt["before"], excerpt["text"], excerpt["after"]
    if len(before) > _SURROUNDING_CHARACTERS:
        before = "…" + before[-_SURROUNDING_CHARACTERS:]
    if len(text) > _EXCERPT_CHARACTERS:
        text = text[:_EXCERPT_CHARACTERS]
        after = "…"
    elif len(after) > _SURROUNDING_CHARACTERS:
        after = after[:_SURROUNDING_CHARACTERS] + "…"
    return f"{heading}<blockquote>{_escaped(before)}<mark>{_escaped(text)}</mark>{_escaped(after)}</blockquote>"
