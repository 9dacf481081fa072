"""Reads the scores and the continuations in an endpoint's replies."""

import re
from typing import Annotated, NamedTuple

import msgspec

_IMPOSSIBLE_SCORE = -9999.0  # vLLM and OpenAI write this where they have no score.
_ROUNDING_ERROR = 0.001  # A certain token's log-probability may lie this far above zero.
_MOST_CHARACTERS_PER_TOKEN = 16  # on average over a text, which is about four times what tokenizers reach on prose
_THOUGHTS = re.compile(r"\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)
_REFUSAL = re.compile(
    r"\s*(?:(?:i(?:'m| am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|unfortunately|as an ai[\w ]*)"
    r"[,.]? (?:but )?)?"
    r"i(?: can(?:'t|not| not)| won't| will not| (?:must|have to) decline|(?:'m| am) (?:not able|unable|not allowed))\b",
    re.IGNORECASE,
)


class _Logprobs(msgspec.Struct):
    tokens: list[str | None] | None = None
    token_logprobs: list[float | None] | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    text: str | None = None
    message: _Message | None = None
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Reply(msgspec.Struct):
    """The reply to a request for one completion, or for one chat completion."""

    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None
    prompt: list[_Choice] | str | None = None  # Together gives the echoed prompt's scores here.


class Echo(NamedTuple):
    """A text's tokens, and the log-probability of each but the first."""

    tokens: list[str]
    log_probabilities: list[float]


class NoScoresError(Exception):
    """A reply does not score the whole of the text that was sent."""


def echo_in(reply: Reply, text: str) -> Echo:
    """Take the scores of a text from the reply that echoes it, without that of the token which the model added."""
    prompts = reply.prompt if isinstance(reply.prompt, list) else []
    logprobs = (prompts or reply.choices)[0].logprobs or _Logprobs()
    tokens = [token or "" for token in logprobs.tokens or []]
    scores = logprobs.token_logprobs or []
    usage = reply.usage or _Usage()
    if tokens and not prompts:
        # `text_offset` cannot tell the prompt's end, since vLLM counts the spelling of a start token in it.
        ends_with_prompt = bool(tokens[-1]) and "".join(tokens) == text
        added = 0 if ends_with_prompt or usage.completion_tokens == 0 else 1
        tokens, scores = tokens[: len(tokens) - added], scores[: len(scores) - added]

    # A server may count a start token that it does not echo.
    fewest_tokens = usage.prompt_tokens - 1 if usage.prompt_tokens else len(text.split()) / 2
    is_cut_short = len(tokens) * _MOST_CHARACTERS_PER_TOKEN < len("".join(text.split())) and _lacks_an_end(tokens, text)
    if not tokens or len(tokens) != len(scores) or len(tokens) < fewest_tokens or is_cut_short:
        raise NoScoresError("it does not echo a prompt's tokens with their log-probabilities")
    known = [score for score in scores[1:] if score is not None and _IMPOSSIBLE_SCORE < score < _ROUNDING_ERROR]
    if len(known) < len(scores) - 1:
        raise NoScoresError("it gives some of a prompt's tokens no log-probability")
    return Echo(tokens, known)


def _lacks_an_end(tokens: list[str], text: str) -> bool:
    """Whether the tokens spell only a part of the text, as those of a server that silently truncates a prompt do."""
    spelt = "".join(tokens).strip()
    return spelt != text.strip() and spelt in text


def continuation_in(reply: Reply, prompt: str) -> str | None:
    """Take the continuation of a prompt from a reply, or None if the model refused to give one."""
    choice = reply.choices[0]
    if choice.finish_reason in ("content_filter", "refusal"):
        return None
    text = _chat_continuation(choice.message, prompt) if choice.message else choice.text
    if text is None or _REFUSAL.match(text.replace("\u2019", "'")):
        return None
    return text


def _chat_continuation(message: _Message, prompt: str) -> str | None:
    content = message.content or ""
    if thoughts := _THOUGHTS.match(content):
        content = content[thoughts.end() :]
    if message.refusal or not content.strip():  # A reasoning model may spend all of its tokens before it answers.
        return None
    if content.lstrip().startswith(prompt.strip()):  # Chat models often start again from the beginning.
        return content.lstrip().removeprefix(prompt.strip())
    return content if content[0].isspace() or prompt[-1:].isspace() else f" {content}"
