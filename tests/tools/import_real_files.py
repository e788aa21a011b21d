"""import_real_files.py FOLDER: holds what gpuimport makes of each real file against its text."""
import collections
import csv
import decimal
import pathlib
import re
import subprocess
import sys

NUMBER = re.compile(r"(\d+(?:\.\d+)?)(?: (?:%|W|MiB))?")
# Columns that are no stream, and the factors between a column's unit and its stream's.
KEYS = {"timestamp", "index", "gpu", "elapsed"}
FACTORS = {"gpu_vram_used": 1024, "ram_used": 1024, "process_rss": 1024}


def number(text, factor=1):
    match = NUMBER.fullmatch(text.strip())
    return decimal.Decimal(match[1]) * factor if match else None


def table_columns(lines, has_header=True):
    rows = list(csv.reader(line.replace("[0, 0]", "list") for line in lines))
    header = rows.pop(0) if has_header else range(len(rows[0]))
    names = [str(name).strip().lower() for name in header]
    columns = collections.defaultdict(list)
    for row in (dict(zip(names, row)) for row in rows if len(row) == len(names)):
        for name in set(names) - KEYS:
            columns[row.get("index"), name].append(number(row[name], FACTORS.get(name, 1)))
    return columns.values()


def word_columns(lines, first, factor=1):
    rows = (line.split()[first:] for line in lines if re.match(r"(GPU)? +\d", line))
    return zip(*([number(word, factor) for word in row] for row in rows))


def json_columns(text):
    """Each sample's numbers, less its duration. Those of clients are strings."""
    samples = text.split('"duration"')[1:]
    return zip(*(map(number, re.findall(r'": ([\d.]+)', sample[2:])) for sample in samples))


def perf_columns(text):
    columns = collections.defaultdict(list)
    for line in text.replace("Joules\n", "").replace(",", " ").splitlines():
        if re.match(r" +\d", line):
            _, count, event = line.replace("<not counted>", "-").split()[:3]
            columns[event].append(number(count))
    return columns.values()


def columns_of(path):
    text = path.read_text("utf-8-sig")
    lines, folder = text.splitlines(), path.parent.name
    if path.suffix == ".json":
        return json_columns(text)
    if folder == "perf-stat":
        return perf_columns(text)
    if folder == "dcgmi-dmon":
        return word_columns(lines, 2, 100)
    if folder == "nvidia-dmon" or path.name.startswith("list"):
        return word_columns(lines, int(folder == "nvidia-dmon"))
    return table_columns(lines[2:] if folder == "mangohud" else lines, "noheader" not in path.name)


def streams_of(path):
    options = ["--interval", "100ms"] if "no-timestamp" in path.name else []
    log = subprocess.run(["gpuimport", *options, path], check=True, capture_output=True).stdout
    dump = subprocess.run(["gpudump"], input=log, check=True, capture_output=True).stdout
    streams = collections.defaultdict(list)
    for _, _, name, _, value in list(csv.reader(dump.decode().splitlines()))[1:]:
        streams[name].append(number(value))
    if path.parent.name == "intel-gpu-top":
        del streams["gpu0.util"]
    return streams.values()


def tally(columns):
    return collections.Counter(tuple(c) for c in columns if any(n is not None for n in c))


for name in "nvidia-smi nvidia-dmon dcgmi-dmon intel-gpu-top amd-smi perf-stat mangohud".split():
    for file in sorted(pathlib.Path(sys.argv[1], name).iterdir()):
        expected = tally(columns_of(file))
        assert expected and tally(streams_of(file)) == expected, f"{file} is misread"
