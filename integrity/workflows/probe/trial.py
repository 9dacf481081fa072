"""What the four tests have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from integrity.audit.probed import Guard, Recitation
from integrity.models.language.saved_calls import SavedModel

ALPHA = 0.05
"""The false-alarm rate of the verdict. A reference model withholds a test's verdict by the same rate."""


class NotApplicableError(Exception):
    """A test cannot be run, or a guard withholds its verdict. The message says why, in sentences."""

    def __init__(self, reason: str, left_out: Mapping[str, int] | None = None) -> None:
        super().__init__(reason)
        self.left_out = dict(left_out or {})


class Detectable(NamedTuple):
    """The least that a test would find."""

    share: float
    sentence: str


@dataclass(frozen=True)
class Measured:
    """What a test found, before the correction for the number of tests."""

    items: int
    p: float | None
    """It is None where there is evidence to show, and no control to hold it against."""
    finding: str
    guard: Guard
    detectable: Callable[[float], Detectable | None]
    """Takes the level at which the test is judged. It gives None if no result at all could reach that."""
    format: str | None = None
    left_out: Mapping[str, int] = field(default_factory=dict)
    recitations: Sequence[Recitation] = ()


class Trial(Protocol):
    """A test whose texts are written, and which has not yet asked a model."""

    @property
    def requests(self) -> Sequence[str]:
        """The texts that the model will be given."""

    def run(self, model: SavedModel, references: Sequence[SavedModel]) -> Measured:
        """Ask the models. Raises `NotApplicableError` if a reference withholds the verdict."""
