"""Reads measurement files into the rows that origami.sample_set_t takes."""

import functools
import math
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import origami

from .csv_table import CsvTable, get_cell

_THOUSANDS_PATTERN = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Measurement(NamedTuple):
    gpu: origami.hardware_t
    problem: Any
    config: Any
    time_us: float
    """0 if it was not timed."""
    pool: int


def has_extension(path: Path, extension: str) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(extension)


def list_measurement_files(paths: Sequence[Path]) -> Iterator[Path]:
    """A directory stands for the CSV files in it that have tiles."""
    for path in paths:
        files = list(_list_files_with_tiles(path)) if path.is_dir() else [path]
        if not files:
            raise ValueError(f"{path} contains no .csv or .csv.gz file with tiles")
        yield from files


def _list_files_with_tiles(directory: Path) -> Iterator[Path]:
    for file in sorted(file for file in directory.iterdir() if has_extension(file, ".csv")):
        if CsvTable(file, has_config=False).find_row_with_tile():
            yield file
        else:
            print(f"{file}: skipped, because no row has a tile", file=sys.stderr)


def read_measurements(path: Path, gpu: origami.hardware_t | None) -> list[Measurement]:
    """`gpu` replaces the GPU of every row."""
    table = CsvTable(path, has_config=True)
    gpu_column, arch_column = table.find_column("gpu", "device_name"), table.find_column("arch", "gfx")
    cus_column = table.find_column("cus", "cu_num", "cu_count")
    time_column, pool_column = table.find_column("time_us"), table.find_column("pool")
    if gpu is None and gpu_column is None and arch_column is None:
        raise ValueError(f"{path}: the header has no column gpu or arch; add one, or name the GPU with --gpu")

    measurements = []
    pools: dict[str, int] = {}
    time_cells: dict[str, int] = {}
    with table.locate_errors():
        for problem, config, cells in table.read_rows():
            gpu_name = get_cell(cells, gpu_column) or get_cell(cells, arch_column)
            row_gpu = gpu or _find_row_gpu(gpu_name, get_cell(cells, cus_column))
            time_cell = get_cell(cells, time_column)
            time_us = _parse_time_us(time_cell, table.has_semicolons())
            if time_cell and table.has_semicolons():
                time_cells.setdefault(time_cell, table.line_number)
            pool = pools.setdefault(get_cell(cells, pool_column), len(pools))
            measurements.append(Measurement(row_gpu, problem, config, time_us, pool))
    _check_separators(path, time_cells)
    return measurements


@functools.cache
def _find_row_gpu(name: str, cus: str) -> origami.hardware_t:
    if not name:
        raise ValueError("the row names no GPU")
    match = re.fullmatch(r"([1-9]\d{0,5})(?:[.,]0{1,2})?", cus)
    if cus and not match:
        raise ValueError(f"cus is {cus!r}, but must be a positive integer")
    return origami.find_gpu(name, int(match[1]) if match else 0)


def _parse_time_us(cell: str, is_comma_decimal: bool) -> float:
    if not cell:
        return 0
    try:
        time_us = float(cell.replace(",", ".") if is_comma_decimal else cell)
    except ValueError:
        time_us = math.nan
    if not 0 < time_us < math.inf:
        raise ValueError(f"time_us is {cell!r}, but must be a positive number such as 1234.5")
    return time_us


def _check_separators(path: Path, line_numbers: dict[str, int]) -> None:
    """With semicolons, "1.234" may be 1234, unless the other times show that the point is decimal."""
    with_point = [cell for cell in line_numbers if "." in cell]
    if 0 < len(with_point) < len(line_numbers) and all(map(_THOUSANDS_PATTERN.fullmatch, with_point)):
        raise ValueError(
            f"{path}, line {line_numbers[with_point[0]]}: time_us {with_point[0]!r} is ambiguous in a file with "
            "semicolons; save it without thousands separators"
        )
