"""Chooses one of the several metrics, filters or splits that a file holds."""

import re
from collections.abc import Sequence
from typing import Literal

from integrity.errors import InputError
from integrity.records.names import name_key

USUAL_METRICS = (
    "score", "exactmatch", "acc", "accuracy", "iscorrect", "correct", "pass1", "passat1", "passed", "pass", "success",
    "em", "accnorm", "f1", "f1score", "quasiexactmatch", "extractivematch", "promptlevelstrictacc", "mathverify",
    "reward", "value", "result",
)  # fmt: skip
"""The names that a file's main metric tends to have, as `name_key` spells them. The likeliest comes first."""

PASS_AT_K = re.compile(r"(?:(?P<metric>.+):)?pass(?:@|_at_)(?P<k>[1-9]\d{0,8})", re.IGNORECASE)
"""How pass@k is asked for: `pass@10`, or `base:pass@10` to name the metric that says whether a sample passes."""

_MAX_ALTERNATIVES_LISTED = 12


def choose(
    flag: Literal["metric", "filter"],
    names: Sequence[str],
    *,
    asked: str | None,
    preferred: Sequence[str] = (),
    source: str,
    notes: list[str],
) -> str:
    """Return the name that the user asked for, or else the first preferred one that is there, or else the first.

    `preferred` is spelt as `name_key` spells names. A choice that the user did not make is added to `notes`, with the
    flag that makes another.
    """
    if not names:
        raise InputError(
            f"{source}: holds no per-item scores, so there is nothing to compare. Score the run, and give that log."
        )
    by_key = {name_key(name): name for name in reversed(names)}
    if asked is not None:
        if asked in names:
            return asked
        if name_key(asked) in by_key:
            return by_key[name_key(asked)]
        if flag == "metric" and (pass_at_k := PASS_AT_K.fullmatch(asked)):
            # It is computed from the samples of another metric, once the file has been read.
            return choose(flag, names, asked=pass_at_k["metric"], preferred=preferred, source=source, notes=notes)
        raise InputError(f"{source}: has no {flag} {asked!r}. Choose among {', '.join(names)} with --{flag}.")
    chosen = next((by_key[name] for name in preferred if name in by_key), names[0])
    alternatives = [name for name in names if name != chosen][:_MAX_ALTERNATIVES_LISTED]
    if alternatives:
        notes.append(f"took the {flag} {chosen}; --{flag} chooses another ({', '.join(alternatives)})")
    return chosen
