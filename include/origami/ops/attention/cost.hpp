// The cost of one iteration of an attention workgroup: two dependent products with a softmax between them.
#pragma once

#include "origami/model/cost.hpp"
#include "origami/ops/attention/pipeline.hpp"
#include "origami/ops/attention/resources.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// All about a kernel that is independent of the batch, the lengths and the mask.
template <class Number>
struct attention_kernel_t {
  workgroup_cost_t<Number> cost;
  Number block_m;
  Number block_n;
  Number kv_splits;
  Number packed_heads;
  Number head_groups;     ///< Groups of packed heads for each KV head.
  Number tile_queries;    ///< The query positions in a tile: block_m / packed_heads.
  Number slope;           ///< The key tiles by which a causal mask separates two query tiles: tile_queries / block_n.
  Number resident_tiles;  ///< The query tiles, each with all its splits, that the GPU runs at a time.
  Number kv_tile_bytes;
  Number stored_bytes;  ///< For each element of the output, or of a partial result.
  Number miss_cost;     ///< See compute_kv_miss_cost.
  Number vector_ns;     ///< Of one iteration.
  Number pair_ns;       ///< Of the whole GPU, for one query and one key: for the lower bound, like key_ns.
  Number key_ns;        ///< Of the workgroups of one query tile, for one key.
  Number is_asynchronous;
  Number wave_rows;
};

/// The elements that the matrix instructions of one iteration read from LDS.
template <class Number>
struct attention_operand_reads_t {
  Number kv_elements;
  Number qp_elements;  ///< Of Q and of the probabilities P.
};

template <class Number>
ORIGAMI_INLINE attention_operand_reads_t<Number> count_operand_reads(const attention_context_t& context,
                                                                     const attention_parameters_t<Number>& parameters,
                                                                     const attention_layout_t<Number>& layout) {
  // Waves with different rows each read all of K and V. The waves of one wgmma share a read, and Q stays in LDS.
  const Number sharing =
      select_if(layout.is_asynchronous, 1.F / to_number<Number>(context.async_instruction.waves), Number(1.F));
  const Number k_elements =
      layout.score_columns * context.qk_width * select_if(layout.splits_keys, Number(1.F), layout.waves);
  const Number v_elements = parameters.block_n * context.v_width * layout.row_waves;
  return {
      .kv_elements = (k_elements + v_elements) * sharing,
      .qp_elements = layout.score_rows * (layout.is_asynchronous * context.qk_width +
                                          layout.splits_keys * layout.waves * (parameters.block_n + context.qk_width)),
  };
}

/// The scale, maximum, exponential, sum and conversion of each score, the rescaling of the output, and the conversion
/// of K and V.
template <class Number>
ORIGAMI_INLINE Number compute_attention_vector_ns(const attention_context_t& context,
                                                  const device_rates_t<Number>& rates,
                                                  const attention_parameters_t<Number>& parameters,
                                                  const attention_layout_t<Number>& layout,
                                                  const attention_operand_reads_t<Number>& reads) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number row_issues =
      layout.score_columns * constants.score_issues + layout.splits_keys * layout.waves * constants.row_exchange_issues;
  Number issues = layout.score_rows * row_issues + layout.output_elements * constants.accumulator_issues;
  if (context.converts_kv) {
    // wgmma's operands are converted once, into LDS. Otherwise each wave converts what it reads.
    const Number elements =
        select_if(layout.is_asynchronous, parameters.block_n * (context.qk_width + context.v_width), reads.kv_elements);
    issues = issues + elements * constants.kv_convert_issues;
  }
  return issues * context.issue_cycles * rates.vector_ns;
}

/// Sets the matrix time and the energy of one iteration.
template <class Number>
ORIGAMI_INLINE void set_attention_matrix_cost(workgroup_cost_t<Number>& cost, const attention_context_t& context,
                                              const device_rates_t<Number>& rates,
                                              const attention_parameters_t<Number>& parameters,
                                              const attention_layout_t<Number>& layout) {
  const basic_constants_t<Number>& constants = rates.constants;
  const instruction_t& instruction = context.small_instruction;
  const Number products =
      layout.score_rows * layout.score_columns * context.qk_width + layout.output_elements * parameters.block_n;
  const Number peak_cycles =
      products * select_if(layout.is_asynchronous, Number(context.async_instruction.cycles_per_product),
                           Number(instruction.cycles_per_product));
  const Number issue_cycles =
      products * (1.F - layout.is_asynchronous) * instruction.issues_per_product * constants.matrix_issue_cycles;
  cost.matrix_ns = (peak_cycles / constants.matrix_efficiency + issue_cycles) * rates.matrix_cycle_ns;
  cost.energy_ns = compute_energy_ns(rates, peak_cycles, parameters.block_n * context.kv_row_bytes,
                                     products / to_number<Number>(instruction.shape.k));
}

template <class Number>
ORIGAMI_INLINE attention_kernel_t<Number> prepare_attention_kernel(const attention_context_t& context,
                                                                   const device_rates_t<Number>& rates,
                                                                   const attention_parameters_t<Number>& parameters) {
  const basic_constants_t<Number>& constants = rates.constants;
  const attention_layout_t<Number> layout = compute_attention_layout(context, parameters);
  const attention_resources_t<Number> resources = compute_attention_resources(context, rates, parameters, layout);
  const Number& is_async = layout.is_asynchronous;
  const Number& block_n = parameters.block_n;
  workgroup_cost_t<Number> cost{.resources = resources.workgroup};

  set_attention_matrix_cost(cost, context, rates, parameters, layout);

  const Number kv_bytes = block_n * context.kv_row_bytes;
  const attention_operand_reads_t<Number> reads = count_operand_reads(context, parameters, layout);
  const Number read_bytes = (reads.kv_elements + reads.qp_elements) * context.q_element_bytes;
  cost.lds_ns =
      (read_bytes * select_if(is_async, constants.async_read_cost, Number(1.F)) + kv_bytes * constants.lds_write_cost) *
      rates.lds_ns;
  cost.load_ns = kv_bytes * rates.load_ns;

  const Number vector_ns = compute_attention_vector_ns(context, rates, parameters, layout, reads);
  const Number spill_ns =
      cost.resources.spilled_registers * layout.waves * constants.score_spill_cycles * rates.cycle_ns;
  cost.serial_ns = compute_attention_serial_ns(context, rates, layout, cost, vector_ns, spill_ns);
  // The second product waits for the softmax, which waits for the first.
  cost.matrix_ns = max(cost.matrix_ns, vector_ns) + constants.vector_exposed_share * min(cost.matrix_ns, vector_ns);
  cost.compute_ns = smooth_max(cost.matrix_ns, cost.lds_ns, constants.pipe_interference) + spill_ns;
  cost.buffer_ns = compute_kv_buffer_ns(rates, layout, cost);
  cost.latency_ns = compute_kv_latency_ns(rates, layout, cost);
  set_attention_tile_cost(cost, context, rates, parameters, layout, resources.accumulators);

  const Number tile_queries = parameters.block_m / parameters.packed_heads;
  return {
      .cost = cost,
      .block_m = parameters.block_m,
      .block_n = block_n,
      .kv_splits = parameters.kv_splits,
      .packed_heads = parameters.packed_heads,
      .head_groups = context.group_size / parameters.packed_heads,
      .tile_queries = tile_queries,
      .slope = tile_queries / block_n,
      .resident_tiles = rates.cus * cost.resources.occupancy / parameters.kv_splits,
      .kv_tile_bytes = kv_bytes,
      .stored_bytes =
          select_if_less(1.F, parameters.kv_splits, attention_accumulator_bytes, context.output_element_bytes),
      .miss_cost = compute_kv_miss_cost(rates, layout, cost),
      .vector_ns = vector_ns,
      .pair_ns = cost.compute_ns / (parameters.block_m * block_n * rates.cus),
      .key_ns = max(cost.serial_ns, cost.buffer_ns) / (block_n * parameters.kv_splits),
      .is_asynchronous = is_async,
      .wave_rows = layout.wave_rows,
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
