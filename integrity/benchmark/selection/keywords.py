"""Divides files into splits by the words in their paths, exactly as Hugging Face's `datasets` does.

`inferred` is more lenient, since a scan must find the test items in any folder. These rules tell what the users of a
repository get when they load it. They follow `get_data_patterns` in the library's data_files.py.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from corpora_adapters import compression
from integrity.benchmark.selection.inferred import pushed_splits

_KEYWORDS_OF_SPLIT = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "dev", "val"),
    "test": ("test", "testing", "eval", "evaluation"),
}
_SEPARATOR = "[-._ 0-9]"
_IN_A_FOLDERS_NAME = (
    "(^|/){keyword}/",
    "(^|/){keyword}{separator}[^/]*/",
    "{separator}{keyword}/",
    "{separator}{keyword}{separator}[^/]*/",
)
_IN_A_FILES_NAME = ("(^|/){keyword}{separator}[^/]*$", "{separator}{keyword}{separator}[^/]*$")
_SUFFIXES_BY_PREFERENCE = (".parquet", ".arrow", ".jsonl", ".json", ".csv")
_LOADER_OF_SUFFIX = {".jsonl": ".json", ".ndjson": ".json", ".tsv": ".csv"}


def splits_by_keyword(
    folder: Path, files: Sequence[Path], spelling: Callable[[str], str] = str
) -> dict[str, list[Path]]:
    """Return the splits that the paths name, which may be none. `spelling` is applied to each path first.

    The first rule that finds a split decides them all: shards in data/, then folders' names, then files' names.
    A file stands in its split once for each pattern that it matches, so test_eval.jsonl stands there twice.
    """
    if pushed := pushed_splits(folder, files):
        return pushed
    paths = {file: spelling(file.relative_to(folder).as_posix()) for file in files}
    for templates in (_IN_A_FOLDERS_NAME, _IN_A_FILES_NAME):
        splits = {}
        for split, keywords in _KEYWORDS_OF_SPLIT.items():
            patterns = [
                re.compile(template.format(separator=_SEPARATOR, keyword=keyword))
                for keyword in keywords
                for template in templates
            ]
            if matching := [file for file in files for pattern in patterns if pattern.search(paths[file])]:
                splits[split] = matching
        if splits:
            return splits
    return {}


def in_commonest_format(files: Sequence[Path]) -> list[Path]:
    """Keep, once each, the files that `datasets` loads of a split in several formats, such as Parquet and CSV."""
    suffixes = {file: Path(compression.without_suffix(file.name)).suffix.lower() for file in files}
    uses = Counter(suffixes.values())
    commonest = max([*_SUFFIXES_BY_PREFERENCE, *sorted(uses, reverse=True)], key=lambda suffix: uses[suffix])
    loader = _LOADER_OF_SUFFIX.get(commonest, commonest)
    return [file for file, suffix in suffixes.items() if _LOADER_OF_SUFFIX.get(suffix, suffix) == loader]
