"""Asks a model itself whether it has seen a benchmark.

`api` loads what the user named, and `examine` runs the tests and corrects for their number. Each test is a module whose
`prepare` gives a `Trial`: `option_order`, `item_order`, `recitation` and `held_out`. The guards that need no model are
in `option_patterns`, `file_order` and `likeness`.
"""

from integrity.audit.probed import Probed
from integrity.workflows.probe.api import probe

__all__ = ["Probed", "probe"]
