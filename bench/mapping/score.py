"""Scores Origami's workgroup mapping, and every fixed one, on a sweep that times each kernel under several.

The efficiency of a choice is the kernel's best time over its time with that choice, and the table gives the mean.
"""

import argparse
import csv
import io
import json
import math
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

Row = dict[str, str]
PROBLEM_OPTIONS = {"m": "-m", "n": "-n", "k": "-k", "batch": "--batch", "trans_a": "--trans-a", "trans_b": "--trans-b"}
TYPE_OPTIONS = {"a_type": "--type", "b_type": "--b-type", "d_type": "--out-type"}
KERNEL_OPTIONS = {"family": "--family", "waves": "--waves", "stages": "--stages", "lds_bytes": "--lds-bytes"}


def run_command(*arguments: str) -> str:
    return subprocess.run(["origami", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def get_planned_row(rows: list[Row], model: list[str]) -> Row:
    """The timed mapping that is nearest, by ratio, to the plan's."""
    kernel = rows[0]
    options = PROBLEM_OPTIONS | TYPE_OPTIONS | KERNEL_OPTIONS
    arguments = [argument for column, option in options.items() for argument in (option, kernel[column])]
    tile = "{mt_m}x{mt_n}x{mt_k}".format_map(kernel)
    wgm = json.loads(run_command("select", "--json", *model, *arguments, "--tile", tile))["launch"]["wgm"]
    return min(rows, key=lambda row: abs(math.log(int(row["wgm"]) / wgm)))


def compute_efficiencies(rows: list[Row], model: list[str]) -> dict[str, float]:
    """Of each way to choose, for one kernel on one problem."""
    best_us = min(float(row["time_us"]) for row in rows)
    min_predicted_us = min(float(row["predicted_us"]) for row in rows)
    choices = {
        "planned": [get_planned_row(rows, model)],
        "predicted fastest": [row for row in rows if float(row["predicted_us"]) == min_predicted_us],
        **{f"always {row['wgm']}": [row] for row in rows},
    }
    return {name: statistics.mean(best_us / float(row["time_us"]) for row in tied) for name, tied in choices.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", type=Path)
    parser.add_argument("--gpu", required=True)
    parser.add_argument("--profile")
    parser.add_argument("--half", choices=("odd", "even"), help="score every other problem, counting from 1")
    arguments = parser.parse_args()
    model = ["--gpu", arguments.gpu, *(["--profile", arguments.profile] if arguments.profile else [])]

    problems: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(io.StringIO(run_command("predict", *model, str(arguments.sweep)))):
        problem = tuple(row[column] for column in PROBLEM_OPTIONS | TYPE_OPTIONS)
        problems[problem][tuple(row[column] for column in ("mt_m", "mt_n", "mt_k", *KERNEL_OPTIONS))].append(row)
    scored = list(problems.values())[int(arguments.half == "even") :: 2 if arguments.half else 1]
    scores = [compute_efficiencies(rows, model) for kernels in scored for rows in kernels.values()]

    print(f"{len(scored)} problems, {len(scores)} kernels\n{'':18} mean    worst")
    for name in scores[0]:
        values = [score[name] for score in scores if name in score]
        print(f"{name:18} {statistics.mean(values):.4f}  {min(values):.3f}")


if __name__ == "__main__":
    main()
