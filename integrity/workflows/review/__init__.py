"""Records a person's changes to an audit's verdicts."""

from integrity.workflows.review.api import item_ids, review

__all__ = ["item_ids", "review"]
