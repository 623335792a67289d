"""Times the files of `origami-tune generate` against vLLM's fallback and tuned files, on vLLM's own MoE kernel.

Needs an NVIDIA GPU for which vLLM ships tuned files, PyTorch and Triton, but no vLLM installation.
"""

import argparse
import contextlib
import csv
import functools
import itertools
import json
import math
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import torch
import triton
from fused_moe import PACKAGE_DIRECTORY, SOURCE_PREFIXES, LayerBenchmark, compile_specialization, load_vllm
from server_source import VLLM_REQUIREMENT, extract_sources
from tqdm import tqdm

import origami
from origami.tune.layers import MoeLayer
from origami.tune.quantization import Quantization
from origami.tune.servers.server import LAUNCH_KEYS, Entry, make_entry

BF16, FP8, BLOCK_FP8 = Quantization(), Quantization(scheme="fp8_w8a8"), Quantization("bf16", "fp8_w8a8", (128, 128))
LAYERS = {
    "mixtral-8x7b-tp2": MoeLayer(8, 8, 2, 4096, 7168, BF16),
    "qwen3-30b-a3b-tp1": MoeLayer(128, 128, 8, 2048, 768, BF16),
    "deepseek-v3-tp8": MoeLayer(256, 256, 8, 7168, 256, BLOCK_FP8),
    "mixtral-8x22b-fp8-tp4": MoeLayer(8, 8, 2, 6144, 4096, FP8),
    "qwen3-235b-fp8-tp4": MoeLayer(128, 128, 8, 4096, 384, BLOCK_FP8),
    "llama4-scout-tp8": MoeLayer(16, 16, 1, 5120, 1024, BF16),
}
# The token counts and the CUDA search space of vLLM's benchmarks/kernels/benchmark_moe.py, in LAUNCH_KEYS order.
TOKEN_COUNTS = (1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 1536, 2048, 3072, 4096)
SEARCH_SPACE = [(16, 32, 64, 128, 256), (32, 64, 128, 256), (64, 128, 256), (1, 16, 32, 64), (4, 8), (2, 3, 4, 5)]
LAUNCHES_PER_TRIAL = 250  # That script replays a graph of 10 launches 5 times to warm up and 20 times to measure.
ROUND_COUNT = 15
MEASURE_COUNT = 4
SOURCES = ("fallback", "shipped", "generated", "measured")


class Trial(NamedTuple):
    """`source` says where the entry comes from: one of SOURCES, or "sample" for the search space."""

    model: str
    tokens: int
    source: str
    entry: Entry


def generate_file(layer: MoeLayer, measure_count: int | None) -> tuple[str, dict[int, Entry], float]:
    """Runs `origami-tune generate` with an empty Triton cache. Returns the file's name and entries, and the seconds."""
    config: dict[str, object] = {
        "hidden_size": layer.hidden,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_experts": layer.experts,
        "num_experts_per_tok": layer.top_k,
        "moe_intermediate_size": layer.intermediate,
    }
    if layer.quantization.scheme:
        config["quantization_config"] = {"quant_method": "fp8", "weight_block_size": layer.quantization.block_shape}
    gpu_name = origami.get_hardware_for_device(0).name
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "config.json").write_text(json.dumps(config))
        command = [sys.executable, "-m", "origami.tune", "generate", "--model", directory, "--gpu", gpu_name]
        command += ["--format", "vllm", "-o", directory, *(["--measure", str(measure_count)] if measure_count else [])]
        start = time.monotonic()
        subprocess.run(command, check=True, stdout=sys.stderr, env=os.environ | {"TRITON_CACHE_DIR": directory})
        seconds = time.monotonic() - start
        (path,) = Path(directory).glob("E=*.json")
        return path.name, read_entries(path), seconds


def read_entries(path: Path) -> dict[int, Entry]:
    return {int(key): entry for key, entry in json.loads(path.read_text()).items() if key.isdigit()}


def list_trials(model: str, options: argparse.Namespace, seconds: dict[str, float]) -> Iterator[Trial]:
    """Records the run times of `generate` in `seconds`."""
    layer, vllm = LAYERS[model], load_vllm(options.source)
    files = {}
    for source, measure_count in ("generated", None), ("measured", MEASURE_COUNT):
        name, files[source], seconds[source] = generate_file(layer, measure_count)
    files["shipped"] = read_entries(options.source / PACKAGE_DIRECTORY / "configs" / name)
    sample = random.Random(model).sample(list(itertools.product(*SEARCH_SPACE)), options.sample)
    for tokens in TOKEN_COUNTS:
        sizes = tokens, layer.experts, layer.intermediate, layer.hidden, layer.top_k
        fallback = vllm.get_default_config(*sizes, layer.quantization.scheme, layer.quantization.block_shape)
        yield Trial(model, tokens, "fallback", fallback)
        for source, entries in files.items():
            yield Trial(model, tokens, source, entries[min(entries, key=lambda key: abs(key - tokens))])
        yield from (Trial(model, tokens, "sample", make_entry(*values)) for values in sample)


def compile_trials(trials: Sequence[Trial], source_directory: Path) -> dict[str, float]:
    """Fills Triton's disk cache on all cores. Returns the seconds that each model's sample takes on one core."""
    specializations = [
        get_benchmark(source_directory, trial.model, trial.tokens).list_specializations(trial.entry) for trial in trials
    ]
    distinct = list(dict.fromkeys(itertools.chain(*specializations)))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        results = pool.map(functools.partial(compile_specialization, source_directory), distinct)
        seconds = dict(zip(distinct, tqdm(results, "compiling", len(distinct), mininterval=10), strict=True))
    sampled = defaultdict(set)
    for trial, trial_specializations in zip(trials, specializations, strict=True):
        if trial.source == "sample":
            sampled[trial.model].update(trial_specializations)
    return {model: sum(seconds[specialization] for specialization in sampled[model]) for model in sampled}


@functools.cache
def get_benchmark(source_directory: Path, model: str, tokens: int) -> LayerBenchmark:
    return LayerBenchmark(load_vllm(source_directory), LAYERS[model], tokens)


def time_trials(trials: Sequence[Trial], source_directory: Path) -> Iterator[tuple[Trial, float]]:
    """`trials` share a model and a token count. Sampled entries that do not fit or do not compile are left out."""
    benchmark = get_benchmark(source_directory, trials[0].model, trials[0].tokens)
    compared = [trial for trial in trials if trial.source != "sample"]
    for trial in compared:
        benchmark.check_product(trial.entry)
    yield from zip(compared, benchmark.time_entries([trial.entry for trial in compared], ROUND_COUNT), strict=True)
    for trial in trials:
        if trial.source == "sample":
            with contextlib.suppress(triton.OutOfResources, RuntimeError):
                yield trial, benchmark.time_entries([trial.entry], 1)[0]


def print_summary(
    model: str, times_us: Mapping[str, list[float]], seconds: Mapping[str, float], sample_size: int
) -> None:
    means = {source: statistics.geometric_mean(times_us[source]) for source in SOURCES}
    ratios = ", ".join(f"{source} {means[source] / means['shipped']:.3f}" for source in SOURCES)
    print(f"{model}: time relative to the shipped file: {ratios}")
    print(f"  generate {seconds['generated']:.1f} s, with --measure {MEASURE_COUNT} {seconds['measured']:.1f} s")
    if sample_size:
        scale = math.prod(map(len, SEARCH_SPACE)) / sample_size
        launch_seconds = scale * LAUNCHES_PER_TRIAL * sum(times_us["sample"]) / 1e6
        compile_seconds = scale * seconds["sample"]
        print(f"  full search, estimated: {launch_seconds:.0f} s of kernels, {compile_seconds:.0f} s of compilation")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help=f"the sources of {VLLM_REQUIREMENT}; downloaded if absent")
    parser.add_argument("timings", type=Path, help="the CSV file for the raw timings")
    parser.add_argument("--models", nargs="+", choices=LAYERS, default=list(LAYERS))
    parser.add_argument("--sample", type=int, default=8, help="configs of the search space to time for each model")
    options = parser.parse_args()
    if not options.source.exists():
        extract_sources(VLLM_REQUIREMENT, SOURCE_PREFIXES, options.source)

    seconds: dict[str, dict[str, float]] = {model: {} for model in options.models}
    trials = [trial for model in options.models for trial in list_trials(model, options, seconds[model])]
    torch.set_default_device("cuda")
    torch.cuda.set_stream(torch.cuda.Stream())  # A graph cannot be captured on the default stream.
    for model, compile_seconds in compile_trials(trials, options.source).items():
        seconds[model]["sample"] = compile_seconds
    with options.timings.open("w", buffering=1, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "tokens", "source", *LAUNCH_KEYS, "time_us"])
        for model, model_trials in itertools.groupby(trials, lambda trial: trial.model):
            times_us = defaultdict(list)
            for _, group in itertools.groupby(model_trials, lambda trial: trial.tokens):
                for trial, time_us in time_trials(list(group), options.source):
                    writer.writerow([*trial[:3], *map(trial.entry.get, LAUNCH_KEYS), f"{time_us:.2f}"])
                    times_us[trial.source].append(time_us)
            print_summary(model, times_us, seconds[model], options.sample)


if __name__ == "__main__":
    main()
