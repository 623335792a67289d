"""`origami-tune measure`: times Triton kernels on a workload or on random problems, for calibration."""

import argparse
import itertools
import math
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import origami
from origami.measure import sampling
from origami.measure.measurement_file import MeasurementFile

from .arguments import parse_positive_integer
from .csv_table import CsvTable
from .files import write_atomically

if TYPE_CHECKING:
    from origami.measure.timing import Benchmark

DEFAULT_OUTPUT = Path("measurements.csv")
OUTPUT_HELP = "the CSV to write; one from an earlier run is continued (default: %(default)s)"
_DEFAULT_SECONDS = 540


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "time Triton kernels on this GPU, for calibrate"
    parser = subparsers.add_parser("measure", help=summary, description=summary)
    parser.add_argument(
        "workload", nargs="?", type=Path, help="a CSV of GEMM, MoE or attention problems (default: random problems)"
    )
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT_OUTPUT, help=OUTPUT_HELP)
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those that `python -m origami.measure` has too."""
    parser.add_argument("--operation", choices=sampling.SAMPLERS, help="of the random problems (default: gemm)")
    parser.add_argument(
        "--type",
        action="append",
        choices=("bf16", "f16", "f8"),
        help="an input type of the random problems; may be repeated (default: bf16, and f8 except for attention)",
    )
    parser.add_argument(
        "--seconds",
        type=_parse_seconds,
        help=f"the time budget (default: none for a workload, else {_DEFAULT_SECONDS})",
    )
    parser.add_argument(
        "--kernels", type=parse_positive_integer, default=64, help="configs for each problem (default: %(default)s)"
    )
    parser.add_argument("--device", type=int, default=0, help="the GPU's index (default: %(default)s)")
    parser.add_argument("--gpu", help="a name or a description of that GPU (default: from its driver)")
    parser.add_argument("--seed", type=int, default=0, help="of the problems and configs (default: %(default)s)")
    parser.set_defaults(run=run_measure)


def run_measure(options: argparse.Namespace) -> int:
    if options.workload and (options.operation or options.type):
        raise ValueError("--operation and --type apply to random problems; a workload states its own")
    workload = _read_workload(options.workload) if options.workload else None
    try:
        from origami.measure.sweep import Sweep, SweepOptions
        from origami.measure.timing import Benchmark
    except ModuleNotFoundError as error:
        raise RuntimeError(f"{error.name} is not installed; measuring needs a GPU, torch and triton") from error

    benchmark = Benchmark(options.device, origami.find_gpu(options.gpu) if options.gpu else None)
    gpu = benchmark.gpu
    sampled = _sample_problems(options, benchmark)
    first_problem = workload[0] if workload else next(sampled)
    output = MeasurementFile(options.output, _resolve_gpu_name(gpu, options), gpu.N_CU, first_problem)
    seconds = options.seconds or (math.inf if workload else _DEFAULT_SECONDS)
    sweep = Sweep(benchmark, output, SweepOptions(seconds, options.kernels, options.seed))
    try:
        is_complete = sweep.run(workload or itertools.filterfalse(output.has_problem, sampled))
    finally:
        for cause, count in sweep.skip_causes.most_common():
            print(f"skipped {count}: {cause}", file=sys.stderr)
        print(f"{output.added_row_count} rows for {gpu.name} were added to {output.path}")

    if not output.added_row_count and not any(map(output.has_problem, workload or ())):
        raise RuntimeError("no kernel was timed" + ("" if is_complete else "; raise --seconds"))
    if workload and not is_complete:
        print("The time budget ended before the workload did; the same command continues it")
    print(f"Next: origami-tune calibrate {shlex.quote(str(output.path))} -o profile.json")
    return 0


def _parse_seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive, finite number, got {text!r}")
    return seconds


def _read_workload(path: Path) -> list[Any]:
    """The distinct problems, in the file's order."""
    table = CsvTable(path, has_config=False)
    table.find_column("calls")  # A problem is timed once, however often it runs.
    with table.locate_errors():
        problems = {tuple(origami.format_row(problem).values()): problem for problem, _, _ in table.read_rows()}
    if not problems:
        raise ValueError(f"{path} has no rows")
    return list(problems.values())


def _sample_problems(options: argparse.Namespace, benchmark: "Benchmark") -> Iterator[Any]:
    operation = options.operation or "gemm"
    dtypes = options.type or sampling.list_default_types(operation, benchmark.gpu)
    return sampling.sample_problems(operation, benchmark.gpu, dtypes, benchmark.max_operand_bytes, options.seed)


def _resolve_gpu_name(gpu: origami.hardware_t, options: argparse.Namespace) -> str:
    """The product's name or, if that does not identify `gpu`, the path of a description, which is written if needed."""
    if options.gpu:
        return str(Path(options.gpu).resolve()) if Path(options.gpu).is_file() else gpu.name
    try:
        if origami.find_gpu(gpu.name, gpu.N_CU).dram_gb_per_s == gpu.dram_gb_per_s:
            return gpu.name
    except ValueError:
        pass  # The product is unlisted.
    path = options.output.resolve().with_name(f"{gpu.name}.gpu.json")
    if not path.exists():
        write_atomically(path, origami.gpu_to_json(gpu) + "\n")
    print(f"{gpu.name} is not in the tables; {path} describes it, and you may correct its figures", file=sys.stderr)
    return str(path)
