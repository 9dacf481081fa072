"""What language models and embedding models both need to know of a GPU's memory."""

MEMORY_IS_FULL = "the GPU's memory is full. Free it, or set CUDA_VISIBLE_DEVICES to '' to run on the CPU."

# torch has a class for a tensor that does not fit. The driver, cuBLAS and cuDNN say so only in their message.
_SIGNS_OF_FULL_MEMORY = ("out of memory", "_ALLOC_FAILED", "_ALLOCATION_FAILED")


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in _SIGNS_OF_FULL_MEMORY)
