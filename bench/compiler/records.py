"""What Triton's compiler reported for a set of GEMM kernels, as a CSV file compressed with xz."""

import csv
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from origami.measure.kernels.gemm import GemmKernel
from origami.measure.kernels.offline import ResourceUsage

FITTED_PATH = Path(__file__).with_name("fitted.csv.xz")
HELD_OUT_PATH = Path(__file__).with_name("held-out.csv.xz")


class Record(NamedTuple):
    target: str
    triton_version: str
    kernel: GemmKernel
    usage: ResourceUsage


def read_records(path: Path) -> list[Record]:
    with lzma.open(path, "rt", newline="") as file:
        return [
            Record(
                row["target"],
                row["triton_version"],
                GemmKernel._make([row["dtype"], *(int(row[name]) for name in GemmKernel._fields[1:])]),
                ResourceUsage._make(int(row[name]) for name in ResourceUsage._fields),
            )
            for row in csv.DictReader(file)
        ]


def write_records(path: Path, records: Iterable[Record]) -> None:
    """`path` must not exist."""
    with lzma.open(path, "xt", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["target", "triton_version", *GemmKernel._fields, *ResourceUsage._fields])
        for target, triton_version, (dtype, *numbers), usage in records:
            writer.writerow([target, triton_version, dtype, *map(int, numbers), *usage])
