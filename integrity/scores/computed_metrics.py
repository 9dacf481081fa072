"""The names of the metrics that are computed from outputs. They stand apart so that naming them loads no statistics."""

TEXT_METRICS = ("bleu", "chrf", "sentence-chrf")
LABEL_METRICS = ("f1", "macro-f1", "accuracy")
