"""Sorts out the files that are in no split: those that are copied, and those that a release replaces or leaves out."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from corpora_adapters.housekeeping import RELEASE_MANIFEST, is_housekeeping
from integrity.errors import InputError
from integrity.workflows.check.dataset.card import CROISSANT_NAMES
from integrity.workflows.check.dataset.checks.file_hashes import LISTING_NAME
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.release.hold_back import files_giving_away
from integrity.workflows.release.plan import Plan, Selection

CARD = "README.md"
CHECKSUMS = "SHA256SUMS"
CROISSANT = "croissant.json"
STANDALONE_METADATA = ".huggingface.yaml"
_WRITTEN_ANEW = (CARD, CHECKSUMS, CROISSANT, RELEASE_MANIFEST)
_HIDDEN_FILES_KEPT = (".gitattributes",)  # It tells Git which files are large.


class OtherFiles(NamedTuple):
    """The files that are copied as they are into each folder, and a sentence for each that is not."""

    public: list[str]
    private: list[str]
    notes: list[str]


def list_other_files(repository: Repository) -> list[str]:
    """List the files that are in no split. Hidden ones, such as Git's history or a token, are never released."""
    folder = repository.folder
    in_splits = {path for dataset in repository.datasets for paths in dataset.files.values() for path in paths}
    names = []
    for root, folders, file_names in os.walk(folder, followlinks=True):
        if any(Path(root).samefile(parent) for parent in Path(root).parents if parent.is_relative_to(folder)):
            raise InputError(f"{root}: is a link to a folder that holds it. Remove the link.")
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(root, name) for name in file_names):
            relative = path.relative_to(folder)
            is_unwanted = path.name.startswith(".") or is_housekeeping(relative)
            if path.is_file() and path not in in_splits and (path.name in _HIDDEN_FILES_KEPT or not is_unwanted):
                names.append(relative.as_posix())
    return sorted(names)


def sort_out(plan: Plan, names: list[str]) -> OtherFiles:
    """Send each medium where its records go, and keep what would give a held-back item away out of the release."""
    repository = plan.repository
    notes = []
    copied = []
    for name in names:
        if reason := _why_outdated(name, repository):
            notes.append(f"Left {name} out, since {reason}.")
        elif name.lower() not in map(str.lower, _WRITTEN_ANEW):
            copied.append(name)

    all_media = _media_of(plan, {name: list(file.rows) for name, file in plan.files.items()})
    public_media, private_media = _media_of(plan, plan.public), _media_of(plan, plan.private)
    if unused := all_media.intersection(copied) - public_media - private_media:
        notes.append(f"Left out the media that only dropped records use: {len(unused):,} in all.")
    held_back = {(name, number) for name, numbers in plan.private.items() for number in numbers}
    withheld = {}
    if held_back:
        withheld = files_giving_away(repository.folder, set(copied) - all_media, plan.files, held_back)
        notes += [f"Put {name} into the private folder, since {reason}." for name, reason in sorted(withheld.items())]
    return OtherFiles(
        public=[name for name in copied if name in public_media or not (name in all_media or name in withheld)],
        private=[name for name in copied if name in private_media or name in withheld],
        notes=notes,
    )


def _why_outdated(name: str, repository: Repository) -> str:
    path = PurePosixPath(name)
    if name in _WRITTEN_ANEW:
        return ""
    if LISTING_NAME.fullmatch(path.name) and path.suffix not in (".py", ".sh", ".md"):
        return f"{CHECKSUMS} takes its place"
    if name == "dataset_infos.json":
        return "the card has the counts"
    if repository.croissant and len(path.parts) == 1 and any(map(path.match, CROISSANT_NAMES)):
        is_croissant = b"@context" in (repository.folder / name).read_bytes()
        return f"{CROISSANT} takes its place" if is_croissant else ""
    return ""


def _media_of(plan: Plan, selection: Selection) -> set[str]:
    rows = (row for name, numbers in selection.items() for number in numbers for row in plan.files[name].rows[number])
    return {medium.name for row in rows for medium in row.media}
