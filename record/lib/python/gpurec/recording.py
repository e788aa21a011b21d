"""Records this process for the length of a `with` block, through gpurec -p."""
from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
import threading
from typing import IO, Iterator, Mapping, Sequence

from . import results
from .native import Error, bind

_VARIABLE = "GPUREC_LABELS"
_reconnect = bind("reconnect", None)
# A process's labels go to one recorder.
_in_use = threading.Lock()


class Recording:
    """The log of a block. It serves as a path, as in gpurec.compare(run_a, run_b)."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"Recording({self.path!r})"

    def summary(self, **options: object) -> results.Rows:
        """As gpurec.summary(), of this log."""
        return results.summary(self.path, **options)

    def resample(self, **options: object) -> results.Rows:
        """As gpurec.resample(), of this log."""
        return results.resample(self.path, **options)


def _send_labels_to(address: str | None) -> None:
    """Through the environment, so that processes started from now on do the same."""
    if address is None:
        os.environ.pop(_VARIABLE, None)
    else:
        os.environ[_VARIABLE] = address
    _reconnect()


@contextlib.contextmanager
def _labels_sent_to(address: str) -> Iterator[None]:
    outer_address = os.environ.get(_VARIABLE)
    _send_labels_to(address)
    try:
        yield
    finally:
        _send_labels_to(outer_address)


def _start(options: Mapping[str, object], ready: IO[bytes],
           stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    options = {**options, "pid": os.getpid(), "ready_fd": ready.fileno()}
    # In a session of its own, a Ctrl-C reaches the block first, and the block ends the recorder.
    with ready:
        return subprocess.Popen(results.command("gpurec", options), pass_fds=[ready.fileno()],
                                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=stderr,
                                start_new_session=True)


def _stop(recorder: subprocess.Popen[bytes], stderr: IO[bytes]) -> None:
    recorder.terminate()
    recorder.wait()
    stderr.seek(0)
    results.pass_on_messages("gpurec", recorder.returncode, stderr.read())


@contextlib.contextmanager
def _recorded(options: Mapping[str, object]) -> Iterator[Recording]:
    owner = os.getpid()
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as ready, tempfile.TemporaryFile() as stderr:
        recorder = _start(options, open(write_end, "wb"), stderr)
        try:
            address, _, path = os.fsdecode(ready.read()).partition("\n")
            if not path:
                recorder.wait()  # for its status, with which _stop() raises
                raise Error("gpurec ended before it began to record")
            with _labels_sent_to(address):
                yield Recording(os.path.abspath(path))
        finally:
            # A forked child that leaves the block must not end its parent's recording.
            if os.getpid() == owner:
                _stop(recorder, stderr)


@contextlib.contextmanager
def _log_name(output: results.Path | None) -> Iterator[str]:
    """The value of --output. A temporary file that got no log is removed."""
    if output is not None:
        name = os.fsdecode(output)
        yield "./-" if name == "-" else name
        return
    descriptor, path = tempfile.mkstemp(prefix="gpurec-", suffix=".gpr")
    os.close(descriptor)
    try:
        yield path.replace("%", "%%")
    except results.ToolError:
        if not os.path.getsize(path):
            os.remove(path)
        raise


@contextlib.contextmanager
def record(events: str | Sequence[str] = "default", interval: str = "100ms",
           output: results.Path | None = None, **options: object) -> Iterator[Recording]:
    """Records this process, its children and its labels, while the block runs.

    With no output, the log is a new file in the temporary folder, where it stays.
    Other keywords are the long options of gpurec(1).
    """
    # Python counts in seconds, but -I takes a bare 0.1 for milliseconds.
    if isinstance(interval, float):
        raise TypeError(f'interval needs a unit, as in "{interval}s" or "{interval}ms"')
    if not _in_use.acquire(blocking=False):
        raise Error("this process is already in a gpurec.record() block; use a phase or a range")
    try:
        with _log_name(output) as name, _recorded(
                {"event": events, "interval": interval, "output": name, **options}) as run:
            yield run
    finally:
        _in_use.release()
