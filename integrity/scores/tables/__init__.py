"""Reads score tables, which people lay out in many ways.

`layout` decides which columns hold scores and whose they are, `items` which item each row is about, and
`output_columns` handles the columns that hold what a system wrote. `plainness` refuses what is no table of items, and
`read` puts these together.
"""
