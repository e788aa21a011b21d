"""python_results.py CASE: gpurec.record() and the functions that give rows."""
import csv
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings

import gpurec


def children():
    with open(f"/proc/self/task/{os.getpid()}/children") as listing:
        return listing.read().split()


def raised(kind, function, *args, **options):
    try:
        function(*args, **options)
    except kind as error:
        return error
    raise AssertionError(f"{function.__name__} did not raise {kind.__name__}")


def totals(run, stream):
    return {row["phase"]: row["total"] for row in run.summary(streams=stream)}


def blocks():
    gpurec.phase("before")  # with no recorder, this turns the labels off
    for tokens in (3, 5):
        with gpurec.record(interval="20ms", tag={"variant": "a"}) as run:
            gpurec.phase("load")
            gpurec.count("tokens", tokens)
            gpurec.phase("007")
            subprocess.run([gpurec.native.find("bin", "gpumark"), "--count", "tokens=10"])
            worker = multiprocessing.get_context("fork").Process(
                target=gpurec.count, args=("tokens", 100))
            worker.start()
            worker.join()
            raised(gpurec.Error, gpurec.record().__enter__)
        gpurec.count("tokens", 1000)
        found = totals(run, "tokens")
        assert (found["load"], found["007"], found["(all)"]) == (tokens, 110, tokens + 110), found
        assert run.summary()[0]["variant"] == "a"
        assert "GPUREC_LABELS" not in os.environ and not children()


def own_use():
    with gpurec.record(events=["proc.threads", "proc.cpu"], output="own.gpr") as run:
        until = time.process_time() + 0.2
        while time.process_time() < until:
            pass
    assert run.path == os.path.abspath("own.gpr")
    assert run.summary(streams="proc.threads")[0]["max"] == 1, "the recorder counts itself"
    assert 0.2 <= totals(run, "proc.cpu")["(all)"] < 0.25


def failures():
    def fail_inside():
        with gpurec.record(output="whole.gpr"):
            gpurec.phase("doomed")
            raise KeyboardInterrupt

    raised(KeyboardInterrupt, fail_inside)
    assert not children()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert "doomed" in [row["phase"] for row in gpurec.summary("whole.gpr")]
    tempfile.tempdir = os.path.abspath("100%")
    os.mkdir(tempfile.tempdir)
    assert "no-such-event" in str(raised(gpurec.Error, gpurec.record("no-such-event").__enter__))
    assert not children() and not os.listdir(tempfile.tempdir)
    assert "absent.gpr" in str(raised(gpurec.ToolError, gpurec.summary, "absent.gpr"))
    assert raised(gpurec.ToolError, gpurec.resample, "whole.gpr", no_such=1).status == 2
    raised(TypeError, gpurec.summary, "whole.gpr", format="csv")
    assert '"0.1s"' in str(raised(TypeError, gpurec.record(interval=0.1).__enter__))


def rows():
    with open("-in.csv", "w") as table:
        table.write("time,power [W]\n0,10\n1,20\n2,\n")
    grid = gpurec.resample("-in.csv", step="500ms", method="linear", long=False)
    assert [row["power [W]"] for row in grid[:4]] == [10, 15, 20, None], grid
    printed = subprocess.run([gpurec.native.find("bin", "gpusummary"), "./-in.csv"],
                             capture_output=True, text=True).stdout
    assert list(gpurec.summary("-in.csv")[0]) == next(csv.reader(io.StringIO(printed)))

    for name, wall in (("a", 1), ("b", 2)):
        with open(name + ".csv", "w") as table:
            table.write("variant,wall [s]\n")
            table.writelines(f"{name},{wall * (1 + i / 1000)}\n" for i in range(8))
    row, = gpurec.compare("a.csv", "b.csv")
    assert round(row["change_pct"]) == 100 and row["verdict"] == "higher", row
    gate = raised(gpurec.ToolError, gpurec.compare, "a.csv", "b.csv", fail_above=5)
    assert gate.status == 4 and gate.rows[0]["verdict"] == "higher"

    with gpurec.record(output="cut.gpr"):
        pass
    os.truncate("cut.gpr", os.path.getsize("cut.gpr") - 3)
    with warnings.catch_warnings(record=True) as caught:
        gpurec.summary("cut.gpr")
    assert "cut short" in str(caught[0].message) and caught[0].filename == __file__


globals()[sys.argv[1]]()
