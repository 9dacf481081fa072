"""Jupyter notebooks: one document, made of the cells' sources and their printed output, errors included."""

from collections.abc import Iterator
from typing import Any

from corpora_adapters import encoding, limits, record_text
from corpora_adapters.batch import Batch, batched
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import jsonl
from corpora_adapters.source import Source

SPLITS = False


def read(source: Source) -> Iterator[Batch]:
    data = source.stream.read(limits.MAX_DOCUMENT_BYTES + 1)
    if len(data) > limits.MAX_DOCUMENT_BYTES:
        raise UnreadableError(limits.TOO_LARGE)
    notebook, damage = jsonl.parse(data)
    if damage:
        source.add_damage(0, damage)
        if encoding.is_undecodable(data):
            source.add_undecodable(0)
    try:
        text = "\n".join(cell_text for cell in notebook["cells"] for cell_text in _texts_of(cell))
    except (TypeError, KeyError, AttributeError):  # It is not laid out as a notebook is.
        text = record_text.text_of(notebook)
    yield from batched([(0, text, None)], source.account, source.member)
    if damage is jsonl.JsonDamage.NOT_JSON:
        raise UnreadableError("the notebook is cut short or corrupt; fetch it again")


def _texts_of(cell: dict[str, Any]) -> Iterator[str]:
    """Yield a cell's source and each output that is text. A notebook keeps a text as a list of its lines."""
    yield "".join(cell["source"])
    for output in cell.get("outputs", ()):
        yield "".join(output.get("text", ()))
        if "evalue" in output or "traceback" in output:
            yield _error_text(output)
        for media_type, value in output.get("data", {}).items():
            if media_type.startswith("text/") or media_type.endswith(("+xml", "javascript")):
                yield "".join(value)
            elif media_type.endswith("json"):
                yield record_text.text_of(value)


def _error_text(output: dict[str, Any]) -> str:
    """Return an error's traceback, and its message unless the traceback repeats that."""
    traceback = record_text.text_of(output.get("traceback"))
    message = record_text.text_of(output.get("evalue"))
    return traceback if message in traceback else f"{traceback}\n{message}"
