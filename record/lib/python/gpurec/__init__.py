"""Record a block of code, label it, and read the results.

    with gpurec.record() as run:
        gpurec.phase("load")
        with gpurec.range("forward"):
            ...
    pandas.DataFrame(run.summary())

With no recorder, labels do nothing. libgpurec(3) is the manual.
"""
from .counters import Counters, PartialRead, Reading, measure, measure_until_full_read
from .labels import begin, count, end, level, phase, result
from .labels import range as range  # noqa: F401
from .native import Error
from .recording import Recording, record
from .results import ToolError, ToolWarning, compare, kernels, resample, summary

# `range` is left out, so that `import *` does not hide the built-in one.
__all__ = ["phase", "begin", "end", "count", "level", "result", "Counters", "Reading", "Error",
           "PartialRead", "measure", "measure_until_full_read", "record", "Recording", "summary",
           "resample", "kernels", "compare", "ToolError", "ToolWarning"]
