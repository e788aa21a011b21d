"""What the benchmarks share: measuring a command, and holding a figure against its target."""
import collections
import os
import pathlib
import shutil
import statistics
import subprocess
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("GPUREC_BUILD", ROOT / "build"))
DATA = pathlib.Path(os.environ.get("GPUREC_DATA", ROOT.parent / "shared" / "data"))
os.environ["PATH"] = f"{BUILD}/bin:{BUILD}/tests/programs:{os.environ['PATH']}"

Cost = collections.namedtuple("Cost", "cpu_s wall_s peak_mb")
counts = {"met": 0, "missed": 0, "skipped": 0}


class Skip(Exception):
    """Something that a benchmark needs is not here."""


def measure(command, output=os.devnull):
    """One run of a command (a list, or a string for sh), with the children that it waits for."""
    argv = ["sh", "-c", command] if isinstance(command, str) else [str(word) for word in command]
    # A child of Python would report Python's memory as its own peak; one of time(1) does not.
    with open(output, "wb") as out, tempfile.NamedTemporaryFile("r") as peak:
        start = time.monotonic()
        child = subprocess.Popen(["time", "-f", "%M", "-o", peak.name, *argv], stdout=out)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, argv)
        return Cost(usage.ru_utime + usage.ru_stime, wall_s, int(peak.read()) * 1024 / 1e6)


def compare(*commands, rounds=3):
    """The median cost of each command, run in turn."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [Cost(*map(statistics.median, zip(*costs))) for costs in zip(*runs)]


def target(what, figure, most, detail=""):
    verdict = "met" if figure <= most else "missed"
    counts[verdict] += 1
    print(f"  {verdict:7} {what}: {figure:.3g} (at most {most:.3g})  {detail}".rstrip(), flush=True)


def ratio(what, ours, peers, most, unit="s"):
    target(what, ours / peers, most, f"{ours:.4g} against {peers:.4g} {unit}")


def skipped(reason):
    counts["skipped"] += 1
    print(f"  skipped {reason}", flush=True)


def conda_environment(name, *packages):
    """The bin folder of an environment of conda-forge packages, made on first use."""
    prefix = ROOT / "build" / "peers" / name
    if not (prefix / "conda-meta").exists():
        if not shutil.which("micromamba"):
            raise Skip(f"{name}: micromamba is needed to get {', '.join(packages)}")
        print(f"  Installing {', '.join(packages)} from conda-forge", flush=True)
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge",
                        *packages], check=True)
    return prefix / "bin"
