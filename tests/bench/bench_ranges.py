"""The analysis tools on a server's log, with a range for each request."""
import subprocess

import harness

REQUESTS = 5000
STREAMS = 16


def server_log(in_flight):
    """A request starts every 10 ms, and each stream is read every 100 ms."""
    lines = ["run", *(f"stream s{i} level unit=W period=0.1" for i in range(STREAMS))]
    for tick in range(REQUESTS + in_flight):
        if tick % 10 == 0:
            lines += [f"{tick}e-2 s{i} {100 + (tick * 7 + i) % 13}" for i in range(STREAMS)]
        if tick < REQUESTS:
            lines.append(f"{tick}1e-3 begin request{tick} 1")
        if tick >= in_flight:
            lines.append(f"{tick}5e-3 end request{tick - in_flight} 1")
        if tick % 100 == 0:
            lines.append(f"flush {tick}e-2")
    path = f"{in_flight}.gpr"
    with open(path, "wb") as log:
        subprocess.run("makelog", input="\n".join([*lines, "end\n"]).encode(), stdout=log,
                       check=True)
    return path


def main():
    few, many = server_log(25), server_log(1000)
    for tool in ("gpusummary {0}", "gpucompare {0} {0} 2>/dev/null", "gpuplot {0} 2>/dev/null",
                 "gpudump --format trace {0}"):
        costs = harness.compare(tool.format(many), tool.format(few), rounds=5)
        harness.ratio(f"{tool.split()[0]}'s CPU time with 1,000 ranges open at once, to 25",
                      costs[0].cpu_s, costs[1].cpu_s, 3)
