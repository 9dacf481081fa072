"""Compiles the kernels for arm64 on any Linux machine, checks the code, and can run the kernels' tests under qemu.

python perf/arm64.py [--emulate FOLDER] [TEST...]

The tests first run here, to show which kernels are called and with what. Each of those is then compiled for arm64 as
users get it, without bounds checks. It must call nothing but the C library, and must have NEON instructions if it uses
a vector operation.

--emulate then runs the same tests in an arm64 Python under qemu-user. It needs Debian, and Debian's version of Python.
FOLDER gets qemu, that Python and the wheels, which take 1 GB and are fetched once. Nothing is installed. The package's
kernels come from the cache, since compiling is slow under qemu. Those that the tests define are compiled there.
"""

import argparse
import ctypes
import importlib
import importlib.metadata
import inspect
import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "0"

import llvmlite.binding as llvm
import pytest

from integrity.native import arguments, cache, dependencies, loader, machine, processor, symbols

CHECKOUT = Path(__file__).resolve().parents[1]
TESTS = (
    "tests/native/test_calls.py",
    "tests/native/test_machine.py",
    "tests/text",
    "tests/match/test_alignment.py",
    "tests/match/test_specimen.py",
    "tests/overlap_rules",
    "tests/saved_index",
)
PYTEST_OPTIONS = ("-n0", "-q", "-p", "no:cacheprovider", "-k", "not bounds")  # those tests need the checked build
PLAIN_ARM64 = processor.Processor("aarch64-unknown-linux-gnu", "generic", "+neon")
WHEELS = (
    *("backports.zstd", "charset-normalizer", "datasketch", "isal", "Jinja2", "llvmlite", "msgspec", "numba", "numpy"),
    *("OpenCC", "pyahocorasick", "pyarrow", "PyYAML", "rich", "scipy", "typer", "warcio"),
    *("hypothesis", "psutil", "pytest", "pytest-xdist"),
)
SCALAR_OPERATIONS = {"is_wide", "load8", "store8", "trailing_zeros", "count_ones", "prefetch"}
INSTRUCTION = re.compile(r"(?m)^\t[a-z].*")
VECTOR_OPERAND = re.compile(r"\bv\d+\.\d+[bhsd]\b|\bq\d+\b")


def calls_made_by(tests):
    """Run the tests, and return the module, the name and the arguments of each variant of the package's kernels."""
    calls = {}
    load = loader._load

    def recording_load(function, values, scalars, kinds):
        if function.__module__.startswith("integrity."):
            calls[dependencies.file_name(function, kinds)] = (function.__module__, function.__name__, values)
        return load(function, values, scalars, kinds)

    loader._load = recording_load
    if pytest.main([*PYTEST_OPTIONS, *tests]):
        sys.exit("The tests fail on this machine.")
    return list(calls.values())


def uses_vectors(function):
    operations = {name for name, value in vars(machine).items() if inspect.isfunction(value)} - SCALAR_OPERATIONS
    operations = {name for name in operations if getattr(machine, name).__module__ == machine.__name__}
    return any(operations & set(each.__code__.co_names) for each in dependencies.functions_of(function))


def compile_and_check(calls, target):
    """Put the kernels into the cache for `target`, and return their faults. This needs a process of its own."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    processor.host = lambda: target
    from integrity.native.compiler import optimised_module

    c_library = ctypes.CDLL("libm.so.6")  # which brings in libc, but not the compiler's helpers in libgcc
    faults = []
    print(f"{'kernel':28}{'instructions':>13}{'NEON':>7}  calls")
    for module_name, name, values in calls:
        function = inspect.unwrap(getattr(importlib.import_module(module_name), name))
        symbol, module = optimised_module(function, values)
        instructions = INSTRUCTION.findall(processor.target_machine().emit_assembly(module.clone()))
        object_code = processor.target_machine().emit_object(module)
        kinds = []
        arguments.flatten(values, [], kinds)
        content = symbol.encode() + b"\0" + object_code
        cache.load_or_build(loader.__name__, dependencies.file_name(function, kinds), lambda content=content: content)

        neon_count = sum(1 for instruction in instructions if VECTOR_OPERAND.search(instruction))
        called = symbols.undefined_symbols(object_code)
        print(f"{name:28}{len(instructions):13,}{neon_count:7,}  {' '.join(called)}", flush=True)
        faults += [
            f"{name} calls {each}, which the C library lacks." for each in called if not hasattr(c_library, each)
        ]
        if uses_vectors(function) and not neon_count:
            faults.append(f"{name} has no NEON instructions.")
    return faults


def fetch_emulator(folder):
    """Unpack qemu and Debian's arm64 Python, with an apt state of their own, and the wheels of this environment."""
    for name in ("lists/partial", "archives/partial"):
        (folder / "apt" / name).mkdir(parents=True, exist_ok=True)
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures::": "arm64",
        "Dir::State::Lists": folder / "apt/lists",
        "Dir::State::status": os.devnull,
        "Dir::Cache": folder / "apt",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6"], check=True)
    subprocess.run(["apt-get", "-qq", "download", "qemu-user-static"], cwd=folder / "apt/archives", check=True)
    for package in (folder / "apt/archives").glob("*.deb"):
        subprocess.run(["dpkg", "--extract", package, folder / "root"], check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-qq", *(folder / "root/usr/lib").glob("python3.*")])

    platforms = [f"--platform=manylinux_2_{minor}_aarch64" for minor in (17, 27, 28)]
    pinned = [f"{name}=={importlib.metadata.version(name)}" for name in WHEELS]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", *platforms]
    subprocess.run([*pip, "--platform=manylinux2014_aarch64", "--target", folder / "wheels", *pinned], check=True)


def emulated_python(folder, *python_arguments, **options):
    root = folder / "root"
    command = [root / "usr/bin/qemu-aarch64-static", "-cpu", "neoverse-n1", "-L", root, root / "usr/bin/python3"]
    environment = os.environ | {"PYTHONPATH": f"{CHECKOUT}:{folder / 'wheels'}", "INTEGRITY_CACHE": str(cache.root())}
    return subprocess.run([*command, *python_arguments], env=environment, text=True, **options)


def emulated_processor(folder):
    program = "from integrity.native.processor import host; print(*host(), sep='\\n')"
    return processor.Processor(
        *emulated_python(folder, "-c", program, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--emulate", type=lambda text: Path(text).resolve(), metavar="FOLDER")
    parser.add_argument("tests", nargs="*", default=TESTS)
    given = parser.parse_args()
    os.chdir(CHECKOUT)
    if given.emulate and not (given.emulate / "wheels").exists():
        fetch_emulator(given.emulate)
    target = emulated_processor(given.emulate) if given.emulate else PLAIN_ARM64

    calls = calls_made_by(given.tests)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        faults = process.submit(compile_and_check, calls, target).result()
    if faults:
        sys.exit("\n".join(faults))
    if given.emulate:
        sys.exit(emulated_python(given.emulate, "-m", "pytest", *PYTEST_OPTIONS, *given.tests).returncode)


if __name__ == "__main__":
    main()
