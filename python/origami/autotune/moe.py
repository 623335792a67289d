"""Infers one projection of a mixture-of-experts layer from a launch with the conventions of vLLM's fused_moe_kernel."""

import math
from typing import Any

from .. import origami as _core
from .arguments import Arguments, InferenceError, Operation
from .gemm import TENSOR_PATTERNS

_PATTERNS = {
    **TENSOR_PATTERNS,
    "routing": r"sorted_(token_ids|ids|slots)|(tile_)?expert(s|_ids)",
    "routing_weights": r"(topk|routing)_weights",
    "n": r"n",
    "k": r"k",
    "rows": r"num_valid(_tokens)?|slot_count",
    "rows_per_token": r"top_?k|slots_per_row",
    "scale_block": r"group_k|group_size|scale_block",
    "int4_weights": r"use_int4_w4a16",
    "int8_weights": r"use_int8_w8a16",
}
_SIZE_FIELDS = {"tokens", "experts", "top_k", "hidden", "intermediate"}


def _find_top_k(arguments: Arguments, rows: int) -> int:
    """The down projection is launched with top_k=1, so the layer's top_k comes from a (tokens, top_k, ...) tensor."""
    if "top_k" in arguments.stated:
        return arguments.get_integer("top_k")
    shapes = [tensor.shape[:-1] for tensor in arguments.find_tensors("out")]
    shapes += [tensor.shape for tensor in arguments.find_tensors("routing_weights")]
    return next((shape[1] for shape in shapes if len(shape) == 2 and math.prod(shape) == rows), 1)


def _infer_sizes(arguments: Arguments) -> dict[str, Any]:
    a, b = arguments.get_tensor("a"), arguments.get_tensor("b")
    n, k = arguments.get_integer("n"), arguments.get_integer("k")
    if len(b.shape) != 3 or a.shape[-1:] != (k,):
        raise InferenceError(
            f"{a.name} is {a.shape} and {b.name} is {b.shape}, not (rows, {k}) and (experts, {n}, {k}); "
            f"pass {', '.join(sorted(_SIZE_FIELDS))}"
        )
    rows_per_token = max(arguments.get_integer("rows_per_token"), 1)
    rows = arguments.find_integer("rows")
    if rows is None:
        rows = math.prod(a.shape[:-1]) * rows_per_token
    if rows_per_token > 1:
        top_k, is_gated = rows_per_token, n % 2 == 0
        projection = {"stage": "up", "hidden": k, "intermediate": n // 2 if is_gated else n, "gated": is_gated}
    else:
        top_k = max(_find_top_k(arguments, rows), 1)
        projection = {"stage": "down", "hidden": n, "intermediate": k}
    return {"tokens": rows // top_k, "experts": b.shape[0], "top_k": top_k, **projection}


def _infer_fields(arguments: Arguments) -> dict[str, Any]:
    fields = {} if arguments.stated.keys() >= _SIZE_FIELDS else _infer_sizes(arguments)
    roles = {"a_type": "a", "b_type": "b", "d_type": "out"}
    for flag, weight_type in (("int4_weights", "i4"), ("int8_weights", "i8")):
        if arguments.find_integer(flag):
            fields["b_type"] = weight_type
            roles.pop("b_type", None)
    return {**fields, **arguments.find_data_types(roles), "scale_block": arguments.find_integer("scale_block") or 0}


MOE = Operation(
    problem_type=_core.moe_problem_t,
    patterns=_PATTERNS,
    keywords=(*TENSOR_PATTERNS, "n", "k", "rows_per_token"),
    is_signature=lambda names: bool(names["routing"]),
    infer_fields=_infer_fields,
)
