"""Words what a match has kept of its document."""

from collections.abc import Mapping
from typing import Any


def describe_document(match: Mapping[str, Any]) -> str:
    """Name the document of a match, as in "id a-17, source math-mix, https://example.org/a", or return ""."""
    document_id, source, url = match["document_id"], match["source"], match["url"]
    labels = [f"id {document_id}" if document_id and document_id != url else "", f"source {source}" if source else ""]
    others = [
        f"{kept['field']} {kept['value']}"
        for kept in match["kept_fields"]
        if kept["value"] not in (document_id, source, url)
    ]
    return " ".join(", ".join(filter(None, [*labels, *others, url])).split())
