"""Reads the records of a repository's configurations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.benchmark.load import load_files
from integrity.benchmark.selection.card import Card, read_card
from integrity.benchmark.selection.configuration import Configuration
from integrity.errors import InputError
from integrity.workflows.check.dataset.contents import Dataset, Repository, Row
from integrity.workflows.check.dataset.layout import read_layout
from integrity.workflows.check.dataset.media import MediaReader
from integrity.workflows.check.gate import Config


def open_repository(path: Path, fields: Fields, config: Config, subsets: Sequence[str] = ()) -> Repository:
    """Read a repository from its folder, or from a single file. Fields that are not named in `fields` are guessed."""
    if not path.exists():
        raise InputError(f"{path}: no such folder. Give the folder that holds the data set.")
    folder = path if path.is_dir() else path.parent
    card = read_card(folder) if path.is_dir() else Card()
    layout = read_layout(path, subsets)
    media = MediaReader(folder)
    datasets = []
    for configuration in layout.configurations:
        try:
            splits = _read_splits(configuration, folder, fields)
        except InputError as error:
            if len(layout.configurations) == 1:
                raise
            raise InputError(f"{error} To leave {configuration.name!r} out, name the others with --subset.") from None
        datasets.append(
            Dataset(
                subset=configuration.name,
                is_default=configuration.is_default or (configuration.is_declared and not layout.has_several),
                is_declared=configuration.is_declared,
                is_for_training=configuration.name in layout.for_training,
                card=card,
                config=config,
                files=configuration.splits,
                stated=configuration.stated,
                splits=splits,
                rows=[row for split in splits.values() for row in _rows_of(configuration.name, split, folder, media)],
            )
        )
    return Repository(
        folder=folder,
        name=path.resolve().name,
        card=card,
        config=config,
        datasets=datasets,
        has_several=layout.has_several,
        unread=[file.relative_to(folder).as_posix() for file in layout.unread],
        warnings=layout.warnings,
    )


def _read_splits(configuration: Configuration, folder: Path, fields: Fields) -> dict[str, Benchmark]:
    # Repeated ids are for the check `unique-ids` to report, so they must not stop the reading.
    return {
        name: load_files(paths, folder, fields, name, strict_ids=False, stated=configuration.stated)
        for name, paths in configuration.splits.items()
    }


def _rows_of(subset: str, split: Benchmark, folder: Path, reader: MediaReader) -> Iterator[Row]:
    items = iter(split.items)  # There is one for each flat record, file after file.
    for file, fields in zip(split.files, split.guesses, strict=True):
        path = Path(file.path or "")
        file_name = path.relative_to(folder).as_posix()
        media_by_record = reader.read(file.records, fields, path)
        for number, record, media in zip(file.positions, file.records, media_by_record, strict=True):
            yield Row(subset, split.name, file_name, number, next(items), record, fields, media)
