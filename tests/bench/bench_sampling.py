"""What sampling costs beside `perf record`, on a program that uses one second of CPU time."""
import subprocess

import harness

WORK = ["burner", "callers=1000"]


def main():
    if subprocess.run(["gpurec", "-F", "99", "-o", "probe.gpr", "--", "true"]).returncode:
        raise harness.Skip("sampling is not allowed here")
    alone, ours, peers = harness.compare(
        WORK,
        ["gpurec", "-F", "9999", "-g", "-o", "ours.gpr", "--", *WORK],
        ["perf", "record", "-q", "-N", "-F", "9999", "-g", "-o", "peers.data", "--", *WORK])
    harness.ratio("the recorder's CPU time at 10 kHz with stacks, to perf record's",
                  ours.cpu_s - alone.cpu_s, peers.cpu_s - alone.cpu_s, 1)
    harness.ratio("its peak memory, to perf record's", ours.peak_mb, peers.peak_mb, 1, "MB")
