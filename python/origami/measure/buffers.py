"""Device memory for operands. Consecutive launches get different memory, so that their operands are in no cache."""

from typing import NamedTuple

import torch

from .timer import MAX_REPEATS

TORCH_TYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "xf32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8": torch.float8_e4m3fn,
    "i32": torch.int32,
    "i8": torch.int8,
}
_ALIGNMENT = 4096
_MIN_RING_BYTES = 64 << 20
_FILL_ELEMENTS = 1 << 26
_INTEGER_SCALE = 8


class Operand(NamedTuple):
    dtype: str
    element_count: int
    is_output: bool = False

    def count_bytes(self) -> int:
        return self.element_count * int(TORCH_TYPES[self.dtype].itemsize)


class RingBuffers:
    """One ring of inputs and one of outputs for each type. A ring grows to hold the operands of a whole graph."""

    def __init__(self, max_ring_bytes: int, has_fnuz_f8: bool = False, device: str = "cuda") -> None:
        self._max_ring_bytes = max_ring_bytes
        self._types = TORCH_TYPES | ({"f8": torch.float8_e4m3fnuz} if has_fnuz_f8 else {})
        self._device = device
        self._rings: dict[tuple[str, bool], torch.Tensor] = {}
        self._offsets: dict[tuple[str, bool], int] = {}

    def take_slice(self, operand: Operand) -> torch.Tensor:
        key, count = (operand.dtype, operand.is_output), operand.element_count
        # A launch takes up to two large operands from one ring. Powers of two limit how often it is reallocated.
        graph_bytes = max(1 << (2 * MAX_REPEATS * operand.count_bytes()).bit_length(), _MIN_RING_BYTES)
        capacity = max(min(graph_bytes, self._max_ring_bytes) // self._types[operand.dtype].itemsize, count)
        if key not in self._rings or len(self._rings[key]) < capacity:
            self._rings.pop(key, None)
            torch.cuda.empty_cache()
            self._rings[key], self._offsets[key] = self._make_random_tensor(operand.dtype, capacity), 0
        ring = self._rings[key]
        start = self._offsets[key] if self._offsets[key] + count <= len(ring) else 0
        self._offsets[key] = start + count + -count % _ALIGNMENT
        return ring[start : start + count]

    def _make_random_tensor(self, dtype: str, element_count: int) -> torch.Tensor:
        """Zeros would draw less power, and so run faster than real data."""
        tensor = torch.empty(element_count, dtype=self._types[dtype], device=self._device)
        scale = 1 if tensor.is_floating_point() else _INTEGER_SCALE
        for chunk in tensor.split(_FILL_ELEMENTS):
            chunk.copy_(torch.randn(len(chunk), device=self._device).mul_(scale))
        return tensor
