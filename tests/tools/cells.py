"""cells.py COLUMN [COLUMN=VALUE]... <CSV: prints that column of the matching rows."""
import csv
import sys

rows = csv.reader(sys.stdin)
header = next(rows)


def index(name):
    return header.index(name) if name in header else [h.split(" [")[0] for h in header].index(name)


wanted = index(sys.argv[1])
tests = [(index(name), value) for name, value in (test.split("=", 1) for test in sys.argv[2:])]
for row in rows:
    if all(row[column] == value for column, value in tests):
        print(row[wanted])
