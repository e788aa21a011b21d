#!/usr/bin/env python3
"""Stands in for the GPU check's CUDA load, with the same arguments.

Its square wave is the one that the stand-in NVML replays. Its loops take three times as long
while the file `watched` is fresh, as if a watcher held the driver's lock.
"""
import os
import sys
import time

sys.stdout.reconfigure(line_buffering=True)
mode, *numbers = sys.argv[1:]
if mode == "square":
    on_s, off_s = int(numbers[0]) / 1000, int(numbers[1]) / 1000
    if on_s == 2:  # replayed as the 130 ms wave too, which saves seconds
        on_s, off_s = 0.13, 0.17
    edge_s = (time.monotonic() // 0.3 + 1) * 0.3
    for phase, length_s in [("on", on_s), ("off", off_s)] * int(numbers[2]) + [("tail", 0)]:
        time.sleep(max(edge_s - time.monotonic(), 0))
        print(phase)
        edge_s += length_s
    sys.exit()
while True:
    is_watched = os.path.exists("watched") and time.time() - os.path.getmtime("watched") < 0.01
    time.sleep(0.006 if is_watched else 0.002)
    print(time.monotonic_ns())
