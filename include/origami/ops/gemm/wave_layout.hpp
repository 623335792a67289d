// How the waves of a workgroup divide a GEMM's tile.
#pragma once

#include "origami/ops/gemm/parameters.hpp"
#include "origami/ops/gemm/rates.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// In the model's orientation, whose n is the M of a Triton kernel.
template <class Number>
struct wave_layout_t {
  Number waves;
  Number waves_m;
  Number waves_n;
  /// The outputs of one wave. They are at least one instruction, so surplus waves repeat the work of others.
  Number tile_m;
  Number tile_n;
};

/// The extent along n that one wave contributes to an asynchronous instruction.
inline constexpr float async_wave_extent = 16;

/// Four waves; fewer for a tile of fewer instructions; more while a lane has over context.max_accumulators.
template <class Number>
ORIGAMI_INLINE Number derive_wave_count(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                        const gemm_parameters_t<Number>& parameters) {
  const Number outputs = parameters.tile_m * parameters.tile_n;
  const Number instructions = ceil(outputs / (parameters.instruction_m * parameters.instruction_n));
  const Number min_waves = select_if(parameters.is_asynchronous, Number(4.F), min(instructions, 4.F));
  const Number needed =
      ceil(outputs * rates.accumulator_bytes / (rates.wave_size * (16.F * context.max_accumulators))) * 4.F;
  return min(select_if_less(4.F, needed, needed, min_waves), rates.max_waves);
}

/// The power of two that makes a wave's tile closest to a square; of two that are equally close, the smaller.
template <class Number>
ORIGAMI_INLINE Number derive_waves_n(const gemm_context_t& context, const gemm_parameters_t<Number>& parameters,
                                     const Number& waves) {
  const Number square = floor_to_power_of_two(approx_sqrt(1.9F * waves * parameters.tile_n / parameters.tile_m));
  Number waves_n = min(max(square, 1.F), waves);
  if (context.path.instructions[0].is_asynchronous) {
    const Number stacked = min(waves, parameters.tile_n * (1 / async_wave_extent));
    waves_n = select_if(parameters.is_asynchronous, stacked, waves_n);
  } else if (context.is_triton && context.triton.has_amd_options) {
    // With more waves than instructions, Triton puts the surplus along m and then exchanges the two counts.
    const Number instructions_n = max(parameters.tile_n / parameters.instruction_n, 1.F);
    waves_n = select_if_less(instructions_n * parameters.tile_m, waves * parameters.instruction_m,
                             max(waves / instructions_n, 1.F), waves_n);
  }
  return waves_n;
}

template <class Number>
ORIGAMI_INLINE wave_layout_t<Number> compute_wave_layout(const gemm_context_t& context,
                                                         const gemm_rates_t<Number>& rates,
                                                         const gemm_parameters_t<Number>& parameters) {
  const Number given_waves = max(parameters.waves_m, 0.F) * max(parameters.waves_n, 0.F);
  Number waves = parameters.waves;
  if (any_positive(1.F - waves)) {
    waves = select_if(waves, waves, select_if(given_waves, given_waves, derive_wave_count(context, rates, parameters)));
  }
  // A layout of fewer waves splits k between the others. One of more waves is ignored.
  const Number given_layout = select_if_less(waves, given_waves, 0.F, given_waves);
  const Number waves_n = select_if(given_layout, parameters.waves_n, derive_waves_n(context, parameters, waves));
  const Number waves_m = select_if(given_layout, parameters.waves_m, waves / waves_n);
  const Number min_tile_n = select_if(parameters.is_asynchronous, Number(async_wave_extent), parameters.instruction_n);
  return {
      .waves = waves,
      .waves_m = waves_m,
      .waves_n = waves_n,
      .tile_m = max(parameters.tile_m / waves_m, parameters.instruction_m),
      .tile_n = max(parameters.tile_n / waves_n, min_tile_n),
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
