"""Statistics: arrays in, numbers out. docs/compare.md says which test answers which question."""
