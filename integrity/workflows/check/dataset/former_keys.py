"""Keeps a baseline valid that was written when a folder's unnamed split was called `data`, and not `train`."""

import dataclasses
from collections.abc import Iterator

from integrity.workflows.check.dataset.checks import repeats, structure
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.check.gate import Baseline

_FORMER_NAME = "data"
_CHECKS_WITH_SPLITS_IN_KEYS = {
    "unique-ids": structure.unique_ids,
    "duplicates": repeats.duplicates,
    "conflicting-answers": repeats.conflicting_answers,
}


def renamed_findings(repository: Repository, known: Baseline) -> Iterator[tuple[str, str]]:
    """Yield the check and the present key of each finding that the baseline knows by its former key."""
    dataset = repository.datasets[0]
    checks = _CHECKS_WITH_SPLITS_IN_KEYS.keys() & {check_id for check_id, _ in known}
    if not checks or repository.has_several or list(dataset.splits) != ["train"]:
        return
    former = dataclasses.replace(
        dataset,
        splits={_FORMER_NAME: dataset.splits["train"]},
        rows=[row._replace(split=_FORMER_NAME) for row in dataset.rows],
    )
    for check_id in checks:
        run_check = _CHECKS_WITH_SPLITS_IN_KEYS[check_id]
        for then, now in zip(run_check(former).findings, run_check(dataset).findings, strict=True):
            if (check_id, then.key) in known:
                yield check_id, now.key
