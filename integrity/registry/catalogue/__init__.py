"""Benchmarks by name: where each is on the Hugging Face Hub, and how its items are read. See docs/catalogue.md.

`entries` holds the facts and finds them by name, `hub` fetches files, `layout` says which, and `load` reads them.
"""
