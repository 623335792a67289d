"""Scores a predictor, which is any command that adds the column predicted_us to a CSV as `origami predict -` does."""

import csv
import gzip
import io
import lzma
import math
import random
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO

Row = dict[str, str]
Cells = tuple[str, ...]

KERNEL_COLUMNS = frozenset(
    "family mt_m mt_n mt_k mi_m mi_n mi_k waves stages split_k wgm lds_bytes cache_hints_a cache_hints_b waves_m "  # noqa: SIM905
    "waves_n waves_per_eu kpack block_m block_n block_k group_m kv_splits packed_heads".split()
)
PROBLEM_COLUMNS = frozenset(
    "arch gpu cus m n k batch trans_a trans_b a_type b_type d_type mi_type mx_block lda ldb ldd beta bias cache "  # noqa: SIM905
    "tokens experts top_k hidden intermediate stage scale_block group_sizes q_heads kv_heads q_length kv_length "
    "head_dim v_head_dim causal window type".split()
)
TILE_COLUMNS = frozenset(("mt_m", "mt_n", "block_m", "block_n"))


def read_rows(path: Path) -> list[Row]:
    openers: dict[str, Callable[[Path, str], IO[str]]] = {".xz": lzma.open, ".gz": gzip.open}  # type: ignore[dict-item]
    with openers.get(path.suffix, open)(path, "rt") as file:
        return list(csv.DictReader(file))


def format_csv(rows: Sequence[Row], columns: Iterable[str] | None = None) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns or rows[0]), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def get_columns(row: Row, names: frozenset[str]) -> Cells:
    return tuple(column for column in row if column in names)


def get_cells(row: Row, columns: Iterable[str]) -> Cells:
    return tuple([str(row[column]) for column in columns])


def group_rows(rows: Iterable[Row], columns: Cells) -> dict[Cells, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[get_cells(row, columns)].append(row)
    return groups


def group_by_problem(rows: Sequence[Row]) -> list[list[Row]]:
    return list(group_rows(rows, get_columns(rows[0], PROBLEM_COLUMNS)).values())


def predict_times(command: Sequence[str], columns: Cells, lines: Sequence[str]) -> list[float]:
    """One time for each CSV line; infinite for a rejected kernel."""
    text = "\n".join([",".join(columns), *lines, ""])
    output = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [float(line.rpartition(",")[2] or math.inf) for line in output.splitlines()[1:]]


def predict_rows(command: Sequence[str], rows: Sequence[Row], hidden: Cells = ()) -> list[Row]:
    """The rows with predicted_us, shuffled so that their order breaks no tie. The command receives no time."""
    shuffled = random.Random(0).sample(list(rows), len(rows))
    columns = get_columns(rows[0], (PROBLEM_COLUMNS | KERNEL_COLUMNS).difference(hidden))
    times = predict_times(command, columns, [",".join(get_cells(row, columns)) for row in shuffled])
    return [row | {"predicted_us": str(time)} for row, time in zip(shuffled, times, strict=True)]


def get_predicted_us(row: Row) -> float:
    return float(row["predicted_us"])


def get_time_us(row: Row) -> float:
    return float(row["time_us"])


def compute_efficiency(rows: Sequence[Row], pick_count: int = 1) -> float:
    """Of one problem: the best time, over the best time of the kernels that are predicted fastest."""
    return min(map(get_time_us, rows)) / min(map(get_time_us, sorted(rows, key=get_predicted_us)[:pick_count]))


def get_fast_rows(problems: Iterable[Sequence[Row]]) -> list[Row]:
    """The kernels within twice their problem's best time."""
    limits = [(rows, 2 * min(map(get_time_us, rows))) for rows in problems]
    return [row for rows, limit_us in limits for row in rows if get_time_us(row) <= limit_us]


def compute_error(pairs: Iterable[tuple[float, float]]) -> float:
    """The median relative error of (predicted, measured) pairs. A rejected kernel counts as 100%."""
    return statistics.median(
        abs(predicted / measured - 1) if math.isfinite(predicted) else 1 for predicted, measured in pairs
    )


def score_sweep(rows: Sequence[Row]) -> dict[str, float]:
    problems = group_by_problem(rows)
    efficiencies = sorted(map(compute_efficiency, problems))
    return {
        "problems": len(problems),
        "eff@1": statistics.mean(efficiencies),
        "eff@4": statistics.mean(compute_efficiency(problem, 4) for problem in problems),
        "p10": efficiencies[len(efficiencies) // 10],
        "error": compute_error((get_predicted_us(row), get_time_us(row)) for row in get_fast_rows(problems)),
    }


def score_winners(command: Sequence[str], winners: Sequence[Row]) -> dict[str, float]:
    """The candidates of each problem are the kernels that won some problem of its pool."""
    problem_columns, kernel_columns, tile_columns = (
        get_columns(winners[0], names) for names in (PROBLEM_COLUMNS, KERNEL_COLUMNS, TILE_COLUMNS)
    )
    pools = {}
    for (name,), rows in group_rows(winners, ("pool",)).items():
        kernels = sorted(
            {",".join(get_cells(row, kernel_columns)): get_cells(row, tile_columns) for row in rows}.items()
        )
        pools[name] = dict(random.Random(0).sample(kernels, len(kernels)))
    problems = [",".join(get_cells(row, problem_columns)) for row in winners]
    lines = [
        f"{problem},{kernel}" for problem, row in zip(problems, winners, strict=True) for kernel in pools[row["pool"]]
    ]
    times = iter(predict_times(command, problem_columns + kernel_columns, lines))

    ranks, pairs = [], []
    for row in winners:
        pool = pools[row["pool"]]
        predicted = {kernel: next(times) for kernel in pool}
        tiles = list(dict.fromkeys(pool[kernel] for kernel in sorted(pool, key=predicted.__getitem__)))
        ranks.append(tiles.index(get_cells(row, tile_columns)))
        if row.get("time_us"):
            pairs.append((predicted[",".join(get_cells(row, kernel_columns))], get_time_us(row)))
    hits = {f"hit@{count}": statistics.mean(rank < count for rank in ranks) for count in (1, 3)}
    return {"problems": len(winners), **hits, **({"error": compute_error(pairs)} if pairs else {})}
