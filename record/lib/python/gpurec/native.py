"""Finds the C library and the tools that came with this module."""
from __future__ import annotations

import ctypes
import os
from typing import Any

_SONAME = "libgpurec.so.1"
# Where bin/ and lib/ are: in a wheel, in the build tree, and above lib/pythonX/*-packages.
_PREFIXES = (".", "../..", "../../../..")


class Error(Exception):
    """Events could not be counted, or a tool failed. The message has the cause and the cure."""


def find(folder: str, name: str) -> str:
    """The path of our own file, or else its bare name, for the system to look up."""
    here = os.path.dirname(os.path.realpath(__file__))
    paths = (os.path.normpath(os.path.join(here, prefix, folder, name)) for prefix in _PREFIXES)
    return next(filter(os.path.exists, paths), name)


try:
    # PyDLL keeps the GIL: a label is brief, and taking the GIL back can cost 5 ms.
    _library = ctypes.PyDLL(find("lib", _SONAME))
except OSError as error:
    raise ImportError(f"{error}; add the folder of {_SONAME} to LD_LIBRARY_PATH") from None


def bind(name: str, returns: Any, *arguments: Any) -> Any:
    function = _library["gpurec_" + name]
    function.restype, function.argtypes = returns, arguments
    return function


def encode(name: object) -> bytes:
    return str(name).replace("\0", "\\0").encode(errors="backslashreplace")
