"""`integrity.report`."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from integrity.audit.folder import Audit, find_item, manifest_of, open_audit
from integrity.errors import InputError
from integrity.files import as_path, to_json, write_bytes
from integrity.records.write import refuse_overwriting
from integrity.reporting import latex, markdown, model_card, page
from integrity.reporting.contents import contents_of
from integrity.reporting.evidence import lines_of_items
from integrity.workflows.report.formats import ReportFormat, choose_format
from integrity.workflows.report.lm_eval_samples import clean_positions
from integrity.workflows.report.removal import actual_removal, foreseen_removal
from integrity.workflows.review import item_ids, review


def report(
    audit: "str | os.PathLike[str] | Audit",
    output: "str | os.PathLike[str] | None" = None,
    *,
    format: str | None = None,
    redact: bool = False,
    item: str | int | Sequence[str | int] | None = None,
    threshold: float | None = None,
    overrule: str | None = None,
    reason: str | None = None,
    cleaned: "str | os.PathLike[str] | None" = None,
    task: str | Sequence[str] | None = None,
) -> str:
    """Return the audit's report, and also write it to `output` if that is given.

    `format` is html, md, tex or json. By default it follows the name of `output`, or else is html. Only HTML without
    `redact` holds the items' text.

    The format card is a short table for a model card, which counts the documents that the copy `cleaned` lost. The
    format lm-eval lists the clean items for its `--samples`, and `task` names the tasks, as TASK or BENCHMARK=TASK.

    With `item`, that item's evidence is returned instead: as JSON if `format` is json, and otherwise as plain text.
    Several ids give the evidence of each, which in JSON is a list.
    `threshold`, and `overrule` with `item` and `reason`, are first recorded in the audit, as `review()` does.
    """
    if item is not None and (redact or output):
        raise InputError("--item prints the item's own text, and takes neither --redact nor -o.")
    # Whatever can be refused is refused before a review is recorded.
    path = as_path(output, "output") if output else None
    report_format = choose_format(format, path)
    if cleaned is not None and report_format is not ReportFormat.MODEL_CARD:
        raise InputError("--cleaned gives a model card its counts. Give it together with --format card.")
    if task and report_format is not ReportFormat.LM_EVAL:
        raise InputError("--task names one of lm-eval's tasks. Give it together with --format lm-eval.")
    copy = None if cleaned is None else as_path(cleaned, "cleaned")
    opened = open_audit(audit)
    if path:
        _check_replaceable(path, opened)
    ids = item_ids(item)
    for item_id in ids:
        find_item(opened, item_id)

    if threshold is not None or overrule or reason:
        opened = review(opened, threshold=threshold, item=ids, overrule=overrule, reason=reason)
    if ids:
        return _render_evidence(opened, ids, report_format)
    text = _render(opened, report_format, redact=redact, copy=copy, task=task)
    if path:
        write_bytes(path, text.encode())
    return text


def _render_evidence(audit: Audit, ids: Sequence[str], report_format: ReportFormat) -> str:
    evidence = [audit.evidence(item_id) for item_id in ids]
    if report_format is ReportFormat.JSON:
        return to_json(evidence if len(ids) > 1 else evidence[0]).decode()
    return "".join(f"{line.plain}\n" for line in lines_of_items(evidence))


def _render(
    audit: Audit, report_format: ReportFormat, *, redact: bool, copy: Path | None, task: str | Sequence[str] | None
) -> str:
    is_to_publish = redact or report_format in (ReportFormat.MARKDOWN, ReportFormat.LATEX, ReportFormat.MODEL_CARD)
    contents = contents_of(audit, short_paths=is_to_publish)
    match report_format:
        case ReportFormat.HTML:
            return page.render(contents, audit, redact=redact)
        case ReportFormat.MARKDOWN:
            return markdown.render(contents)
        case ReportFormat.LATEX:
            return latex.render(contents)
        case ReportFormat.JSON:
            return to_json(contents.as_json_data()).decode()
        case ReportFormat.MODEL_CARD:
            removal = actual_removal(audit, copy) if copy else foreseen_removal(audit)
            return model_card.render(contents.manifest, removal, contents.probes)
        case ReportFormat.LM_EVAL:
            return json.dumps(clean_positions(audit, task)) + "\n"


def _check_replaceable(path: Path, audit: Audit) -> None:
    """Refuse to write over one of the audit's own files, a benchmark or a shard. An earlier report may be replaced."""
    if not path.exists():
        return
    if path.resolve().is_relative_to(audit.path.resolve()) and not path.name.startswith("report"):
        raise InputError(f"{path}: is part of the audit. Choose another name with -o.")
    benchmark_paths = [benchmark.path for benchmark in manifest_of(audit).benchmarks]
    for source in filter(None, benchmark_paths + audit.shards["location"].to_pylist()):
        refuse_overwriting(path, Path(source))
