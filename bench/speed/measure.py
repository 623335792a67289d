"""Builds and runs what table.py tabulates."""

import csv
import itertools
import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pools import Pool, Row

BENCH = Path(__file__).resolve().parents[1]
INCLUDE = BENCH.parent / "include"
CLANG_STEP_LIMIT = 1 << 20


def run_command(command: Sequence[object], **options: Any) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return str(result.stdout)


@dataclass
class Usage:
    cpu_seconds: float
    peak_mib: float


def measure_usage(command: Sequence[object], directory: Path) -> Usage:
    """The fastest of five runs. It uses GNU time, since a direct child would inherit Python's peak memory."""
    report = directory / "usage.txt"
    usages = []
    for _ in range(5):
        run_command(["/usr/bin/time", "-f", "%U %S %M", "-o", report, *command])
        user_seconds, system_seconds, peak_kib = map(float, report.read_text().split())
        usages.append(Usage(user_seconds + system_seconds, peak_kib / 1024))
    return min(usages, key=lambda usage: usage.cpu_seconds)


@dataclass
class Benchmark:
    """A program of cases, and the cost of one call of each, by the name call/list."""

    program: Path
    lists: Path
    ns: dict[str, float] = field(default_factory=dict)
    instructions: dict[str, float] = field(default_factory=dict)

    def build(self, command: Sequence[str], source: str, peer: Path) -> None:
        libraries = [f"-L{peer}", f"-Wl,-rpath,{peer}", "-lamd_origami", "-lbenchmark_main", "-lbenchmark"]
        run_command([*command, "-std=c++23", f"-I{INCLUDE}", BENCH / "speed" / source, "-o", self.program, *libraries])

    def run(self, launcher: Sequence[str], **options: object) -> str:
        flags = [f"--benchmark_{name}={value}" for name, value in options.items()]
        return run_command([*launcher, self.program, *flags], env={**os.environ, "ORIGAMI_BENCH_LISTS": self.lists})

    def count_instructions(self) -> None:
        self.run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={self.program}.counts"], filter="-^amd_")
        for dump in self.program.parent.glob(f"{self.program.name}.counts.*"):
            ((name, call_count, total),) = re.findall(
                r"(?s)Client Request: (\S+) (\d+).*\ntotals: (\d+)", dump.read_text()
            )
            self.instructions[name] = int(total) / int(call_count)

    def measure_times(self) -> None:
        output = self.run([], min_time=0.01, repetitions=15, enable_random_interleaving="true", format="json")
        for case in json.loads(output)["benchmarks"]:
            if case["run_type"] == "iteration":
                self.ns[case["name"]] = min(case["cpu_time"], self.ns.get(case["name"], case["cpu_time"]))


def measure_python(python: Path, pool: Pool, package: Path | None = None) -> dict[str, float]:
    records = {"problems": pool.problems[:128], "kernels": pool.kernels}
    inputs = json.dumps({name: [list(map(int, record)) for record in values] for name, values in records.items()})
    environment = {**os.environ, "PYTHONPATH": str(package)} if package else None
    output = run_command([python, BENCH / "speed" / "python_cases.py"], input=inputs, env=environment)
    return dict(json.loads(output))


def measure_constant_expression(clang: str, step: str, directory: Path) -> tuple[float, float]:
    """The seconds that `step` of compile_time.cpp adds on 1,000 configs, and its share of Clang's default step limit,
    rounded up to a sixteenth."""
    header = [
        clang,
        "-std=c++20",
        "-fsyntax-only",
        f"-I{INCLUDE}",
        "-DORIGAMI_NO_HIP",
        BENCH / "kernels/compile_time.cpp",
    ]
    command = [*header, f"-DSTEP={step}", "-DCOUNT=1000"]
    seconds = measure_usage(command, directory).cpu_seconds - measure_usage(header, directory).cpu_seconds
    failing, passing = 0, CLANG_STEP_LIMIT
    while passing - failing > CLANG_STEP_LIMIT // 16:
        limit = (failing + passing) // 2
        result = subprocess.run([*map(str, command), f"-fconstexpr-steps={limit}"], capture_output=True, check=False)
        failing, passing = (failing, limit) if result.returncode == 0 else (limit, passing)
    return seconds, passing / CLANG_STEP_LIMIT


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    first, rows = itertools.tee(rows)
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(next(first)))
        writer.writeheader()
        writer.writerows(rows)
    return path
