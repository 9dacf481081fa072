"""A reviewer's decisions, which outlast any one scan. docs/reviews.md describes them.

- `decision` is one of them, and merges lists of them. `file` reads and writes the file that users keep in git.
- `making` gives a decision the keys of an audit, and `ruling` applies decisions to an audit's matches.
"""
