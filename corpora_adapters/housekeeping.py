"""Recognises the files that tools keep beside the data, and the layout of Hugging Face's cache."""

import re
from pathlib import Path, PurePath

CLEAN_MANIFEST = "clean-manifest.json"  # What `integrity clean` writes into a cleaned copy.
RELEASE_MANIFEST = "release-manifest.json"  # What `integrity release` writes into a released data set.
_TOOL_FOLDERS = frozenset((".git", ".hg", ".svn", "__pycache__", "__MACOSX"))
_TOOL_FILES = re.compile(
    r"\.DS_Store|Thumbs\.db|desktop\.ini|\.gitattributes|\.gitignore|_SUCCESS|CACHEDIR\.TAG|\..*\.crc"
)
_DATASET_NOTES = frozenset(("dataset_info.json", "dataset_infos.json", "dataset_dict.json"))

# The Hub's cache has a folder for each repository. `blobs` holds its files under their hashes, and `snapshots` has
# their names, as links or, where links cannot be made, as copies. The cache may lie anywhere.
_REPOSITORY = r"(?:datasets|models|spaces)--[^/]+"
_STORED_FILE = re.compile(rf"(?P<repository>(?:.*/)?{_REPOSITORY})/(?P<folder>blobs|snapshots)(?:/.*)?", re.DOTALL)
_CACHE_RECORDS = re.compile(
    rf"""(?:^|/)(?:
        {_REPOSITORY}/(?:refs|\.no_exist)(?:/|$)
      | \.locks/{_REPOSITORY}(?:/|$)
      | \.cache/huggingface/(?:
            (?:token|stored_tokens|hub/version\w*\.txt)$  # The first two are the user's secrets.
          | xet(?:/|$)                                    # Chunks of files that the cache also holds whole, and logs.
          | (?:download|upload)/.*\.metadata$
          | datasets/downloads/[0-9a-f]{{64}}\.json$      # The URL that the file beside it came from.
          | .*\.lock$
        )
    )""",
    re.VERBOSE,
)


def is_housekeeping(path: PurePath) -> bool:
    """Whether a file is a tool's own record, going by its path alone."""
    if not _TOOL_FOLDERS.isdisjoint(path.parts) or is_cache_record(path):
        return True
    return path.name in (CLEAN_MANIFEST, RELEASE_MANIFEST) or _TOOL_FILES.fullmatch(path.name) is not None


def is_cache_record(path: PurePath) -> bool:
    """Whether a path is a lock, a token or metadata of Hugging Face's cache. All else in that cache may be data."""
    return _CACHE_RECORDS.search(path.as_posix()) is not None


def hub_repository(path: str) -> str | None:
    """Return the folder of the cached repository, if a path with forward slashes is among its blobs or snapshots."""
    stored = _STORED_FILE.fullmatch(path)
    return stored["repository"] if stored else None


def is_hub_blob(path: str) -> bool:
    """Whether a path is among a cached repository's blobs. A snapshot has the same content under its real name."""
    stored = _STORED_FILE.fullmatch(path)
    return stored is not None and stored["folder"] == "blobs"


def describes_dataset(path: Path) -> bool:
    """Whether a file is one of the notes that Hugging Face's `save_to_disk` writes beside its Arrow files."""
    if path.name == "state.json":
        return (path.parent / "dataset_info.json").exists()
    return path.name in _DATASET_NOTES
