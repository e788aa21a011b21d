"""gpurec -K and --nvtx: what they cost, on the stand-in CUPTI"""
import csv
import json
import os
import statistics
import struct
import subprocess
import tempfile

from harness import DATA, skipped, target

FRAME_HEADER = struct.Struct("<5xB10xI8x")
DATA_FRAME = 2
STEADY_MS = 3000
STEADY_LAUNCHES = 1000 * STEADY_MS


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def launches_in(log):
    summary = output_of("gpusummary", "-K", "--format", "csv", log)
    return sum(int(row["launches"]) for row in csv.DictReader(summary.splitlines()))


def steady_load(log):
    program_ns = float(output_of("gpurec", "-K", "-o", log, "--",
                                 "cuda_app", f"steadily={STEADY_MS}"))
    run = json.loads(output_of("gpudump", "--info", "--format", "jsonl", log))
    target("launches lost, of 1 M a second for 3 s", STEADY_LAUNCHES - launches_in(log), 0)
    target("s that the program took for them", run["results"]["wall"]["value"],
           1.1 * STEADY_MS / 1000)
    target("ns for a launch in the program", program_ns, 300)
    target("ns for a launch in the recorder",
           float(run["info"]["recorder.cpu_s"]) * 1e9 / STEADY_LAUNCHES, 300)


def data_bytes(log, option, capture):
    """The size of a replay's log, less the frames of definitions, which hold the names."""
    output_of("gpurec", option, "-e", "mem.used", "-o", log.name, "--",
              "cuda_app", f"replay={capture}")
    log.seek(0)
    total = 0
    while header := log.read(FRAME_HEADER.size):
        kind, size = FRAME_HEADER.unpack(header)
        total += len(header + log.read(size)) * (kind == DATA_FRAME)
    return total


def bytes_for_a_launch(log, capture):
    without = data_bytes(log, "--nvtx", capture)
    return (data_bytes(log, "-K", capture) - without) / launches_in(log.name)


def main():
    with tempfile.NamedTemporaryFile(buffering=0) as log:
        steady_load(log.name)
        ranges = ["gpurec", "--nvtx", "-o", os.devnull, "--", "cuda_app", "ranges=1000000"]
        target("ns for an NVTX push and pop",
               statistics.median(float(output_of(*ranges)) for _ in range(3)), 200)
        captures = sorted((DATA.parent / "h200" / "cupti").glob("gpt-*-[1-6].tsv.gz"))
        if not captures:
            return skipped("the size of the log: no captures of a real GPU")
        target("bytes of log for a launch of a GPT, names aside",
               statistics.mean(bytes_for_a_launch(log, path) for path in captures), 6)
