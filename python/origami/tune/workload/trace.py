"""Reads a PyTorch profiler trace (Chrome trace JSON), one event at a time."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from .gemm import Gemm, Workload, parse_count, parse_type

_CHUNK_SIZE = 1 << 20
_MAX_EVENT_SIZE = 1 << 24
_EVENTS_START = re.compile(r'"traceEvents"\s*:\s*\[')
_SEPARATOR = re.compile(r"[\s,]*")
_TYPE_ALIASES = {"signed char": "i8", "int": "i32", "long int": "i64"}
_TYPE_ALIASES |= {"c10::complex<float>": "c32", "c10::complex<double>": "c64"}
# Values of c10::ScalarType.
_SCALAR_TYPES = {"5": "f16", "6": "f32", "7": "f64", "15": "bf16"}
_SCALAR_TYPES |= {"23": "bf8", "24": "f8", "25": "bf8_fnuz", "26": "f8_fnuz"}


class _Signature(NamedTuple):
    mat1_index: int
    rank: int = 2
    out_dtype_index: int | None = None
    output_type: str | None = None


# aten::linear and aten::matmul enclose one of these events, so they are not counted.
_OPERATORS = {
    "aten::mm": _Signature(0, out_dtype_index=2),
    "aten::bmm": _Signature(0, rank=3, out_dtype_index=2),
    "aten::_scaled_mm": _Signature(0, out_dtype_index=6),
    "aten::_int_mm": _Signature(0, output_type="i32"),
    "aten::addmm": _Signature(1),
    "aten::addmm_": _Signature(1),
    "aten::_addmm_activation": _Signature(1),
    "aten::baddbmm": _Signature(1, rank=3),
    "aten::baddbmm_": _Signature(1, rank=3),
}


def read_trace(stream: TextIO) -> Workload:
    workload = Workload()
    events = _EventReader(stream)
    try:
        for event in events:
            if not (isinstance(event, dict) and event.get("cat") == "cpu_op" and str(event.get("name")) in _OPERATORS):
                workload.skipped_count += 1
                continue
            try:
                workload.calls[_convert_event(event["name"], event.get("args"))] += 1
            except ValueError as error:
                workload.add_error(events.get_line_number(), error)
    except ValueError as error:
        workload.add_error(events.get_line_number(), error)
    return workload


class _EventReader:
    """Iterates over `traceEvents` in bounded memory. Unlike a streaming JSON library, it can report a line number."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._buffer = ""
        self._offset = 0
        self._counted_offset = 0
        self._line_number = 1

    def get_line_number(self) -> int:
        """The line on which the current event starts."""
        self._line_number += self._buffer.count("\n", self._counted_offset, self._offset)
        self._counted_offset = self._offset
        return self._line_number

    def __iter__(self) -> Iterator[Any]:
        while not (start := _EVENTS_START.search(self._buffer)):
            if not self._read_chunk():
                raise ValueError("traceEvents is not an array")
        end = start.end()
        decode = json.JSONDecoder(strict=False).raw_decode
        while True:
            separator = _SEPARATOR.match(self._buffer, end)
            self._offset = separator.end() if separator else end
            if self._buffer.startswith("]", self._offset):
                return
            try:
                event, end = decode(self._buffer, self._offset)
            except json.JSONDecodeError as error:
                if not self._read_chunk():
                    raise ValueError(f"the trace is truncated or is not valid JSON: {error.msg}") from None
                end = 0
            else:
                yield event

    def _read_chunk(self) -> bool:
        """Discards the text before the current event and appends a chunk. Returns whether there was one."""
        self.get_line_number()
        chunk = self._stream.read(_CHUNK_SIZE) if len(self._buffer) - self._offset < _MAX_EVENT_SIZE else ""
        self._buffer = self._buffer[self._offset :] + chunk
        self._offset = self._counted_offset = 0
        return bool(chunk)


def _convert_event(name: str, arguments: Any) -> Gemm:
    if not isinstance(arguments, dict) or "Input Dims" not in arguments:
        raise ValueError(f"{name} has no 'Input Dims'; profile with record_shapes=True")
    try:
        return _convert_arguments(_OPERATORS[name], arguments)
    except KeyError as error:
        raise ValueError(f"{name} has no {error}") from None
    except (AttributeError, IndexError, TypeError):
        raise ValueError(f"{name} has malformed 'Input Dims', 'Input Strides' or 'Input type'") from None


def _convert_arguments(signature: _Signature, arguments: Mapping[str, Any]) -> Gemm:
    dims, strides, types = arguments["Input Dims"], arguments["Input Strides"], arguments["Input type"]
    mat1, mat2 = signature.mat1_index, signature.mat1_index + 1
    ranks = len(dims[mat1]), len(dims[mat2])
    if ranks != (signature.rank, signature.rank) or dims[mat1][-1] != dims[mat2][-2]:
        raise ValueError(f"operands of sizes {dims[mat1]} and {dims[mat2]} cannot be multiplied")
    sizes = (1, *dims[mat1], dims[mat2][-1])[-4:]
    batch, rows, k, columns = (parse_count("a dimension", str(size)) for size in sizes)
    mat1_type, mat2_type = (_parse_tensor_type(types[index]) for index in (mat1, mat2))
    output_type = _get_output_type(signature, arguments.get("Concrete Inputs", ())) or mat1_type

    # PyTorch computes a row-major output as the transposed product, which exchanges the operands.
    has_out_tensor = len(dims) > mat2 + 1 and dims[-1] == [*dims[mat1][:-1], columns]
    if has_out_tensor and _is_column_major(strides[-1]):
        trans_a, trans_b = ("N" if _is_column_major(strides[index]) else "T" for index in (mat1, mat2))
        return Gemm(rows, columns, k, batch, trans_a, trans_b, mat1_type, mat2_type, output_type)
    trans_a, trans_b = ("T" if _is_column_major(strides[index]) else "N" for index in (mat2, mat1))
    return Gemm(columns, rows, k, batch, trans_a, trans_b, mat2_type, mat1_type, output_type)


def _is_column_major(strides: Sequence[int]) -> bool:
    """PyTorch copies a tensor with no unit stride to row-major order."""
    return int(strides[-1]) != 1 and int(strides[-2]) == 1


def _parse_tensor_type(text: str) -> str:
    return parse_type("Input type", _TYPE_ALIASES.get(text, text.removeprefix("c10::")))


def _get_output_type(signature: _Signature, concrete_inputs: Sequence[str]) -> str | None:
    index = signature.out_dtype_index
    code = str(concrete_inputs[index]) if index is not None and index < len(concrete_inputs) else ""
    if code and code not in _SCALAR_TYPES:
        raise ValueError(f"out_dtype is {code!r}, expected one of {', '.join(_SCALAR_TYPES)}")
    return _SCALAR_TYPES.get(code, signature.output_type)
