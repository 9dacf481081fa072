"""Checks a data set's files against the hashes that it states for them."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from integrity.benchmark.selection.card import as_list
from integrity.findings.results import Check, Place, Status, finding, outcome, skipped
from integrity.records.read import read_lines
from integrity.workflows.check.dataset.contents import Repository

LISTING_NAME = re.compile(r"(sha\d+|md5)sums?(\.txt)?|checksums?(\.\w+)?|.*\.(sha\d+|md5)", re.IGNORECASE)
# This is a line as sha256sum writes it, where an asterisk marks a file that was read as binary.
_LISTING_LINE = re.compile(r"(?P<digest>[0-9a-fA-F]{32,128})(?:\s+\*?(?P<file>.+))?")
_ALGORITHM_BY_HEX_DIGITS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


def checksums(repository: Repository) -> Check:
    """Check that every file with a stated hash is there, and has that hash."""
    stated = [
        (path, digest.lower())
        for path, digest in (*_hashes_in_listings(repository.folder), *_hashes_in_croissant(repository))
        if len(digest) in _ALGORITHM_BY_HEX_DIGITS
    ]
    if not stated:
        return skipped("no hashes are stated; write them with `sha256sum FILES > SHA256SUMS`")
    findings = []
    for path, digest in stated:
        name = Path(os.path.relpath(path, repository.folder)).as_posix()
        places = [Place(name, row=None, id=None)]
        if not path.is_file():
            fault = "has a stated hash, but is not there"
            findings.append(finding(Status.FAIL, f"{name} {fault}", about=f"{path.name} {fault}", places=places))
            continue
        with path.open("rb") as file:
            actual = hashlib.file_digest(file, _ALGORITHM_BY_HEX_DIGITS[len(digest)]).hexdigest()
        if actual != digest:
            detail = f"{name} differs from its stated hash"
            findings.append(finding(Status.FAIL, detail, about=(path.name, actual), places=places))
    return outcome(findings, f"all {len(stated)} stated hashes match", "Restore the file, or state its new hash.")


def _hashes_in_listings(folder: Path) -> Iterator[tuple[Path, str]]:
    """Read files such as `SHA256SUMS`. In one such as `test.jsonl.sha256`, the hash may stand without a file's name."""
    listings = sorted(path for path in folder.rglob("*") if LISTING_NAME.fullmatch(path.name) and path.is_file())
    for listing in listings:
        for line in read_lines(listing):
            if stated := _LISTING_LINE.fullmatch(line.strip()):
                yield listing.parent / (stated["file"] or listing.stem), stated["digest"]


def _hashes_in_croissant(repository: Repository) -> Iterator[tuple[Path, str]]:
    """Read the hashes of the Croissant file's local files. Those behind a URL or in an archive are left alone."""
    for file_object in as_list(repository.croissant.get("distribution")):
        if not isinstance(file_object, dict) or "contentUrl" not in file_object or file_object.get("containedIn"):
            continue
        location = str(file_object["contentUrl"])
        digest = str(file_object.get("sha256") or file_object.get("md5"))
        if "://" not in location and _LISTING_LINE.fullmatch(digest):
            yield repository.folder / location, digest
