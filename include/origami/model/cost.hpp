// What one workgroup costs its CU, independent of the problem's size.
#pragma once

#include "origami/model/occupancy.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct workgroup_cost_t {
  resources_t<Number> resources;

  // Of one iteration of the main loop.
  Number matrix_ns = 0.F;  ///< The matrix units, with the vector work that they wait for.
  Number lds_ns = 0.F;
  Number compute_ns = 0.F;  ///< The matrix units, the vector ALU and LDS together.
  Number load_ns = 0.F;     ///< The CU's port to the L2. Must be positive.
  Number serial_ns = 0.F;   ///< The dependent chain of one workgroup, which other resident workgroups can hide.
  Number buffer_ns = 0.F;   ///< The wait for a free buffer, which they can hide too.
  Number miss_ns = 0.F;     ///< What a load that misses the caches adds to buffer_ns.
  Number latency_ns = 0.F;  ///< The memory latency that prefetching does not hide.
  Number energy_ns = 0.F;   ///< The share of the chip's power budget.

  // Of one output tile.
  Number store_ns = 0.F;              ///< Of the CU, for one byte of each output element.
  Number start_ns = 0.F;              ///< Of the CU, to start the waves.
  Number prologue_epilogue_ns = 0.F;  ///< Latency before and after the loop, which other workgroups can hide.
};

/// Sets the terms of `cost` that follow from its load, matrix and compute times in a pipeline of `stages`: a buffer is
/// requested, filled and multiplied before it is free again (Little's law).
template <class Number>
ORIGAMI_INLINE void set_pipeline_cost(workgroup_cost_t<Number>& cost, const device_rates_t<Number>& rates,
                                      const Number& stages, const Number& accumulators, bool one_stage_is_unpipelined) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number iterations_in_flight = max(stages - 1.F, 1.F);
  cost.buffer_ns = (constants.l2_latency_ns + constants.buffer_hold_share * cost.load_ns +
                    constants.matrix_hold_share * cost.matrix_ns) /
                   iterations_in_flight;
  if (one_stage_is_unpipelined) {
    // Without a pipeline, an iteration takes at least its load and then its products.
    const Number sequence_ns = cost.load_ns + cost.compute_ns;
    const Number unpipelined_ns = max(cost.buffer_ns + constants.unpipelined_share * sequence_ns, sequence_ns);
    cost.buffer_ns = select_if_less(1.F, stages, cost.buffer_ns, unpipelined_ns + constants.load_latency_ns);
  }
  cost.miss_ns = constants.miss_latency_ns / iterations_in_flight;
  cost.latency_ns = constants.load_latency_ns / iterations_in_flight;
  cost.start_ns = cost.resources.waves * constants.wave_start_cycles * rates.cycle_ns;
  cost.prologue_epilogue_ns = constants.workgroup_latency_ns +
                              constants.fill_steps * iterations_in_flight * cost.load_ns +
                              accumulators * constants.epilogue_cycles * rates.cycle_ns;
}

/// The share of the chip's power budget of `matrix_cycles` (summed over a CU's matrix units), `load_bytes`, and
/// `accumulations` updates of an accumulator.
template <class Number>
ORIGAMI_INLINE Number compute_energy_ns(const device_rates_t<Number>& rates, const Number& matrix_cycles,
                                        const Number& load_bytes, const Number& accumulations) {
  const basic_constants_t<Number>& constants = rates.constants;
  return (matrix_cycles * (1.F / rates.simds) + constants.load_energy_cycles * load_bytes +
          constants.sum_energy_cycles * accumulations) *
         rates.power_ns;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
