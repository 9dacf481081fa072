"""Finds entries by their names as people type them. A near miss is suggested, but never taken."""

import difflib
import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from integrity.registry.entries import Entry

EntryT = TypeVar("EntryT", bound=Entry)

# Harnesses and routers put these before a model's id.
_PROVIDER_PREFIX = re.compile(
    r"(hf|huggingface|vllm|together|openrouter|azure|azureai|bedrock|vertex|litellm|models|openai|anthropic|google"
    r"|mistral|mistralai|deepseek|cohere|xai|x-ai|https://huggingface\.co)[/:]",
    re.IGNORECASE,
)
# After a benchmark's name, one of these words makes it another benchmark: mmlu_pro is no subtask of mmlu.
_VERSION_WORD = re.compile(r"v?\d+(\.\d+)?|plus|pro|hard|verified|new|cf|live")
# These benchmarks are named with ordinary words, with which unrelated names begin too (arc_agi, math_arena). So only
# the words listed here begin one of their subtasks.
_SUBTASK_WORDS = {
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
_MOST_SUGGESTIONS = 5
_NEAR_SPELLINGS_TRIED = 8  # This is more than are suggested, since several spellings may lead to one entry.


def registry_key(name: str) -> str:
    """Reduce a name to the form in which names are compared.

    Case is ignored, and separators count only between digits: claude-3.5 is claude-3-5, but is not claude-35.
    """
    hyphenated = re.sub(r"[\W_]+", "-", name.strip().casefold().replace("+", "plus"))
    return re.sub(r"(?<!\d)-|-(?!\d)", "", hyphenated)


def _without_owner(name: str) -> str:
    """Drop the owner from a Hugging Face id such as meta-llama/Llama-2-7b-hf."""
    return name.rpartition("/")[2]


class Names(Generic[EntryT]):
    """The entries of one kind, with the ways to find one by name."""

    def __init__(self, entries: Iterable[EntryT]) -> None:
        self.entries = {entry.id: entry for entry in entries}

    @functools.cached_property
    def _id_by_key(self) -> dict[str, str]:
        aliases = [(alias, entry.id) for entry in self.entries.values() for alias in entry.aliases]
        ids_by_short_name: dict[str, set[str]] = defaultdict(set)
        for alias, entry_id in aliases:
            ids_by_short_name[registry_key(_without_owner(alias))].add(entry_id)
        # Later lines win: an id over an alias, and an alias over an alias without its owner.
        id_by_key = {short_name: ids.pop() for short_name, ids in ids_by_short_name.items() if len(ids) == 1}
        id_by_key |= {registry_key(alias): entry_id for alias, entry_id in aliases}
        return id_by_key | {registry_key(entry_id): entry_id for entry_id in self.entries}

    def exact(self, name: str) -> EntryT | None:
        """Find an entry by its id or one of its aliases."""
        return self.entries.get(self._id_by_key.get(registry_key(name), ""))

    def served(self, name: str) -> EntryT | None:
        """Find a model by its name, which may stand behind providers' prefixes, as in openrouter/openai/gpt-4o."""
        if entry := self.exact(name):
            return entry
        prefix = _PROVIDER_PREFIX.match(name)
        return self.served(name[prefix.end() :]) if prefix else None

    def task(self, name: str) -> EntryT | None:
        """Find a benchmark by its name, or by the name of one of its subtasks, such as mmlu_anatomy."""
        words = re.split(r"[_:]", name.strip().removeprefix("inspect_evals/"))
        for length in range(len(words), 0, -1):
            if benchmark := self.exact("_".join(words[:length])):
                further_words = [word.lower() for word in words[length:]]
                return None if _is_another_benchmark(benchmark.id, further_words) else benchmark
        return None

    def suggestions(self, name: str) -> list[str]:
        """List the ids of a few entries whose names are like this one, or contain it."""
        wanted = registry_key(_without_owner(name))
        near_keys = difflib.get_close_matches(wanted, self._id_by_key, n=_NEAR_SPELLINGS_TRIED)
        longer_keys = [known for known in self._id_by_key if wanted and wanted in known]
        ids = dict.fromkeys(self._id_by_key[known] for known in near_keys + longer_keys)
        return list(ids)[:_MOST_SUGGESTIONS]


def _is_another_benchmark(benchmark_id: str, further_words: list[str]) -> bool:
    """Say whether the words that follow a benchmark's name make it the name of something else than a subtask."""
    if any(_VERSION_WORD.fullmatch(word) for word in further_words):
        return True
    if further_words and benchmark_id in _SUBTASK_WORDS:
        return further_words[0] not in _SUBTASK_WORDS[benchmark_id]
    return False
