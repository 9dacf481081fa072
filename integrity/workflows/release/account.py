"""Checks a written folder as its users will, and gives the account of what changed and what is left."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from integrity.benchmark.fields import Fields
from integrity.benchmark.options import with_options_apart
from integrity.errors import InputError
from integrity.findings.results import Checked, Place, Status
from integrity.formatting import count
from integrity.workflows.check.dataset.checks.file_hashes import checksums
from integrity.workflows.check.dataset.checks.structure import split_counts
from integrity.workflows.check.dataset.contents import Repository, Row
from integrity.workflows.check.dataset.suite import check_repository, read_repository
from integrity.workflows.release.card import lacking_sections
from integrity.workflows.release.other_files import CARD, CHECKSUMS, CROISSANT
from integrity.workflows.release.part import Part
from integrity.workflows.release.plan import Plan
from integrity.workflows.release.result import Left, Shuffled


def read_written(part: Part, folder: Path, asked: Fields) -> Repository:
    """Read the folder as any data set, and refuse it unless each file has as many records as were meant for it."""
    written = read_repository(folder, asked)
    found = {row.position for dataset in written.datasets for row in dataset.rows}
    meant = {(name, number) for name, numbers in part.selection.items() for number in range(len(numbers))}
    if found != meant:
        name, _ = min(found ^ meant)
        raise InputError(
            f"{part.plan.repository.folder / name}: its copy does not read back with the same items, so nothing was "
            "released. Give the file a header, or save it as JSON Lines."
        )
    return written


def misread_files(written: Repository, part: Part) -> Iterator[str]:
    """Warn where a reader that guesses the columns' roles would take the copy's items for others than the input's."""

    def content_of(row: Row) -> tuple[object, ...]:
        item = with_options_apart(row.item)
        return item.answer, sorted(item.choices), row.fields.question

    misread = []
    for row in (row for dataset in written.datasets for row in dataset.rows):
        originals = part.plan.files[row.file].rows[part.selection[row.file][row.number]]
        if content_of(row) not in map(content_of, originals):
            misread.append(row.file)
    for name, items in Counter(misread).items():
        yield (
            f"The copy of {name} is right, but {count(items, 'item')} of it would be read in another way, since roles "
            "and keys are guessed from the rows. Name the columns under [fields] in integrity.toml."
        )


def faults_of_private(part: Part, folder: Path, asked: Fields) -> tuple[Left, ...]:
    """Check the held-back items too. What is asked of a published folder does not concern them."""
    try:
        checked = check_repository(read_written(part, folder, asked))
    except InputError:  # A file of very few records may not show which column is which. Its copy was read back.
        return ()
    return tuple(each for each in left_for_a_person(checked, part) if each.status is Status.FAIL and each.places)


def left_for_a_person(checked: Checked, part: Part) -> tuple[Left, ...]:
    """List the findings that no waiver covers, with the failures first."""

    def in_source(place: Place) -> Place:
        if place.row is None or place.file not in part.selection:
            return place
        return Place(place.file, part.selection[place.file][place.row], place.id)

    left = [
        Left(
            check=check.id,
            status=Status.FAIL if part.plan.repository.config.strict else finding.status,
            detail=finding.detail,
            remedy=check.remedy,
            key=finding.key,
            places=finding.places,
            source_places=tuple(map(in_source, finding.places)),
        )
        for check in checked.checks
        for finding in check.findings
        if finding.status.is_problem and not (check.waived or finding.waived)
    ]
    return tuple(sorted(left, key=lambda each: each.status is not Status.FAIL))


def shuffle_of(plan: Plan) -> Shuffled | None:
    if plan.orders is None:
        return None
    reasons = Counter(plan.options.left.values())
    return Shuffled(plan.orders, len(plan.options.changes), dict(reasons.most_common()))


def changes_to(part: Part) -> Iterator[str]:
    """Word what was added to the records and written beside them."""
    column = part.canary.column
    if marked := sum(column in entry.changes for entries in part.entries.values() for entry in entries):
        yield f"Added a canary to {count(marked, 'record')}, in the column {column!r}."
    for name, file in part.plan.files.items():
        if name not in part.selection:
            yield f"Left {name} out, since none of its records remains."
        elif not file.is_rewritable:
            yield f"Copied {name} unmended, since {file.why_fixed}."
    yield f"Wrote {CHECKSUMS}, {CROISSANT}, and the files, counts and date in {CARD}."
    if headings := [section.heading for section in lacking_sections(part)]:
        yield f"Added sections to {CARD} for the authors to fill: {', '.join(headings)}."


def overwritten_claims(repository: Repository) -> Iterator[str]:
    """Warn of each stated hash or count that the input fails, since new ones would hide a damaged download."""
    for check in (checksums(repository), *map(split_counts, repository.datasets)):
        for finding in check.findings:
            yield f"In the input, {finding.detail}. The release states what is there now: make sure that it is whole."
