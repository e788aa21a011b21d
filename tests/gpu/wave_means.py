"""wave_means.py LOG WAVE STREAM: the stream's means in `on` and `off`, and its total.

They are of the log's first turn of the wave. It takes the phases from the wave's file, since
labels would move whenever a busy machine delayed them.
"""
import bisect
import csv
import json
import statistics
import subprocess
import sys

log, wave, stream = sys.argv[1:]
with open(wave) as file:
    edges = [(float(time), name) for time, sensor, name in csv.reader(file) if sensor == "phase"]
zero_s = json.loads(subprocess.check_output(["gpudump", "--info", "--format", "jsonl", log],
                                            stderr=subprocess.DEVNULL))["monotonic_s"]
rows = subprocess.check_output(["gpuresample", "-s", "1ms", "-e", stream, log], text=True,
                               stderr=subprocess.DEVNULL)
values = {"on": [], "off": []}
for row in list(csv.reader(rows.splitlines()))[1:1 + round(1000 * edges[-1][0])]:
    in_wave_s = (zero_s + float(row[0]) + 0.0005) % edges[-1][0]
    phase = edges[max(bisect.bisect(edges, (in_wave_s,)) - 1, 0)][1]
    if row[-1]:
        values[phase].append(float(row[-1]))
print(statistics.mean(values["on"]), statistics.mean(values["off"]),
      sum(values["on"] + values["off"]) / 1000)
