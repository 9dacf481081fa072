"""The matcher as an object that a pipeline can hold, with no corpus and no audit."""

from integrity.workflows.scanner.api import Scanner

__all__ = ["Scanner"]
