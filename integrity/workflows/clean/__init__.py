"""Writes a corpus again without its contaminated documents."""
