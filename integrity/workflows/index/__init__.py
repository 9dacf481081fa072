"""Builds the saved index of a corpus, and extends it."""
