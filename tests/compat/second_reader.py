#!/usr/bin/env python3
"""A second reader of gpurec's logs, written from gpurec-log(5) alone.

usage: second_reader.py LOG

Prints each run's definitions, then its data in time order, a line each. Exits
with 3 if the log is damaged and 2 if it is refused. It shares nothing with the
product, so that the two check each other and the page: change it only as the
page changes. It holds the whole log in memory.
"""
import json
import struct
import sys
import zlib
from collections import Counter
from decimal import Decimal
from types import SimpleNamespace as Item

MAGIC = b"\x89GPR"
HEADER = struct.Struct("<4sBBBxIIIII")
DEFINITIONS, DATA = 1, 2
DEFLATED, FIRST, LAST = 1, 2, 4

ATTRIBUTE_KINDS = ["tag", "info", "result"]
STREAM_KINDS = ["level", "window_mean", "counter", "amount", "state"]
MISSING = [None, "unknown", "failed", "unsupported", "denied", "not_counted", "asleep", "lost"]
LABEL_KINDS = ["phase", "begin", "end", "lost"]
LAUNCH_KINDS = ["kernel", "copy", "fill"]
NOTE_KINDS = ["warning", "missed_ticks", "lost_samples", "dropped", "lost_launches"]


class Refused(Exception):
    pass


def unzigzag(n):
    return -(n >> 1) - 1 if n & 1 else n >> 1


def decimal(digits, exponent):
    return Decimal(f"{digits}e{exponent}")


class Cursor:
    """The page's ENCODINGS."""

    def __init__(self, data):
        self.data, self.at = data, 0

    def more(self):
        return self.at < len(self.data)

    def take(self, size):
        if self.at + size > len(self.data):
            raise Refused("a field runs past its end")
        self.at += size
        return self.data[self.at - size:self.at]

    def uint(self):
        value = 0
        for shift in range(0, 64, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7f) << shift
            if byte < 0x80 and value < 1 << 64:
                return value
        raise Refused("a uint has more than 64 bits")

    def int(self):
        return unzigzag(self.uint())

    def bytes(self):
        return self.take(self.uint())

    def text(self):
        data = self.bytes()
        if not data.endswith(b"\0"):
            raise Refused("a text has no NUL")
        return data[:data.index(0)].decode(errors="surrogateescape")

    def number(self):
        head, digits = self.uint(), self.uint()
        return decimal(-digits if head & 1 else digits, unzigzag(head >> 1))

    def records(self):
        while self.more():
            yield self.uint(), Cursor(self.bytes())


def column(data, count, seen):
    if count == 0:
        return []
    cursor = Cursor(data)
    method = cursor.uint()
    seen.add(("column method", method))
    if method == 1:
        return [cursor.number() for _ in range(count)]
    if method != 0:
        raise Refused(f"column method {method}")
    exponent, digits = cursor.int(), [cursor.int()]
    divisor, usual = (cursor.uint(), cursor.int()) if cursor.more() else (0, 0)
    zeros = 0
    while len(digits) < count:
        deviation = 0
        if zeros:
            zeros -= 1
        elif cursor.more():
            deviation = cursor.int()
            zeros = 0 if deviation else cursor.uint()
        digits.append((digits[-1] + (usual + deviation) * divisor + 2**63) % 2**64 - 2**63)
    return [decimal(each, exponent) for each in digits]


def launch_column(body, count):
    cursor = Cursor(body.bytes())
    divisor = cursor.uint() if cursor.more() else 0
    return [cursor.int() * divisor if cursor.more() else 0 for _ in range(count)]


def describe_site(site, texts):
    kind, flags, _, *names, process, queue = site[:9]
    registers, size, count, *spread = site[15:]
    if kind >= len(LAUNCH_KINDS) or max(names) >= len(texts):
        return None
    return dict(zip(("name", "device", "op", "track"), (texts[n] for n in names)),
                kind=LAUNCH_KINDS[kind], carried=bool(flags & 2), process=process,
                queue=queue % 2**64, grid=site[9:12], block=site[12:15], registers=registers,
                bytes=size % 2**64, count=count if flags & 4 else None, spread=tuple(spread))


def read_launches(body, texts, seen):
    """The page's LAUNCHES."""
    time, _, row_count, site_count = body.uint(), body.uint(), body.uint(), body.uint()
    rows = list(zip(*(launch_column(body, row_count) for _ in range(5))))
    sites = list(zip(*(launch_column(body, site_count) for _ in range(21))))
    followers, durations, lane_ends = {}, Counter(), Counter()
    previous = sites_met = 0
    for step, code, call, start, duration in rows:
        time += step
        number = sites_met if code == -1 else code - 1 if code else followers.get(previous, 0)
        sites_met += code == -1
        followers[previous] = number
        previous = number
        kind, flags, lane = sites[number][:3]
        seen.update([("launch kind", kind), ("site code", min(code, 1))])
        seen.update(("launch flag", bit) for bit in (1, 2, 4) if flags & bit)
        start += max(time, lane_ends[lane]) if flags & 1 else time
        durations[number] += duration
        lane_ends[lane] = start + durations[number]
        if site := describe_site(sites[number], texts):
            yield time, dict(site, start=start, duration=durations[number],
                             call=time + call if flags & 1 else None)


class Run:
    """One run's content. `seen` gathers the parts of the format that the log uses."""

    def __init__(self, run_id, seen):
        self.id, self.seen = run_id, seen
        self.due, self.defined, self.labels_seen = 0, 0, 0
        self.wall = self.monotonic = self.duration = 0
        self.attributes, self.streams, self.mappings = {}, [], []
        self.launch_texts, self.launch_devices = [""], {}
        self.has_phases = self.phase_lost = self.closed = False
        self.waiting, self.events = [], []
        self.watermark = self.label_time = self.losses = 0

    def skip(self, record_type):
        if record_type & 1:
            raise Refused(f"record type {record_type}")

    def read_definitions(self, payload):
        for number, (record_type, body) in enumerate(payload.records(), payload.uint()):
            if number < self.defined:
                self.seen.add(("definitions", "repeated"))
            elif number == self.defined:
                self.seen.add(("definition", record_type))
                self.define(record_type, body)
                self.defined += 1

    def define(self, record_type, body):
        if (record_type == 1) != (self.defined == 0):
            raise Refused("the run record is not definition 0")
        if record_type == 1:
            self.wall, self.monotonic = body.int(), body.int()
        elif record_type == 2:
            kind = body.uint()
            self.seen.add(("attribute kind", kind))
            if kind < len(ATTRIBUTE_KINDS):
                key = body.text()
                self.attributes[ATTRIBUTE_KINDS[kind], key] = body.text(), body.number()
        elif record_type == 3:
            self.define_stream(body)
        elif record_type == 4:
            self.mappings.append(Item(path=body.text(), build_id=body.text(), start=body.uint(),
                                      size=body.uint(), offset=body.uint(),
                                      main=bool(body.uint() & 1)))
            self.seen.add(("main mapping", self.mappings[-1].main))
        elif record_type == 5:
            self.streams[body.uint()].states.append(body.text())
        elif record_type == 6:
            self.has_phases = True
        elif record_type == 10:
            self.launch_texts.append(body.text())
        elif record_type == 12:
            name, flags = self.launch_texts[body.uint()], body.uint()
            span = (body.uint(), body.uint()) if flags & 4 else None
            self.launch_devices.setdefault(name, dict(flags=0, span=span))["flags"] |= flags & 3
            self.seen.add(("device with a span", bool(span)))
        else:
            return self.skip(record_type)
        if body.more():
            self.seen.add(("longer record", record_type))

    def define_stream(self, body):
        stream = Item(name=body.text(), alias=body.text(), unit=body.text(), caveat=body.text(),
                      kind=body.uint(), form=body.uint(), flags=body.uint(), scale=body.number(),
                      wrap=body.number(), period=body.uint(), update=body.uint(), states=[])
        if stream.kind >= len(STREAM_KINDS) or stream.form > 2:
            raise Refused("a stream of an unknown kind or form")
        self.seen.update([("stream kind", stream.kind), ("form", stream.form)])
        self.seen.update(("stream flag", 1 << bit) for bit in range(64) if stream.flags >> bit & 1)
        stream.kind, stream.flags = STREAM_KINDS[stream.kind], stream.flags & 15
        self.streams.append(stream)

    def read_waiting_data(self):
        while self.waiting and self.waiting[0].needs <= self.defined:
            self.read_data(self.waiting.pop(0))

    def read_data(self, frame):
        self.losses += frame.follows_loss
        if frame.labels_before > self.labels_seen:
            self.supply_label(0, "lost", "(unknown)")
            self.labels_seen, self.phase_lost = frame.labels_before, True
        lists = {32: self.label, 34: self.note, 36: self.clocks, 38: self.sample}
        for record_type, body in frame.payload.records():
            self.seen.add(("data", record_type))
            if record_type == 33:
                self.block(body)
            elif record_type == 48:
                for time, launch in read_launches(body, self.launch_texts, self.seen):
                    self.add(time, "launch", **launch)
            elif record_type in lists:
                self.list(body, record_type, lists[record_type])
            elif record_type == 40:
                time, name = body.uint(), body.text()
                if self.phase_lost:
                    self.supply_label(time, "phase", name)
                    self.phase_lost = False
            elif record_type == 50:
                self.duration = max(self.duration, body.uint(), body.uint())
            elif record_type in (42, 44):
                self.watermark = max(self.watermark, body.uint())
                self.duration = max(self.duration, self.watermark)
            else:
                self.skip(record_type)
                continue
            if body.more():
                self.seen.add(("longer record", record_type))

    def add(self, time, what, **fields):
        if time < self.watermark:
            raise Refused("data earlier than the watermark")
        self.duration = max(self.duration, time)
        self.events.append(Item(time=time, what=what, **fields))

    def supply_label(self, time, kind, name):
        self.label_time = max(time, self.watermark, self.label_time)
        self.add(self.label_time, "label", kind=kind, name=name, track="", process=0,
                 off_main=False)

    def finish(self):
        while self.waiting and self.defined:
            self.read_data(self.waiting.pop(0))
        self.events.sort(key=lambda event: (event.time, event.what == "launch"))
        losses_seen = {}
        for event in self.events:
            if event.what == "reading":
                losses = vars(event).pop("losses")
                event.after_loss |= losses != losses_seen.get(event.stream, 0)
                losses_seen[event.stream] = losses

    def block(self, body):
        first, _, member_count, rows = body.uint(), body.uint(), body.uint(), body.uint()
        times = [first + int(step) for step in column(body.bytes(), rows, self.seen)]
        stored = []
        members = [self.member(body, rows, stored) for _ in range(member_count)]
        for row, time in enumerate(times):
            for stream, marks, values in filter(None, members):
                mark, reason = marks[row], marks[row] & 15
                self.seen.add(("missing", reason))
                self.seen.update(("mark bit", bit) for bit in (0x10, 0x20, 0x40) if mark & bit)
                numbers = () if reason else next(values)
                if stream.kind == "state" and numbers:
                    if numbers[0] >= len(stream.states):
                        continue
                    numbers = (stream.states[int(numbers[0])],)
                self.add(time, "reading", stream=stream.name, values=numbers,
                         missing=MISSING[reason if reason < len(MISSING) else 1],
                         estimated=bool(mark & 0x10), after_loss=bool(mark & 0x20),
                         losses=self.losses)

    def member(self, body, rows, stored):
        number, width, pairs = body.uint(), body.uint(), Cursor(body.bytes())
        stream = self.streams[number] if number < len(self.streams) else None
        if stream and width != stream.form + 1:
            raise Refused("a member's width is not its stream's")
        marks = []
        while pairs.more():
            marks += [pairs.uint()] * pairs.uint()
        marks += [0] * (rows - len(marks))
        present = sum(mark & 15 == 0 for mark in marks)
        columns = []
        for _ in range(width):
            reference = body.uint()
            self.seen.add(("column", "copied" if reference else "stored"))
            if reference == 0:
                stored.append(body.bytes())
            data = stored[reference - 1] if reference else stored[-1]
            columns.append(column(data, present, self.seen))
        return stream and (stream, marks, zip(*columns))

    def list(self, body, record_type, read_item):
        time, _, count = body.uint(), body.uint(), body.uint()
        strings = [""] + [body.text() for _ in range(body.uint())]
        for _ in range(count):
            time += body.uint()
            item = Cursor(body.bytes())
            read_item(time, item, strings)
            if item.more():
                self.seen.add(("longer item", record_type))

    def label(self, time, item, strings):
        kind = item.uint()
        self.label_time = max(self.label_time, time)
        self.seen.add(("label kind", kind))
        self.labels_seen += 1
        if kind == 0:
            self.phase_lost = False
        if kind < len(LABEL_KINDS):
            self.add(time, "label", kind=LABEL_KINDS[kind], name=strings[item.uint()],
                     track=strings[item.uint()], process=item.more() and item.uint() or 0,
                     off_main=item.more() and bool(item.uint() & 1))

    def note(self, time, item, strings):
        kind, count, text = item.uint(), item.uint(), strings[item.uint()]
        self.seen.add(("note kind", kind))
        name = NOTE_KINDS[kind if kind < len(NOTE_KINDS) else 0]
        self.add(time, "note", kind=name, count=count, text=text)

    def clocks(self, time, item, _):
        self.add(time, "clocks", wall=item.int(), monotonic=item.int())

    def sample(self, time, item, strings):
        fields = dict(
            weight=item.number(), event=strings[item.uint()], process=item.uint(),
            thread=item.uint(),
            tags=[(strings[item.uint()], strings[item.uint()]) for _ in range(item.uint())],
            stack=[self.stack_frame(item, strings) for _ in range(item.uint())])
        if all(frame["mapping"] <= len(self.mappings) for frame in fields["stack"]):
            self.add(time, "sample", **fields)

    def stack_frame(self, item, strings):
        flags = item.uint()
        self.seen.add(("stack frame flags", flags))
        frame = dict(mapping=item.uint(), address=item.uint(), inlined=bool(flags & 2))
        if flags & 1:
            frame.update(function=strings[item.uint()], file=strings[item.uint()],
                         line=item.uint())
        return frame


class Log:
    """The page's FRAMES and DAMAGE."""

    def __init__(self, data):
        self.runs, self.damage, self.seen = [], [], set()
        if not data:
            raise Refused("empty input")
        for frame in self.frames(data):
            self.take(frame)
        self.end_run()

    def frames(self, data):
        at = 0
        while at < len(data):
            frame = intact_frame(data, at)
            if frame:
                yield frame
                at += HEADER.size + len(frame.stored)
            else:
                self.damage.append(f"no intact frame at offset {at}")
                at = data.find(MAGIC, at + 1)
                if at < 0:
                    return

    def take(self, frame):
        self.seen.add(("frame type", frame.type))
        if frame.type not in (DEFINITIONS, DATA):
            return
        run = self.runs[-1] if self.runs else None
        if (not run or run.closed or frame.flags & FIRST or frame.id != run.id
                or frame.sequence < run.due):
            self.end_run()
            run = Run(frame.id, self.seen)
            self.runs.append(run)
            if not frame.flags & FIRST:
                self.damage.append(f"run {len(self.runs)} has no first frame")
        self.seen.add(("payload", "deflated" if frame.flags & DEFLATED else "plain"))
        deflated = frame.flags & DEFLATED
        payload = Cursor(zlib.decompress(frame.stored, -15) if deflated else frame.stored)
        if frame.type == DEFINITIONS:
            run.read_definitions(payload)
        else:
            if frame.sequence > run.due:
                self.damage.append(f"run {len(self.runs)} lacks data frame {run.due}")
            run.waiting.append(Item(needs=payload.uint(), labels_before=payload.uint(),
                                    payload=payload, follows_loss=frame.sequence > run.due))
            run.due = frame.sequence + 1
            if run.waiting[-1].needs > run.defined:
                self.damage.append(f"run {len(self.runs)} lacks definitions")
        run.read_waiting_data()
        run.closed = bool(frame.flags & LAST)

    def end_run(self):
        if self.runs:
            run = self.runs[-1]
            if not run.closed or run.waiting:
                self.damage.append(f"run {len(self.runs)} is incomplete")
            run.finish()
            if not run.defined:
                self.runs.pop()


def intact_frame(data, at):
    header = data[at:at + HEADER.size]
    if len(header) < HEADER.size:
        return None
    fields = HEADER.unpack(header)
    magic, version, frame_type, flags, run_id, sequence, size, crc, header_crc = fields
    if magic != MAGIC or zlib.crc32(header[:24]) != header_crc:
        return None
    if version != 1:
        raise Refused(f"version {version}")
    stored = data[at + HEADER.size:at + HEADER.size + size]
    if len(stored) < size or zlib.crc32(stored) != crc:
        return None
    return Item(type=frame_type, flags=flags, id=run_id, sequence=sequence, stored=stored)


def line(*words, **fields):
    return " ".join([*map(str, words), *(f"{key}={plain(value)}" for key, value in fields.items())])


def plain(value):
    if isinstance(value, dict):
        return "{" + line(**value) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(plain, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def lines(log):
    for number, run in enumerate(log.runs, 1):
        yield line("run", number, wall=run.wall, monotonic=run.monotonic, phases=run.has_phases)
        for (kind, key), (text, value) in run.attributes.items():
            fields = dict(value=value, unit=text) if kind == "result" else dict(value=text)
            yield line(kind, key=key, **fields)
        for stream in run.streams:
            yield line("stream", **vars(stream))
        for mapping in run.mappings:
            yield line("mapping", **vars(mapping))
        for name, device in run.launch_devices.items():
            yield line("launch_device", name=name, **device)
        for event in run.events:
            fields = dict(vars(event))
            yield line(fields.pop("time"), fields.pop("what"), **fields)
        yield line("end", duration=run.duration)


def main(path):
    try:
        with open(path, "rb") as file:
            log = Log(file.read())
    except (Refused, IndexError, zlib.error) as why:
        print(f"{path}: refused: {why}", file=sys.stderr)
        return 2
    for each in lines(log):
        print(each)
    for each in log.damage:
        print(f"{path}: {each}", file=sys.stderr)
    return 3 if log.damage else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
