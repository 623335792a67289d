"""Reads a Hugging Face `config.json` and derives the weight shapes of one rank, as vLLM and SGLang partition them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .files import parse_json_object
from .quantization import Quantization

MAX_DIMENSION = 1 << 24
VOCABULARY_ALIGNMENT = 64
# Keys of architectures with layers, such as linear attention or Mamba, whose projections are not derived here.
_HYBRID_KEYS = ("linear_num_value_heads", "linear_attn_config", "mamba_d_state", "mamba_num_heads", "index_n_heads")


class Linear(NamedTuple):
    """A weight of n output features by k input features, in `layer_count` layers."""

    name: str
    n: int
    k: int
    layer_count: int
    is_quantized: bool = True

    def get_quantization(self, model_quantization: Quantization) -> Quantization:
        """MXFP4 checkpoints quantize only the experts."""
        is_quantized = self.is_quantized and model_quantization.scheme != "mxfp4"
        return model_quantization if is_quantized else Quantization(model_quantization.base_type)


class Experts(NamedTuple):
    """The routed experts of the whole model, before partitioning."""

    expert_count: int
    top_k: int
    hidden: int
    intermediate: int
    layer_count: int


class ModelConfig:
    def __init__(self, document: Mapping[str, Any]) -> None:
        """A multimodal config contributes its language model."""
        nested = document.get("text_config") or document.get("llm_config") or document.get("language_config")
        language_model = nested if isinstance(nested, dict) else document
        inherited = {key: document.get(key) for key in ("quantization_config", "dtype", "torch_dtype")}
        self.fields = {key: value for key, value in (*inherited.items(), *language_model.items()) if value is not None}
        self._hidden = self._get_size("hidden_size")
        self._layer_count = self._get_size("num_hidden_layers")
        self._is_llama4 = str(self.fields.get("model_type")).startswith("llama4")
        self.experts = self._read_experts()

    @property
    def has_fusable_shared_expert(self) -> bool:
        """Whether SGLang can append the shared expert to the routed ones."""
        return self.fields.get("n_shared_experts") == 1

    def get_warnings(self) -> list[str]:
        return [
            f"the config has {key}, so the model has layers whose GEMMs are not derived"
            for key in _HYBRID_KEYS
            if key in self.fields
        ][:1]

    def list_linears(self, tp: int) -> list[Linear]:
        """Every weight of one rank except the routed experts."""
        linears = [*self._list_attention_linears(tp), *self._list_mlp_linears(tp)]
        if "vocab_size" in self.fields:
            padded_size = -(-self._get_size("vocab_size") // VOCABULARY_ALIGNMENT) * VOCABULARY_ALIGNMENT
            linears.append(Linear("lm_head", -(-padded_size // tp), self._hidden, 1, is_quantized=False))
        return linears

    def _get_size(self, *keys: str, default: int | None = None, minimum: int = 1) -> int:
        """The value of the first of `keys` that is present."""
        key = next((key for key in keys if key in self.fields), None)
        if key is None:
            if default is None:
                raise ValueError(f"the model config has no {' or '.join(keys)}")
            return default
        value = self.fields[key]
        if type(value) is not int or not minimum <= value <= MAX_DIMENSION:
            raise ValueError(f"{key} is {value!r}, expected an integer from {minimum} to {MAX_DIMENSION}")
        return value

    def _read_experts(self) -> Experts | None:
        count_keys = "n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts"
        count = self._get_size(*count_keys, default=0, minimum=0)
        layer_count = self._count_moe_layers() if count else 0
        if layer_count == 0:
            return None
        top_k = self._get_size("num_experts_per_tok", "experts_per_token", "top_k_experts", "moe_k", "moe_topk")
        if top_k > count:
            raise ValueError(f"num_experts_per_tok {top_k} exceeds the expert count {count}")
        intermediate = self._get_size("moe_intermediate_size", "intermediate_size")
        return Experts(count, top_k, self._hidden, intermediate, layer_count)

    def _count_moe_layers(self) -> int:
        if isinstance(self.fields.get("moe_layers"), list):
            return len(self.fields["moe_layers"])
        step = self._get_size("decoder_sparse_step", "interleave_moe_layer_step", default=1)
        first_layer = self._get_size("first_k_dense_replace", default=0, minimum=0)
        frequency = self.fields.get("moe_layer_freq")
        if isinstance(frequency, list):
            return sum(map(bool, frequency))
        frequency = self._get_size("moe_layer_freq", default=1)
        dense_layers = self.fields.get("mlp_only_layers", [])
        if not isinstance(dense_layers, list):
            raise ValueError(f"mlp_only_layers is {dense_layers!r}, expected a list")
        return sum(
            (index + 1) % step == 0 and index % frequency == 0 and index not in dense_layers
            for index in range(first_layer, self._layer_count)
        )

    def _list_attention_linears(self, tp: int) -> Iterator[Linear]:
        hidden, layer_count = self._hidden, self._layer_count
        total_heads = self._get_size("num_attention_heads")
        heads = partition("num_attention_heads", total_heads, tp)
        if "kv_lora_rank" in self.fields:
            yield from self._list_latent_attention_linears(heads)
            return
        head_dim = self._get_size("head_dim", default=hidden // total_heads)
        total_kv_heads = self._get_size("num_key_value_heads", default=total_heads)
        # With more ranks than KV heads, each head is replicated.
        kv_heads = 1 if tp % total_kv_heads == 0 else partition("num_key_value_heads", total_kv_heads, tp)
        yield Linear("qkv_proj", (heads + 2 * kv_heads) * head_dim, hidden, layer_count)
        yield Linear("o_proj", hidden, heads * head_dim, layer_count)

    def _list_latent_attention_linears(self, heads: int) -> Iterator[Linear]:
        hidden, layer_count = self._hidden, self._layer_count
        keys = "kv_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"
        kv_rank, nope_dim, rope_dim, v_dim = map(self._get_size, keys)
        q_rank = self._get_size("q_lora_rank", default=0, minimum=0)
        # The q and kv down projections are fused, and replicated on every rank.
        yield Linear("qkv_a_proj" if q_rank else "kv_a_proj", q_rank + kv_rank + rope_dim, hidden, layer_count)
        yield Linear("q_b_proj" if q_rank else "q_proj", heads * (nope_dim + rope_dim), q_rank or hidden, layer_count)
        yield Linear("kv_b_proj", heads * (nope_dim + v_dim), kv_rank, layer_count)
        yield Linear("o_proj", hidden, heads * v_dim, layer_count)

    def _list_mlp_linears(self, tp: int) -> Iterator[Linear]:
        dense_layer_count = self._layer_count - (self.experts.layer_count if self.experts else 0)
        if dense_layer_count > 0:
            intermediate = self._get_size("intermediate_size_mlp", "intermediate_size")
            yield from self._list_gated_mlp("", partition("intermediate_size", intermediate, tp), dense_layer_count)
        if self.experts is None:
            return
        yield Linear("router", self.experts.expert_count, self._hidden, self.experts.layer_count, is_quantized=False)
        shared_count = self._get_size("n_shared_experts", default=int(self._is_llama4), minimum=0)
        shared_keys = "shared_expert_intermediate_size", "shared_intermediate_size"
        if shared := self._get_size(*shared_keys, default=shared_count * self.experts.intermediate, minimum=0):
            intermediate = partition("the shared expert's intermediate size", shared, tp)
            yield from self._list_gated_mlp("shared_experts.", intermediate, self.experts.layer_count)

    def _list_gated_mlp(self, prefix: str, intermediate: int, layer_count: int) -> Iterator[Linear]:
        yield Linear(f"{prefix}gate_up_proj", 2 * intermediate, self._hidden, layer_count)
        yield Linear(f"{prefix}down_proj", self._hidden, intermediate, layer_count)


def read_model_config(path: Path) -> ModelConfig:
    """`path` is a config file, or a directory with a config.json."""
    path = path / "config.json" if path.is_dir() else path
    try:
        return ModelConfig(parse_json_object(path.read_bytes()))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def partition(name: str, size: int, rank_count: int, option: str = "--tp") -> int:
    if size % rank_count:
        raise ValueError(f"{name} {size} is not divisible by {option} {rank_count}")
    return size // rank_count
