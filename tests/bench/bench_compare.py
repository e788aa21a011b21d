"""gpucompare's bootstrap, 5,000 draws of 20 pairs, beside the same in plain Python."""
import csv
import random
import statistics
import subprocess
import time

import harness

WORKLOADS = 100
PAIRS = 20
DRAWS = 5000


def plain_bootstrap(old, new):
    generator = random.Random(0)
    changes = []
    for _ in range(DRAWS):
        rounds = generator.choices(range(PAIRS), k=PAIRS)
        changes.append(100 * (statistics.median([new[i] for i in rounds])
                              / statistics.median([old[i] for i in rounds]) - 1))
    cuts = statistics.quantiles(changes, n=40, method="inclusive")
    return cuts[0], cuts[-1]


def main():
    noise = random.Random(1)
    old, new = ([scale * noise.lognormvariate(0, 0.02) for _ in range(PAIRS)]
                for scale in (1, 1.02))
    with open("runs.csv", "w") as file:
        csv.writer(file).writerows(
            [("variant", "workload", "round", "wall")]
            + [(variant, workload, i, values[i]) for workload in range(WORKLOADS)
               for i in range(PAIRS) for variant, values in (("old", old), ("new", new))])
    subprocess.run(["gpuimport", "-o", "runs.gpr", "runs.csv"], check=True)

    # Ours pays for starting and for reading the log; Python's time is its loop alone.
    ours, = harness.compare(["gpucompare", "--method", "bootstrap", "-o", "out.csv", "runs.gpr"])
    start = time.process_time()
    intervals = [plain_bootstrap(old, new) for _ in range(10)]
    python_s = (time.process_time() - start) / len(intervals)

    with open("out.csv") as file:
        row = next(csv.DictReader(file))
    low, high = intervals[0]
    error = max(abs(float(row["ci_low_pct"]) - low), abs(float(row["ci_high_pct"]) - high))
    assert error < 0.1 * (high - low), f"{row} is far from Python's {low} to {high}"
    harness.ratio("CPU time per interval, to plain Python's", 1e3 * ours.cpu_s / WORKLOADS,
                  1e3 * python_s, 0.1, unit="ms")
