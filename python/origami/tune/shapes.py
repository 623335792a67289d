"""`origami-tune shapes`: converts logs, traces and model configs into one workload CSV."""

import argparse
import codecs
import csv
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .arguments import add_quantization_options, parse_positive_integer
from .files import parse_json_object, write_atomically
from .model_config import ModelConfig, partition
from .quantization import Quantization, parse_quantization, resolve_quantization
from .workload.gemm import Gemm, Workload
from .workload.text_log import read_text_log
from .workload.trace import read_trace

DEFAULT_TOKENS = (1, 16, 64, 256, 1024, 4096)
_PREFIX_SIZE = 1 << 20  # The bytes that decide a file's format.


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "shapes",
        help="convert logs, traces and model configs into a workload CSV",
        description="Reads TunableOp and AITER CSVs, hipBLASLt and rocBLAS logs, PyTorch profiler traces and Hugging "
        "Face model configs. Writes one row for each distinct GEMM of each file, with its call count.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="may end in .gz; - is standard input")
    parser.add_argument(
        "--tokens",
        nargs="+",
        type=parse_positive_integer,
        default=DEFAULT_TOKENS,
        metavar="N",
        help=f"token counts, for a model config (default: {' '.join(map(str, DEFAULT_TOKENS))})",
    )
    parser.add_argument(
        "--tp", type=parse_positive_integer, default=1, metavar="N", help="tensor parallelism, for a model config"
    )
    add_quantization_options(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="WORKLOAD.csv", help="default: standard output")
    parser.set_defaults(run=run_shapes)


def run_shapes(options: argparse.Namespace) -> int:
    """Well-formed entries are written even if others are malformed; the exit status is then 1."""
    output = options.output if options.output != Path("-") else None
    if output and output.exists() and any(path.exists() and output.samefile(path) for path in options.files):
        raise ValueError(f"--output {output} is also an input")
    rows: list[tuple[Any, ...]] = []
    error_count = 0
    for path in options.files:
        try:
            workload = read_workload(path, options)
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{path}: {error}") from None
        # A leading ./ keeps a spreadsheet from evaluating the name as a formula.
        name = "stdin" if path == Path("-") else re.sub(r"^(?=[-=+@#])", "./", path.name)
        file_rows = [(name, *gemm, calls) for gemm, calls in workload.calls.items() if calls and 0 not in gemm]
        _print_summary(path, workload, len(file_rows))
        rows += file_rows
        error_count += workload.error_count
    if not rows:
        raise ValueError("no GEMM found; `origami-tune shapes --help` lists the supported formats")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("file", *Gemm._fields, "calls"), *rows])
    if output:
        write_atomically(output, text.getvalue())
    else:
        sys.stdout.write(text.getvalue())
    return 1 if error_count else 0


def read_workload(path: Path, options: argparse.Namespace) -> Workload:
    """The content decides the format, since file names vary."""
    with io.BufferedReader(_open_binary(path), _PREFIX_SIZE) as binary:
        prefix = binary.peek(_PREFIX_SIZE)
        if prefix.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ValueError("the encoding is UTF-16; save the file as UTF-8")
        stream = io.TextIOWrapper(binary, encoding="utf-8-sig", errors="replace", newline="")
        if not _is_json_document(prefix.decode("utf-8-sig", errors="replace")):
            return read_text_log(stream, path.name, options.type and parse_quantization(options.type).weight_type)
        if b'"traceEvents"' in prefix:
            return read_trace(stream)
        model = ModelConfig(parse_json_object(stream.read()))
    for warning in model.get_warnings():
        print(f"{path}: warning: {warning}", file=sys.stderr)
    quantization = resolve_quantization(model.fields, options.type, options.block_shape)
    workload = Workload()
    for tokens in options.tokens:
        for gemm, calls in _list_model_gemms(model, quantization, options.tp, tokens):
            workload.calls[gemm] += calls
    return workload


def _open_binary(path: Path) -> Any:
    if path == Path("-"):
        return sys.stdin.buffer
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _is_json_document(prefix: str) -> bool:
    """A log may also start with a JSON object, but then more text follows it. A trace may have text before it."""
    text = prefix.strip()
    if not re.match(r'\{\s*"', text):
        return bool(re.search(r'"traceEvents"\s*:\s*\[', text))
    try:
        document, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return True
    return end == len(text) or "traceEvents" in document


def _list_model_gemms(
    model: ModelConfig, quantization: Quantization, tp: int, tokens: int
) -> Iterator[tuple[Gemm, int]]:
    """The GEMMs of one forward pass. Routed experts are a batched GEMM, with tokens spread evenly over them."""
    for linear in model.list_linears(tp):
        yield (
            _make_linear_gemm(linear.n, linear.k, tokens, 1, linear.get_quantization(quantization)),
            linear.layer_count,
        )
    if experts := model.experts:
        intermediate = partition("the expert intermediate size", experts.intermediate, tp)
        active_count = min(experts.expert_count, tokens * experts.top_k)
        row_count = -(-tokens * experts.top_k // active_count)
        for n, k in (2 * intermediate, experts.hidden), (experts.hidden, intermediate):
            yield _make_linear_gemm(n, k, row_count, active_count, quantization), experts.layer_count


def _make_linear_gemm(n: int, k: int, tokens: int, batch: int, quantization: Quantization) -> Gemm:
    types = quantization.weight_type, quantization.activation_type, quantization.base_type
    return Gemm(n, tokens, k, batch, "T", "N", *types)


def _print_summary(path: Path, workload: Workload, gemm_count: int) -> None:
    for error in workload.errors:
        print(f"{path}, {error}", file=sys.stderr)
    summary = f"{path}: {gemm_count} distinct GEMMs"
    if workload.skipped_count:
        summary += f"; skipped {workload.skipped_count} unrelated lines or events"
    if empty_count := sum(calls for gemm, calls in workload.calls.items() if 0 in gemm):
        summary += f"; skipped {empty_count} calls with a zero dimension"
    if workload.error_count:
        summary += f"; {workload.error_count} malformed entries"
    print(summary, file=sys.stderr)
