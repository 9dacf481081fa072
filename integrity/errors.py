"""The error that every verb raises for input it cannot use."""

from corpora_adapters.errors import InputError

__all__ = ["InputError"]
