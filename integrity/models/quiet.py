"""Keeps transformers from writing to the terminal."""

import contextlib
import sys
from collections.abc import Iterator

import transformers


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hide the library's advice to programmers, and its progress bars unless someone is watching a download."""
    settings = transformers.utils.logging
    verbosity = settings.get_verbosity()
    hides_bars = settings.is_progress_bar_enabled() and not sys.stderr.isatty()
    settings.set_verbosity_error()
    if hides_bars:
        settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if hides_bars:
            settings.enable_progress_bar()
