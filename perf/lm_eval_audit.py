"""Runs the guide for authors from start to end, with the real lm-eval and two small models.

    python perf/lm_eval_audit.py FOLDER [--lm-eval PATH] [--record]

The commands are read from docs/guides/audit.md, so the guide and this run cannot drift apart. The tests replay the
guide on recorded logs, which `--record` replaces with this run's. At the end the guide's LaTeX is set in two columns,
and FOLDER/my-paper/page.png shows the page.

It needs `pip install "lm-eval[hf]"`, which may be in another environment, pdftoppm, and pdflatex with the Times font
(texlive-fonts-recommended in Debian). The two models are downloaded from the Hugging Face Hub.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GUIDE = ROOT / "docs" / "guides" / "audit.md"
RECORDED_LOGS = ROOT / "examples" / "paper" / "recorded-logs"
# The other keys of a results file describe the machine, with its paths, or repeat these.
KEPT_RESULTS = ("results", "group_subtasks", "configs", "n-shot", "higher_is_better", "n-samples", "config")
KEPT_RESULTS += ("model_source", "model_name", "lm_eval_version")

# These are the page and the column of the ACL style.
PAPER = r"""\documentclass[11pt,twocolumn]{article}
\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{times,booktabs,graphicx}
\newcommand{\filler}{This sentence stands in for the text of a paper, and shows how wide a column is. }
\newcommand{\prose}{\filler\filler\filler\filler\filler\filler\filler\filler\par}
\begin{document}
\section{Results}
\prose\input{table}\prose\prose\prose\prose\prose
\end{document}
"""


def guide_script(lm_eval: str) -> str:
    """Return the guide's commands as one script. It runs the models, and so skips the copying of recorded logs."""
    lines = []
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL):
        if kind == "sh":
            lines.append(re.sub(r"\blm_eval ", f"{shlex.quote(lm_eval)} ", block))
        else:
            lines += [line for line in re.findall(r"(?m)^\$ (.*)", block) if RECORDED_LOGS.name not in line]
    return re.sub(r"(?m)^(.*?)  # exits with (\d)$", r"code=0; \1 || code=$?; test $code = \2", "\n".join(lines))


def record(logs: Path) -> None:
    """Replace the recorded logs with these, without the hashes and the paths that nothing reads."""
    shutil.rmtree(RECORDED_LOGS, ignore_errors=True)
    for path in sorted(logs.glob("*/*.json*")):
        text = path.read_text(encoding="utf-8").replace(f"{logs.parent}{os.sep}", "")
        if path.suffix == ".json":
            results = json.loads(text)
            lines = [json.dumps({key: results[key] for key in KEPT_RESULTS}, indent=1)]
        else:
            rows = map(json.loads, text.splitlines())
            lines = [json.dumps({key: row[key] for key in row if not key.endswith("_hash")}) for row in rows]
        copy = RECORDED_LOGS / path.relative_to(logs)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text("\n".join(lines) + "\n", encoding="utf-8")


def typeset(folder: Path) -> None:
    """Set the table in a paper of two columns, and fail if it is wider than one."""
    (folder / "paper.tex").write_text(PAPER, encoding="utf-8")
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(latex, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode or "Overfull \\hbox" in done.stdout:
        raise SystemExit(f"The table does not compile, or does not fit its column:\n{done.stdout}")
    subprocess.run(["pdftoppm", "-png", "-r", "90", "-singlefile", "paper.pdf", "page"], cwd=folder, check=True)
    print(f"The page is {folder / 'page.png'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a new folder for the run")
    parser.add_argument("--lm-eval", default="lm_eval", help="the lm_eval program, if it is not on the PATH")
    parser.add_argument("--record", action="store_true", help="replace the logs in examples/paper with this run's")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve()
    folder.mkdir(parents=True)
    (folder / "examples").symlink_to(ROOT / "examples")
    subprocess.run(["bash", "-exc", guide_script(arguments.lm_eval)], cwd=folder, check=True)
    if arguments.record:
        record(folder / "my-paper" / "logs")
    typeset(folder / "my-paper")


if __name__ == "__main__":
    main()
