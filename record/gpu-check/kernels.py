"""Records known.cu with gpurec -K, and holds what is in the log against what it launches."""
import csv
import pathlib
import signal
import subprocess
from typing import Dict, List, Sequence

# A range, a stream, and its total. A kernel runs a little longer than it waits.
TOTALS = (("unsynced", "launches", 5), ("unsynced", "launched", 0.010),
          ("overlap", "launched", 0.010), ("overlap", "busy", 0.005),
          ("other thread", "launched", 0.001), ("capture", "launches", 0),
          ("replay", "launches", 8), ("io:download", "launches", 1))
TOLERANCE = 0.05
DOWNLOAD_BYTES = 16 << 20
TIMEOUT_S = 120


def run(*command: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, universal_newlines=True, timeout=TIMEOUT_S)


def rows_of(*command: object) -> List[Dict[str, str]]:
    return list(csv.DictReader(run(*command, "--format", "csv").stdout.splitlines()))


def judge(what: str, found: float, expected: float, tolerance: float = 0) -> bool:
    agrees = abs(found - expected) <= tolerance * expected
    print(f"  {what:40} {found:10.8g} {expected:10.8g}{'' if agrees else '  DIFFERS'}")
    return agrees


def judge_launches(log: pathlib.Path) -> List[bool]:
    summary, verdicts = rows_of("gpusummary", "-e", "gpu*.busy,gpu*.launche[ds]", log), []
    for name, stream, expected in TOTALS:
        totals = [float(row["total"]) for row in summary
                  if row["phase"] == name and row["stream"].endswith(f".{stream}") and row["total"]]
        verdicts.append(judge(f"{name}: {stream}", sum(totals) if totals else float("nan"),
                              expected, TOLERANCE))
    copied = sum(int(row["bytes"] or 0) for row in rows_of("gpudump", "-K", log)
                 if row["range"] == "io:download")
    return verdicts + [judge("io:download: bytes", copied, DOWNLOAD_BYTES)]


def check_ending(command: Sequence[object], log: pathlib.Path, is_killed: bool) -> List[bool]:
    """The one warning that is due is of the last flush that a killed program lacks."""
    done = run(*command)
    title = "-K, forked and killed" if is_killed else "-K"
    print(f"\n{title:42} {'gpurec':>10} {'known':>10}")
    for line in done.stderr.splitlines():
        print(f"  {line}")
    return [judge("exit status", done.returncode, 128 + signal.SIGKILL if is_killed else 0),
            judge("warnings", done.stderr.count("gpurec: warning"), is_killed),
            *judge_launches(log)]


def check(gpurec: Sequence[str], program: object, folder: pathlib.Path) -> List[bool]:
    """Prints a row for each comparison, and returns whether each agrees."""
    log = folder / "kernels.gpr"
    command = [*gpurec, "-e", "mem.used", "-K", "-o", log, "--", program]
    verdicts = check_ending(command, log, False) + check_ending([*command, "kill"], log, True)
    for line in run("gpudump", "--info", log).stdout.splitlines():
        if line.lstrip().startswith("cupti:"):
            print(line)
    return verdicts
