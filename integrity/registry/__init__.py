"""Dates of models, benchmarks and corpora, as data, and what follows from them."""
