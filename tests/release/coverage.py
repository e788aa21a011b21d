"""coverage.py BUILD: the share of lines that the tests ran, by folder. Run by `make coverage`."""
import collections
import json
import pathlib
import subprocess
import sys

LEAST_PERCENT = {"common": 90, "analyze": 90}

was_run = collections.defaultdict(bool)
for notes in pathlib.Path(sys.argv[1]).rglob("*.gcno"):
    report = subprocess.run(["gcov", "--json-format", "--stdout", notes], capture_output=True)
    for file in json.loads(report.stdout)["files"]:
        for line in file["lines"]:
            was_run[pathlib.PurePath(file["file"]), line["line_number"]] |= line["count"] > 0

too_low = False
for folder in "common", "analyze", "record", "replay", "symdiff":
    lines = {key: ran for key, ran in was_run.items() if key[0].parts[0] == folder}
    percent = 100 * sum(lines.values()) / len(lines)
    missed = collections.Counter(path for (path, _), ran in lines.items() if not ran)
    print(f"{folder:8} {percent:5.1f}% of {len(lines)} lines; most missed in",
          ", ".join(f"{path} ({count})" for path, count in missed.most_common(3)))
    too_low |= percent < LEAST_PERCENT.get(folder, 0)
sys.exit(too_low)
