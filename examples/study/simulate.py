"""Makes up the files of a small study, in this script's folder. No model or person had a part in them.

python simulate.py             the data sets, the training data and the result logs
python simulate.py SHEET...    fills in sheets of `integrity sample`, as raters would
"""

import csv
import json
import random
import sys
from pathlib import Path

HERE = Path(__file__).parent
WHO = "baker pilot weaver nurse potter ranger tailor sailor miller judge farmer jeweller porter dancer cooper".split()  # noqa: SIM905
WHAT = "lanterns baskets ribbons candles stamps saddles kettles marbles ladders buttons barrels mirrors".split()  # noqa: SIM905
WHERE = "harbour orchard quarry market chapel station meadow cellar theatre lighthouse bridge mill".split()  # noqa: SIM905
# The share of items that each system fails by a slip, and by a wrong plan.
FAILS = {
    "hinted": (0.12, 0.08),
    "hinted-int8": (0.12, 0.08),
    "plain": (0.12, 0.28),
    "blank-hints": (0.12, 0.26),
    "calculator": (0.02, 0.10),
    "unaided": (0.20, 0.10),
}


def problems(name, count):
    rng = random.Random(name)
    for number in range(count):
        (one, two), (goods, others), (here, there) = (rng.sample(words, 2) for words in (WHO, WHAT, WHERE))
        boxes, each, lost = rng.randint(11, 99), rng.randint(11, 99), rng.randint(2, 99)
        question = (
            f"A {one} carries {boxes} boxes of {each} {goods} from the {here} to the {there}, "
            f"and trades {lost} {goods} for a {two}'s {others}. How many {goods} remain?"
        )
        yield {"id": f"{name}-{number}", "question": question, "answer": str(boxes * each - lost), "language": "en"}


def write(name, rows):
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8-sig" if path.suffix == ".csv" else "utf-8") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def run(system, items, **labels):
    slip, plan = FAILS[system]
    for item in items:
        rng = random.Random(f"{system} {item['id']} {labels}")
        luck = random.Random(item["id"]).random() if rng.random() < 0.7 else rng.random()
        off, said = (1, "So I get") if luck < slip else (40, "Adding all") if luck < slip + plan else (0, "It leaves")
        yield {"id": item["id"], **labels, "output": f"{said} {int(item['answer']) + off}.", "score": int(not off)}


def study():
    tests = {name: list(problems(name, count)) for name, count in (("crates", 600), ("carts", 400), ("fresh", 200))}
    for name, items in tests.items():
        write(f"data/{name}.jsonl", items)
        for system in ("calculator", "unaided"):
            asked = [(prompt, order) for prompt in ("terse", "polite", "formal") for order in (0, 1)]
            rows = [row for prompt, order in asked for row in run(system, items, prompt=prompt, shots_seed=order)]
            write(f"logs/{name}/{system}.csv", rows)
        for system in ("hinted", "hinted-int8", "plain", "blank-hints") if name != "fresh" else ():
            for seed in range(3):
                write(f"logs/{name}/{system}-seed{seed}.csv", list(run(system, items, seed=seed)))
    write("data/train.jsonl", list(problems("train", 1000)))
    write("data/web.jsonl", [{"text": f"Homework help: {item['question']}"} for item in tests["crates"][:30]])
    write("data/sweep.csv", [{"rate": rate, "epochs": epochs} for rate in (1e-5, 1e-4, 1e-3) for epochs in (1, 3)])
    keys = [(item["id"], number % 4 == 0) for number, item in enumerate(tests["crates"][:80])]
    labels = [
        {"item": id_, "rater": rater, "rating": "hard" if hard or id_ == odd else "easy"}
        for rater, odd in (("first", "crates-1"), ("second", "crates-2"))
        for id_, hard in keys
    ]
    write("data/labels.csv", labels)


def fill(path):
    rng = random.Random(path.name)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        kind = rng.choice("SAI") if rng.random() < 0.05 else row["output"][0]
        column, labels = ("category", ("slip", "plan", "other")) if "category" in row else ("rating", (3, 1, 5))
        row[column] = labels["SAI".index(kind)]
    write(path.resolve(), rows)


if __name__ == "__main__":
    for sheet in sys.argv[1:]:
        fill(Path(sheet))
    if not sys.argv[1:]:
        study()
