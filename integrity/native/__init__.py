"""Compiles kernels, keeps their machine code, and calls it. docs/kernels.md explains how to write one.

Code that defines kernels imports from `jit`, `machine`, `bloom` and `sorted_arrays`. The other modules serve a call:
`arguments` takes the values apart, `dependencies` says what the code is made from, `loader` gets it from `cache` or
from `compiler`, `first_run` shortens the wait for that, `symbols` finds what the code needs of the C library, and
`self_test` checks once in each process that all of this works.
"""
