"""`integrity review`."""

from pathlib import Path
from typing import Annotated

import typer

import integrity
from integrity.cli import console, options
from integrity.errors import InputError
from integrity.formatting import one_line

_JSON_KEYS = ("signature", "totals", "overrules", "decided_matches", "reopened", "unmatched_decisions")


def review(
    audit: Annotated[Path, typer.Argument(metavar="AUDIT", help="The folder that a scan wrote.")],
    decisions: Annotated[
        Path | None,
        typer.Argument(metavar="[DECISIONS_FILE]", help="Decisions, as the report page downloads them."),
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also merge the audit's decisions into this file, such as a suite's."),
    ] = None,
    item: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An item to overrule. Repeat it for several.")
    ] = None,
    overrule: Annotated[
        str | None, typer.Option(metavar="VERDICT", help="Give each --item this verdict; none withdraws it.")
    ] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why it is overruled.")] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="SCORE", help="The score from which a match contaminates.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Apply a reviewer's decisions to an audit, or list those that it has."""
    from integrity.audit.folder import manifest_of
    from integrity.reporting.wording import reviewed

    if item and not overrule:
        raise InputError("--item needs --overrule and --reason. To see its evidence, run `integrity report --item`.")
    if decisions or into or overrule or reason or threshold is not None:
        result = integrity.review(
            audit, decisions=decisions, into=into, threshold=threshold, item=item, overrule=overrule, reason=reason
        )
    else:
        result = integrity.open_audit(audit)
    manifest = manifest_of(result)
    if as_json:
        console.show_json({key: getattr(manifest, key) for key in _JSON_KEYS})
        return
    for sentence in reviewed.in_full(manifest) or ["No decision applies to this audit."]:
        print(one_line(sentence))
