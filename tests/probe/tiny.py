"""A made-up quiz, and a tiny language model that can be tuned on it in a few seconds."""

import itertools
import random
import string

SYLLABLES = ["ba", "do", "fi", "gu", "ke", "lom", "mi", "nar", "po", "ru", "sel", "ti", "vo", "wen", "zu", "shan"]
WORDS = ["".join(pair) for pair in itertools.product(SYLLABLES, repeat=2)]
END = "<|endoftext|>"


def quiz(size, seed=0):
    """Items of random words, whose options and whose own order are random."""
    rng = random.Random(seed)
    return [
        {
            "id": f"q{seed}-{number}",
            "question": " ".join(rng.sample(WORDS, rng.randint(16, 20))) + "?",
            "choices": rng.sample(WORDS, 4),
            "answer": rng.choice("ABCD"),
        }
        for number in range(size)
    ]


def written(record):
    options = [f"{letter}. {choice}" for letter, choice in zip("ABCD", record["choices"], strict=True)]
    return "\n".join([f"Question: {record['question']}", *options, f"Answer: {record['answer']}"])


def save_model(folder, texts=(), epochs=0, seed=0, context=256):
    """Save a GPT-2 of two layers with a token for each word, after tuning it on the texts."""
    import tokenizers
    import torch
    import transformers

    vocabulary = [END, "<unk>", "Question", "Answer", *string.ascii_uppercase, *string.punctuation, *WORDS]
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: number for number, word in enumerate(vocabulary)}, unk_token="<unk>")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token=END, pad_token=END)
    torch.manual_seed(seed)
    no_dropout = {"resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0}
    size = {"vocab_size": len(vocabulary), "n_positions": context, "n_embd": 64, "n_layer": 2, "n_head": 2}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **size, **no_dropout))

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # More only wait for each other, with a model of this size.
    optimiser = torch.optim.AdamW(model.parameters(), lr=4e-3)
    rng = random.Random(seed)
    for _ in range(epochs):
        shuffled = rng.sample(list(texts), len(texts))
        for first in range(0, len(shuffled), 16):
            batch = tokenizer(shuffled[first : first + 16], padding=True, return_tensors="pt")
            labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
            model(input_ids=batch["input_ids"], labels=labels).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
    torch.set_num_threads(threads)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
