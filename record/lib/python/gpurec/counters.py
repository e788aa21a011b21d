"""Perf events, counted in this process with no recorder."""
from __future__ import annotations

import ctypes
from typing import Callable, Iterable, NamedTuple

from .native import Error, bind, encode

_PARTIAL = -2
_INHERIT = 1

_open = bind("counters_open", ctypes.c_void_p, ctypes.c_char_p, ctypes.c_uint)
_close = bind("counters_close", None, ctypes.c_void_p)
_size = bind("counters_size", ctypes.c_size_t, ctypes.c_void_p)
_name = bind("counters_name", ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)
_enable = bind("counters_enable", ctypes.c_int, ctypes.c_void_p)
_disable = bind("counters_disable", ctypes.c_int, ctypes.c_void_p)
_reset = bind("counters_reset", ctypes.c_int, ctypes.c_void_p)
_read = bind("counters_read", ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
_error = bind("error", ctypes.c_char_p)


class _Reading(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("count", "enabled_ns", "running_ns")]


class Reading(NamedTuple):
    """One event since the opening or the last reset. The value is never scaled."""

    name: str
    value: int
    enabled_ns: int
    running_ns: int


class PartialRead(Error):
    """Some event was counted for only a part of the time. The lists have an item per event."""

    def __init__(self, message: str, readings: list[Reading]) -> None:
        super().__init__(message, readings)
        self.readings = readings
        self.counts = [reading.value for reading in readings]
        self.enabled_ns = [reading.enabled_ns for reading in readings]
        self.running_ns = [reading.running_ns for reading in readings]

    def __str__(self) -> str:
        return str(self.args[0])


def _message() -> str:
    return str(_error(), errors="replace")


def _check(status: int) -> None:
    if status:
        raise Error(_message())


class Counters:
    """Events in gpurec's syntax, on the calling thread; with `inherit`, also on those it starts.

    They start disabled. A `with` block closes them at its end.
    """

    _handle: int | None = None

    def __init__(self, events: str | Iterable[str], *, inherit: bool = False) -> None:
        text = events if isinstance(events, str) else ",".join(events)
        self._handle = _open(encode(text), _INHERIT if inherit else 0)
        if not self._handle:
            raise Error(_message())
        self.names = [str(_name(self._handle, index), errors="replace")
                      for index in range(_size(self._handle))]
        self._buffer = (_Reading * len(self.names))()

    def _open_handle(self) -> int:
        if not self._handle:
            raise ValueError("the counters are closed")
        return self._handle

    def enable(self) -> None:
        _check(_enable(self._open_handle()))

    def disable(self) -> None:
        _check(_disable(self._open_handle()))

    def reset(self) -> None:
        """Sets the counts and both times to zero."""
        _check(_reset(self._open_handle()))

    def read(self) -> list[Reading]:
        """A reading for each event, enabled or not. Raises PartialRead unless all are full."""
        status = _read(self._open_handle(), self._buffer, len(self._buffer))
        readings = [Reading(name, item.count, item.enabled_ns, item.running_ns)
                    for name, item in zip(self.names, self._buffer)]
        if status == _PARTIAL:
            raise PartialRead(_message(), readings)
        _check(status)
        return readings

    def measure(self, fn: Callable[..., object], *args: object) -> list[int]:
        """The counts of fn(*args) alone. It leaves the counters disabled."""
        self.disable()
        self.reset()
        self.enable()
        try:
            returned = fn(*args)  # kept, so that freeing it is not counted
        finally:
            self.disable()
        del returned
        return [reading.value for reading in self.read()]

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle:
            _close(handle)

    def __enter__(self) -> Counters:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("counters cannot be copied or pickled")


def measure(events: str | Iterable[str], fn: Callable[..., object], *args: object,
            inherit: bool = False) -> list[int]:
    """The count of each event in fn(*args). Raises PartialRead unless all are full."""
    with Counters(events, inherit=inherit) as counters:
        return counters.measure(fn, *args)


def measure_until_full_read(events: str | Iterable[str], fn: Callable[..., object], *args: object,
                            inherit: bool = False, max_tries: int = 10) -> list[int]:
    """As measure(), but calls fn again while the read is partial, up to max_tries times in all."""
    if max_tries < 1:
        raise ValueError("max_tries must be at least 1")
    with Counters(events, inherit=inherit) as counters:
        for _ in range(max_tries - 1):
            try:
                return counters.measure(fn, *args)
            except PartialRead:
                continue
        return counters.measure(fn, *args)
