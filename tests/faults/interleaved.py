"""N devices that take turns in a table give N streams or a refusal, never a blend.

Device d draws from 100 (d + 1) to 100 (d + 1) + 49 W, so each reading shows whose it is.
"""
import collections
import csv
import datetime
import random
import subprocess

START = datetime.datetime(2025, 3, 14, 10, 0, 0)
LOST = "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error"

# A heading and its cell for device d. Those of the first list make a table nvidia-smi's.
GPU_KEYS = [("index", str), ("uuid", "GPU-{}-a-b-c-d".format), ("name", lambda d: "Tesla T4"),
            ("name", lambda d: "Tesla T4" if d else "NVIDIA A100"), ("pstate", lambda d: "P0")]
OTHER_KEYS = [("gpu", str), ("gpu", lambda d: str(2 * d + 1)), ("gpu_id", str), ("cpu", str),
              ("device", "card{}".format), ("pid", lambda d: str(4000 + 7 * d)),
              ("host", "node{}".format), ("gpu_temp", lambda d: "40")]


def make_table(rng, devices):
    """Gives its lines, the options to read it with, and whether a refusal would be fair."""
    is_smi = rng.random() < 0.6
    key, cell = rng.choice(GPU_KEYS if is_smi else OTHER_KEYS)
    time = rng.choice(["stamps", "equal stamps", "date lines", "headers"])
    is_stamped = "stamps" in time
    header = f"{'timestamp, ' * is_stamped}{key}, {'power.draw' if is_smi else 'power'} [W]"
    polls = rng.randint(6, 90)
    lost = rng.randrange(devices) if devices > 1 and rng.random() < 0.3 else None
    lost_from = rng.randint(3, polls - 3)
    says_lost = is_smi and rng.random() < 0.5

    lines = [header] * is_stamped
    for poll in range(polls):
        when = START + datetime.timedelta(seconds=2 * poll)
        if time == "date lines":
            lines.append(when.strftime("%a %b %d %H:%M:%S UTC %Y"))
        lines += [header] * (not is_stamped)
        for device in range(devices):
            when += datetime.timedelta(milliseconds=rng.randint(1, 30) * (time == "stamps"))
            stamp = when.strftime("%Y/%m/%d %H:%M:%S.%f")[:-3] + ", "
            watts = 100 * (device + 1) + rng.randrange(50 if is_smi else 10)
            if device != lost or poll < lost_from:
                lines.append(f"{stamp * is_stamped}{cell(device)}, {watts}")
            elif says_lost:
                lines.append(LOST)
    is_unnamed = key in ("name", "pstate", "gpu_temp")
    may_refuse = devices > 1 and is_unnamed and (not is_smi or (lost is not None and not says_lost))
    return lines, ["--interval", "2s"] * (time == "headers"), may_refuse


def check(seed):
    rng = random.Random(seed)
    devices = rng.randint(1, 8)
    lines, options, may_refuse = make_table(rng, devices)
    with open("table.csv", "w", encoding="ascii") as table:
        print(*lines, sep="\n", file=table)
    imported = subprocess.run(["gpuimport", *options, "table.csv"], capture_output=True,
                              check=False)
    context = f"seed {seed}, {devices} devices: {imported.stderr.decode()}" + "\n".join(lines[:12])
    if imported.returncode:
        assert may_refuse and imported.returncode == 1 and b"at a time" in imported.stderr, context
        return

    dump = subprocess.run(["gpudump", "-e", "*power"], input=imported.stdout, capture_output=True,
                          check=True).stdout
    owners = collections.defaultdict(list)
    for row in csv.DictReader(dump.decode().splitlines()):
        owners[row["run"], row["stream"]].append(int(row["value"]) // 100)
    found = sorted(list(set(of_stream)) for of_stream in owners.values())
    assert found == [[device + 1] for device in range(devices)], context
    rows = sum(line[-1].isdigit() and "," in line for line in lines)
    assert sum(map(len, owners.values())) == rows, context


if __name__ == "__main__":
    for number in range(120):
        check(number)
