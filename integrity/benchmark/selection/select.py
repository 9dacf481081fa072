"""Selects the records of a benchmark, from a folder, a file or memory."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import BenchmarkFile
from integrity.benchmark.reading import file_in_memory, read_file
from integrity.benchmark.selection import account, subsets
from integrity.benchmark.selection.choice import SplitReason
from integrity.benchmark.selection.configuration import Configuration, refuse_files_read_in_two_ways
from integrity.benchmark.selection.names import stem_of
from integrity.benchmark.selection.repository import Repository, resolve
from integrity.benchmark.selection.split_names import NO_SPLIT, SplitKind, is_split_word, kind_of, plainly_named_split
from integrity.benchmark.selection.taken import Taken, missing_shards, take_from_files, take_from_memory
from integrity.benchmark.selection.wanted import Wanted
from integrity.errors import InputError
from integrity.formatting import count


class NotOfferedError(InputError):
    """A benchmark has no split or subset of the name that is wanted. `flag` is the field of `Wanted` that has it."""

    def __init__(self, where: str, flag: str, name: str, offered: Sequence[str]) -> None:
        names = ", ".join(dict.fromkeys(filter(None, offered)))
        remedy = f"Its {flag}s are {names}." if names else f"It is not divided into {flag}s, so leave out --{flag}."
        self.fact = f"{where}: has no {flag} {name!r}"
        super().__init__(f"{self.fact}. {remedy}")
        self.flag = flag


@dataclass(frozen=True)
class Selection:
    """The records that make a benchmark, and what the user should know about those left out."""

    files: list[BenchmarkFile]
    splits: list[str]
    split_reason: str
    """The splits and why they were taken, in words."""
    is_by_column: bool
    subsets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def select_from_path(path: Path, wanted: Wanted, asked: Fields) -> Selection:
    if not path.is_dir():
        return select_from_repository(_single_file(path), str(path), wanted, asked)
    selection = select_from_repository(resolve(path), str(path), wanted, asked)
    return dataclasses.replace(selection, warnings=[*selection.warnings, *missing_shards(selection.files)])


def select_from_repository(repository: Repository, where: str, wanted: Wanted, asked: Fields) -> Selection:
    """Select from files whose configurations and splits are known. `where` names them in messages."""
    read = functools.cache(lambda file, stated: read_file(file, stem_of(file), asked, stated))
    warnings = list(repository.warnings)
    configurations = _wanted_configurations(repository.configurations, where, wanted, warnings)
    refuse_files_read_in_two_ways(configurations)
    taken = [
        take_from_files(each, functools.partial(read, stated=each.stated), wanted.split, asked)
        for each in configurations
    ]
    taken = _with_wanted_split(taken, where, wanted, warnings)
    taken, repeating = subsets.without_repeats(taken)

    notes = []
    declared = [each.configuration.name for each in taken if each.configuration.is_declared]
    if len(declared) > 1 and not wanted.subset:
        notes.append(
            f"{where}: scanning {count(len(declared), 'subset')} as one benchmark ({account.some_of(declared)}). "
            "Choose one with --subset."
        )
    if repeating:
        notes.append(f"{where}: left out the subsets whose items are all in the others: {account.some_of(repeating)}.")
    if subsets.seem_unrelated(taken, repository.inner_datasets):
        names = account.some_of(each.configuration.name or "." for each in taken)
        warnings.append(
            f"{where}: seems to hold several benchmarks ({names}), which are counted as one. "
            "To scan them as a suite, each with its own result, give each with -b."
        )
    selection = _selection(taken, where, notes, warnings)
    return dataclasses.replace(selection, subsets=declared or wanted.subsets, warnings=warnings)


def select_from_memory(source: Any, wanted: Wanted, asked: Fields) -> Selection:
    """Select from records, or from a mapping of splits such as a `DatasetDict`."""
    from corpora_adapters.memory import as_records

    def read(split: str) -> BenchmarkFile:
        records = records_by_split[split]
        file = file_in_memory(list(as_records(records, "benchmark")), getattr(records, "features", None))
        return dataclasses.replace(file, stem=split or file.stem)

    where = "the benchmark"
    if wanted.subset:
        raise NotOfferedError(where, "subset", wanted.subsets[0], [])
    if _is_mapping_of_splits(source):
        records_by_split = {str(split): records for split, records in source.items()}
    else:  # A Hugging Face dataset knows which split it is.
        is_dataset = hasattr(source, "with_format")
        records_by_split = {str(getattr(source, "split", None) or NO_SPLIT) if is_dataset else NO_SPLIT: source}
    read_once = functools.cache(read)
    readers = {split: functools.partial(read_once, split) for split in records_by_split}
    warnings: list[str] = []
    taken = _with_wanted_split([take_from_memory(readers, wanted.split, asked)], where, wanted, warnings)
    return _selection(taken, where, [], warnings)


def _single_file(path: Path) -> Repository:
    """Take a file to be in the split that its name says, or else its folder's name, as with test/art.csv."""
    folder = path.absolute().parent.name
    split = plainly_named_split(stem_of(path)) or (plainly_named_split(folder) if is_split_word(folder) else NO_SPLIT)
    return Repository([Configuration("", {split: [path]})])


def _is_mapping_of_splits(source: Any) -> bool:
    """Tell a mapping of splits from one of columns, which may have a column named `test` too."""
    if not isinstance(source, Mapping) or not source:
        return False
    are_tables = all(hasattr(records, "with_format") or hasattr(records, "columns") for records in source.values())
    are_lists = all(isinstance(records, list | tuple) for records in source.values())
    return are_tables or (are_lists and all(kind_of(str(name)) is not SplitKind.UNKNOWN for name in source))


def _wanted_configurations(
    configurations: list[Configuration], where: str, wanted: Wanted, warnings: list[str]
) -> list[Configuration]:
    if wanted.subset:
        named: list[Configuration] = []
        for name in wanted.subsets:
            matching = subsets.named_subset(configurations, name)
            if not matching:
                raise NotOfferedError(where, "subset", name, subsets.subset_names(configurations))
            named += [each for each in matching if each not in named]
        return named
    present = [each for each in configurations if each.files]
    if not present:
        return configurations  # Reading them says what is missing.
    if absent := [each.name for each in configurations if not each.files]:
        warnings.append(
            f"{where}: has no files of {count(len(absent), 'subset')} that its card names ({account.some_of(absent)}). "
            "Fetch them to scan the whole benchmark."
        )
    if wanted.split:
        return present
    for_training = [each for each in present if subsets.is_for_training(each, configurations)]
    if for_training and len(for_training) < len(present):
        example = for_training[0].files[0]
        warnings.append(f"{where}: left out files that are for training, such as {example}. Name them to scan them.")
        return [each for each in present if each not in for_training]
    return present


def _with_wanted_split(taken: list[Taken], where: str, wanted: Wanted, warnings: list[str]) -> list[Taken]:
    """Drop the configurations that lack the split of --split, and refuse it if all do."""
    having = [each for each in taken if each.choice.splits]
    if not having:
        raise NotOfferedError(where, "split", wanted.split or "", [split for each in taken for split in each.offered])
    if lacking := [each.configuration.name or "." for each in taken if not each.choice.splits]:
        warnings.append(f"{where}: left out what has no split {wanted.split!r}: {account.some_of(lacking)}.")
    return having


def _selection(taken: Sequence[Taken], where: str, notes: list[str], warnings: list[str]) -> Selection:
    """Gather the files, each once. A choice that the user did not make, and that leaves records out, is warned of."""
    reason = account.explain(taken)
    left_out = account.left_out_splits(taken)
    if left_out and taken[0].choice.reason is not SplitReason.ASKED:
        names = "; ".join(left_out) if len(account.split_names(taken)) > 1 else account.some_of(left_out)
        warnings.append(f"{where}: took the split {reason}. Left out: {names}. Choose another with --split.")
    elif left_out or any(each.configuration.is_declared for each in taken):
        notes.append(f"{where}: took the split {reason}.")
    files = {file.path or file.stem: file for each in taken for file in each.files}
    return Selection(
        files=sorted(files.values(), key=lambda file: Path(file.path or "")),
        splits=account.split_names(taken),
        split_reason=reason,
        is_by_column=any(each.is_by_column for each in taken),
        notes=notes,
        warnings=warnings,
    )
