"""Infers a GEMM from a launch. Names propose each tensor's role, and shapes must confirm it."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from .. import origami as _core
from .._torch import get_transposes
from .arguments import Arguments, InferenceError, Operation, Tensor, read_tensor

TENSOR_PATTERNS = {
    "a": r"a|x|in|inp|input|lhs|mat1|act|activations?|hidden_states",
    "b": r"b|w|q?weights?|rhs|mat2",
    "out": r"[cdoyz]|out|output|result",
}
_PATTERNS = {
    **TENSOR_PATTERNS,
    "auxiliary": r".*(bias|scale|zero|zp|mask|residual|lock|workspace|offs|ind(ex|ices)).*|[abxw]_?s",
    "m": r"(size_)?m(_size)?",
    "n": r"(size_)?n(_size)?",
    "k": r"(size_)?k(_size)?",
    "batch": r"b|batch(_size|_count)?",
    "a_m_stride": r"stride_?[ax]_?m",
    "a_k_stride": r"stride_?[ax]_?k",
    "b_k_stride": r"stride_?[bw]_?k",
    "b_n_stride": r"stride_?[bw]_?n",
    "scale_block": r"group_k|scale_block(_k)?",
}
_TYPE_FIELDS = {"a": "a_dtype", "b": "b_dtype", "out": "d_dtype"}


@dataclass(slots=True)
class _Matrix:
    """A tensor, read as a batch of matrices."""

    tensor: Tensor
    batch: int
    is_row_major: bool
    leading_dimension: int  # 0 if packed.


def _make_matrix(
    tensor: Tensor, batch: int, row_axis: int, column_axis: int, rows: int, columns: int
) -> _Matrix | None:
    strides = tensor.value.stride()
    row_stride, column_stride = strides[row_axis], strides[column_axis]
    if column_stride == 1:
        return _Matrix(tensor, batch, True, row_stride if row_stride > columns and rows > 1 else 0)
    if row_stride == 1:
        return _Matrix(tensor, batch, False, column_stride if column_stride > rows and columns > 1 else 0)
    return None


def _match_shape(tensor: Tensor, rows: int, columns: int, batch: int | None) -> _Matrix | None:
    """None unless the tensor holds matrices of `rows` x `columns`, with one contiguous axis."""
    shape = tensor.shape
    if len(shape) < 2:
        return _Matrix(tensor, 1, rows == 1, 0) if 1 in (rows, columns) and shape == (rows * columns,) else None
    if shape[-2:] == (rows, columns):
        return _make_matrix(tensor, math.prod(shape[:-2]), -2, -1, rows, columns)
    if shape[-2:] == (columns, rows):
        return _make_matrix(tensor, math.prod(shape[:-2]), -1, -2, rows, columns)
    if len(shape) == 3 and shape[::2] == (rows, columns):
        return _make_matrix(tensor, shape[1], 0, 2, rows, columns)
    for count in (1, batch or 1):  # The kernel flattens the leading axes.
        if shape[-1] == columns and math.prod(shape[:-1]) == count * rows:
            return _make_matrix(tensor, count, -2, -1, rows, columns)
    return None


def _read_packed(tensor: Tensor, rows: int, columns: int) -> _Matrix:
    """Reads a tensor whose role is certain but whose extents differ, as when a byte holds two elements."""
    shape = tensor.shape
    if len(shape) < 2:
        return _Matrix(tensor, 1, True, 0)
    is_transposed = rows != shape[-2] and columns != shape[-1] and (columns == shape[-2] or rows == shape[-1])
    return _Matrix(tensor, math.prod(shape[:-2]), tensor.value.stride()[-2 if is_transposed else -1] == 1, 0)


def _find_matrices(arguments: Arguments, role: str, rows: int, columns: int, batch: int | None) -> list[_Matrix]:
    """The tensors that can have the role: those named for it, or if there is none, any of the right shape."""
    named = arguments.find_tensors(role)
    tensors = named or [
        tensor
        for name, value in arguments.values.items()
        if name not in arguments.names_by_role["auxiliary"] and (tensor := read_tensor(name, value))
    ]
    if matrices := [matrix for tensor in tensors if (matrix := _match_shape(tensor, rows, columns, batch))]:
        return matrices
    if len(named) == 1 and (
        role in arguments.stated or _TYPE_FIELDS[role] in arguments.stated or "_x2" in str(named[0].value.dtype)
    ):
        return [_read_packed(named[0], rows, columns)]
    shapes = ", ".join(f"{tensor.name} is {tensor.shape}" for tensor in tensors) or "there is none"
    raise InferenceError(f'no tensor is a dense {rows}x{columns} {role} ({shapes}); pass {role}="NAME"')


def _is_plausible(arguments: Arguments, matrices: tuple[_Matrix, ...]) -> bool:
    """Whether the tensors are distinct and, unless their names decide the roles, in the order a, b, out."""
    names = [matrix.tensor.name for matrix in matrices]
    if len(set(names)) < len(names):
        return False
    inferred = [(role, name) for role, name in zip(_TYPE_FIELDS, names, strict=True) if role not in arguments.stated]
    if all(name in arguments.names_by_role[role] for role, name in inferred):
        return True
    stated = [arguments.stated[role] for role in _TYPE_FIELDS if role in arguments.stated]
    if any(arguments.values[name] is tensor for _, name in inferred for tensor in stated):
        return False
    positions = [list(arguments.values).index(name) for _, name in inferred]
    return positions == sorted(positions)


def _is_k_major(arguments: Arguments, k_stride_role: str, outer_stride_role: str, default: bool) -> bool:
    """A stride argument overrides the tensor, whose shape does not show the k axis when it is square."""
    if (k_stride := arguments.find_integer(k_stride_role)) is not None:
        return k_stride == 1
    outer_stride = arguments.find_integer(outer_stride_role)
    return default if outer_stride is None else outer_stride != 1


def _get_batch(arguments: Arguments, a: _Matrix, b: _Matrix, out: _Matrix, batch: int | None) -> int:
    if batch is not None and "batch" in arguments.stated:
        return batch
    if {a.batch, b.batch, 1} != {out.batch, 1} or batch not in (None, out.batch):
        shapes = ", ".join(f"{matrix.tensor.name} {matrix.tensor.shape}" for matrix in (a, b, out))
        raise InferenceError(f'the batch is inconsistent among the arguments ({shapes}); pass batch="NAME"')
    return out.batch


def _read_operands(arguments: Arguments, a: _Matrix, b: _Matrix, out: _Matrix, batch: int | None) -> dict[str, Any]:
    a_transpose, b_transpose = get_transposes(
        _is_k_major(arguments, "a_k_stride", "a_m_stride", a.is_row_major),
        _is_k_major(arguments, "b_k_stride", "b_n_stride", not b.is_row_major),
    )
    return {
        "batch": _get_batch(arguments, a, b, out, batch),
        "a_transpose": a_transpose,
        "b_transpose": b_transpose,
        "a_dtype": arguments.get_data_type("a_dtype", a.tensor),
        "b_dtype": arguments.get_data_type("b_dtype", b.tensor),
        "d_dtype": arguments.get_data_type("d_dtype", out.tensor),
        "lda": a.leading_dimension,
        "ldb": b.leading_dimension,
        "ldd": out.leading_dimension if out.is_row_major else 0,
    }


def _infer_fields(arguments: Arguments) -> dict[str, Any]:
    m, n, k = arguments.get_integer("m"), arguments.get_integer("n"), arguments.get_integer("k")
    batch = arguments.find_integer("batch")
    assignments = itertools.product(
        _find_matrices(arguments, "a", m, k, batch),
        _find_matrices(arguments, "b", k, n, batch),
        _find_matrices(arguments, "out", m, n, batch),
    )
    readings = [_read_operands(arguments, *each, batch) for each in assignments if _is_plausible(arguments, each)]
    if not readings or readings.count(readings[0]) < len(readings):
        raise InferenceError('the roles of the tensors are ambiguous; pass a="NAME", b="NAME" and out="NAME"')

    fields = readings[0]
    fields["size"] = _core.dim3_t(m, n, k)
    if scale_block := arguments.find_integer("scale_block"):
        for operand in "ab":
            if _core.datatype_to_bits(fields[f"{operand}_dtype"]) <= 8:
                fields[f"{operand}_mx_block_size"] = scale_block
    return fields


GEMM = Operation(
    problem_type=_core.problem_t,
    patterns=_PATTERNS,
    keywords=(*TENSOR_PATTERNS, "m", "n", "k", "a_k_stride", "b_k_stride", "scale_block"),
    is_signature=lambda names: bool(names["m"] and names["n"] and names["k"]),
    infer_fields=_infer_fields,
)
