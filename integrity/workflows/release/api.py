"""The public function `release`."""

import contextlib
import dataclasses
import logging
import os
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from corpora_adapters.housekeeping import RELEASE_MANIFEST
from integrity.audit.gate import Gate
from integrity.benchmark.fields import Fields
from integrity.errors import InputError
from integrity.files import as_path, replacing_folder, write_json
from integrity.formatting import count
from integrity.workflows.arguments import as_tuple
from integrity.workflows.check.dataset.suite import check_repository, read_repository
from integrity.workflows.release import account
from integrity.workflows.release.canary import choose_canary
from integrity.workflows.release.data_files import open_data_files
from integrity.workflows.release.destination import choose_destination
from integrity.workflows.release.other_files import list_other_files, sort_out
from integrity.workflows.release.part import Part
from integrity.workflows.release.plan import make_plan
from integrity.workflows.release.result import FORMAT_VERSION, Released
from integrity.workflows.release.write import write_part

_SEED_BITS = 48  # Every reader of JSON keeps a number of this size exact.
_OWNER_ONLY = 0o700
_logger = logging.getLogger(__name__)


def release(
    dataset: "str | os.PathLike[str]",
    output: "str | os.PathLike[str] | None" = None,
    *,
    dry_run: bool = False,
    shuffle: bool = False,
    hold_back: str | float | None = None,
    seed: int | None = None,
    question: str | None = None,
    answer: str | None = None,
    choices: str | Sequence[str] = (),
    context: str | None = None,
    id: str | None = None,
) -> Released:
    """Write a mended copy of a data set's folder, and list what is left for a person.

    The keywords are the flags of `integrity release`. The input is never changed.
    """
    source = as_path(dataset, "dataset")
    if source.is_file():
        raise InputError(f"{source}: is a file. Give the folder that holds the data set.")
    if output is None and not dry_run:
        raise InputError("Name a new folder for the release with -o, or see what would change with --dry-run.")
    share = None if hold_back is None else _share_of(hold_back)
    if seed is not None and not (shuffle or share):
        raise InputError("--seed has nothing to draw. Add --shuffle or --hold-back, or leave it out.")
    path = private_path = None
    if output is not None:
        path, private_path = choose_destination(as_path(output, "output"), source, holds_back=bool(share))
    if dry_run:
        path = private_path = None

    asked = Fields(question=question, answer=answer, choices=as_tuple(choices, split=True), context=context, id=id)
    repository = read_repository(source, asked)
    other_names = list_other_files(repository)
    files = open_data_files(repository, other_names)
    plan = make_plan(repository, files, secrets.randbits(_SEED_BITS) if seed is None else seed, share, shuffle=shuffle)
    others = sort_out(plan, other_names)
    canary = choose_canary(repository)
    public = Part(plan, plan.public, others.public, canary, is_private=False)
    private = Part(plan, plan.private, others.private, canary, is_private=True)
    warnings = [*account.overwritten_claims(repository), *plan.warnings]
    if unread := [name for name in repository.unread if name in others.public]:
        warnings.append(f"These files are in no split, and are copied unchecked and unmended: {', '.join(unread)}.")
        if shuffle:
            warnings.append("If one of those files gives answers by row or by letter, it no longer fits the items.")

    # A dry run writes and checks everything too, in a temporary folder, so that it shows just what a real one does.
    with _new_folder(path) as folder:
        write_part(public, folder, links_suffice=dry_run)
        written = account.read_written(public, folder, asked)
        warnings += account.misread_files(written, public)
        checked = check_repository(written)
        result = Released(
            format_version=FORMAT_VERSION,
            name=repository.name,
            path=None,  # The manifest is published, and so names no folder of this machine.
            private_path=None,
            subsets=public.subsets,
            records=public.record_count,
            dropped=plan.dropped,
            held_back=private.record_count,
            seed=plan.seed if shuffle or share else None,
            shuffled=account.shuffle_of(plan),
            canary=canary.text if public.has_canary else None,
            changes=(*account.changes_to(public), *others.notes),
            left=account.left_for_a_person(checked, public),
            passes_check=checked.passed,
            warnings=tuple(warnings),
        )
        write_json(folder / RELEASE_MANIFEST, result)
        if plan.private:
            with _new_folder(private_path) as private_folder:
                private_folder.chmod(_OWNER_ONLY)
                write_part(private, private_folder, links_suffice=dry_run)
                faults = account.faults_of_private(private, private_folder, asked)
                manifest = {"format_version": FORMAT_VERSION, "source_rows": plan.private, "left": faults}
                write_json(private_folder / RELEASE_MANIFEST, manifest)
            if faults:
                warnings.append(f"The held-back items have {count(len(faults), 'fault')}, which their manifest lists.")
    for warning in warnings:
        _logger.warning("%s", warning)
    return dataclasses.replace(result, path=path, private_path=private_path, warnings=tuple(warnings))


def _share_of(hold_back: str | float) -> Fraction:
    share = Gate.parse(hold_back, given_as="--hold-back").limit
    if not 0 < share < 1:
        raise InputError(f"--hold-back {hold_back} must lie between none and all. Write a share such as 20% or 0.2.")
    return share


@contextlib.contextmanager
def _new_folder(path: Path | None) -> Iterator[Path]:
    """Give a folder that becomes `path` once it is whole. Without a path it is thrown away."""
    if path is None:
        with tempfile.TemporaryDirectory(prefix="integrity-release-") as temporary:
            yield Path(temporary)
    else:
        with replacing_folder(path) as partial:
            yield partial
