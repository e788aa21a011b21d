"""properties.py PROPERTY: tries it on seeded random runs, through the tools, against model.py.
GPUREC_SEEDS=FIRST:END chooses other runs."""
import collections
import csv
import decimal
import os
import pathlib
import random
import subprocess
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))
import model  # noqa: E402

SEEDS = range(*map(int, os.environ.get("GPUREC_SEEDS", "0:25").split(":")))
RUNS = [model.Run(seed) for seed in SEEDS]
failures = []


def tool(*words, feed=b""):
    done = subprocess.run(list(map(str, words)), input=feed, capture_output=True)
    if done.returncode:
        sys.exit(f"{words} ended with {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def table(*words, feed=b""):
    return list(csv.DictReader(tool(*words, feed=feed).decode().splitlines()))


def save(path, runs=RUNS, flush_every=None):
    log = tool("makelog", feed="".join(run.script(flush_every) for run in runs).encode())
    pathlib.Path(path).write_bytes(log)
    return log


def expect(actual, expected, *where):
    """A cell against a number, or against None for an empty one."""
    actual = None if actual in ("", None) else float(actual)
    if (actual is None) != (expected is None) or (
            actual is not None and abs(actual - expected) > 1e-6 * abs(expected) + 1e-9):
        failures.append(f"{' '.join(map(str, where))}: {actual}, and not {expected}")


def expect_same(actual, expected, *where):
    if len(actual) != len(expected) or not expected:
        failures.append(f"{where}: {len(actual)} rows, and not {len(expected)}")
    # Streams with one stamp come in no promised order.
    actual, expected = (sorted(rows, key=lambda row: [row.get(column) or "" for column in (
        "run", "time_s", "stream")]) for rows in (actual, expected))
    for a, b in zip(actual, expected):
        for column in (column for column in b if a.get(column) != b[column]):
            try:
                expect(a.get(column), float(b[column]), *where, column, *b.values())
            except ValueError:
                failures.append(f"{where}: {a}, and not {b}")


def summary(*words, feed=b""):
    """Rows by run (from 0), phase and stream."""
    return collections.defaultdict(dict, {
        (int(row["run"]) - 1, row["phase"], row["stream"]): row
        for row in table("gpusummary", *words, feed=feed)})


def totals(run, spans):
    """By the name of gpusummary's row."""
    seconds = run.figures("state", spans)
    return {**{f"state={state}": seconds[state] for state in ("P0", "P2", "P8")},
            **{name: run.figures(name, spans).get("total", 0)
               for name in run.streams if name != "state"}}


def phases():
    save("a.gpr", flush_every=50)
    rows = summary("a.gpr")
    for i, run in enumerate(RUNS):
        scopes = run.scopes()
        for scope, spans in scopes.items():
            expect(rows[i, scope, "level"]["duration_s"],
                   sum(min(until, run.end) - start for start, until in spans) / 1000, run.seed)
            for name, total in totals(run, spans).items():
                row, where = rows[i, scope, name], (run.seed, scope, name)
                if "=" in name:
                    expect(row.get("total") or 0, total, *where)
                    continue
                figures = run.figures(name, spans)
                for column in ["mean", "total"] + ["min", "max", "p50", "p95"] * (
                        name in model.GAUGES and "total" in figures):
                    expect(row[column], figures.get(column), *where, column)
        for name, total in totals(run, scopes["(all)"]).items():
            expect(sum(float(rows[i, phase, name].get("total") or 0)
                       for phase in ("(start)", "a", "b", "c")), total, run.seed, name, "phases")
    for where, row in rows.items():
        if row.get("max") and "spread" not in row["note"] and where[2] != "amount" and not (
                float(row["min"]) - 1e-6 <= float(row["mean"]) <= float(row["max"]) + 1e-6):
            failures.append(f"the mean is outside the extremes: {row}")


def grid(*words):
    """Cells by run (from 0), millisecond and stream."""
    return {(int(row["run"]) - 1, round(float(row["time_s"]) * 1000, 3), row["stream"]):
            row["value"] for row in table("gpuresample", "--long", *words, "a.gpr")}


def cells():
    save("a.gpr", flush_every=50)
    for method, step in ("total", 60), ("mean", 37), ("min", 50), ("max", 43), ("linear", 20):
        values = grid("-m", method, "-s", f"{step}ms")
        for i, run in enumerate(RUNS):
            for name in set(run.streams) - {"state"} if method in ("total", "mean") else ["level"]:
                for start in range(0, run.end, step):
                    figures = run.figures(name, [(start, start + step)], gaps_count=False)
                    expect(values.get((i, start, name)), figures.get(method),
                           run.seed, name, method, start)


def sums():
    save("a.gpr", flush_every=50)
    for step in "3333us", "10ms", "299ms", "600ms", "1h":
        added = collections.Counter()
        for (i, _, name), value in grid("-m", "total", "-s", step).items():
            added[i, name] += float(value or 0) if name != "state" else 0
        for i, run in enumerate(RUNS):
            for name, total in totals(run, [(0, run.end + 1)]).items():
                if "=" not in name:
                    expect(added[i, name], total, run.seed, name, step)


def slice_totals(*options):
    """By seed and row, over all the slices that gpureplay makes."""
    log = tool("gpureplay", *options, "a.gpr")
    added = collections.Counter()
    for row in table("gpusummary", "--phase", "(all)", feed=log):
        added[int(row["workload"]), row["stream"]] += float(row["total"] or 0)
    return added


def slices():
    save("a.gpr", flush_every=50)
    cuts = [0, 10, 113, 250, 251, 600, 1000]
    for start, until in zip(cuts, cuts[1:]):
        if any(start <= run.end for run in RUNS):
            added = slice_totals("--start", f"{start}ms", "--end", f"{until}ms")
            for run in RUNS:
                for name, total in totals(run, [(start, until)]).items():
                    expect(added[run.seed, name], total, run.seed, name, start, until)
    for phase in "(start)", "a", "b", "c", "x":
        added = slice_totals("--phase", phase)
        for run in RUNS:
            for name, total in totals(run, run.scopes()[phase]).items():
                expect(added[run.seed, name], total, run.seed, name, phase)


READERS = [["gpudump"], ["gpudump", "--labels"], ["gpusummary"],
           ["gpuresample", "-s", "30ms"], ["gpuresample", "-s", "30ms", "-m", "total"]]


def cat():
    runs = RUNS[:6]
    paths = [f"{run.seed}.gpr" for run in runs]
    joined = b"".join(save(path, [run]) for path, run in zip(paths, runs))
    pathlib.Path("cat.gpr").write_bytes(joined)
    for words in READERS:
        whole = table(*words, "cat.gpr")
        expect_same(table(*words, *paths), whole, *words)
        expect_same([dict(row, run=str(number)) for number, path in enumerate(paths, 1)
                     for row in table(*words, path)], whole, *words, "one by one")


def pipe():
    save("a.gpr")
    live = save("live.gpr", flush_every=7)
    repacked = tool("gpureplay", feed=live)
    for words in READERS:
        whole = table(*words, "a.gpr")
        expect_same(table(*words, "live.gpr"), whole, *words, "saved")
        for how, rows in ("live", table(*words, feed=live)), (
                "repacked", table(*words, feed=repacked)):
            # The manual's one exception: before the first label, a pipe cannot know of (start).
            expect_same([dict(row, phase="(start)") if row.get("phase") == "" else row
                         for row in rows], whole, *words, how)


def random_numeral(rng):
    digits = str(rng.randrange(10 ** rng.randint(1, 18))).zfill(rng.randint(1, 9))
    point = rng.randint(1, len(digits))
    return (rng.choice(["", "", "-"]) + str(int(digits[:point])) +
            f".{digits[point:]}".rstrip(".") + rng.choice([""] * 6 + ["e-7", "E+12", "e-300"]))


def lossless():
    paths, expected = [], []
    for number, seed in enumerate(SEEDS, 1):
        rng = random.Random(seed)
        mark, time_ns, lines = rng.choice(",;\t"), 0, []
        for row in range(rng.randint(3, 150)):
            texts = [rng.choice(["", "N/A"]) if row > 1 and rng.random() < 0.1
                     else random_numeral(rng) for _ in "abc"]
            lines.append([f"{1_700_000_000 + time_ns // 10**9}.{time_ns % 10**9:09}", *texts])
            expected += [(number, decimal.Decimal(time_ns).scaleb(-9), name,
                          None if text in ("", "N/A") else decimal.Decimal(text))
                         for name, text in zip("abc", texts)]
            time_ns += rng.choice([0, 1, 10**7, 10**7, 10**7, rng.randrange(10**11)])
        paths.append(pathlib.Path(f"{seed}.csv"))
        paths[-1].write_text("".join(mark.join(line) + "\n"
                                     for line in [["time", "a [W]", "b", "c"]] + lines))
    actual = [(int(row["run"]), decimal.Decimal(row["time_s"]), row["stream"],
               decimal.Decimal(row["value"]) if row["value"] else None)
              for row in table("gpudump", feed=tool("gpuimport", *paths))]
    actual, expected = (sorted(rows, key=lambda row: row[:3]) for rows in (actual, expected))
    expect(len(actual), len(expected), "readings")
    failures.extend(f"{a}, and not {b}" for a, b in zip(actual, expected) if a != b)


{f.__name__: f for f in (phases, cells, sums, slices, cat, pipe, lossless)}[sys.argv[1]]()
sys.exit("\n".join([f"{len(failures)} failures:"] + failures[:20]) if failures else 0)
