"""gpuimport: the time and memory that a large PyTorch trace takes."""
import os
import sys

import harness

TRACE_BYTES = int(os.environ.get("TRACE_MB", 500)) * 1_000_000
LAUNCHES_IN_STEP = 250
OPS_IN_LAUNCH = 5

# The layout, and the share of each kind of event, are those of PyTorch 2.11 training a small GPT.
HOST = """  {
    "ph": "X", "cat": "%s", "name": "%s", "pid": 1771, "tid": 1771,
    "ts": %.3f, "dur": %.3f,
    "args": {
      "External id": %d,%s
    }
  },
"""
OP_ARGS = '"Record function id": 0, "Sequence number": %d, "Fwd thread id": 1, "Ev Idx": %d'
FLOW = """  {
    "ph": "%s", "id": %d, "pid": 1771, "tid": 1771, "ts": %.3f,
    "cat": "ac2g", "name": "ac2g"
  },
"""
KERNEL = """  {
    "ph": "X", "cat": "kernel", "name": "%s", "pid": 0, "tid": 7,
    "ts": %.3f, "dur": %.3f,
    "args": {
      "External id": %d, "queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": %d,
      "registers per thread": 18, "shared memory": 0, "blocks per SM": 0.484848,
      "warps per SM": 1.939394, "grid": [%d, 1, 1], "block": [128, 1, 1],
      "est. achieved occupancy %%": 3
    }
  },
"""
NAME = ("void at::native::vectorized_elementwise_kernel<%d, at::native::CUDAFunctor_add<float>, "
        "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)")


def start_us(launch):
    return 7421188611316.389 + 50.123 * launch


def host_events(launch):
    start, first_op = start_us(launch), OPS_IN_LAUNCH * launch + 1
    if launch % LAUNCHES_IN_STEP == 0:
        yield HOST % ("user_annotation", f"ProfilerStep#{launch // LAUNCHES_IN_STEP}", start,
                      50.1 * LAUNCHES_IN_STEP, 0, '"Ev Idx": 0')
    for depth in range(OPS_IN_LAUNCH):
        yield HOST % ("cpu_op", f"aten::operator_{(launch + depth) % 60}", start + depth + 1,
                      40.5 - 2 * depth, first_op + depth, OP_ARGS % (launch, first_op + depth))


def gpu_events(launch):
    start, op, call = start_us(launch), OPS_IN_LAUNCH * (launch + 1), 3 * launch + 2
    yield HOST % ("cuda_runtime", "cudaLaunchKernel", start + 10, 5.5, op,
                  f' "cbid": 211, "correlation": {call}')
    yield FLOW % ("s", call, start + 10)
    yield KERNEL % (NAME % (launch % 40), start + 20, 3 + launch * 7919 % 20000 / 1000, op, call,
                    1 + launch % LAUNCHES_IN_STEP)
    yield FLOW % ("f", call, start + 20)


def write_trace(path):
    sample = 100_000
    launches = TRACE_BYTES // len("".join([*host_events(sample + 1), *gpu_events(sample)]))
    with open(path, "w") as trace:
        trace.write('{\n  "schemaVersion": 1,\n  "deviceProperties": [],\n  "traceEvents": [\n')
        for events in host_events, gpu_events:
            for launch in range(launches):
                trace.write("".join(events(launch)))
        trace.write('  {"name": "Record Window End", "ph": "i"}\n  ]\n}\n')


def main():
    write_trace("trace.json")
    # The garbage collector only slows json.load down.
    peer = "import gc, json, os; gc.disable(); t = json.load(open('trace.json')); os._exit(0)"
    ours, python = harness.compare(["gpusummary", "trace.json"], [sys.executable, "-c", peer])
    size = f"a PyTorch trace of {os.path.getsize('trace.json') / 1e6:.0f} MB"
    harness.ratio(f"gpusummary's CPU time on {size}, to that of Python's json.load", ours.cpu_s,
                  python.cpu_s, 0.35)
    harness.target(f"gpusummary's memory on {size}, MB", ours.peak_mb, 100)
