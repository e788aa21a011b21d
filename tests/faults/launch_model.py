"""launch_model.py SEED...: the tools' figures of random launches, against a count of each tick.

Times are whole ticks of a millisecond, so that calls, labels, cuts and cells often coincide.
"""
import csv
import io
import random
import subprocess
import sys
from collections import Counter, namedtuple

Launch = namedtuple("Launch", "device kind name call start end process thread")
Range = namedtuple("Range", "name process thread begin end")
LENGTH = 120
THREADS = [(7, 71), (7, 72), (7, 73), (8, 81), (8, 82)]
CLASSES = {"gemm": "compute", "relu": "compute", "ncclKernel": "collective", "copy": "copy"}


def tool(*command, log):
    return subprocess.run(command, input=log, stdout=subprocess.PIPE, check=True).stdout


def table(*command, log):
    return list(csv.DictReader(io.StringIO(tool(*command, log=log).decode())))


def random_launch(dice):
    name, call = dice.choice(list(CLASSES)), dice.randrange(10, LENGTH - 25)
    start = call + dice.choice([-2, 0, 1, 3, 12])
    return Launch(dice.choice(["gpu0", "gpu1"]), "copy" if name == "copy" else "kernel", name,
                  call, start, start + dice.choice([0, 1, 2, 9]), *dice.choice(THREADS))


def random_ranges(dice):
    """A thread's ranges of one name follow each other, and no two ranges begin together."""
    begins = dice.sample(range(LENGTH - 20), 16)
    ranges = []
    for begin in sorted(begins):
        new = Range(dice.choice("abc"), *dice.choice(THREADS), begin, begin + dice.randrange(1, 20))
        if not any(old[:3] == new[:3] and old.end >= begin for old in ranges):
            ranges.append(new)
    return ranges


class Run:
    def __init__(self, dice):
        self.launches = [random_launch(dice) for _ in range(40)]
        self.ranges = random_ranges(dice)
        self.phases = [(0, "(start)"), (dice.randrange(1, 50), "p"), (dice.randrange(50, 99), "q")]
        self.main = {each.process: each.thread for each in reversed(self.ranges)}
        lines = [(time, f"{time}e-3 phase {name}") for time, name in self.phases[1:]]
        for each in self.ranges:
            lines += [(time, f"{time}e-3 {kind} {each.name} {each.thread} {each.process}")
                      for time, kind in [(each.begin, "begin"), (each.end, "end")]]
        lines += [(min(each.call, each.start),
                   f"{each.start}e-3 {each.kind} {each.name} {each.end - each.start}e-3 "
                   f"call={each.call}e-3 device={each.device} process={each.process} "
                   f"track={each.thread}") for each in self.launches]
        # Early watermarks make the devices come late, as they do in a live recording.
        lines += [(time, f"flush {time}e-3") for time in [5, *dice.sample(range(LENGTH), 8)]]
        script = ["run 1700000000", "launches", *(line for _, line in sorted(lines)),
                  f"end {LENGTH}e-3"]
        self.log = tool("makelog", log="\n".join(script).encode())

    def phase_at(self, time):
        return [name for begin, name in self.phases if begin <= time][-1]

    def covers(self, scope, time):
        return scope in ("(all)", self.phase_at(time)) or any(
            each.name == scope and each.begin <= time < each.end for each in self.ranges)

    def owns(self, scope, launch):
        return scope in ("(all)", self.phase_at(launch.call)) or any(
            each.name == scope and each.begin <= launch.call < each.end
            and each.thread in (launch.thread, self.main.get(launch.process))
            for each in self.ranges)

    def figures(self, covers, owns):
        """In ticks and launches, by stream."""
        totals = Counter()
        for device in "gpu0", "gpu1":
            own = [each for each in self.launches if each.device == device]
            for time in filter(covers, range(LENGTH)):
                running = {CLASSES[each.name] for each in own if each.start <= time < each.end}
                if running:
                    totals[f"{device}.busy"] += 1
                    totals[f"{device}.busy.{min(running, key=list(CLASSES.values()).index)}"] += 1
                elif not any(each.call <= time < each.start for each in own):
                    totals[f"{device}.starved"] += 1
            for each in filter(owns, own):
                totals[f"{device}.launches"] += 1
                totals[f"{device}.launched"] += each.end - each.start
        return +totals

    def of_scope(self, scope, begin=0, end=LENGTH):
        return self.figures(lambda time: begin <= time < end and self.covers(scope, time),
                            lambda each: begin <= each.call < end and self.owns(scope, each))


def ticks(stream, text):
    return round(float(text) * (1 if stream.endswith("launches") else 1000), 6)


def totals(rows, scope, prefix=""):
    sums = Counter()
    for row in rows:
        if row["phase"] == scope and row["stream"].startswith(prefix + "gpu"):
            sums[row["stream"].removeprefix(prefix)] += ticks(row["stream"], row["total"] or 0)
            assert not row["note"].replace("begins and ends do not pair up", ""), row
    return +sums


def require(what, actual, expected):
    assert actual == expected, f"{what}: {actual - expected} too much, {expected - actual} lacking"


def check_summaries(run, scopes):
    rows = table("gpusummary", log=run.log)
    kernels = table("gpusummary", "-K", "--phase", "*", log=run.log)
    for scope in scopes:
        require(scope, totals(rows, scope), run.of_scope(scope))
        require(f"-K {scope}",
                Counter({(row["device"], row["kernel"]): int(row["launches"])
                         for row in kernels if row["phase"] == scope}),
                Counter((each.device, each.name) for each in run.launches if run.owns(scope, each)))


def check_grid(run, step):
    with open("model.gpr", "wb") as file:
        file.write(run.log)
    rows = table("gpuresample", "-s", f"{step}ms", "-m", "total", "model.gpr", log=b"")
    assert len(rows) == -(-LENGTH // step), rows
    for number, row in enumerate(rows):
        cells = {title.split()[0]: text for title, text in row.items() if "gpu" in title}
        require(f"cell {number}", +Counter({key: ticks(key, cells[key]) for key in cells}),
                run.of_scope("(all)", number * step, (number + 1) * step))


def check_slices(run, scopes, begin, end):
    part = tool("gpureplay", "--start", f"{begin}ms", "--end", f"{end}ms", log=run.log)
    rows = table("gpusummary", log=part)
    for scope in scopes:
        require(f"{scope} from {begin}", totals(rows, scope), run.of_scope(scope, begin, end))
    for scope in "p", run.ranges[0].name:
        visits = tool("gpureplay", "--phase", scope, log=run.log)
        require(f"visits to {scope}", totals(table("gpusummary", log=visits), scope),
                run.of_scope(scope))


def check_merge(first, second, scopes):
    merged = tool("gpureplay", "--merge", log=first.log + second.log)
    rows = table("gpusummary", log=merged)
    require("merged", totals(rows, "(all)", "run2."), second.of_scope("(all)"))
    for scope in "p", "q":
        require(f"merged {scope}", totals(rows, scope, "run1."), first.of_scope(scope))
        require(f"merged {scope}", totals(rows, f"{scope} (range)", "run2."),
                second.of_scope(scope))
    for scope in scopes & set("abc"):
        for name, run in ("run1.", first), ("run2.", second):
            require(f"merged {name}{scope}",
                    *(Counter({key: n for key, n in each.items() if "launch" in key})
                      for each in (totals(rows, scope, name), run.of_scope(scope))))


def main(seeds):
    for seed in seeds:
        print("seed", seed, flush=True)
        dice = random.Random(seed)
        run = Run(dice)
        scopes = {"(all)", "(start)", "p", "q", *(each.name for each in run.ranges)}
        check_summaries(run, scopes)
        check_grid(run, dice.choice([1, 7, 50]))
        check_slices(run, scopes - {"(start)"}, dice.randrange(60), dice.randrange(60, LENGTH))
        check_merge(run, Run(dice), scopes)


if __name__ == "__main__":
    main(map(int, sys.argv[1:]))
