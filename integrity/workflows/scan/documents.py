"""What a match keeps of its document: the labels, and the keys by which both are known again in a later scan."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from corpora_adapters.batch import Batch
from corpora_adapters.labels import Labeller, Labels, may_be_prose
from integrity.files import printable

KEY_DIGITS = 16  # 64 bits. A key is compared only among the matches of one item.
_MAX_LISTED_FIELDS = 40


class Document(msgspec.Struct, array_like=True, frozen=True):
    """A document that holds a match. The default stands for one whose text is not at hand."""

    key: str | None = None
    labels: Labels = Labels()


def key_of_text(text: str) -> str:
    """Hash a text, whichever line ends a checkout gave it. Stored decisions rest on this, so it must not change."""
    return hashlib.sha256(printable(text).replace("\r\n", "\n").encode()).hexdigest()[:KEY_DIGITS]


def key_of_document(text: str, core: tuple[int, int]) -> str | None:
    """Hash a document's text. A stretch of a long one gets no key, since that would depend on where it was cut."""
    core_start, core_end = core
    return key_of_text(text) if core_start == 0 and core_end >= len(text) else None


def document_at(batch: Batch, number: int, text: str, labeller: Labeller) -> Document:
    """Describe the document at a position in a batch, whose text is `text`."""
    key = key_of_document(text, batch.core)
    return Document(key, labeller.labels_of(batch.record(number)))


def without_matched_source(document: Document, matched_texts: Iterable[str]) -> Document:
    """Drop a source that turns out to be matched text. Sources are published where an item's text must not be."""
    source = document.labels.source
    if source and may_be_prose(source) and any(source in text or text in source for text in matched_texts):
        return Document(document.key, msgspec.structs.replace(document.labels, source=None))
    return document


def document_columns(documents: Sequence[Document]) -> dict[str, list[Any]]:
    """Return the documents of some matches as their columns of matches.parquet."""
    labels = [document.labels for document in documents]
    return {
        "document_id": [each.id for each in labels],
        "url": [each.url for each in labels],
        "source": [each.source for each in labels],
        "kept_fields": [
            [{"field": field, "value": value} for field, value in each.kept] if each.kept else [] for each in labels
        ],
        "document_key": [document.key for document in documents],
    }


class KeptFieldCheck:
    """Notices a kept field that no matched document has, which is most likely misspelt."""

    def __init__(self, keep_fields: Sequence[str]) -> None:
        self._missing = Labeller(keep_fields).paths
        self._other_fields: dict[str, None] = {}  # a set that keeps its order
        self._has_documents = False

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            if not self._missing:
                return
            self._has_documents = True
            kept = dict(document.labels.kept)
            self._missing = [path for path in self._missing if path not in kept]
            if len(self._other_fields) <= _MAX_LISTED_FIELDS:
                self._other_fields |= dict.fromkeys(document.labels.fields)

    def warnings(self) -> list[str]:
        if not (self._missing and self._has_documents):
            return []
        # A key with many spaces may be an item's text, and warnings stand in a redacted report too.
        fields = [field for field in self._other_fields if field.count(" ") <= 1 and field.isascii()]
        listed = ", ".join(fields[:_MAX_LISTED_FIELDS]) + (" and more" if len(fields) > _MAX_LISTED_FIELDS else "")
        remedy = f"Their fields are {listed}." if fields else "They are texts without fields."
        return [f"--keep-field: no matched document has a value in {' or '.join(map(repr, self._missing))}. {remedy}"]
