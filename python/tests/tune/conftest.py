import json
from types import SimpleNamespace

import pytest

from origami.tune.cli import main

ATTENTION = {"num_attention_heads": 32, "num_key_value_heads": 8, "num_hidden_layers": 32, "hidden_size": 4096}
MODELS = {
    "llama": {**ATTENTION, "model_type": "llama", "intermediate_size": 14336, "vocab_size": 128256},
    "mixtral": {**ATTENTION, "intermediate_size": 14336, "num_local_experts": 8, "num_experts_per_tok": 2},
    "qwen3_moe": {
        **ATTENTION,
        "hidden_size": 2048,
        "num_hidden_layers": 48,
        "num_key_value_heads": 4,
        "head_dim": 128,
        "intermediate_size": 6144,
        "moe_intermediate_size": 768,
        "num_experts": 128,
        "num_experts_per_tok": 8,
    },
    "deepseek_v3": {
        "hidden_size": 7168,
        "num_hidden_layers": 61,
        "first_k_dense_replace": 3,
        "num_attention_heads": 128,
        "q_lora_rank": 1536,
        "kv_lora_rank": 512,
        "qk_nope_head_dim": 128,
        "qk_rope_head_dim": 64,
        "v_head_dim": 128,
        "intermediate_size": 18432,
        "moe_intermediate_size": 2048,
        "vocab_size": 129280,
        "n_routed_experts": 256,
        "n_shared_experts": 1,
        "num_experts_per_tok": 8,
        "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]},
    },
}


@pytest.fixture
def run_tune(capsys):
    """Runs origami-tune in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return SimpleNamespace(status=status, stdout=captured.out, stderr=captured.err)

    return run


@pytest.fixture
def write_model(tmp_path):
    """Writes the config of one of MODELS with some fields replaced, and returns its path."""

    def write(name, **fields):
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(MODELS[name] | fields))
        return path

    return write


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "tuned configs"


@pytest.fixture
def generate(run_tune, output_directory):
    """Runs `generate`. The result also has `files`, which maps each relative path to its parsed content."""

    def run(model_path, server, gpu, *arguments):
        options = ["--model", model_path, "--format", server, "--gpu", gpu, "-o", output_directory]
        result = run_tune("generate", *options, *arguments)
        paths = output_directory.rglob("*.json")
        result.files = {path.relative_to(output_directory).as_posix(): json.loads(path.read_text()) for path in paths}
        return result

    return run
