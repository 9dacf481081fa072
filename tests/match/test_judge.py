"""Each rule of the judge, on a text where it holds and on a close one where it does not."""

from typing import NamedTuple

import pytest

from integrity.benchmark.item import Item
from integrity.match.judge import rules
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import prepare
from tests.match.unfiltered import Unfiltered
from tests.samples import LEAK, OTHER

SHORT = "Who painted the ceiling of Velmora Abbey?"
STEM = "Which of the following statements is true?"
UNFINISHED = "The commonest winter habit of adult northern otters is"
CHOICES = ("Otters hold hands while asleep", "Granite floats on water", "Bees have ten legs", "Salt burns green")
OTHER_CHOICES = ("Mars is cold", "Owls purr loudly", "Tin rusts slowly", "Figs sing at dusk")
PASSAGE = (
    "Ilse Brandvold came to the valley in a dry spring, and spent nine years on a scaffold under the abbey's roof."
)
PROMPT = "Draft me a beginner beekeeping syllabus"
MOSS = Item("", "Moss grows best on", "damp bark", ("damp bark", "hot tin"), label="A")
METALS = "Which property do nearly all metals share when a smith hammers them at room temperature?"
WITHOUT_ASKING = LEAK.removesuffix(" How many coins does he carry home to his daughter?")
WALK = "A robot starts at the gate, walks {} paces north, turns {}, and walks {} paces more. How far is it from home?"
WALKS = [
    Item("", WALK.format(*slots)) for slots in [(3, "left", 4), (17, "right", 25), (28, "about", 9), (6, "back", 8)]
]
WALKS_WITH_CHOICES = [
    Item("", walk.question, choices=OTHER_CHOICES if number else CHOICES) for number, walk in enumerate(WALKS)
]


def listed(choices):
    return " ".join(f"({letter}) {choice}" for letter, choice in zip("ABCD", choices, strict=True))


class Case(NamedTuple):
    items: list  # the first one is measured
    holds: str
    fails: str


CASES = {
    rules.question_is_enough: Case(
        [Item("", OTHER)],
        OTHER,
        OTHER.replace("wooden pallet", "").replace("chapel", "").replace("roof tiles", "").replace("unbroken", ""),
    ),
    rules.choices_confirm: Case([Item("", STEM, choices=CHOICES)], f"{STEM} {listed(CHOICES[::-1])}", STEM),
    rules.answer_confirms: Case([Item("", SHORT, "Ilse Brandvold")], f"{SHORT} Ilse Brandvold.", f"{SHORT} Nobody."),
    rules.passage_confirms: Case([Item("", SHORT, context=PASSAGE)], f"{PASSAGE} {SHORT}", f"{OTHER} {SHORT}"),
    rules.lone_choice_confirms: Case(
        [Item("", SHORT, CHOICES[0], CHOICES)], f"{SHORT} {CHOICES[0]}.", f"{SHORT} {CHOICES[1]}."
    ),
    rules.stem_has_other_choices: Case(
        [Item("", UNFINISHED, choices=CHOICES)],
        f"{UNFINISHED} {listed(OTHER_CHOICES)}",
        f"{UNFINISHED} {listed(CHOICES)}",
    ),
    rules.generic_question_is_bare: Case(
        [Item("", OTHER[:90], choices=CHOICES), Item("", OTHER[:90], choices=OTHER_CHOICES)],
        OTHER[:90],
        f"{OTHER[:90]} {listed(CHOICES)}",
    ),
    rules.bare_question_is_there: Case(
        [Item("", SHORT)], f"I wonder. {SHORT} I do.", SHORT.replace("painted", "mended")
    ),
    rules.long_run_is_there: Case(
        [Item("", LEAK)], WITHOUT_ASKING, LEAK.replace("dawn", "noon").replace("pays", "owes")
    ),
    rules.answer_is_near: Case(
        [Item("", SHORT, "Ilse Brandvold")],
        "Who painted the ceiling of the Abbey? Ilse Brandvold.",
        "Who painted the ceiling of the Abbey? Nobody.",
    ),
    rules.as_close_to_a_sibling: Case(WALKS_WITH_CHOICES, WALK.format(11, "right", 4), WALK.format(3, "left", 4)),
    rules.may_be_a_sibling: Case(WALKS, WALK.format(11, "left", 4), WALK.format(3, "left", 4).replace("gate", "door")),
    rules.question_is_in_own_passage: Case(
        [Item("", SHORT, choices=CHOICES, context=f"{PASSAGE} {SHORT}")], SHORT, f"{SHORT} {listed(CHOICES)}"
    ),
    rules.is_whole_turn: Case([Item("", PROMPT)], f"User: {PROMPT}\nAssistant: Gladly.", f"I said {PROMPT} and left."),
    rules.answer_completes_line: Case([MOSS], "Moss grows best on damp bark.", "Moss grows best on damp bark in May."),
    rules.pair_is_halved: Case([Item("", SHORT, context=PASSAGE, is_pair=True)], SHORT, f"{PASSAGE}\n{SHORT}"),
    rules.states_the_fact: Case(
        [Item("", SHORT, "Ilse Brandvold")],
        "Ilse Brandvold painted the ceiling of Velmora Abbey.",
        "Painted the ceiling of Velmora Abbey: Ilse Brandvold",
    ),
    rules.stem_runs_in_prose: Case(
        [MOSS], "We know that moss grows best on damp bark.", "Moss grows best on damp bark."
    ),
    rules.question_is_turned_round: Case(
        [Item("", METALS)], METALS.replace("metals", "nonmetals"), METALS.replace("metals", "alloys")
    ),
    rules.word_and_answer_differ: Case(
        [Item("", OTHER, "36")],
        OTHER.replace("quarter", "third") + "\nAnswer: 32",
        OTHER.replace("wooden", "pine") + "\nAnswer: 36",
    ),
    rules.short_question_is_changed: Case(
        [Item("", SHORT, "Ilse Brandvold")],
        SHORT.replace("ceiling", "altar"),
        SHORT.replace("ceiling", "roof") + " Ilse Brandvold",
    ),
    rules.nothing_is_asked: Case([Item("", LEAK)], WITHOUT_ASKING, LEAK),
}


def evidence_of(items, document):
    return Unfiltered(prepare([items])).evidence(0, document)


def test_a_siblings_text_is_not_measured_to_the_end_if_no_choices_could_tell_it_apart():
    case = CASES[rules.as_close_to_a_sibling]
    assert [len(evidence_of(WALKS, text).score) for text in (case.holds, case.fails)] == [0, 1]


def test_every_rule_has_a_case():
    doubting = [rule for _, rule in rules.DOUBTING]
    assert set(CASES) == {*rules.IDENTIFYING, *rules.VETOES, *rules.SUSPICIOUS, *doubting, rules.as_close_to_a_sibling}


@pytest.mark.parametrize("rule", CASES, ids=lambda rule: rule.__name__)
def test_the_rule_tells_its_two_texts_apart(rule):
    case = CASES[rule]
    assert rule(evidence_of(case.items, case.holds)).tolist() == [True]
    assert rule(evidence_of(case.items, case.fails)).tolist() == [False]


@pytest.mark.parametrize(
    ("rule", "is_recorded", "doubt"),
    [
        (rules.choices_confirm, True, Doubt.NONE),
        (rules.generic_question_is_bare, False, Doubt.UNCONFIRMED),
        (rules.bare_question_is_there, True, Doubt.UNCONFIRMED),
        (rules.as_close_to_a_sibling, False, Doubt.SIBLING),
        (rules.may_be_a_sibling, True, Doubt.SIBLING),
        (rules.nothing_is_asked, True, Doubt.UNASKED),
    ],
)
def test_the_rules_add_up_to_a_verdict(rule, is_recorded, doubt):
    recorded, doubts = rules.judge(evidence_of(CASES[rule].items, CASES[rule].holds))
    assert (recorded.tolist(), doubts.tolist()) == ([is_recorded], [doubt])
