"""Checks gpurec on this machine's GPUs, and writes what it finds to one report.

It compares each stream with the vendor's tool, idle and under load. With NVIDIA's compiler it also
measures the power of short phases and how much watching slows a program, and tries -K on known
kernels. It fails if there is no GPU, if nothing can be compared, or if a comparison does not agree.
"""
import argparse
import io
import pathlib
import shutil
import sys
import tempfile
import time
from typing import List, Optional, TextIO

import agreement
import kernels
import slowdown
import square_wave
from tools import expect_running, output_of, read_info, running

OTHER_LOADS = (["glmark2", "--off-screen", "--run-forever"], ["vkcube"], ["glxgears"])


class Report(io.StringIO):
    """Keeps what is printed, and shows it as it comes."""

    def __init__(self, screen: TextIO) -> None:
        super().__init__()
        self.screen = screen

    def write(self, text: str) -> int:
        print(text, end="", file=self.screen, flush=True)
        return super().write(text)


def build_cuda(name: str, nvcc: Optional[str], folder: pathlib.Path) -> Optional[str]:
    found = shutil.which(nvcc or "nvcc") or shutil.which(nvcc or "/usr/local/cuda/bin/nvcc")
    if not found:
        return None
    output_of(found, "-O2", pathlib.Path(__file__).with_name(f"{name}.cu"), "-o", folder / name)
    return str(folder / name)


def choose_load(command: Optional[str], cuda_load: Optional[str]) -> List[str]:
    if command:
        return ["sh", "-c", command]
    if cuda_load:
        return [cuda_load, "steady"]
    for other in OTHER_LOADS:
        if shutil.which(other[0]):
            return other
    sys.exit("gpu-check: nothing here can load the GPU; install nvcc or glmark2, or name a steady "
             "workload: make gpu-check LOAD=COMMAND, or --load COMMAND")


def print_streams(gpurec: List[str]) -> None:
    print()
    for line in output_of(*gpurec, "--list").splitlines():
        if line.lstrip().startswith(("name ", "gpu", "proc.gpu", "Not available")):
            print(line)


def check(options: argparse.Namespace, folder: pathlib.Path) -> bool:
    gpurec = ["gpurec", "--root", options.root]
    output_of(*gpurec, "-d", "1ms", "-o", folder / "probe.gpr")
    info = read_info(folder / "probe.gpr")
    print(f"gpurec {info['recorder.version']}, {info.get('kernel')}, {info.get('cpu')}")
    if "gpu0.model" not in info:
        sys.exit("gpu-check: this machine has no GPU; gpurec --list says where it looked")
    peers = agreement.find_peers(info)
    print_streams(gpurec)
    if not peers:
        sys.exit("gpu-check: there is no vendor's tool to compare with")
    nvidia_smi = next((command for command in peers.values() if command[0] == "nvidia-smi"), None)
    cuda_load = build_cuda("load", options.nvcc, folder) if nvidia_smi else None
    load = choose_load(options.load, cuda_load)

    verdicts = agreement.check("idle", gpurec, peers, options.seconds, folder)
    with running(load) as child:
        time.sleep(options.seconds / 2)
        verdicts += agreement.check("loaded", gpurec, peers, options.seconds, folder)
        expect_running(child, "the load")
    if nvidia_smi and cuda_load:
        verdicts += square_wave.check(gpurec, cuda_load, options.seconds, folder)
        slowdown.report(cuda_load, gpurec, nvidia_smi, options.seconds, folder)
        verdicts += kernels.check(gpurec, build_cuda("known", options.nvcc, folder), folder)
    else:
        print("\nShort phases, the slowdown and -K are checked only with an NVIDIA GPU and nvcc.")
    print(f"\n{sum(verdicts)} of {len(verdicts)} comparisons agree.")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", help="a shell command that loads the GPU steadily")
    parser.add_argument("--nvcc", help="the CUDA compiler")
    parser.add_argument("--seconds", type=float, default=10, help="of each recording")
    parser.add_argument("--root", default="/", help="as for gpurec")
    parser.add_argument("--report", default="gpu-check.txt", help="the file to write")
    options = parser.parse_args()
    try:
        file = open(options.report, "w")
    except OSError as cause:
        sys.exit(f"gpu-check: cannot write {options.report}: {cause.strerror}; see --report")

    sys.stdout = report = Report(sys.stdout)
    try:
        with tempfile.TemporaryDirectory() as folder:
            passed = check(options, pathlib.Path(folder))
    except SystemExit as failure:
        print(failure)
        passed = False
    finally:
        sys.stdout = report.screen
        with file:
            file.write(report.getvalue())
    print(f"The report is in {options.report}.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
