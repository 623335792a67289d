"""Recovers the server and the layer of an existing config file from its name."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

from .layers import DenseLayer, Layer, MoeLayer
from .model_config import ModelConfig
from .quantization import SCHEMES, Quantization, resolve_quantization
from .servers.aiter import FAMILIES

# What a name omits is tried over these values, which span current models.
PLAUSIBLE_SIZES = (4096, 2048, 7168)
PLAUSIBLE_TOP_K = (8, 2, 4, 1)

_SIZE = r"[1-9]\d{0,7}"
_DEVICE_AND_TYPE = (
    r"device_name=[^,]+?(?:,dtype=(?P<dtype>\w+?))?"
    rf"(?:,block_shape=\[(?P<block_n>{_SIZE}),(?P<space> ?)(?P<block_k>{_SIZE})\])?"
)
_MOE_NAME = re.compile(
    rf"E=(?P<e>{_SIZE}),N=(?P<n>{_SIZE}),{_DEVICE_AND_TYPE}(?P<channel>,per_channel_quant=True)?(?P<down>_down)?\.json"
)
_DENSE_NAME = re.compile(rf"N=(?P<n>{_SIZE}),K=(?P<k>{_SIZE}),{_DEVICE_AND_TYPE}\.json")
_AITER_NAME = re.compile(rf"(?:gfx\w+-)?(?P<family>{'|'.join(FAMILIES)})(?:-N=(?P<n>{_SIZE})-K=(?P<k>{_SIZE}))?\.json")


class FileIdentity(NamedTuple):
    """`layers` has one element if the name and the model determine the layer, and otherwise each plausible one."""

    server_key: str
    layers: list[Layer]


def identify_file(path: Path, server_key: str | None, model: ModelConfig | None) -> FileIdentity:
    """`server_key` overrides the server that the name suggests."""
    if name := _AITER_NAME.fullmatch(path.name):
        shapes = [(int(name["n"]), int(name["k"]))] if name["n"] else itertools.product(PLAUSIBLE_SIZES, repeat=2)
        return FileIdentity("aiter", [DenseLayer(n, k, FAMILIES[name["family"]]) for n, k in shapes])
    if (name := _DENSE_NAME.fullmatch(path.name)) and name["block_k"]:
        layer = DenseLayer(int(name["n"]), int(name["k"]), _parse_quantization(name))
        return FileIdentity(server_key or ("sglang" if name["space"] else "vllm"), [layer])
    if name := _MOE_NAME.fullmatch(path.name):
        has_sglang_suffix = name["space"] or name["channel"] or (name["down"] and not name["block_k"])
        is_sglang = has_sglang_suffix or path.resolve().parent.name.startswith("triton_")
        server_key = server_key or ("sglang" if is_sglang else "vllm")
        return FileIdentity(server_key, _list_moe_layers(name, server_key, model))
    raise ValueError(
        "the name is not that of a config file: expected E=<E>,N=<N>,device_name=<name>[...].json, "
        "N=<N>,K=<K>,device_name=<name>,dtype=fp8_w8a8,block_shape=[<n>,<k>].json, "
        f"or <arch>-<family>[-N=<N>-K=<K>].json with a family among {', '.join(FAMILIES)}"
    )


def _parse_quantization(name: re.Match[str]) -> Quantization:
    label = name["dtype"]
    if label == "float32":
        return Quantization("f32")
    if label is not None and label not in SCHEMES:
        raise ValueError(f"dtype is {label!r}, which neither vLLM nor SGLang looks up")
    block_shape = (int(name["block_n"]), int(name["block_k"])) if name["block_k"] else None
    return Quantization(scheme=label or ("int8_w8a8" if block_shape else None), block_shape=block_shape)


def _list_moe_layers(name: re.Match[str], server_key: str, model: ModelConfig | None) -> list[Layer]:
    quantization = _parse_quantization(name)
    local_count = int(name["e"])
    intermediate = int(name["n"]) * (2 if server_key == "sglang" and quantization.weight_type == "i4" else 1)
    if model is None:
        routings = [
            (local_count * ep, top_k, hidden)
            for ep, top_k, hidden in itertools.product((1, 8), PLAUSIBLE_TOP_K, PLAUSIBLE_SIZES)
            if top_k <= local_count * ep
        ]
    elif model.experts is None:
        raise ValueError("--model has no experts, but this is an MoE file")
    else:
        count, top_k, hidden, *_ = model.experts
        shared_count = int(count % local_count != 0 and model.has_fusable_shared_expert)
        ep, remainder = divmod(count, local_count - shared_count)
        if remainder:
            raise ValueError(f"E is {local_count}, which does not divide the {count} experts of --model")
        routings = [(local_count * ep, top_k + shared_count, hidden)]
        if quantization.scheme in ("int4_w4a16", "int8_w8a16"):  # The name omits the weight group.
            quantization = resolve_quantization(model.fields, quantization.scheme).fit_group(hidden, intermediate)
    return [MoeLayer(local_count, *routing, intermediate, quantization, bool(name["down"])) for routing in routings]
