"""The launches of origami.measure against their PyTorch references, in Triton's interpreter on the CPU."""

import importlib.util
import os
import subprocess
import sys

import pytest


def list_launches(target):
    import origami
    from origami.measure.launches.attention import make_attention_launches
    from origami.measure.launches.gemm import make_gemm_launches
    from origami.measure.launches.moe import make_moe_launches

    # The interpreter has no BF16 arithmetic.
    gemm = {"size": (512, 256, 1024), "a_dtype": "f16", "d_dtype": "f16"}
    tile = {"mt": (256, 128, 128), "workgroup_mapping": 2}
    for problem_fields, config_fields in [
        ({"a_transpose": "T", "b_transpose": "N", "bias": True, "beta": 1}, {"target": "generic"}),
        ({"a_transpose": "N", "b_transpose": "T"}, {"target": "triton", "split_k": 2}),
        ({"a_transpose": "T", "b_transpose": "N", "a_mx_block_size": 128, "b_mx_block_size": 128}, {}),
    ]:
        problem = origami.resolve_defaults(origami.problem_t(**gemm, **problem_fields))
        yield from make_gemm_launches(problem, origami.config_t(**tile, **config_fields))
    layer = {"tokens": 8, "experts": 4, "top_k": 2, "hidden": 256, "intermediate": 128, "stage": "up"}
    moe = origami.moe_problem_t(**layer, a_type="f16", b_type="f16", d_type="f16", scale_block=128)
    yield from make_moe_launches(moe, origami.config_t(mt=(64, 128, 128)), target)
    attention = origami.attention_problem_t(q_heads=8, kv_heads=2, q_length=1, kv_length=512, head_dim=64, type="f16")
    config = origami.attention_config_t(block_m=128, block_n=128, packed_heads=4)
    yield from make_attention_launches(origami.resolve_defaults(attention), config)


def check_launches():
    from origami.measure.buffers import RingBuffers
    from origami.measure.kernels.offline import get_target
    from origami.measure.timing import has_correct_result

    class EmptyKernel:
        def __getitem__(self, grid):
            return lambda *arguments: None

    target, buffers = get_target("sm_90"), RingBuffers(1 << 23, device="cpu")
    for launch in list_launches(target):
        kernels = [variant.describe(*variant.arguments, target).function for variant in launch.list_variants()]
        assert has_correct_result(launch, kernels, buffers), launch
        assert not has_correct_result(launch, [EmptyKernel()] * len(kernels), buffers), launch


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ("torch", "triton"))), reason="needs torch and triton")
def test_each_launch_matches_its_reference():
    """Triton reads TRITON_INTERPRET when it is imported, so the check needs its own process."""
    environment = {**os.environ, "TRITON_INTERPRET": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, __file__], env=environment, check=True)


if __name__ == "__main__":
    check_launches()
