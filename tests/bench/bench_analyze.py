"""gpuresample and gpusummary on 10 M values: 8 streams, read every millisecond with jitter."""
import csv
import subprocess

import harness

ROWS = 1_250_000
STREAMS = [f"s{i}" for i in range(8)]


def duckdb_query(source, step_s, output):
    """Linear interpolation on a grid: one ASOF join against each reading and its successor."""
    successors = ", ".join(f"lead({s}) OVER w AS next_{s}" for s in STREAMS)
    values = ", ".join(f"{s} + (next_{s} - {s}) * (t - time_s) / (next_time - time_s) AS {s}"
                       for s in STREAMS)
    return f"""SET threads = 1; SET enable_progress_bar = false;
        COPY (WITH spans AS (SELECT *, lead(time_s) OVER w AS next_time, {successors}
                             FROM '{source}' WINDOW w AS (ORDER BY time_s)),
                   grid AS (SELECT range * {step_s}::DOUBLE AS t
                            FROM range({round(ROWS / 1000 / step_s)}))
              SELECT t, {values} FROM grid ASOF JOIN spans ON t >= time_s ORDER BY t)
        TO '{output}'"""


def duckdb(sql):
    python = harness.conda_environment("duckdb", "python-duckdb") / "python"
    return [python, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", sql]


def check_agreement():
    with open("ours.csv") as ours, open("peers.csv") as peers:
        pairs = zip(csv.DictReader(ours), csv.DictReader(peers))
        worst = max(abs(float(a.get("s7 [W]") or a["s7"]) / float(b["s7"]) - 1)
                    for a, b in pairs if b["s7"])
    assert worst < 1e-6, f"gpuresample and DuckDB differ by {worst}"


def resample(source, peers_source, step_ms, most):
    ours, peers = harness.compare(
        ["gpuresample", "-m", "linear", "-s", f"{step_ms}ms", "-o", "ours.csv", source],
        duckdb(duckdb_query(peers_source, step_ms / 1000, "peers.csv")))
    check_agreement()
    harness.ratio(f"CPU time from {source} to a {step_ms} ms grid, to DuckDB's from {peers_source}",
                  ours.cpu_s, peers.cpu_s, most)


def main():
    harness.measure(["noisy_trace", "log", ROWS], "trace.gpr")
    harness.measure(["noisy_trace", "csv", ROWS], "trace.csv")
    harness.measure(["noisy_trace", "log", 10 * ROWS], "tenfold.gpr")

    summary, grid = harness.compare(["gpusummary", "trace.gpr"],
                                    ["gpuresample", "-s", "10ms", "trace.gpr"], rounds=5)
    harness.ratio("gpusummary's CPU time, to gpuresample -s 10ms", summary.cpu_s, grid.cpu_s, 2)
    harness.ratio("gpusummary's memory at ten times the size, to that at this size",
                  harness.measure(["gpusummary", "tenfold.gpr"]).peak_mb, summary.peak_mb, 1.25,
                  "MB")
    for log in "trace.gpr", "tenfold.gpr":
        cost = harness.measure(["gpuresample", "-m", "linear", "-s", "1ms", log])
        harness.target(f"gpuresample's memory on {log}, in MB", cost.peak_mb, 16)

    subprocess.run(duckdb("SET enable_progress_bar = false; "
                          "COPY (FROM 'trace.csv') TO 'trace.parquet'"), check=True)
    for step_ms in 10, 1:
        resample("trace.gpr", "trace.parquet", step_ms, 1 / 3)
    for step_ms in 10, 1:
        resample("trace.csv", "trace.csv", step_ms, 0.5)
