"""The formats of a report, and how one is chosen."""

from enum import StrEnum
from pathlib import Path

from integrity.errors import InputError


class ReportFormat(StrEnum):
    HTML = "html"
    MARKDOWN = "md"
    LATEX = "tex"
    JSON = "json"
    MODEL_CARD = "card"
    LM_EVAL = "lm-eval"


_FORMAT_BY_SUFFIX = {
    "html": ReportFormat.HTML,
    "htm": ReportFormat.HTML,
    "md": ReportFormat.MARKDOWN,
    "markdown": ReportFormat.MARKDOWN,
    "tex": ReportFormat.LATEX,
    "latex": ReportFormat.LATEX,
    "json": ReportFormat.JSON,
}
_FORMAT_BY_NAME = _FORMAT_BY_SUFFIX | {
    "card": ReportFormat.MODEL_CARD,
    "model-card": ReportFormat.MODEL_CARD,
    "lm-eval": ReportFormat.LM_EVAL,
    "lm_eval": ReportFormat.LM_EVAL,
}


def choose_format(name: str | None, output: Path | None) -> ReportFormat:
    """Take the format that is named, or else the one that the output's suffix names, or else HTML."""
    if name:
        if name.lower() not in _FORMAT_BY_NAME:
            raise InputError(f"--format {name!r} is unknown. Choose among html, md, tex, json, card and lm-eval.")
        return _FORMAT_BY_NAME[name.lower()]
    if output is None or not output.suffix:
        return ReportFormat.HTML
    suffix = output.suffix.removeprefix(".").lower()
    if suffix not in _FORMAT_BY_SUFFIX:
        raise InputError(f"{output}: cannot write that format. End -o in .html, .md, .tex or .json, or give --format.")
    return _FORMAT_BY_SUFFIX[suffix]
