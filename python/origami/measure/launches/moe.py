"""A moe_problem_t and a config_t as launches of the Triton kernel, with the options that vLLM derives."""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from triton import cdiv

import origami

from ..buffers import Operand
from ..compilation import Variant
from ..errors import require
from ..kernels.moe import MoeKernel, apply_serving_options, describe_moe_gemm, sample_routing, sort_slots
from .launch import ALIGNMENT, Launch, Tensors, expand_scales, get_output_type_name, get_type_name


class Routing(NamedTuple):
    """Determines each slot's expert, so that every config of a problem is timed on the same routing."""

    tokens: int
    top_k: int
    experts: int
    global_experts: int
    skew: float = 0
    group_sizes: tuple[int, ...] = ()


@functools.lru_cache(maxsize=4)
def assign_experts(routing: Routing) -> list[int]:
    """The expert of each slot. One from `routing.experts` on is on another GPU."""
    tokens, top_k, experts, global_experts, skew, group_sizes = routing
    rng = random.Random(0)
    if not group_sizes:
        return sample_routing(tokens, global_experts, top_k, skew, rng)
    # Consecutive rows go to different tokens, so no token has an expert twice.
    token_order = rng.sample(range(tokens), tokens)
    slot_experts = [experts] * (tokens * top_k)
    for row, expert in enumerate(expert for expert, size in enumerate(group_sizes) for _ in range(size)):
        slot_experts[token_order[row % tokens] * top_k + row // tokens] = expert
    return slot_experts


@functools.lru_cache(maxsize=16)
def _upload_layout(routing: Routing, block_m: int, device: torch.device) -> tuple[list[torch.Tensor], int]:
    """The kernel's sorted_slots, tile_experts and used_row_tiles, and its max_row_tiles."""
    slot_experts = assign_experts(routing)
    layout = sort_slots(slot_experts, max(routing.global_experts, max(slot_experts) + 1), block_m)
    local_tile_count = sum(expert < routing.experts for expert in layout.tile_experts)
    arrays = layout.sorted_slots, layout.tile_experts, [local_tile_count]
    return [torch.tensor(array, dtype=torch.int32, device=device) for array in arrays], layout.max_row_tiles


@dataclass(frozen=True)
class MoeLaunch:
    """One stage."""

    kernel: MoeKernel
    output_type: str
    routing: Routing
    n: int
    k: int
    slots_per_row: int
    group_m: int

    def count_slots(self) -> int:
        return self.routing.tokens * self.routing.top_k

    def list_variants(self) -> tuple[Variant, ...]:
        return (Variant(describe_moe_gemm, (self.kernel,), (("out", self.output_type),)),)

    def list_operands(self) -> dict[str, Operand]:
        kernel, slot_count, experts = self.kernel, self.count_slots(), self.routing.experts
        row_count = slot_count // self.slots_per_row
        operands = {
            "a": Operand(kernel.dtype, row_count * self.k),
            "b": Operand(kernel.weight_dtype or kernel.dtype, experts * self.n * self.k),
            "out": Operand(self.output_type, slot_count * self.n, is_output=True),
            "routing_weights": Operand("f32", slot_count),
        }
        if block := kernel.scale_block:
            operands["a_scales"] = Operand("f32", row_count * cdiv(self.k, block))
            operands["b_scales"] = Operand("f32", experts * cdiv(self.n, block) * cdiv(self.k, block))
        return operands

    def run(self, kernels: Sequence[Any], tensors: Tensors) -> None:
        weights = tensors["routing_weights"]
        layout, max_row_tiles = _upload_layout(self.routing, self.kernel.block_m, weights.device)
        kernels[0][max_row_tiles * cdiv(self.n, self.kernel.block_n), 1, 1](
            *(tensors["a"], tensors["b"], tensors["out"], *layout, weights),
            *(tensors.get("a_scales", weights), tensors.get("b_scales", weights)),
            *(self.n, self.k, max_row_tiles, self.count_slots(), self.slots_per_row, self.group_m),
            *self.kernel.get_constants().values(),
        )

    def shrink(self) -> "MoeLaunch":
        routing = Routing(tokens=150, top_k=2, experts=3, global_experts=3, group_sizes=(140, 149, 11))
        return replace(self, routing=routing, n=272, k=400, slots_per_row=2)

    def compute_reference(self, tensors: Tensors) -> torch.Tensor:
        a, b = tensors["a"].double().view(-1, self.k), tensors["b"].double().view(-1, self.n, self.k)
        if block := self.kernel.scale_block:
            a = a * expand_scales(tensors["a_scales"], (len(a), self.k), (1, block))[0]
            b = b * expand_scales(tensors["b_scales"], (self.n, self.k), (block, block))
        products = a.repeat_interleave(self.slots_per_row, 0) @ b.mT
        slot_products = products[assign_experts(self.routing), list(range(self.count_slots()))]
        return (slot_products * tensors["routing_weights"][:, None]).flatten()


def make_moe_launches(problem: origami.moe_problem_t, config: origami.config_t, target: Any) -> list[Launch]:
    routing = Routing(
        *(problem.tokens, problem.top_k, problem.experts, problem.global_experts or problem.experts),
        *(problem.skew, tuple(problem.group_sizes)),
    )
    require(config.split_k <= 1, "the MoE kernel does not support split_k")
    require(
        problem.hidden % ALIGNMENT == 0 and problem.intermediate % ALIGNMENT == 0,
        f"the MoE kernel needs hidden and intermediate to be multiples of {ALIGNMENT}",
    )
    require(routing.top_k <= routing.global_experts, "top_k exceeds the number of experts")
    require(sum(routing.group_sizes) <= routing.tokens * routing.top_k, "the group_sizes exceed tokens x top_k")
    dtype, weight_dtype = get_type_name(problem.a_type), get_type_name(problem.b_type)
    kernel = MoeKernel(
        *(dtype, config.mt.m, config.mt.n, config.mt.k),
        waves=config.waves or 4,
        stages=config.stages,
        scale_block=problem.scale_block,
        weight_dtype="" if weight_dtype == dtype else weight_dtype,
    )
    make_stage = functools.partial(
        MoeLaunch,
        apply_serving_options(kernel, target),
        get_output_type_name(problem.d_type),
        routing,
        group_m=max(config.workgroup_mapping, 1),
    )
    up = make_stage(n=problem.intermediate * (1 + problem.gated), k=problem.hidden, slots_per_row=problem.top_k)
    down = make_stage(n=problem.hidden, k=problem.intermediate, slots_per_row=1)
    stages: dict[str, list[Launch]] = {"up": [up], "down": [down], "layer": [up, down]}
    return stages[problem.stage.name]
