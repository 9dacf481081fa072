"""Turns texts into vectors, with either runtime."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from integrity.extras import needs_extra
from integrity.files import printable
from integrity.models.embedding.files import ModelFiles
from integrity.models.embedding.onnx_runtime import OnnxRuntime
from integrity.models.embedding.recipe import read_recipe, unit_length
from integrity.models.tokenizer import build_runtime, import_runtime


class Runtime(Protocol):
    place: str
    batch_tokens: int

    def states(self, token_ids: Any, mask: Any) -> Any: ...


class Embedder:
    """An embedding model, from a folder or else from the Hugging Face Hub."""

    def __init__(self, model: str, *, prefers_onnx: bool = True) -> None:
        """Load a model. `prefers_onnx` decides between the runtimes if the model has weights for both."""
        with needs_extra("reworded", "--reworded"):
            import_runtime()
        self._files = files = ModelFiles(model)
        self._runtime = _load_runtime(files, prefers_onnx=prefers_onnx)
        self.place = self._runtime.place
        self._recipe = read_recipe(files, warns=not isinstance(self._runtime, OnnxRuntime))
        try:
            self.tokenizer_definition = files.tokenizer.read_text("utf-8")
            self._tokenizer = build_runtime(self.tokenizer_definition, self._recipe.most_tokens)
        except Exception as error:  # the library has no base class for its errors
            raise files.error(f"cannot be loaded ({error}). Fetch it again.") from None
        # Every text has the same tokens before it, the prompt's among them, and the same ones after it.
        bare = self._tokenise("")
        self._opening_tokens = sum(a == b for a, b in zip(bare, self._tokenise("a"), strict=False))
        self._closing_tokens = len(bare) - self._opening_tokens
        self._prompt_tokens = self._opening_tokens if self._recipe.prompt else 0

    @functools.cached_property
    def identity(self) -> str:
        """A digest of the model's files, which is the same wherever they lie."""
        return self._files.digest()

    def vocabulary(self) -> dict[str, int]:
        return dict(self._tokenizer.get_vocab())

    def input_table(self) -> Any:
        """Return a copy of the vectors that the model gives its tokens before its first layer. ONNX hides them."""
        return getattr(self._runtime, "input_table", lambda: None)()

    def embed(self, texts: Sequence[str], advance: Callable[[int], None] = lambda characters: None) -> NDArray[Any]:
        """A unit vector for each text. `advance` is told the number of characters in each text that is done."""
        vectors = {}
        for position, _, states in self._run(texts):
            has_pooled_itself = states.ndim == 1
            vectors[position] = states if has_pooled_itself else self._recipe.vector(states, self._prompt_tokens)
            advance(len(texts[position]))
        return np.array([unit_length(vectors[position]) for position in range(len(texts))])

    def token_states(self, texts: Sequence[str]) -> list[tuple[list[int], Any]]:
        """The ids of each text's own tokens, and the last layer's state for each of them."""
        found = {}
        for position, ids, states in self._run(texts):
            own = slice(self._opening_tokens, len(ids) - self._closing_tokens)
            found[position] = ids[own], states[own]
        return [found[position] for position in range(len(texts))]

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[int, list[int], Any]]:
        """Yield each text's position, tokens and states. Texts of like length share a batch, to spare padding."""
        token_ids = [self._tokenise(text) or [0] for text in texts]
        waiting = sorted(range(len(texts)), key=lambda position: len(token_ids[position]))
        while waiting:
            longest = len(token_ids[waiting[-1]])
            size = max(1, self._runtime.batch_tokens // longest)
            waiting, batch = waiting[:-size], waiting[-size:]
            padded_ids = np.zeros((len(batch), longest), np.int64)
            mask = np.zeros_like(padded_ids)
            for row, position in enumerate(batch):
                padded_ids[row, : len(token_ids[position])] = token_ids[position]
                mask[row, : len(token_ids[position])] = 1
            for position, states in zip(batch, self._runtime.states(padded_ids, mask), strict=True):
                ids = token_ids[position]
                yield position, ids, states if states.ndim == 1 else states[: len(ids)]

    def _tokenise(self, text: str) -> list[int]:
        text = self._recipe.prompt + printable(text)
        return list(self._tokenizer.encode(text.lower() if self._recipe.lowers_case else text).ids)


def _load_runtime(files: ModelFiles, *, prefers_onnx: bool) -> Runtime:
    if (prefers_onnx or not files.torch_weights()) and (weights := files.onnx_weights()):
        return OnnxRuntime(files, weights)
    if not files.torch_weights():
        raise files.lacks_weights()
    from integrity.models.embedding.torch_runtime import TorchRuntime  # imports torch, which takes seconds

    return TorchRuntime(files)
