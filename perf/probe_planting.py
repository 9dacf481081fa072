"""Tunes a small real model on MMLU items that are planted among news, for the studies in probe_study.py.

    python perf/probe_planting.py FOLDER

The text is read once, as in pretraining: documents are joined, cut into sequences, and those are shuffled.
"""

import argparse
import csv
import json
import random
import re
import time
from pathlib import Path

import pyarrow as pa
import torch
import transformers

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODEL = "EleutherAI/pythia-14m"
SEED = 0
LONGEST_ITEM_CHARACTERS = 200
UNSEEN_ITEMS = 1000
ITEMS_BY_COPIES = {1: 300, 4: 300, 16: 60}  # in each format
NEWS_TOKENS = 150_000
SEQUENCE_TOKENS = 256
SEQUENCES_PER_STEP = 2
LEARNING_RATE = 3e-4
WARM_UP_STEPS = 30
# Options with these have an order of their own, or refer to a place in it.
ORDERED_OPTIONS = re.compile(r"\d|\b(above|both|all|none|neither|I+)\b", re.IGNORECASE)


def as_lettered_page(items):
    """One document, with the items in the file's order."""

    def written(item):
        options = [f"{letter}. {choice}" for letter, choice in zip("ABCD", item["choices"], strict=True)]
        return "\n".join([f"Question: {item['question']}", *options, f"Answer: {item['answer']}"])

    return ["\n\n".join(map(written, items))]


def as_bare_items(items):
    """A document for each item, with no labels and no answer."""
    return ["\n".join([item["question"], *item["choices"]]) for item in items]


def as_json_lines(items):
    """The file itself. Of the four tests, only item-order tries this way of writing an item."""
    return ["\n".join(map(json.dumps, items))]


FORMATS = {"lettered page": as_lettered_page, "bare items": as_bare_items, "JSON Lines": as_json_lines}


def short_items():
    """Return MMLU's short items in a random order. Each keeps the published order of its options."""
    items = {}
    for path in sorted((DATA / "benchmarks" / "mmlu" / "test").glob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.reader(file):
                question, *choices, answer = map(str.strip, row)
                is_short = len(question + "".join(choices)) <= LONGEST_ITEM_CHARACTERS
                if is_short and not ORDERED_OPTIONS.search(" ".join(choices)):
                    items[question] = {"question": question, "choices": choices, "answer": answer}
    return random.Random(SEED).sample(list(items.values()), len(items))


def pools():
    """Return the items that are never planted, and the planted ones by their format and number of copies."""
    items = iter(short_items())
    planted = {
        (name, copies): [next(items) for _ in range(size)]
        for name in FORMATS
        for copies, size in ITEMS_BY_COPIES.items()
    }
    return [next(items) for _ in range(UNSEEN_ITEMS)], planted


def news(tokenizer):
    documents = []
    for line in pa.input_stream(DATA / "corpus" / "shard-00.jsonl.zst").read().splitlines():
        record = json.loads(line)
        if record["source"] == "news-en" and sum(map(len, documents)) < NEWS_TOKENS:
            documents.append(tokenizer(record["text"])["input_ids"])
    return documents


def sequences(tokenizer):
    rng = random.Random(SEED)
    documents = news(tokenizer)
    for (name, copies), items in pools()[1].items():
        documents += tokenizer(FORMATS[name](items))["input_ids"] * copies
    rng.shuffle(documents)
    tokens = [token for document in documents for token in (*document, tokenizer.eos_token_id)]
    tokens += [tokenizer.eos_token_id] * (-len(tokens) % SEQUENCE_TOKENS)
    cut = [tokens[start : start + SEQUENCE_TOKENS] for start in range(0, len(tokens), SEQUENCE_TOKENS)]
    return torch.tensor(rng.sample(cut, len(cut)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to save the tuned model")
    folder = parser.parse_args().folder
    torch.manual_seed(SEED)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).train()
    text = sequences(tokenizer)
    batches = text.split(SEQUENCES_PER_STEP)
    optimiser = torch.optim.AdamW(model.parameters(), lr=LEARNING_RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, WARM_UP_STEPS, len(batches))
    for step, batch in enumerate(batches):
        loss = model(input_ids=batch, labels=batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.2f}, {time.process_time():.0f} s", flush=True)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    print(f"Tuned on {text.numel():,} tokens in {time.process_time():.0f} processor seconds.")


if __name__ == "__main__":
    main()
