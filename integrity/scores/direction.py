"""Tells from a metric's name whether lower is better, for a file that does not say so."""

import re

# These abbreviations mean one thing wherever they stand in a name, as in `wer_clean`.
_ABBREVIATIONS = frozenset((
    "wer", "cer", "ter", "mae", "mse", "rmse", "mape", "ece", "nll", "ppl", "perplexity", "bpb", "bpc", "brier",
))  # fmt: skip
# These are ordinary words, and count only at the end: `squared_error` is an error, and `error_detection` is not.
_ENDINGS = re.compile(
    r"(^| )(?<!\bno )(?<!\bnot )(?<!\bwithout )"
    r"(loss|errors?|mistakes?|wrong|incorrect|distance|cross entropy|bits per (byte|char\w*)"
    r"|negative log likelihood|(err|fail|failure|hallucination|false positive|false negative) rate)$"
)
# These may follow the word that says what is measured, as in `WER (%)`, `error_rate` and `loss_mean`.
_QUALIFIERS = frozenset((
    "rate", "count", "mean", "avg", "pct", "percent", "norm", "normalized", "normalised", "test", "val", "dev",
))  # fmt: skip
# With one of these, a name is that of an error's opposite, as in `neg_mse`, `error_free` and `wer_reduction`.
_REVERSING_WORDS = frozenset((
    "neg", "minus", "inverse", "inv", "free", "reduction", "improvement", "acc", "accuracy", "win", "detect",
    "detected", "found", "finds", "fixed",
))  # fmt: skip
# A metric named after something unwanted may measure it, or how well the system avoids it.
_UNWANTED = re.compile(
    r"\b(toxic|halluc|harm(?!less|onic)|unsafe|bias|attack|jailbr|asr\b|refus|violat|fail|rank\b|latency|cost\b|regret"
    r"|err|distance|levenshtein)"
)


def is_lower_better(metric: str) -> bool:
    """Say whether a metric's name is that of an error or a loss."""
    words = _words_of(metric)
    if not _REVERSING_WORDS.isdisjoint(words) or re.match(r"1\s*-", metric):
        return False
    if not _ABBREVIATIONS.isdisjoint(words):
        return True
    while words and words[-1] in _QUALIFIERS and not _ENDINGS.search(" ".join(words)):
        words.pop()
    return bool(_ENDINGS.search(" ".join(words)))


def may_be_lower_better(metric: str) -> bool:
    """Say whether a metric is named after something unwanted, such as toxicity, which leaves its direction open."""
    words = _words_of(metric)
    return _REVERSING_WORDS.isdisjoint(words) and bool(_UNWANTED.search(" ".join(words)))


def _words_of(metric: str) -> list[str]:
    """Split a name at its signs and at the capitals of `editDistance`."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", metric).lower())
