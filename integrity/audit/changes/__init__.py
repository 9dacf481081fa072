"""What is new in an audit since an earlier one, for `diff` and for `scan --baseline`. See docs/diff.md.

- `snapshot` reduces an audit to hashes of its items and of their documents, in which no path or row has a part.
- `pairing` finds each item of one snapshot in the other, and `comparison` sorts the pairs into new, gone and so on.
- `caveats` says where two scans differ in more than their corpus.
- `baseline` keeps the snapshot of a scan's baseline in its audit, and marks the leaks that are new.
"""
