"""The reason for which an item is left as it is."""


class UnsafeError(Exception):
    """The item cannot be changed with certainty that its answer stays right."""
