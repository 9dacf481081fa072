"""`integrity demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from integrity.cli import console, options
from integrity.cli.scan import scan


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to leave the inputs and the audit.")] = Path(
        "integrity-demo"
    ),
    as_json: options.Json = False,
) -> None:
    """Run a scan on small packaged data, offline."""
    from integrity.workflows.demo import unpack

    inputs = unpack(folder.expanduser())
    command = shlex.join(["integrity", "scan", str(inputs.benchmark), str(inputs.corpus), "-o", str(inputs.audit)])
    (console.tell if as_json else print)(f"$ {command}")
    scan(str(inputs.benchmark), [str(inputs.corpus)], inputs.audit, as_json=as_json)
