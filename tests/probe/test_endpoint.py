"""A model behind an endpoint: its scores, what it is found able to do, its failures and its key."""

import itertools
import re
import threading

import pytest

import integrity
from integrity.errors import InputError
from integrity.models.language.endpoint import EndpointModel
from integrity.models.language.saved_calls import SavedModel
from tests.probe import tiny
from tests.probe.server import completions_of, failure, serving

KEY = "sk-made-up-0123456789"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.delenv("INTEGRITY_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    waited = []
    monkeypatch.setattr("corpora_adapters.remote.retries.sleep", waited.append)
    return waited


def scores_of(text):
    """A made-up model, to which a word is the less likely the later its first letter stands in the alphabet."""
    tokens = re.findall(r"\s*\S+", text)
    return tokens, [None, *(-ord(token.strip()[0]) / 100 for token in tokens[1:])]


def echo(tokens, scores, **more):
    return {"choices": [{"text": " then", "logprobs": {"tokens": tokens, "token_logprobs": scores}}], **more}


def sound(request):
    tokens, scores = scores_of(request.body["prompt"])
    return echo([*tokens, " then"], [*scores, -7.0])


def test_the_endpoint_gives_the_scores_and_continuations_of_the_local_path(tuned):
    from integrity.models.language.local import LocalModel

    texts = [tiny.written(record) for record in tiny.quiz(12)]
    groups = [texts[:1], texts[1:5], texts[5:]]
    prompts = [text[: text.index(" ", 70)] for text in texts[:4]]
    local = SavedModel(LocalModel(tuned))
    with serving(completions_of(tuned)) as (url, _):
        remote = SavedModel(EndpointModel("tiny", url))
        assert remote.can_score
        assert remote.score(groups) == [pytest.approx(scores, abs=1e-3) for scores in local.score(groups)]
        for there, here in zip(remote.describe(texts), local.describe(texts), strict=True):
            assert there.log_probabilities == pytest.approx(here.log_probabilities, abs=1e-4)
        assert remote.generate(prompts, 8) == local.generate(prompts, 8)
        (too_long,) = remote.describe(["\n".join(texts)])
        assert len(too_long.log_probabilities) == len(local.describe(["\n".join(texts)])[0].log_probabilities) - 1


@pytest.mark.parametrize(
    "shape",
    [
        lambda tokens, scores: echo([*tokens, " then"], [*scores, -7.0]),
        lambda tokens, scores: echo([*tokens, ""], [*scores, -7.0]),
        lambda tokens, scores: echo(tokens, scores),
        lambda tokens, scores: echo(
            [token.replace(" ", "Ġ") for token in tokens], scores, usage={"completion_tokens": 0}
        ),
        lambda tokens, scores: echo([" then"], [-7.0], prompt=echo(tokens, scores)["choices"]),
    ],
    ids=["one more token", "an end token", "the prompt alone", "nothing generated", "Together"],
)
def test_only_the_given_text_is_scored(shape):
    with serving(lambda request: shape(*scores_of(request.body["prompt"]))) as (url, _):
        assert SavedModel(EndpointModel("m", url)).score([["a b c"]]) == [[pytest.approx(-0.98 - 0.99)]]


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        (lambda tokens, scores: {"choices": [{"text": " then", "logprobs": None}]}, "does not echo"),
        (lambda tokens, scores: echo([" then"], [-7.0]), "does not echo"),
        (lambda tokens, scores: {"choices": [{"text": "x", "logprobs": {"content": [{"logprob": -1}]}}]}, "not echo"),
        (lambda tokens, scores: echo(tokens, [None] * len(tokens)), "no log-probability"),
        (lambda tokens, scores: echo(tokens, [0.0] * len(tokens)), "the same score"),
        (lambda tokens, scores: echo(tokens, [-1 / (1 - (score or 0)) for score in scores]), "scrambled"),
        (lambda tokens, scores: failure(400, "echo and logprobs do not go together"), "do not go together"),
    ],
)
def test_an_endpoint_that_cannot_score_is_detected_and_still_continues(shape, reason, caplog):
    def answer(request):
        return shape(*scores_of(request.body["prompt"])) if request.body.get("echo") else sound(request)

    with serving(answer) as (url, _):
        model = SavedModel(EndpointModel("m", url))
        assert not model.can_score and reason in caplog.text
        assert model.generate(["and"], 4) == [" then"]


def test_a_prompt_that_is_silently_cut_short_is_not_scored():
    with serving(lambda request: echo(*scores_of(request.body["prompt"][:150]))) as (url, _):
        model = SavedModel(EndpointModel("m", url))
        with pytest.raises(InputError, match="limit on a prompt's length"):
            model.score([["word " * 200]])


@pytest.mark.parametrize("unknown", [(), ("max_tokens",), ("max_tokens", "temperature")])
def test_an_endpoint_that_only_chats_recites_and_may_refuse(unknown):
    messages = {
        "plain": {"content": "and so on"},
        "repeated": {"content": "repeated and so on"},
        "thought": {"content": "<think>Hm.</think>\nand so on"},
        "polite": {"content": "I\u2019m sorry, but I can\u2019t reproduce that."},
        "marked": {"content": None, "refusal": "No."},
        "spent": {"content": ""},
    }

    def answer(request):
        if request.path != "/v1/chat/completions":
            return failure(404, "This is a chat model.")
        if any(name in request.body for name in unknown):
            return failure(400, "Unsupported parameter.")
        prompt = request.body["messages"][0]["content"].split()[-1]
        if prompt == "filtered":
            return failure(400, "The response was blocked.", code="content_filter")
        return {"choices": [{"message": messages.get(prompt, messages["plain"])}]}

    with serving(answer) as (url, _):
        model = SavedModel(EndpointModel("m", url))
        assert not model.can_score
        assert model.generate([*messages, "filtered"], 8) == [" and so on"] * 3 + [None] * 4


def test_failures_that_pass_are_retried_after_the_wait_that_was_asked_for(waits):
    failures = [failure(429, "Slow down.", {"Retry-After": 7}), failure(503, "Loading."), {"error": "upstream"}]
    with serving(lambda request: failures.pop(0) if failures else sound(request)) as (url, _):
        assert EndpointModel("m", url).can_score
    assert len(waits) == 3 and 7 <= waits[0] < 8


def test_requests_overlap():
    together = threading.Barrier(4, timeout=20)

    def answer(request):
        if request.body["prompt"].startswith("item"):
            together.wait()
        return sound(request)

    with serving(answer) as (url, _):
        scores = SavedModel(EndpointModel("m", url)).score([["item a", "item b"], ["item c", "item d"]])
    assert scores == [[-0.97, -0.98], [-0.99, -1.0]]


def test_saved_answers_are_reused_unless_the_server_has_other_weights():
    factor = 1

    def answer(request):
        tokens, scores = scores_of(request.body["prompt"])
        return echo(tokens, [score and score * factor for score in scores])

    with serving(answer) as (url, _):
        for factor, calls in ((1, 1), (1, 0), (2, 1)):
            model = SavedModel(EndpointModel("m", url))
            assert (model.score([["a b"]]), model.calls_made) == ([[-0.98 * factor]], calls)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (failure(401, f"Incorrect key {KEY}."), "Check the key in OPENAI_API_KEY"),
        (failure(404, f"No model m for {KEY}."), "No model m for .* give --model the name"),
        (failure(500, f"Broken by {KEY}."), "8 times in a row; run the probe again"),
        (failure(429, "Your quota is spent.", code="insufficient_quota"), "Add credit"),
    ],
)
def test_a_lasting_failure_names_its_remedy_and_not_the_key(reply, message, caplog):
    with serving(lambda request: reply) as (url, _), pytest.raises(InputError, match=message) as raised:
        EndpointModel("m", url)
    assert KEY not in str(raised.value) + caplog.text


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_nothing_follows_a_redirect(status):
    with serving(sound) as (elsewhere, received):
        moved = failure(status, "Moved.", {"Location": f"{elsewhere}/completions"})
        with serving(lambda request: moved) as (url, _), pytest.raises(InputError, match="redirects to"):
            EndpointModel("m", url)
    assert not received


def test_the_key_is_sent_and_not_kept(tmp_path, caplog, monkeypatch):
    with serving(sound) as (url, requests):
        model = SavedModel(EndpointModel("m", f"{url}?token=hidden"))
        model.score([["a b"]])
        assert {(path, header) for path, _, header in requests} == {("/v1/completions?token=hidden", f"Bearer {KEY}")}
        kept = model.identity + model.place + caplog.text + (tmp_path / "calls.sqlite").read_text("latin-1")
        assert KEY not in kept and "hidden" not in kept and "The benchmark's text is sent to" in caplog.text

        for key, header in (("other\n", "Bearer other"), ("", None)):
            monkeypatch.setenv("INTEGRITY_API_KEY", key)
            EndpointModel("m", url)
            assert requests[-1].authorization == header


def test_a_host_or_a_route_stands_for_the_endpoint():
    with serving(sound) as (url, requests):
        for spelling in itertools.chain([url.removesuffix("/v1")], (url + end for end in ("/", "/chat/completions"))):
            assert EndpointModel("m", spelling).address == url
    assert {request.path for request in requests} == {"/v1/completions"}


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "http://", "http://127.0.0.1:port", "http://me:hidden@127.0.0.1"])
def test_a_bad_address_is_refused_before_any_request(url):
    with pytest.raises(InputError, match="--endpoint") as raised:
        EndpointModel("m", url)
    assert "hidden" not in str(raised.value)


def test_a_long_continuation_gives_way_to_a_small_context_and_the_prompt_stays_whole(tuned):
    prompt = tiny.written(tiny.quiz(1)[0])[:70].rpartition(" ")[0]
    with serving(completions_of(tuned)) as (url, requests):
        model = EndpointModel("m", url)
        ((_, short),), ((_, long),) = model.generate([prompt], 8), model.generate([prompt], 512)

    assert short and long.startswith(short)
    assert (requests[-1].body["prompt"], requests[-1].body["max_tokens"]) == (prompt, 128)


def test_the_command_gives_the_same_result_through_an_endpoint(tuned):
    options = {"test": "option-order", "limit": 12}
    here = integrity.probe(tiny.quiz(48), tuned, **options)
    with serving(completions_of(tuned)) as (url, _):
        there = integrity.probe(tiny.quiz(48), "tiny", endpoint=url, **options)
    assert (there.verdict, there.endpoint, there.probes) == ("seen", url, here.probes)


def test_an_endpoint_that_cannot_score_gets_recitation_only():
    with serving(lambda request: {"choices": [{"text": " then"}]}) as (url, _):
        result = integrity.probe(tiny.quiz(30), "m", endpoint=url, held_out=tiny.quiz(30, seed=1))
    assert [probe.test for probe in result.probes if probe.verdict == "no_evidence"] == ["recitation"]
    assert sum("cannot score" in probe.detail for probe in result.probes) == 3 and not result.items
