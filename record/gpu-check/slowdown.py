"""Measures how much each watcher slows a loop that prints the time of each of its turns.

The loop and the watchers start once, and the watchers are stopped. In each round every watcher
then runs for one slot, in random order. So neither start-up nor drift counts against any of them.
"""
import bisect
import contextlib
import os
import pathlib
import random
import signal
import statistics
import subprocess
import sys
import time
from typing import Dict, List, Tuple

from tools import expect_running, running

LOOPS = {"malloc": "cudaMalloc and cudaFree", "launch": "launches of an empty kernel"}
ROUNDS = 9
NO_WATCHER = "none"

Slots = Dict[str, List[Tuple[float, float]]]  # each watcher's, in seconds of CLOCK_MONOTONIC


def take_turns(watchers: Dict[str, List[str]], slot_s: float) -> Slots:
    slots: Slots = {name: [] for name in watchers}
    with contextlib.ExitStack() as stack:
        children = {name: stack.enter_context(running(command, stderr=subprocess.DEVNULL))
                    for name, command in watchers.items()}
        time.sleep(6 * slot_s)
        for name, child in children.items():
            expect_running(child, name)
            os.killpg(child.pid, signal.SIGSTOP)
        for _ in range(ROUNDS):
            for name in random.sample(list(children), len(children)):
                os.killpg(children[name].pid, signal.SIGCONT)
                # A watcher first catches up with what it has missed.
                time.sleep(slot_s / 10)
                start_s = time.monotonic()
                time.sleep(slot_s)
                slots[name].append((start_s, time.monotonic()))
                os.killpg(children[name].pid, signal.SIGSTOP)
    return slots


def turn_s(times_s: List[float], slot: Tuple[float, float]) -> float:
    """The mean time of the turns that overlap the slot."""
    first = max(bisect.bisect(times_s, slot[0]) - 1, 0)
    inside = times_s[first:bisect.bisect(times_s, slot[1]) + 1]
    if len(inside) < 2:
        sys.exit("gpu-check: the loop that is watched has stalled")
    return (inside[-1] - inside[0]) / (len(inside) - 1)


def measure(load: str, loop: str, gpurec: List[str], peer: List[str], slot_s: float,
            folder: pathlib.Path) -> None:
    turns = folder / "turns.txt"
    with open(turns, "wb") as out, running([load, loop], stdout=out) as job:
        while not turns.stat().st_size:
            expect_running(job, "the load")
            time.sleep(0.01)
        record = [*gpurec, "-p", str(job.pid), "-o", os.devnull]
        slots = take_turns({NO_WATCHER: ["sleep", "3600"], "gpurec": record,
                            "gpurec -I 10ms": [*record, "-I", "10ms"], peer[0]: peer}, slot_s)
        time.sleep(slot_s)
        expect_running(job, "the load")

    # The last line may have been cut short.
    times_s = [int(line) / 1e9 for line in turns.read_text().split()[:-1]]
    alone_s = [turn_s(times_s, slot) for slot in slots.pop(NO_WATCHER)]
    print(f"  {LOOPS[loop]}: a turn takes {1e3 * statistics.median(alone_s):.3g} ms")
    for name, watched in slots.items():
        ratios = [turn_s(times_s, slot) / alone for slot, alone in zip(watched, alone_s)]
        print(f"    {name:26} {statistics.median(ratios):10.3f}"
              f"   {min(ratios):.3f} to {max(ratios):.3f}")


def report(load: str, gpurec: List[str], peer: List[str], seconds: float,
           folder: pathlib.Path) -> None:
    print(f"\n{'time to that with no watcher':30} {'median':>10}   range of {ROUNDS} rounds")
    for loop in LOOPS:
        measure(load, loop, gpurec, peer, seconds / 20, folder)
