"""Runs the project's tools, and other programs, for the parts of the check."""
import contextlib
import csv
import io
import json
import os
import signal
import subprocess
import sys
from typing import IO, Dict, Iterator, List, Optional, Sequence, Union

DAMAGED_LOG = 3  # a vendor's tool that is killed leaves half a line


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, universal_newlines=True)
    if done.returncode not in (0, DAMAGED_LOG):
        sys.exit(f"gpu-check: {command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def read_info(log: object) -> Dict[str, str]:
    return dict(json.loads(output_of("gpudump", "--info", "--format", "jsonl", log))["info"])


def read_summary(path: object) -> List[Dict[str, str]]:
    """The rows of gpusummary that have a mean."""
    rows = csv.DictReader(io.StringIO(output_of("gpusummary", "--format", "csv", path)))
    return [row for row in rows if row["mean"]]


@contextlib.contextmanager
def running(command: Sequence[object], stdout: Union[int, IO[bytes]] = subprocess.DEVNULL,
            stderr: Optional[int] = None) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts a command in a process group of its own, and ends that group afterwards."""
    child = subprocess.Popen([str(word) for word in command], stdout=stdout, stderr=stderr,
                             start_new_session=True, env={**os.environ, "PYTHONUNBUFFERED": "1"})
    try:
        yield child
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGTERM)
            os.killpg(child.pid, signal.SIGCONT)
        child.wait()


def expect_running(child: "subprocess.Popen[bytes]", name: str) -> None:
    if child.poll() is not None:
        sys.exit(f"gpu-check: {name} ended early, with status {child.returncode}")
