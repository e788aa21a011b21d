"""gpuresample and gpusummary on 10 M values: 8 streams, read every millisecond with jitter."""
import statistics
import subprocess

import harness

ROWS = 1_250_000
STREAMS = [f"s{i}" for i in range(8)]
ROUNDS = 5

# Prints the query's own CPU time, without that of starting Python and DuckDB, then its result.
DUCKDB = """import duckdb, sys, time
db = duckdb.connect()
db.execute("SET threads = 1; SET enable_progress_bar = false")
start = time.process_time()
row = db.execute(sys.argv[1]).fetchone()
print(time.process_time() - start, *row)"""


def duckdb(sql):
    python = harness.conda_environment("duckdb", "python-duckdb") / "python"
    output = subprocess.run([python, "-c", DUCKDB, sql], check=True, stdout=subprocess.PIPE).stdout
    return [float(word) for word in output.split()]


def grid_query(source, step_us):
    """DuckDB's fastest linear interpolation that we know of. It relies on rows in time order."""
    successors = ", ".join(f"lead({s}) OVER () AS next_{s}" for s in STREAMS)
    values = ", ".join(
        f"({s} + (next_{s} - {s}) * (g - t_us) / (next_t - t_us))::DECIMAL(18, 3) AS {s}"
        for s in STREAMS)
    return f"""COPY (SELECT g, {values} FROM (
        SELECT *,
            unnest(range((t_us + {step_us - 1}) // {step_us} * {step_us}, next_t, {step_us})) AS g
        FROM (SELECT *, lead(t_us) OVER () AS next_t, {successors} FROM '{source}')
        WHERE next_t IS NOT NULL)) TO 'peers.csv'"""


def check_grids(step_us):
    """Every cell must agree, within the rounding to our four decimals and DuckDB's three."""
    names = ["time_s", "run", "phase", *STREAMS]
    differs = " OR ".join(f"coalesce(abs(a.{s} - b.{s}) > 0.000551, true)" for s in STREAMS)
    _, rows, wrong = duckdb(f"""SELECT count(*), count(*) FILTER ({differs})
        FROM read_csv('ours.csv', header = true, names = {names}) a
        FULL JOIN 'peers.csv' b ON round(a.time_s * 1e6)::BIGINT = b.g""")
    assert rows == ROWS * 1000 // step_us, f"the grids have {rows:.0f} rows between them"
    assert not wrong, f"gpuresample and DuckDB differ in {wrong:.0f} rows"


def beside_duckdb(source, step_ms, grids, others=()):
    """Each of `grids` and `others` is a name, a command and a target. The grids go to ours.csv."""
    rows = [*grids, *others]
    costs = []
    for turn in range(ROUNDS):
        costs.append([duckdb(grid_query(source, step_ms * 1000))[0]])
        for row in rows:
            costs[-1].append(harness.measure(row[1], "ours.csv").cpu_s)
            if row in grids and not turn:
                check_grids(step_ms * 1000)
    peers, *ours = map(statistics.median, zip(*costs))
    for (what, _, most), cpu_s in zip(rows, ours):
        harness.ratio(f"CPU time of {what}, to DuckDB's {step_ms} ms grid from {source}", cpu_s,
                      peers, most)


def linear(step_ms):
    return ["gpuresample", "-m", "linear", "-s", f"{step_ms}ms"]


def speed():
    duckdb("COPY (FROM 'trace.csv') TO 'trace.parquet'")
    beside_duckdb("trace.parquet", 10, [("that grid", linear(10) + ["trace.gpr"], 0.33)],
                  [("means at 10 ms", ["gpuresample", "-s", "10ms", "trace.gpr"], 0.4),
                   ("gpusummary", ["gpusummary", "trace.gpr"], 0.4)])
    beside_duckdb("trace.parquet", 1, [("that grid", linear(1) + ["trace.gpr"], 0.2)])
    for step_ms in 10, 1:
        beside_duckdb("trace.csv", step_ms, [
            ("that grid from CSV", linear(step_ms) + ["trace.csv"], 0.33),
            ("that grid through a pipe", "gpuimport trace.csv | " + " ".join(linear(step_ms)),
             0.33)])


def growth():
    harness.measure(["noisy_trace", "log", 10 * ROWS], "tenfold.gpr")
    for command in ["gpusummary"], ["gpuresample", "-s", "10ms"], linear(1):
        name = " ".join(command)
        once, tenfold = harness.compare(command + ["trace.gpr"], command + ["tenfold.gpr"])
        harness.ratio(f"CPU time of {name} at ten times the size, to that at this size",
                      tenfold.cpu_s, once.cpu_s, 11)
        harness.ratio("its memory, likewise", tenfold.peak_mb, once.peak_mb, 1.1, "MB")
        harness.target("its memory, in MB", tenfold.peak_mb, 16)


def main():
    harness.measure(["noisy_trace", "log", ROWS], "trace.gpr")
    harness.measure(["noisy_trace", "csv", ROWS], "trace.csv")
    growth()
    speed()
