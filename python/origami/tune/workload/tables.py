"""Parses CSV files with a header: AITER's tuned and untuned GEMM files, and the output of `origami-tune shapes`."""

import csv
import functools
import re
from collections.abc import Mapping

from .gemm import Gemm, parse_count, parse_transpose, parse_type

_HEADER_MARKER = re.compile(r'[Mm][" ]*(?:[,;\t\r\n]|$)')
_AITER_COLUMNS = ("m", "n", "k", "b", "dtype", "outdtype", "q_dtype_w", "gfx")
_NUMBER = re.compile(r"[-+]?\d[\d.,eE+]*")
# For a file without a type column. The first substring found in the file's name applies.
_FILE_NAME_TYPES = {"a4w4": "f4", "a8w8_blockscale": "f8", "a8w8": "i8", "bf16": "bf16"}


class Table:
    """Parses the rows that follow one header."""

    def __init__(self, header: list[str], delimiter: str, file_name: str, default_type: str | None) -> None:
        self._delimiter = delimiter
        self._is_workload = "trans_a" in header
        columns = (*Gemm._fields, "calls") if self._is_workload else _AITER_COLUMNS
        self._indices = {name: header.index(name) for name in columns if name in header}
        self._required_cell_count = max(self._indices.values()) + 1
        name_types = (data_type for part, data_type in _FILE_NAME_TYPES.items() if part in file_name.lower())
        self._default_type = default_type or next(name_types, None)
        self._convert_cells = functools.lru_cache(maxsize=1 << 16)(self._convert_cells_uncached)

    @classmethod
    def parse_header(cls, line: str, file_name: str, default_type: str | None) -> "Table | None":
        """Returns None unless `line` names the columns M, N and K."""
        if not _HEADER_MARKER.search(line):
            return None
        delimiter = next((character for character in ",;" if character in line), "\t")
        header = [cell.strip().lower() for cell in _split_cells(line, delimiter)]
        return cls(header, delimiter, file_name, default_type) if {"m", "n", "k"} <= set(header) else None

    def parse_row(self, line: str) -> tuple[tuple[Gemm, ...], int]:
        """A line is a row if it has several cells and a number under M, N or K. Any other line gives no GEMM."""
        cells = _split_cells(line, self._delimiter)
        if len(cells) < 2:
            return (), 1
        cells += [""] * (self._required_cell_count - len(cells))
        return self._convert_cells(tuple([cells[index] for index in self._indices.values()]))

    def _convert_cells_uncached(self, cells: tuple[str, ...]) -> tuple[tuple[Gemm, ...], int]:
        row = dict(zip(self._indices, map(str.strip, cells), strict=True))
        if not any(_NUMBER.fullmatch(row[name]) for name in "mnk"):
            return (), 1
        if self._is_workload:
            return (_convert_workload_row(row),), parse_count("calls", row.get("calls", "1"))
        return (self._convert_aiter_row(row),), 1

    def _convert_aiter_row(self, row: Mapping[str, str]) -> Gemm:
        tokens, features, k, batch = (parse_count(name.upper(), row.get(name, "1")) for name in "mnkb")
        if type_column := next((name for name in ("q_dtype_w", "dtype") if name in row), None):
            input_type = parse_type(type_column, row[type_column])
        elif self._default_type is None:
            raise ValueError("neither a dtype column nor the file name gives the data type; pass --type")
        else:
            input_type = "f8_fnuz" if self._default_type == "f8" and row.get("gfx") == "gfx942" else self._default_type
        if "outdtype" in row:
            output_type = parse_type("outdtype", row["outdtype"])
        else:
            output_type = input_type if input_type in ("f16", "f32") else "bf16"
        return Gemm(features, tokens, k, batch, "T", "N", input_type, input_type, output_type)


def _convert_workload_row(row: Mapping[str, str]) -> Gemm:
    m, n, k, batch = (parse_count(name, row.get(name, "1")) for name in Gemm._fields[:4])
    trans_a, trans_b = (parse_transpose(name, row.get(name, "")) for name in Gemm._fields[4:6])
    a_type, b_type, d_type = (parse_type(name, row.get(name, "")) for name in Gemm._fields[6:])
    return Gemm(m, n, k, batch, trans_a, trans_b, a_type, b_type, d_type)


def _split_cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(str(error)) from None
