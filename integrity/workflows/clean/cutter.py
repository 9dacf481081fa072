"""Cuts matched spans out of a document, and checks with the matcher that they are gone."""

from collections.abc import Collection, Sequence

from integrity.audit.folder import Audit, manifest_of
from integrity.audit.items import stored_benchmarks
from integrity.match.matcher import Matcher, prepare

Span = tuple[int, int]
_ROUNDS = 8


class Cutter:
    def __init__(self, audit: Audit, items: Collection[int], margin: int, *, suspects: bool) -> None:
        self._matcher = Matcher(prepare(stored_benchmarks(audit)))
        self._items, self._margin, self._suspects = items, margin, suspects
        self._threshold = manifest_of(audit).settings.threshold

    def __call__(self, strings: list[str], spans: Sequence[Span]) -> dict[str, str] | None:
        """What the document's strings become. None if nothing worth keeping is left, or the leak will not go."""
        current = strings
        for _ in range(_ROUNDS):
            changes = self._cut(current, spans)
            current = [changes.get(text, text) for text in current]
            if not changes or not any(text.strip() for text in current):
                return None
            # One copy of an item can hide another, and a cut can bring two halves of one together.
            found, _ = self._matcher.match(["\n".join(current)])
            found = found if self._suspects else found[(found["doubt"] == 0) & (found["score"] >= self._threshold)]
            spans = [
                (start, end) for item, start, end in found[["item", "start", "end"]].tolist() if item in self._items
            ]
            if not spans:
                is_empty = not any(
                    new.strip() for old, new in zip(strings, current, strict=True) if old != new or " " in new
                )
                return None if is_empty else {old: new for old, new in zip(strings, current, strict=True) if old != new}
        return None

    def _cut(self, strings: list[str], spans: Sequence[Span]) -> dict[str, str]:
        """The margin stays within each string that a span touches, so a neighbouring field is not harmed."""
        cuts: dict[str, list[Span]] = {}
        first = 0
        for text in strings:
            for start, end in spans:
                if start < first + len(text) and end > first:
                    cuts.setdefault(text, []).append((start - first - self._margin, end - first + self._margin))
            first += len(text) + 1
        return {text: _without(text, own) for text, own in cuts.items()}


def _without(text: str, cuts: list[Span]) -> str:
    kept, at = [], 0
    for start, end in sorted(cuts):
        kept.append(text[at : max(at, start)])
        at = max(at, end)
    return " ".join(filter(None, [*kept, text[at:]]))
