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
from integrity.stats.memorisation import recitation_p_beyond_share, recitation_p_by_held_out, recitation_p_by_reference
from integrity.workflows.probe.cues import RECITED_WORDS, Cue, cue_of, template_phrases
from integrity.workflows.probe.formats import formats_for
from integrity.workflows.probe.likeness import require_control
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.trial import Detectable, Measured, NotApplicableError

GENERATED_TOKENS = 48

# For a continuation that was cut short. Many tokenizers spend a token on each letter of Russian, or digit of a number.
_GENERATED_TOKENS_IF_ON_TRACK = 512
# A model that is abler than the reference recites more quotations and stock phrases, with no leak. This share of the
# items is allowed for that. It is an assumption, and not a measurement.
_SHARE_RECITED_BY_SKILL = 0.05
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
        if not any(answer.continuation.strip() for _, answer in answered):
            raise NotApplicableError("The model wrote nothing after any item, so all are unchecked.", left_out)
        recited = [answer.recited for _, answer in answered]
        by_held_out = _by_held_out(recited, recitations(self.held_out_cues, model))
        by_references = _by_references(
            recited, [cues for cues, _ in answered], references, allows_for_skill=by_held_out is None
        )
        controls = [control for control in (by_references, by_held_out) if control]
        sentences = [
            f"The model recited {sum(recited):,} of {count(len(recited), 'item')}, "
            f"with {RECITED_WORDS} or more of an item's own words in a row.",
            *(control.finding for control in controls),
            self.held_out_fault,
        ]
        if not controls and not self.held_out_fault:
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
    template = template_phrases([*material.all_items, *held_out])
    formats = formats_for(material.items)

    def usable_cues(items: Sequence[Item]) -> list[list[Cue]]:
        cues_by_item = ([cue_of(item, way, template) for way in formats] for item in items)
        return [cues for cues in cues_by_item if all(cue.can_be_recited for cue in cues)]

    cues = usable_cues(material.items)
    too_short = len(material.items) - len(cues)
    if not cues:
        raise NotApplicableError("The items are too short, or too much alike, to be recited.", {_TOO_SHORT: too_short})
    held_out_cues = usable_cues(held_out)
    if held_out and not held_out_cues:
        fault = "The held-out items are too short to be recited, so they are no control."
    return RecitationTrial(cues, held_out_cues, too_short, fault)


def recitations(cues_by_item: Sequence[Sequence[Cue]], model: SavedModel) -> list[Recitation | None]:
    """Give each item's best recitation in any format, or None if the model refused it in all."""
    all_cues = [cue for cues in cues_by_item for cue in cues]
    by_prompt = _continuations(all_cues, model, GENERATED_TOKENS)
    cut_short = [cue for cue in all_cues if cue.is_cut_short(by_prompt.get(cue.prompt, ""))]
    by_prompt |= _continuations(cut_short, model, _GENERATED_TOKENS_IF_ON_TRACK)
    tries = ([cue.answered(by_prompt[cue.prompt]) for cue in cues if cue.prompt in by_prompt] for cues in cues_by_item)
    return [max(answers, key=_merit, default=None) for answers in tries]


def _merit(answer: Recitation) -> tuple[int, bool]:
    return answer.words, bool(answer.continuation.strip())


def _continuations(cues: Sequence[Cue], model: SavedModel, most_tokens: int) -> dict[str, str]:
    """Give the continuation of each prompt that the model does not refuse."""
    prompts = [cue.prompt for cue in cues]
    continuations = model.generate(prompts, most_tokens, f"{ProbeTest.RECITATION}, {model.name}")
    return {prompt: text for prompt, text in zip(prompts, continuations, strict=True) if text is not None}


def _by_references(
    recited: Sequence[bool], cues: Sequence[Sequence[Cue]], references: Sequence[SavedModel], *, allows_for_skill: bool
) -> _Control | None:
    if not references:
        return None
    answers_by_item = zip(*(recitations(cues, reference) for reference in references), strict=True)
    also = [any(answer and answer.recited for answer in answers) for answers in answers_by_item]
    both = sum(own and other for own, other in zip(recited, also, strict=True))
    only_references = sum(also) - both

    def p_if_recited(items: int) -> float:
        only_model = max(0, items - both)
        p = recitation_p_by_reference(only_model, only_references)
        if allows_for_skill:
            return max(p, recitation_p_beyond_share(only_model, len(recited), _SHARE_RECITED_BY_SKILL))
        return p

    finding = f"{' or '.join(reference.name for reference in references)}, as the reference, recited {sum(also):,}."
    if allows_for_skill and sum(recited) > both:
        finding += f" Without --held-out, {_SHARE_RECITED_BY_SKILL:.0%} of the items are allowed for as quotations."
    return _Control(Guard.REFERENCE, finding, p_if_recited(sum(recited)), p_if_recited)


def _by_held_out(recited: Sequence[bool], answers: Sequence[Recitation | None]) -> _Control | None:
    control = [answer.recited for answer in answers if answer]
    if not control:
        return None

    def p_if_recited(items: int) -> float:
        return recitation_p_by_held_out(items, len(recited), sum(control), len(control))

    finding = f"Of {count(len(control), 'held-out item')}, the model recited {sum(control):,}."
    return _Control(Guard.HELD_OUT, finding, p_if_recited(sum(recited)), p_if_recited)
