"""The audit folder: a scan's measurements on disk, and the verdicts that follow from them. See docs/audit.md.

- `folder` has `Audit`, the result that callers get, and `notebook` its view in Jupyter.
- `layout` names the folder's files. `manifest` is audit.json, `tables` the Parquet files and `subsets` the clean items.
- `changes` compares two audits, for `diff` and `scan --baseline`.
- `migration` lets an audit of format 1 be read as one of today's format.
- `verdicts`, `parts` and `shards` have the statuses. `tally` turns matches into one verdict for each item.
- `leaks` says which matches `clean` removes, and `sources` counts their documents, by source and benchmark.
- `review` applies a user's threshold and `decisions`, which `decision_keys` ties to content. `match_verdicts` says what
  a match then counts as, and `gate` judges the totals for `--fail-above`.
"""
