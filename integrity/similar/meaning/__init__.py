"""Finds passages that pose an item's problem in other words, another language or other code.

The steps, in order:

- `views`: the texts in which an item may appear. `passages`: the spans of a document that may hold one.
- `terms`: the tokens and `numbers` of a text. `lexicon`: which tokens of any language stand for the items' tokens.
- `shortlist`, with its kernel in `overlaps`: each item's few best passages. It reads the corpus, and runs no model.
- `evidence`, `cosines` and `alignments`: what the texts and the model say of each pair. `odds`: how that is weighed.
- `changes`: whether a find is reworded, translated or rewritten.
"""
