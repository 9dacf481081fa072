"""Finds texts that are alike without being copies.

`near_duplicates` groups the records of a data set. `meaning` finds passages that restate an item, in any language.
`shortlist` and `rewordings` are the two steps of the simpler search that `--similarity` chooses.
"""
