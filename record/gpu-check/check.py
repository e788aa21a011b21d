"""Records each GPU beside its vendor's tool, idle and under load, and shows how far they differ.

Run by `make gpu-check`. It fails if there is no GPU, if nothing can be compared, or if the mean of
a stream is further from the vendor's than the tolerance.
"""
import argparse
import contextlib
import csv
import io
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time

INTERVAL_MS = 100
TOLERANCE = 0.1
# The two tools poll at different moments, so small values may differ by this much.
LEEWAY = {"%": 5, "W": 3, "MHz": 100, "C": 2, "MiB": 16}
NVIDIA_FIELDS = ("timestamp,utilization.gpu,utilization.memory,power.draw,clocks.current.graphics,"
                 "clocks.current.memory,memory.used,temperature.gpu,pstate")
OTHER_LOADS = (["glmark2", "--off-screen", "--run-forever"], ["vkcube"], ["glxgears"])


def output_of(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(f"gpu-check: {done.stderr.strip()}")
    return done.stdout


def read_info(log):
    return dict(re.findall(r"^ *([\w.]+): (.*)$", output_of("gpudump", "--info", log), re.M))


def read_means(path):
    """Each stream's mean and unit over the whole run."""
    rows = csv.DictReader(io.StringIO(output_of("gpusummary", "--format", "csv", path)))
    return {row["stream"]: (float(row["mean"]), row["unit"])
            for row in rows if row["mean"] and row["phase"] == "(all)"}


def of_gpu(means, pattern):
    return {name.split(".", 1)[1]: mean for name, mean in means.items()
            if re.match(pattern + r"\.", name)}


def vendor_command(driver, address):
    if driver == "nvidia":
        return ["nvidia-smi", "-i", address, f"--query-gpu={NVIDIA_FIELDS}", "--format=csv",
                "-lms", str(INTERVAL_MS)]
    if driver == "amdgpu":
        return ["amd-smi", "metric", "-g", address, "--usage", "--power", "--clock",
                "--temperature", "--mem-usage", "--csv", "--watch", "1"]
    if driver == "i915":
        return ["intel_gpu_top", "-J", "-s", str(INTERVAL_MS),
                "-d", f"sys:{os.path.realpath(f'/sys/bus/pci/devices/{address}')}"]
    return None


def find_peers(info):
    """The command that watches each GPU."""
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


@contextlib.contextmanager
def running(command, **options):
    child = subprocess.Popen(command, start_new_session=True,
                             env={**os.environ, "PYTHONUNBUFFERED": "1"}, **options)
    try:
        yield child
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGTERM)
        child.wait()


def compare(gpu, ours, theirs):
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


def check_stage(stage, gpurec, peers, seconds, folder):
    log = folder / f"{stage}.gpr"
    with contextlib.ExitStack() as stack:
        for gpu, command in peers.items():
            out = stack.enter_context(open(folder / f"{stage}-{gpu}.txt", "wb"))
            stack.enter_context(running(command, stdout=out))
        output_of(*gpurec, "-d", f"{seconds}s", "-o", log)

    print(f"\n{stage:30} {'gpurec':>10} {'':5} {'vendor':>10} {'difference':>10}")
    ours, verdicts = read_means(log), []
    for gpu in peers:
        theirs = of_gpu(read_means(folder / f"{stage}-{gpu}.txt"), r"gpu\d+")
        verdicts += compare(gpu, of_gpu(ours, gpu), theirs) or [False]
    cpu_s = float(read_info(log)["recorder.cpu_s"])
    print(f"  A tick costs {1e6 * cpu_s / (1 + seconds * 1000 / INTERVAL_MS):.0f} us of CPU time: "
          f"{100 * cpu_s / seconds:.2f}% of a core at {INTERVAL_MS} ms.")
    return verdicts


def choose_load(options, peers, folder):
    if options.load:
        return ["sh", "-c", options.load]
    nvcc = shutil.which(options.nvcc) or shutil.which("/usr/local/cuda/bin/nvcc")
    if nvcc and any(command[0] == "nvidia-smi" for command in peers.values()):
        output_of(nvcc, "-O2", pathlib.Path(__file__).with_name("load.cu"), "-o", folder / "load")
        return [str(folder / "load")]
    return next((command for command in OTHER_LOADS if shutil.which(command[0])), None)


def check(options, folder):
    gpurec = ["gpurec", "--root", options.root, "-I", f"{INTERVAL_MS}ms"]
    output_of(*gpurec, "-d", "1ms", "-o", folder / "probe.gpr")
    info = read_info(folder / "probe.gpr")
    if "gpu0.model" not in info:
        sys.exit("gpu-check: this machine has no GPU; gpurec --list says where it looked")
    peers = find_peers(info)
    if not peers:
        sys.exit("gpu-check: there is no vendor's tool to compare with")
    load = choose_load(options, peers, folder)
    if not load:
        sys.exit("gpu-check: nothing here can load the GPU; install nvcc or glmark2, or run "
                 "make gpu-check LOAD='a steady workload'")

    verdicts = check_stage("idle", gpurec, peers, options.seconds, folder)
    with running(load, stdout=subprocess.DEVNULL) as child:
        time.sleep(options.seconds / 2)
        verdicts += check_stage("loaded", gpurec, peers, options.seconds, folder)
        if child.poll() is not None:
            sys.exit(f"gpu-check: the load ended early, with status {child.returncode}")
    print(f"\n{sum(verdicts)} of {len(verdicts)} comparisons agree.")
    return 0 if all(verdicts) else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", help="a shell command that loads the GPU steadily")
    parser.add_argument("--nvcc", default="nvcc", help="the CUDA compiler")
    parser.add_argument("--seconds", type=float, default=10, help="of each recording")
    parser.add_argument("--root", default="/", help="as for gpurec")
    with tempfile.TemporaryDirectory() as folder:
        return check(parser.parse_args(), pathlib.Path(folder))


if __name__ == "__main__":
    sys.exit(main())
