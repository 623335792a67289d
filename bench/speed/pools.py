"""Builds lists of problems and kernels from a directory of measurements, and writes them as cases.hpp reads them."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Row = dict[str, str]
Record = tuple[str, ...]

LDS_CAPACITIES = {"mi300x": 64 << 10, "mi355x": 160 << 10}
GEMM_KERNEL_COLUMNS = ("mt_m", "mt_n", "mt_k", "mi_m", "mi_n", "mi_k", "wgm", "cache_hints_a", "cache_hints_b")
UNSENT_GEMM_COLUMNS = ("waves", "stages", "split_k", "lds_bytes")  # They distinguish kernels, but hipBLASLt omits them.
SWEEP_KERNEL_COUNT = 200
EXTENDED_KERNEL_COUNT = 1000
SWEEP_COLUMNS = {
    "moe": (
        ("tokens", "experts", "top_k", "hidden", "intermediate"),
        ("block_m", "block_n", "block_k", "waves", "stages", "group_m", "split_k"),
    ),
    "attention": (
        ("batch", "q_length", "kv_length", "causal"),
        ("block_m", "block_n", "waves", "stages", "kv_splits", "packed_heads"),
    ),
}


@dataclass
class Pool:
    operation: str
    name: str
    gpu: str
    data_type: str
    problems: list[Record]
    kernels: list[Record]
    is_extended: bool = False

    def write(self, directory: Path) -> None:
        header = (self.gpu, self.data_type, str(len(self.problems)), str(len(self.kernels)))
        path = directory / self.operation / f"{self.name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(" ".join(record) + "\n" for record in (header, *self.problems, *self.kernels)))


def read_rows(measurements: Path, stem: str) -> list[Row]:
    """The rows of every file of this data set, in fit/ and validate/."""
    paths = sorted(measurements.rglob(f"{stem}.csv*"))
    if not paths:
        raise SystemExit(f"{measurements} has no {stem}.csv or {stem}.csv.gz")
    rows: list[Row] = []
    for path in paths:
        with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as stream:
            rows += csv.DictReader(stream)
    return rows


def list_distinct(rows: Iterable[Row], columns: Sequence[str]) -> list[Record]:
    """In a seeded random order, so that neither library benefits from a sorted list."""
    records = sorted({tuple(row[column] or "0" for column in columns) for row in rows})
    random.Random(0).shuffle(records)
    return records


def build_gemm_pools(measurements: Path, gpu: str) -> list[Pool]:
    rows_by_pool = defaultdict(list)
    for row in read_rows(measurements, f"{gpu}-hipblaslt.winners"):
        rows_by_pool[row["pool"]].append(row)
    pools = []
    for name, rows in rows_by_pool.items():
        kernels = []
        for record in list_distinct(rows, GEMM_KERNEL_COLUMNS + UNSENT_GEMM_COLUMNS):
            # The files lack the occupancy that hipBLASLt sends; this is its limit by LDS.
            occupancy = max(1, min(8, LDS_CAPACITIES[gpu] // max(1, int(record[-1]))))
            kernels.append((*record[: len(GEMM_KERNEL_COLUMNS)], str(occupancy)))
        problems = list_distinct(rows, ("m", "n", "k", "batch"))
        pools.append(Pool("gemm", f"{gpu}-{name}", gpu, rows[0]["a_type"], problems, kernels))
    return pools


def extend_pool(pool: Pool) -> Pool:
    """The files list only kernels that won. A whole pool has more mappings and cache hints for each tile."""
    generator = random.Random(0)
    kernels = list(pool.kernels)
    mapping, hints, occupancy = (GEMM_KERNEL_COLUMNS.index("wgm"), GEMM_KERNEL_COLUMNS.index("cache_hints_a"), -1)
    while len(kernels) < EXTENDED_KERNEL_COUNT:
        base, with_mapping, with_hints = generator.choices(pool.kernels, k=3)
        kernels.append((*base[:mapping], with_mapping[mapping], *with_hints[hints:occupancy], base[occupancy]))
    generator.shuffle(kernels)
    return replace(pool, name=f"{pool.name}-extended", kernels=kernels, is_extended=True)


def build_pools(measurements: Path) -> list[Pool]:
    pools = []
    for gpu in LDS_CAPACITIES:
        gpu_pools = build_gemm_pools(measurements, gpu)
        pools += [*gpu_pools, extend_pool(max(gpu_pools, key=lambda pool: len(pool.kernels)))]
    for operation, (problem_columns, kernel_columns) in SWEEP_COLUMNS.items():
        rows = read_rows(measurements, f"h200-{operation}.sweep")
        problems = list_distinct(rows, problem_columns)
        # operation_cases.cpp gives every attention problem four query heads for each KV head.
        usable_rows = (row for row in rows if 4 % int(row.get("packed_heads") or 1) == 0)
        kernels = list_distinct(usable_rows, kernel_columns)[:SWEEP_KERNEL_COUNT]
        pools.append(Pool(operation, f"h200-{operation}", "h200", "bf16", problems, kernels))
    return pools
