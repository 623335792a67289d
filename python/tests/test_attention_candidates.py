"""Attention's candidates against Triton's offline compiler."""

import pytest

import origami
from origami.measure.kernels import attention, offline


@pytest.mark.parametrize("head_dim", [64, 128, 256, 512])
@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1201", "sm_90"])
def test_largest_candidate_fits_lds(target, head_dim):
    gpu = origami.find_gpu(target)
    problem = origami.attention_problem_t(q_heads=1, kv_heads=1, q_length=1, kv_length=1, head_dim=head_dim)
    configs = origami.candidates(problem, gpu, kv_splits=[1])
    config = max(configs, key=lambda config: origami.explain(problem, gpu, config).lds_bytes)

    tile = config.block_m, config.block_n
    kernel = attention.AttentionKernel("bf16", head_dim, head_dim, *tile, config.waves, config.stages)
    allocation = offline.get_allocation(attention.describe_attention(kernel, offline.get_target(target)))
    assert allocation.lds_bytes <= gpu.lds_capacity
    assert allocation.lds_bytes == pytest.approx(origami.explain(problem, gpu, config).lds_bytes, rel=0.05)
