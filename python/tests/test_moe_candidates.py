"""A layer's candidates against Triton's offline compiler, and the routing of the kernel that is measured."""

import random
from collections import Counter

import pytest

import origami
from origami.measure.kernels import moe, offline


@pytest.mark.parametrize(
    ("gpu_name", "a_type", "b_type", "scale_block", "max_block_m"),
    [
        ("h100", "f8", "f8", 0, 32),  # vLLM exchanges the operands of these tiles, which takes one more buffer.
        ("h100", "bf16", "i8", 0, 256),
        ("mi300x", "f8", "f8", 128, 256),
    ],
)
def test_largest_candidate_fits_lds(gpu_name, a_type, b_type, scale_block, max_block_m):
    gpu = origami.find_gpu(gpu_name)
    sizes = {"tokens": 64, "experts": 8, "top_k": 2, "hidden": 4096, "intermediate": 4096}
    layer = origami.moe_problem_t(**sizes, a_type=a_type, b_type=b_type, scale_block=scale_block)
    configs = [config for config in origami.candidates(layer, gpu) if config.mt.m <= max_block_m]
    config = max(configs, key=lambda config: origami.explain(layer, gpu, config).lds_bytes)

    target = offline.get_target(gpu.isa.target)
    tile = config.mt.m, config.mt.n, config.mt.k
    kernel = moe.MoeKernel(a_type, *tile, config.waves, config.stages, scale_block, b_type)
    allocation = offline.get_allocation(moe.describe_moe_gemm(moe.apply_serving_options(kernel, target), target))
    assert gpu.lds_capacity / 2 < allocation.lds_bytes <= gpu.lds_capacity


@pytest.mark.parametrize("skew", [0, 1])
def test_sorted_slots_have_the_row_tiles_that_explain_counts(skew):
    tokens, experts, top_k, block_m = 50, 12, 3, 16
    slot_experts = moe.sample_routing(tokens, experts, top_k, skew, random.Random(0))
    assert all(len(set(slot_experts[first : first + top_k])) == top_k for first in range(0, tokens * top_k, top_k))

    layout = moe.sort_slots(slot_experts, experts, block_m)
    used = [(index, slot) for index, slot in enumerate(layout.sorted_slots) if slot < len(slot_experts)]
    assert sorted(slot for _, slot in used) == list(range(tokens * top_k))
    assert all(layout.tile_experts[index // block_m] == slot_experts[slot] for index, slot in used)

    row_counts = Counter(slot_experts)
    layer = origami.moe_problem_t(tokens=tokens, experts=experts, top_k=top_k, hidden=256, intermediate=256)
    layer.group_sizes = [row_counts[expert] for expert in range(experts)]
    estimate = origami.explain(layer, origami.gpus.h200, origami.config_t(mt=(block_m, 64, 64)))
    assert estimate.row_tiles == len(layout.tile_experts) <= layout.max_row_tiles
