"""traces_real_files.py FOLDER: holds each real trace against its row in FOLDER/expected.tsv."""
import collections
import csv
import decimal
import io
import pathlib
import subprocess
import sys

folder = pathlib.Path(sys.argv[1])


def rows_of(log, *command):
    done = subprocess.run([*command, "--format", "csv"], input=log, check=True, capture_output=True)
    return list(csv.DictReader(io.StringIO(done.stdout.decode())))


def ns(seconds):
    return decimal.Decimal(seconds) * 10**9


def figures_of(log, has_starts):
    counts, times = collections.Counter(), collections.Counter()
    for row in rows_of(log, "gpusummary", "-K"):
        if row["kind"] == "kernel":
            counts[row["kernel"]] += int(row["launches"])
            times[row["kernel"]] += ns(row["total_s"])
    top = max(times, key=times.get, default="-")
    figures = {"kernels": sum(counts.values()), "total_kernel_ns": sum(times.values()),
               "names": len(counts), "top_count": counts[top], "top_ns": times[top]}
    if has_starts:
        totals = collections.Counter()
        for row in rows_of(log, "gpusummary", "-e", "gpu*.busy*"):
            if row["phase"] == "(all)":
                totals[row["stream"].split(".", 1)[1]] += ns(row["total"])
        figures["busy_with_copies_ns"] = totals["busy"]
        figures["busy_ns"] = totals["busy.compute"] + totals["busy.collective"]
    return figures, top


failures = []
with open(folder / "expected.tsv") as table:
    rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
for expected in rows:
    imported = subprocess.run(["gpuimport", "--fast", folder / expected["file"]], check=True,
                              capture_output=True)
    figures, top = figures_of(imported.stdout, expected["busy_ns"] not in ("-", "0"))
    failures += [f"{expected['file']}: {name} is {figure}, not {expected[name]}"
                 for name, figure in figures.items() if figure != int(expected[name])]
    if top != expected["top_kernel"]:
        failures.append(f"{expected['file']}: the top kernel is {top}")
    if (b"has no kernels" in imported.stderr) != (expected["kernels"] == "0"):
        failures.append(f"{expected['file']}: it says {imported.stderr}")
assert rows and not failures, "\n".join(failures)
