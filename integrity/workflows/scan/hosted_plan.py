"""Plans the part of a scan that hosted indexes answer, and refuses it without the user's leave to send items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from integrity.audit.manifest import HostedEntry
from integrity.benchmark.item import Benchmark
from integrity.errors import InputError
from integrity.hosted.policy import MAX_REQUESTS, METHOD
from integrity.hosted.services import HostedIndex, hosted_index, is_hosted
from integrity.reporting.wording import hosted as wording
from integrity.workflows.scan.request import Request

if TYPE_CHECKING:
    from integrity.hosted.phrases import Phrases


@dataclass(frozen=True)
class HostedCorpus:
    """A hosted index among a scan's corpora, and what it is to be asked."""

    number: int  # among the request's corpora
    index: HostedIndex
    phrases: list["Phrases"]  # for each item of the scan

    @property
    def audit_entry(self) -> HostedEntry:
        return HostedEntry(name=self.index.name, address=self.index.address, method=METHOD)

    def forecast(self, items: Sequence[int]) -> str:
        """Say how long it will take to look these items up."""
        fewest = sum(len(self.phrases[item].needed) for item in items)
        requests = (fewest, MAX_REQUESTS * len(items))
        return wording.forecast(self.index.name, len(items), requests, self.index.seconds_per_request)


def plan_hosted(request: Request, benchmarks: Sequence[Benchmark]) -> list[HostedCorpus]:
    """List the request's hosted indexes. One that is named twice counts once. Nothing is sent yet."""
    number_by_index: dict[HostedIndex, int] = {}
    for number, name in enumerate(request.corpora):
        if is_hosted(name):
            number_by_index.setdefault(hosted_index(name, request.access), number)
    if not number_by_index:
        if request.access.endpoint or request.access.rate:
            raise InputError(
                "--endpoint and --rate belong to a hosted index. Name one as a corpus, such as infini-gram:INDEX."
            )
        return []

    from integrity.hosted.phrases import pick_phrases  # Its patterns are slow to compile.

    _check_flags(request, next(iter(number_by_index)))
    corpora = [
        HostedCorpus(number, index, [phrases for each in benchmarks for phrases in pick_phrases(each.items, index)])
        for index, number in number_by_index.items()
    ]
    if not request.access.send_items:
        first = corpora[0]
        raise InputError(
            f"{first.index.name}: a hosted index is searched by sending it phrases of your items. "
            f"{wording.disclosure(first.index.address)} Nothing was sent. "
            "Give --send-items (send_items=True in Python) to allow it, or scan the corpus's files.\n"
            + "\n".join(corpus.forecast(range(len(corpus.phrases))) for corpus in corpora)
        )
    return corpora


def _check_flags(request: Request, index: HostedIndex) -> None:
    """Refuse whatever a hosted index cannot answer."""
    flags_that_need_text = {"--rules": request.rules, "--reworded": request.reworded, "--canary": request.canaries}
    for flag, value in flags_that_need_text.items():
        if value:
            raise InputError(
                f"{index.name}: is a hosted index, and {flag} needs all of the text. Scan the corpus's files."
            )
    if request.where.share or request.where.merge:
        raise InputError(
            f"{index.name}: is a hosted index, which gets one request at a time, so parts cannot share it. "
            "Look it up in a scan of its own, without --part and --merge."
        )
    if request.text_fields and all(map(is_hosted, request.corpora)):
        raise InputError(f"{index.name}: is a hosted index, whose documents have no fields. Leave --text-field out.")
