"""Recording GPUs, with a stand-in NVML whose calls cost next to nothing."""
import os
import re
import subprocess

import harness

SECONDS = 10


def share_of_core(gpus):
    """For a bare gpurec, from its start to its exit, in percent."""
    cost = harness.measure(["env", f"LD_LIBRARY_PATH={harness.BUILD}/tests/nvml/new",
                            "STANDIN_GPUS=" + "hopper " * gpus, "gpurec", "--root", "root",
                            "-I", "100ms", "--", "sleep", SECONDS], output="log")
    info = subprocess.run(["gpudump", "--info", "log"], capture_output=True, text=True, check=True)
    streams = len(re.findall(r"^ +(?:proc\.)?gpu\d\.\w+ +(?:level|window|counter|state)",
                             info.stdout, re.M))
    assert streams == 15 * gpus, f"{streams} GPU streams were recorded"
    return 100 * cost.cpu_s / cost.wall_s


def main():
    os.mkdir("root")
    harness.target("% of a core for the default streams with 8 NVIDIA GPUs at 100 ms",
                   share_of_core(8), 0.5, f"{share_of_core(0):.3g} with no GPU")
