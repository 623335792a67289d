"""Reads a text file line by line. Each line is recognized on its own, so one file may mix formats."""

import re
from collections.abc import Iterable

from .blas_logs import parse_bench_entry, parse_profile_entry
from .gemm import Gemm, Workload
from .tables import Table
from .tunableop import parse_tunableop_entry

# Text before the marker, such as a rank prefix or a progress bar, is ignored.
_ENTRY_MARKER = re.compile(
    r"""blas(?:lt)?-bench\s+-|function: +["']?(?:matmul|rocblas_\w+)["']? *,"""
    r"|ScaledGemmTunableOp_|Gemm(?:AndBias|StridedBatched)?TunableOp_"
)


def read_text_log(lines: Iterable[str], file_name: str, default_type: str | None) -> Workload:
    """`lines` keep their terminators. `default_type` applies to an AITER file without a type column."""
    workload = Workload()
    calls = workload.calls
    table: Table | None = None
    line_number = 1
    for line in lines:
        try:
            marker = _ENTRY_MARKER.search(line)
            gemms, call_count = _parse_entry(line[marker.start() :]) if marker else ((), 0)
            if table and not gemms:
                gemms, call_count = table.parse_row(line)
            for gemm in gemms:
                calls[gemm] += call_count
            if not gemms:
                if header := Table.parse_header(line, file_name, default_type):
                    table = header
                elif line[-1] != "\r" and not line.isspace():
                    workload.skipped_count += 1
        except ValueError as error:
            workload.add_error(line_number, error)
        line_number += line[-1] == "\n"  # The carriage returns of a progress bar do not count, as in `grep -n`.
    return workload


def _parse_entry(text: str) -> tuple[tuple[Gemm, ...], int]:
    if text.startswith("blas"):
        return parse_bench_entry(text)
    return parse_profile_entry(text) if text.startswith("function") else parse_tunableop_entry(text)
