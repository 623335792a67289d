"""The interface between the benchmark and an operation's kernels."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import torch

import origami

from ..buffers import TORCH_TYPES, Operand
from ..compilation import Variant
from ..errors import require

Tensors = Mapping[str, torch.Tensor]
MAX_INT32 = (1 << 31) - 1
MAX_GRID_YZ = 65535
ALIGNMENT = 16
"""The multiple of elements that Triton specializes a size for."""


class Launch(Protocol):
    def list_variants(self) -> tuple[Variant, ...]: ...

    def list_operands(self) -> dict[str, Operand]:
        """The result is the operand "out"."""

    def run(self, kernels: Sequence[Any], tensors: Tensors) -> None:
        """`kernels` are the compiled variants, in order. `tensors` are flat."""

    def shrink(self) -> "Launch":
        """A launch of the same variants on a small problem that no tile divides."""

    def compute_reference(self, tensors: Tensors) -> torch.Tensor:
        """The value of "out" after `run`, for a result of `shrink`."""


def get_type_name(dtype: origami.data_type_t | None) -> str:
    """Every E4M3 encoding is timed as the GPU's own."""
    name = dtype.short_name.removesuffix("_fnuz") if dtype is not None else "none"
    require(name in TORCH_TYPES, f"the kernels do not support the type {name}")
    return name


def get_output_type_name(dtype: origami.data_type_t | None) -> str:
    name = get_type_name(dtype)
    require(TORCH_TYPES[name].itemsize > 1, f"the kernels do not support the output type {name}")
    return name


def expand_scales(scales: torch.Tensor, shape: tuple[int, int], block: tuple[int, int]) -> torch.Tensor:
    """From flat scales, one for each `block` of a stack of matrices of `shape`, to one for each element."""
    rows, columns = (torch.arange(size, device=scales.device) // step for size, step in zip(shape, block, strict=True))
    return scales.view(-1, int(rows[-1]) + 1, int(columns[-1]) + 1)[:, rows][:, :, columns]
