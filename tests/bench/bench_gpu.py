"""Recording GPUs, with a stand-in NVML whose calls cost next to nothing."""
import os
import re
import subprocess

import harness

SECONDS = 10


def main():
    os.mkdir("root")
    standin = ["env", f"LD_LIBRARY_PATH={harness.BUILD}/tests/nvml/new",
               "STANDIN_GPUS=" + "hopper " * 8]
    cost = harness.measure([*standin, "gpurec", "--root", "root", "-I", "100ms", "--",
                            "sleep", SECONDS], output="log")
    info = subprocess.run(["gpudump", "--info", "log"], capture_output=True, text=True, check=True)
    streams = len(re.findall(r"^ +(?:proc\.)?gpu\d\.\w+ +(?:level|window|counter|state)",
                             info.stdout, re.M))
    assert streams == 8 * 15, f"{streams} streams were recorded"
    harness.target("% of a core for the default streams of 8 NVIDIA GPUs at 100 ms",
                   100 * cost.cpu_s / cost.wall_s, 0.5,
                   f"{streams} GPU streams, start included, {cost.peak_mb:.1f} MB")
