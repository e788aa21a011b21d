"""gpubench beside hyperfine: the cost of a run, and false alarms under drifting load."""
import csv
import io
import json
import math
import multiprocessing
import os
import random
import statistics
import subprocess
import time

import harness

RUNS = 3000
TRIALS = 30
ROUNDS = 20
WORK = "awk 'BEGIN { for (i = 0; i < 150000; i++) sum += i }'"
# Student's t for 95%, on the fewest degrees of freedom that Welch's test can have here.
CRITICAL_T = 2.093


def cost_of_a_run():
    ours, peers = harness.compare(
        ["gpubench", "-w", "0", "-r", RUNS, "-o", "true.gpr", "/bin/true"],
        ["hyperfine", "-N", "--style", "none", "-r", RUNS, "/bin/true"], rounds=5)
    harness.ratio("CPU time per run of /bin/true, to hyperfine -N's", ours.cpu_s / RUNS * 1e6,
                  peers.cpu_s / RUNS * 1e6, 1, "us")


def drifting_load():
    """Uses a share of the CPU that takes a random walk."""
    walk, share = random.Random(1), 0.4
    while True:
        share = min(0.8, max(0.0, share + walk.gauss(0, 0.02)))
        until = time.monotonic() + 0.002 * share
        while time.monotonic() < until:
            pass
        time.sleep(0.002 * (1 - share))


def we_raise_alarm(seed):
    harness.measure(["gpubench", "-r", ROUNDS, "--seed", seed, WORK, WORK], "aa.gpr")
    report = subprocess.run(["gpucompare", "--format", "csv", "aa.gpr"], check=True,
                            stdout=subprocess.PIPE, text=True).stdout
    return any(row["metric"] == "wall" and row["verdict"] in ("higher", "lower")
               for row in csv.DictReader(io.StringIO(report)))


def hyperfine_raises_alarm():
    subprocess.run(["hyperfine", "-N", "--style", "none", "-w", "3", "-r", str(ROUNDS),
                    "--export-json", "aa.json", WORK, WORK], check=True, stderr=subprocess.DEVNULL)
    with open("aa.json") as export:
        a, b = (result["times"] for result in json.load(export)["results"])
    error = math.sqrt((statistics.variance(a) + statistics.variance(b)) / ROUNDS)
    return abs(statistics.mean(a) - statistics.mean(b)) > CRITICAL_T * error


def false_alarms():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    load = multiprocessing.get_context("fork").Process(target=drifting_load, daemon=True)
    load.start()
    try:
        alarms = [(we_raise_alarm(seed), hyperfine_raises_alarm()) for seed in range(TRIALS)]
    finally:
        load.terminate()
        load.join()
        os.sched_setaffinity(0, allowed)
    ours, peers = map(sum, zip(*alarms))
    # At a true rate of 5%, 30 trials raise more than 4 once in 64 times.
    harness.target(f"false alarms in {TRIALS} A/A trials under drifting load", ours, 4,
                   f"against {peers} from hyperfine with Welch's test")


def main():
    cost_of_a_run()
    false_alarms()
