"""The two plots of docs/accuracy.md."""

import random
from pathlib import Path

import matplotlib.pyplot as plt
from scores import Row, compute_efficiency, get_fast_rows, get_predicted_us, get_time_us, group_by_problem

SIZE_INCHES = (4.4, 4.0)


def plot_times(rows: list[Row], path: Path) -> None:
    sampled = random.Random(0).sample(get_fast_rows(group_by_problem(rows)), 5000)
    figure, axes = plt.subplots(figsize=SIZE_INCHES, layout="constrained")
    axes.loglog(
        [get_time_us(row) for row in sampled], [get_predicted_us(row) for row in sampled], ".", markersize=2, alpha=0.4
    )
    axes.axline((1, 1), (10, 10), color="black", linewidth=0.5)
    axes.set(xlabel="measured (us)", ylabel="predicted (us)", title="H200: kernels within 2x of the best")
    figure.savefig(path)


def plot_regret(rows: list[Row], path: Path) -> None:
    problems = group_by_problem(rows)
    figure, axes = plt.subplots(figsize=SIZE_INCHES, layout="constrained")
    for pick_count, label in ((1, "first choice"), (2, "best of 2"), (4, "best of 4")):
        axes.ecdf([100 * (1 - compute_efficiency(problem, pick_count)) for problem in problems], label=label)
    axes.set(xlabel="speed lost against the best kernel (%)", ylabel="share of problems", xlim=(0, 25))
    axes.set(title="H200: what a pick loses")
    axes.legend(loc="lower right")
    axes.grid(linewidth=0.3)
    figure.savefig(path)


def plot_accuracy(rows: list[Row], output_directory: Path) -> None:
    plot_times(rows, output_directory / "h200-times.png")
    plot_regret(rows, output_directory / "h200-regret.png")
