"""What a language model can be asked, wherever it runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol


class TokenScores(NamedTuple):
    """What a model makes of each token of a text but the first."""

    log_probabilities: list[float]
    standardised: list[float] | None = None
    """Each log-probability in standard deviations from the one that the model expects at that place, as in Min-K%++.

    That takes the whole distribution over the vocabulary, so it is None where a model does not give one.
    """


class LanguageModel(Protocol):
    """A model that continues text.

    A text is tokenised whole, with the start token that its tokenizer adds, if any, and with no chat template. The
    first token has no score. Logarithms are natural.

    Each method yields the position of a request with its answer, in any order and as soon as it has one, so that an
    interrupted run loses little. A failure raises `InputError`.
    """

    name: str
    """What the user called it."""
    identity: str
    """Differs between any two models that may answer differently. Answers are saved under it, so it holds no secret."""
    weights: str
    """The same for one model in whatever precision it runs."""
    place: str
    """Where it runs, as in "on the CPU"."""
    warnings: tuple[str, ...]
    """What the result should say of the way in which it runs."""
    can_score: bool
    """Whether it gives log-probabilities of a given text. If not, only `generate` may be called."""

    def score(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[int, list[float]]]:
        """Give the log-probability of each whole text of each group.

        The texts of a group tend to start alike. A model may use that to save work, and it changes no score.
        """

    def describe(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenScores]]:
        """Give the scores of each text's tokens."""

    def generate(self, prompts: Sequence[str], most_tokens: int) -> Iterator[tuple[int, str | None]]:
        """Give the greedy continuation of each prompt, without the prompt. It is None where the model refused."""
