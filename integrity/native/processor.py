"""The processor that kernels are compiled for, which is the one that this process runs on."""

import functools
from typing import Any, NamedTuple

import llvmlite.binding as llvm


class Processor(NamedTuple):
    triple: str  # the architecture and the operating system, such as "aarch64-unknown-linux-gnu"
    name: str
    features: str  # in LLVM's notation, such as "+avx2,-avx512f"


@functools.cache
def host() -> Processor:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # not every platform can tell its features
        features = ""
    return Processor(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


def has_wide_vectors() -> bool:
    """Whether the processor can pack and permute 64 bytes at once."""
    return {"+avx512vbmi", "+avx512vbmi2"} <= set(host().features.split(","))


def target_machine() -> Any:
    """A new LLVM code generator for this processor, with the relocation model that numba chooses for it."""
    processor = host()
    target = llvm.Target.from_triple(processor.triple)
    if target.name.startswith("x86"):
        relocation = "static"
    elif target.name.startswith("ppc"):
        relocation = "pic"
    else:
        relocation = "default"
    return target.create_target_machine(
        processor.name, processor.features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )
