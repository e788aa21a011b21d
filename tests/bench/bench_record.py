"""gpurec beside perf stat: 8 software events, read every millisecond."""
import csv
import io
import os
import subprocess

import harness

EVENTS = ("cpu-clock,task-clock,page-faults,context-switches,cpu-migrations,minor-faults,"
          "major-faults,alignment-faults")
SECONDS = 5
PERIOD_S = 0.001


def our_stamps():
    dump = subprocess.run(["gpudump", "-e", "task-clock*", "ours.gpr"], check=True,
                          stdout=subprocess.PIPE, text=True).stdout
    return [float(row["time_s"]) for row in csv.DictReader(io.StringIO(dump))]


def peers_stamps():
    with open("peers.csv") as rows:
        return [float(row.split(",")[0]) for row in rows if ",task-clock" in row]


def drift_s(stamps):
    """How much later than its deadline a prompt tick is at the end than at the start."""
    def lateness(part):
        return sorted(stamp % PERIOD_S for stamp in part)[len(part) // 10]
    tenth = len(stamps) // 10
    return abs(lateness(stamps[-tenth:]) - lateness(stamps[:tenth]))


def beside_perf(what, command):
    ours, peers = harness.compare(
        ["gpurec", "-I", "1ms", "-e", EVENTS, "-o", "ours.gpr", "--", *command],
        ["perf", "stat", "-I", "1", "-x,", "-e", EVENTS, "-o", "peers.csv", "--", *command])
    stamps = our_stamps()
    harness.ratio(f"CPU time per tick {what}, to perf stat's", ours.cpu_s / len(stamps) * 1e6,
                  peers.cpu_s / len(peers_stamps()) * 1e6, 0.6, "us")
    harness.ratio("memory, to perf stat's", ours.peak_mb, peers.peak_mb, 0.35, "MB")
    harness.target(f"drift of the ticks over {SECONDS} s, in periods", drift_s(stamps) / PERIOD_S,
                   0.1, f"{len(stamps)} ticks against perf stat's {len(peers_stamps())}")


def main():
    if subprocess.run(["gpurec", "-e", EVENTS, "-o", "ours.gpr", "true"]).returncode:
        raise harness.Skip("perf events are not open to this user")
    beside_perf("on an idle command", ["sleep", SECONDS])

    # An idle command's counts stand still, and so cost next to nothing to store.
    harness.measure(["gpurec", "-I", "1ms", "-e", EVENTS, "-d", f"{SECONDS}s", "--", "sh", "-c",
                     "while :; do ls /; done >/dev/null"], "ours.gpr")
    harness.target("bytes per value, on a busy command",
                   os.path.getsize("ours.gpr") / (8 * len(our_stamps())), 2)

    cost = harness.measure(["gpurec", "-e", "cpu.*,mem.*,proc.*", "--", "sleep", SECONDS])
    harness.target("cpu.*, mem.* and proc.* at 100 ms, in % of a core",
                   100 * cost.cpu_s / SECONDS, 0.5)
