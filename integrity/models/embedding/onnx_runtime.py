"""Runs an embedding model in ONNX format. This is the only module that imports that runtime."""

from pathlib import Path
from typing import Any

import numpy as np

from integrity.extras import needs_extra
from integrity.models.embedding.files import ModelFiles


class OnnxRuntime:
    """A model in ONNX format, on the CPU."""

    place = "on the CPU"
    batch_tokens = 2048

    def __init__(self, files: ModelFiles, weights: Path) -> None:
        with needs_extra("reworded", "--reworded"):
            import onnxruntime
        try:
            self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        except Exception as error:  # the library has no base class for its errors
            raise files.error(f"cannot be loaded ({error}). Fetch it again.") from None

    def states(self, token_ids: Any, mask: Any) -> Any:
        """Return a state for each token of each text, or one for each text if the model pools them itself."""
        offered = {
            "input_ids": token_ids,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(token_ids),
            "position_ids": np.broadcast_to(np.arange(token_ids.shape[1]), token_ids.shape).copy(),
        }
        return self._session.run(None, {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()})[0]
