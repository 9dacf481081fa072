"""Sentence embeddings, from a model that sentence-transformers saved or that was exported to ONNX."""

from integrity.models.embedding.embedder import Embedder
from integrity.models.embedding.files import ModelFiles

__all__ = ["Embedder", "ModelFiles"]
