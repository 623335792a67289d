// The vector registers of one lane of a GEMM kernel, as a weighted sum of the values that are live in its k loop.
#pragma once

#include "origami/ops/gemm/pipeline.hpp"
#include "origami/ops/gemm/register_weights.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Addresses, counters and a fragment of each operand.
inline constexpr float min_fixed_registers = 16;

/// Of one lane, for one k step; in registers unless a member says otherwise.
template <class Number>
struct live_values_t {
  Number accumulators = 0.F;
  Number mfmas = 0.F;            ///< A count: with more MFMA instructions, the scheduler keeps more in flight.
  Number pipelined_loads = 0.F;  ///< The lane's share of the operands.
  Number unpipelined_loads = 0.F;
  Number fragments = 0.F;  ///< The operands of the wave's matrix instructions; 0 if these read LDS.

  bool has_irregular_loads = false;
  Number narrow_loads = 0.F;      ///< A count of instructions, each with an address, a mask and a result.
  Number transposed_loads = 0.F;  ///< Of operands that are not k-major.
  Number transposed_rows = 0.F;   ///< Their extent along k, since offsets and masks differ by row.

  Number scales = 0.F;                ///< With a second accumulator: the wave's extent along m.
  Number drained_accumulators = 0.F;  ///< With that and over two stages, several k steps are unrolled after the loop.
};

template <class Number>
struct register_usage_t {
  Number allocated;
  Number required;       ///< Anywhere in the kernel.
  Number loop_required;  ///< In the k loop.
};

template <class Number>
ORIGAMI_INLINE live_values_t<Number> compute_live_values(
    const gemm_context_t& context, const gemm_rates_t<Number>& rates, const gemm_parameters_t<Number>& parameters,
    const wave_layout_t<Number>& layout, const operand_pipeline_t<Number>& a, const operand_pipeline_t<Number>& b) {
  const Number per_wave_byte = context.registers_per_byte;
  const Number per_workgroup_byte = per_wave_byte / layout.waves;
  const Number a_loads = a.bytes * per_workgroup_byte;
  const Number b_loads = b.bytes * per_workgroup_byte;
  const Number outputs = layout.tile_m * layout.tile_n;
  const Number fragment_bytes =
      (layout.tile_m * rates.a.lds_bytes + layout.tile_n * rates.b.lds_bytes) * parameters.tile_k;
  live_values_t<Number> live{
      .accumulators = outputs * rates.accumulator_bytes * per_wave_byte,
      .pipelined_loads = select_if_less(1.F, a.stages, a_loads, 0.F) + select_if_less(1.F, b.stages, b_loads, 0.F),
      .fragments = select_if(parameters.is_asynchronous, Number(0.F), fragment_bytes * per_wave_byte),
      .has_irregular_loads = a.path.is_irregular || b.path.is_irregular,
  };
  live.unpipelined_loads = a_loads + b_loads - live.pipelined_loads;
  if (context.has_accumulation_registers) {
    constexpr float min_mfma_products = 16 * 16 * 4;
    const Number products = parameters.instruction_m * parameters.instruction_n * parameters.instruction_k;
    live.mfmas = outputs * parameters.tile_k / max(products, min_mfma_products);
  }
  if (live.has_irregular_loads) {
    live.narrow_loads = a_loads * a.path.narrow_loads_per_register + b_loads * b.path.narrow_loads_per_register;
    if (!context.a.is_k_major) live.transposed_loads = a_loads;
    if (!context.b.is_k_major) live.transposed_loads = live.transposed_loads + b_loads;
    if (!context.a.is_k_major || !context.b.is_k_major) live.transposed_rows = parameters.tile_k;
  }
  if (context.has_second_accumulator) {
    live.scales = layout.tile_m;
    live.drained_accumulators = select_if_less(2.F, a.stages, live.accumulators, 0.F);
  }
  return live;
}

template <class Number>
ORIGAMI_INLINE Number weigh_live_values(const gemm_context_t& context, const register_weights_t& weights,
                                        const live_values_t<Number>& live) {
  Number registers = weights.fixed + live.accumulators * weights.accumulator + live.mfmas * weights.mfma +
                     live.pipelined_loads * weights.pipelined_load + live.unpipelined_loads * weights.unpipelined_load +
                     live.fragments * weights.fragment;
  if (live.has_irregular_loads) {
    registers = registers + live.narrow_loads * weights.narrow_load + live.transposed_loads * weights.transposed_load +
                live.transposed_rows * weights.transposed_row;
  }
  if (context.has_second_accumulator) {
    registers = registers + live.accumulators * weights.rescaled_accumulator + live.scales * weights.scale +
                live.drained_accumulators * weights.drained_accumulator;
  }
  return registers;
}

/// LLVM gives half of the limit to accumulation registers if the limit exceeds the 256 ordinary ones, or if loads are
/// asynchronous. Copying the accumulators out after the loop then takes both halves.
template <class Number>
ORIGAMI_INLINE Number compute_copy_registers(const gemm_context_t& context, const live_values_t<Number>& live,
                                             const operand_pipeline_t<Number>& a, const Number& limit) {
  constexpr float ordinary_registers = 256;
  constexpr float fixed_registers = 32;
  if (!context.has_accumulation_registers) return 0.F;
  const Number copied = 2.F * live.accumulators + fixed_registers;
  const Number registers = select_if_less(ordinary_registers, limit, copied, 0.F);
  return context.backend == backend_t::direct_to_lds ? select_if_less(1.F, a.stages, copied, registers) : registers;
}

/// ptxas reduces an allocation that is a little over the size at which one more wave fits on a SIMD.
template <class Number>
ORIGAMI_INLINE Number trim_to_occupancy(const device_rates_t<Number>& rates, const Number& registers) {
  constexpr float min_share = 0.94F;
  const Number reduced = ceil(registers * min_share / rates.register_granule) * rates.register_granule;
  const Number wave_slots = max(floor(rates.registers_per_simd / reduced), 1.F);
  return min(registers, compute_register_share(rates, wave_slots));
}

/// For a family whose registers LLVM or ptxas allocates.
template <class Number>
ORIGAMI_INLINE register_usage_t<Number> estimate_compiled_registers(
    const gemm_context_t& context, const gemm_rates_t<Number>& rates, const gemm_parameters_t<Number>& parameters,
    live_values_t<Number> live, const operand_pipeline_t<Number>& a, const Number& limit) {
  if (context.tensor_memory_bytes > 0 && !context.rescales_accumulators) {
    // Accumulators in tensor memory reach registers only in the epilogue, in parts.
    live.accumulators = select_if(parameters.is_asynchronous, live.accumulators * 0.5F, live.accumulators);
  }
  const register_model_t& model = get_register_model(context.backend);
  const Number loop_required =
      max(weigh_live_values(context, model.required, live), live.accumulators + min_fixed_registers);
  const Number required = max(loop_required, compute_copy_registers(context, live, a, limit));
  Number allocated = weigh_live_values(context, model.allocated, live);
  if (is_nvidia(context.backend)) allocated = trim_to_occupancy(rates, allocated);
  return {.allocated = select_if_less(limit, required, limit, allocated),
          .required = required,
          .loop_required = loop_required};
}

/// For a family whose kernels are tuned to fit: they never spill.
template <class Number>
ORIGAMI_INLINE register_usage_t<Number> estimate_library_registers(const gemm_context_t& context,
                                                                   const live_values_t<Number>& live) {
  constexpr float typical_fixed_registers = 48;
  const float staged_share = context.path.instructions[0].is_asynchronous ? 0.5F : 1.F;
  const Number required = live.accumulators + min_fixed_registers;
  return {.allocated = live.accumulators + typical_fixed_registers +
                       (live.pipelined_loads + live.unpipelined_loads) * staged_share,
          .required = required,
          .loop_required = required};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
