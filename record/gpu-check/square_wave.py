"""Alternates a full load and rest, and shows the power that each of the two phases gets.

Phases of 2 s give the true levels. Short phases should keep most of the difference between them.
"""
import pathlib
from typing import Dict, List, Tuple

from tools import output_of, read_summary

WAVES_MS = ((2000, 2000), (130, 170), (20, 30))
JUDGED_WAVE_MS = (130, 170)
LEAST_KEPT = 0.5
# The load prints the name of each phase as it begins.
LABELLED = '"$@" | while read -r phase; do gpumark "$phase"; done'

Rows = Dict[Tuple[str, str], Dict[str, str]]  # by stream and phase


def record(gpurec: List[str], load: str, wave_ms: Tuple[int, int], seconds: float,
           log: pathlib.Path) -> Rows:
    cycles = max(round(1000 * seconds / sum(wave_ms)), 1)
    output_of(*gpurec, "-o", log, "--", "sh", "-c", LABELLED, "sh",
              load, "square", *wave_ms, cycles)
    return {(row["stream"], row["phase"]): row for row in read_summary(log)}


def contrast(rows: Rows, stream: str) -> float:
    if (stream, "on") not in rows or (stream, "off") not in rows:
        return 0
    return float(rows[stream, "on"]["mean"]) - float(rows[stream, "off"]["mean"])


def print_wave(wave_ms: Tuple[int, int], rows: Rows, gpu: str) -> None:
    print("  {} ms on, {} ms off".format(*wave_ms))
    for stream in (f"{gpu}.power", f"{gpu}.energy", f"{gpu}.util"):
        if (stream, "on") in rows and (stream, "off") in rows:
            on, off = rows[stream, "on"], rows[stream, "off"]
            print(f"    {stream:26} {float(on['mean']):10.4g} {float(off['mean']):10.4g} "
                  f"{on['unit']:2} {on['note']}".rstrip())


def check(gpurec: List[str], load: str, seconds: float, folder: pathlib.Path) -> List[bool]:
    """Returns whether the short phases were told apart, or else had a note that doubts them."""
    waves = {wave_ms: record(gpurec, load, wave_ms, seconds, folder / "wave.gpr")
             for wave_ms in WAVES_MS}
    slowest = waves[WAVES_MS[0]]
    powers = {stream for stream, _ in slowest if stream.endswith(".power")}
    print(f"\n{'square wave':30} {'on':>10} {'off':>10}")
    # The load runs on CUDA's first device, which need not be gpu0.
    power = max(powers, key=lambda stream: contrast(slowest, stream), default="")
    if contrast(slowest, power) <= 0:
        print("  No GPU drew more power under the load.  DIFFERS")
        return [False]
    for wave_ms, rows in waves.items():
        print_wave(wave_ms, rows, power.split(".")[0])

    judged = waves[JUDGED_WAVE_MS]
    kept = contrast(judged, power) / contrast(slowest, power)
    agrees = kept >= LEAST_KEPT or "update period" in judged.get((power, "on"), {}).get("note", "")
    print("  Phases of {} and {} ms keep {:.0%} of the difference in power.{}".format(
        *JUDGED_WAVE_MS, kept, "" if agrees else "  DIFFERS"))
    return [agrees]
