"""Phases, ranges, counts, levels and results, for the recorder of this process."""
from __future__ import annotations

import ctypes
import functools
import inspect
from typing import Any, Callable, TypeVar, cast

from .native import bind, encode

_Function = TypeVar("_Function", bound=Callable[..., Any])

_phase = bind("phase", None, ctypes.c_char_p)
_begin = bind("begin", None, ctypes.c_char_p)
_end = bind("end", None, ctypes.c_char_p)
_count = bind("count", None, ctypes.c_char_p, ctypes.c_double)
_level = bind("level", None, ctypes.c_char_p, ctypes.c_double)
_result = bind("result", None, ctypes.c_char_p, ctypes.c_double)


def phase(name: str) -> None:
    """Starts a phase, which lasts until the next one."""
    _phase(encode(name))


def begin(name: str) -> None:
    """Begins a range, which any thread or process may end."""
    _begin(encode(name))


def end(name: str) -> None:
    """Ends a range."""
    _end(encode(name))


def count(name: str, amount: float = 1) -> None:
    """Adds to the stream `name`, now. A unit may follow the name: "read [MiB]"."""
    _count(encode(name), float(amount))


def level(name: str, value: float) -> None:
    """Gives the stream `name` a reading of a level, such as a loss, now. A unit may follow."""
    _level(encode(name), float(value))


def result(name: str, value: float) -> None:
    """Sets a number for the whole run; the last call wins. A unit may follow the name."""
    _result(encode(name), float(value))


class range:
    """A range around a block, `with range("name"):`, or around each call, `@range("name")`."""

    def __init__(self, name: str) -> None:
        if callable(name):
            raise TypeError('the range needs a name: @gpurec.range("name")')
        self._name = encode(name)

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
