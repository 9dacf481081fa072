"""Checks whether a data set is fit to release.

`layout` finds the files, and `reading` makes a `contents.Repository` of them, with a `Dataset` for each configuration.
`checks/` has one function for each check, and `suite` lists and runs them. `removable` says what `release` may drop.
"""
