"""Launches: their size in a log, and the time to read 10 M of them. gpudump with open ranges."""
import csv
import json
import struct
import subprocess

import harness

LAUNCHES = 10_000_000
REQUESTS = 100_000
DATA_FRAME = 2


def data_bytes(path):
    """Of all the data frames, labels included. Names are in the others; see gpurec-log(5)."""
    with open(path, "rb") as file:
        log = file.read()
    at = total = 0
    while at < len(log):
        size = 28 + struct.unpack_from("<I", log, at + 16)[0]
        total += size if log[at + 5] == DATA_FRAME else 0
        at += size
    return total


def size_of(trace):
    if not trace.exists():
        return harness.skipped(f"{trace.name}: GPUREC_DATA names the folder of real files")
    harness.measure(["gpuimport", trace], "real.gpr")
    info = json.loads(subprocess.check_output(["gpudump", "--info", "--format=jsonl", "real.gpr"]))
    harness.target(f"bytes of log for a launch of {trace.name}, names aside",
                   data_bytes("real.gpr") / info["launches"], 6)


def reading():
    harness.measure(["many_launches", LAUNCHES], "many.gpr")
    harness.measure(["gpusummary", "-K", "many.gpr"], "kernels.csv")
    with open("kernels.csv") as table:
        assert sum(int(row["launches"]) for row in csv.DictReader(table)) == LAUNCHES
    kernels, streams, grid = harness.compare(
        ["gpusummary", "-K", "many.gpr"], ["gpusummary", "many.gpr"], ["gpuresample", "many.gpr"])
    harness.target("CPU seconds for gpusummary -K on 10 M launches", kernels.cpu_s, 1)
    harness.ratio("CPU time of the streams' summary, to that", streams.cpu_s, kernels.cpu_s, 15)
    harness.target("memory of those two, and of a grid, in MB",
                   max(kernels.peak_mb, streams.peak_mb, grid.peak_mb), 48)


def serving(in_flight):
    """A command that makes a trace of a server with a range for each request."""
    with open("script", "w") as script:
        print("run", file=script)
        for i in range(REQUESTS + in_flight):
            if i < REQUESTS:
                print(f"{i}.1 begin request{i} 1", file=script)
            if i >= in_flight:
                print(f"{i}.5 end request{i - in_flight} 1", file=script)
        print("end", file=script)
    harness.measure("makelog <script", f"{in_flight}.gpr")
    return ["gpudump", "--format", "trace", f"{in_flight}.gpr"]


def main():
    size_of(harness.DATA / "kernels/kineto/hta-diff-control.json.gz")
    reading()
    many, few = harness.compare(serving(1000), serving(25))
    harness.ratio("CPU time of gpudump's trace with 1,000 ranges open at once, to that with 25",
                  many.cpu_s, few.cpu_s, 3)
