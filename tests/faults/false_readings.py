"""A false reading anywhere in a counter costs no more than the intervals on either side of it."""
import csv
import io
import itertools
import random
import subprocess

RAPL_RANGE = 262143328850
# How makelog declares each, where it starts, and its mean rise in an interval.
COUNTERS = {
    "plain": ("counter", 10**6, 100),
    "young": ("counter", 0, 100),
    "rapl.package-0": (f"counter unit=J scale=1e-6 wrap={RAPL_RANGE}", 10**11, 10**8),
    "rapl.dram": (f"counter unit=J scale=1e-6 wrap={RAPL_RANGE}", RAPL_RANGE - 10**9, 10**8),
    "gpu0.energy": ("counter unit=J scale=1e-3", 10**10, 10**5),
}
FAULTS = ("none", "zero", "zeros", "low", "reset", "step back")


def spoil(rng, values, fault, at):
    """Gives the readings, and the last one that is false in itself."""
    drop = rng.choice([values[at] - values[at - 1] + 1, rng.randint(0, values[at])])
    drop = values[at] if fault in ("zero", "zeros", "reset") else min(drop, values[at])
    if fault in ("reset", "step back"):
        return values[:at] + [value - drop for value in values[at:]], at
    count = {"none": 0, "zeros": 3}.get(fault, 1)
    return values[:at] + [values[at] - drop] * count + values[at + count:], at + count - 1


def trial(seed):
    rng = random.Random(seed)
    name, fault = rng.choice(list(COUNTERS)), rng.choice(FAULTS)
    declaration, start, step = COUNTERS[name]
    rises = [rng.randint(step // 2, 3 * step // 2) for _ in range(20)]
    values = list(itertools.accumulate(rises, initial=start))
    # Only a chip's energy has a limit that shows a first reading to be false.
    first = 0 if name == "gpu0.energy" and fault == "zero" else 1
    # Near the top of its range, a fall to zero is just what a wrap looks like.
    fault = "none" if name == "rapl.dram" else fault
    at = rng.randint(first, 18)
    readings, last = spoil(rng, values, fault, at)
    scale = float(declaration.partition("scale=")[2].split()[0]) if "scale" in declaration else 1
    script = [f"run\nstream {name} {declaration} period=1"]
    script += [f"{time} {name} {value % RAPL_RANGE}" for time, value in enumerate(readings)]
    touched = 0 if fault == "none" else sum(rises[max(at - 1, 0):last + 1])
    return "\n".join(script + ["end\n"]), sum(rises) * scale, touched * scale


def main():
    trials = [trial(seed) for seed in range(1500)]
    log = subprocess.run(["makelog"], input="".join(t[0] for t in trials).encode(),
                         stdout=subprocess.PIPE, check=True).stdout
    summary = subprocess.run(["gpusummary", "--format", "csv"], input=log,
                             stdout=subprocess.PIPE, check=True).stdout
    rows = [r for r in csv.DictReader(io.StringIO(summary.decode())) if r["stream"] in COUNTERS]
    assert len(rows) == len(trials), len(rows)
    for (script, total, touched), row in zip(trials, rows):
        assert abs(float(row["total"]) - total) <= touched + 1e-6 * total, (script, total, row)


main()
