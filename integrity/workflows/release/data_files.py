"""The files of a repository's splits, each with its items and with the means to write it again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora_adapters import compression
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import BenchmarkFile
from integrity.benchmark.nesting import without_articles
from integrity.errors import InputError
from integrity.records.read import read_lines, read_records
from integrity.workflows.check.dataset.contents import Repository, Row
from integrity.workflows.release.stored import JsonDocument, StoredFile, open_stored

Position = tuple[str, int]
"""A record's file, relative to the repository, and its number there, from 0."""

_SUFFIXES_OF_LISTS = (".lst", ".txt", ".csv", ".tsv", ".label", ".labels", ".jsonl", "")


@dataclass(frozen=True)
class DataFile:
    """One file of records, however many configurations it is in."""

    name: str
    parsed: BenchmarkFile
    fields: Fields
    stored: StoredFile
    rows: dict[int, list[Row]]
    """The items of each record, by its number."""
    stored_rows: dict[int, int]
    """The key of each record in `stored.records`, by its number."""
    is_rewritable: bool
    """False if the records are nested so that the file can only be copied."""
    why_fixed: str
    """Why no record may move or go, if that is so."""

    @property
    def positions(self) -> list[Position]:
        return [(self.name, number) for number in self.rows]

    def record(self, number: int) -> Any:
        """Return a record as it is stored."""
        return self.stored.records[self.stored_rows[number]]


def open_data_files(repository: Repository, other_files: list[str]) -> dict[str, DataFile]:
    """Open each file that has records, by its name."""
    rows_by_file: dict[str, dict[int, list[Row]]] = {}
    first_holders: dict[str, tuple[str, str]] = {}
    for dataset in repository.datasets:
        for row in dataset.rows:
            if first_holders.setdefault(row.file, (row.subset, row.split)) == (row.subset, row.split):
                rows_by_file.setdefault(row.file, {}).setdefault(row.number, []).append(row)

    files: dict[str, DataFile] = {}
    for stated, split in ((each.stated, split) for each in repository.datasets for split in each.splits.values()):
        for parsed, fields in zip(split.files, split.guesses, strict=True):
            path = Path(parsed.path or "")
            name = path.relative_to(repository.folder).as_posix()
            if name in files:
                continue
            stored = open_stored(path, stated, has_header=parsed.header)
            is_rewritable = not _has_articles(stored)
            why_fixed = "" if is_rewritable else "its questions are nested in articles"
            if companion := _companion_of(name, len(rows_by_file[name]), other_files, repository.folder):
                why_fixed = f"{companion} has a line for each of its rows"
            stored_rows = dict(zip(parsed.positions, parsed.rows, strict=True))
            files[name] = DataFile(
                name, parsed, fields, stored, rows_by_file[name], stored_rows, is_rewritable, why_fixed
            )
    return files


def _has_articles(stored: StoredFile) -> bool:
    """Say whether a file has SQuAD's nesting, in which the records that were read are not the stored ones."""
    if not isinstance(stored, JsonDocument):
        records = list(stored.records.values())
        return without_articles(records) is not records
    document = read_records(stored.path).document
    values = document.values() if isinstance(document, dict) else ()
    candidates = [value for value in (document, [document], *values) if isinstance(value, list)]
    return any(without_articles(records) is not records for records in candidates)


def _companion_of(name: str, record_count: int, other_files: list[str], folder: Path) -> str:
    """Find a file such as valid-labels.lst, whose lines would no longer match those of valid.jsonl."""
    stem = Path(compression.without_suffix(name)).with_suffix("").as_posix()
    for other in other_files:
        if other.startswith(stem) and Path(other).suffix.lower() in _SUFFIXES_OF_LISTS:
            try:
                lines = [line for line in read_lines(folder / other) if line.strip()]
            except InputError:
                continue
            if len(lines) == record_count > 1 and all(len(line.split()) == 1 for line in lines):
                return other
    return ""
