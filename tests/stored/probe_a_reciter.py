"""Adds a probe to the audit in the current folder, for `make`. The model is a loopback server that knows every item."""

import json
import re
from pathlib import Path

import integrity
from tests.probe.server import serving

QUESTIONS = [json.loads(line)["question"] for line in Path("bench.jsonl").read_text().splitlines()]


def answer(request):
    prompt = request.body["prompt"]
    start = prompt.removeprefix("Question: ")
    rest = next((question.removeprefix(start) for question in QUESTIONS if question.startswith(start)), " and")
    tokens = re.findall(r"\s*\S+", prompt)
    scores = [None, *(-ord(token.strip()[0]) / 100 for token in tokens[1:])]
    return {"choices": [{"text": rest, "logprobs": {"tokens": tokens, "token_logprobs": scores}}]}


with serving(answer) as (url, _):
    integrity.probe("bench.jsonl", "lab-7b", endpoint=url, audit="audit")
