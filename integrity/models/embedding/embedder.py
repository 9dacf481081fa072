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
        # The prompt's tokens are those with which every text begins, and so without one that closes the text.
        beginnings = zip(self._tokenise(""), self._tokenise("a"), strict=False)
        self._prompt_tokens = sum(bare == followed for bare, followed in beginnings) if self._recipe.prompt else 0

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
        """A unit vector for each text. `advance` is told the number of characters in each batch that is done."""
        token_ids = [self._tokenise(text) or [0] for text in texts]
        # Texts of like length share a batch, so that little of it is padding.
        waiting = sorted(range(len(texts)), key=lambda position: len(token_ids[position]))
        vectors: dict[int, Any] = {}
        while waiting:
            size = max(1, self._runtime.batch_tokens // len(token_ids[waiting[-1]]))
            waiting, batch = waiting[:-size], waiting[-size:]
            vectors.update(zip(batch, self._embed_batch([token_ids[position] for position in batch]), strict=True))
            advance(sum(len(texts[position]) for position in batch))
        return np.array([unit_length(vectors[position]) for position in range(len(texts))])

    def _tokenise(self, text: str) -> list[int]:
        text = self._recipe.prompt + printable(text)
        return list(self._tokenizer.encode(text.lower() if self._recipe.lowers_case else text).ids)

    def _embed_batch(self, token_ids: list[list[int]]) -> Iterator[Any]:
        padded_ids = np.zeros((len(token_ids), max(map(len, token_ids))), np.int64)
        mask = np.zeros_like(padded_ids)
        for row, ids in enumerate(token_ids):
            padded_ids[row, : len(ids)] = ids
            mask[row, : len(ids)] = 1
        for ids, states in zip(token_ids, self._runtime.states(padded_ids, mask), strict=True):
            has_pooled_itself = states.ndim == 1
            yield states if has_pooled_itself else self._recipe.vector(states[: len(ids)], self._prompt_tokens)


def _load_runtime(files: ModelFiles, *, prefers_onnx: bool) -> Runtime:
    if (prefers_onnx or not files.torch_weights()) and (weights := files.onnx_weights()):
        return OnnxRuntime(files, weights)
    if not files.torch_weights():
        raise files.lacks_weights()
    from integrity.models.embedding.torch_runtime import TorchRuntime  # imports torch, which takes seconds

    return TorchRuntime(files)
