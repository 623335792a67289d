#!/usr/bin/env python3
"""Measures Origami's speed through every interface, beside AMD's, and prints the tables of docs/performance.md."""

import argparse
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from measure import Benchmark, measure_constant_expression, measure_python, measure_usage, run_command, write_rows
from pools import Pool, build_pools, read_rows

TableRow = Sequence[str]

START_MARKER, END_MARKER = "<!-- The tables start here. -->\n", "<!-- The tables end here. -->\n"
CONSTANT_STEPS = {
    "`select_config`, GEMM": "run_select_config",
    "`select_config`, MoE": "run_select_moe",
    "`select_config`, attention": "run_select_attention",
    "`rank_configs`, GEMM": "run_rank_configs",
    "`rank_configs`, GEMM with a search for every split": "run_rank_stream_k",
}
CALIBRATION_SETS = {"sweep": ("h200-triton.sweep", 20_000), "winners": ("mi300x-aiter.winners", 1_000)}


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}"


def format_range(values: Iterable[float], unit: str = "") -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format_number(value) + unit for value in (ordered[0], ordered[-1])))


def format_table(header: TableRow, rows: Iterable[TableRow]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def list_gemm_rows(pools: Sequence[Pool], plain: Benchmark, native: Benchmark) -> Iterator[TableRow]:
    def format_speedup(benchmark: Benchmark, call: str, peer_call: str) -> str:
        speedups = (benchmark.ns[f"{peer_call}/{pool.name}"] / benchmark.ns[f"{call}/{pool.name}"] for pool in pools)
        return format_range(speedups, "x")

    for interface, call, peer_call in (
        ("`rank_configs`", "rank", "amd_rank"),
        ("`select_config`", "select", "amd_select"),
        ("`selector_t::select`", "selector", "amd_select"),
        ("`selector_t::select_topk`, 8, against AMD's `rank_configs`", "selector_top", "amd_rank"),
    ):
        instructions = format_range(plain.instructions[f"{call}/{pool.name}"] / len(pool.kernels) for pool in pools)
        speedups = [format_speedup(benchmark, call, peer_call) for benchmark in (plain, native)]
        yield interface, f"{speedups[0]} AMD's speed, {speedups[1]} native; {instructions} instructions a candidate"
    for interface, call in (
        ("`select_config` of one candidate", "single"),
        ("`dispatcher_t` among 16", "dispatcher"),
        ("`plan_launch` of the selected kernel", "plan"),
    ):
        times = [format_range(benchmark.ns[f"{call}/{pool.name}"] for pool in pools) for benchmark in (plain, native)]
        yield interface, f"{times[0]} ns, {times[1]} ns native"


def list_operation_rows(pools: Sequence[Pool], benchmark: Benchmark) -> Iterator[TableRow]:
    for pool in pools:
        for interface, call in (("`select_config`", "select"), ("`basic_selector_t::select`", "selector")):
            instructions, ns = (
                format_number(costs[f"{call}/{pool.name}"] / len(pool.kernels))
                for costs in (benchmark.instructions, benchmark.ns)
            )
            yield f"{interface}, {pool.operation}", f"{ns} ns and {instructions} instructions a candidate"


def list_python_rows(python: Path, peer: Path, pool: Pool) -> Iterator[TableRow]:
    times_ns, peer_times_ns = measure_python(python, pool), measure_python(python, pool, peer / "python")
    select_us, speedup = times_ns["select_config"] / 1000, peer_times_ns["select_config"] / times_ns["select_config"]
    yield (
        f"Python `select_config` on {len(pool.kernels)} tiles",
        f"{format_number(select_us)} us, {format_number(speedup)}x AMD's speed",
    )
    yield "`top_configs` on 200 configs", f"{format_number(times_ns['top_configs'] / 1000)} us"


def list_compilation_rows(clang: str, directory: Path) -> Iterator[TableRow]:
    for call, step in CONSTANT_STEPS.items():
        seconds, share = measure_constant_expression(clang, step, directory)
        yield (
            f"1,000 candidates at compile time: {call}",
            f"{seconds:.1f} s, at most {share:.0%} of Clang's step limit",
        )


def list_command_rows(command: Path, measurements: Path, pool: Pool, directory: Path) -> Iterator[TableRow]:
    def write_problems(row_count: int) -> Path:
        problems = itertools.islice(itertools.cycle(pool.problems), row_count)
        rows = ({"m": m, "n": n, "k": k, "batch": batch, "type": pool.data_type} for m, n, k, batch in problems)
        return write_rows(directory / "problems.csv", rows)

    small, large = (
        measure_usage([command, "select", "--gpu", pool.gpu, write_problems(row_count)], directory)
        for row_count in (10_000, 100_000)
    )
    yield (
        "`origami select` on 100,000 problems",
        f"{large.cpu_seconds:.1f} s in {large.peak_mib:.0f} MiB ({small.peak_mib:.0f} MiB for a tenth)",
    )
    for kind, (stem, row_count) in CALIBRATION_SETS.items():
        rows = read_rows(measurements, stem)[:row_count]
        small, large = (
            measure_usage(
                [command, "calibrate", write_rows(directory / f"{stem}.csv", subset), "-o", directory / "profile.json"],
                directory,
            )
            for subset in (rows[: len(rows) // 10], rows)
        )
        ratio = large.cpu_seconds / small.cpu_seconds
        yield (
            f"`origami calibrate` on {len(rows):,} rows of {kind}",
            f"{large.cpu_seconds:.1f} s, {ratio:.1f}x the time for a tenth",
        )


def format_pool_table(pools: Sequence[Pool], benchmark: Benchmark) -> str:
    calls = {
        "amd_rank": "AMD's `rank_configs`",
        "rank": "`rank_configs`",
        "select": "`select_config`",
        "selector": "`selector_t::select`",
        "selector_top": "`select_topk`",
    }
    rows = (
        [pool.name, str(len(pool.kernels)), *(f"{benchmark.ns[f'{call}/{pool.name}'] / 1000:.1f}" for call in calls)]
        for pool in pools
    )
    return format_table(["Pool: us a call", "Kernels", *calls.values()], rows)


def build_report(arguments: argparse.Namespace, directory: Path) -> str:
    peer, lists = arguments.peer.resolve(), directory / "lists"
    pools = build_pools(arguments.measurements)
    for pool in pools:
        pool.write(lists)
    gemm_pools = [pool for pool in pools if pool.operation == "gemm"]

    plain, native, operations = (Benchmark(directory / name, lists) for name in ("plain", "native", "operations"))
    plain.build([arguments.compiler, "-O2"], "gemm_cases.cpp", peer)
    native.build([arguments.compiler, "-O2", "-march=native"], "gemm_cases.cpp", peer)
    operations.build([arguments.compiler, "-O2"], "operation_cases.cpp", peer)
    for benchmark in (plain, operations):  # Valgrind cannot run AVX-512.
        benchmark.count_instructions()
    for benchmark in (plain, native, operations):
        benchmark.measure_times()

    rows = [
        *list_gemm_rows([pool for pool in gemm_pools if not pool.is_extended], plain, native),
        *list_operation_rows([pool for pool in pools if pool.operation != "gemm"], operations),
        *list_python_rows(arguments.python, peer, gemm_pools[0]),
        *list_compilation_rows(arguments.clang, directory),
        *list_command_rows(arguments.command, arguments.measurements, gemm_pools[0], directory),
    ]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    compilers = [
        f"{name} {run_command([name, '-dumpversion']).strip()}" for name in (arguments.compiler, arguments.clang)
    ]
    return "\n".join(
        [
            f"Measured with {', '.join(processor + compilers)}.\n",
            format_table(["Interface", "Measured"], rows),
            format_pool_table(gemm_pools, plain),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path, help="a directory that holds the data sets which pools.py names")
    parser.add_argument("--peer", type=Path, required=True, help="the directory that build_amd_origami.sh made")
    parser.add_argument("--command", type=Path, required=True, help="a release build of the origami command")
    parser.add_argument("--python", type=Path, required=True, help="a Python that has the origami package")
    parser.add_argument("--compiler", default="g++", help="builds the C++ cases")
    parser.add_argument("--clang", default="clang++-22", help="evaluates the constant expressions")
    parser.add_argument("--into", type=Path, help="also replace the tables in this page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        report = build_report(arguments, Path(directory))
    print(report)
    if arguments.into:
        page = arguments.into.read_text()
        prefix, suffix = page[: page.index(START_MARKER)], page[page.index(END_MARKER) :]
        arguments.into.write_text(f"{prefix}{START_MARKER}\n{report}\n{suffix}")


if __name__ == "__main__":
    main()
