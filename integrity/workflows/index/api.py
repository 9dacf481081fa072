"""`integrity.index`."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from integrity.run.where import chosen
from integrity.workflows.arguments import paths_or_records, several
from integrity.workflows.index.execute import Indexed, execute
from integrity.workflows.index.plan import Request
from integrity.workflows.listener import Listener


def index(
    corpus: Any,
    output: "str | os.PathLike[str]",
    *,
    drop: "str | os.PathLike[str] | Sequence[str | os.PathLike[str]]" = (),
    text_field: str | Sequence[str] = (),
    workers: int | None = None,
    ray: str | None = None,
) -> Indexed:
    """Save an index of a corpus in the folder `output`, or bring the one there up to date.

    `corpus` is as for `scan`, which then takes the folder in its place, or None to add no corpus. The other
    arguments are the flags of `integrity index`. If part of the corpus cannot be read, the result has `complete=False`
    and a warning is issued.
    """
    paths, records = paths_or_records(corpus)
    request = Request(
        paths,
        None if isinstance(records, list | tuple) and not records else records,
        Path(output).expanduser(),
        several(text_field),
        chosen(workers, ray),
        tuple(map(os.fspath, several(drop))),
    )
    result = execute(request, Listener())
    assert isinstance(result, Indexed)
    if not result.complete:
        warnings.warn(f"the index is incomplete: {result.unread[0]}.", stacklevel=2)
    return result
