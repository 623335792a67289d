"""`origami-tune check`: reports the entries of a config file that are illegal or slow on a GPU."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import origami

from .arguments import add_gpu_option
from .file_names import identify_file
from .files import parse_json_object
from .layers import Layer, is_down_projection
from .model_config import ModelConfig, read_model_config
from .selection import explain_entry, predict_entry, select_entries
from .servers import SERVERS, Server
from .servers.server import REQUIRED_KEYS, Entry, format_tile

MAX_VALUE = 1 << 20
# The least value of each integer key. The other keys hold a flag or a string.
_MINIMUM_VALUES = {
    **dict.fromkeys((*REQUIRED_KEYS, "num_warps", "num_ctas", "SPLIT_K", "NUM_KSPLIT", "kpack"), 1),
    **dict.fromkeys(("num_stages", "waves_per_eu", "matrix_instr_nonkdim"), 0),
}


class Finding(NamedTuple):
    kind: str
    message: str


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "check",
        help="report the illegal and slow entries of existing config files",
        description="Reports entries that do not fit the GPU, spill registers, break a scale block, or are predicted "
        "to be much slower than the best. The exit status is 1 if there are any.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="named as the server looks it up")
    add_gpu_option(parser)
    parser.add_argument("--format", type=str.lower, choices=SERVERS, help="the server (default: from the file name)")
    parser.add_argument(
        "--model", type=Path, metavar="CONFIG.json", help="gives the hidden size and top-k, which an MoE name omits"
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=1.25,
        metavar="RATIO",
        help="report an entry whose time exceeds the best by this ratio (default: %(default)s)",
    )
    parser.set_defaults(run=run_check)


def run_check(options: argparse.Namespace) -> int:
    if not options.threshold >= 1:
        raise ValueError(f"--threshold is {options.threshold}, expected a ratio of at least 1")
    gpu = origami.find_gpu(options.gpu)
    model = read_model_config(options.model) if options.model else None
    exit_status = 0
    for path in options.files:
        try:
            exit_status |= _check_file(path, gpu, model, options)
        except (FileNotFoundError, IsADirectoryError, PermissionError, ValueError) as error:
            print(f"{path}: {getattr(error, 'strerror', error)}", file=sys.stderr)
            exit_status = 1
    return exit_status


def _check_file(path: Path, gpu: origami.hardware_t, model: ModelConfig | None, options: argparse.Namespace) -> bool:
    """Prints the findings, and returns whether there are any."""
    content = path.read_bytes()
    document = parse_json_object(content)
    server_key, layers = identify_file(path, options.format, model)
    server = SERVERS[server_key](gpu)
    findings = [] if content.lstrip().startswith(b"{") else ["illegal: the loader cannot read a byte-order mark"]
    entry_count = 0
    for key, entry in document.items():
        try:
            tokens = server.parse_key(key, layers[0])
            if tokens is None or server.ignores_entry(layers[0], entry):
                continue
            entry_count += 1
            entry_findings = list(check_entry(server, layers, tokens, entry, options.threshold))
        except ValueError as error:
            entry_findings = [Finding("illegal", str(error))]
        findings += [f'entry "{key}": {kind}: {message}' for kind, message in entry_findings]
    if not document:
        raise ValueError("the file has no entries")
    for finding in findings:
        print(f"{path}: {finding}")
    print(f"{path}: {entry_count} {server.name} entries checked for {gpu.name}, {len(findings)} findings")
    return bool(findings)


def check_entry(
    server: Server, layers: Sequence[Layer], tokens: int, entry: Any, threshold: float
) -> Iterator[Finding]:
    """Raises ValueError if `entry` cannot run correctly. An entry counts as slow only if it is slow on all `layers`."""
    layer = layers[0]
    _validate_entry(server, layer, entry)
    effective_entry = server.get_effective_entry(layer, entry)
    if (tile_k := effective_entry["BLOCK_SIZE_K"]) != entry["BLOCK_SIZE_K"]:
        message = f"BLOCK_SIZE_K {entry['BLOCK_SIZE_K']} does not match the scale block; in effect it is {tile_k}"
        yield Finding("overridden", message)
    if violation := server.find_violation(layer, tokens, effective_entry):
        raise ValueError(violation)
    estimate = explain_entry(server, layer, tokens, entry)
    if estimate.rejection == origami.rejection_t.lds:
        raise ValueError(
            f"{_describe_entry(entry)} does not fit: it needs {estimate.lds_bytes} bytes of shared memory (LDS), "
            f"and {server.gpu.name} has {server.gpu.lds_capacity}"
        )
    if estimate.rejection:
        raise ValueError(f"{_describe_entry(entry)} cannot run: {estimate.rejection.reason}")
    if estimate.spilled_registers:
        yield Finding("spills", f"{_describe_entry(entry)} spills about {estimate.spilled_registers} registers a lane")
    if slowdown := _find_slowdown(server, layers, tokens, entry, threshold):
        yield slowdown


def _validate_entry(server: Server, layer: Layer, entry: Any) -> None:
    if not isinstance(entry, dict):
        raise ValueError(f"the entry is {entry!r}, expected an object")
    if missing_keys := [key for key in REQUIRED_KEYS if key not in entry]:
        raise ValueError(f"missing {', '.join(missing_keys)}")
    if unknown_keys := sorted(entry.keys() - {*REQUIRED_KEYS, *server.get_optional_keys(layer)}):
        raise ValueError(f"the launch on {server.gpu.name} raises KeyError for {', '.join(unknown_keys)}")
    for key, minimum in _MINIMUM_VALUES.items():
        value = entry.get(key, minimum)
        if type(value) is not int or not minimum <= value <= MAX_VALUE:
            raise ValueError(f"{key} is {value!r}, expected an integer from {minimum} to {MAX_VALUE}")


def _find_slowdown(
    server: Server, layers: Sequence[Layer], tokens: int, entry: Entry, threshold: float
) -> Finding | None:
    comparisons = []
    for layer in layers:
        block_m = entry["BLOCK_SIZE_M"] if is_down_projection(layer) else None
        best = select_entries(server, layer, tokens, block_m=block_m)[0]
        ratio = predict_entry(server, layer, tokens, entry).get_cost() / best.get_cost()
        if ratio <= threshold:
            return None
        comparisons.append((ratio, _describe_entry(best.entry)))
    ratio, best_description = min(comparisons)
    factor = f"{'at least ' * (len(layers) > 1)}{ratio:.2f}x"
    return Finding("slow", f"{_describe_entry(entry)} is predicted to take {factor} the time of {best_description}")


def _describe_entry(entry: Entry) -> str:
    options = [
        f"{key}={entry[key]}" for key in ("GROUP_SIZE_M", "num_warps", "num_stages", "NUM_KSPLIT") if key in entry
    ]
    return " ".join([format_tile(entry), *options])
