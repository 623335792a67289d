"""`origami-tune generate`: writes the tuned-config files that a server looks up for a model."""

import argparse
import functools
import json
import statistics
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import origami

from .arguments import add_gpu_option, add_quantization_options, parse_positive_integer
from .manifest import Manifest
from .model_config import read_model_config
from .quantization import resolve_quantization
from .servers import SERVERS
from .servers.server import ConfigFile, Deployment, format_tile
from .tuning import Choice, Timer, tune_layers


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "generate",
        help="write the tuned-config files that vLLM, SGLang or AITER loads for a model",
        description="Writes every MoE and GEMM config file that the server looks up for a model. Needs no GPU.",
    )
    count = {"type": parse_positive_integer, "metavar": "N"}
    parser.add_argument(
        "--model", required=True, type=Path, metavar="CONFIG.json", help="a Hugging Face config, or its directory"
    )
    add_gpu_option(parser)
    parser.add_argument("--format", required=True, type=str.lower, choices=SERVERS, help="the server")
    parser.add_argument("--tp", default=1, help="tensor parallelism (default: 1)", **count)
    parser.add_argument("--ep", default=1, help="expert parallelism (default: 1)", **count)
    add_quantization_options(parser)
    parser.add_argument("--tokens", nargs="+", help="the token counts of the entries (default: 1 to 8192)", **count)
    parser.add_argument(
        "--device-name",
        action="append",
        default=[],
        metavar="NAME",
        help="the GPU's name in file names; may be repeated (default: from --gpu)",
    )
    parser.add_argument(
        "--triton-version", metavar="X.Y.Z", help="names SGLang's directory (default: the installed version)"
    )
    parser.add_argument(
        "--measure",
        type=parse_positive_integer,
        metavar="K",
        help="time the best K candidates of each entry on this machine's GPU, and keep the fastest",
    )
    parser.add_argument("--device", type=int, default=0, metavar="INDEX", help="the GPU for --measure (default: 0)")
    parser.add_argument("--force", action="store_true", help="replace files that origami-tune did not write")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIRECTORY")
    parser.set_defaults(run=run_generate)


def run_generate(options: argparse.Namespace) -> int:
    server = SERVERS[options.format](origami.find_gpu(options.gpu))
    model = read_model_config(options.model)
    for warning in model.get_warnings():
        print(f"{options.model}: warning: {warning}", file=sys.stderr)
    quantization = resolve_quantization(model.fields, options.type, options.block_shape)
    directory = options.output.resolve()
    deployment = Deployment(
        model, quantization, options.tp, options.ep, directory, options.device_name, options.triton_version
    )
    files = server.list_files(deployment)
    if not files:
        print(f"No file was written: {server.name} loads tuned configs only for MoE layers and block-FP8 GEMMs.")
        return 0
    keys = {tokens: server.format_key(tokens) for tokens in sorted(options.tokens or server.token_counts)}
    manifest = Manifest(directory)
    paths = [] if options.force else [path for file in files for path in file.paths]
    manifest.check_replaceable(paths)  # Before any GPU time is spent.

    timer = _make_timer(server.gpu, options.device) if options.measure else None
    choices = tune_layers(server, [file.layer for file in files], list(keys), options.measure or 1, timer)
    contents: dict[Path, str] = {}
    for file in files:
        document = {key: choices[file.layer][tokens].selected.entry for tokens, key in keys.items()}
        contents |= dict.fromkeys(file.paths, json.dumps(document, indent=4) + "\n")
    manifest.check_replaceable(paths)
    manifest.write_files(contents)

    for file in files:
        _print_choices(file, choices[file.layer], "measured" if timer else "predicted")
    print(f"Wrote {len(contents)} file{'s' * (len(contents) > 1)} to {directory}")
    print(*server.get_instructions(files, directory), sep="\n")
    return 0


def _make_timer(gpu: origami.hardware_t, device: int) -> Timer:
    try:
        installed_gpu = origami.get_hardware_for_device(device)
        from origami.measure.timing import time_configs
    except (ImportError, RuntimeError) as error:
        raise RuntimeError(f"--measure needs a GPU, PyTorch and Triton: {error}") from None
    if installed_gpu.name != gpu.name:
        raise ValueError(
            f"--gpu is {gpu.name}, but --measure would time device {device}, which is {installed_gpu.name}"
        )
    return functools.partial(time_configs, device=device)


def _print_choices(file: ConfigFile, choices: Mapping[int, Choice], source: str) -> None:
    print(*file.paths, sep="\n")
    print(f"  {file.description}")
    print(f"  tokens  {'tile':<12} warps stages group split {source + ' us':>13}  fallback us    gain")
    gains = []
    for tokens, ((entry, time_us), (_, fallback_us)) in choices.items():
        comparison = f"{'cannot run':>12}"
        if time_us and fallback_us:
            gains.append(fallback_us / time_us)
            comparison = f"{fallback_us:12.1f} {gains[-1]:6.2f}x"
        print(
            f"  {tokens:6}  {format_tile(entry):<12} {entry['num_warps']:5} {entry['num_stages']:6} "
            f"{entry['GROUP_SIZE_M']:5} {entry.get('NUM_KSPLIT', 1):5} {time_us:13.1f} {comparison}"
        )
    if gains:
        print(f"  geometric mean of the gain over the fallback: {statistics.geometric_mean(gains):.2f}x")
    print()
