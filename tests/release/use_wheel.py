"""Run by tests/release/bare-root, in a new venv that has the wheel and is not on PATH."""
import os
import pathlib
import signal
import subprocess
import sys
import time

import gpurec

commands = pathlib.Path(sys.executable).parent


def phases_of(rows):
    return {row["phase"] for row in rows}


def output_of(command, *arguments, **options):
    return subprocess.run([commands / command, *arguments], check=True, stdout=subprocess.PIPE,
                          **options).stdout


def test_phases():
    with gpurec.record() as run:
        for name in "load", "train":
            gpurec.phase(name)
            time.sleep(0.2)
    assert {"load", "train"} <= phases_of(run.summary())


def test_exception():
    try:
        with gpurec.record(output="failed.gpr"):
            gpurec.phase("load")
            time.sleep(0.2)
            raise KeyError
    except KeyError:
        pass
    else:
        assert False, "the exception was lost"
    # Exit status 0 means that the log is whole.
    assert b",load," in output_of("gpusummary", "--format", "csv", "failed.gpr")
    # Process 1 is the sandbox's own.
    others = {int(name) for name in os.listdir("/proc") if name.isdigit()} - {1, os.getpid()}
    assert not others, others


def test_kernels():
    trace, count = ("bert-h100.json.gz", 60)
    if not os.path.exists(trace):
        trace, count = ("report.sqlite", 2)
    rows = gpurec.kernels(trace)
    assert sum(row["launches"] for row in rows if row["kind"] == "kernel") == count


def test_commands():
    show = "env >environment; grep SigIgn /proc/self/status >signals; gpumark marked; ./nvtx_app"
    log = output_of("gpurec", "--nvtx", "--", "sh", "-c", show, env={"PATH": f"{commands}:/bin"})
    summary = output_of("gpusummary", "--format", "csv", input=log)
    assert b",marked," in summary and b",forward," in summary
    assert "LC_CTYPE" not in pathlib.Path("environment").read_text()
    ignored = int(pathlib.Path("signals").read_text().split()[1], 16)
    assert not ignored & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)
    assert b"usage" in output_of("gpurec-gpu-check", "--help", env={"PATH": f"{commands}:/bin"})


for test in test_phases, test_exception, test_kernels, test_commands:
    test()
    print(f"ok    the wheel on Python {sys.version.split()[0]}: {test.__name__[5:]}")
