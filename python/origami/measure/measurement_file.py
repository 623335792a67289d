"""The CSV file that a sweep appends to."""

import csv
import io
from pathlib import Path
from typing import Any

import origami
from origami.tune.files import write_atomically

_GPU_COLUMNS = ("arch", "cus")
_POOL = "tiles"


class MeasurementFile:
    """Writes each row as soon as it is known. The rows of an earlier run stay."""

    def __init__(self, path: Path, gpu_name: str, cus: int, problem: Any) -> None:
        """`problem` is any problem of the operation, which determines the columns."""
        config = (
            origami.attention_config_t() if isinstance(problem, origami.attention_problem_t) else origami.config_t()
        )
        self.path = path
        self.added_row_count = 0
        self._gpu_cells = dict(zip(_GPU_COLUMNS, (gpu_name, str(cus)), strict=True))
        self._header = [*_GPU_COLUMNS, *origami.format_row(problem, config), "pool", "time_us"]
        self._problem_keys: set[tuple[str, ...]] = set()
        self._row_keys: set[tuple[str, ...]] = set()

        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is not a regular file")
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape") if path.exists() else ""
        rows = self._read_rows(text) if text.strip() else []
        # An older file gains the columns that it lacks. An unwritable path fails here, before any GPU time is spent.
        write_atomically(path, self._format_rows([dict(zip(self._header, self._header, strict=True)), *rows]))

    def has_problem(self, problem: Any) -> bool:
        return _make_key(problem) in self._problem_keys

    def has_row(self, problem: Any, config: Any) -> bool:
        return _make_key(problem, config) in self._row_keys

    def add_row(self, problem: Any, config: Any, time_us: float) -> None:
        row = self._gpu_cells | origami.format_row(problem, config) | {"pool": _POOL, "time_us": f"{time_us:.2f}"}
        with self.path.open("a", encoding="utf-8", errors="surrogateescape") as file:
            file.write(self._format_rows([row]))
        self._remember_row(problem, config)
        self.added_row_count += 1

    def _remember_row(self, problem: Any, config: Any) -> None:
        self._problem_keys.add(_make_key(problem))
        self._row_keys.add(_make_key(problem, config))

    def _read_rows(self, text: str) -> list[dict[str, str]]:
        reader = csv.reader(io.StringIO(text))
        rows = []
        try:
            header = next(reader)
            if not {*_GPU_COLUMNS, "time_us"} <= set(header) <= set(self._header) or len(set(header)) < len(header):
                raise ValueError("the header is not that of this operation's measurements; name another output file")
            parser = origami.row_parser_t(header)
            for cells in filter(any, reader):
                problem, config = parser.parse(cells)
                rows.append(dict(zip(header, cells, strict=True)))
                if self._gpu_cells.items() <= rows[-1].items():
                    self._remember_row(problem, config)
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{self.path}, line {reader.line_num}: {error}") from None
        return rows

    def _format_rows(self, rows: list[dict[str, str]]) -> str:
        text = io.StringIO()
        csv.DictWriter(text, self._header, lineterminator="\n").writerows(rows)
        return text.getvalue()


def _make_key(problem: Any, config: Any = None) -> tuple[str, ...]:
    return tuple(origami.format_row(problem, config).values())
