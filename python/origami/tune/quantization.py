"""The data types and scales of a model's weights, from its config or from the command line."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .workload.gemm import parse_type

UNQUANTIZED_TYPES = ("bf16", "f16", "f32")
DEFAULT_GROUP_SIZE = 128
MIN_GROUP_SIZE = 32
# The servers' scheme names, each with its weight type and whether the activations have that type too.
SCHEMES = {
    "fp8_w8a8": ("f8", True),
    "fp8_w8a16": ("f8", False),
    "int8_w8a8": ("i8", True),
    "int8_w8a16": ("i8", False),
    "int4_w4a16": ("i4", False),
    "mxfp4": ("f4", False),
}
_TYPE_SCHEMES = {"f8": "fp8_w8a8", "f8_fnuz": "fp8_w8a8", "i8": "int8_w8a8", "i4": "int4_w4a16", "f4": "mxfp4"}


@dataclass(frozen=True)
class Quantization:
    """`base_type` is that of unquantized layers and of every output. `scheme` is a key of SCHEMES, or None."""

    base_type: str = "bf16"
    scheme: str | None = None
    block_shape: tuple[int, int] | None = None  # (block_n, block_k) of a w8a8 scheme
    group_size: int = 0  # Weights along k that share a scale in a weight-only scheme; 0 for a whole row.
    is_per_channel: bool = False

    @property
    def block_k(self) -> int:
        return self.block_shape[1] if self.block_shape else 0

    @property
    def weight_type(self) -> str:
        return SCHEMES[self.scheme][0] if self.scheme else self.base_type

    @property
    def activation_type(self) -> str:
        return self.weight_type if self.scheme and SCHEMES[self.scheme][1] else self.base_type

    def fit_group(self, *k_sizes: int) -> "Quantization":
        """Halves the weight group until it divides all of `k_sizes`, as the servers do."""
        group_size = self.group_size
        while group_size > MIN_GROUP_SIZE and any(k % group_size for k in k_sizes):
            group_size //= 2
        return dataclasses.replace(self, group_size=group_size)


def resolve_quantization(
    config: Mapping[str, Any], type_name: str | None = None, block_shape: Sequence[int] | None = None
) -> Quantization:
    """`type_name` and `block_shape` override the model config. Naming the config's own scheme keeps its scales."""
    base_type = parse_type("dtype", str(config.get("dtype") or config.get("torch_dtype") or "bf16"))
    if base_type not in UNQUANTIZED_TYPES:
        base_type = "bf16"
    if type_name is None:
        quantization = _read_quantization_config(config.get("quantization_config") or {}, base_type)
    else:
        quantization = parse_quantization(type_name, base_type)
        try:
            declared = _read_quantization_config(config.get("quantization_config") or {}, base_type)
        except ValueError:
            declared = quantization
        if quantization.scheme and declared.scheme == quantization.scheme:
            quantization = declared
    if block_shape is None:
        return quantization
    if quantization.scheme not in ("fp8_w8a8", "int8_w8a8"):
        raise ValueError(f"--block-shape needs --type f8 or i8, but the type is {quantization.scheme or base_type}")
    return dataclasses.replace(quantization, block_shape=parse_block_shape(block_shape), is_per_channel=False)


def parse_quantization(type_name: str, base_type: str = "bf16") -> Quantization:
    """`type_name` is a data type or a key of SCHEMES."""
    scheme = type_name.lower()
    if scheme not in SCHEMES:
        data_type = parse_type("--type", type_name)
        if data_type in UNQUANTIZED_TYPES:
            return Quantization(data_type)
        if data_type not in _TYPE_SCHEMES:
            raise ValueError(f"--type is {type_name!r}, expected one of {', '.join((*UNQUANTIZED_TYPES, *SCHEMES))}")
        scheme = _TYPE_SCHEMES[data_type]
    group_size = DEFAULT_GROUP_SIZE if scheme == "int4_w4a16" else 0
    return Quantization(base_type, scheme, group_size=group_size, is_per_channel=scheme == "int8_w8a8")


def parse_block_shape(value: Any) -> tuple[int, int]:
    if not (isinstance(value, list | tuple) and len(value) == 2 and all(type(x) is int and x > 0 for x in value)):
        raise ValueError(f"the weight block shape is {value!r}, expected two positive integers")
    return value[0], value[1]


def _read_quantization_config(config: Any, base_type: str) -> Quantization:
    if not config:
        return Quantization(base_type)
    try:
        quantization = _convert_quantization_config(config, base_type)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"quantization_config is malformed ({error!r}); pass --type") from None
    if quantization is None or quantization.scheme not in SCHEMES:
        raise ValueError(
            f"quantization_config with quant_method {config.get('quant_method')!r} is not supported; pass --type"
        )
    return quantization


def _convert_quantization_config(config: Mapping[str, Any], base_type: str) -> Quantization | None:
    method = str(config.get("quant_method", "")).lower()
    if method in ("fp8", "blockwise_int8") or config.get("quant_algo") == "FP8":
        block_shape = config.get("weight_block_size")
        scheme = "int8_w8a8" if method == "blockwise_int8" else "fp8_w8a8"
        return Quantization(base_type, scheme, None if block_shape is None else parse_block_shape(block_shape))
    if method in ("fbgemm_fp8", "w8a8_fp8", "w8a8_int8"):
        return Quantization(base_type, "fp8_w8a8" if "fp8" in method else "int8_w8a8", is_per_channel=True)
    if method in ("awq", "gptq"):
        bits = config.get("bits", config.get("w_bit"))
        group_size = config.get("group_size", config.get("q_group_size", 0))
        return Quantization(base_type, f"int{bits}_w{bits}a16", group_size=max(group_size, 0))
    if method == "mxfp4":
        return Quantization(base_type, "mxfp4")
    if method == "compressed-tensors":
        formats = {_convert_config_group(group, base_type) for group in config["config_groups"].values()}
        return formats.pop() if len(formats) == 1 else None
    return None


def _convert_config_group(group: Mapping[str, Any], base_type: str) -> Quantization:
    weights, activations = group["weights"], group.get("input_activations")
    bits, strategy = weights["num_bits"], weights.get("strategy")
    prefix = "fp" if weights.get("type") == "float" else "int"
    scheme = f"{prefix}{bits}_w{bits}a{activations['num_bits'] if activations else 16}"
    if not activations:
        return Quantization(base_type, scheme, group_size=max(weights.get("group_size") or 0, 0))
    block_shape = parse_block_shape(weights.get("block_structure")) if strategy == "block" else None
    return Quantization(base_type, scheme, block_shape, is_per_channel=strategy == "channel")
