"""What readings mean, from the rules in the manual and with none of the product's code; and runs
made at random to try that on. Times are whole milliseconds."""
import collections
import random

ABSENT = ("asleep", "lost")
MISSING = ("unknown", "failed") + ABSENT
WRAP = 1000

# From `first` at `start` to `last` at `end`. Of a counter or an amount, `last` is the increase.
Piece = collections.namedtuple("Piece", "start end first last is_gap", defaults=[False])

# The name of each stream, and how makelog declares it.
STREAMS = {
    "level": "level unit=W scale=0.5",
    "window": "window_mean unit=%",
    "counter": "counter unit=J scale=0.001",
    "wraps": f"counter wrap={WRAP}",
    "dips": "counter flags=1",
    "clocked": "counter form=1",
    "shared": "counter form=2",
    "amount": "amount",
    "instant": "amount flags=2",
    "state": "state",
}
GAUGES = ("level", "window")


class Stream:
    def __init__(self, name, rng, end):
        self.name = name
        self.period = rng.choice([4, 10, 25])
        self.max_gap = max(10 * self.period, 100)
        self.readings = list(self.invent(rng, end))
        rule = {"level": self.lines, "state": self.lines, "window": self.windows,
                "amount": self.amounts, "instant": self.instants}.get(name, self.increases)
        self.pieces = list(rule())
        if name == "state" and self.pieces:
            self.hold_last_state(end)

    def invent(self, rng, end):
        """Steady stamps, with some that repeat, come early, or come around the longest gap."""
        time, count = rng.choice([0, 0, self.period, rng.randrange(200)]), [0, 0, 0]
        odd = [0, 0, 1, self.max_gap, self.max_gap + 1, 3 * self.max_gap]
        while time <= end:
            yield time, rng.choice(MISSING) if rng.random() < 0.08 else self.value(rng, count)
            step = rng.choice(odd) if rng.random() < 0.15 else self.period + rng.randint(-1, 1)
            time = end if time < end < time + step and rng.random() < 0.5 else time + step

    def value(self, rng, count):
        if self.name == "state":
            return rng.choice(["P0", "P2", "P8"])
        if self.name in GAUGES + ("amount", "instant"):
            return (rng.randint(-20 if self.name == "level" else 0, 300),)
        clock = rng.choice([0, 50, 100, 100, 100])
        count[0] += rng.randint(0, clock)
        count[1] += clock
        count[2] += rng.choice([clock, clock, clock // 2])
        if self.name == "counter" and rng.random() < 0.03:
            count[0] = 0
        return {"wraps": (count[0] % WRAP,), "dips": (max(count[0] - rng.choice([0, 0, 70]), 0),),
                "clocked": tuple(count[:2]), "shared": tuple(count)}.get(self.name, (count[0],))

    def lines(self):
        before = None
        for time, value in self.readings:
            if value in MISSING:
                before = None if value in ABSENT else before
                continue
            now = time, value if self.name == "state" else value[0] / 2
            start, first = before if before and time - before[0] <= self.max_gap else now
            yield Piece(start, time, first, now[1])
            before = now

    def hold_last_state(self, end):
        last = self.pieces[-1]
        said = [value for _, value in self.readings if value in ABSENT or value not in MISSING]
        if said[-1] not in ABSENT and end - last.end <= self.max_gap:
            self.pieces.append(Piece(last.end, end, last.last, last.last))

    def start_of_first(self, time):
        return 0 if time <= 1.5 * self.period else time - self.period

    def windows(self):
        before = None
        for time, value in self.readings:
            start = (self.start_of_first(time) if before is None else
                     before if time - before <= self.max_gap else time - self.period)
            if value not in MISSING:
                yield Piece(start, time, value[0], value[0])
            before = time

    def amounts(self):
        before = None
        for time in sorted({time for time, _ in self.readings}):
            said = [value for stamp, value in self.readings if stamp == time]
            values = [value[0] for value in said if value not in MISSING]
            # A missing reading marks where the next one's time starts, even on the same stamp.
            start = (time if said[0] in MISSING else
                     self.start_of_first(time) if before is None else before)
            if values:
                yield Piece(start, time, 0, sum(values), time - start > self.max_gap)
            before = time

    def instants(self):
        return (Piece(time, time, 0, v[0]) for time, v in self.readings if v not in MISSING)

    def increases(self):
        start = base = slept = fell_from = None
        for time, value in self.readings:
            if value in MISSING:
                slept, base = slept or value == "asleep", None if value == "lost" else base
                fell_from = base and fell_from
                continue
            if base:
                value = max(value, base) if self.name == "dips" else value
                rise, *clocks = (now - then for now, then in zip(value, base))
                if self.name == "clocked" and not clocks[0]:
                    continue
                rise = (rise % WRAP if self.name == "wraps" else
                        rise / 1000 if self.name == "counter" else
                        rise / clocks[0] * (time - start) / 1000 if self.name == "clocked" else
                        rise * clocks[0] / clocks[1] if clocks and clocks[1] else rise)
                if rise < 0:
                    fell_from = fell_from or base[0]
                elif rise > 0 and fell_from:
                    is_rebound = 0 <= value[0] - fell_from < fell_from - base[0]
                    rise, fell_from = -1 if is_rebound else rise, None
                if rise >= 0:
                    yield Piece(start, time, 0, rise, slept or time - start > self.max_gap)
            start, base, slept = time, value, False


class Run:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.seed = seed
        self.end = rng.choice([rng.randint(30, 900), 600])
        self.streams = {name: Stream(name, rng, self.end) for name in STREAMS}
        # Labels fall on readings as often as between them.
        stamps = [time for s in self.streams.values() for time, _ in s.readings]
        times = stamps + [rng.randint(0, self.end) for _ in stamps] + [0, self.end] * 10
        self.phases = [(t, rng.choice("abc")) for t in sorted(set(rng.sample(times, 6)))]
        self.ranges = [(*sorted(rng.sample(range(self.end), 2)), rng.choice("xy")) for _ in "123"]

    def script(self, flush_every=None):
        """For makelog. A recorder on a pipe flushes at every tick, and one on a file seldom."""
        lines = [(time, f"{name} {value if isinstance(value, str) else ','.join(map(str, value))}")
                 for name, s in self.streams.items() for time, value in s.readings]
        lines += [(time, f"phase {name}") for time, name in self.phases]
        for begin, end, name in self.ranges:
            lines += [(begin, f"begin {name}"), (end, f"end {name}")]
        lines = [(time, 1, f"{time}e-3 {text}") for time, text in lines]
        if flush_every:
            lines += [(t, 0, f"flush {t}e-3") for t in range(flush_every, self.end, flush_every)]
        return "\n".join(
            ["run 1700000000 100", f"tag workload {self.seed}"] +
            [f"stream {n} {STREAMS[n]} period={s.period}e-3" for n, s in self.streams.items()] +
            [line[2] for line in sorted(lines, key=lambda line: line[:2])] +
            [f"end {self.end}e-3\n"])

    def scopes(self):
        """The spans of the run and of each phase and range. The last owns the run's very end."""
        starts = [(0, "(start)")] * (self.phases[0][0] > 0) + self.phases
        spans = collections.defaultdict(list, {"(all)": [(0, self.end + 1)]})
        for (start, name), (until, _) in zip(starts, starts[1:] + [(self.end + 1, "")]):
            spans[name].append((start, until))
        for begin, end, name in sorted(self.ranges):
            if spans[name] and begin <= spans[name][-1][1]:
                begin, before = spans[name].pop()
                end = max(end, before)
            spans[name].append((begin, end))
        return spans

    def figures(self, name, spans, gaps_count=True):
        """Of a stream over some spans. A figure that does not exist is left out."""
        parts = [(p, max(p.start, start), min(p.end, until))
                 for start, until in spans for p in self.streams[name].pieces
                 if p.start < until and (p.end > start or p.end == start and (
                     p.start == p.end or name == "level"))]
        if name == "state":
            return state_figures(parts)
        if name in GAUGES:
            return gauge_figures(parts, spans)
        duration = sum(min(until, self.end) - start for start, until in spans)
        return mass_figures(name, parts, duration, gaps_count)


def value_at(p, time):
    return p.last if time == p.end else p.first + (p.last - p.first) * (time - p.start) / (
        p.end - p.start)


def percentile(weighted, share):
    below, weight = 0, sum(w for _, w in weighted)
    for value, w in sorted(weighted):
        below += w
        if w and below >= share * weight:
            return value


def gauge_figures(parts, spans):
    values = [value_at(p, time) for p, start, end in parts for time in (start, end)]
    covered = sum(end - start for _, start, end in parts)
    if not parts:
        return {}
    figures = {"min": min(values), "max": max(values), "mean": sum(values) / len(values)}
    at_start = [p for p, start, _ in parts if start == spans[0][0]]
    if at_start:
        figures["linear"] = value_at(at_start[-1], spans[0][0])
    if not covered:
        return figures
    area = sum((value_at(p, a) + value_at(p, b)) / 2 * (b - a) for p, a, b in parts)
    # A reading stands for the time that is nearest to it.
    weighted = [pair for p, a, b in parts for middle in [min(max((p.start + p.end) / 2, a), b)]
                for pair in ((p.first, middle - a), (p.last, b - middle))]
    for name, share in ("p50", 0.5), ("p95", 0.95):
        figures[name] = min(max(percentile(weighted, share), figures["min"]), figures["max"])
    return dict(figures, mean=area / covered, total=area / 1000)


def mass_figures(name, parts, duration, gaps_count):
    def mass(parts):
        return sum(p.last * ((b - a) / (p.end - p.start) if p.end > p.start else 1)
                   for p, a, b in parts)

    figures = {"total": mass(parts)} if parts or name == "instant" else {}
    parts = [part for part in parts if gaps_count or not part[0].is_gap]
    covered = duration if name == "instant" else sum(end - start for _, start, end in parts)
    if covered:
        figures["mean"] = mass(parts) / covered * (100_000 if name == "clocked" else 1000)
    return figures


def state_figures(parts):
    seconds = collections.Counter()
    for p, start, end in parts:
        seconds[p.first] += (end - start) / 1000
    return +seconds
