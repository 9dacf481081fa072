"""Imports what the end of a scan needs while the scan waits for its workers, or for an index on the disk.

The imports were measured at 0.1 s together, and at 0.3 s where pandas is installed. Wherever a core is free, that much
comes off the wall time of every scan. No processor time is saved, and nothing depends on it.
"""

import importlib
import importlib.util
import sys

# One is imported at a time, so that a worker never waits long for its next task.
_MODULES = ("integrity.audit.tables", "integrity.reporting.page", "integrity.workflows.scan.finish")


def preload_next() -> bool:
    """Import one more of the modules. Return False if there was none left to import."""
    for name in _MODULES:
        if name not in sys.modules and importlib.util.find_spec(name):
            importlib.import_module(name)
            return True
    return False
