#!/usr/bin/env python3
"""Prints the tables of docs/accuracy.md and draws its plots, with the `origami` on the path.

The sets in MEASUREMENTS/validate are scored with the shipped profile. Our Hopper sweeps are only in MEASUREMENTS/fit:
a third of their problems is scored with a profile that is fitted from scratch without it.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import zlib
from pathlib import Path

import plots
from scores import (
    Row,
    compute_error,
    format_csv,
    get_predicted_us,
    get_time_us,
    predict_rows,
    read_rows,
    score_sweep,
    score_winners,
)

Table = dict[str, dict[str, float]]

H100_SWEEP = Path(__file__).with_name("h100-triton.sweep.csv.xz")
# Problems with equal values in these columns are held out together.
WEIGHT_COLUMNS = ("m", "k", "experts", "hidden", "intermediate", "q_heads", "kv_heads", "kv_length")
PUBLISHED_TFLOPS = {
    ("mi300x", "bf16"): 708,
    ("mi325x", "bf16"): 843,
    ("mi355x", "bf16"): 1565,
    ("mi355x", "f8"): 3130,
    ("rx9070xt", "f16"): 123,
}


def get_name(path: Path) -> str:
    return path.name.partition(".")[0]


def is_held_out(row: Row) -> bool:
    return zlib.crc32("x".join(row.get(column, "") for column in WEIGHT_COLUMNS).encode()) % 3 == 0


def predict_held_out(fit_directory: Path) -> dict[str, list[Row]]:
    held_out = {}
    with tempfile.TemporaryDirectory() as directory:
        for path in sorted(fit_directory.glob("h[12]00-*")):
            rows = read_rows(path)
            if ".sweep" in path.suffixes:
                held_out[get_name(path)] = [row for row in rows if is_held_out(row)]
                rows = [row for row in rows if not is_held_out(row)]
            Path(directory, path.name.removesuffix(".gz")).write_text(format_csv(rows))
        profile = f"{directory}/profile.json"
        calibrate = ["origami", "calibrate", "--from-scratch", directory, "-o", profile]
        subprocess.run(calibrate, stdout=subprocess.DEVNULL, check=True)
        command = ["origami", "predict", "--profile", profile, "-"]
        predictions = {name: predict_rows(command, rows) for name, rows in held_out.items()}
        predictions["h200-moe, routing unknown"] = predict_rows(command, held_out["h200-moe"], ("group_sizes",))
    varied, attention = predictions["h200-varied"], predictions["h200-attention"]
    predictions["h200-varied, unaligned"] = [row for row in varied if any(int(row[name]) % 16 for name in "mk")]
    predictions["h200-attention, prefill"] = [row for row in attention if int(row["q_length"]) > 16]
    predictions["h200-attention, decode"] = [row for row in attention if int(row["q_length"]) <= 16]
    return dict(sorted(predictions.items()))


def score_vendor_times(path: Path, options: list[str]) -> dict[str, float]:
    """The time of the library's best kernel, against that of the best Tensile candidate."""
    rows = read_rows(path)
    columns = ("m", "n", "k", "batch", "trans_a", "trans_b", "a_type", "b_type", "d_type")
    command = ["origami", "select", *options, "--gpu", get_name(path).partition("-")[0], "--family", "tensile", "-"]
    output = subprocess.check_output(command, input=format_csv(rows, columns), text=True)
    selected = csv.DictReader(output.splitlines())
    pairs = zip(map(get_predicted_us, selected), map(get_time_us, rows), strict=True)
    return {"problems": len(rows), "error": compute_error(pairs)}


def compare_published_rates(options: list[str]) -> Table:
    table = {}
    for (gpu, data_type), published in PUBLISHED_TFLOPS.items():
        problem = [f"--gpu={gpu}", f"--type={data_type}", "-m", "8192", "-n", "8192", "-k", "8192"]
        result = json.loads(
            subprocess.check_output(["origami", "select", *options, *problem, "--family=tensile", "--json"])
        )
        predicted = 2 * 8192**3 / result["predicted_us"] / 1e6
        table[f"{gpu}, {data_type}"] = {
            "predicted": predicted,
            "published": published,
            "error": predicted / published - 1,
        }
    return table


def print_table(table: Table) -> None:
    formats = {"problems": ",.0f", "predicted": ",.0f", "published": ",.0f", "error": ".1%"}
    columns = list(dict.fromkeys(column for scores in table.values() for column in scores))
    print(f"\n| Set | {' | '.join(columns)} |\n|{' --- |' * (1 + len(columns))}")
    for name, scores in table.items():
        cells = (format(scores[column], formats.get(column, ".3f")) if column in scores else "" for column in columns)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def print_winner_tables(paths: list[Path], command: list[str]) -> None:
    tables: dict[str, Table] = {"hipblaslt": {}, "-timed": {}, "triton": {}, "moe-vllm": {}, "moe": {}, "": {}}
    for path in paths:
        table = next(table for part, table in tables.items() if part in get_name(path))
        table[get_name(path)] = score_winners(command, read_rows(path))
    for table in filter(None, tables.values()):
        print_table(table | {"Mean": {"hit@1": statistics.mean(scores["hit@1"] for scores in table.values())}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measurements", type=Path)
    parser.add_argument("--profile", help="score the validation sets with this profile")
    parser.add_argument("--plots", type=Path, help="a directory for the two plots")
    arguments = parser.parse_args()
    options = ["--profile", arguments.profile] if arguments.profile else []
    command = ["origami", "predict", *options, "-"]
    validate = arguments.measurements / "validate"

    print_table(compare_published_rates(options))
    print_table({get_name(path): score_vendor_times(path, options) for path in validate.glob("*.vendor.csv*")})
    print_winner_tables(sorted(validate.glob("*.winners.csv*")), command)
    sweeps = {get_name(path): predict_rows(command, read_rows(path)) for path in sorted(validate.glob("*.sweep.csv*"))}
    sweeps["h100-triton"] = predict_rows([*command, "--gpu", "h100"], read_rows(H100_SWEEP))
    print_table({name: score_sweep(rows) for name, rows in sweeps.items()})
    held_out = predict_held_out(arguments.measurements / "fit")
    print_table({name: score_sweep(rows) for name, rows in held_out.items()})
    if arguments.plots:
        plots.plot_accuracy(held_out["h200-varied"], arguments.plots)


if __name__ == "__main__":
    main()
