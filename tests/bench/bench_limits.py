"""The heavy limits of the manual: each is met, and refused past it, under a cap on memory"""
import sys

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "faults"))
import limits  # noqa: E402

MOST_SECONDS = 120


def main():
    for limit in limits.HEAVY:
        wrong, seconds = limits.try_limit(limit, MOST_SECONDS)
        harness.target(f"wrong outcomes at and past {limit.most:,} {limit.what}", len(wrong), 0,
                       "\n".join([f"{seconds:.1f} s, within {limit.memory_mib} MiB", *wrong]))
