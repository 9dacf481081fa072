"""What `compare` writes: its analyses into the audit, and a table for a paper."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from integrity.audit.folder import Audit
from integrity.comparison import saved
from integrity.comparison.results import Analysis
from integrity.errors import InputError
from integrity.files import as_path, printable, write_bytes
from integrity.records.write import refuse_overwriting
from integrity.reporting import page
from integrity.reporting.paper import latex, markdown
from integrity.workflows.compare.request import Slicing, Sources
from integrity.workflows.compare.tasks import AnalysedTask

_RENDERERS = {"tex": latex.render, "latex": latex.render, "md": markdown.render, "markdown": markdown.render}


class TableRequest(NamedTuple):
    """The table that the caller asked for."""

    format: str
    path: Path | None


def checked_table_request(
    format: str | None, output: "str | os.PathLike[str] | None", sources: Sources, slicing: Slicing
) -> TableRequest | None:
    """Take the format that is named, or else the one that the output's suffix names. Return None without either."""
    path = as_path(output, "output") if output else None
    if format and format.lower() not in _RENDERERS:
        raise InputError(f"--format {format!r} is unknown. Choose tex or md; --json gives JSON.")
    if path is None:
        return TableRequest(format.lower(), None) if format else None
    name = (format or path.suffix.removeprefix(".")).lower()
    if name not in _RENDERERS:
        raise InputError(f"{path}: cannot write that format. End -o in .tex or .md, or give --format.")
    if path.exists():
        _check_replaceable(path, sources, slicing)
    return TableRequest(name, path)


def _check_replaceable(path: Path, sources: Sources, slicing: Slicing) -> None:
    """Refuse to write over an input or the paper itself. An earlier table may be replaced, also beside the scores."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file with -o, such as table.tex.")
    if path.is_file() and rb"\documentclass" in path.read_bytes():
        raise InputError(f"{path}: is a whole LaTeX document. Write the table to a file of its own, and \\input that.")
    may_be_table = path.suffix.removeprefix(".").lower() in _RENDERERS
    inputs = [*sources.scores, *sources.references, *sources.twins, *sources.options.gold, sources.originals]
    inputs += [slicing.table, slicing.audit.path if slicing.audit else None]
    for source in inputs:
        if isinstance(source, str | os.PathLike):
            input_path = Path(source).expanduser()
            if not (may_be_table and input_path.is_dir()):
                refuse_overwriting(path, input_path)


def with_table(analysis: Analysis, request: TableRequest) -> Analysis:
    """Give the analysis its table, and write that if a file was named."""
    table = printable(_RENDERERS[request.format](analysis.tasks or [analysis]))
    if request.path:
        write_bytes(request.path, table.encode())
    return dataclasses.replace(analysis, table=table)


def save_in_audit(analysis: Analysis, tasks: Sequence[AnalysedTask], audit: Audit) -> Analysis:
    """Save the analysis and rewrite the audit's page. If the audit is read-only, return the analysis with a warning."""
    by_benchmark: dict[str, list[Analysis]] = {}
    for task in tasks:
        if task.audited_benchmark is not None:
            by_benchmark.setdefault(task.audited_benchmark, []).append(task.analysis)
    try:
        saved.save(audit, analysis, by_benchmark)
        page.write(audit)
    except OSError as error:
        warning = f"the analysis could not be saved in the audit ({error})."
        return dataclasses.replace(analysis, warnings=(*analysis.warnings, warning))
    return analysis
