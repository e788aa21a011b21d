"""Records each GPU beside its vendor's tool, and shows how far their means differ."""
import contextlib
import os
import pathlib
import re
import shutil
from typing import Dict, List, Optional, Tuple

from tools import output_of, read_info, read_summary, running

INTERVAL_MS = 100
TOLERANCE = 0.1
# The two tools poll at different moments, so small values may differ by this much.
LEEWAY = {"%": 5, "W": 3, "MHz": 100, "C": 2, "MiB": 16}
NVIDIA_FIELDS = ("timestamp,utilization.gpu,utilization.memory,power.draw,clocks.current.graphics,"
                 "clocks.current.memory,memory.used,temperature.gpu,pstate")

Means = Dict[str, Tuple[float, str]]  # each stream's mean and unit
Peers = Dict[str, List[str]]  # the command that watches each GPU


def read_means(path: pathlib.Path, gpu_pattern: str) -> Means:
    return {row["stream"].split(".", 1)[1]: (float(row["mean"]), row["unit"])
            for row in read_summary(path)
            if row["phase"] == "(all)" and re.match(gpu_pattern + r"\.", row["stream"])}


def vendor_command(driver: str, address: str) -> Optional[List[str]]:
    if driver == "nvidia":
        return ["nvidia-smi", "-i", address, f"--query-gpu={NVIDIA_FIELDS}", "--format=csv",
                "-lms", str(INTERVAL_MS)]
    if driver == "amdgpu":
        return ["amd-smi", "metric", "-g", address, "--usage", "--power", "--clock",
                "--temperature", "--mem-usage", "--csv", "--watch", "1"]
    if driver == "i915":
        return ["intel_gpu_top", "-J", "-p", "-s", str(INTERVAL_MS),
                "-d", f"sys:{os.path.realpath(f'/sys/bus/pci/devices/{address}')}"]
    return None


def find_peers(info: Dict[str, str]) -> Peers:
    peers = {}
    for gpu in (key[:-len(".model")] for key in info if re.fullmatch(r"gpu\d+\.model", key)):
        driver, address = info.get(f"{gpu}.driver", "none"), info.get(f"{gpu}.address", "")
        command = vendor_command(driver.split()[0], address)
        print(f"{gpu}: {info[gpu + '.model']}, {address}, driver {driver}")
        if not command:
            print("  No tool is known to compare it with.")
        elif not shutil.which(command[0]):
            print(f"  Install {command[0]} to compare it.")
        else:
            peers[gpu] = command
    return peers


def compare(gpu: str, ours: Means, theirs: Means) -> List[bool]:
    """Prints a row for each of our streams. Returns whether each that was compared agrees."""
    verdicts = []
    if "energy" in ours and "power" in theirs:
        theirs.setdefault("energy", theirs["power"])
    for name, (mean, unit) in ours.items():
        row = f"  {gpu + '.' + name:28} {mean:10.5g} {unit:5}"
        if name in theirs and theirs[name][1] == unit:
            peer = theirs[name][0]
            verdicts.append(abs(mean - peer) <= max(TOLERANCE * abs(peer), LEEWAY.get(unit, 0)))
            share = f"{100 * (mean - peer) / peer:+.1f}%" if peer else ""
            row += f" {peer:10.5g} {mean - peer:+10.4g} {share:>8}"
            row += "" if verdicts[-1] else "  DIFFERS"
        print(row.rstrip())
    return verdicts


def check(stage: str, gpurec: List[str], peers: Peers, seconds: float,
          folder: pathlib.Path) -> List[bool]:
    log = folder / f"{stage}.gpr"
    with contextlib.ExitStack() as stack:
        for gpu, command in peers.items():
            out = stack.enter_context(open(folder / f"{stage}-{gpu}.txt", "wb"))
            stack.enter_context(running(command, stdout=out))
        output_of(*gpurec, "-I", f"{INTERVAL_MS}ms", "-d", f"{seconds}s", "-o", log)

    print(f"\n{stage:30} {'gpurec':>10} {'':5} {'vendor':>10} {'difference':>10}")
    verdicts = []
    for gpu in peers:
        theirs = read_means(folder / f"{stage}-{gpu}.txt", r"gpu\d+")
        verdicts += compare(gpu, read_means(log, gpu), theirs) or [False]
    cpu_s = float(read_info(log)["recorder.cpu_s"])
    print(f"  A tick costs {1e6 * cpu_s / (1 + seconds * 1000 / INTERVAL_MS):.0f} us of CPU time: "
          f"{100 * cpu_s / seconds:.2f}% of a core at {INTERVAL_MS} ms.")
    return verdicts
