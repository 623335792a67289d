"""The record that every reader produces, and the parsers of its fields."""

import functools
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import origami

MAX_DIMENSION = 1 << 40
MAX_REPORTED_ERRORS = 20


class Gemm(NamedTuple):
    """D[m, n] = op(A)[m, k] op(B)[k, n], column-major as in BLAS."""

    m: int
    n: int
    k: int
    batch: int
    trans_a: str
    trans_b: str
    a_type: str
    b_type: str
    d_type: str


@dataclass
class Workload:
    """The result of reading one file. Its size depends only on the number of distinct GEMMs."""

    calls: Counter[Gemm] = field(default_factory=Counter)
    skipped_count: int = 0
    error_count: int = 0
    errors: list[str] = field(default_factory=list)

    def add_error(self, line_number: int, error: Exception) -> None:
        self.error_count += 1
        if len(self.errors) < MAX_REPORTED_ERRORS:
            self.errors.append(f"line {line_number}: {error}")


@functools.lru_cache(maxsize=4096)
def parse_count(name: str, text: str) -> int:
    """Accepts 0, since BLAS does. A spreadsheet's `64.0` is 64."""
    digits = text.removesuffix(".0")
    if not (digits.isascii() and digits.isdigit()):
        raise ValueError(f"{name} is {text[:40]!r}, expected a non-negative integer")
    if len(digits) > 20 or int(digits) > MAX_DIMENSION:
        raise ValueError(f"{name} {text[:40]} exceeds the limit {MAX_DIMENSION}")
    return int(digits)


def parse_transpose(name: str, text: str) -> str:
    if text.upper() not in ("N", "T", "C"):
        raise ValueError(f"{name} is {text[:40]!r}, expected N, T or C")
    return "N" if text.upper() == "N" else "T"


@functools.lru_cache(maxsize=256)
def parse_type(name: str, text: str) -> str:
    """Returns the library's short name, such as bf16, for any alias of a data type."""
    try:
        data_type = origami.string_to_datatype(text)
    except ValueError:
        raise ValueError(f"{name} is {text[:40]!r}, which is not a known data type") from None
    return data_type.short_name
