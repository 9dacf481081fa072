"""Writes the shards of a tagged copy, which keeps every document and marks the contaminated ones."""

import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import quote

from corpora_adapters.account import NoText
from corpora_adapters.rewrite import TAGGABLE_FORMATS, add_tags
from corpora_adapters.rewrite.tags import FieldTakenError, Tag, Tags, UntaggableError
from integrity.errors import InputError
from integrity.formatting import count
from integrity.workflows.clean.changes import Action, Change, change_in
from integrity.workflows.clean.layout import Placement
from integrity.workflows.clean.leaks import LeaksByRow

# corpora_adapters/record_text.py takes a value without spaces under these names for a label, and does not search it.
_FIELD_NAMES = ("contaminated", "contaminated_by")
# An empty string or list would leave a shard without leaks with no type for the field, or with another than the rest.
_NO_BENCHMARK = "none"
_PREFIX = re.compile(r"[A-Za-z0-9_]+")


class Tagger:
    """Adds the same two fields to every document that can hold them, and counts those that cannot."""

    def __init__(self, prefix: str | None) -> None:
        if prefix is not None and not _PREFIX.fullmatch(prefix):
            raise InputError(f"--tag-prefix {prefix!r} cannot begin a field's name. Use letters, digits and _ only.")
        self.field_names = tuple(f"{prefix}_{name}" if prefix else name for name in _FIELD_NAMES)
        self._untagged_by_shard: dict[str, int] = {}

    def write(self, placement: Placement, leaks: LeaksByRow, target: IO[bytes]) -> list[Change]:
        """Write one file of the copy, and return the documents that were marked."""
        shard = placement.shard
        # A table without rows gets the columns too, or it would not load with the others. A side-car is left alone.
        is_data = placement.documents > 0 or placement.reason == NoText.NO_RECORDS
        if placement.format not in TAGGABLE_FORMATS or not is_data:
            self._copy(placement, target)
            self._untagged_by_shard[shard.name] = placement.documents
            return []
        marked = {row: self._tag({match["benchmark"] for match in matches}) for row, matches in leaks.items()}
        tags = Tags(usual=self._tag(()), marked=marked)
        try:
            add_tags(shard, tags, target)
        except FieldTakenError as error:
            raise InputError(
                f"{shard.name}: {error}, which is never overwritten. Name the new fields otherwise with --tag-prefix."
            ) from None
        except UntaggableError as error:
            raise InputError(
                f"{shard.name}: holds a contaminated document that cannot be tagged, since {error}. "
                "Leave out --tag to remove it, or convert the file to JSON Lines of objects and scan that."
            ) from None
        self._untagged_by_shard[shard.name] = tags.untagged_documents
        return [change_in(placement, row, Action.TAGGED, leaks[row]) for row in sorted(tags.marked_rows)]

    def warnings(self, placements: Sequence[Placement]) -> list[str]:
        """Say what has been written without the fields."""
        warnings = []
        untagged = {name: documents for name, documents in self._untagged_by_shard.items() if documents}
        if untagged:
            warnings.append(
                f"{count(sum(untagged.values()), 'document')} in {count(len(untagged), 'file')}, such as "
                f"{next(iter(untagged))}, cannot hold a tag. They were copied as they are, and none was to be marked."
            )
        if any(PurePosixPath(placement.target).name == "README.md" for placement in placements):
            warnings.append("If README.md lists the data set's features, add the two new fields there.")
        return warnings

    def _tag(self, benchmarks: Collection[str]) -> Tag:
        # Quoting leaves no space, which would make the value text, and no character that separates a table's cells.
        names = "+".join(quote(name) for name in sorted(benchmarks))
        return dict(zip(self.field_names, (bool(benchmarks), names or _NO_BENCHMARK), strict=True))

    def _copy(self, placement: Placement, target: IO[bytes]) -> None:
        with placement.shard.open() as file:
            if placement.reason == NoText.HOUSEKEEPING and PurePosixPath(placement.target).name == "dataset_info.json":
                from corpora_adapters.rewrite.tagged_columns import tagged_dataset_info

                target.write(tagged_dataset_info(file.read(), self._tag(())))
            else:
                shutil.copyfileobj(file, target)
