"""Runs an embedding model through transformers, on a GPU where there is one."""

from typing import Any

from integrity.extras import needs_extra
from integrity.models.embedding.files import ModelFiles
from integrity.models.gpu import MEMORY_IS_FULL, is_out_of_memory

with needs_extra("reworded", "--reworded"):
    import torch
    import transformers

    from integrity.models.quiet import quietly

_BATCH_TOKENS_ON_CPU = 1024
_BATCH_TOKENS_ON_GPU = 16_384


class TorchRuntime:
    """A model whose architecture transformers knows. Code from the model's own repository is never run."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        on_gpu = torch.accelerator.is_available()
        self._device = torch.accelerator.current_accelerator() if on_gpu else torch.device("cpu")
        self.place = "on the GPU" if on_gpu else "on the CPU"
        self.batch_tokens = _BATCH_TOKENS_ON_GPU if on_gpu else _BATCH_TOKENS_ON_CPU
        try:
            with quietly():
                model, account = transformers.AutoModel.from_pretrained(
                    files.source,
                    trust_remote_code=False,
                    weights_only=True,
                    output_loading_info=True,
                    dtype=torch.float32,
                )
            self._model = (model.get_encoder() if model.config.is_encoder_decoder else model).eval().to(self._device)
        except Exception as error:  # the library has no base class for its errors
            if is_out_of_memory(error):
                raise files.error(MEMORY_IS_FULL) from None
            if "trust_remote_code" in str(error):
                raise files.error("needs code from its own repository, which is never run here.") from None
            reason = str(error).strip().partition("\n")[0]
            raise files.error(f"cannot be loaded ({reason}). Fetch it again.") from None
        # Missing weights would be filled at random. Those of a pooler or a decoder are not used.
        if missing := sorted(key for key in account["missing_keys"] if not key.startswith(("pooler.", "decoder."))):
            raise files.error(f"its files lack weights such as {missing[0]}. Give the whole model.")

    def input_table(self) -> Any:
        """Return a copy of the vectors that the model gives its tokens before its first layer."""
        return self._model.get_input_embeddings().weight.detach().to("cpu", copy=True).numpy()

    def states(self, token_ids: Any, mask: Any) -> Any:
        """Return a state for each token of each text."""
        inputs = {"input_ids": token_ids, "attention_mask": mask}
        try:
            with torch.inference_mode(), quietly():
                output = self._model(**{name: torch.from_numpy(ids).to(self._device) for name, ids in inputs.items()})
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise self._files.error(MEMORY_IS_FULL) from None
            raise
        return output.last_hidden_state.cpu().numpy()
