"""`integrity.scan`."""

import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from integrity.audit.folder import Audit, manifest_of, opened
from integrity.benchmark.fields import Fields
from integrity.run.where import chosen
from integrity.workflows.arguments import paths_or_records, several
from integrity.workflows.listener import Listener
from integrity.workflows.scan.execute import execute
from integrity.workflows.scan.plan import Request, rewording


def scan(
    benchmark: Any,
    corpus: Any,
    output: "str | os.PathLike[str] | None" = None,
    *,
    more_benchmarks: Sequence[Any] = (),
    workers: int | None = None,
    ray: str | None = None,
    read_back: Any = (),
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
    text_field: str | Sequence[str] = (),
    canary: str | Sequence[str] = (),
    rules: str | Sequence[str] = (),
    reworded: bool = False,
    embedding_model: str | None = None,
    similarity: float | None = None,
    model: str | Sequence[str] = (),
    registry: Any = (),
) -> Audit:
    """Find a benchmark's items in a corpus.

    `benchmark` is a path or several, a list of dicts or strings, an Arrow table or a Hugging Face dataset. `corpus`
    is any of those, any iterable of documents, or globs, URLs and saved indexes. The audit is written to `output`, or
    else to a temporary folder that lasts as long as the result. `more_benchmarks` is -b, and the other arguments are
    the flags of `integrity scan`.

    Raises InputError for input that cannot be used. If part of the corpus cannot be read, the result has
    `complete=False` and a warning is issued.
    """
    keeper = None if output else tempfile.TemporaryDirectory(prefix="audit-")
    folder = Path(keeper.name if keeper else output or "").expanduser()
    fields = Fields(question, answer, several(choices, split=True), context, id)
    files, items = paths_or_records(benchmark, strictly=True)
    request = Request(
        [*(files or [items]), *several(more_benchmarks)],
        *paths_or_records(corpus),
        folder,
        fields,
        several(text_field),
        several(canary),
        chosen(workers, ray),
        several(model, split=True),
        several(registry),
        several(rules, split=True),
        rewording(reworded, embedding_model, similarity),
        tuple(map(os.fspath, several(read_back))),
    )
    execute(request, Listener())
    audit = opened(folder, keeper)
    if not audit.complete:
        first = manifest_of(audit).unread[0]
        warnings.warn(f"the scan is incomplete: {first.shard}: {first.reason}. See the audit's `shards`.", stacklevel=2)
    return audit
