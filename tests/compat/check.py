#!/usr/bin/env python3
"""The checks of tests/tools/compat.bats. Each says what differs, and then fails.

check.py kept LOG...        gpudump gives what NAME.expected holds
check.py agree LOG...       gpudump gives what the second reader reads
check.py same LOG LOG       the second reader reads the same in both
check.py script SCRIPT LOG  the second reader reads what makelog's script says
check.py damage LOG         the readers agree with each frame in turn ruined
check.py coverage LOG...    between them, the logs use every part of the format
check.py types LOG...       prints the record types in the logs
check.py transcript LOG     prints NAME.expected for a log that is new
"""
import csv
import decimal
import functools
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

import second_reader

decimal.getcontext().prec = 100

VIEWS = ["--format csv", "--format jsonl", "--labels", "--samples", "--info --format jsonl"]
FORMAT_1 = {
    "frame type": [1, 2], "payload": ["plain", "deflated"], "definitions": ["repeated"],
    "definition": [1, 2, 3, 4, 5, 6], "data": [32, 33, 34, 36, 38, 40, 42, 44],
    "attribute kind": range(3), "stream kind": range(5), "form": range(3),
    "stream flag": [1, 2, 4, 8], "missing": range(8), "mark bit": [0x10, 0x20],
    "label kind": range(4), "note kind": range(4), "column method": [0, 1],
    "column": ["stored", "copied"], "main mapping": [False, True], "stack frame flags": [0, 1, 3],
}
LAUNCHES = {
    "definition": [10, 12], "data": [48], "note kind": [4], "launch kind": range(3),
    "launch flag": [1, 2, 4], "site code": [-1, 0, 1], "device with a span": [False, True],
}
EXTENTS = {"data": [50]}
GROWTH = {
    "frame type": [3, 9], "definition": [8], "data": [46], "attribute kind": [9],
    "stream flag": [0x40], "missing": [9], "mark bit": [0x40], "label kind": [9], "note kind": [9],
    "stack frame flags": [0x41], "longer item": [32, 34, 36, 38],
    "longer record": FORMAT_1["definition"] + FORMAT_1["data"],
}


def require(where, actual, expected):
    """A dict may have keys beyond those expected; None stands for one that it must lack."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            require(f"{where} {key}", actual.get(key), value)
    elif isinstance(expected, list) and isinstance(actual, list):
        for number, pair in enumerate(zip_longest(actual, expected), 1):
            require(f"{where} #{number}", *pair)
    elif actual != expected:
        sys.exit(f"{where}: {actual!r}, not {expected!r}")


def read(path):
    return second_reader.Log(Path(path).read_bytes())


def gpudump(view, path):
    # Away from gpusymbolize, it shows the log's own names, whatever binaries this machine has.
    with tempfile.TemporaryDirectory() as folder:
        program = shutil.which("gpudump")
        if "--samples" in view:
            program = shutil.copy(program, folder)
        done = subprocess.run([program, *shlex.split(view), path], capture_output=True, check=False,
                              env={**os.environ, "PATH": folder})
    return done.returncode, done.stdout.decode()


def parse(view, text):
    if "jsonl" in view:
        return [json.loads(row, parse_float=Decimal) for row in text.splitlines()]
    return list(csv.DictReader(io.StringIO(text)))


def transcript(path):
    for view in VIEWS + ["-K"]:
        status, text = gpudump(view, path)
        print(f"$ gpudump {view} # exit status {status}\n{text}", end="")


def kept(*paths):
    for path in paths:
        text = "\n" + Path(path).with_suffix(".expected").read_text(encoding="utf-8")
        sections = text.split("\n$ gpudump ")[1:]
        require(f"{path}: enough views", len(sections) >= len(VIEWS), True)
        for section in sections:
            heading, _, expected = section.partition("\n")
            view, expected_status = heading.split(" # exit status ")
            status, actual = gpudump(view, path)
            require(f"{path} {view}: status", status, int(expected_status))
            require(f"{path} {view}:", parse(view, actual), parse(view, expected))
            if "jsonl" not in view:
                old, new = (each.partition("\n")[0].split(",") for each in (expected, actual))
                require(f"{path} {view}: columns", [name for name in new if name in old], old)


def seconds(ns):
    return Decimal(ns).scaleb(-9)


def events(run, what):
    return [event for event in run.events if event.what == what]


def attributes(run, wanted):
    return {key: value for (kind, key), value in run.attributes.items() if kind == wanted}


def reading_rows(run):
    streams = {stream.name: stream for stream in run.streams}
    for reading in events(run, "reading"):
        stream = streams[reading.stream]
        value, second, third = (*reading.values, None, None, None)[:3]
        yield dict(time_s=seconds(reading.time), stream=stream.name, unit=stream.unit,
                   value=value * stream.scale if isinstance(value, Decimal) else value,
                   clock=second * stream.scale if len(reading.values) == 2 else None,
                   enabled_ns=second if stream.form == 2 else None, running_ns=third,
                   missing=reading.missing, estimated=reading.estimated or None,
                   after_loss=reading.after_loss or None)


def wall_rows(run):
    """A pair of clocks holds from its time on, if the wall clock has moved by 20 ms or more."""
    offset = run.wall
    for event in run.events:
        if event.what == "clocks" and abs(event.wall - event.time - offset) >= 20_000_000:
            offset = event.wall - event.time
        elif event.what == "reading":
            yield dict(time_s=seconds(event.time + offset))


def label_rows(run):
    for label in events(run, "label"):
        yield dict(time_s=seconds(label.time), kind=label.kind, name=label.name, track=label.track)


def sample_rows(run):
    for sample in events(run, "sample"):
        frame = sample.stack[0] if sample.stack else dict(mapping=0, address=0)
        path = run.mappings[frame["mapping"] - 1].path if frame["mapping"] else ""
        yield dict(sample.tags, time_s=seconds(sample.time), weight=sample.weight,
                   address=hex(frame["address"]) if frame["address"] else None,
                   module=path.rpartition("/")[2] or None,
                   **{key: frame.get(key) or None for key in ("function", "file", "line")})


@functools.cache
def demangled(name):
    if not name.startswith("_Z"):
        return name
    return subprocess.check_output(["c++filt", name], text=True).strip()


def launch_rows(run):
    launches = [launch for launch in events(run, "launch") if not launch.carried]
    for each in sorted(launches, key=lambda it: max(it.time, it.call or 0)):
        yield dict(time_s=None if each.count else seconds(each.start), launches=each.count or 1,
                   duration_s=seconds(each.duration), device=each.device, kind=each.kind,
                   queue=None if each.count else each.queue, kernel=demangled(each.name),
                   call_s=None if each.call is None else seconds(each.call),
                   **{key: vars(each)[key] or None
                      for key in ("process", "op", "registers", "bytes")},
                   **{key: "x".join(map(str, vars(each)[key])) if vars(each)[key][0] else None
                      for key in ("grid", "block")})


def info_rows(run):
    counts = Counter((each.stream, bool(each.missing)) for each in events(run, "reading"))
    notes = {}
    for note in events(run, "note"):
        total = notes.setdefault((note.kind, note.text), dict(
            kind=note.kind, text=note.text, time_s=seconds(note.time), count=0))
        total["count"] += note.count or note.kind == "warning"
    yield dict(
        duration_s=seconds(run.duration), wall_s=seconds(run.wall) or None,
        monotonic_s=seconds(run.monotonic) or None, notes=list(notes.values()),
        labels=len(events(run, "label")), samples=len(events(run, "sample")),
        launches=sum(each.count or 1 for each in events(run, "launch") if not each.carried),
        tags={key: text for key, (text, _) in attributes(run, "tag").items()},
        info={key: text for key, (text, _) in attributes(run, "info").items()},
        results={key: dict(unit=unit, value=value)
                 for key, (unit, value) in attributes(run, "result").items()},
        mappings=[dict(path=each.path, build_id=each.build_id) for each in run.mappings],
        streams=[dict(name=s.name, alias=s.alias, kind=s.kind, unit=s.unit, scale=s.scale,
                      wrap=s.wrap, period_s=seconds(s.period), update_s=seconds(s.update),
                      caveat=s.caveat, readings=counts[s.name, False], missing=counts[s.name, True])
                 for s in run.streams])


def agree(*paths):
    for path in paths:
        log = read(path)
        views = {"": reading_rows, "--labels": label_rows, "--samples": sample_rows,
                 "--info": info_rows}
        if any(run.launch_devices for run in log.runs):
            views["-K"] = launch_rows
        if all(run.wall for run in log.runs):
            views["--clock wall"] = wall_rows
        for view, rows in views.items():
            status, text = gpudump(view + " --format jsonl", path)
            require(f"{path} {view}: status", status, 3 if log.damage else 0)
            require(f"{path} {view}:", parse("jsonl", text),
                    [dict(row, run=n) for n, run in enumerate(log.runs, 1) for row in rows(run)])


def damage(path):
    data, at = Path(path).read_bytes(), 0
    while at < len(data):
        ruined = Path(f"{Path(path).stem}-ruined-at-{at}.gpr")
        at += second_reader.HEADER.size + len(second_reader.intact_frame(data, at).stored)
        ruined.write_bytes(data[:at - 1] + bytes([data[at - 1] ^ 1]) + data[at:])
        agree(ruined)


def content(run):
    """All that a run holds. At equal times, the order of different streams is the writer's."""
    return dict(wall=run.wall, monotonic=run.monotonic, duration=run.duration,
                attributes=sorted(run.attributes.items()),
                streams=[vars(each) for each in run.streams],
                mappings=[vars(each) for each in run.mappings],
                launch_devices=run.launch_devices,
                events=sorted(map(vars, run.events), key=place))


def place(event):
    return event["time"], event["what"], event.get("stream", "")


def same(path, other):
    require(f"{other}: run", *([content(run) for run in read(each).runs] for each in (other, path)))


def ns(text):
    return int(Decimal(text or 0).scaleb(9))


def script_frame(word):
    mapping, address, *names = word.split(",")
    frame = dict(mapping=int(mapping), address=int(address, 0), inlined=len(names) > 3)
    return dict(frame, function=names[0], file=names[1], line=int(names[2])) if names else frame


def script_launch(start, kind, name, duration, settings, count=None):
    get = dict(word.split("=", 1) for word in settings if "=" in word).get
    call = ns(get("call")) if get("call") else None
    return dict(what="launch", time=max(0, min(start, start if call is None else call)),
                kind=kind, name=name, start=start, duration=ns(duration), call=call, count=count,
                device=get("device", "gpu0"), op=get("op", ""), track=get("track", ""),
                carried="carried" in settings,
                spread=tuple(ns(get(key)) for key in ("min", "p50", "max")),
                **{key: int(get(key, 0)) for key in ("process", "queue", "registers", "bytes")},
                **{key: tuple(map(int, get(key, "0,0,0").split(","))) for key in ("grid", "block")})


def script_event(words, streams):
    what, first, second, third = (words + [""] * 2)[1:5]
    if what in streams:
        missing = first if first in second_reader.MISSING else None
        kind = str if streams[what]["kind"] == "state" else Decimal
        return dict(what="reading", stream=what, missing=missing,
                    values=() if missing else tuple(map(kind, first.split(","))),
                    estimated="estimated" in words, after_loss="after_loss" in words)
    if what in second_reader.LAUNCH_KINDS:
        return script_launch(ns(words[0]), what, first, second, words[4:])
    if what == "note":
        return dict(what=what, text=first, kind=second or "warning", count=int(third or 0))
    if what == "clocks":
        return dict(what=what, wall=ns(first), monotonic=ns(second))
    if what == "sample":
        return dict(what=what, weight=Decimal(first), event=second, process=int(third),
                    thread=int(words[5]),
                    tags=[tuple(word.split("=")) for word in words[6:] if "=" in word],
                    stack=[script_frame(word) for word in words[6:] if "=" not in word])
    return dict(what="label", kind=what, name=first, track=second,
                off_main="off_main" in words, **({"process": int(third)} if third else {}))


def script_run(lines):
    run = dict(attributes={}, streams={}, mappings=[], events=[])
    for words in lines:
        verb, first, second, third = (words + [""] * 3)[:4]
        get = dict(word.split("=", 1) for word in words if "=" in word).get
        if verb == "run":
            run.update(wall=ns(first), monotonic=ns(second))
        elif verb == "end":
            run["duration"] = max([ns(first)] + [event["time"] for event in run["events"]])
        elif verb in ("tag", "info"):
            run["attributes"][verb, first] = second, 0
        elif verb == "result":
            run["attributes"][verb, first] = third, Decimal(second)
        elif verb == "stream":
            run["streams"][first] = dict(
                {key: get(key, "") for key in ("alias", "unit", "caveat")}, name=first, kind=second,
                form=int(get("form", 0)), flags=int(get("flags", 0)),
                scale=Decimal(get("scale", 1)), wrap=Decimal(get("wrap", 0)),
                period=ns(get("period", 1)), update=ns(get("update")))
        elif verb == "mapping":
            run["mappings"].append(dict(
                {key: int(get(key, "0"), 0) for key in ("start", "size", "offset")},
                path=first, build_id=get("id", ""), main="main" in words))
        elif verb == "total":
            run["events"].append(script_launch(0, first, second, words[4], words[5:], int(third)))
        elif verb != "flush":
            run["events"].append({"time": ns(verb), **script_event(words, run["streams"])})
    if any(event["what"] == "launch" for event in run["events"]):
        run["attributes"]["info", "launches"] = "recorded", 0
    return dict(run, attributes=sorted(run["attributes"].items()),
                streams=list(run["streams"].values()), events=sorted(run["events"], key=place))


def script(script_path, path):
    runs = []
    for line in Path(script_path).read_text(encoding="utf-8").splitlines():
        if line.startswith("run"):
            runs.append([])
        if not line.startswith("#"):
            runs[-1].append([word.replace("~", " ") for word in line.split()])
    require(f"{path}: run", [content(run) for run in read(path).runs], list(map(script_run, runs)))


def coverage(*paths):
    logs = list(map(read, paths))
    for parts in FORMAT_1, LAUNCHES, EXTENTS, GROWTH:
        # The hand-made log of a later release must not stand in for the writer's own.
        seen = set().union(*(log.seen for log in logs
                             if (("frame type", 9) in log.seen) == (parts is GROWTH)))
        wanted = {(part, value) for part, values in parts.items() for value in values}
        require("in no log", wanted - seen, set())
    require("a log of several runs", any(len(log.runs) > 1 for log in logs), True)
    require("a damaged log", any(log.damage for log in logs), True)


def types(*paths):
    seen = set().union(*(read(path).seen for path in paths))
    print(*sorted(value for part, value in seen if part in ("definition", "data")), sep="\n")


if __name__ == "__main__":
    checks = {f.__name__: f
              for f in (kept, agree, same, script, damage, coverage, types, transcript)}
    if len(sys.argv) < 3 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    checks[sys.argv[1]](*sys.argv[2:])
