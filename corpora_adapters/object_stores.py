"""s3://, gs://, hf:// and whatever else fsspec serves."""

import contextlib
import glob
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from corpora_adapters.discover import is_housekeeping
from corpora_adapters.errors import UnreadableError
from corpora_adapters.remote import CHANGED, TransientError
from corpora_adapters.shards import Shard

_RANGE = 16 << 20
_VERSION_KEYS = ("generation", "ETag", "etag", "blob_id", "md5Hash", "mtime", "LastModified", "created")
_HUB_URL = re.compile(r"hf://(?:(datasets|spaces)/)?([^/@]+/[^/@]+)(?:@(refs/convert/[^/]+|refs/pr/\d+|[^/]+))?(/.*)?")


@contextlib.contextmanager
def _sorted_errors() -> Iterator[None]:
    """Each store has exceptions of its own. All but a plain refusal are worth another try."""
    try:
        yield
    except UnreadableError:
        raise
    except ImportError:
        raise UnreadableError(
            'reading this URL needs the remote extra; in the clone, run: pip install ".[remote]"'
        ) from None
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, FileNotFoundError) or status == 404:
            raise UnreadableError("no such file or folder; check the URL") from None
        if isinstance(error, PermissionError) or status in (401, 403) or "Credentials" in type(error).__name__:
            raise UnreadableError(f"access was refused ({error}); check your credentials") from None
        if isinstance(error, ValueError):
            raise UnreadableError(f"cannot be opened ({error})") from None
        raise TransientError(f"the request failed ({type(error).__name__}: {error})") from None


def _file_system(url: str) -> tuple[Any, str]:
    import fsspec

    system, path = fsspec.core.url_to_fs(url)
    return system, path


def _pinned(url: str) -> str:
    """A Hugging Face URL with its branch replaced by the commit that the branch is at now."""
    if not (found := _HUB_URL.fullmatch(url)):
        return url
    from huggingface_hub import HfApi

    kind, repository, revision, path = found.groups()
    commit = HfApi().repo_info(repository, repo_type=kind and kind[:-1], revision=revision and unquote(revision)).sha
    return f"hf://{kind + '/' if kind else ''}{repository}@{commit}{path or ''}"


def _identity(details: dict[str, Any]) -> str:
    version = next((details[key] for key in _VERSION_KEYS if details.get(key)), None)
    return f"{details['size']}:{str(version).strip(chr(34))}" if version else ""


def list_shards(url: str, corpus: int) -> list[Shard]:
    """Walks the folders itself, because fsspec's `glob` and `find` pass over one that fails to list."""
    scheme = url.split("://")[0]
    with _sorted_errors():
        from fsspec.utils import glob_translate

        system, path = _file_system(_pinned(url))
        system.invalidate_cache()
        pattern, root = None, path.rstrip("/")
        try:
            details = system.info(path)  # first as a name, which may well hold a bracket
        except FileNotFoundError:
            if not glob.has_magic(path):
                raise
            root = re.split(r"[*?\[]", path)[0].rpartition("/")[0]
            pattern, details = re.compile(glob_translate(path)), {"type": "directory"}
        depth = path.count("/") if pattern and "**" not in path else None
        files = list(_walk(system, root, pattern, depth)) if details["type"] == "directory" else [details]
    shards = []
    for file in sorted(files, key=lambda file: str(file["name"])):
        name, relative = (
            f"{scheme}://{file['name']}",
            file["name"].removeprefix(root).strip("/") or PurePosixPath(root).name,
        )
        if not is_housekeeping(PurePosixPath(relative)):
            shards.append(Shard(name, name, file["size"], _identity(file), corpus, relative))
    return shards


def _walk(system: Any, folder: str, pattern: re.Pattern[str] | None, depth: int | None) -> Iterator[dict[str, Any]]:
    for entry in system.ls(folder, detail=True):
        name = entry["name"].rstrip("/")
        matches = pattern is None or pattern.match(name)
        if entry["type"] != "directory":
            if matches and name != folder:
                yield entry
        elif name != folder and (matches or depth is None or name.count("/") < depth):
            yield from _walk(system, name, None if matches else pattern, depth)


class _Body:
    """Ranged requests that grow, since a reader that seeks wants little and one that streams wants much."""

    def __init__(self, shard: Shard, start: int) -> None:
        self._shard, self._at = shard, start
        self._held = memoryview(b"")
        self._wanted = _RANGE // 16

    def read(self, size: int) -> bytes:
        if not self._held:
            with _sorted_errors():
                system, path = _file_system(self._shard.location)
                data = system.cat_file(path, start=self._at, end=min(self._at + self._wanted, self._shard.size or 0))
                if not self._shard.location.startswith("hf://"):  # a commit cannot change
                    system.invalidate_cache(path)
                    if _identity(system.info(path)) != self._shard.identity:
                        raise UnreadableError(CHANGED)
            self._held, self._at, self._wanted = memoryview(data), self._at + len(data), min(_RANGE, 2 * self._wanted)
        data, self._held = self._held[:size], self._held[size:]
        return bytes(data)

    def close(self) -> None:
        self._held = memoryview(b"")


def open_at(shard: Shard, start: int) -> _Body:
    return _Body(shard, start)
