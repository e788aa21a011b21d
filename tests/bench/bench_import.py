"""gpuimport: the size of real traces as logs, and memory as a table grows."""
import harness

LONG_TRACES = "rtx3090-nounits.csv", "v100-nounits.csv"
ROWS = 200_000


def size_of(command):
    harness.measure(command, "output")
    with open("output", "rb") as output:
        return len(output.read())


def main():
    peaks = []
    for rows in ROWS, 10 * ROWS:
        harness.measure(["noisy_trace", "csv", rows], "trace.csv")
        peaks.append(harness.measure(["gpuimport", "trace.csv"]).peak_mb)
    harness.ratio("gpuimport's memory at ten times the size, to that at this size", peaks[1],
                  peaks[0], 1.25, "MB")

    for name in LONG_TRACES:
        trace = harness.DATA / "nvidia-smi" / name
        if not trace.exists():
            raise harness.Skip("sizes: no real traces (GPUREC_DATA names their folder)")
        harness.ratio(f"size of {name} as a log, to the text under xz -9",
                      size_of(["gpuimport", trace]), size_of(["xz", "-9c", trace]), 0.5, "bytes")
