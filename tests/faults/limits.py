"""The limits that the manual states, each tried at it and past it under caps on memory and time.
As a program it tries the light ones; tests/bench/bench_limits.py tries the rest."""
import collections
import os
import pathlib
import subprocess
import sys
import time

MIB = 1 << 20
EPOCH_US = 1_700_000_000_000_000

# text(n) is written to the file `in`, and `command` is for bash, with $n set. With n = `most` it
# ends with statuses[0]; with `past`, or one more, it ends with statuses[1] and says `refusal`.
Limit = collections.namedtuple(
    "Limit", "what most command text refusal statuses past memory_mib",
    defaults=[(0, 1), None, 512])
WARNS, PARTIAL = (0, 0), (0, 3)


def each(n, pattern, between="\n"):
    return between.join(pattern.format(i) for i in range(n))


def script(*lines):
    return "\n".join(["run", *lines, "end 1\n"])


def padded(start, size, end):
    return start + " " * (size - len(start) - len(end)) + end


def phases_and_streams(phases, streams):
    return script(each(streams, "stream s{} level"), each(phases, "0 phase p{}"))


def results(variants, names):
    return "".join(script(f"tag variant v{v}", each(names, "result r{} 1"))
                   for v in range(variants))


def hyperfine(extra):
    return '{"results": [{"command": "a", "times": [1, 2], "mean": 1.5}], "x": ' + extra + "}"


IMPORT = "gpudump --info in"
DRIVE = "gpudrive --backend print --wait 0s -d 1ms in"
REPORT = "gpubench -r 1 -w 0 --report 'cat in'"
SCAN = "gpurec -e mem.used --scan sh -c 'sed s/NOW/$(date +%s%6N)/ in'"

LIGHT = [
    Limit("streams of a run", 65536, IMPORT,
          lambda n: each(n, f"#MP:M:s{{}}:{EPOCH_US}:1") + "\n", "limit of 65536 streams"),
    Limit("states of a stream", 4096, "makelog <in | gpusummary",
          lambda n: script("stream s state", each(n, "{0}e-6 s v{0}")), "limit of 4096"),
    Limit("texts in a column", 4096, IMPORT,
          lambda n: "time,a,b\n" + each(n, "{0},{0},v{0}") + "\n", "limit of 4096", WARNS),
    Limit("bytes of a label", MIB, "gpuimport in | gpusummary",
          lambda n: f"#MP:L:{EPOCH_US}:{'a' * n}\n", "limit of 1048576"),
    Limit("frames of a stack", 8192, "gpuimport in | gpudump --format folded",
          lambda n: each(n, "f{}", ";") + " 1\n", "limit of 8192 frames"),
    Limit("bytes of a line", 4 * MIB, IMPORT,
          lambda n: "time,a\n0,1\n1,2\n" + padded("2,", n, "3") + "\n", "limit of 4 MiB"),
    Limit("lines of a quoted cell", 64, IMPORT,
          lambda n: 'time,a,b\n0,1,x\n1,2,y\n2,3,"' + each(n, "z") + '"\n', "limit of 64 lines"),
    Limit("levels of a JSON object", 64, IMPORT,
          lambda n: hyperfine("[" * (n - 1) + "]" * (n - 1)), "limit of 64 levels"),
    Limit("depth of an expression", 64, 'makelog <<<$\'run\\nend\' | gpusummary --derive "$(<in)"',
          lambda n: "x=" + "1+1*(" * n + "1+1*1" + ")" * n, "limit of 64", (0, 2)),
    Limit("names of phases", 100_000, "makelog <in | gpusummary --phase '(all)'",
          lambda n: phases_and_streams(n, 1), "limit of 100000 names", PARTIAL),
    Limit("open ranges", 65536, "makelog <in | gpureplay --start 1ms",
          lambda n: script(each(n, "0 begin r")), "limit of 65536 ranges"),
    Limit("streams in a chart", 256, "makelog <in | gpuplot",
          lambda n: script(each(n, "stream s{0} level\n0 s{0} 1\n1 s{0} 2")), "first 256", PARTIAL),
    Limit("rows of ranges in a chart", 12, "makelog <in | gpuplot",
          lambda n: script("stream s level\n0 s 1\n1 s 2", each(n, "0 begin r{0} {0}")),
          "12", WARNS),
    Limit("panels in a chart", 48, "makelog <in | gpuplot",
          lambda n: results(2, n), "first 48", PARTIAL),
    Limit("variants in a chart", 64, "makelog <in | gpuplot",
          lambda n: results(n, 1), "64 variants", PARTIAL),
    Limit("bytes of a key script", MIB, DRIVE, lambda n: padded("key a\n#", n, "\n"), "1 MiB"),
    Limit("keys of a chord", 8, DRIVE, lambda n: "key " + "+".join("abcdefghi"[:n]), "8 keys"),
    Limit("bytes of a script's phase", 255, DRIVE, lambda n: f"phase {'a' * n}\nkey a", "255"),
    Limit("depth of repeats", 32, DRIVE, lambda n: "repeat 1\n" * n + "key a" + "\nend" * n, "32"),
    Limit("bytes of a report", MIB, REPORT, lambda n: padded('{"a": 1', n, "}"), "limit of 1 MiB"),
    Limit("numbers in a report", 4096, REPORT,
          lambda n: '{"a": [' + each(n, "1", ",") + "]}", "limit of 4096 numbers"),
    Limit("levels of a report", 32, REPORT,
          lambda n: '{"a":' * n + "1" + "}" * n, "limit of 32 levels"),
    Limit("bytes of a line to --scan", 65536, SCAN,
          lambda n: "#MP:L:NOW:" + "a" * (n - 23) + "\n", "left out: 1", WARNS),
    Limit("streams from --scan", 1024, SCAN,
          lambda n: each(n, "#MP:M:s{}:NOW:1") + "\n", "limit of 1024", WARNS),
    Limit("as a key's code", 247, DRIVE,
          lambda n: "key " + {247: "KEY_RFKILL", 248: "KEY_MICMUTE"}[n], "KEY_MICMUTE"),
    Limit("bytes of a file: with a number", 4096, "gpurec -d 1ms -e file:in",
          lambda n: padded("", n, "0x12\n"), "first 4096 bytes"),
    # Whether this machine can count them is another matter.
    Limit("events", 256, 'gpurec -d 1ms -e "$(<in)"; [[ $? != 2 ]]',
          lambda n: each(n, "r1{}", ","), "limit of 256"),
    Limit("bytes of a mark", 1022, 'gpurec -e mem.used gpumark "$(<in)"',
          lambda n: "a" * n, "limit of 1022 bytes", (0, 2)),
    Limit("names of counts", 1024, "gpurec -e mem.used labeler names $n",
          str, "limit of 1024 names", WARNS),
]

HEAVY = [
    Limit("columns of a table", 65536, IMPORT,
          lambda n: f"time,{each(n - 1, 'c{}', ',')}\n" + each(3, "{}" + ",1" * (n - 1)) + "\n",
          "limit of 65536"),
    Limit("bytes of a JSON object", 64 * MIB, IMPORT,
          lambda n: hyperfine((" " * 1023 + "\n") * (n // 1024 - 1) + "1").replace(
              "{", "{" + " " * (1024 + n % 1024 - len(hyperfine("1"))), 1), "64 MiB"),
    Limit("KiB of definitions", 64 * 1024 - 512, "makelog <in | gpudump --info",
          lambda n: script(each(n // 2, "info {:05} " + "a" * 2035)), "limit of 64 MiB",
          past=64 * 1024 + 512),
    Limit("names of phases times streams", 4_000_000, "makelog <in | gpusummary --phase '(all)'",
          lambda n: phases_and_streams(n // 2000, 2000), "4000000", PARTIAL, past=4_002_000,
          memory_mib=2048),
    Limit("cells of an average", 20_000_000, "makelog <in | gpuresample -s 1ms --average",
          lambda n: script(each(994, "stream s{0} level period=100\n0 s{0} 1\n"
                                f"{n // 1000}e-3 s{{0}} 1")),
          "limit of 20000000 cells", past=20_001_000, memory_mib=1024),
    Limit("figures to compare", 20_000_000, "makelog <in | gpucompare",
          lambda n: "".join(script(f"tag variant v{i % 2}", each(99, "stream s{} amount flags=2"),
                                   each(99, "0 phase p{}")) for i in range(n // 10_000)),
          "limit of 20000000 figures", PARTIAL, past=20_020_000, memory_mib=2048),
    Limit("pairs of variant and workload", 100_000,
          "gpubench -L a $(seq -s, 1000) -L b $(seq -s, $((n / 1000))) 'false {a} {b}'",
          str, "limit of 100000", (1, 2), past=101_000),
]


def attempt(limit, n, seconds):
    """Returns the status, the messages and the time that it took."""
    pathlib.Path("in").write_text(limit.text(n))
    cap = "" if os.environ.get("SANITIZE") else f"ulimit -v {limit.memory_mib * 1024}; "
    start = time.monotonic()
    done = subprocess.run(["timeout", str(seconds), "bash", "-o", "pipefail", "-c",
                           f"n={n}; {cap}{limit.command}"], stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr, time.monotonic() - start


def try_limit(limit, seconds):
    """Returns what went wrong, and the longer of the two times."""
    wrong, times = [], []
    for is_past, n in enumerate([limit.most, limit.past or limit.most + 1]):
        status, said, took = attempt(limit, n, seconds)
        times.append(took)
        if status != limit.statuses[is_past] or (limit.refusal in said) != is_past:
            wrong.append(f"{n} {limit.what}: status {status}: {said[-400:]}")
    return wrong, max(times)


if __name__ == "__main__":
    sys.exit("\n".join(wrong for limit in LIGHT for wrong in try_limit(limit, 60)[0]) or 0)
