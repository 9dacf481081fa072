"""Writes a report as one HTML file that loads nothing. The template, its style and its script are in assets/."""

import base64
import functools
import hashlib
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from integrity.audit import saved_probes
from integrity.audit.folder import Audit
from integrity.audit.manifest import AuditManifest
from integrity.benchmark.item import Item
from integrity.files import replacing
from integrity.formatting import count, inert
from integrity.reporting.audit_tables import tables_of
from integrity.reporting.charts import charts_of
from integrity.reporting.contents import Contents, contents_of
from integrity.reporting.local_paths import LocalPaths
from integrity.reporting.page_data import item_data
from integrity.reporting.wording import parts, reviewed, searched
from integrity.reporting.wording.found import verdict_captions

NAME = "report.html"
"""The name of the page in an audit's folder, and of its template."""
REDACTED_NAME = "report-redacted.html"

_ASSETS = Path(__file__).parent / "assets"
_DATA_PLACEHOLDER = "<!--data-->"
# The files of assets/script/, which are joined into one script in this order.
_SCRIPTS = (
    "data",
    "elements",
    "highlight",
    "evidence",
    "address",
    "decisions",
    "selection",
    "table",
    "review",
    "start",
)
_MOST_BENCHMARKS_IN_TITLE = 3
_MOST_DECISIONS_UNFOLDED = 3


def write(audit: Audit, items: Sequence[Item] | None = None) -> None:
    """Write the page into the audit's folder. A caller that has the audit's `items` spares it reading them."""
    pieces = _pieces(contents_of(audit), audit, items, redact=False)
    with replacing(audit.path / NAME) as file:
        file.writelines(pieces)


def render(contents: Contents, audit: Audit, *, redact: bool) -> str:
    """Make the page. With `redact`, it holds no text of the items or of the corpus, and no absolute path."""
    return b"".join(_pieces(contents, audit, None, redact=redact)).decode()


def _pieces(contents: Contents, audit: Audit, items: Sequence[Item] | None, *, redact: bool) -> list[bytes]:
    """Make the page in UTF-8. As one string, a single emoji would make each of its characters take four bytes."""
    manifest = contents.manifest
    paths = LocalPaths(audit)
    data = item_data(audit, items, redact=redact)
    if redact:
        data |= {key: paths.shortened(data[key]) for key in ("names", "details")}
    script = "\n".join(_asset(f"script/{name}.js") for name in _SCRIPTS)
    page = fill(
        NAME,
        contents=contents,
        manifest=manifest,
        benchmark_names=_benchmark_names(manifest),
        captions=verdict_captions(manifest),
        alerts=_alerts(contents),
        part_rules=parts.rules(manifest),
        tables={table.key: table for table in tables_of(contents)},
        charts=charts_of(contents, paths.shortened),
        probes=contents.probes if redact else saved_probes.load(audit).results,
        search_limits=data.pop("search_limits"),
        review_command=_review_command(manifest),
        redact=redact,
        script=script,
        # The page's security policy lets only the script with this hash run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # The data is by far the largest part, so it bypasses the template. With no "<" left, no text can end its element.
    encoded = msgspec.json.encode(data).replace(b"<", b"\\u003c")
    before, _, after = page.rpartition(_DATA_PLACEHOLDER)
    return [before.encode(), encoded, after.encode()]


def _benchmark_names(manifest: AuditManifest) -> str:
    if len(manifest.benchmarks) > _MOST_BENCHMARKS_IN_TITLE:
        return count(len(manifest.benchmarks), "benchmark")
    return "; ".join(map(searched.benchmark_with_split, manifest.benchmarks))


def _alerts(contents: Contents) -> dict[str, list[str]]:
    """Divide the disclosures into those `shown` and those `folded` away, since a review may make thousands."""
    of_review = reviewed.in_full(contents.manifest)
    if len(of_review) <= _MOST_DECISIONS_UNFOLDED:
        return {"shown": contents.disclosures, "folded": []}
    folded = set(of_review)
    others = [sentence for sentence in contents.disclosures if sentence not in folded]
    summary = [*reviewed.in_brief(contents.manifest), *reviewed.needing_attention(contents.manifest)]
    return {"shown": [*summary, *others], "folded": of_review}


def _review_command(manifest: AuditManifest) -> str:
    """The command that applies a downloaded review. It names no folder, since the audit may be moved."""
    into = f" --into {shlex.quote(manifest.decisions_file)}" if manifest.decisions_file else ""
    return f"integrity review AUDIT review.jsonl{into}"


def fill(name: str, **values: Any) -> str:
    """Fill in one of the templates, each of which gets the shared style sheet as `style`."""
    return template(name).render(style=_asset("report.css"), **values)


@functools.cache
def template(name: str) -> jinja2.Template:
    """Compile a template. Whatever it prints is escaped, and has its control characters spelt out."""
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_inert_unless_markup,
    )
    return environment.from_string(_asset(name))


def _inert_unless_markup(value: Any) -> Any:
    """Jinja's Markup is a subclass of str, and would be escaped again if it came back as a plain one."""
    return inert(value) if type(value) is str else value


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")
