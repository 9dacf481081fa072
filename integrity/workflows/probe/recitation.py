"""The test `recitation`: given the start of an item, does the model write the rest word for word?

A count of recitations has no p value by itself, so it is held against a reference model's, or against the count for
held-out items. An item counts if it is recited in any format. The control gets as many tries, which pays for them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from integrity.audit.probed import Guard, ProbeTest, Recitation
from integrity.benchmark.item import Item
from integrity.formatting import count
from integrity.models.language.saved_calls import SavedModel
from integrity.stats.memorisation import recitation_p_by_held_out, recitation_p_by_reference
from integrity.workflows.probe.cues import RECITED_WORDS, Cue, cue_of, template_phrases
from integrity.workflows.probe.formats import formats_for
from integrity.workflows.probe.likeness import require_control
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.trial import Detectable, Measured, NotApplicableError

GENERATED_TOKENS = 48

_RECITATIONS_KEPT = 20
_FEWEST_WORDS_KEPT = RECITED_WORDS // 2
_TOO_SHORT = "it has too few words of its own to recite"
_REFUSED = "the model refused it, so it is unchecked"


@dataclass(frozen=True)
class _Control:
    """What the model's recitations are held against."""

    guard: Guard
    finding: str
    p: float
    p_if_recited: Callable[[int], float]
    """Gives the p value that there would be if the model recited so many items."""


@dataclass(frozen=True)
class RecitationTrial:
    """The test, ready to run. Each item has a cue for each format."""

    cues: Sequence[Sequence[Cue]]
    held_out_cues: Sequence[Sequence[Cue]]
    too_short: int
    held_out_fault: str
    """Why the held-out items that were given are no control, if they are none."""

    @property
    def requests(self) -> list[str]:
        return list(dict.fromkeys(cue.prompt for cues in (*self.cues, *self.held_out_cues) for cue in cues))

    def run(self, model: SavedModel, references: Sequence[SavedModel]) -> Measured:
        answers = recitations(self.cues, model)
        answered = [(cues, answer) for cues, answer in zip(self.cues, answers, strict=True) if answer]
        reasons = {_TOO_SHORT: self.too_short, _REFUSED: len(answers) - len(answered)}
        left_out = {reason: items for reason, items in reasons.items() if items}
        if not answered:
            raise NotApplicableError("The model refused to continue any item, so all are unchecked.", left_out)
        recited = [answer.recited for _, answer in answered]
        possible_controls = (
            _by_references(recited, [cues for cues, _ in answered], references),
            _by_held_out(recited, recitations(self.held_out_cues, model)),
        )
        controls = [control for control in possible_controls if control]
        sentences = [
            f"The model recited {sum(recited):,} of {count(len(recited), 'item')}, "
            f"with {RECITED_WORDS} or more of an item's own words in a row.",
            *(control.finding for control in controls),
            self.held_out_fault,
        ]
        if not controls:
            sentences.append("A verdict needs a control, since quotations are recited too: --reference or --held-out.")

        def detectable(alpha: float) -> Detectable | None:
            for items in range(1, len(recited) + 1):
                if all(control.p_if_recited(items) <= alpha for control in controls):
                    return Detectable(items / len(recited), f"It would have found a model that recites {items:,}.")
            return None

        best = sorted((answer for _, answer in answered), key=lambda answer: -answer.words)[:_RECITATIONS_KEPT]
        return Measured(
            items=len(recited),
            p=max((control.p for control in controls), default=None),  # The model must stand out from every control.
            finding=" ".join(filter(None, sentences)),
            guard=controls[0].guard if controls else Guard.NONE,
            detectable=detectable,
            left_out=left_out,
            recitations=[answer for answer in best if answer.words >= _FEWEST_WORDS_KEPT],
        )


def prepare(material: Material) -> RecitationTrial:
    """Cut up the items that are long enough, and the held-out ones if they can be a control."""
    held_out, fault = material.held_out_items, ""
    if material.held_out:
        try:
            require_control(material)
        except NotApplicableError as reason:
            held_out, fault = [], str(reason)
    # Both sets lose the same phrases, or the held-out items would be the easier to recite.
    template = template_phrases([*material.items, *held_out])
    formats = formats_for(material.items)

    def usable_cues(items: Sequence[Item]) -> list[list[Cue]]:
        cues_by_item = ([cue_of(item, way, template) for way in formats] for item in items)
        return [cues for cues in cues_by_item if all(cue.can_be_recited for cue in cues)]

    cues = usable_cues(material.items)
    too_short = len(material.items) - len(cues)
    if not cues:
        raise NotApplicableError("The items are too short, or too much alike, to be recited.", {_TOO_SHORT: too_short})
    return RecitationTrial(cues, usable_cues(held_out), too_short, fault)


def recitations(cues_by_item: Sequence[Sequence[Cue]], model: SavedModel) -> list[Recitation | None]:
    """Give each item's best recitation in any format, or None if the model refused it in all."""
    prompts = [cue.prompt for cues in cues_by_item for cue in cues]
    continuations = model.generate(prompts, GENERATED_TOKENS, f"{ProbeTest.RECITATION}, {model.name}")
    by_prompt = {prompt: text for prompt, text in zip(prompts, continuations, strict=True) if text is not None}
    tries = ([cue.answered(by_prompt[cue.prompt]) for cue in cues if cue.prompt in by_prompt] for cues in cues_by_item)
    return [max(answers, key=lambda answer: answer.words, default=None) for answers in tries]


def _by_references(
    recited: Sequence[bool], cues: Sequence[Sequence[Cue]], references: Sequence[SavedModel]
) -> _Control | None:
    if not references:
        return None
    answers_by_item = zip(*(recitations(cues, reference) for reference in references), strict=True)
    also = [any(answer and answer.recited for answer in answers) for answers in answers_by_item]
    both = sum(own and other for own, other in zip(recited, also, strict=True))
    only_references = sum(also) - both
    return _Control(
        guard=Guard.REFERENCE,
        finding=f"{' or '.join(reference.name for reference in references)}, as the reference, recited {sum(also):,}.",
        p=recitation_p_by_reference(sum(recited) - both, only_references),
        p_if_recited=lambda items: recitation_p_by_reference(max(0, items - both), only_references),
    )


def _by_held_out(recited: Sequence[bool], answers: Sequence[Recitation | None]) -> _Control | None:
    control = [answer.recited for answer in answers if answer]
    if not control:
        return None

    def p_if_recited(items: int) -> float:
        return recitation_p_by_held_out(items, len(recited), sum(control), len(control))

    finding = f"Of {count(len(control), 'held-out item')}, the model recited {sum(control):,}."
    return _Control(Guard.HELD_OUT, finding, p_if_recited(sum(recited)), p_if_recited)
