"""Reads the `<eval>_<model>_<time>_allresults.json` of OpenAI's simple-evals.

It has three parallel lists: a piece of HTML for each sample, its conversation, and its metadata. Only HealthBench puts
a score and an id in the metadata. For the others the score stands in the HTML alone, and the prompt is all that says
which item a sample is of.
"""

import html
import re
from typing import Any

from corpora_adapters.record_text import text_of
from integrity.errors import InputError
from integrity.records.read import read_records
from integrity.scores.choice import choose
from integrity.scores.harnesses.metadata import record_totals, stated_fields
from integrity.scores.score_file import ScoreFile
from integrity.scores.system import ReadOptions, Setup, System, statistics_of_scores
from integrity.scores.values import as_id, as_score

_FULL_SUFFIX = "_allresults.json"
_FILE_NAME = re.compile(
    r"(?P<task>healthbench_(?:hard|consensus|meta)|arxivrollbench_full|[^_]+)_(?P<model>.+)"
    r"_(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)_\d{6}(?:_DEBUG)?_allresults\.json(?:\.\w+)?"
)
_OPTION_LETTER = re.compile(r"^[A-D]\) ", re.MULTILINE)
_END_OF_WORKED_EXAMPLES = "# Your Task"  # DROP draws other examples for each prompt.


def recognises(file: ScoreFile) -> bool:
    """Recognise the full results, and the file of totals that is written beside them."""
    return _is_full(file.document) or file.path.with_name(file.path.stem + _FULL_SUFFIX).exists()


def read(file: ScoreFile, options: ReadOptions) -> list[System]:
    path = file.path if _is_full(file.document) else file.path.with_name(file.path.stem + _FULL_SUFFIX)
    if not file.claim(path):
        return []
    run = file.document if path == file.path else read_records(path).document
    choose("metric", ["score"] if run["htmls"] else [], asked=options.metric, source=str(path), notes=[])
    pages = run["htmls"]
    conversations = run.get("convos") or [[]] * len(pages)
    metadata = stated_fields(run.get("metadata")).get("example_level_metadata") or [{}] * len(pages)
    metadata = [stated_fields(sample) for sample in metadata]

    scores = [sample.get("score", _shown(page, "Score")) for sample, page in zip(metadata, pages, strict=True)]
    if all(score is None for score in scores):
        raise InputError(f"{path}: none of its samples shows a score. Export `id` and `score` as a table.")
    questions = [_question(conversation or []) for conversation in conversations]
    has_ids = all("prompt_id" in sample for sample in metadata)
    ids = [as_id(sample["prompt_id"]) for sample in metadata] if has_ids else _ids_by_position(questions)

    name = _FILE_NAME.fullmatch(path.name)
    system = System(
        name=name["model"] if name else path.name.partition(".json")[0].removesuffix("_allresults"),
        source=str(path),
        metric="score",
        ids=ids,
        statistics=statistics_of_scores(map(as_score, scores)),
        records=metadata,
        texts={item_id: text for item_id, text in zip(ids[::-1], questions[::-1], strict=True) if text},
        outputs=[text_of(conversation[-1].get("content")) if conversation else "" for conversation in conversations],
        expected=[_shown(page, "Correct Answer") or "" for page in pages],
        numbered_by_position=not has_ids,
    )
    if name:
        system.setup = Setup(task=name["task"], model=name["model"], date="-".join(name.group("year", "month", "day")))
    if "f1_score" in stated_fields(run.get("metrics")):
        system.warnings.append(
            f"{path}: simple-evals reports f1_score for this eval, but keeps only `score` for each item, "
            "which is the share of answers that match. That is what was compared."
        )
    record_totals(system, samples=len(ids), stated_mean=run["score"])
    return [system]


def _is_full(document: dict[str, Any]) -> bool:
    return "score" in document and isinstance(document.get("htmls"), list)


def _shown(page: str | None, label: str) -> str | None:
    """Return a value from the foot of a sample's HTML. The model's own words come before it, and may look alike."""
    values = re.findall(rf"<p>{label}: (.*?)</p>", page or "", re.DOTALL)
    return html.unescape(values[-1]) if values else None


def _question(conversation: list[dict[str, Any]]) -> str:
    asked = [text_of(message.get("content")) for message in conversation if message.get("role") == "user"]
    return "\n".join(asked).rpartition(_END_OF_WORKED_EXAMPLES)[2]


def _ids_by_position(questions: list[str]) -> list[str]:
    """Number the items. `--n-repeats` runs the whole list several times, and GPQA shuffles the options each time."""
    items = [sorted(_OPTION_LETTER.sub("", question).split()) for question in questions]
    count = len(items)
    periods = (period for period in range(1, count) if count % period == 0 and items[period:] == items[:-period])
    period = next(periods, count) if all(items) else count
    return [str(position % period) for position in range(count)]
