"""gpusymdiff on real recordings: does it find the change, and nothing else?"""
import csv
import subprocess

import harness

WORKLOAD = harness.ROOT / "tests/fixtures/symdiff/workload.c"
TRIALS = 20


def flagged(base, head, frames):
    """The rows with a verdict of higher or lower, as gpusymdiff orders them."""
    recorded = subprocess.run(["gpubench", "-F", "999", "-o", "ab.gpr", "-n", "base", "-n", "head",
                               f"./{base} {frames}", f"./{head} {frames}"],
                              stderr=subprocess.PIPE, text=True)
    if recorded.returncode:
        raise harness.Skip(recorded.stderr.strip())
    rows = csv.DictReader(subprocess.check_output(["gpusymdiff", "ab.gpr"], text=True).splitlines())
    return [row for row in rows if row["verdict"] in ("higher", "lower")]


def main():
    subprocess.run(["cc", "-O2", "-g", "-o", "old", WORKLOAD], check=True)
    subprocess.run(["cc", "-O2", "-g", "-DSLOWER", "-o", "new", WORKLOAD], check=True)
    rows = flagged("old", "new", 8000)
    found = {(row["function"], row["verdict"]) for row in rows}
    harness.target("functions judged wrongly, where blend() does 50% more",
                   len(found ^ {("blend", "higher")}), 0,
                   ", ".join(f"{row['function']} {row['change_pct']}%" for row in rows))
    harness.target(f"trials of {TRIALS} that flag anything, with one build on both sides",
                   sum(bool(flagged("old", "old", 3000)) for _ in range(TRIALS)), 1)
