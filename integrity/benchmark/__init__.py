"""Benchmarks as published, read into items."""
