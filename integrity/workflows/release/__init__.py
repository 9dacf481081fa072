"""`release` writes a mended copy of a data set, with its card, canary, checksums and Croissant file."""

from integrity.workflows.release.api import release
from integrity.workflows.release.result import Released

__all__ = ["Released", "release"]
