"""gpureplay --merge on a thousand logs, slices, and gpuplot on 10 M values."""
import os
import subprocess

import harness

ROWS = 1_250_000  # of 8 streams
RANK_ROWS = 125


def write_ranks(folder, count, rows):
    """Logs of eight streams each, all from the same stretch of time on hosts of their own."""
    os.mkdir(folder)
    harness.measure(["noisy_trace", "log", rows], "rank.gpr")
    for rank in range(count):
        os.link("rank.gpr", f"{folder}/{rank}.gpr")
    os.unlink("rank.gpr")
    return f"ulimit -n 256 && exec gpureplay --merge --sync '(start)' -o {folder}.gpr {folder}/*"


def merging():
    few = write_ranks("few", 250, RANK_ROWS)
    many = write_ranks("many", 1000, RANK_ROWS)
    longer = write_ranks("longer", 1000, 4 * RANK_ROWS)
    longest = write_ranks("longest", 1000, 16 * RANK_ROWS)
    few, many, longer = harness.compare(few, many, longer)
    summary = subprocess.run(["gpusummary", "many.gpr"], check=True, capture_output=True).stdout
    assert summary.count(b"\n") == 1 + 8000, "the merged log lacks streams"
    harness.ratio("CPU time for each log, merging 1,000 under ulimit -n 256, to that merging 250",
                  many.cpu_s / 1000 * 1e3, few.cpu_s / 250 * 1e3, 1.5, "ms")
    harness.ratio("CPU time for each value with 1,000 logs four times as long, to that before",
                  longer.cpu_s / 4, many.cpu_s, 1.25)
    harness.target("memory with them four times as long again, in MB",
                   harness.measure(longest).peak_mb, 128)


def main():
    merging()
    harness.measure(["noisy_trace", "log", ROWS], "trace.gpr")
    plot, grid, repack, part = harness.compare(
        ["gpuplot", "-o", "trace.svg", "trace.gpr"], ["gpuresample", "-s", "10ms", "trace.gpr"],
        ["gpureplay", "trace.gpr"], ["gpureplay", "--start", "1s", "trace.gpr"], rounds=5)
    harness.target("size of the plot, in MB", os.path.getsize("trace.svg") / 1e6, 1)
    harness.ratio("gpuplot's CPU time, to gpuresample -s 10ms", plot.cpu_s, grid.cpu_s, 2)
    harness.ratio("CPU time of a slice of nearly all, to a repack", part.cpu_s, repack.cpu_s, 3)
    harness.target("memory of that slice, in MB", part.peak_mb, 32)
    summary, last, first = harness.compare(
        ["gpusummary", "trace.gpr"], ["gpureplay", "--start", f"{ROWS - 1000}ms", "trace.gpr"],
        ["gpureplay", "--end", "1s", "trace.gpr"], rounds=5)
    harness.ratio("CPU time to cut the last second, to a summary of all", last.cpu_s, summary.cpu_s,
                  0.1)
    harness.ratio("the first second, likewise", first.cpu_s, summary.cpu_s, 0.1)
