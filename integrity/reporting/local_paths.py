"""Shortens the absolute paths of an audit, so that a published report says nothing of the machine that made it."""

import glob
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

import msgspec

from integrity.audit import saved_probes
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import AuditManifest
from integrity.audit.probed import Probed

_PATH_START = r"(?<![\w/:.~*-])"  # This leaves alone the slashes of a URL, and those inside a relative path.
_PATH_END = r"(?![\w-])"
_FOLDERS_OF_ANY_PATH = re.compile(rf"{_PATH_START}/(?:[^\s/]+/)+(?=[^\s/])")


class LocalPaths:
    """The places that an audit names. Each keeps its own name, and as many folders above as tell it from the others."""

    def __init__(self, audit: Audit) -> None:
        self._short_by_path = _short_names(_other_places(audit)) | _short_names(_corpus_places(audit))
        longest_first = sorted(self._short_by_path, key=len, reverse=True)
        self._pattern = re.compile(f"{_PATH_START}(?:{'|'.join(map(re.escape, longest_first))}){_PATH_END}")

    def shortened(self, value: Any) -> Any:
        """Shorten the paths in a text, or in all the texts of some lists and dicts."""
        if isinstance(value, str):
            return self._pattern.sub(lambda path: self._short_by_path[path[0]], value)
        if isinstance(value, list | tuple):
            return [self.shortened(element) for element in value]
        if isinstance(value, dict):
            return {key: self.shortened(element) for key, element in value.items()}
        return value

    def shortened_manifest(self, manifest: AuditManifest) -> AuditManifest:
        """Shorten every path of a manifest. A warning may name any file, of which only the name is then kept."""
        data = self.shortened(msgspec.to_builtins(manifest))
        data["warnings"] = [_FOLDERS_OF_ANY_PATH.sub("", warning) for warning in data["warnings"]]
        return msgspec.convert(data, AuditManifest)

    def shortened_probe(self, result: Probed) -> Probed:
        """Shorten every path of a probe's result, and hide its endpoint's address."""
        data = self.shortened(msgspec.to_builtins(result))
        data["warnings"] = [_FOLDERS_OF_ANY_PATH.sub("", warning) for warning in data["warnings"]]
        data["endpoint"] = result.endpoint and "hidden"
        return msgspec.convert(data, Probed)


def _corpus_places(audit: Audit) -> Iterator[str]:
    """Yield each corpus as it was named. The files of a saved index lie elsewhere, so their folders follow."""
    manifest = manifest_of(audit)
    yield from (corpus.name for corpus in manifest.corpora)
    indexes = {index.name for index in manifest.indexes}
    for shard in audit.shards.select(["shard", "relative", "corpus"]).to_pylist():
        if manifest.corpora[shard["corpus"]].name in indexes:
            yield shard["shard"].removesuffix(shard["relative"] or "")


def _other_places(audit: Audit) -> Iterator[str]:
    """Yield the audit's folder, and every value of its manifest and its probes that may name a file or a folder."""
    yield str(audit.path.absolute())
    data = msgspec.to_builtins(manifest_of(audit))
    for key in ("corpora", "sources", "canaries", "unread", "damaged", "skipped", "overrules", "warnings"):
        del data[key]  # These hold sentences, and the paths below a corpus.
    yield from _texts_in(data)
    for result in saved_probes.load(audit).results:
        yield from _texts_in([result.model, result.references, result.held_out])


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for element in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(element)


def _short_names(names: Iterable[str]) -> dict[str, str]:
    """Give each absolute path the fewest of its last parts that keep all the paths apart."""
    paths = {_before_wildcards(PurePosixPath(name)) for name in names if name.startswith("/")} - {PurePosixPath("/")}
    for kept in itertools.count(1):
        short_by_path = {str(path): "/".join(path.parts[1:][-kept:]) for path in paths}
        is_longest = all(len(path.parts) <= kept for path in paths)
        if is_longest or len(set(short_by_path.values())) == len(paths):
            break
    return short_by_path


def _before_wildcards(path: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*itertools.takewhile(lambda part: not glob.has_magic(part), path.parts))
