"""Scores Origami's selection on timings of FlexAttention that time_configs.py saved. Needs no GPU.

Efficiency is the best time of a problem, the default config's included, over the time of the selected config.
"""

import argparse
import csv
import lzma
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import origami

PROBLEM_COLUMNS = "batch", "q_heads", "kv_heads", "q_length", "kv_length", "head_dim", "v_head_dim", "window"
CONFIG_COLUMNS = "block_m", "block_n", "waves", "stages", "kv_splits", "packed_heads"
MAX_DECODE_LENGTH = 16

Row = dict[str, str]


class Result(NamedTuple):
    is_decode: bool
    best_us: float
    default_us: float
    selected_us: float


def read_problems(path: Path) -> list[list[Row]]:
    """Returns the rows of each problem that has a timing of the default config and of another."""
    problems = defaultdict(list)
    with lzma.open(path, "rt", newline="") if path.suffix == ".xz" else path.open(newline="") as file:
        for row in csv.DictReader(file):
            problems[tuple(row[column] for column in ("gpu", "type", "causal", *PROBLEM_COLUMNS))].append(row)
    return [rows for rows in problems.values() if len({bool(row["block_m"]) for row in rows}) == 2]


def parse_integers(row: Row, columns: Sequence[str]) -> dict[str, Any]:
    return {column: int(row[column]) for column in columns}


def score_problem(rows: Sequence[Row]) -> Result:
    first = rows[0]
    problem = origami.attention_problem_t(
        **parse_integers(first, PROBLEM_COLUMNS), type=first["type"], causal=first["causal"] == "1"
    )
    configs = [
        origami.attention_config_t(**parse_integers(row, CONFIG_COLUMNS), index=index)
        for index, row in enumerate(rows)
        if row["block_m"]
    ]
    selected = origami.select_config(problem, origami.find_gpu(first["gpu"]), configs).config
    return Result(
        is_decode=problem.q_length <= MAX_DECODE_LENGTH,
        best_us=min(float(row["time_us"]) for row in rows),
        default_us=next(float(row["time_us"]) for row in rows if not row["block_m"]),
        selected_us=float(rows[selected.index]["time_us"]),
    )


def print_scores(name: str, results: Sequence[Result]) -> None:
    if not results:
        return
    selected = statistics.mean(result.best_us / result.selected_us for result in results)
    default = statistics.mean(result.best_us / result.default_us for result in results)
    speedup = statistics.geometric_mean(result.default_us / result.selected_us for result in results)
    print(f"{name:8} {len(results):8} {selected:10.3f} {default:10.3f} {speedup:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", type=Path, nargs="?", default=Path(__file__).with_name("h200.csv.xz"))
    results = [score_problem(rows) for rows in read_problems(parser.parse_args().timings)]
    print(f"{'':8} {'problems':>8} {'selected':>10} {'default':>10} {'speedup':>8}")
    print_scores("prefill", [result for result in results if not result.is_decode])
    print_scores("decode", [result for result in results if result.is_decode])
    print_scores("all", results)


if __name__ == "__main__":
    main()
