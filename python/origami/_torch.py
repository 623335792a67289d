"""Reads PyTorch's types and devices without importing PyTorch."""

import functools
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import origami

from . import origami as _core

_DTYPE_NAMES = (
    "float32",
    "float64",
    "complex64",
    "complex128",
    "float16",
    "bfloat16",
    "int32",
    "int8",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float4_e2m1fn_x2",
)


@functools.cache
def get_data_type(dtype: Any) -> _core.data_type_t:
    """Converts a torch, NumPy or Triton dtype, a name such as "f4", or a data_type_t."""
    return dtype if isinstance(dtype, _core.data_type_t) else _core.string_to_datatype(str(dtype))


@functools.cache
def get_short_name(dtype: Any) -> str:
    """The type's name in AMD's selectors, which call every FP8 encoding "f8"."""
    name = get_data_type(dtype).short_name
    return "f8" if "f8" in name else name


class ShortNames(Mapping[Any, str]):
    """get_short_name as a mapping. Only iteration imports PyTorch."""

    def __getitem__(self, dtype: Any) -> str:
        try:
            return get_short_name(dtype)
        except ValueError:
            raise KeyError(dtype) from None

    def __iter__(self) -> Iterator[Any]:
        import torch

        return (getattr(torch, name) for name in _DTYPE_NAMES if hasattr(torch, name))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@functools.cache
def get_transposes(a_is_k_major: bool, b_is_k_major: bool) -> tuple[_core.transpose_t, _core.transpose_t]:
    """The BLAS transposes of A and B, given whether k is the contiguous axis of each."""
    transposed, normal = _core.transpose_t.T, _core.transpose_t.N
    return transposed if a_is_k_major else normal, normal if b_is_k_major else transposed


def get_device_index(device: Any) -> int:
    """Accepts a torch.device or an index. A device without an index is PyTorch's current one."""
    index = device if isinstance(device, int) else device.index
    if isinstance(index, int):
        return index
    if index is not None:
        raise TypeError(f"device is {device!r}, not a torch.device")
    torch = sys.modules.get("torch")
    return int(torch.cuda.current_device()) if torch and torch.cuda.is_initialized() else 0


def get_hardware(device: Any) -> _core.hardware_t:
    """Accepts a hardware_t, or queries the device that get_device_index returns."""
    if isinstance(device, _core.hardware_t):
        return device
    # Called through the package, where clients' tests replace the query.
    return origami.get_hardware_for_device(get_device_index(device))


def is_compiling() -> bool:
    """Whether torch.compile or torch.export is tracing the caller."""
    compiler = getattr(sys.modules.get("torch"), "compiler", None)
    return compiler is not None and bool(compiler.is_compiling())
