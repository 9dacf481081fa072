"""How perturbed twins lead back to their originals: `perturb` writes this, and `compare` and `check` read it."""

from pathlib import Path

ORIGINAL_ID_FIELD = "original_id"
# These end the names of the two lm-eval tasks that `perturb` writes for a benchmark.
ORIGINALS_TASK_SUFFIX = "_originals"
TWINS_TASK_SUFFIX = "_twins"


def originals_path(twins: Path) -> Path:
    """The table beside a file of twins that gives each item's twin, or the reason why it has none."""
    return twins.with_name(f"{twins.name}.originals.jsonl")
