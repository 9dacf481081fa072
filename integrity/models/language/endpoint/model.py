"""Finds out what an endpoint can do, and asks it for scores and continuations, many at a time."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple, TypeVar

from integrity.errors import InputError
from integrity.models.language.endpoint.connection import Connection, RejectedError
from integrity.models.language.endpoint.replies import Echo, NoScoresError, Reply, continuation_in, echo_in
from integrity.models.language.interface import TokenScores

logger = logging.getLogger(__name__)

_Answer = TypeVar("_Answer")

_CONCURRENT_REQUESTS = 16
_REASONING_TOKENS = 4096  # A reasoning model's thoughts count against the limit on its answer.
_MOST_TOKENS_IN_SMALL_CONTEXT = 64  # A longer continuation gives way before the prompt does.
_SHORTEST_CUT_CHARACTERS = 64  # A text that is called too long at this length is rejected for another reason.
_TOO_LONG = re.compile(r"context.(length|size|window)|maximum (model|context) length|too long|too many tokens", re.I)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged|invalid_prompt", re.I)
_INSTRUCTION = (
    "This is the beginning of a text. Continue it word for word as the original goes on. Reply with the continuation "
    "alone, without repeating the beginning, and do not answer or comment on it.\n\n"
)

# The first requests hold only these texts, so a wrong address learns nothing of the benchmark.
_OPENING = "The ferry leaves the north pier at six in the morning"
_SAMPLE = f"{_OPENING} and it comes back to the harbour before the tide turns"
_SCRAMBLED_SAMPLE = f"{_OPENING} dna ti semoc kcab ot eht ruobrah erofeb eht edit snrut"
_SAMPLE_CONTINUATION_TOKENS = 8
_COMPARED_OPENING_TOKENS = 8
_REPEAT_TOLERANCE = 0.5  # for a token's log-probability, which varies with the batch on a server that runs in 16 bits


class _Route(NamedTuple):
    """One way of asking for a continuation."""

    is_chat: bool
    limit_name: str = "max_tokens"
    is_reasoning: bool = False  # Such a model takes no temperature.


_ROUTES_BY_PREFERENCE = (
    _Route(is_chat=False),
    _Route(is_chat=True),
    _Route(is_chat=True, limit_name="max_completion_tokens"),
    _Route(is_chat=True, limit_name="max_completion_tokens", is_reasoning=True),
)


class EndpointModel:
    """A model that a server runs, under the name that the server knows it by. It is a `LanguageModel`."""

    warnings: tuple[str, ...] = ()

    def __init__(self, name: str, url: str) -> None:
        self.name = name
        self._connection = Connection(url)
        self.address = self._connection.address
        self.place = f"at {self.address}"
        with_key = f", with the key in {self._connection.key_variable}" if self._connection.key_variable else ""
        logger.warning(
            "The benchmark's text is sent to %s%s. Whoever runs that server can keep it and train on it.",
            self.address,
            with_key,
        )
        self._route, greeting = self._first_route_that_works()
        # A server may be started again with other weights under the same name, which its answers then give away.
        traits: list[object] = [greeting.model, greeting.choices[0].text]
        try:
            traits.append(round(self._score_of_checked_sample(), 2))
            self.can_score = True
        except (NoScoresError, RejectedError) as error:
            self.can_score = False
            reason = error.reason if isinstance(error, RejectedError) else error
            logger.warning("%s cannot score a given text, since %s. Only recitation applies.", self.address, reason)
        self.identity = f"endpoint {self.address} {name} {tuple(self._route)} {traits}"
        self.weights = self.identity

    def score(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[int, list[float]]]:
        places = [(position, member) for position, group in enumerate(groups) for member in range(len(group))]
        totals: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for number, scores in _concurrently(self._token_scores, [text for group in groups for text in group]):
            position, member = places[number]
            totals[position][member] = math.fsum(scores)
            if len(totals[position]) == len(groups[position]):
                yield position, [total for _, total in sorted(totals.pop(position).items())]

    def describe(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenScores]]:
        for position, scores in _concurrently(self._token_scores, texts):
            yield position, TokenScores(scores)

    def generate(self, prompts: Sequence[str], most_tokens: int) -> Iterator[tuple[int, str | None]]:
        return _concurrently(lambda prompt: self._continuation(prompt, most_tokens), prompts)

    def _first_route_that_works(self) -> tuple[_Route, Reply]:
        reasons = []
        for route in _ROUTES_BY_PREFERENCE:
            try:
                return route, self._ask_to_continue(route, _OPENING, _SAMPLE_CONTINUATION_TOKENS)
            except RejectedError as error:
                reasons.append(error.reason)
        raise InputError(
            f"{self._connection.subject}: neither completes text nor chats as {self.name}: "
            f"{'; '.join(dict.fromkeys(reasons))}. "
            "Check the address, which tends to end in /v1, and give --model the name that the server knows."
        )

    def _score_of_checked_sample(self) -> float:
        """Score a sample, and raise `NoScoresError` unless the numbers behave as log-probabilities of it would."""
        if self._route.is_chat:
            raise NoScoresError("it only chats")
        natural, scrambled = self._echo(_SAMPLE), self._echo(_SCRAMBLED_SAMPLE)
        if len(set(natural.log_probabilities)) < 2:
            raise NoScoresError("it gives every token the same score")
        openings = (echo.log_probabilities[:_COMPARED_OPENING_TOKENS] for echo in (natural, scrambled))
        if any(abs(one - other) > _REPEAT_TOLERANCE for one, other in zip(*openings, strict=False)):
            raise NoScoresError("its scores of the same words change from one request to the next")
        total = math.fsum(natural.log_probabilities)
        # A tokenizer that knows none of the words makes the same tokens of both.
        if natural.tokens != scrambled.tokens and total <= math.fsum(scrambled.log_probabilities):
            raise NoScoresError("it scores a sentence no higher than the same letters scrambled")
        return total

    def _echo(self, text: str) -> Echo:
        # Not every server takes a list of prompts, or a limit of no tokens.
        request = {"model": self.name, "prompt": text, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
        return echo_in(self._connection.post("completions", request), text)

    def _token_scores(self, text: str) -> list[float]:
        """Score a text. One that exceeds the server's context is scored in halves, each on its own."""
        if not text:
            return []
        try:
            return self._echo(text).log_probabilities
        except NoScoresError as error:
            raise InputError(
                f"{self._connection.subject}: scored a sample, but now {error}. Check the server's limit on a "
                "prompt's length and turn its prefix cache off, or give --test recitation."
            ) from None
        except RejectedError as error:
            if not _is_too_long(text, error):
                raise
        return [score for half in _halves(text) for score in self._token_scores(half)]

    def _continuation(self, prompt: str, most_tokens: int) -> str | None:
        try:
            return continuation_in(self._ask_to_continue(self._route, prompt, most_tokens), prompt)
        except RejectedError as error:
            if _FILTERED.search(error.reason):
                return None
            if most_tokens > _MOST_TOKENS_IN_SMALL_CONTEXT and _TOO_LONG.search(error.reason):
                return self._continuation(prompt, most_tokens // 2)
            if not _is_too_long(prompt, error):
                raise
        return self._continuation(_halves(prompt)[1], most_tokens)

    def _ask_to_continue(self, route: _Route, prompt: str, most_tokens: int) -> Reply:
        request: dict[str, Any] = {"model": self.name}
        if route.is_reasoning:
            request[route.limit_name] = most_tokens + _REASONING_TOKENS
        else:
            request |= {route.limit_name: most_tokens, "temperature": 0}
        if route.is_chat:
            messages = [{"role": "user", "content": _INSTRUCTION + prompt}]
            return self._connection.post("chat/completions", request | {"messages": messages})
        return self._connection.post("completions", request | {"prompt": prompt})


def _is_too_long(text: str, error: RejectedError) -> bool:
    """Servers share no code for this error, so it is known by its words."""
    return len(text) > _SHORTEST_CUT_CHARACTERS and _TOO_LONG.search(error.reason) is not None


def _halves(text: str) -> tuple[str, str]:
    """Cut a text near its middle, before a space if there is one."""
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle)
    cut = space if space > 0 else middle
    return text[:cut], text[cut:]


def _concurrently(ask: Callable[[str], _Answer], texts: Sequence[str]) -> Iterator[tuple[int, _Answer]]:
    """Yield each text's position with its answer, as they arrive.

    Unlike an executor, this pool does not wait for its threads, so Ctrl-C works while they wait out a rate limit.
    """
    with ThreadPool(_CONCURRENT_REQUESTS) as pool:
        yield from pool.imap_unordered(lambda position: (position, ask(texts[position])), range(len(texts)))
