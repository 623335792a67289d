"""Replays origami.top_configs on the timings that tune_linear.py saved, against tuning every config. Needs no GPU."""

import argparse
import csv
import gzip
import math
import random
import statistics
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import origami

LINE = "{:<16} {:>7} {:>6} {:>9} {:>9}"
GROUP_M = 8
TRITON_TIMER_S = 0.125  # By default, the autotuner warms a config up for 25 ms and times it for 100 ms.


class Problem(NamedTuple):
    gpu: str
    m: int
    n: int
    k: int


class Timing(NamedTuple):
    """It serves as a triton.Config."""

    kwargs: dict[str, int]
    num_warps: int
    num_stages: int
    compile_s: float
    tune_us: float
    retime_us: float


def read_timings(path: Path) -> dict[Problem, list[Timing]]:
    timings = defaultdict(list)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        for row in csv.DictReader(file):
            tile = {name: int(row[name]) for name in ("block_m", "block_n", "block_k")}
            times = row["compile_s"], row["tune_us"], row["retime_us"] or row["tune_us"]
            timing = Timing({**tile, "group_m": GROUP_M}, int(row["warps"]), int(row["stages"]), *map(float, times))
            timings[Problem(row["gpu"], int(row["m"]), int(row["n"]), int(row["k"]))].append(timing)
    return timings


def prune_configs(problem: Problem, timings: list[Timing], count: int) -> list[Timing]:
    gpu, m, n, k = problem
    shapes = {"x": (m, k), "w": (n, k), "y": (m, n)}
    tensors = {
        name: SimpleNamespace(shape=shape, stride=lambda row=shape[1]: (row, 1), dtype="f16")
        for name, shape in shapes.items()
    }
    prune = origami.top_configs(count, hardware=origami.find_gpu(gpu))["early_config_prune"]
    return list(prune(timings, tensors, m=m, n=n, k=k, stride_xk=1, stride_wk=1))


def get_tuned_us(timings: list[Timing]) -> float:
    return min(timings, key=lambda timing: timing.tune_us).retime_us


def compute_tuning_s(lists: list[list[Timing]]) -> float:
    """Of these problems, one after another from an empty cache: each config is compiled once."""
    timed = [timing for timings in lists for timing in timings]
    compile_s = {(*each.kwargs.values(), each.num_warps, each.num_stages): each.compile_s for each in timed}
    return sum(compile_s.values()) + TRITON_TIMER_S * sum(math.isfinite(timing.tune_us) for timing in timed)


def print_row(name: str, kept: list[list[Timing]], full: list[list[Timing]]) -> None:
    speeds = [get_tuned_us(timings) / get_tuned_us(subset) for subset, timings in zip(kept, full, strict=True)]
    first_s = statistics.mean(compute_tuning_s([subset]) for subset in kept)
    speed = f"{statistics.geometric_mean(speeds):.1%}"
    print(LINE.format(name, speed, f"{min(speeds):.0%}", f"{first_s:.1f} s", f"{compute_tuning_s(kept):.0f} s"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", nargs="?", type=Path, default=Path(__file__).with_name("h200-linear.csv.gz"))
    timings = read_timings(parser.parse_args().timings)
    full = list(timings.values())
    print(LINE.format("configs tuned", "speed", "worst", "one size", f"{len(full)} sizes"))
    print_row(f"all {len(full[0])}", full, full)
    for count in (8, 4, 1):
        print_row(f"top_configs({count})", [prune_configs(*each, count) for each in timings.items()], full)
    rng = random.Random(0)
    print_row("8 at random", [rng.sample(each, 8) for each in full], full)


if __name__ == "__main__":
    main()
