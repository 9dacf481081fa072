"""Runs the commands on a page of the manual, as a reader would.

A `sh` block holds only commands, and `follow` runs those. A `console` block holds commands after "$ " with their
output, and `replay` checks that output too. In both, a command must succeed unless its comment says "exits with N".
"""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


def follow(page, folder):
    """Run the `sh` blocks of a page in docs/ as one script in `folder`, and return its standard output."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    script = re.sub(r"(?m)^(.*?)  # exits with (\d).*$", r"code=0; \1 || code=$?; test $code = \2", "".join(blocks))
    (folder / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


class Step(NamedTuple):
    """One command of a `console` block, with what the page says of its result."""

    command: str
    exit_code: int
    output: str


def steps_of(text):
    """Return the commands in a page's `console` blocks."""
    steps = []
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            line, _, output = step.partition("\n")
            command, _, exit_code = line.partition("  # exits with ")
            steps.append(Step(command, int(exit_code or 0), output))
    return steps


def replay(page):
    """Run a page's `console` blocks from the current folder, which `cd` changes, and hold the page to their output."""
    steps = steps_of(page.read_text(encoding="utf-8"))
    assert steps, f"{page.name} has no console block"
    for step in steps:
        exit_code, printed = _run(step.command)
        report = f"{page.name} is stale. `{step.command}` exited with {exit_code}, and printed:\n{printed}"
        assert exit_code == step.exit_code, report
        assert is_shown_by(step.output, printed), report


def is_shown_by(shown, printed):
    """Say whether a page shows this output. It may wrap lines, and "..." stands for any text that it leaves out."""
    fragments = " ".join(shown.split()).split("...")
    pattern = ".*".join(re.escape(fragment) for fragment in fragments)
    return re.fullmatch(pattern, " ".join(printed.split())) is not None


def _run(command):
    """Return a command's exit code, and its two streams together as a terminal shows them."""
    program, *arguments = shlex.split(command)
    if program == "cd":
        os.chdir(*arguments)
        return 0, ""
    if program == "integrity":
        return _run_in_process(arguments)
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.returncode, done.stdout


def _run_in_process(arguments):
    """Run `integrity` without the cost of starting Python. The notice of compiling depends on the cache, and goes."""
    from integrity.cli.main import run

    terminal = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with contextlib.redirect_stdout(terminal), contextlib.redirect_stderr(terminal):
        exit_code = run(arguments)
    return exit_code, re.sub(r"(?m)^Compiling[ :].*\n", "", terminal.buffer.getvalue().decode())
