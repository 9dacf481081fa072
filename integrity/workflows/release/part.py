"""One folder of a release, the public or the private one, and the views of it that its card and its files share."""

import functools
from dataclasses import dataclass
from typing import Any

from integrity.workflows.check.dataset.contents import Dataset
from integrity.workflows.release.canary import Canary
from integrity.workflows.release.plan import Plan, Selection
from integrity.workflows.release.stored import Entry


@dataclass(frozen=True)
class Part:
    """The records and other files of one folder."""

    plan: Plan
    selection: Selection
    copied: list[str]
    """The files that are copied as they are."""
    canary: Canary
    is_private: bool

    @functools.cached_property
    def entries(self) -> dict[str, list[Entry]]:
        """What is written to each file."""
        entries = {}
        for name, numbers in self.selection.items():
            file = self.plan.files[name]
            entries[name] = [
                Entry(
                    file.stored_rows[number],
                    self.plan.options.changes.get((name, number), {}) | self.canary.changes_to(file, number),
                )
                for number in numbers
            ]
        return entries

    @functools.cached_property
    def subsets(self) -> dict[str, dict[str, int]]:
        """The number of records in each split of each configuration that has any."""
        counts = {
            dataset.subset: {
                split: sum(len(self.selection[name]) for name in names)
                for split, names in self.files_of(dataset).items()
            }
            for dataset in self.plan.repository.datasets
        }
        return {subset: splits for subset, splits in counts.items() if splits}

    @property
    def record_count(self) -> int:
        return sum(map(len, self.selection.values()))

    @property
    def has_canary(self) -> bool:
        files = self.plan.files
        return any(self.gains_canary(name) or files[name].parsed.canaries for name in self.selection)

    def gains_canary(self, name: str) -> bool:
        return any(self.canary.column in entry.changes for entry in self.entries[name])

    def files_of(self, dataset: Dataset) -> dict[str, list[str]]:
        """Return the names of a configuration's files that are in this folder, by their split."""
        folder = self.plan.repository.folder
        names = {
            split: [name for path in paths if (name := path.relative_to(folder).as_posix()) in self.selection]
            for split, paths in dataset.files.items()
        }
        return {split: present for split, present in names.items() if present}

    def records_of(self, name: str) -> list[Any]:
        """Return a file's records as they are written."""
        return list(map(self.plan.files[name].stored.changed, self.entries[name]))
