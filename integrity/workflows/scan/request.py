"""What the user asked a scan to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from integrity.audit.decisions.decision import Decision
from integrity.audit.gate import Gates
from integrity.audit.manifest import Reworded
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.hosted.services import Access
from integrity.run.where import Where

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2, exported to ONNX
DEFAULT_SIMILARITY = 0.76  # chosen for that model on GSM8K, by perf/reworded.py


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `scan`, each in one form."""

    benchmarks: Sequence[Any]  # each is a path, a `SuiteBenchmark`, or the records themselves
    corpora: Sequence[str]  # paths, patterns and URLs
    documents: Any  # the corpus itself, if `corpora` is empty
    output: Path
    baseline: Path | None
    gates: Gates
    accept_new: bool
    fields: Fields
    wanted: Wanted
    text_fields: tuple[str, ...]
    keep_fields: tuple[str, ...]
    tokenizer: str | None
    canaries: tuple[str, ...]
    where: Where
    models: tuple[str, ...]
    registries: tuple[Any, ...]
    rules: tuple[str, ...]
    reworded: Reworded | None
    read_back: tuple[str, ...]
    access: Access  # to hosted indexes
    decisions_file: Path | None = None
    decisions: Sequence[Decision] = ()  # what that file has


def rewording_settings(reworded: bool, model: str | None, similarity: float | None) -> Reworded | None:
    """Check the three flags of the search for rewordings. Return its settings, or None if it is not wanted."""
    if not reworded:
        if model or similarity is not None:
            raise InputError("--embedding-model and --similarity belong to --reworded. Give that too.")
        return None
    if similarity is not None and not 0 < similarity <= 1:
        raise InputError(f"--similarity {similarity:g}: give a number above 0 and up to 1.")
    return Reworded(model or DEFAULT_EMBEDDING_MODEL, similarity or DEFAULT_SIMILARITY)
