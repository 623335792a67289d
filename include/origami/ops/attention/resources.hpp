// The LDS and the registers of an attention workgroup, as Triton allocates them.
#pragma once

#include "origami/model/occupancy.hpp"
#include "origami/ops/attention/layout.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct attention_resources_t {
  resources_t<Number> workgroup;
  Number accumulators;  ///< Registers of one lane that hold the output.
};

/// Q stays in LDS beside the buffers of K and V.
template <class Number>
ORIGAMI_INLINE Number compute_nvidia_attention_lds(const attention_context_t& context,
                                                   const attention_parameters_t<Number>& parameters,
                                                   const attention_layout_t<Number>& layout) {
  const Number& block_m = parameters.block_m;
  const Number& block_n = parameters.block_n;
  const Number q_bytes = block_m * (context.qk_width * context.q_element_bytes);
  const Number kv_bytes = block_n * ((context.qk_width + context.v_width) * context.kv_element_bytes);
  const Number prefetch_bytes = (layout.stages - 1.F) * kv_bytes;

  // mma.sync reads a tile into registers, which frees its buffer. Without a pipeline, K and V share one.
  const Number p_bytes = layout.splits_keys * block_m * block_n * context.q_element_bytes;
  const Number sync_bytes =
      q_bytes + max(prefetch_bytes, block_n * (context.v_width * context.kv_element_bytes)) + p_bytes;

  // wgmma reads its operands from LDS, so they take a further buffer. The output is transposed through LDS as FP32.
  const Number operand_bytes =
      context.converts_kv ? block_n * (max(context.qk_width, context.v_width) * context.q_element_bytes) : kv_bytes;
  const Number output_bytes = select_if_less(layout.waves * layout.wave_rows, block_m, 0.F,
                                             block_m * (context.v_width * attention_accumulator_bytes));
  return select_if(layout.is_asynchronous, max(q_bytes + prefetch_bytes + operand_bytes, output_bytes), sync_bytes);
}

/// Q passes through LDS before the loop, and then stays in registers.
template <class Number>
ORIGAMI_INLINE Number compute_amd_attention_lds(const attention_context_t& context,
                                                const attention_parameters_t<Number>& parameters,
                                                const attention_layout_t<Number>& layout) {
  const Number& block_m = parameters.block_m;
  const Number& block_n = parameters.block_n;
  const Number kv_bytes = block_n * ((context.qk_width + context.v_width) * context.kv_element_bytes);
  const Number buffer_bytes = count_triton_buffers<Number>(context.triton, layout.stages, 0.F) * kv_bytes *
                              (1.F + context.triton.k_major_padding);
  // P passes through LDS if the two products distribute its rows differently. The second has the widest instruction
  // that block_m allows.
  const auto large_rows = to_number<Number>(context.large_instruction.shape.n);
  const Number output_rows = layout.waves * select_if_less(block_m, large_rows, layout.wave_rows, large_rows);
  const Number p_bytes = select_if_less(0.F, min(output_rows - block_m, block_m - layout.wave_rows),
                                        block_m * block_n * context.q_element_bytes, 0.F);
  const Number loop_bytes = select_if_less(1.F, layout.stages, buffer_bytes + p_bytes,
                                           max(block_n * (context.v_width * context.kv_element_bytes), p_bytes));
  return max(loop_bytes, block_m * (context.qk_width * context.q_element_bytes));
}

template <class Number>
ORIGAMI_INLINE Number compute_attention_lds(const attention_context_t& context,
                                            const attention_parameters_t<Number>& parameters,
                                            const attention_layout_t<Number>& layout) {
  return select_if(parameters.lds_bytes, parameters.lds_bytes,
                   context.is_nvidia ? compute_nvidia_attention_lds(context, parameters, layout)
                                     : compute_amd_attention_lds(context, parameters, layout));
}

/// The registers that the compiler allocates to one lane where it has no limit, as a linear function of the registers
/// of data. The weights come from a regression on the compiler's reports.
struct attention_register_weights_t {
  float fixed;
  float accumulator;
  float score;
  float query;
  /// For each register of one K and one V tile, with one, two and more stages.
  float unpipelined_tile;
  float two_stage_tile;
  float multi_stage_tile;
};

// ptxas uses more registers than it needs, so NVIDIA's instructions have a second set for the onset of spills.
inline constexpr attention_register_weights_t wgmma_weights{4, 2.05F, 2, 0, 0.1F, -0.35F, 1.05F};
inline constexpr attention_register_weights_t wgmma_spill_weights{-140, 2.7F, 1.8F, 0, 0.5F, 0.2F, 0.2F};
inline constexpr attention_register_weights_t mma_weights{43, 2.15F, 1.65F, 0, 0.85F, 0.25F, 0.35F};
inline constexpr attention_register_weights_t mma_spill_weights{22, 1.7F, 1.1F, 0, 0.9F, 0.35F, 0.35F};
inline constexpr attention_register_weights_t mfma_weights{38, 1.2F, 2.5F, 1.2F, 1.9F, 1.85F, 1.85F};
inline constexpr attention_register_weights_t direct_to_lds_weights{38, 1.05F, 2.5F, 1.2F, 1.4F, 1.1F, 1.1F};
inline constexpr attention_register_weights_t wmma_weights{34, 1.3F, 2.4F, 0.65F, 0.75F, 1.65F, 1.65F};

/// CDNA's further registers are AGPRs. The softmax cannot use them, and with staged loads LLVM spills before they fill.
inline constexpr float architectural_registers = 256;
inline constexpr float agpr_overhead = 0.5F;

template <class Number>
struct attention_register_demand_t {
  Number accumulators;
  Number preferred;  ///< What the compiler allocates if the limit allows.
  Number required;   ///< What exceeds the limit of these is spilled.
};

template <class Number>
ORIGAMI_INLINE attention_register_demand_t<Number> compute_attention_registers(
    const attention_context_t& context, const attention_parameters_t<Number>& parameters,
    const attention_layout_t<Number>& layout, const Number& wave_size) {
  const Number lane_share = 1.F / (layout.waves * wave_size);
  const Number accumulators = layout.output_elements * lane_share;
  const Number scores = layout.score_rows * layout.score_columns * lane_share;
  const Number queries = layout.score_rows * lane_share * (context.qk_width * context.q_element_bytes / 4);
  const Number tiles =
      parameters.block_n * lane_share * ((context.qk_width + context.v_width) * context.q_element_bytes / 4);
  const Number unpipelined_tiles = select_if_less(1.F, layout.stages, 0.F, tiles);
  const Number multi_stage_tiles = select_if_less(2.F, layout.stages, tiles, 0.F);
  const auto estimate = [&](attention_register_weights_t weights) ORIGAMI_INLINE_LAMBDA {
    return weights.fixed + weights.accumulator * accumulators + weights.score * scores + weights.query * queries +
           weights.unpipelined_tile * unpipelined_tiles + weights.multi_stage_tile * multi_stage_tiles +
           weights.two_stage_tile * (tiles - unpipelined_tiles - multi_stage_tiles);
  };
  if (context.is_nvidia) {
    return {accumulators, select_if(layout.is_asynchronous, estimate(wgmma_weights), estimate(mma_weights)),
            select_if(layout.is_asynchronous, estimate(wgmma_spill_weights), estimate(mma_spill_weights))};
  }
  if (context.backend == backend_t::cdna) {
    const Number registers = estimate(mfma_weights);
    return {accumulators, registers, registers + agpr_overhead * max(registers - architectural_registers, 0.F)};
  }
  const Number registers =
      context.backend == backend_t::direct_to_lds ? estimate(direct_to_lds_weights) : estimate(wmma_weights);
  return {accumulators, registers, registers};
}

template <class Number>
ORIGAMI_INLINE attention_resources_t<Number> compute_attention_resources(
    const attention_context_t& context, const device_rates_t<Number>& rates,
    const attention_parameters_t<Number>& parameters, const attention_layout_t<Number>& layout) {
  const Number lds_bytes = compute_attention_lds(context, parameters, layout);

  const auto [accumulators, preferred, required] =
      compute_attention_registers(context, parameters, layout, rates.wave_size);
  allocation_limits_t<Number> limits{compute_register_limit(rates, layout.waves), rates.max_workgroups};
  if (context.triton.has_amd_options) apply_waves_per_eu(limits, rates, layout.waves, parameters.waves_per_eu);
  const Number registers = select_if(parameters.registers, parameters.registers, min(preferred, limits.registers));

  // A kernel that is reported to stay below the limit does not spill.
  const Number spilled_registers = select_if_less(select_if(parameters.registers, registers, required),
                                                  limits.registers, 0.F, max(required - limits.registers, 0.F));

  const Number min_registers = select_if(parameters.registers, parameters.registers, accumulators);
  Number rejection = check_resources(rates, layout.waves, min_registers, lds_bytes);
  const Number head_groups = context.group_size / parameters.packed_heads;
  rejection = reject_if_less(floor(head_groups), head_groups, rejection_t::packed_heads, rejection);
  if (context.checks_tile_shape) {
    rejection = reject_if_less(parameters.block_n, Number(context.min_block_n), rejection_t::tile_k, rejection);
    rejection = check_power_of_two(parameters.block_m * parameters.block_n * layout.waves, rejection);
  }
  if (context.small_instruction.cycles_per_product == 0) rejection = to_number<Number>(rejection_t::data_type);
  return {
      .workgroup = {.waves = layout.waves,
                    .waves_m = layout.row_waves,
                    .waves_n = layout.waves / layout.row_waves,
                    .registers = registers,
                    .spilled_registers = spilled_registers,
                    .lds_bytes = lds_bytes,
                    .min_lds_bytes = lds_bytes,
                    .occupancy = compute_occupancy(rates, layout.waves, registers, lds_bytes, limits.workgroups),
                    .rejection = rejection},
      .accumulators = accumulators,
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
