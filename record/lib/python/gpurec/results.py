"""Runs the analysis tools, and gives their rows."""
from __future__ import annotations

import json
import os
import subprocess
import warnings
from typing import Any, Dict, Iterator, List, Mapping, Sequence, Union

from .native import Error, find

Path = Union[str, "os.PathLike[str]"]
Rows = List[Dict[str, Any]]

_STATUS_PARTIAL = 3
_STATUS_GATE = 4


class ToolError(Error):
    """A tool failed with this exit status. If gpucompare's gate tripped, the rows are here too."""

    def __init__(self, message: str, status: int = 1, rows: Rows | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.rows = rows or []


class ToolWarning(UserWarning):
    """What a tool said on standard error while it gave a result."""


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{key}={value}" for key, value in given.items()]
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True:
                yield flag
            elif value is not None and value is not False:
                yield f"{flag}={value}"


def command(tool: str, options: Mapping[str, object]) -> list[str]:
    """A tool's command line, with each keyword as a long option."""
    return [find("bin", tool), *_flags(options)]


def pass_on_messages(tool: str, status: int, stderr: bytes, rows: Rows | None = None) -> None:
    """Raises if the tool failed, and otherwise warns of whatever it said."""
    message = stderr.decode(errors="replace").strip()
    if status not in (0, _STATUS_PARTIAL):
        raise ToolError(message or f"{tool} ended with status {status}", status, rows)
    if message:
        # The level is that of the user's own call.
        warnings.warn(message, ToolWarning, stacklevel=4)


def _operands(paths: Path | Sequence[Path]) -> list[str]:
    given = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    names = [os.fspath(path) for path in given]
    return ["./" + name if name.startswith("-") else name for name in names]


def _rows(tool: str, operands: list[str], options: Mapping[str, object]) -> Rows:
    for name in {"format", "output"} & options.keys():
        raise TypeError(f"the rows are returned, so there is no keyword '{name}'")
    # JSON has the columns of the CSV, and keeps a phase named 007 apart from a number.
    done = subprocess.run(command(tool, options) + ["--format=json"] + operands,
                          stdin=subprocess.DEVNULL, capture_output=True)
    has_rows = done.stdout and done.returncode in (0, _STATUS_PARTIAL, _STATUS_GATE)
    rows: Rows = json.loads(done.stdout)["rows"] if has_rows else []
    pass_on_messages(tool, done.returncode, done.stderr, rows)
    return rows


def summary(path: Path | Sequence[Path], **options: object) -> Rows:
    """The rows of gpusummary(1): each stream's figures, by phase and range."""
    return _rows("gpusummary", _operands(path), options)


def resample(path: Path | Sequence[Path], **options: object) -> Rows:
    """The rows of gpuresample(1): the streams on a regular grid, as with step="50ms"."""
    return _rows("gpuresample", _operands(path), options)


def kernels(path: Path | Sequence[Path], **options: object) -> Rows:
    """The rows of gpusummary -K: each kernel's launches and time, largest total first."""
    return _rows("gpusummary", _operands(path), {**options, "kernels": True})


def compare(a: Path | Sequence[Path], b: Path | Sequence[Path] | None = None,
            **options: object) -> Rows:
    """The rows of gpucompare(1), for b against a, or for the variants in a alone."""
    operands = _operands(a) if b is None else [*_operands(a), "--vs", *_operands(b)]
    return _rows("gpucompare", operands, options)
