"""An attention_problem_t and an attention_config_t as a launch of the Triton flash attention kernel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from triton import cdiv, next_power_of_2

import origami

from ..buffers import Operand
from ..compilation import Variant
from ..errors import require
from ..kernels.attention import NO_WINDOW, AttentionKernel, describe_attention, describe_reduction
from .launch import MAX_GRID_YZ, MAX_INT32, Launch, Tensors, get_type_name


@dataclass(frozen=True)
class AttentionLaunch:
    kernel: AttentionKernel
    batch: int
    q_heads: int
    kv_heads: int
    q_length: int
    kv_length: int
    causal: bool
    window: int
    packed_heads: int
    kv_splits: int

    def count_rows(self) -> int:
        return self.batch * self.q_length * self.q_heads

    def list_variants(self) -> tuple[Variant, ...]:
        attention = Variant(describe_attention, (self.kernel,))
        if self.kv_splits == 1:
            return (attention,)
        # The reduction does not depend on the tile, so all tiles share its variant.
        untiled = self.kernel._replace(block_m=0, block_n=0, waves=0, stages=0, waves_per_eu=0)
        return attention, Variant(describe_reduction, (untiled, next_power_of_2(self.kv_splits)))

    def list_operands(self) -> dict[str, Operand]:
        kernel, row_count, key_count = self.kernel, self.count_rows(), self.batch * self.kv_length * self.kv_heads
        operands = {
            "q": Operand(kernel.dtype, row_count * kernel.head_dim),
            "k": Operand(kernel.kv_dtype or kernel.dtype, key_count * kernel.head_dim),
            "v": Operand(kernel.kv_dtype or kernel.dtype, key_count * kernel.v_head_dim),
            "out": Operand(kernel.get_output_type(), row_count * kernel.v_head_dim, is_output=True),
        }
        partial_count = row_count * self.kv_splits if self.kv_splits > 1 else 1
        operands["partial_out"] = Operand("f32", partial_count * kernel.v_head_dim, is_output=True)
        operands["partial_lse"] = Operand("f32", partial_count, is_output=True)
        return operands

    def run(self, kernels: Sequence[Any], tensors: Tensors) -> None:
        kernel, constants = self.kernel, self.kernel.get_constants()
        row_tiles = cdiv(self.q_length * self.packed_heads, kernel.block_m)
        kernels[0][row_tiles, self.batch * self.q_heads // self.packed_heads, self.kv_splits](
            *(tensors[name] for name in ("q", "k", "v", "out", "partial_out", "partial_lse")),
            *(self.q_length, self.kv_length, self.q_heads, self.kv_heads, self.packed_heads),
            *(int(self.causal), self.window or NO_WINDOW, self.kv_splits),
            *constants.values(),
        )
        if self.kv_splits > 1:
            kernels[1][self.count_rows(), 1, 1](
                *(tensors["partial_out"], tensors["partial_lse"], tensors["out"], self.kv_splits),
                *(next_power_of_2(self.kv_splits), kernel.v_head_dim, constants["block_v"]),
            )

    def shrink(self) -> "AttentionLaunch":
        small = replace(self, batch=2, q_heads=4, kv_heads=2, q_length=75, kv_length=333)
        return replace(small, causal=True, window=200, packed_heads=min(self.packed_heads, 2))

    def compute_reference(self, tensors: Tensors) -> torch.Tensor:
        q = tensors["q"].double().view(self.batch, self.q_length, self.q_heads, -1).transpose(1, 2)
        k, v = (
            tensors[name].double().view(self.batch, self.kv_length, self.kv_heads, -1).transpose(1, 2)
            for name in ("k", "v")
        )
        k, v = (tensor.repeat_interleave(self.q_heads // self.kv_heads, 1) for tensor in (k, v))
        positions = torch.arange(self.kv_length, device=q.device)
        distances = positions[-self.q_length :, None] - positions
        scores = (q @ k.mT / math.sqrt(self.kernel.head_dim)).masked_fill(
            (distances < 0) | (distances >= self.window), -math.inf
        )
        return (scores.softmax(-1) @ v).transpose(1, 2).flatten()


def make_attention_launches(problem: origami.attention_problem_t, config: origami.attention_config_t) -> list[Launch]:
    dtype, kv_dtype = get_type_name(problem.type), get_type_name(problem.kv_type)
    kernel = AttentionKernel(
        *(dtype, problem.head_dim, problem.v_head_dim, config.block_m, config.block_n),
        waves=config.waves or 4,
        stages=config.stages,
        kv_dtype="" if kv_dtype == dtype else kv_dtype,
        waves_per_eu=config.waves_per_eu,
    )
    launch = AttentionLaunch(
        *(kernel, problem.batch, problem.q_heads, problem.kv_heads, problem.q_length, problem.kv_length),
        *(problem.causal, problem.window, max(config.packed_heads, 1), max(config.kv_splits, 1)),
    )
    require(
        problem.q_heads % (problem.kv_heads * launch.packed_heads) == 0,
        "kv_heads x packed_heads does not divide q_heads",
    )
    require(
        problem.batch * problem.q_heads // launch.packed_heads <= MAX_GRID_YZ,
        f"batch x q_heads / packed_heads exceeds the grid limit of {MAX_GRID_YZ}",
    )
    require(
        problem.kv_length * problem.kv_heads * max(problem.head_dim, problem.v_head_dim) <= MAX_INT32,
        f"one sequence's keys exceed the attention kernel's limit of {MAX_INT32} elements",
    )
    require(not problem.causal or problem.q_length <= problem.kv_length, "a causal q_length exceeds kv_length")
    return [launch]
