"""Finds benchmark items in text: arrays and strings in, matches out. The method is in docs/method.md."""
