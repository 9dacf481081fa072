"""The cache never gives stale or damaged content, and clears away only what is old and its own."""

import ast
import importlib
import inspect
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from integrity.native import cache, dependencies, sources, steps
from tests.samples import put

KERNEL_FILE = "measure-0123456789abcdef.kernel"


@pytest.fixture
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda module: tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: b"X" + data[1:], lambda data: bytes(len(data))]
)
def test_damaged_content_is_built_again(scratch_cache, damage):
    assert cache.load_or_build(__name__, "name", lambda: b"first") == b"first"
    assert cache.load_or_build(__name__, "name", lambda: b"second") == b"first"
    put(scratch_cache / "name", damage((scratch_cache / "name").read_bytes()))
    assert cache.load_or_build(__name__, "name", lambda: b"third") == b"third"
    assert cache.load_or_build(__name__, "name", lambda: b"fourth") == b"third"


def test_a_sound_file_under_another_name_is_not_trusted(scratch_cache):
    cache.load_or_build(__name__, "name", lambda: b"first")
    (scratch_cache / "name").rename(scratch_cache / "other")
    assert cache.load_or_build(__name__, "other", lambda: b"second") == b"second"


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda module: put(tmp_path / "file", "") / "folder")
    assert cache.load_or_build(__name__, "name", lambda: b"built") == b"built"


def test_runs_that_need_the_same_file_at_once_build_it_once(scratch_cache):
    builds = []

    def build():
        builds.append(1)
        time.sleep(0.2)
        return b"built"

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: cache.load_or_build(__name__, "name", build), range(4))) == {b"built"}
    assert len(builds) == 1
    assert [path.name for path in scratch_cache.iterdir()] == ["name"]


def test_a_run_that_holds_a_claim_for_too_long_is_not_waited_for(scratch_cache, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_WAITING_SECONDS", 0.05)
    with cache.claim(scratch_cache / "name"):
        assert cache.load_or_build(__name__, "name", lambda: b"built") == b"built"


def aged_folder(path, names, folder_days=40, file_days=40):
    """A folder that was marked as used `folder_days` ago, and whose files were read `file_days` ago."""
    now = time.time()
    for name in names:
        os.utime(put(path / name, ""), (now - file_days * 86400,) * 2)
    os.utime(path, (now - folder_days * 86400,) * 2)
    return path


def test_only_our_own_long_unused_folders_are_removed(tmp_path):
    root = tmp_path / "cache"
    aged_folder(root / ("a" * 16), [KERNEL_FILE, "characters.npy"])
    aged_folder(root / ("b" * 16 + "-checked"), [KERNEL_FILE, f".{KERNEL_FILE}.1a2b.partial", ".assistant.lock"])
    kept = {
        aged_folder(root / ("c" * 16), [KERNEL_FILE], folder_days=20),
        aged_folder(root / ("d" * 16), [KERNEL_FILE], file_days=20),
        aged_folder(root / ("e" * 16), [KERNEL_FILE, "thesis.tex"]),
        aged_folder(root / "models", [KERNEL_FILE]),
        root / ("f" * 16),
    }
    (root / ("f" * 16)).symlink_to(aged_folder(tmp_path / "elsewhere", [KERNEL_FILE]))
    cache.remove_unused_folders(root)
    assert set(root.iterdir()) == kept
    assert (tmp_path / "elsewhere" / KERNEL_FILE).exists()


def test_using_a_folder_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "root", lambda: tmp_path)
    uncached_folder = cache.folder.__wrapped__
    path = aged_folder(uncached_folder(__name__), [KERNEL_FILE])
    uncached_folder(__name__)
    cache.remove_unused_folders(tmp_path)
    assert path.exists()


@pytest.fixture
def source_copy(tmp_path, monkeypatch):
    """A copy of the package, from which digests are taken afresh each time."""
    copy = shutil.copytree(sources.PACKAGE_FOLDER, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "PACKAGE_FOLDER", copy)
    monkeypatch.setattr(sources, "_layer_digest", sources._layer_digest.__wrapped__)
    return copy


@pytest.mark.parametrize(
    ("edited", "changed_keys"),
    [
        ("native/compiler/vectors.py", {"text", "match", "saved_index"}),
        ("text/token_weights.py", {"text", "match", "saved_index"}),
        ("benchmark/options.py", {"match", "saved_index"}),
        ("match/policy.py", {"match", "saved_index"}),
        ("match/common_words.txt", {"match", "saved_index"}),
        ("saved_index/__init__.py", {"saved_index"}),
        ("cli/main.py", set()),
    ],
)
def test_an_edit_changes_the_keys_of_its_own_layer_and_those_above(source_copy, edited, changed_keys):
    def keys():
        packages = ("text", "match", "saved_index")
        return {name: sources.source_digest(sources.layers_under(f"integrity.{name}.module")) for name in packages}

    keys_before = keys()
    checkpoint_key_before = sources.source_digest()
    with (source_copy / edited).open("a") as file:
        file.write("\n")
    assert {package for package, key in keys().items() if key != keys_before[package]} == changed_keys
    assert (sources.source_digest() != checkpoint_key_before) == bool(changed_keys)


@pytest.mark.parametrize(
    ("owner", "attribute", "other_value"),
    [
        (dependencies, "_numba_version_file", lambda: b"another version"),
        (dependencies.llvmlite, "__version__", "another version"),
        (dependencies.processor, "host", lambda: ("another processor", "")),
    ],
)
def test_a_kernels_name_depends_on_the_compiler_and_the_processor(monkeypatch, owner, attribute, other_value):
    name_before = dependencies.file_name(put, [int])
    monkeypatch.setattr(owner, attribute, other_value)
    assert dependencies.file_name(put, [int]) != name_before


def test_the_version_file_states_the_installed_numba():
    assert importlib.import_module("numba").__version__.encode() in dependencies._numba_version_file()


def imported_from_our_packages(path):
    """The module and the name of everything that a file imports from eval-integrity."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith(("integrity", "corpora_adapters")):
            yield from ((node.module, alias.name) for alias in node.names)


def test_kernels_can_take_constants_and_steps_only_from_files_in_their_key():
    """If this fails, add the file or package that it names to `sources.LAYERS`."""
    decorators = {"kernel", steps.step.__name__, steps.hot.__name__}
    kernel_files = 0
    for path in sources.PACKAGE_FOLDER.rglob("*.py"):
        imports = list(imported_from_our_packages(path))
        if not any(module.startswith("integrity.native") and name in decorators for module, name in imports):
            continue
        kernel_files += 1
        module_name = ".".join(path.relative_to(sources.PACKAGE_FOLDER.parent).with_suffix("").parts)
        in_key = {str(file) for layer in sources.layers_under(module_name) for file in sources.files_of(layer)}
        assert str(path) in in_key
        importlib.import_module(module_name)
        for module, name in imports:
            origin = importlib.import_module(module)
            value = getattr(origin, name, None)
            if inspect.ismodule(value):
                origin = value
            # A step in another file is held to this test there. Kernels cannot use other functions or classes.
            is_plain_python = inspect.isclass(value) or inspect.isfunction(value)
            assert origin.__file__ in in_key or is_plain_python, f"{module_name} imports {name} from {module}"
    assert kernel_files >= 10
