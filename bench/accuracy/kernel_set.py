#!/usr/bin/env python3
"""Scores the few kernels that `origami kernels` ships, against all that were timed, with the `origami` on the path.

The kernels are chosen from the problems of WORKLOAD, whose times are not read. For each problem of TIMED the model
picks one of them, with a split that was timed; efficiency is the best measured time of all kernels over the measured
time of that pick. Beside it stand the efficiency of the best of the few, and that of the model's pick among all.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

from scores import (
    KERNEL_COLUMNS,
    PROBLEM_COLUMNS,
    Cells,
    Row,
    compute_efficiency,
    format_csv,
    get_cells,
    get_columns,
    get_predicted_us,
    get_time_us,
    group_by_problem,
    group_rows,
    predict_rows,
    read_rows,
)

TYPE_AND_LAYOUT = ("trans_a", "trans_b", "a_type", "d_type")
KERNEL_NAME = ("family", "mt_m", "mt_n", "mt_k", "waves", "stages", "split_k", "wgm")


def choose_kernels(options: list[str], rows: list[Row]) -> set[Cells]:
    with tempfile.TemporaryDirectory() as directory:
        workload, tiles = Path(directory, "workload.csv"), Path(directory, "tiles.csv")
        for path, names in ((workload, PROBLEM_COLUMNS), (tiles, KERNEL_COLUMNS)):
            columns = get_columns(rows[0], names)
            path.write_text(format_csv([group[0] for group in group_rows(rows, columns).values()], columns))
        command = ["origami", "kernels", *options, "--json", f"--tiles={tiles}", str(workload)]
        (result,) = json.loads(subprocess.check_output(command)).values()
    return {get_cells(kernel, KERNEL_NAME) for kernel in result["kernels"]}


def compute_efficiencies(rows: list[Row], shipped: set[Cells]) -> tuple[float, float, float]:
    """Of one problem. If none of the few was timed on it, they score 0."""
    selected = [row for row in rows if get_cells(row, KERNEL_NAME) in shipped]
    best_us = min(map(get_time_us, rows))
    picked_us = get_time_us(min(selected, key=get_predicted_us)) if selected else math.inf
    return best_us / picked_us, best_us / min(map(get_time_us, selected), default=math.inf), compute_efficiency(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", type=Path, help="a measurement file")
    parser.add_argument("timed", type=Path, help="a measurement file of other problems")
    parser.add_argument("--gpu", required=True)
    parser.add_argument("--count", type=int, default=8)
    parser.add_argument("--split-at-launch", action="store_true", help="as in `origami kernels`")
    parser.add_argument("--profile")
    arguments = parser.parse_args()
    options = [f"--gpu={arguments.gpu}", *([f"--profile={arguments.profile}"] if arguments.profile else [])]
    choice = [*options, f"--count={arguments.count}", *(["--split-at-launch"] if arguments.split_at_launch else [])]

    workloads = group_rows(read_rows(arguments.workload), TYPE_AND_LAYOUT)
    timed_rows = predict_rows(["origami", "predict", *options, "-"], read_rows(arguments.timed))
    scores = {}
    for kind, rows in sorted(group_rows(timed_rows, TYPE_AND_LAYOUT).items()):
        if kind not in workloads:
            parser.error(f"{arguments.workload} has no problem of the kind {' '.join(kind)}")
        shipped = choose_kernels(choice, workloads[kind])
        scores[" ".join(kind)] = [compute_efficiencies(timed, shipped) for timed in group_by_problem(rows)]
    scores["all"] = [score for group in scores.values() for score in group]

    print(f"{'':20}{'problems':>9}{'pick of few':>13}{'best of few':>13}{'pick of all':>13}")
    for name, group in scores.items():
        means = "".join(f"{statistics.mean(column):13.3f}" for column in zip(*group, strict=True))
        print(f"{name:20}{len(group):9}{means}")


if __name__ == "__main__":
    main()
