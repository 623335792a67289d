"""Reads a CSV file of problems or measurements of any operation. The library parses the cells."""

import csv
import gzip
import io
import itertools
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import origami

_MAX_TITLE_LINES = 50
_DELIMITERS = ",;\t"
_MISSING_CELLS = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "none", "null"))


class CsvTable:
    """`path` may end in .gz, and "-" is standard input. Title lines and blank rows are skipped."""

    def __init__(self, path: Path, has_config: bool) -> None:
        self.path = path
        lines = _read_lines(path)
        self.line_number = 0
        failures = []
        for line in itertools.islice(lines, _MAX_TITLE_LINES):
            self.line_number += 1
            self._delimiter = max(_DELIMITERS, key=line.count)
            self._header = [name.strip() for name in next(self._split_lines([line]), [])]
            try:
                self._parser = origami.row_parser_t(
                    self._header, has_config=has_config, is_comma_decimal=self.has_semicolons()
                )
                break
            except ValueError as error:
                failures.append((len(self._header), f"{path}, line {self.line_number}: {error}"))
        else:
            raise ValueError(max(failures, key=lambda failure: failure[0])[1] if failures else f"{path} is empty")
        self._lines = lines
        self._unread_columns = [name for name in self._parser.unread_columns if name]

    def has_semicolons(self) -> bool:
        return self._delimiter == ";"

    def find_column(self, *names: str) -> int | None:
        """The index of the column with one of `names`, ignoring letter case and punctuation. It counts as read."""
        keys = set(map(_normalize_name, names))
        indices = [index for index, name in enumerate(self._header) if _normalize_name(name) in keys]
        if len(indices) > 1:
            raise ValueError(f"{self.path}: columns {indices[0] + 1} and {indices[1] + 1} both give {names[0]}")
        self._unread_columns = [name for name in self._unread_columns if _normalize_name(name) not in keys]
        return indices[0] if indices else None

    def read_rows(self) -> Iterator[tuple[Any, Any, list[str]]]:
        """Yields each row's problem, config and cells. Call it within locate_errors."""
        if self._unread_columns:
            print(f"{self.path}: these columns are not read: {', '.join(self._unread_columns)}", file=sys.stderr)
        width = len(self._header)
        for cells in self._read_cells():
            problem, config = self._parser.parse(cells if any(cells[width:]) else cells[:width])
            yield problem, config, cells
        if self._parser.unknown_family:
            print(f"{self.path}: the family {self._parser.unknown_family!r} is read as generic", file=sys.stderr)

    def find_row_with_tile(self) -> bool:
        """Consumes rows until one has a value in a column that a config requires; False if none has."""
        columns = self._parser.tile_columns
        with self.locate_errors():
            return any(get_cell(row, index) for row in self._read_cells() for index in columns if index < len(row))

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RuntimeError, csv.Error) as error:
            raise ValueError(f"{self.path}, line {self.line_number}: {error}") from None

    def _read_cells(self) -> Iterator[list[str]]:
        header_line_number = self.line_number
        reader = self._split_lines(self._lines)
        for raw_cells in reader:
            self.line_number = header_line_number + reader.line_num
            cells = [cell.strip() for cell in raw_cells]
            if any(cells) and cells != self._header:
                yield cells

    def _split_lines(self, lines: Any) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)


def get_cell(cells: list[str], column: int | None) -> str:
    """Empty if the column or the value is missing."""
    return "" if column is None or cells[column].lower() in _MISSING_CELLS else cells[column]


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _read_lines(path: Path) -> Iterator[str]:
    content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    if path.suffix.lower() == ".gz":
        try:
            content = gzip.decompress(content)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path}: {error}") from None
    if b"\0" in content:
        raise ValueError(f"{path}: this is UTF-16 or not text; save it as CSV in UTF-8")
    return io.StringIO(content.decode("utf-8-sig", "surrogateescape"), newline="")
