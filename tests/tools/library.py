"""library.py label|count: uses the Python module, for library.bats."""
import asyncio
import mmap
import pickle
import sys
import unittest
from unittest import mock

import gpurec


def fresh_pages():
    pages = mmap.mmap(-1, 1000 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
    pages.madvise(mmap.MADV_NOHUGEPAGE)
    return pages


def touch(pages):
    for offset in range(0, len(pages), mmap.PAGESIZE):
        pages[offset] = 1


@gpurec.range("function")
def function(value):
    gpurec.phase("in-function")
    return value


@gpurec.range("coroutine")
async def coroutine():
    await asyncio.sleep(0)
    gpurec.phase("in-coroutine")


@gpurec.range("generator")
def generator():
    yield 1
    gpurec.phase("in-generator")


def label():
    pages = fresh_pages()
    gpurec.phase("touch")
    touch(pages)
    gpurec.phase("rest")
    with unittest.TestCase().assertRaises(KeyError), gpurec.range("block"):
        gpurec.phase("in-block")
        raise KeyError
    assert function(5) == 5 and function.__name__ == "function"
    asyncio.run(coroutine())
    assert list(generator()) == [1]
    gpurec.count("tokens", 3)
    gpurec.count("tokens")
    gpurec.level("loss [nat]", 2.5)
    gpurec.level("loss [nat]", float("nan"))
    gpurec.result("accuracy", 0.93)


def partial_reads(count):
    """Stands in for a PMU with too few counters: the first `count` reads are partial."""
    statuses = [gpurec.counters._PARTIAL] * count + [0]
    read = gpurec.counters._read
    return mock.patch("gpurec.counters._read",
                      lambda *arguments: read(*arguments) or statuses.pop(0))


class Counting(unittest.TestCase):
    def test_measure(self):
        faults, cpu_ns = gpurec.measure(["page-faults", "task-clock"], touch, fresh_pages())
        self.assertIn(faults, range(1000, 1030))
        self.assertGreater(cpu_ns, 0)

    def test_counters(self):
        with gpurec.Counters("page-faults:u") as counters:
            counters.enable()
            touch(fresh_pages())
            reading, = counters.read()
            self.assertEqual(reading.name, "page-faults:u")
            self.assertIn(reading.value, range(1000, 1030))
            self.assertEqual(reading.enabled_ns, reading.running_ns)
            counters.disable()
            counters.reset()
            self.assertEqual(counters.read(), [("page-faults:u", 0, 0, 0)])
        self.assertRaises(ValueError, counters.read)

    def test_errors(self):
        self.assertRaisesRegex(gpurec.Error, "no such event", gpurec.Counters, "nonsense")
        self.assertRaisesRegex(gpurec.Error, "always read 0", gpurec.Counters, "cs:u")
        self.assertRaises(ZeroDivisionError, gpurec.measure, "task-clock", lambda: 1 / 0)

    def test_retrying(self):
        work = mock.Mock(side_effect=lambda: touch(fresh_pages()))
        with partial_reads(2):
            gpurec.measure_until_full_read("page-faults", work, max_tries=3)
        with partial_reads(3), self.assertRaises(gpurec.PartialRead) as caught:
            gpurec.measure_until_full_read("page-faults", work, max_tries=3)
        self.assertEqual(work.call_count, 6)
        self.assertIn(pickle.loads(pickle.dumps(caught.exception)).counts[0], range(1000, 1030))


if sys.argv.pop(1) == "label":
    label()
else:
    unittest.main()
