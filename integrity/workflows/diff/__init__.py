"""Lists the leaks that are new in an audit since an earlier one, and those that are gone."""

from integrity.workflows.diff.api import diff
from integrity.workflows.diff.result import Diff

__all__ = ["Diff", "diff"]
