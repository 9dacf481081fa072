"""Formats the scores of one analysis in one unit, wherever they are shown."""

import math
import re

from integrity.comparison.results import Analysis
from integrity.scores.computed_metrics import TEXT_METRICS

# These may happen to lie between 0 and 1, but are no share of anything.
_METRIC_THAT_IS_NO_SHARE = re.compile(
    r"(?<![a-z])(perplexity|ppl|bits|bpb|loss|nll|entropy|r?mse|mae|brier|latency|seconds|cost)(?![a-z])", re.IGNORECASE
)
_LARGEST_SCORE_WITH_THREE_DECIMALS = 2
_LARGEST_NUMBER_IN_FULL = 1e6  # An untrained model's perplexity can have dozens of digits.


class Scale:
    """Formats shares as percentages, with their differences in points, and other scores as they are."""

    def __init__(self, analysis: Analysis) -> None:
        scores = [scored.score for scored in analysis.scores if not math.isnan(scored.score)]
        may_be_share = analysis.metric not in TEXT_METRICS and not _METRIC_THAT_IS_NO_SHARE.search(analysis.metric)
        self.in_percent = may_be_share and all(0 <= score <= 1 for score in scores)
        self.level = f"{100 * (1 - analysis.settings.alpha):g}%"
        self.metric = f"{analysis.metric} in %" if self.in_percent else analysis.metric
        """The metric's name with its unit, for a table of bare numbers."""
        self._decimals = 3 if all(abs(score) < _LARGEST_SCORE_WITH_THREE_DECIMALS for score in scores) else 2

    def number(self, value: float, sign: str = "") -> str:
        """Format a score or a difference without its unit. A `sign` of "+" shows the sign of a positive one too."""
        if math.isnan(value):
            return "n/a"
        if self.in_percent:
            return f"{100 * value:{sign}z.1f}"
        if abs(value) >= _LARGEST_NUMBER_IN_FULL:
            return f"{value:{sign}.2e}".replace("inf", "∞")
        return f"{value:{sign}z.{self._decimals}f}"

    def score(self, value: float) -> str:
        """Format a score with its unit, as in "60.4%"."""
        return f"{self.number(value)}%" if self.in_percent and not math.isnan(value) else self.number(value)

    def points(self, value: float, sign: str = "") -> str:
        """Format a difference with its unit, as in "3.5 points"."""
        number = self.number(value, sign)
        return f"{number} points" if self.in_percent else number

    def span(self, low: float, high: float) -> str:
        """Format the ends of an interval, as in "1.2 to 5.8"."""
        return "n/a" if math.isnan(low) else f"{self.number(low)} to {self.number(high)}"

    def interval(self, low: float, high: float) -> str:
        """Format an interval with its level, as in "95% CI 1.2 to 5.8"."""
        return f"{self.level} CI {self.span(low, high)}"

    def with_span(self, value: float, low: float, high: float, sign: str = "") -> str:
        """Format a table's cell, as in "3.5 (1.2 to 5.8)"."""
        return f"{self.number(value, sign)} ({self.span(low, high)})"
