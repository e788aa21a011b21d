"""Labels: what one costs the program"""
import csv
import os
import subprocess

from harness import Skip, ratio, target


def figures(*command):
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode == 125:
        raise Skip(done.stderr.strip())
    done.check_returncode()
    # A warning from the recorder, such as that of labels without a read, is no number and fails.
    return [float(word) for word in done.stderr.split()]


def crowd_loss():
    """Of 200 threads that each count 4,000 times, in 20 runs."""
    lost = 0
    for _ in range(20):
        summary = subprocess.run("gpurec -- labeler crowd 4000 | gpusummary -e items --format csv",
                                 shell=True, capture_output=True, text=True, check=True).stdout
        lost += 800000 - int(next(csv.DictReader(summary.splitlines()))["total"])
    return lost


def main():
    flat_out = subprocess.run(["gpurec", "-o", os.devnull, "--", "label_cost", "range"],
                              capture_output=True, check=True)
    target("ns for a begin and its end, with the default streams", float(flat_out.stdout), 1000)
    target("counts lost by 200 threads, of 16 M", crowd_loss(), 0)
    target("ns for a label with no recorder", *figures("label_cost", "off"), 20)
    ratio("a label with a recorder, to a bare group read and a send",
          *figures("gpurec", "-e", "task-clock,page-faults", "--", "label_cost", "on"), 2, "ns")
