"""The command `integrity diff`."""

from pathlib import Path
from typing import Annotated

import typer

from integrity.cli import console, options


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD_AUDIT", help="The folder of the earlier scan.")],
    new: Annotated[Path, typer.Argument(metavar="NEW_AUDIT", help="The folder of the later scan.")],
    as_json: options.Json = False,
) -> None:
    """List the leaks that are new since an earlier scan, and those that are gone."""
    from integrity.cli.views.diff import summary
    from integrity.workflows.diff import diff as compare_audits

    result = compare_audits(old, new)
    if as_json:
        console.show_json(result)
    else:
        console.show(summary(result))
    for audit in (result.old_audit, result.new_audit):
        if not audit["complete"]:
            console.tell(f"Incomplete: the scan of {audit['path']} did not read everything. Run it again.")
    raise typer.Exit(0 if result.complete else console.INCOMPLETE)
