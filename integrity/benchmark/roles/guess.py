"""Gives each field of a file its role, from the surest evidence to the weakest."""

from collections.abc import Sequence

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import BenchmarkFile
from integrity.benchmark.roles import by_name, find_choices, find_other_parts, find_question, given, joint_prompt
from integrity.benchmark.roles.column import MOST, Column, columns_of
from integrity.benchmark.roles.draft import Draft
from integrity.benchmark.roles.relations import are_alike, series_in
from integrity.benchmark.roles.unused import unused_columns
from integrity.benchmark.vocabulary import NAMES
from integrity.errors import InputError

_INFERENCE_CLASSES = ("entailment", "neutral", "contradiction")  # in the order of SNLI, MNLI, ANLI and XNLI
_BINARY_INFERENCE_CLASSES = ("entailment", "not_entailment")  # in the order of GLUE's RTE and QNLI
_BINARY_CLASSES = ("no", "yes")
_FEWEST_RECORDS_THAT_SHOW_CLASSES = 20
_LONGEST_SUBJECT_LETTERS = 60
_PREVIEW_CHARACTERS = 20

_STEPS = (
    by_name.name_question,
    by_name.name_translation,
    by_name.name_choices,
    by_name.name_answer,
    by_name.name_context,
    find_choices.find_named_columns,
    find_choices.find_key,
    find_choices.find_choices,
    by_name.name_solution,
    find_question.check_question,
    find_question.find_question,
    find_other_parts.find_context,
    find_other_parts.find_answer,
    find_other_parts.find_solution,
    find_other_parts.find_code,
    find_question.find_further_prompts,
    joint_prompt.join_prompt,
    find_question.doubt_unnamed_question,
)


def guess(file: BenchmarkFile, asked: Fields) -> Fields:
    """Fill in the roles that the user did not name."""
    records = file.records
    if file.canaries and not file.header:  # Such a table is read by the places of its other columns.
        records = [{name: cell for name, cell in record.items() if name.isdecimal()} for record in records]
    draft = Draft(records, columns_of(records))
    given.apply_flags(draft, asked, file.where)
    if file.header:
        given.apply_known_layout(draft)
    else:
        given.apply_positions(draft)
    _name_id_and_subject(draft)
    for step in _STEPS:
        step(draft)
    if not draft.question:
        raise InputError(_no_question_message(draft, file))
    _compare_numbered_texts(draft)
    find_other_parts.doubt_passage(draft)
    return Fields(
        question=draft.question.path,
        answer=_path(draft.answer),
        choices=_paths(draft.choices),
        context=_path(draft.context),
        id=_path(draft.id),
        subject=_path(draft.subject),
        before_question=_paths(draft.before_question),
        further_prompts=_paths(draft.further_prompts),
        other_answers=_paths(draft.other_answers),
        solution=_path(draft.solution),
        unused=_paths(unused_columns(draft)),
        also_alone=_paths(draft.also_alone),
        has_turns=draft.question.has_turns and not draft.before_question,
        is_pair=draft.is_pair,
        is_reversible=draft.is_reversible,
        class_names=_class_names(draft, file),
        label_sense=_label_sense(draft),
        doubts=tuple(f"{file.where}: {doubt}" for doubt in draft.doubts),
    )


def _name_id_and_subject(draft: Draft) -> None:
    """Take these by their names, unless `key` holds the answers' letters or `task` the whole problem."""
    draft.id = draft.id or draft.first_named("id", _may_be_id)
    draft.subject = draft.first_named("subject", lambda column: column.holds(str) and not _is_own_text(column))


def _may_be_id(column: Column) -> bool:
    return column.holds(str, int) and not (column.name == "key" and column.is_tag and column.length == 1)


def _is_own_text(column: Column) -> bool:
    return column.length >= _LONGEST_SUBJECT_LETTERS and column.variety > MOST


def _compare_numbered_texts(draft: Draft) -> None:
    """Tell whether sentence1 and sentence2 are of equal standing, or a premise and a shorter hypothesis."""
    if not draft.question or not draft.context or not series_in([draft.context, draft.question]):
        return
    labels = {answer.lower() for answer in draft.answer.answers} if draft.answer else set()
    is_labelled_inference = not labels.isdisjoint(_INFERENCE_CLASSES) or labels - {"-1"} == {"0", "1", "2"}
    draft.is_inference = is_labelled_inference or not are_alike(draft, [draft.context, draft.question])
    draft.is_pair = not draft.is_inference


def _class_names(draft: Draft, file: BenchmarkFile) -> tuple[str, ...]:
    """Say what answers that are class numbers mean: as the file's schema says, or else by convention."""
    answer = draft.answer
    if not answer or draft.choices:
        return ()
    if answer.path in file.class_names:
        return file.class_names[answer.path]
    if draft.class_names:
        return draft.class_names
    if (
        answer.name not in NAMES["label"]
        and not _label_sense(draft)
        and len(draft.records) < _FEWEST_RECORDS_THAT_SHOW_CLASSES
    ):
        return ()
    numbers = answer.answers - {"-1"}
    if numbers <= {"0", "1"}:
        return _BINARY_INFERENCE_CLASSES if draft.is_inference else _BINARY_CLASSES
    return _INFERENCE_CLASSES if draft.is_inference and numbers <= {"0", "1", "2"} else ()


def _label_sense(draft: Draft) -> str:
    return draft.answer.affirmed_quality if draft.answer and not draft.choices else ""


def _no_question_message(draft: Draft, file: BenchmarkFile) -> str:
    if file.header:
        fields = f"Its fields are {', '.join(_paths(draft.columns))}."
    else:
        previews = (f"{name} ({str(value)[:_PREVIEW_CHARACTERS]!r})" for name, value in file.records[0].items())
        fields = f"It has no header, so its columns are {', '.join(previews)}."
    return (
        f"{file.where}: cannot tell which field holds the question. {fields} "
        "Name it with --question, and the others with --answer, --choices and --context."
    )


def _path(column: Column | None) -> str | None:
    return column.path if column else None


def _paths(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.path for column in columns)
