// The waves, registers and LDS of a GEMM workgroup, given or estimated, and whether the kernel can run.
#pragma once

#include "origami/model/compiler.hpp"
#include "origami/model/occupancy.hpp"
#include "origami/ops/gemm/registers.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Registers are those of one lane.
template <class Number>
struct gemm_resources_t {
  resources_t<Number> workgroup;
  wave_layout_t<Number> layout;
  operand_pipeline_t<Number> a;
  operand_pipeline_t<Number> b;
  Number stages;  ///< Of the operand with the shallower pipeline.
  Number accumulators;
  Number register_limit;
  Number required_registers;
  Number loop_spilled_registers;  ///< The part of workgroup.spilled_registers that every k step reloads.
  Number lds_read_bytes;          ///< Of one instruction of one lane that reads an operand fragment.
};

/// Triton's reasons to reject a kernel, or to compile a wrong product, as a rejection_t; else `otherwise`.
template <class Number>
ORIGAMI_INLINE Number check_triton_limits(const gemm_context_t& context, const gemm_parameters_t<Number>& parameters,
                                          const Number& waves, const Number& otherwise) {
  const Number outputs = parameters.tile_m * parameters.tile_n;
  Number rejection = reject_if_less(Number(max_triton_tensor_elements), outputs, rejection_t::registers, otherwise);
  if (context.rescales_accumulators) {
    const Number steps = to_float(context.rescale_block) / parameters.tile_k;
    rejection = reject_if_less(floor(steps), steps, rejection_t::scale_block, rejection);
  }
  rejection = reject_if_less(parameters.tile_k, Number(context.min_tile_k), rejection_t::tile_k, rejection);
  rejection = check_power_of_two(outputs * parameters.tile_k * waves, rejection);
  if (context.triton_lacks_type) rejection = to_number<Number>(rejection_t::data_type);
  return select_if(has_triton_limits(context, parameters), rejection, otherwise);
}

/// The registers without which a compiler fails instead of spilling: the result of one asynchronous instruction.
template <class Number>
ORIGAMI_INLINE Number compute_unspillable_registers(const gemm_context_t& context,
                                                    const gemm_parameters_t<Number>& parameters,
                                                    const wave_layout_t<Number>& layout) {
  constexpr float max_instruction_extent = 256;
  constexpr float fixed_registers = 26;
  if (context.backend != backend_t::async_mma || context.tensor_memory_bytes > 0) return 0.F;
  return parameters.is_asynchronous * (min(layout.tile_m, max_instruction_extent) * 0.5F + fixed_registers);
}

template <class Number>
ORIGAMI_INLINE Number check_gemm_kernel(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                        const gemm_parameters_t<Number>& parameters, const Number& waves,
                                        const Number& min_registers, const Number& min_lds_bytes) {
  Number rejection = check_resources(rates, waves, min_registers, min_lds_bytes);
  if (context.tensor_memory_bytes > 0) {
    const Number bytes = parameters.is_asynchronous * parameters.tile_m * parameters.tile_n * rates.accumulator_bytes;
    rejection = reject_if_less(Number(context.tensor_memory_bytes), bytes, rejection_t::registers, rejection);
  }
  if (context.is_triton) rejection = check_triton_limits(context, parameters, waves, rejection);
  return select_if(parameters.cycles_per_product, rejection, to_number<Number>(rejection_t::data_type));
}

template <class Number>
ORIGAMI_INLINE gemm_resources_t<Number> compute_gemm_resources(const gemm_context_t& context,
                                                               const gemm_rates_t<Number>& rates,
                                                               const gemm_parameters_t<Number>& parameters,
                                                               alignment_t alignment) {
  const wave_layout_t<Number> layout = compute_wave_layout(context, rates, parameters);
  const Number& waves = layout.waves;
  const auto a = compute_operand_pipeline(parameters, context.a_paths[alignment.a ? 1 : 0],
                                          parameters.tile_m * parameters.tile_k * rates.a.lds_bytes);
  const auto b = compute_operand_pipeline(parameters, context.b_paths[alignment.b ? 1 : 0],
                                          parameters.tile_n * parameters.tile_k * rates.b.lds_bytes);
  const lds_usage_t<Number> lds = compute_lds_usage(context, rates, parameters, waves, a, b);

  allocation_limits_t<Number> limits{
      .registers = compute_register_limit(rates, waves),
      .workgroups = select_if(parameters.occupancy, parameters.occupancy, rates.max_workgroups)};
  if (context.is_triton && context.triton.has_amd_options) {
    apply_waves_per_eu(limits, rates, waves, parameters.waves_per_eu);
  }

  const live_values_t<Number> live = compute_live_values(context, rates, parameters, layout, a, b);
  const bool spills = context.traits.spills_registers;
  const register_usage_t<Number> usage =
      spills ? estimate_compiled_registers(context, rates, parameters, live, a, limits.registers)
             : estimate_library_registers(context, live);
  const Number& given = parameters.registers;
  const Number registers = select_if(given, given, min(usage.allocated, limits.registers));
  const Number min_registers =
      select_if(given, given, spills ? compute_unspillable_registers(context, parameters, layout) : usage.required);
  // A kernel that is given fewer registers than its limit did not spill.
  const Number spill_threshold =
      spills ? select_if_less(registers, limits.registers, min_integral_float, registers) : Number(min_integral_float);

  return {
      .workgroup =
          {
              .waves = waves,
              .waves_m = layout.waves_m,
              .waves_n = layout.waves_n,
              .registers = registers,
              .spilled_registers = max(usage.required - spill_threshold, 0.F),
              .lds_bytes = lds.bytes,
              .min_lds_bytes = lds.min_bytes,
              .occupancy = compute_occupancy(rates, waves, registers, lds.bytes, limits.workgroups),
              .rejection = check_gemm_kernel(context, rates, parameters, waves, min_registers, lds.min_bytes),
          },
      .layout = layout,
      .a = a,
      .b = b,
      .stages = min(a.stages, b.stages),
      .accumulators = live.accumulators,
      .register_limit = limits.registers,
      .required_registers = usage.required,
      .loop_spilled_registers = max(usage.loop_required - spill_threshold, 0.F),
      .lds_read_bytes = min(parameters.instruction_m * parameters.instruction_k * max(parameters.kpack, 1.F) *
                                (context.registers_per_byte * static_cast<float>(context.compute_bits) / 2),
                            vector_load_bytes),
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
