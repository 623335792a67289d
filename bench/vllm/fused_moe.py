"""Launches vLLM's own fused MoE kernel on random operands, checks its product and times it."""

import contextlib
import functools
import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import MagicMock

import torch
import triton
import triton.language as tl
from server_source import load_module

from origami.measure.kernels.moe import sample_routing, sort_slots
from origami.tune.layers import MoeLayer
from origami.tune.servers.server import Entry

PACKAGE_DIRECTORY = "vllm/model_executor/layers/fused_moe/"
SOURCE_PREFIXES = [PACKAGE_DIRECTORY + name for name in ("fused_moe.py", "utils.py", "configs/")]
CHECKED_SLOT_COUNT = 16
MAX_RELATIVE_ERROR = 0.02
SLOTS_PER_GRAPH = 4096
MAX_ROUTINGS_PER_GRAPH = 16


class Projection(NamedTuple):
    """The operands of one of the layer's two GEMMs. The scales are None for a 16-bit type."""

    inputs: torch.Tensor
    weights: torch.Tensor
    outputs: torch.Tensor
    input_scales: torch.Tensor | None
    weight_scales: torch.Tensor | None
    is_down: bool


@functools.cache
def load_vllm(source_directory: Path) -> SimpleNamespace:
    """vLLM's fused_moe module, as it runs on this GPU with default settings."""
    capability = triton.runtime.driver.active.get_current_target().arch
    platform = SimpleNamespace(
        simple_compile_backend=None,
        is_cuda=lambda: True,
        is_rocm=lambda: False,
        is_integrated_gpu=lambda _: False,
        is_device_capability=lambda value: value == capability,
        is_device_capability_family=lambda value: value // 10 == capability // 10,
    )
    directory = source_directory / PACKAGE_DIRECTORY
    utilities = load_module(directory / "utils.py", ["vllm", "regex", "torch"], current_platform=platform)
    return load_module(
        directory / "fused_moe.py",
        ["vllm"],
        triton=triton,
        tl=tl,
        current_platform=platform,
        envs=SimpleNamespace(VLLM_BATCH_INVARIANT=False, VLLM_TUNED_CONFIG_FOLDER=None),
        enable_swap_ab=utilities.enable_swap_ab,
        resolve_moe_use_td=lambda: False,
        get_device_name_as_file_name=MagicMock(return_value=torch.cuda.get_device_name().replace(" ", "_")),
        moe_align_block_size=align_slots,
    )


def align_slots(routing: torch.Tensor, block_m: int, experts: int, *_: Any, **__: Any) -> tuple[torch.Tensor, ...]:
    """Replaces vLLM's compiled moe_align_block_size, with outputs of the same sizes."""
    slot_count = routing.numel()
    layout = sort_slots(routing.flatten().tolist(), experts, block_m)
    padded_count = slot_count * block_m if slot_count < experts else slot_count + experts * (block_m - 1)
    sorted_slots = layout.sorted_slots + [slot_count] * (padded_count - len(layout.sorted_slots))
    arrays = sorted_slots, layout.tile_experts, [len(layout.sorted_slots)]
    return tuple(torch.tensor(array, dtype=torch.int32, device=routing.device) for array in arrays)


@functools.cache
def make_weights(experts: int, n: int, k: int, dtype: torch.dtype) -> torch.Tensor:
    return torch.randn(experts, n, k, dtype=torch.bfloat16).to(dtype)


def compile_specialization(source_directory: Path, specialization: str) -> float:
    """Compiles one result of `list_specializations` into Triton's disk cache, and returns the seconds it took."""
    kernel = load_vllm(source_directory).fused_moe_kernel
    start = time.monotonic()
    with contextlib.suppress(RuntimeError):  # The launch reports a compiler error.
        kernel.preload(specialization)
    return time.monotonic() - start


class LayerBenchmark:
    """One layer at one token count. Successive launches use different routings, so that weights are not in L2."""

    def __init__(self, vllm: SimpleNamespace, layer: MoeLayer, tokens: int) -> None:
        self._vllm, self._layer, self._tokens = vllm, layer, tokens
        self._block_shape = list(layer.quantization.block_shape or ()) or None
        slot_count = tokens * layer.top_k
        rng = random.Random(tokens)
        routing_count = min(max(SLOTS_PER_GRAPH // slot_count, 2), MAX_ROUTINGS_PER_GRAPH)
        self._routings = [
            torch.tensor(sample_routing(tokens, layer.experts, layer.top_k, 0, rng), dtype=torch.int32).view(tokens, -1)
            for _ in range(routing_count)
        ]
        self._routing_weights = torch.rand(tokens, layer.top_k) + 0.5
        self._assignments: dict[int, list[Any]] = {}
        self._projections = [
            self._make_projection(tokens, 2 * layer.intermediate, layer.hidden, is_down=False),
            self._make_projection(slot_count, layer.hidden, layer.intermediate, is_down=True),
        ]

    def launch(self, entry: Entry, routing_index: int = 0) -> None:
        """Runs both GEMMs. Sorting, the activation and the final sum do not depend on the tile, and are left out."""
        assignment = self._get_assignments(entry["BLOCK_SIZE_M"])[routing_index]
        for inputs, weights, outputs, input_scales, weight_scales, is_down in self._projections:
            self._vllm.invoke_fused_moe_triton_kernel(
                *(inputs, weights, outputs, input_scales, weight_scales, self._routing_weights, *assignment),
                mul_routed_weight=is_down,
                top_k=1 if is_down else self._layer.top_k,
                config=entry,
                compute_type=tl.bfloat16,
                use_fp8_w8a8=weight_scales is not None,
                **dict.fromkeys(("use_int8_w8a8", "use_int8_w8a16", "use_int4_w4a16", "per_channel_quant"), False),
                block_shape=self._block_shape,
            )

    def list_specializations(self, entry: Entry) -> list[str]:
        """The kernel variants that `launch` would compile, in Triton's serialized form."""
        specializations = []

        def record_and_skip(compile: dict[str, Any], **_: Any) -> bool:
            specializations.append(compile["specialization_data"])
            return True

        with triton.knobs.runtime.scope():
            triton.knobs.runtime.jit_cache_hook = record_and_skip
            self.launch(entry)
        return specializations

    def check_product(self, entry: Entry) -> None:
        """Compares a sample of output rows with an FP32 product, and raises RuntimeError if they differ."""
        for projection in self._projections:
            projection.outputs.fill_(torch.nan)
        self.launch(entry)
        slot_experts = self._routings[0].flatten().tolist()
        slots = random.sample(range(len(slot_experts)), min(CHECKED_SLOT_COUNT, len(slot_experts)))
        for projection in self._projections:
            outputs = projection.outputs.flatten(0, 1)
            expected = torch.stack([self._compute_row(projection, slot, slot_experts[slot]) for slot in slots])
            error = float((outputs[slots].float() - expected).abs().max() / expected.abs().max())
            if not error < MAX_RELATIVE_ERROR or bool(outputs.isnan().any()):
                raise RuntimeError(
                    f"{entry} has relative error {error} or an unwritten output at {self._tokens} tokens"
                )

    def time_entries(self, entries: Sequence[Entry], round_count: int) -> list[float]:
        """The median time of each entry in microseconds. Entries alternate, so that clock drift affects all alike."""
        replays = [self._capture_graph(entry) for entry in entries]
        rounds = []
        for round_index in range(round_count + 1):  # The first round is a warm-up.
            order = random.Random(round_index).sample(range(len(entries)), len(entries))
            events = {index: [torch.cuda.Event(enable_timing=True) for _ in range(2)] for index in order}
            replays[order[-1]]()  # Keeps the queue ahead of the host.
            for index, (start, stop) in events.items():
                start.record()
                replays[index]()
                stop.record()
            torch.cuda.synchronize()
            rounds.append([events[index][0].elapsed_time(events[index][1]) for index in range(len(entries))])
        return [statistics.median(times_ms) * 1000 / len(self._routings) for times_ms in zip(*rounds[1:], strict=True)]

    def _capture_graph(self, entry: Entry) -> Callable[[], None]:
        self.launch(entry)
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin()
        for routing_index in range(len(self._routings)):
            self.launch(entry, routing_index)
        graph.capture_end()
        replay: Callable[[], None] = graph.replay
        return replay

    def _get_assignments(self, block_m: int) -> list[Any]:
        if block_m not in self._assignments:
            arguments = {"BLOCK_SIZE_M": block_m}, self._tokens, self._layer.top_k, self._layer.experts, None
            prepare = self._vllm._prepare_expert_assignment
            self._assignments[block_m] = [prepare(routing, *arguments) for routing in self._routings]
        return self._assignments[block_m]

    def _make_projection(self, row_count: int, n: int, k: int, is_down: bool) -> Projection:
        layer = self._layer
        dtype = torch.float8_e4m3fn if layer.quantization.scheme else torch.bfloat16
        scales = None, None
        if self._block_shape:
            block_n, block_k = self._block_shape
            scales = (
                torch.rand(row_count, k // block_k) + 0.5,
                torch.rand(layer.experts, n // block_n, k // block_k) + 0.5,
            )
        elif layer.quantization.scheme:
            scales = torch.rand(1) + 0.5, torch.rand(layer.experts) + 0.5
        inputs = torch.randn(row_count, k, dtype=torch.bfloat16).to(dtype)
        weights = make_weights(layer.experts, n, k, dtype)
        outputs = torch.empty(self._tokens, layer.top_k, n, dtype=torch.bfloat16)
        return Projection(inputs, weights, outputs, *scales, is_down)

    def _compute_row(self, projection: Projection, slot: int, expert: int) -> torch.Tensor:
        row = slot if projection.is_down else slot // self._layer.top_k
        inputs, weights = projection.inputs[row].float(), projection.weights[expert].float()
        if projection.input_scales is not None and projection.weight_scales is not None:
            input_scales, weight_scales = projection.input_scales, projection.weight_scales[expert]
            if self._block_shape:
                block_n, block_k = self._block_shape
                input_scales = input_scales[row].repeat_interleave(block_k)
                weight_scales = weight_scales.repeat_interleave(block_n, 0).repeat_interleave(block_k, 1)
            inputs, weights = inputs * input_scales, weights * weight_scales
        return weights @ inputs * (self._routing_weights.flatten()[slot] if projection.is_down else 1)
