"""Reads what any harness's log says about its own run: its settings and its totals."""

import math
import re
from typing import Any

from integrity.scores.system import StatedFigure, System

_HOSTED_PROVIDER = re.compile(
    r"(openai|anthropic|google|vertex|azure|bedrock|mistral|grok|xai|groq|together|openrouter|deepseek|cohere|litellm)"
    r"(ai)?([-_/]|$)"
)


def is_hosted(name: str) -> bool:
    """Say whether a harness's backend, or the provider before a model's name, is that of a hosted API."""
    return bool(_HOSTED_PROVIDER.match(name))


def stated_fields(value: Any) -> dict[str, Any]:
    """Return the fields of a JSON object that are not null. Anything else has none, so that calls can be nested."""
    if not isinstance(value, dict):
        return {}
    return {key: field for key, field in value.items() if field is not None}


def day_of(timestamp: object) -> str:
    """Return the day with which an ISO timestamp begins."""
    return str(timestamp)[: len("YYYY-MM-DD")]


def record_totals(system: System, *, samples: int, declared_samples: Any = None, stated_mean: Any = None) -> None:
    """Keep the score that a log states, on the scale of its rows, and warn if the log is only an excerpt."""
    if isinstance(declared_samples, int | float) and samples < declared_samples:
        system.cut_short = True
        system.warnings.append(
            f"{system.source}: holds {samples:,} samples of the {int(declared_samples):,} that it declares."
        )
    if isinstance(stated_mean, int | float) and math.isfinite(stated_mean):
        system.stated.append(StatedFigure(float(stated_mean)))


def record_limit(system: System, flag: str) -> None:
    """Keep that the run had the harness's flag for taking only some items."""
    system.limited = True
    system.notes.append(f"the run had {flag}, so its score is not that of the whole benchmark")
