// What an attention workgroup waits for: its own dependent instructions, its loads, and its prologue and epilogue.
#pragma once

#include "origami/model/cost.hpp"
#include "origami/ops/attention/layout.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The time of one iteration of a workgroup that has its CU to itself and never waits for memory.
template <class Number>
ORIGAMI_INLINE Number compute_attention_serial_ns(const attention_context_t& context,
                                                  const device_rates_t<Number>& rates,
                                                  const attention_layout_t<Number>& layout,
                                                  const workgroup_cost_t<Number>& cost, const Number& vector_ns,
                                                  const Number& spill_ns) {
  const basic_constants_t<Number>& constants = rates.constants;
  // Waves that share rows exchange their maxima, sums and probabilities through LDS.
  const Number barrier_cycles = constants.barrier_cycles + layout.waves * constants.wave_barrier_cycles +
                                select_if_less(layout.row_waves, layout.waves, constants.row_exchange_cycles, 0.F);
  const Number matrix_share =
      select_if(layout.is_asynchronous, constants.serial_async_share, constants.serial_matrix_share);
  const Number issue_ns = matrix_share * cost.matrix_ns + constants.serial_lds_share * cost.lds_ns +
                          constants.serial_vector_share * vector_ns + spill_ns;
  // Fewer waves than SIMDs leave some idle. More waves on a SIMD, or a slower issue, hide dependency stalls.
  const Number stall_ns = constants.vector_stall_share * vector_ns * (1 / max(context.issue_cycles, 1.F));
  const Number simds_per_wave = rates.simds / layout.waves;
  return barrier_cycles * rates.cycle_ns + issue_ns * max(simds_per_wave, 1.F) +
         (stall_ns + constants.serial_load_share * cost.load_ns) * simds_per_wave;
}

/// A buffer of K and V is in use for a whole iteration, so two stages overlap little of its load. One overlaps nothing.
template <class Number>
ORIGAMI_INLINE Number compute_kv_buffer_ns(const device_rates_t<Number>& rates,
                                           const attention_layout_t<Number>& layout,
                                           const workgroup_cost_t<Number>& cost) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number hold_share =
      select_if(layout.is_asynchronous, constants.async_hold_share, constants.kv_buffer_hold_share);
  const Number pipelined_ns =
      (constants.l2_latency_ns + constants.kv_transfer_share * cost.load_ns + hold_share * cost.serial_ns) /
      max(layout.stages - 1.F, 1.F);
  const Number unpipelined_ns = constants.l2_latency_ns +
                                constants.unpipelined_load_cost * cost.load_ns * (1.F + rates.simds / layout.waves) +
                                cost.serial_ns;
  return select_if_less(1.F, layout.stages, pipelined_ns, unpipelined_ns);
}

/// The memory latency that prefetching leaves to an iteration. From three stages on, a load is always in flight. With
/// one, loads target registers, and spills serialize them.
template <class Number>
ORIGAMI_INLINE Number compute_kv_latency_ns(const device_rates_t<Number>& rates,
                                            const attention_layout_t<Number>& layout,
                                            const workgroup_cost_t<Number>& cost) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number prefetched_share = constants.prefetch_latency_share / max(layout.stages - 1.F, 1.F);
  const Number unpipelined_share = 1.F + constants.spill_latency_share * cost.resources.spilled_registers;
  return constants.kv_latency_ns * select_if_less(2.F, layout.stages, prefetched_share,
                                                  select_if_less(1.F, layout.stages, 1.F, unpipelined_share));
}

/// What an iteration that loads from DRAM rather than the L2 adds to its workgroup's time, in iterations.
template <class Number>
ORIGAMI_INLINE Number compute_kv_miss_cost(const device_rates_t<Number>& rates,
                                           const attention_layout_t<Number>& layout,
                                           const workgroup_cost_t<Number>& cost) {
  const Number miss_ns = rates.constants.kv_miss_share * rates.constants.kv_latency_ns / max(layout.stages - 1.F, 1.F);
  return max(cost.serial_ns, cost.buffer_ns + miss_ns) / max(cost.serial_ns, cost.buffer_ns) - 1.F;
}

/// Sets the costs of one output tile. Its prologue loads Q and fills the pipeline, at a rate that the waves limit.
/// Loads beyond the second are issued without a further wait.
template <class Number>
ORIGAMI_INLINE void set_attention_tile_cost(workgroup_cost_t<Number>& cost, const attention_context_t& context,
                                            const device_rates_t<Number>& rates,
                                            const attention_parameters_t<Number>& parameters,
                                            const attention_layout_t<Number>& layout, const Number& accumulators) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number fill_ns = (layout.stages - 1.F) * cost.load_ns;
  const Number q_load_ns = parameters.block_m * context.q_row_bytes * rates.load_ns;
  cost.store_ns = parameters.block_m * context.output_row_elements * rates.store_ns;
  cost.start_ns = layout.waves * constants.wave_start_cycles * rates.cycle_ns + constants.fill_busy_share * fill_ns;
  cost.prologue_epilogue_ns = constants.workgroup_latency_ns + constants.query_load_cost * q_load_ns +
                              constants.fill_latency_ns * min(layout.stages - 1.F, 2.F) +
                              constants.fill_steps * fill_ns * (rates.simds / layout.waves) +
                              accumulators * constants.epilogue_cycles * rates.cycle_ns;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
