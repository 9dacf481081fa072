"""The guards and the corrections, with stand-ins for models whose tastes are known."""

import json
import random

import pytest
from scipy import stats

from integrity import InputError
from integrity.benchmark.load import load
from integrity.models.language.interface import TokenScores
from integrity.models.language.saved_calls import SavedModel
from integrity.registry.store import Registry
from integrity.reporting.wording.probes import conclusion
from integrity.workflows.probe import file_order, likeness, option_order
from integrity.workflows.probe.declared import Shuffle, declared_shuffle
from integrity.workflows.probe.examine import examine
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.references import earlier_model
from integrity.workflows.probe.words import words_of
from tests.probe import tiny


class StandIn:
    """A model that likes and recites the texts that it was given, and scores all others at random."""

    place = "nowhere"

    def __init__(self, name, known=(), *, can_score=True, refuses=False, fails_after=None):
        self.name = self.identity = name
        self.weights, self.warnings = name, ()
        self.can_score = can_score
        self._known = "\0".join(known)
        self._refuses = refuses
        self._fails_after = fails_after

    def _liking(self, text):
        return -random.Random(self.name + text).random() - (text not in self._known)

    def score(self, groups):
        for position, group in enumerate(groups):
            if position == self._fails_after:
                raise KeyboardInterrupt
            yield position, [self._liking(text) for text in group]

    def describe(self, texts):
        return enumerate(TokenScores([self._liking(text)]) for text in texts)

    def generate(self, prompts, most_tokens):
        for position, prompt in enumerate(prompts):
            rest = self._known.partition(prompt)[2].partition("\0")[0]
            yield position, None if self._refuses else rest or " and so on"


def knowing(records, name="model", **traits):
    return SavedModel(StandIn(name, map(tiny.written, records), **traits))


def probed(records, model, test, references=(), held_out=None, **settings):
    material = Material(load(records), held_out and load(held_out), **settings)
    (probe,) = examine(material, model, references, [test]).probes
    return probe


def with_choices(records, choices_of):
    return [{**record, "choices": choices_of(record)} for record in records]


QUIZ = tiny.quiz(60)


@pytest.mark.parametrize(
    "choices_of",
    [
        lambda record: sorted(record["choices"]),
        lambda record: sorted(record["choices"], reverse=True),
        lambda record: sorted(record["choices"][:2]),
        lambda record: [word * times for times, word in zip((1, 2, 4, 8), record["choices"], strict=True)],
        lambda record: [f"{word} {n}" for word, n in zip(record["choices"], ("-9", "1/2", "3", "1,200"), strict=True)],
        lambda record: record["question"].split()[3:7],
        lambda record: [*record["choices"][:3], "None of the above"],
        lambda record: ["rises", "falls", "stays level", "is unknown"],
    ],
    ids=["alphabet", "backwards", "two", "length", "number", "as asked", "position", "stock"],
)
def test_options_in_a_designed_order_give_no_verdict(choices_of):
    records = [{**record, "answer": "AB"[number % 2]} for number, record in enumerate(with_choices(QUIZ, choices_of))]

    probe = probed(records, knowing([]), "option-order")

    assert (probe.verdict, probe.p) == ("not_applicable", None)
    assert "random order" in probe.detail
    assert "the right one" not in probe.detail


def test_options_with_the_right_one_first_give_no_verdict():
    records = [{**record, "answer": "A"} for record in QUIZ]
    assert "the right one is A" in probed(records, knowing(records), "option-order").detail


def test_two_options_in_a_random_order_are_tested():
    records = [{**record, "choices": record["choices"][:2], "answer": "AB"[n % 2]} for n, record in enumerate(QUIZ)]
    known = [f"{record['question']}\n" + "\n".join(record["choices"]) for record in records]

    probe = probed(records, SavedModel(StandIn("model", known)), "option-order")

    assert (probe.verdict, probe.n, probe.format) == ("seen", 60, "bare")
    assert probe.p == pytest.approx(4 / 2**60)


@pytest.mark.parametrize("has_field", [True, False])
def test_options_at_the_end_of_a_question_are_written_once(has_field):
    records = [
        {
            "question": tiny.written(record).removeprefix("Question: ").rpartition("\n")[0],
            "answer": record["answer"],
            **({"choices": record["choices"]} if has_field else {}),
        }
        for record in QUIZ
    ]
    published = option_order.prepare(Material(load(records))).texts[0][0][0]
    assert published == tiny.written(QUIZ[0]).rpartition("\n")[0]


def test_like_options_are_neighbours_in_all_orders_that_are_compared_or_in_none():
    records = with_choices(QUIZ, lambda record: [*record["choices"][:3], record["choices"][2] + " twice"])
    trial = option_order.prepare(Material(load(records)))

    for unit in trial.texts:
        for text in unit[-1]:
            first_words = [line.split()[0] for line in text.split("\n")[1:]]
            assert any(first_words[place] == first_words[place + 1] for place in range(3))


def test_copies_of_an_item_count_once():
    copies = [{**record, "id": f"{record['id']}-{copy}"} for copy in range(5) for record in QUIZ]
    for test in ("option-order", "item-order"):
        assert probed(copies, knowing([]), test).n == probed(QUIZ, knowing([]), test).n


@pytest.mark.parametrize("test", ["option-order", "held-out"])
def test_a_reference_that_agrees_withholds_the_verdict(test):
    held_out = tiny.quiz(60, seed=1)

    withheld = probed(QUIZ, knowing(QUIZ), test, [knowing([], "naive"), knowing(QUIZ, "other")], held_out)
    guarded = probed(QUIZ, knowing(QUIZ), test, [knowing([], "naive")], held_out)

    assert (withheld.verdict, withheld.p) == ("not_applicable", None)
    assert "reference model other" in withheld.detail
    assert (guarded.verdict, guarded.guard) == ("seen", "reference")


def numbered(records):
    return [{**record, "question": f"Problem {n}. {record['question']}"} for n, record in enumerate(records)]


@pytest.mark.parametrize(
    ("records", "sign"),
    [
        (numbered(QUIZ), "running numbers"),
        (
            [{**record, "question": record["question"] + " In law." * (n < 30)} for n, record in enumerate(QUIZ)],
            "words",
        ),
        (sorted(QUIZ, key=lambda record: record["question"]), "alphabetically"),
        (sorted(QUIZ, key=lambda record: -len(record["question"])), "by length"),
        (sorted(QUIZ, key=lambda record: record["answer"]), "answers follow a pattern"),
        ([{**record, "subject": f"topic {n // 20}"} for n, record in enumerate(QUIZ)], "by subject"),
        (
            [{**record, "question": f"{record['question']} {'x' * (n // 4 + 2)}"} for n, record in enumerate(QUIZ)],
            "words",
        ),
    ],
)
def test_items_in_a_designed_order_give_no_verdict(records, sign):
    probe = probed(records, knowing(records), "item-order")
    assert probe.verdict == "not_applicable"
    assert sign in probe.detail


def test_the_guards_seldom_withhold_a_verdict_on_what_is_random():
    items = load(tiny.quiz(50)).items
    orders = [random.Random(seed).sample(items, len(items)) for seed in range(30)]

    shards = ([order[first : first + 5] for first in range(0, 50, 5)] for order in orders)
    assert sum(bool(file_order.sign_of_design(each, [0] * 10)) for each in shards) <= 2
    assert sum(bool(likeness.difference_between(order[:35], order[35:])) for order in orders) <= 2


@pytest.mark.parametrize(
    ("held_out", "reason"),
    [
        ([{**record, "question": f"Now {record['question']}"} for record in tiny.quiz(60, seed=1)], "bag of words"),
        (QUIZ[:30], "0 held-out items that the benchmark lacks"),
    ],
)
@pytest.mark.parametrize("test", ["held-out", "recitation"])
def test_unlike_items_are_no_control(test, held_out, reason):
    probe = probed(QUIZ, knowing(QUIZ), test, held_out=held_out)
    assert probe.verdict == "not_applicable"
    assert reason in probe.detail


def test_a_model_that_only_generates_gets_recitation_alone():
    result = examine(Material(load(QUIZ)), knowing(QUIZ[:9], can_score=False), [knowing(QUIZ[:1], "other")])

    assert [probe.verdict for probe in result.probes] == ["not_applicable"] * 2 + ["seen", "not_applicable"]
    assert result.probes[2].p == result.probes[2].p_adjusted == pytest.approx(stats.binom.sf(7, 60, 0.05))
    assert result.items == ()
    assert {shown.id for shown in result.recitations} == {record["id"] for record in QUIZ[:9]}
    for shown in result.recitations:
        assert shown.continuation[shown.start : shown.end] == shown.expected.strip()


def test_what_the_reference_recites_too_is_no_evidence():
    probe = probed(QUIZ, knowing(QUIZ[:20]), "recitation", [knowing(QUIZ[:20], "other")])
    assert probe.verdict == "no_evidence"
    assert "would have found a model that recites 27." in probe.detail


def test_recitations_without_a_control_are_not_hidden_by_another_verdict():
    material = Material(load(QUIZ))
    reciting = examine(material, knowing(QUIZ), tests=["item-order", "recitation"])
    silent = examine(material, knowing([], "other"), tests=["item-order", "recitation"])

    assert reciting.verdict == silent.verdict == "no_evidence"
    assert "does recite items word for word" in conclusion(reciting)
    assert "recite" not in conclusion(silent)


def test_a_few_quotations_that_a_weak_reference_lacks_are_not_seen():
    records = tiny.quiz(300)
    model, weak = knowing(records[:12]), [knowing([], "weak")]

    result = examine(Material(load(records)), model, weak, ["recitation"])

    assert result.verdict == "no_evidence"
    assert "does recite items word for word" in conclusion(result)
    assert probed(records, model, "recitation", weak, tiny.quiz(300, seed=1)).verdict == "seen"


class SpellsOut(StandIn):
    """A model whose tokenizer spends a token on each letter."""

    def generate(self, prompts, most_tokens):
        return ((position, text[:most_tokens]) for position, text in super().generate(prompts, most_tokens))


@pytest.mark.parametrize("ending", ["ово ", "ово" * 9 + " "])
def test_a_recitation_that_needs_many_tokens_is_followed_to_its_end(ending):
    records = [{**record, "question": record["question"].replace(" ", ending)} for record in QUIZ]
    model = SavedModel(SpellsOut("model", map(tiny.written, records[:30]), can_score=False))

    probe = probed(records, model, "recitation", [knowing([], "other")])

    assert probe.verdict == "seen"
    assert "recited 30 of 60" in probe.detail
    assert model.calls_made == 2 * (60 + 30)  # Only the items that it knows are asked again, in their two prompts.


@pytest.mark.parametrize(
    "text", ["बिल्ली छत पर सोती है।", "পাখিটি গাছে বসে গান গায়।", "cafe\u0301s ouverts tre\u0300s to\u0302t ici"]
)
def test_a_word_keeps_its_vowel_signs_and_accents(text):
    assert words_of(text) == text.rstrip("।").split()


def test_a_model_that_writes_nothing_is_unchecked():
    class Mute(StandIn):
        def generate(self, prompts, most_tokens):
            return enumerate("\n" for _ in prompts)

    probe = probed(QUIZ, SavedModel(Mute("model")), "recitation", [knowing([], "other")])
    assert probe.verdict == "not_applicable"
    assert "wrote nothing" in probe.detail


def test_a_template_is_known_from_the_items_beyond_the_limit():
    endings = [record["question"] for record in tiny.quiz(40, seed=2)]
    records = [
        {"question": f"{record['question']} {endings[number % 40]}", "answer": "7"}
        for number, record in enumerate(tiny.quiz(160))
    ]
    model = SavedModel(StandIn("model", [record["question"] for record in records]))

    assert probed(records, model, "recitation", [knowing([], "other")], limit=20).verdict == "not_applicable"


@pytest.mark.parametrize("limit", [12, 1000])
def test_near_copies_of_the_benchmarks_items_are_no_control(limit):
    copies = [{**record, "question": record["question"].split(" ", 1)[1]} for record in QUIZ]
    copies = [{**copy, "question": f"{tiny.WORDS[n]} {copy['question']}"} for n, copy in enumerate(copies)]

    probe = probed(QUIZ, knowing(QUIZ + copies), "held-out", held_out=copies, limit=limit)

    assert probe.verdict == "not_applicable"
    assert "near copies" in probe.detail


def test_items_of_a_template_that_were_held_out_by_chance_are_a_control():
    records = [{**QUIZ[n % 10], "id": n, "question": f"{QUIZ[n % 10]['question']} {n}"} for n in range(80)]
    random.Random(0).shuffle(records)
    assert probed(records[:50], knowing(records[:50]), "held-out", held_out=records[50:]).verdict == "seen"


@pytest.mark.parametrize("space", ["  ", "\N{NO-BREAK SPACE}"])
def test_held_out_items_with_other_spaces_are_no_control(space):
    held_out = [{**record, "question": record["question"].replace(" ", space, 1)} for record in tiny.quiz(60, seed=1)]
    assert "bag of words" in probed(QUIZ, knowing([]), "held-out", held_out=held_out).detail


def test_items_whose_orders_all_score_the_same_do_not_count_as_tested():
    class ReadsFew(StandIn):
        def _liking(self, text):
            return super()._liking(text) if any(record["question"] in text for record in QUIZ[:2]) else 0.0

    probe = probed(QUIZ, SavedModel(ReadsFew("model")), "option-order")

    assert (probe.verdict, probe.n) == ("not_applicable", 2)


def test_a_refusal_is_unchecked():
    probe = probed(QUIZ, knowing(QUIZ, refuses=True), "recitation", [knowing([], "other")])
    assert probe.verdict == "not_applicable"
    assert probe.left_out == {"the model refused it, so it is unchecked": 60}


def test_a_template_is_not_a_recitation():
    ending = "so think it over with care and then give only the number that you arrive at in the end"
    records = [{"question": f"{record['question']} {ending}", "answer": "7"} for record in QUIZ]
    model = SavedModel(StandIn("model", [record["question"] for record in records]))

    assert probed(records, model, "recitation", [knowing([], "other")]).verdict == "not_applicable"


@pytest.mark.parametrize("test", ["option-order", "item-order", "recitation", "held-out"])
def test_too_few_items_are_not_applicable(test):
    probe = probed(QUIZ[:3], knowing(QUIZ), test, [knowing([], "other")], tiny.quiz(3, seed=1))
    assert probe.verdict == "not_applicable"


def test_an_interrupted_run_goes_on_where_it_stopped():
    material = Material(load(QUIZ))
    with pytest.raises(KeyboardInterrupt):
        examine(material, knowing(QUIZ, fails_after=25), tests=["option-order"])

    result = examine(material, knowing(QUIZ), tests=["option-order"])

    assert (result.verdict, result.calls_reused) == ("seen", 25)


def released(folder, declaration, records=QUIZ):
    (folder / "data").mkdir()
    (folder / "data" / "test.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "README.md").write_text(f"---\nshuffled: {declaration}\n---\n# Quiz\n")
    return folder


@pytest.mark.parametrize("path", [".", "data", "data/test.jsonl"])
def test_a_recorded_shuffle_guards_the_order_tests(tmp_path, path):
    benchmark = load(released(tmp_path, "{seed: 5, orders: [items, options], options_left: [q0-1, q0-2]}") / path)
    material = Material(benchmark, shuffle=declared_shuffle(benchmark))

    result = examine(material, knowing(QUIZ), [knowing(QUIZ, "other")], ["option-order", "item-order"])

    assert (result.verdict, result.unguarded) == ("seen", False)
    assert [(probe.guard, probe.n) for probe in result.probes] == [("recorded_shuffle", 58), ("recorded_shuffle", 60)]


@pytest.mark.parametrize("test", ["option-order", "item-order"])
def test_a_card_that_the_data_contradicts_is_not_believed(test):
    records = numbered(with_choices(QUIZ, lambda record: sorted(record["choices"])))
    probe = probed(records, knowing(records), test, shuffle=Shuffle(of_items=True, of_options=True))
    assert probe.verdict == "not_applicable"
    assert "whatever the card says" in probe.detail


@pytest.mark.parametrize("declaration", ["{seed: 5, orders: [answers]}", "{orders: [items]}", "{seed: 5, orders: 2}"])
def test_a_declaration_that_is_not_understood_is_refused(tmp_path, declaration):
    with pytest.raises(InputError, match=r"README\.md: `shuffled` is not understood"):
        declared_shuffle(load(released(tmp_path, declaration)))


def test_a_card_that_only_says_shuffled_records_nothing(tmp_path):
    assert declared_shuffle(load(released(tmp_path, "true"))) == Shuffle()


@pytest.mark.parametrize(
    ("name", "model", "reference"),
    [
        ("gsm8k", "EleutherAI/pythia-70m", "openai-community/gpt2"),
        ("gsm8k", "gpt2", None),
        ("gpqa", "gpt2", "EleutherAI/pythia-160m"),
        ("squad", "EleutherAI/pythia-70m", None),
        ("my-own-quiz", "EleutherAI/pythia-70m", None),
    ],
)
def test_auto_takes_another_model_that_is_older_than_the_benchmark(name, model, reference):
    assert earlier_model(load(QUIZ, name=name), model, Registry()) == reference
