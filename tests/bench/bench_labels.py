"""Labels: what one costs the program"""
import subprocess

from harness import Skip, ratio, target


def figures(*command):
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode == 125:
        raise Skip(done.stderr.strip())
    done.check_returncode()
    # A warning from the recorder, such as that of labels without a read, is no number and fails.
    return [float(word) for word in done.stderr.split()]


def main():
    target("ns for a label with no recorder", *figures("label_cost", "off"), 20)
    ratio("a label with a recorder, to a bare group read and a send",
          *figures("gpurec", "-e", "task-clock,page-faults", "--", "label_cost", "on"), 2, "ns")
