"""The `integrity` command, and the one place where errors become messages and exit codes."""

import contextlib
import errno
import gc
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer

from integrity.cli import console, pipes
from integrity.cli.agreement import agreement
from integrity.cli.check import check
from integrity.cli.clean import clean
from integrity.cli.compare import compare
from integrity.cli.cutoff import cutoff
from integrity.cli.demo import demo
from integrity.cli.diff import diff
from integrity.cli.index import index
from integrity.cli.perturb import perturb
from integrity.cli.probe import probe
from integrity.cli.registry import registry
from integrity.cli.release import release
from integrity.cli.report import report
from integrity.cli.review import review
from integrity.cli.sample import sample
from integrity.cli.scan import scan
from integrity.errors import InputError
from integrity.native.errors import KernelError
from integrity.version import VERSION

# Python's default is 700. Loading a benchmark makes many objects and no cycles, so collecting often only costs time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000

app = typer.Typer(
    help="Find test items in training data, and learn whether a result survives them. New here? Run `integrity demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS_BY_QUESTION: dict[str, tuple[Callable[..., None], ...]] = {
    "Which test items are in the training data?": (demo, scan, report, review, diff, clean, index),
    "Has this model seen this benchmark?": (cutoff, probe, registry),
    "Does the result hold, and is it significant?": (compare, perturb, sample, agreement),
    "Is this data set or experiment fit to release?": (check, release),
}
for question, commands in _COMMANDS_BY_QUESTION.items():
    for command_function in commands:
        app.command(rich_help_panel=question)(command_function)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"eval-integrity {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declare the options that come before any command."""


def _parser() -> Any:
    """Build the argument parser. Flags get no placeholder, or the help would suggest that they take a value."""
    group: Any = typer.main.get_command(app)
    for command in (group, *group.commands.values()):
        help_option = command.get_help_option(command.context_class(command, **group.context_settings))
        for option in (*command.params, help_option):
            if getattr(option, "is_flag", False):
                option.metavar = ""
    return group


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit code. 1 is kept for a failed gate, so no crash may end with it."""
    try:
        parser = _parser()
        with console.showing_library_messages(), parser.make_context("integrity", arguments) as context:
            parser.invoke(context)
        sys.stdout.flush()
    except typer.Exit as requested:
        return requested.exit_code
    except (KeyboardInterrupt, typer.Abort):
        console.tell("Interrupted. Finished work is saved: the same command goes on from there.")
        return console.INTERRUPTED
    except Exception as error:
        _report(error)
        return console.UNUSABLE
    return 0


def _report(error: Exception) -> None:
    """Tell the user of the error that is being handled."""
    if isinstance(error, InputError | KernelError):
        console.tell(f"Error: {error}")
    elif isinstance(error, OSError):
        console.tell(f"Error: {_describe_os_error(error)}")
    elif hasattr(error, "show"):  # wrong usage, as the argument parser words it
        error.show()
    elif os.environ.get("INTEGRITY_DEBUG"):
        traceback.print_exc()
    else:
        console.tell(f"Internal error: {type(error).__name__}: {error}")
        console.tell("Please report it, with the output under INTEGRITY_DEBUG=1.")


def _describe_os_error(error: OSError) -> str:
    path = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = "Make room, and the same command goes on from there."
    else:
        remedy = "Check the path and its permissions."
    return f"{path}{error.strerror or error}. {remedy}"


def main() -> NoReturn:
    """The entry point. It changes settings of the whole process, which `run` and the library leave alone."""
    sys.stdout = pipes.forgiving(sys.stdout)
    sys.stderr = pipes.forgiving(sys.stderr)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and take cores from the workers
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:])
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    gc.freeze()  # spares the collection at exit, which would go through every object
    sys.exit(code)
