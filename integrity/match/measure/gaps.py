"""What it costs an alignment to pass over a document's tokens."""

from integrity.match import policy
from integrity.native.jit import Record, hot
from integrity.text.tokens import MARKUP, SENTENCE, SYMBOL


@hot
def insertion_cost(token: Record) -> int:
    if token.flags & MARKUP:
        return 0
    return policy.INSERTED_SYMBOL_COST if token.kind == SYMBOL else min(policy.INSERTED_WORD_COST, int(token.weight))


@hot
def jump_cost(next_token: Record) -> int:
    """The cost of going on elsewhere in the document, before this token of the item."""
    return policy.SENTENCE_JUMP_COST if next_token.flags & SENTENCE else policy.JUMP_COST
