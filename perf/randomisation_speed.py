"""Times approximate randomisation on WMT24 en-de beside sacrebleu's, with both sides' statistics extracted beforehand.

python perf/randomisation_speed.py
"""

import sys
import time
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from integrity.stats import metrics
from integrity.stats.resampling import Resampler

WMT = Path(__file__).resolve().parents[2] / "shared" / "data" / "results" / "wmt24_en-de"
SYSTEMS = ("GPT-4", "Claude-3.5", "ONLINE-A", "ONLINE-B", "TranssionMT", "Gemini-1.5-Pro")
RESAMPLES = 10_000


def segments(path):
    return path.read_text().split("\n")[1:-1]


def main():
    gold = [segments(WMT / "references" / "en-de.refB.txt")]
    outputs = [segments(WMT / "system-outputs" / f"{name}.txt") for name in SYSTEMS]
    ours = theirs = 0.0
    for scorer, function in ((BLEU(references=gold), metrics.bleu), (CHRF(references=gold), metrics.chrf)):
        extracted = {id(lines): scorer._extract_corpus_statistics(lines, None) for lines in outputs}
        scorer._extract_corpus_statistics = lambda lines, _, extracted=extracted: extracted[id(lines)]
        test = PairedTest(list(zip(SYSTEMS, outputs, strict=True)), {"metric": scorer}, None, "ar", RESAMPLES)
        started = time.process_time()
        test()
        theirs += time.process_time() - started

        started = time.process_time()
        resampler = Resampler(np.stack(list(extracted.values()), axis=1), function, RESAMPLES, 0)
        for system in range(1, len(SYSTEMS)):
            resampler.randomisation(system, 0)
        ours += time.process_time() - started
    print(f"sacrebleu {theirs:.2f} s, integrity {ours:.2f} s of processor time: {theirs / ours:.0f} times as fast")
    sys.exit(int(theirs < 10 * ours))


if __name__ == "__main__":
    main()
