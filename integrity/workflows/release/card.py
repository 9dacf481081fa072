"""Writes the card of a release. What the authors wrote stays as they wrote it, comments in the YAML too."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from integrity.benchmark.selection.card import as_list, parse_yaml
from integrity.reporting import markdown
from integrity.reporting.table import Table
from integrity.workflows.check.dataset.card import prose_of
from integrity.workflows.check.dataset.checks.release import WORDS_OF_TOPIC
from integrity.workflows.release.card_metadata import Metadata, metadata_of
from integrity.workflows.release.part import Part

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<yaml>.*?)^---[ \t]*(\n|\Z)", re.DOTALL | re.MULTILINE)
_START = "<!-- integrity release rewrites everything from here -->"
_END = "<!-- to here -->"
_OWN_SECTION = re.compile(f"{re.escape(_START)}.*?{re.escape(_END)}", re.DOTALL)
_UNFILLED = "[More Information Needed]"  # The Hub's own template has this mark, and `check` warns of it.
_YAML_WIDTH_COLUMNS = 120


class _Section(NamedTuple):
    """A section that only the authors can fill."""

    heading: str
    hint: str
    words: str
    """A pattern that matches a card which has the section already, under whatever heading."""


_COLLECTION, _AGREEMENT = WORDS_OF_TOPIC.values()
_REQUIRED_SECTIONS = (
    _Section("Data collection", "Who wrote the items, from which sources, and when?", _COLLECTION),
    _Section("Labels and agreement", "Who gave the answers, and how often did they agree?", _AGREEMENT),
)
_FURTHER_SECTIONS = (
    _Section("Intended use", "What does a score measure, and how is it computed?", r"intended|^#+ *(direct )?uses?\b"),
    _Section("Limitations", "What does it not cover, and which faults are known?", r"limitation|known issues"),
)


def card_of(part: Part, folder: Path) -> str:
    """Return the text of the folder's README.md."""
    repository = part.plan.repository
    metadata = metadata_of(part, folder)
    if part.is_private:
        title = f"# The held-back part of {markdown.escape(repository.name)}"
        warning = "Never publish this folder. `integrity probe --held-out` compares the public items with these."
        return f"---\n{_as_yaml(metadata)}---\n\n{title}\n\n{warning}\n\n{_own_section(part, metadata)}\n"

    text = repository.card.text
    front_matter = _FRONT_MATTER.match(text)
    if front_matter and not repository.card.metadata and front_matter["yaml"].strip():
        front_matter = None  # The lines are rules in the prose.
    header = _with_keys(front_matter["yaml"] if front_matter else "", metadata)
    body = text[front_matter.end() if front_matter else 0 :].strip("\n") or f"# {markdown.escape(repository.name)}"
    own_section = _own_section(part, metadata)
    body, replaced = _OWN_SECTION.subn(lambda earlier: own_section, body, count=1)
    blocks = [body] if replaced else [body, own_section]
    blocks += [f"## {each.heading}\n\n<!-- {each.hint} -->\n{_UNFILLED}" for each in lacking_sections(part)]
    return f"---\n{header}---\n\n" + "\n\n".join(blocks) + "\n"


def lacking_sections(part: Part) -> list[_Section]:
    """List the sections to add. A card that has all that `check` asks for gets none."""
    prose = _OWN_SECTION.sub("", prose_of(part.plan.repository.card))

    def lacking(sections: tuple[_Section, ...]) -> list[_Section]:
        return [each for each in sections if not re.search(each.words, prose, re.IGNORECASE | re.MULTILINE)]

    required = lacking(_REQUIRED_SECTIONS)
    return [*required, *lacking(_FURTHER_SECTIONS)] if required else []


def _own_section(part: Part, metadata: Metadata) -> str:
    plan = part.plan
    rows = [[subset, split, f"{size:,}"] for subset, splits in part.subsets.items() for split, size in splits.items()]
    blocks = [markdown.table(Table("records", "Records", ["Configuration", "Split", ">Records"], rows))]
    shuffled = metadata.get("shuffled")
    if isinstance(shuffled, dict) and shuffled.get("orders"):
        orders = " and the ".join(map(str, as_list(shuffled["orders"])))
        exception = ", but for those that `options_left` lists above" if shuffled.get("options_left") else ""
        blocks.append(f"The {orders} are in a random order from the seed {shuffled.get('seed')}{exception}.")
    if plan.private and not part.is_private:
        held_back = sum(map(len, plan.private.values()))
        blocks.append(f"The authors keep a random share of the test records private: {held_back:,} in all.")
    if part.has_canary:
        blocks.append(f"The data carries this canary:\n\n    {' '.join(part.canary.text.split())}")
    return "\n\n".join([_START, *blocks, _END])


def _as_yaml(metadata: Metadata) -> str:
    return yaml.dump(
        metadata,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None if any(isinstance(value, list | dict) for value in metadata.values()) else False,
        width=_YAML_WIDTH_COLUMNS,
    )


class _Dumper(yaml.SafeDumper):
    """Writes a value out each time that it occurs, since keys that are written apart cannot share anchors."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _with_keys(header: str, metadata: Metadata) -> str:
    """Set keys of a card's YAML, and leave the lines of all others untouched where that can be done."""
    stated = parse_yaml(header) or {}
    wanted = {key: value for key, value in stated.items() if str(key).lower() not in metadata} | metadata
    lines = header.splitlines(keepends=True)
    document = yaml.compose(header, Loader=yaml.SafeLoader)
    entries = document.value if document else []
    first_lines = [key.start_mark.line for key, _ in entries]
    for (key, _), first, stop in reversed(list(zip(entries, first_lines, [*first_lines[1:], None], strict=False))):
        if str(key.value).lower() in metadata:
            lines[first:stop] = [line for line in lines[first:stop] if line.startswith("#")]
    edited = "".join(lines) + _as_yaml(metadata)
    try:
        return edited if parse_yaml(edited) == wanted else _as_yaml(wanted)
    except ValueError:  # The header is on one line, or another key refers to an anchor that has gone.
        return _as_yaml(wanted)
