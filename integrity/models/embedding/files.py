"""The files of an embedding model, in a folder or on the Hugging Face Hub."""

import hashlib
import json
from pathlib import Path
from typing import Any

from integrity.errors import InputError
from integrity.extras import needs_extra
from integrity.models.tokenizer import TOKENIZER_FILE

_ONNX_WEIGHTS = ("onnx/model.onnx", "model.onnx")  # Of each kind, the first that exists is used.
_TORCH_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


class ModelFiles:
    """Finds a model's files by their names. Those of the Hub are downloaded into its cache as they are asked for."""

    def __init__(self, model: str) -> None:
        self.name = model
        self._found: dict[str, Path] = {}
        path = Path(model).expanduser()
        self._folder = path if path.is_dir() else None
        is_path = path.exists() or path.is_absolute() or model.startswith(".") or model.count("/") > 1
        if is_path and not self._folder:  # A mistyped path must not cause a download.
            raise self.error("is no folder. Give the folder that holds the model's files.")
        tokenizer = self.find(TOKENIZER_FILE)
        if not tokenizer and not self._folder:
            raise self.error(f"is no folder, and no {TOKENIZER_FILE} can be downloaded for it. Check the name.")
        if not tokenizer:
            raise self.lacks_weights()
        self.tokenizer = tokenizer

    @property
    def source(self) -> str:
        """What transformers loads the model from."""
        return str(self._folder or self.name)

    def digest(self) -> str:
        """Hash all the files that were found so far."""
        digest = hashlib.sha256()
        for name in sorted(self._found):
            with self._found[name].open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def find(self, name: str) -> Path | None:
        if path := self._found.get(name) or self._fetch(name):
            self._found[name] = path
        return path

    def _fetch(self, name: str) -> Path | None:
        if self._folder:
            return self._folder / name if (self._folder / name).is_file() else None
        with needs_extra("reworded", "--reworded"):
            from huggingface_hub import errors, hf_hub_download
        try:
            return Path(hf_hub_download(self.name, name))
        except errors.EntryNotFoundError:
            return None
        except Exception as error:  # the client has many kinds
            reason = str(error).strip().partition("\n")[0]
            raise self.error(
                f"is no folder, and cannot be downloaded ({reason}). Check the name, or give a folder."
            ) from None

    def need(self, name: str) -> Path:
        if path := self.find(name):
            return path
        raise self.error(f"lacks {name}. Fetch the whole model again.")

    def read_json(self, name: str) -> Any:
        """Return what a file says, or None if the model has no such file."""
        path = self.find(name)
        try:
            return json.loads(path.read_bytes()) if path else None
        except ValueError as error:
            raise self.error(f"its {name} cannot be read ({error}). Fetch it again.") from None

    def onnx_weights(self) -> Path | None:
        return next(filter(None, map(self.find, _ONNX_WEIGHTS)), None)

    def torch_weights(self) -> Path | None:
        return next(filter(None, map(self.find, _TORCH_WEIGHTS)), None)

    def lacks_weights(self) -> InputError:
        return self.error(
            f"needs {TOKENIZER_FILE}, and model.safetensors or model.onnx. "
            "Give a folder that sentence-transformers saved, or one with a model that was exported to ONNX."
        )

    def error(self, message: str) -> InputError:
        return InputError(f"--embedding-model {self.name}: {message}")
