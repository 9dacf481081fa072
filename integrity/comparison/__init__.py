"""Scores joined into pairs, slices and effects: what compare, check and sample share.

From logs to a table: `scales` and `items` line the systems up, `slices` and `columns` say which items belong together,
and `paired_scores` holds the outcome. From the table to `results`: `describe`, `pairs`, `rankings`, `effects`,
`to_report` and `twins` each answer one question, and `finer` asks some again of finer slices. `contrast` sets a system
beside its references.
"""
