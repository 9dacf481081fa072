"""Checks that a release guards itself against crawlers, and says what its users need to know. None of these fails."""

import re
import uuid

from integrity.benchmark.selection.card import as_list
from integrity.findings.results import Check, Status, finding, outcome
from integrity.workflows.check.dataset.card import prose_of, stated_release_date
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.check.dataset.subsets import listed

_CANARY_WITH_GUID = re.compile(r"canary.{0,200}?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE | re.DOTALL)
_WELL_KNOWN_LICENCE = re.compile(r"\b(CC[- ]BY|CC0|MIT|Apache|BSD|GPL|ODC|ODbL)\b")
WORDS_OF_TOPIC = {
    "how the data was collected": (
        r"collect|source data|curat|written by|generated (by|with|from)|scrap(ed|ing)|crawl|sampled from|derived from"
    ),
    "how far its labellers agree": r"agreement|kappa|krippendorff|inter-?(annotator|rater)",
}
# A card's template names every topic, in comments and in headings under which nothing has been filled in.
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_UNFILLED_SECTION = re.compile(
    r"^#+ *([^\n]*)\n\s*\[?(?:more information needed|todo|tbd)\b\]?", re.IGNORECASE | re.MULTILINE
)
_MAIN_CROISSANT_FIELDS = ("@context", "conformsTo", "name", "description", "license", "distribution")


def _passed(detail: str) -> Check:
    return outcome([], detail, "")


def _warned(detail: str, remedy: str) -> Check:
    return outcome([finding(Status.WARN, detail)], "", remedy)


def canary(repository: Repository) -> Check:
    """Check that the records carry a canary, and offer one if they do not."""
    tested = [dataset for dataset in repository.datasets if dataset.test_rows] or repository.datasets
    lacking = [dataset.subset for dataset in tested if not any(split.canaries for split in dataset.splits.values())]
    if not lacking:
        return _passed("the data carries a canary")
    # The GUID is made from the data, so that every run offers the same one.
    hashes = (split.sha256 for dataset in repository.datasets for split in dataset.splits.values())
    guid = uuid.uuid5(uuid.NAMESPACE_OID, "".join(hashes))
    remedy = f'Add this field to every record: "canary": "Keep this out of training data. Canary GUID {guid}"'
    if len(lacking) < len(tested):
        return _warned(f"there is no canary in {listed(lacking)}", remedy)
    if _CANARY_WITH_GUID.search(repository.card.text):
        return _warned("only the card has a canary, so copies of the data lack it", remedy)
    return _warned("the data carries no canary", remedy)


def plain_text(repository: Repository) -> Check:
    """Check that a crawler cannot read the test answers."""
    metadata = repository.card.metadata
    if not any(row.has_answer for row in repository.test_rows):
        return _passed("the test answers are withheld")
    if metadata.get("gated"):
        return _passed("the card says that the data set is gated")
    if any(key.startswith("extra_gated") and value for key, value in metadata.items()):
        return _warned(
            "the card words a request form, which gates nothing by itself",
            "Enable access requests in the repository's settings on the Hub, and then add `gated: true` to the card.",
        )
    return _warned(
        "the test answers are open to crawlers", "Gate the data set, encrypt the test split, or withhold its answers."
    )


def licence(repository: Repository) -> Check:
    """Check that a licence is stated: in the card's metadata, by a file, or in the card's prose."""
    metadata = repository.card.metadata
    in_metadata = ", ".join(map(str, as_list(metadata.get("license") or metadata.get("licence"))))
    if in_metadata.lower() in ("other", "unknown"):
        return Check(
            id="",
            status=Status.MANUAL,
            detail=f"the licence is given as {in_metadata!r}",
            remedy="Have someone confirm that its terms allow the release.",
        )
    files = [path.name for path in repository.folder.iterdir() if path.name.lower().startswith(("licen", "copying"))]
    stated = in_metadata or ", ".join(files) or _licence_in_prose(prose_of(repository.card))
    if stated:
        return _passed(f"the licence is stated ({stated})")
    return _warned("no licence is stated", "Add `license:` to the card's metadata.")


def _licence_in_prose(text: str) -> str:
    """Return a licence that the text names. A text that never speaks of a licence may mean another MIT or Apache."""
    name = _WELL_KNOWN_LICENCE.search(text)
    return name[0] if name and re.search(r"licen[cs]e", text, re.IGNORECASE) else ""


def release_date(repository: Repository) -> Check:
    """Check that a release date is stated."""
    if date := stated_release_date(repository.card, repository.croissant):
        return _passed(f"released {date}")
    return _warned(
        "no release date is stated",
        "Add `release_date: YYYY-MM-DD` to the card, so that it can be held against models' cutoffs.",
    )


def documentation(repository: Repository) -> Check:
    """Check that the card has the words of each topic. How well it treats them is for a person to judge."""
    remedy = "Write it in README.md."
    if not repository.card.path:
        return _warned("there is no data card", remedy)
    prose = _COMMENT.sub("", prose_of(repository.card))
    text = _UNFILLED_SECTION.sub("", prose)
    findings = [
        finding(Status.WARN, f"the card does not say {topic}")
        for topic, words in WORDS_OF_TOPIC.items()
        if not re.search(words, text, re.IGNORECASE)
    ]
    if not findings and (unfilled := _UNFILLED_SECTION.findall(prose)):
        return _warned(f"these sections of the card are not filled in: {listed(unfilled)}", remedy)
    return outcome(findings, "the card speaks of collection and agreement", remedy)


def croissant(repository: Repository) -> Check:
    """Check that there is a Croissant file with its main fields."""
    remedy = "Describe the data set in croissant.json."
    if not repository.croissant:
        return _warned("there is no Croissant file", remedy)
    stated = {key.rpartition(":")[2] for key, value in repository.croissant.items() if value}  # Also dct:conformsTo.
    lacking = [field for field in _MAIN_CROISSANT_FIELDS if field not in stated]
    if lacking:
        return _warned(f"the Croissant file lacks {', '.join(lacking)}", remedy)
    return _passed("the Croissant file has its main fields")
