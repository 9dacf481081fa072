"""Keeps a scan's own process small. Its workers start as copies of it, so they gain as much."""

import ctypes
import sys

from integrity.workflows.scan import cache_entries


def give_back_memory() -> None:
    """Return to the system what the last step has used: the pages of mapped entries, and what the C library keeps."""
    cache_entries.release_pages()
    malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    if malloc_trim:
        malloc_trim(0)
