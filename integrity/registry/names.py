"""Names as people type them. A near miss is suggested, never taken."""

import difflib
import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from integrity.registry.entries import Entry

E = TypeVar("E", bound=Entry)
# What harnesses and routers put before a model's own id.
_PROVIDERS = re.compile(
    r"(hf|huggingface|vllm|together|openrouter|azure|azureai|bedrock|vertex|litellm|models|openai|anthropic|google"
    r"|mistral|mistralai|deepseek|cohere|xai|x-ai|https://huggingface\.co)[/:]",
    re.IGNORECASE,
)
_VERSION = re.compile(r"v?\d+(\.\d+)?|plus|pro|hard|verified|new|cf|live")
# These names are ordinary words, with which unrelated benchmarks' names begin too.
_SUBTASKS = {
    "arc": ("easy", "challenge"),
    "math": (
        "algebra",
        "counting",
        "geometry",
        "intermediate",
        "num",
        "number",
        "prealgebra",
        "precalc",
        "precalculus",
    ),
    "race": ("high", "middle"),
}


def key(name: str) -> str:
    """Separators count only between digits: claude-3.5 is claude-3-5, and not claude-35."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[\W_]+", "-", name.strip().casefold().replace("+", "plus")))


class Names(Generic[E]):
    def __init__(self, entries: Iterable[E]) -> None:
        self.entries = {entry.id: entry for entry in entries}
        bare: dict[str, set[str]] = {}
        for entry in self.entries.values():
            for alias in entry.aliases:
                bare.setdefault(key(alias.rpartition("/")[2]), set()).add(entry.id)
        self._ids = {name: ids.pop() for name, ids in bare.items() if len(ids) == 1}  # a Hub id without its owner
        self._ids |= {key(alias): entry.id for entry in self.entries.values() for alias in entry.aliases}
        self._ids |= {key(id_): id_ for id_ in self.entries}

    def exact(self, name: str) -> E | None:
        return self.entries.get(self._ids.get(key(name), ""))

    def served(self, name: str) -> E | None:
        """Also behind a provider's prefix, as in openrouter/openai/gpt-4o."""
        while not (found := self.exact(name)) and (prefix := _PROVIDERS.match(name)):
            name = name[prefix.end() :]
        return found

    def task(self, name: str) -> E | None:
        """Also as the longest start of a subtask's name, such as mmlu_anatomy. A version is another benchmark."""
        parts = re.split(r"[_:]", name.strip().removeprefix("inspect_evals/"))
        for count in range(len(parts), 0, -1):
            if found := self.exact("_".join(parts[:count])):
                rest = [part.lower() for part in parts[count:]]
                listed = _SUBTASKS.get(found.id)
                return (
                    None if any(map(_VERSION.fullmatch, rest)) or (rest and listed and rest[0] not in listed) else found
                )
        return None

    def suggestions(self, name: str) -> list[str]:
        wanted = key(name.rpartition("/")[2])
        close = difflib.get_close_matches(wanted, self._ids, 8, 0.6) + [
            known for known in self._ids if wanted and wanted in known
        ]
        return list(dict.fromkeys(self._ids[known] for known in close))[:5]
