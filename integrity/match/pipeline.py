"""Takes a batch of text through the steps that follow `prepare`: propose, measure and judge."""

import numpy as np

from integrity.match.judge.doubts import Doubt
from integrity.match.judge.evidence import Evidence, ItemFacts
from integrity.match.judge.matches import MATCH, SCORE_DECIMALS, are_copies_of_a_twin, as_matches_of_items
from integrity.match.judge.roles import apply_roles
from integrity.match.judge.rules import judge
from integrity.match.measure.align import new_alignment_table
from integrity.match.measure.candidates import measure, new_measuring_tools
from integrity.match.measure.records import CANDIDATE, MEASUREMENT
from integrity.match.measure.siblings import Siblings
from integrity.match.prepare.search import PreparedSearch
from integrity.match.propose.candidates import new_trial, propose
from integrity.match.propose.traces import TRACE
from integrity.match.workspace import TRACE_COUNT, Workspace, new_workspace
from integrity.native.jit import Array, bound
from integrity.text import characters

_INITIAL_CANDIDATES = _INITIAL_TRACES = 1 << 14


class Pipeline:
    """One worker's memory for the steps. A segment is a span of `source`, the texts' UTF-8 laid end to end."""

    def __init__(self, search: PreparedSearch, longest_segment_bytes: int) -> None:
        self._search = search
        self._items = bound(search.items)
        self._passes = [bound(search_pass) for search_pass in search.passes]
        self._character_table = bound(characters.table())
        self._tools = bound(new_measuring_tools())
        self._table = bound(new_alignment_table())
        self._trial = bound(new_trial())
        self._candidates = np.empty(_INITIAL_CANDIDATES, CANDIDATE)
        self._traces = np.empty(_INITIAL_TRACES, TRACE)
        self._trace_count = 0
        self._siblings = Siblings(search, self._table)
        self._templates = bound(self._siblings.templates)
        self._facts = ItemFacts(search.items)
        self._longest_segment_bytes = longest_segment_bytes
        self._workspace = self._new_workspace()

    def make_room(self, segment_bytes: int) -> None:
        """Call this before a segment that may be longer than any so far."""
        if segment_bytes > self._longest_segment_bytes:
            self._longest_segment_bytes = max(segment_bytes, 2 * self._longest_segment_bytes)
            self._workspace = self._new_workspace()

    def _new_workspace(self) -> Workspace:
        most_seeds = max(len(search_pass.seed_table.seeds) for search_pass in self._search.passes)
        items = self._search.items
        longest_part = int(np.diff(items.part_spans).max(initial=0))
        workspace = new_workspace(self._longest_segment_bytes, len(items.traits), most_seeds, longest_part)
        self._counters = workspace.counters
        return bound(workspace)

    def propose(self, source: Array, starts: Array, ends: Array, *, screening: bool) -> Array:
        """The candidates of all passes, in their segments' order."""
        by_pass = [
            self._propose_in_pass(number, source, starts, ends, screening) for number in range(len(self._passes))
        ]
        if len(by_pass) == 1:
            return by_pass[0]
        candidates = np.concatenate(by_pass)
        return candidates[np.argsort(candidates["segment"], kind="stable")]

    def traces(self) -> Array:
        """The traces that the latest screening came across, in their segments' order."""
        return self._traces[: self._trace_count].copy()

    def _propose_in_pass(self, number: int, source: Array, starts: Array, ends: Array, screening: bool) -> Array:
        while True:
            count = propose(
                self._items,
                self._passes[number],
                source,
                starts,
                ends,
                screening,
                self._character_table,
                self._workspace,
                self._table,
                self._trial,
                self._candidates,
                self._traces,
            )
            if not self._search.passes[number].by_symbols:
                self._trace_count = int(self._counters[TRACE_COUNT])
            if count <= len(self._candidates) and self._trace_count <= len(self._traces):
                return self._candidates[:count].copy()
            self._candidates = np.empty(max(count, len(self._candidates)), CANDIDATE)
            self._traces = np.empty(max(self._trace_count, len(self._traces)), TRACE)

    def measure(self, candidates: Array, source: Array, segment_bounds: Array) -> Array:
        """The measurements of those candidates whose question scores enough to be recorded."""
        self._siblings.profile(candidates["item"])
        measurements = np.empty(len(candidates), MEASUREMENT)
        count = measure(
            self._items,
            self._templates,
            candidates,
            source,
            segment_bounds,
            self._tools,
            self._workspace,
            self._table,
            measurements,
        )
        return measurements[:count]

    def evidence(self, measurements: Array) -> Evidence:
        return Evidence(measurements, self._facts, self._siblings.templates)

    def judge(self, measurements: Array) -> Array:
        """The matches among the measurements, each with its segment as its `document`."""
        evidence = self.evidence(measurements)
        is_recorded, doubts = apply_roles(evidence, *judge(evidence))
        benchmarks = self._search.items.traits["benchmark"][measurements["item"]]
        is_recorded &= ~are_copies_of_a_twin(measurements, benchmarks, is_recorded, doubts)
        is_right = evidence.answer_found & ~measurements["wrong_choice_fits_better"] & ~measurements["answer_is_listed"]

        matches = np.zeros(len(measurements), MATCH)
        matches["document"] = measurements["segment"]
        for name in ("item", "start", "end"):
            matches[name] = measurements[name]
        matches["score"] = measurements["score"].round(SCORE_DECIMALS)
        matches["doubt"] = doubts
        matches["answer_found"] = (is_right | evidence.is_blank_filled) & (doubts != Doubt.PASSAGE_ONLY)
        matches["solution_found"] = measurements["solution_found"]
        matches["passage_found"] = evidence.passage_found | (evidence.is_led_by_passage & (doubts == Doubt.NONE))
        return as_matches_of_items(matches[is_recorded], self._search)
