"""The vector code of the operations that `machine` specifies. Importing this package registers them with numba.

Each function here emits the instructions for its namesake. They are plain LLVM, which suits any processor, except in
`hash_eight`.
"""

from integrity.native.compiler.operations import alignment, basic, text, words  # noqa: F401
