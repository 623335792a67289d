"""The layers that a config file can describe, and their problems for a token count."""

from dataclasses import dataclass
from typing import TypeGuard

import origami

from .quantization import Quantization


@dataclass(frozen=True)
class MoeLayer:
    """The experts of one rank. `global_experts` counts those of all ranks."""

    experts: int
    global_experts: int
    top_k: int
    hidden: int
    intermediate: int
    quantization: Quantization
    is_down_only: bool = False

    def make_problem(self, tokens: int) -> origami.moe_problem_t:
        quantization = self.quantization
        return origami.moe_problem_t(
            tokens=tokens,
            experts=self.experts,
            global_experts=self.global_experts,
            top_k=self.top_k,
            hidden=self.hidden,
            intermediate=self.intermediate,
            stage="down" if self.is_down_only else "layer",
            a_type=quantization.activation_type,
            b_type=quantization.weight_type,
            d_type=quantization.base_type,
            scale_block=quantization.block_k or quantization.group_size,
        )


@dataclass(frozen=True)
class DenseLayer:
    """A weight of n output features by k input features. Its problem is row-major, with m over tokens."""

    n: int
    k: int
    quantization: Quantization

    def make_problem(self, tokens: int) -> origami.problem_t:
        quantization = self.quantization
        return origami.problem_t(
            size=(tokens, self.n, self.k),
            a_transpose="T",
            b_transpose="N",
            a_dtype=quantization.activation_type,
            b_dtype=quantization.weight_type,
            d_dtype=quantization.base_type,
            a_mx_block_size=quantization.block_k,
            b_mx_block_size=quantization.block_k,
        )


Layer = MoeLayer | DenseLayer


def is_down_projection(layer: Layer) -> TypeGuard[MoeLayer]:
    """Such a layer shares the token sort of the whole layer, and so must have its BLOCK_SIZE_M."""
    return isinstance(layer, MoeLayer) and layer.is_down_only
