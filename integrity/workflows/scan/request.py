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

DEFAULT_EMBEDDING_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
# The search by words has its own defaults: sentence-transformers/all-MiniLM-L6-v2, exported to ONNX, and the threshold
# that flags 1% of GSM8K's test items in its training split with that model.
_MODEL_BY_WORDS = "Xenova/all-MiniLM-L6-v2"
_SIMILARITY_BY_WORDS = 0.76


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
    if similarity is not None:
        return Reworded(str(model or _MODEL_BY_WORDS), similarity)
    if not model:
        return Reworded(DEFAULT_EMBEDDING_MODEL, None)
    from integrity.models.embedding import ModelFiles

    # The search by meaning needs the table of input embeddings, which the runtime for ONNX does not give.
    return Reworded(str(model), None if ModelFiles(str(model)).torch_weights() else _SIMILARITY_BY_WORDS)
