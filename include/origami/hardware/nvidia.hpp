// Properties common to NVIDIA's targets. A CU is an SM, a wave a warp, and LDS shared memory.
#pragma once

#include "origami/hardware/table.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The properties of an SM that depend on the compute capability.
struct sm_description_t {
  label_t target = {};
  label_t generation = {};
  int max_warps = 0;
  int max_blocks = 0;
  int shared_kib = 0;
  int vector_f32_flops = 0;
  int vector_f64_flops = 0;
  int tensor_memory_kib = 0;
};

constexpr isa_t make_nvidia_isa(const sm_description_t& sm, const instruction_list_t& instructions) {
  return {
      .target = sm.target,
      .generation = sm.generation,
      .wave_size = 32,
      .simds_per_cu = 4,
      .max_waves_per_simd = sm.max_warps / 4,
      .max_workgroups_per_cu = sm.max_blocks,
      .max_waves_per_workgroup = 32,
      .registers_per_simd_lane = 512,
      .max_registers_per_wave = 255,
      .register_granule = 8,
      .lds_bytes_per_cu = sm.shared_kib * kib,
      .lds_reserved_bytes = kib,
      .lds_bytes_per_cycle = 128,
      .l1_bytes = 28 * kib,      // The remainder of the unified cache at the largest shared memory carveout.
      .l1_bytes_per_cycle = 64,  // From the L2.
      .cache_line_bytes = 128,
      .direct_to_lds_bytes = 16,
      .vector_f32_flops = sm.vector_f32_flops,
      .vector_f64_flops = sm.vector_f64_flops,
      .tensor_memory_bytes = sm.tensor_memory_kib * kib,
      .instructions = instructions,
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
