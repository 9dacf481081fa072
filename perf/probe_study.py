"""Measures the power and the false alarms of `probe`, on the model that probe_planting.py has tuned.

    python perf/probe_study.py FOLDER [--study power|false-alarms|other-items] [--copies N]... [--format NAME]...

It exits with 1 if 200 items that were seen four times are `seen` in fewer than 9 of 10 samples, or if a test gives more
than 16 false alarms in 200. The model's calls are saved, so the samples of one pool share their scores.
"""

import argparse
import random
import sys
import time
from collections import Counter

import numpy as np
from probe_planting import FORMATS, ITEMS_BY_COPIES, SEED, pools

from integrity.audit.probed import ProbeTest, ProbeVerdict
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.models.language.local import LocalModel
from integrity.models.language.saved_calls import SavedModel
from integrity.stats.memorisation import order_p
from integrity.workflows.benchmark_source import load_benchmark
from integrity.workflows.probe import item_order, option_order
from integrity.workflows.probe.examine import examine
from integrity.workflows.probe.material import Material
from integrity.workflows.probe.trial import ALPHA

SAMPLES = 10
FEWEST_SAMPLES_SEEN = 9
LARGE_SAMPLE_ITEMS = 200
SMALL_SAMPLE_ITEMS = 50
RUN_ITEMS = 5  # A sample takes whole runs of neighbours, which are the shards of item-order.
POOL_ITEMS = 250  # Only so many of each kind are scored, for their cost.
NULL_DRAWS = 200
MOST_FALSE_ALARMS = 16


def material_of(items, held_out=None):
    def loaded(records):
        return load_benchmark(records, Fields(), Wanted()).benchmark

    return Material(loaded(items), held_out and loaded(held_out))


def sample_of(pool, size, rng):
    starts = sorted(rng.sample(range(0, len(pool), RUN_ITEMS), size // RUN_ITEMS))
    return [item for start in starts for item in pool[start : start + RUN_ITEMS]]


def times_seen(model, pool, held_out_pool, size):
    """Count the samples that are `seen` by default, and by each test alone when it is given held-out items."""
    rng = random.Random(SEED)
    seen = Counter()
    for _ in range(SAMPLES):
        items = sample_of(pool, size, rng)
        seen["default"] += examine(material_of(items), model).verdict == ProbeVerdict.SEEN
        for probe in examine(material_of(items, rng.sample(held_out_pool, size)), model).probes:
            seen[probe.test] += probe.p is not None and probe.p <= ALPHA
    return seen


def power(model, wanted_copies, wanted_formats):
    unseen, planted = pools()
    held_out_pool = unseen[:POOL_ITEMS]
    columns = ["default", *ProbeTest]
    print(f"| Format | Copies | Items | {' | '.join(columns)} |")
    is_met = True
    for (name, copies), pool in [(("none", 0), unseen[POOL_ITEMS : 2 * POOL_ITEMS]), *planted.items()]:
        if copies not in wanted_copies or (copies and name not in wanted_formats):
            continue
        for size in (SMALL_SAMPLE_ITEMS, LARGE_SAMPLE_ITEMS):
            if size <= len(pool):
                seen = times_seen(model, pool[:POOL_ITEMS], held_out_pool, size)
                cells = [name, copies, size, *(seen[column] for column in columns)]
                print(f"| {' | '.join(map(str, cells))} |", flush=True)
                if (copies, size) == (4, LARGE_SAMPLE_ITEMS):
                    is_met &= seen["default"] >= FEWEST_SAMPLES_SEEN
    return is_met


def alarms_in_new_orders(test, items, model):
    """Publish, again and again, a random one of the orders in which each item or shard was scored."""
    rng = np.random.default_rng(SEED)
    scores = test.prepare(material_of(items)).scores(model)
    return sum(order_p([rng.permutation(table, axis=1) for table in scores]).p <= ALPHA for _ in range(NULL_DRAWS))


def verdicts_on_new_splits(items, model):
    rng = random.Random(SEED)
    verdicts = Counter()
    for _ in range(NULL_DRAWS):
        dealt = rng.sample(items, len(items))
        material = material_of(dealt[: len(items) // 2], dealt[len(items) // 2 :])
        verdicts[examine(material, model, tests=[ProbeTest.HELD_OUT]).verdict] += 1
    return verdicts


def false_alarms(model):
    """The model was tuned on other items of the same benchmark, and has seen none of these."""
    unseen = pools()[0][: 2 * POOL_ITEMS]
    splits = verdicts_on_new_splits(unseen[: 2 * LARGE_SAMPLE_ITEMS], model)
    alarms = {
        ProbeTest.OPTION_ORDER: alarms_in_new_orders(option_order, unseen[:LARGE_SAMPLE_ITEMS], model),
        ProbeTest.ITEM_ORDER: alarms_in_new_orders(item_order, unseen[:LARGE_SAMPLE_ITEMS], model),
        ProbeTest.HELD_OUT: splits[ProbeVerdict.SEEN],
    }
    for test, times in alarms.items():
        print(f"{test}: {times} false alarms in {NULL_DRAWS}")
    print(f"The guard of held-out withheld {splits[ProbeVerdict.NOT_APPLICABLE]} verdicts.", flush=True)
    return max(alarms.values()) <= MOST_FALSE_ALARMS


def other_items(model):
    """Give the default verdict on disjoint samples of unseen items. A bias would show most in the large ones."""
    unseen = pools()[0]
    for size in (SMALL_SAMPLE_ITEMS, LARGE_SAMPLE_ITEMS, len(unseen) // 2):
        samples = [material_of(unseen[start : start + size]) for start in range(0, len(unseen), size)]
        results = [examine(sample, model) for sample in samples]
        seen = sum(result.verdict == ProbeVerdict.SEEN for result in results)
        least_p = min((probe.p_adjusted for result in results for probe in result.probes if probe.p), default=1)
        print(f"{seen} of {len(results)} disjoint samples of {size} are seen; the least p is {least_p:.2g}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the tuned model")
    parser.add_argument("--study", choices=["power", "false-alarms", "other-items"], help="only this one")
    parser.add_argument("--copies", type=int, action="append", help="only these rows of the table of power")
    parser.add_argument("--format", choices=FORMATS, action="append", help="likewise")
    arguments = parser.parse_args()
    model = SavedModel(LocalModel(arguments.folder))
    are_met = []
    if arguments.study in (None, "power"):
        are_met.append(power(model, arguments.copies or [0, *ITEMS_BY_COPIES], arguments.format or FORMATS))
    if arguments.study in (None, "false-alarms"):
        are_met.append(false_alarms(model))
    if arguments.study in (None, "other-items"):
        other_items(model)
    print(f"That took {time.process_time():.0f} processor seconds, and {model.calls_made:,} new calls.")
    return int(not all(are_met))


if __name__ == "__main__":
    sys.exit(main())
