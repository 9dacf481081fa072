"""Finds a benchmark's items in training corpora, and tests whether a result survives them.

`__all__` is the whole public API. Each command of the command line is one of its functions.
"""

import importlib
from typing import TYPE_CHECKING, Any

from integrity.errors import InputError
from integrity.version import VERSION as __version__  # noqa: F401, N811

if TYPE_CHECKING:
    from integrity.audit.folder import Audit, open_audit
    from integrity.workflows.agreement import Agreement, agreement
    from integrity.workflows.check import Checked, check
    from integrity.workflows.clean import Cleaned, clean
    from integrity.workflows.compare import Analysis, compare
    from integrity.workflows.cutoff import Cutoff, cutoff
    from integrity.workflows.demo import demo
    from integrity.workflows.diff import Diff, diff
    from integrity.workflows.index import Indexed, index
    from integrity.workflows.perturb import Perturbed, perturb
    from integrity.workflows.probe import Probed, probe
    from integrity.workflows.registry import registry_entries
    from integrity.workflows.release import Released, release
    from integrity.workflows.report import report
    from integrity.workflows.review import review
    from integrity.workflows.sample import Sampled, sample
    from integrity.workflows.scan import scan
    from integrity.workflows.scanner import Scanner

__all__ = [
    "Agreement",
    "Analysis",
    "Audit",
    "Checked",
    "Cleaned",
    "Cutoff",
    "Diff",
    "Indexed",
    "InputError",
    "Perturbed",
    "Probed",
    "Released",
    "Sampled",
    "Scanner",
    "agreement",
    "check",
    "clean",
    "compare",
    "cutoff",
    "demo",
    "diff",
    "index",
    "open_audit",
    "perturb",
    "probe",
    "registry_entries",
    "release",
    "report",
    "review",
    "sample",
    "scan",
]

# Each name is imported at its first use, so that `integrity --help` loads nothing heavy.
_NAMES_BY_MODULE = {
    "audit.folder": ("Audit", "open_audit"),
    "workflows.agreement": ("Agreement", "agreement"),
    "workflows.check": ("Checked", "check"),
    "workflows.clean": ("Cleaned", "clean"),
    "workflows.compare": ("Analysis", "compare"),
    "workflows.cutoff": ("Cutoff", "cutoff"),
    "workflows.demo": ("demo",),
    "workflows.diff": ("Diff", "diff"),
    "workflows.index": ("Indexed", "index"),
    "workflows.perturb": ("Perturbed", "perturb"),
    "workflows.probe": ("Probed", "probe"),
    "workflows.registry": ("registry_entries",),
    "workflows.release": ("Released", "release"),
    "workflows.report": ("report",),
    "workflows.review": ("review",),
    "workflows.sample": ("Sampled", "sample"),
    "workflows.scan": ("scan",),
    "workflows.scanner": ("Scanner",),
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(importlib.import_module(f"integrity.{module}"), name)
    raise AttributeError(f"module 'integrity' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
