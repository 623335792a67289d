"""Infers forward attention from a launch whose q, k and v are dense tensors."""

from dataclasses import replace
from typing import Any

from .. import origami as _core
from .arguments import Arguments, InferenceError, Operation, Tensor

_PATTERNS = {
    "q": r"q|query|queries",
    "k": r"k|keys?",
    "v": r"v|values?",
    "backward": r"d[qkvo]|grad_.*",
    "q_heads": r"h|hq|(n|num)?_?(q_|query_)?heads(_q)?|q_head_num",
    "q_length": r"n_ctx(_q)?|q_ctx|(max_)?seq_?lens?(_q)?|q_(seq_?)?len(gth)?",
    "head_stride": r"stride_?q_?h(ead)?|q_head_stride",
    "causal": r"(is_|use_)?causal",
    "stage": r"stage",
    "window": r"(sliding_)?window(_size)?",
    "window_left": r"window(_size)?_left",
}
_SIZE_FIELDS = {"q_heads", "q_length", "kv_length", "head_dim"}
_CAUSAL_STAGE = 3  # The value of STAGE in Triton's fused attention tutorial and its descendants.


def _find_head_axis(arguments: Arguments, q: Tensor) -> int:
    """1 for the layout (batch, heads, length, dim), and 2 for (batch, length, heads, dim)."""
    heads, length = arguments.find_integer("q_heads"), arguments.find_integer("q_length")
    head_stride = arguments.find_integer("head_stride")
    axes = [axis for axis in (1, 2) if heads in (None, q.shape[axis]) and length in (None, q.shape[3 - axis])]
    if len(axes) == 2 and head_stride is not None:
        axes = [axis for axis in axes if q.value.stride()[axis] == head_stride]
    if not axes or (len(axes) == 2 and q.shape[1] != q.shape[2]):
        raise InferenceError(f'{q.name} is {q.shape}, and no argument identifies its head axis; pass q_heads="NAME"')
    if len(axes) == 2:
        # Both layouts give q the same sizes. In k, only the head count must divide q's.
        k_shape = arguments.get_tensor("k").shape
        return 2 if k_shape[1] > k_shape[2] else 1
    return axes[0]


def _infer_sizes(arguments: Arguments) -> dict[str, Any]:
    q, k, v = (arguments.get_tensor(role) for role in "qkv")
    if len(q.shape) == 3 and arguments.find_integer("q_length") == q.shape[1]:
        q, k, v = (replace(tensor, shape=(1, *tensor.shape)) for tensor in (q, k, v))  # The heads include the batch.
        head_axis = 1
    else:
        head_axis = _find_head_axis(arguments, q) if len(q.shape) == 4 else 0
    is_dense = len(q.shape) == len(k.shape) == len(v.shape) == 4
    if not is_dense or q.shape[::3] != k.shape[::3] or k.shape[:3] != v.shape[:3]:
        raise InferenceError(
            f"{q.name} {q.shape}, {k.name} {k.shape} and {v.name} {v.shape} are not dense; "
            f"pass batch, kv_heads, {', '.join(sorted(_SIZE_FIELDS))}"
        )
    length_axis = 3 - head_axis
    return {
        "batch": q.shape[0],
        "q_heads": q.shape[head_axis],
        "kv_heads": k.shape[head_axis],
        "q_length": q.shape[length_axis],
        "kv_length": k.shape[length_axis],
        "head_dim": q.shape[3],
        "v_head_dim": v.shape[3],
    }


def _find_window(arguments: Arguments) -> int:
    """Keys visible to a query; 0 for all. Kernels disable the window with 0 or a negative size."""
    if (left := arguments.find_integer("window_left")) is not None and left > 0:
        return left + 1
    return max(arguments.find_integer("window") or 0, 0)


def _infer_fields(arguments: Arguments) -> dict[str, Any]:
    if gradients := arguments.names_by_role["backward"]:
        raise InferenceError(f"{gradients[0]} indicates a backward kernel, and only forward attention is modeled")
    fields = {} if arguments.stated.keys() >= _SIZE_FIELDS else _infer_sizes(arguments)
    causal = arguments.find_integer("causal")
    fields["causal"] = arguments.find_integer("stage") == _CAUSAL_STAGE if causal is None else bool(causal)
    return {**fields, **arguments.find_data_types({"type": "q", "kv_type": "k"}), "window": _find_window(arguments)}


ATTENTION = Operation(
    problem_type=_core.attention_problem_t,
    patterns=_PATTERNS,
    keywords=("q", "k", "v"),
    is_signature=lambda names: bool(names["q"] and names["k"] and names["v"]),
    infer_fields=_infer_fields,
)
