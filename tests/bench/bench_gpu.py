"""Recording GPUs, with a stand-in NVML that replays an H200's sensors at the cost of its calls."""
import csv
import io
import os
import re
import subprocess
import time

import harness

SECONDS = 10
# The whole recordings where they are at hand, or else the parts of them that the tests use.
WAVES = harness.DATA.parent / "h200" / "sensors"
if not WAVES.exists():
    WAVES = harness.ROOT / "tests" / "fixtures" / "h200"
NO_BUFFER = {"STANDIN_FAULTS": "0:*GetSamples:3"}


def gpurec(models, *arguments, **settings):
    settings.update(LD_LIBRARY_PATH=harness.BUILD / "tests/nvml/new", STANDIN_GPUS=models)
    return ["env", *(f"{name}={value}" for name, value in settings.items()),
            "gpurec", "--root", "root", *map(str, arguments)]


def share_of_core(gpus, interval):
    """For a bare gpurec, from its start to its exit, in percent."""
    cost = harness.measure(gpurec("h200 " * gpus, "-I", interval, "--", "sleep", SECONDS),
                           output="log")
    info = subprocess.run(["gpudump", "--info", "log"], capture_output=True, text=True, check=True)
    streams = len(re.findall(r"^ +(?:proc\.)?gpu\d\.\w+ +(?:level|window|counter|state)",
                             info.stdout, re.M))
    assert streams == 15 * gpus, f"{streams} GPU streams were recorded"
    return 100 * cost.cpu_s / cost.wall_s


def summary_of_wave(wave, seconds, *arguments, **settings):
    """The rows of gpusummary, by stream and phase."""
    path = WAVES / f"wave-{wave}.csv"
    subprocess.run(gpurec("h200", "-o", "log", *arguments, "--", "wave-player", path, seconds,
                          STANDIN_WAVE=path, **settings), check=True, stderr=subprocess.DEVNULL)
    rows = subprocess.run(["gpusummary", "log"], capture_output=True, text=True, check=True).stdout
    return {(row["stream"], row["phase"]): row for row in csv.DictReader(io.StringIO(rows))}


def phases(what, rows, stream, true_on, least_on, most_off):
    on, off = (float(rows[stream, phase]["mean"]) for phase in ("on", "off"))
    harness.target(f"{what}: {stream} under load, below the true {true_on}", true_on - on,
                   true_on - least_on, f"it is {on:.4g}")
    harness.target(f"{what}: {stream} at rest", off, most_off)


def energy(what, rows):
    """Over the labelled phases, against what the real counter rose by in the wave."""
    with open(WAVES / f"wave-{what}.csv") as file:
        recorded = list(csv.reader(file))[1:]
    end_s = next(float(time_s) for time_s, _, value in recorded if value == "tail")
    counts = [(float(time_s), int(value)) for time_s, sensor, value in recorded
              if sensor == "energy_mj"]
    # From its first step in the wave to its last, a whole number of steps of 0.1 s.
    counts = [count for count in counts if 0 <= count[0] < end_s]
    counted_w = (counts[-1][1] - counts[0][1]) / 1000 / round(counts[-1][0] - counts[0][0], 1)
    ours = [sum(float(rows["gpu0.energy", phase][column]) for phase in ("on", "off"))
            for column in ("total", "duration_s")]
    harness.target(f"{what} wave: % that the energy is off the counter's",
                   100 * abs(ours[0] / ours[1] / counted_w - 1), 1.5)


def longest_wait_for_a_row_s():
    recorder = subprocess.Popen(gpurec("h200", "--", "sleep", 5), stdout=subprocess.PIPE)
    start_s = time.monotonic()
    resampler = subprocess.Popen(["gpuresample"], stdin=recorder.stdout, stdout=subprocess.PIPE,
                                 text=True)
    # A row's time is that of its start, and it lasts 0.1 s.
    waits_s = [time.monotonic() - start_s - float(row.split(",")[0]) - 0.1
               for row in resampler.stdout if row[0].isdigit()]
    assert recorder.wait() == 0 and resampler.wait() == 0 and len(waits_s) >= 50
    return max(waits_s)


def measure_waves():
    for interval, clock in (("100ms", "wall"), ("10ms", "boot")):
        rows = summary_of_wave("130ms", 6, "-I", interval, STANDIN_CLOCK=clock)
        for stream in ("gpu0.power", "gpu0.energy"):
            phases(f"130ms wave at {interval}, {clock} clock", rows, stream, 303, 275, 145)
    energy("130ms", rows)
    rows = summary_of_wave("130ms", 6, "-I", "10ms", **NO_BUFFER)
    phases("130ms wave at 10ms, polled", rows, "gpu0.power", 303, 240, 160)
    energy("20ms", summary_of_wave("20ms", 5))
    rows = summary_of_wave("2s", 12)
    energy("2s", rows)
    phases("2s wave", rows, "gpu0.util", 98, 93, 5)
    rows = summary_of_wave("2s", 12, STANDIN_BUFFER_PAUSE="7 99")
    phases("2s wave, the buffer stops", rows, "gpu0.power", 303, 290, 134)


def main():
    os.mkdir("root")
    for gpus, interval, most in ((1, "100ms", 1), (8, "100ms", 5), (1, "10ms", 5)):
        harness.target(f"% of a core for the default streams of {gpus} H200 at {interval}",
                       share_of_core(gpus, interval), most,
                       f"{share_of_core(0, interval):.3g} with no GPU" if gpus == 1 else "")
    harness.target("seconds that a live row waits, at most", longest_wait_for_a_row_s(), 1)
    measure_waves()
