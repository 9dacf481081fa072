"""The fields that the caller of `add_tags` wants added to the documents of a shard."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

Tag = Mapping[str, bool | str]
"""The added fields of one document. Every tag has the same names and types, so that all shards have one schema."""


class FieldTakenError(Exception):
    """A record already has a field that a tag would add."""


class UntaggableError(Exception):
    """A document that must be marked has no place for a field."""


@dataclass
class Tags:
    """The tags of a shard's documents, and the count of what became of them."""

    usual: Tag
    marked: Mapping[int, Tag]  # By row. Every other document gets the usual tag.
    marked_rows: set[int] = field(default_factory=set)  # Those of them that have been written.
    untagged_documents: int = 0

    def take(self, row: int) -> Tag:
        """Return the tag that is about to be written into a row."""
        if row in self.marked:
            self.marked_rows.add(row)
        return self.marked.get(row, self.usual)

    def pass_over(self, row: int, reason: str) -> None:
        """Count a document that has no place for a field. One that must be marked would then pass for unmarked."""
        if row in self.marked:
            raise UntaggableError(f"row {row} {reason}")
        self.untagged_documents += 1

    def check_free(self, names: Collection[str], owner: str) -> None:
        """Refuse to add fields to `owner`, a row or a header, if it already has one of that name."""
        for name in self.usual:
            if name in names:
                raise FieldTakenError(f"{owner} already has a field {name!r}")
