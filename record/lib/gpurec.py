"""Labels for a recording by gpurec or gpubench, and perf events counted in process.

    gpurec.phase("load")
    with gpurec.range("forward"):
        ...
    faults, = gpurec.measure("page-faults", bytearray, 1 << 24)

With no recorder, labels do nothing. libgpurec(3) is the manual.
"""
from __future__ import annotations

import builtins
import ctypes
import functools
import inspect
import os
from typing import Any, Callable, Iterable, NamedTuple, TypeVar, cast

# `range` is left out, so that `import *` does not hide the built-in one.
__all__ = ["phase", "begin", "end", "count", "level", "result", "Counters", "Reading", "Error",
           "PartialRead", "measure", "measure_until_full_read"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SONAME = "libgpurec.so.1"
_PARTIAL = -2
_INHERIT = 1


class _Reading(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("count", "enabled_ns", "running_ns")]


def _load() -> ctypes.CDLL:
    """From the build tree, from the lib/ above lib/pythonX/*-packages, or the system's."""
    here = os.path.dirname(os.path.realpath(__file__))
    folder = "../.." if here.endswith("-packages") else "../lib"
    near = os.path.join(here, folder, _SONAME)
    try:
        # PyDLL keeps the GIL: a label is brief, and taking the GIL back can cost 5 ms.
        return ctypes.PyDLL(near if os.path.exists(near) else _SONAME)
    except OSError as error:
        raise ImportError(f"{error}; add the folder of {_SONAME} to LD_LIBRARY_PATH") from None


_library = _load()


def _bind(name: str, returns: Any, *arguments: Any) -> Any:
    function = _library["gpurec_" + name]
    function.restype, function.argtypes = returns, arguments
    return function


_phase = _bind("phase", None, ctypes.c_char_p)
_begin = _bind("begin", None, ctypes.c_char_p)
_end = _bind("end", None, ctypes.c_char_p)
_count = _bind("count", None, ctypes.c_char_p, ctypes.c_double)
_level = _bind("level", None, ctypes.c_char_p, ctypes.c_double)
_result = _bind("result", None, ctypes.c_char_p, ctypes.c_double)
_open = _bind("counters_open", ctypes.c_void_p, ctypes.c_char_p, ctypes.c_uint)
_close = _bind("counters_close", None, ctypes.c_void_p)
_size = _bind("counters_size", ctypes.c_size_t, ctypes.c_void_p)
_name = _bind("counters_name", ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)
_enable = _bind("counters_enable", ctypes.c_int, ctypes.c_void_p)
_disable = _bind("counters_disable", ctypes.c_int, ctypes.c_void_p)
_reset = _bind("counters_reset", ctypes.c_int, ctypes.c_void_p)
_read = _bind("counters_read", ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
_error = _bind("error", ctypes.c_char_p)


def _encode(name: object) -> bytes:
    return str(name).replace("\0", "\\0").encode(errors="backslashreplace")


def phase(name: str) -> None:
    """Starts a phase, which lasts until the next one."""
    _phase(_encode(name))


def begin(name: str) -> None:
    """Begins a range, which any thread or process may end."""
    _begin(_encode(name))


def end(name: str) -> None:
    """Ends a range."""
    _end(_encode(name))


def count(name: str, amount: float = 1) -> None:
    """Adds to the stream `name`, now. A unit may follow the name: "read [MiB]"."""
    _count(_encode(name), float(amount))


def level(name: str, value: float) -> None:
    """Gives the stream `name` a reading of a level, such as a loss, now. A unit may follow."""
    _level(_encode(name), float(value))


def result(name: str, value: float) -> None:
    """Sets a number for the whole run; the last call wins. A unit may follow the name."""
    _result(_encode(name), float(value))


class range:
    """A range around a block, `with range("name"):`, or around each call, `@range("name")`."""

    def __init__(self, name: str) -> None:
        if callable(name):
            raise TypeError('the range needs a name: @gpurec.range("name")')
        self._name = _encode(name)

    def __enter__(self) -> None:
        _begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _end(self._name)

    def __call__(self, function: _Function) -> _Function:
        if inspect.isasyncgenfunction(function):
            raise TypeError("use `with gpurec.range(...)` inside an asynchronous generator")

        def call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        # Calling one of these only makes an object. The work comes later.
        async def await_call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return await function(*args, **kwargs)

        def iterate_call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return (yield from function(*args, **kwargs))

        wrapper = (await_call if inspect.iscoroutinefunction(function)
                   else iterate_call if inspect.isgeneratorfunction(function) else call)
        return cast(_Function, functools.wraps(function)(wrapper))


class Reading(NamedTuple):
    """One event since the opening or the last reset. The value is never scaled."""

    name: str
    value: int
    enabled_ns: int
    running_ns: int


class Error(Exception):
    """Events could not be counted. The message has the cause and the cure."""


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
        self._handle = _open(_encode(text), _INHERIT if inherit else 0)
        if not self._handle:
            raise Error(_message())
        self.names = [str(_name(self._handle, index), errors="replace")
                      for index in builtins.range(_size(self._handle))]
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
        for _ in builtins.range(max_tries - 1):
            try:
                return counters.measure(fn, *args)
            except PartialRead:
                continue
        return counters.measure(fn, *args)
