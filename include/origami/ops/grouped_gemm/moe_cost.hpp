// What a layer's workgroup costs in addition to a dense GEMM's. The kernel's tile_n is block_m.
#pragma once

#include "origami/ops/gemm/cost.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// A matrix instruction that applies MX scales reads them in tiles of this many rows.
inline constexpr float mx_scale_tile_rows = 32;

template <class Number>
ORIGAMI_INLINE void add_moe_cost(gemm_kernel_t<Number>& kernel, const gemm_context_t& context,
                                 const gemm_rates_t<Number>& rates) {
  const basic_constants_t<Number>& constants = rates.constants;
  workgroup_cost_t<Number>& cost = kernel.cost;
  const Number wave_rows = kernel.tile_n / cost.resources.waves;
  cost.prologue_epilogue_ns = cost.prologue_epilogue_ns + wave_rows * (constants.gather_row_cycles * rates.cycle_ns);

  if (context.rescales_accumulators) {
    cost.latency_ns = cost.latency_ns + constants.scale_gather_cycles * rates.cycle_ns;
  } else if (context.b.scale_block != 0 && context.rescale_block == 0) {
    // A row tile that ends inside a scale tile has to repack its scales in every step.
    const Number scale_tiles = kernel.tile_n / mx_scale_tile_rows;
    const Number repack_ns = (ceil(scale_tiles) - scale_tiles) * constants.partial_scale_cycles * rates.cycle_ns;
    cost.compute_ns = cost.compute_ns + repack_ns;
    cost.latency_ns = cost.latency_ns + repack_ns;
  }

  // A tile that is too short for the asynchronous FP8 instruction has its operands converted to FP16.
  const instruction_t& fastest = context.path.instructions[0];
  if (context.path.type == data_type_t::Float8 && fastest.is_asynchronous) {
    const Number elements =
        select_if_less(kernel.tile_n, to_float(fastest.shape.n), (kernel.tile_m + kernel.tile_n) * kernel.tile_k, 0.F);
    const Number convert_ns = elements * (constants.short_tile_fp8_cycles * rates.vector_ns);
    cost.compute_ns = cost.compute_ns + convert_ns;
    cost.serial_ns = cost.serial_ns + convert_ns;
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
