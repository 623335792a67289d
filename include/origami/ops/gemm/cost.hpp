// The cost of one k step of one workgroup, and all else about a GEMM kernel that is independent of the size.
#pragma once

#include "origami/model/cache.hpp"
#include "origami/model/cost.hpp"
#include "origami/ops/gemm/resources.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct gemm_kernel_t {
  workgroup_cost_t<Number> cost;
  Number tile_m;
  Number tile_n;
  Number tile_k;
  Number split;
  Number workspace_tiles;       ///< Partial tiles that the workspace holds; 0 unless the kernel can run as Stream-K.
  Number guaranteed_occupancy;  ///< For workgroups that wait for each other: 1 unless the config gives its occupancy.

  Number a_load_ns;  ///< A's part of cost.load_ns.
  Number b_load_ns;
  Number a_line_cost;  ///< Bytes requested from the L2 for each byte used.
  Number b_line_cost;
  Number a_run_cost;  ///< DRAM time, in bytes, for each byte used.
  Number b_run_cost;
  Number a_bypasses_caches;
  Number b_bypasses_caches;
  Number tile_group;  ///< Tiles along n that run concurrently.

  Number instruction_m;
  Number instruction_n;
  Number instruction_k;
};

/// Memory is read in contiguous runs: the tile's extent along the operand's fast axis.
template <class Number>
ORIGAMI_INLINE Number get_run_bytes(const operand_rates_t<Number>& operand, const Number& extent,
                                    const Number& tile_k) {
  return (operand.is_k_major ? tile_k : extent) * operand.lds_bytes;
}

template <class Number>
ORIGAMI_INLINE Number compute_conversion_ns(const gemm_rates_t<Number>& rates,
                                            const gemm_parameters_t<Number>& parameters) {
  return parameters.tile_k * (parameters.tile_m * rates.a.convert_ns + parameters.tile_n * rates.b.convert_ns);
}

/// Sets the matrix and LDS times of `cost`, the chain through them, and the energy.
template <class Number>
ORIGAMI_INLINE void set_compute_cost(workgroup_cost_t<Number>& cost, const gemm_context_t& context,
                                     const gemm_rates_t<Number>& rates, const gemm_parameters_t<Number>& parameters,
                                     const gemm_resources_t<Number>& resources, const Number& load_bytes) {
  const basic_constants_t<Number>& constants = rates.constants;
  const wave_layout_t<Number>& layout = resources.layout;
  const Number& waves = resources.workgroup.waves;
  const Number instructions_n = ceil(parameters.tile_n / parameters.instruction_n);
  const Number instructions_k = ceil(parameters.tile_k / parameters.instruction_k);
  const Number outputs = ceil(parameters.tile_m / parameters.instruction_m) * instructions_n *
                         parameters.instruction_m * parameters.instruction_n;
  const Number products = outputs * instructions_k * parameters.instruction_k;
  const Number peak_cycles = products * parameters.cycles_per_product;
  const Number issue_cycles =
      products * parameters.issues_per_product * constants.matrix_issue_cycles + waves * constants.iteration_cycles;
  Number vector_ns = compute_conversion_ns(rates, parameters);
  Number wait_cycles = constants.barrier_cycles + instructions_k * constants.chain_cycles;
  if (context.rescale_block != 0) {
    // The accumulators are rescaled for each scale block, and at least in each step.
    vector_ns = vector_ns + outputs * max(parameters.tile_k, to_float(context.rescale_block)) * rates.rescale_ns;
    wait_cycles = wait_cycles + constants.rescale_wait_cycles;
  }
  cost.matrix_ns = (peak_cycles / constants.matrix_efficiency + issue_cycles) * rates.matrix_cycle_ns + vector_ns;
  cost.energy_ns = compute_energy_ns(rates, peak_cycles, load_bytes, outputs * instructions_k);

  // Each wave reads the rows of A and the columns of B that its part of the tile needs.
  const Number a_depth = select_if(parameters.a_bypasses_lds, Number(0.F), parameters.tile_k);
  const Number b_depth = select_if(parameters.b_bypasses_lds, Number(0.F), parameters.tile_k);
  const Number a_row_ns = a_depth * rates.a.lds_read_ns;
  const Number b_row_ns = b_depth * rates.b.lds_read_ns;
  Number read_ns = waves * (layout.tile_m * a_row_ns + layout.tile_n * b_row_ns) *
                   (1.F + constants.lds_issue_cost * (vector_load_bytes / resources.lds_read_bytes - 1.F));
  Number fragment_ns =
      waves * (layout.tile_m + layout.tile_n) * parameters.tile_k * constants.fragment_cycles * rates.vector_ns;
  Number serial_matrix_share = constants.serial_matrix_share;
  if (context.path.instructions[0].is_asynchronous) {
    // Each instruction reads its operands from LDS anew, and groups of four waves line up along n first.
    const Number groups_m = max(waves / (instructions_n * 4.F), 1.F);
    const Number async_read_ns =
        parameters.tile_m * a_row_ns * instructions_n + parameters.tile_n * b_row_ns * groups_m;
    read_ns = select_if(parameters.is_asynchronous, async_read_ns * constants.async_read_cost, read_ns);
    fragment_ns = select_if(parameters.is_asynchronous, Number(0.F), fragment_ns);
    serial_matrix_share = select_if(parameters.is_asynchronous, constants.serial_async_share, serial_matrix_share);
    const Number rows = rates.a.is_k_major ? parameters.tile_m : parameters.tile_k;
    wait_cycles =
        wait_cycles + parameters.is_asynchronous * constants.address_cycles * rows * (parameters.tile_m / groups_m);
  }
  cost.lds_ns = read_ns + fragment_ns + parameters.tile_m * a_depth * rates.a.lds_write_ns +
                parameters.tile_n * b_depth * rates.b.lds_write_ns;
  if (context.traits.lds_row_padding_bytes > 0) {
    cost.lds_ns = select_if_less(resources.workgroup.lds_bytes, rates.lds_capacity, cost.lds_ns,
                                 cost.lds_ns * (1.F + constants.lds_conflict_cost));
  }
  cost.compute_ns = smooth_max(max(cost.matrix_ns, 1e-9F), cost.lds_ns, constants.pipe_interference);

  // Waves that do not divide evenly leave some SIMDs idle, and the waves of one SIMD hide part of each other's reads.
  const Number waves_per_simd = ceil(waves / rates.workgroup_simds);
  const Number exposed_share = 1.F - constants.wave_overlap_share * (1.F - 1.F / waves_per_simd);
  const Number read_wait_ns = constants.serial_lds_share * cost.lds_ns + constants.serial_fragment_cost * fragment_ns;
  cost.serial_ns =
      wait_cycles * rates.cycle_ns +
      (serial_matrix_share * cost.matrix_ns + exposed_share * read_wait_ns) * waves_per_simd * (rates.simds / waves);
}

/// 1 if the lanes cannot load an operand's tile in whole vectors, or its runs straddle cache lines; else 0.
template <class Number>
ORIGAMI_INLINE Number has_uneven_loads(const gemm_rates_t<Number>& rates, const Number& tile_bytes,
                                       const Number& run_bytes, const Number& waves) {
  const Number loads = max(tile_bytes / (waves * rates.wave_size * vector_load_bytes), 1.F);
  const Number ratio = max(run_bytes, rates.line_bytes) / min(run_bytes, rates.line_bytes);
  return select_if_less(floor(loads) + floor(ratio), loads + ratio, 1.F, 0.F);
}

/// Adds the loads of a misaligned operand, one element each, and the moves and reloads that lack of registers causes.
template <class Number>
ORIGAMI_INLINE void add_compiler_cost(workgroup_cost_t<Number>& cost, const gemm_rates_t<Number>& rates,
                                      const gemm_parameters_t<Number>& parameters,
                                      const gemm_resources_t<Number>& resources) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number& waves = resources.workgroup.waves;
  const bool a_is_narrow = resources.a.path.load_bytes < vector_load_bytes;
  const bool b_is_narrow = resources.b.path.load_bytes < vector_load_bytes;
  if (a_is_narrow || b_is_narrow) {
    const Number rows =
        (a_is_narrow ? parameters.tile_m : Number(0.F)) + (b_is_narrow ? parameters.tile_n : Number(0.F));
    const Number instructions_ns = rows * parameters.tile_k / rates.wave_size * rates.cycle_ns;
    cost.compute_ns = cost.compute_ns + instructions_ns * constants.narrow_load_cycles;
    cost.serial_ns = cost.serial_ns + instructions_ns / waves * constants.narrow_wait_cycles;
  }
  constexpr float max_unconstrained_share = 0.8F;
  const Number pressure = max(resources.required_registers / resources.register_limit - max_unconstrained_share, 0.F);
  const Number moves_ns =
      constants.register_pressure_cost * min(pressure, 1 - max_unconstrained_share) * cost.compute_ns;
  cost.compute_ns = cost.compute_ns + moves_ns;
  cost.serial_ns = cost.serial_ns + moves_ns;
  const Number spills_ns = resources.loop_spilled_registers * rates.cycle_ns;
  cost.load_ns = cost.load_ns + spills_ns * waves * constants.spill_cycles;
  cost.serial_ns = cost.serial_ns + spills_ns * constants.spill_wait_cycles;
}

/// The bytes that one k step loads.
template <class Number>
ORIGAMI_INLINE Number get_step_bytes(const gemm_rates_t<Number>& rates, const gemm_kernel_t<Number>& kernel) {
  return kernel.tile_m * kernel.tile_k * rates.a.memory_bytes + kernel.tile_n * kernel.tile_k * rates.b.memory_bytes;
}

/// Sets the members of `kernel` that depend on its tile alone: its loads and stores.
template <class Number>
ORIGAMI_INLINE void set_tile(gemm_kernel_t<Number>& kernel, const gemm_rates_t<Number>& rates,
                             const tile_t<Number>& tile) {
  const Number a_run_bytes = get_run_bytes(rates.a, tile.m, tile.k);
  const Number b_run_bytes = get_run_bytes(rates.b, tile.n, tile.k);
  kernel.tile_m = tile.m;
  kernel.tile_n = tile.n;
  kernel.tile_k = tile.k;
  kernel.a_line_cost = compute_line_cost(rates, a_run_bytes);
  kernel.b_line_cost = compute_line_cost(rates, b_run_bytes);
  kernel.a_run_cost = compute_run_cost(rates, a_run_bytes);
  kernel.b_run_cost = compute_run_cost(rates, b_run_bytes);
  kernel.a_load_ns = tile.m * tile.k * rates.a.memory_bytes * kernel.a_line_cost * rates.load_ns;
  kernel.b_load_ns = tile.n * tile.k * rates.b.memory_bytes * kernel.b_line_cost * rates.load_ns;
  kernel.cost.load_ns = kernel.a_load_ns + kernel.b_load_ns;
  kernel.cost.store_ns = tile.m * tile.n * rates.store_ns;
}

template <class Number>
ORIGAMI_INLINE gemm_kernel_t<Number> compute_gemm_kernel(const gemm_context_t& context,
                                                         const gemm_rates_t<Number>& rates,
                                                         const gemm_parameters_t<Number>& parameters,
                                                         const gemm_resources_t<Number>& resources) {
  const basic_constants_t<Number>& constants = rates.constants;
  const Number& waves = resources.workgroup.waves;
  gemm_kernel_t<Number> kernel;
  workgroup_cost_t<Number>& cost = kernel.cost;
  cost.resources = resources.workgroup;
  set_tile(kernel, rates, {parameters.tile_m, parameters.tile_n, parameters.tile_k});
  const Number step_bytes = get_step_bytes(rates, kernel);
  set_compute_cost(cost, context, rates, parameters, resources, step_bytes);
  if (context.traits.spills_registers) add_compiler_cost(cost, rates, parameters, resources);
  if (context.traits.spills_registers && !context.is_triton) {
    // Triton's tiles and wave counts are powers of two, which always divide evenly.
    const Number a_is_uneven =
        has_uneven_loads(rates, resources.a.bytes, get_run_bytes(rates.a, kernel.tile_m, kernel.tile_k), waves);
    const Number b_is_uneven =
        has_uneven_loads(rates, resources.b.bytes, get_run_bytes(rates.b, kernel.tile_n, kernel.tile_k), waves);
    cost.load_ns =
        cost.load_ns + constants.uneven_load_cost * (a_is_uneven * kernel.a_load_ns + b_is_uneven * kernel.b_load_ns);
    cost.serial_ns = cost.serial_ns + constants.uneven_wait_cycles * rates.cycle_ns * (a_is_uneven + b_is_uneven);
  }
  cost.serial_ns = cost.serial_ns + constants.serial_load_share * cost.load_ns * (rates.simds / waves);
  set_pipeline_cost(cost, rates, resources.stages, resources.accumulators,
                    context.traits.pipeline == pipeline_t::triton);

  // A wave issues its loads one after another, which delays the last of them.
  const Number loads_per_wave = step_bytes / waves * (4 * context.registers_per_byte / vector_load_bytes);
  const Number load_cycles =
      select_if_less(1.F, resources.stages, constants.load_issue_cycles / max(resources.stages - 1.F, 1.F),
                     constants.load_issue_cycles + constants.unpipelined_load_cycles);
  cost.buffer_ns = cost.buffer_ns + loads_per_wave * load_cycles * rates.cycle_ns;

  // The epilogue holds the accumulators and their converted copy, and spills if both do not fit.
  const Number copy_share = select_if_less(1.F, parameters.split, 1.F, rates.d_bytes / rates.accumulator_bytes);
  cost.prologue_epilogue_ns =
      cost.prologue_epilogue_ns + select_if_less(resources.accumulators * (1.F + copy_share), resources.register_limit,
                                                 0.F, constants.epilogue_spill_cycles * rates.cycle_ns);

  kernel.tile_group = parameters.wgm;
  const Number occupancy = resources.workgroup.occupancy;
  if (any_positive(1.F - parameters.wgm)) {
    // With the mapping left open, the launch gets the tile group that makes the tiles of one XCD a square in bytes.
    const Number concurrent_tiles = rates.cus * occupancy / rates.xcds;
    const Number square_group = approx_sqrt(concurrent_tiles * (kernel.a_load_ns / kernel.b_load_ns));
    const Number derived_group =
        select_if_less(parameters.wgm, 0.F, concurrent_tiles / max(0.F - parameters.wgm, 1.F), square_group);
    kernel.tile_group = select_if(parameters.wgm, parameters.wgm, max(derived_group, 1.F));
  }
  kernel.split = max(parameters.split, 1.F);
  kernel.workspace_tiles =
      parameters.workspace_bytes / (parameters.partial_element_bytes * (parameters.tile_m * parameters.tile_n));
  kernel.guaranteed_occupancy = select_if(parameters.occupancy, occupancy, Number(1.F));
  kernel.a_bypasses_caches = parameters.a_bypasses_caches;
  kernel.b_bypasses_caches = parameters.b_bypasses_caches;
  kernel.instruction_m = parameters.instruction_m;
  kernel.instruction_n = parameters.instruction_n;
  kernel.instruction_k = parameters.instruction_k;
  return kernel;
}

/// From parameters as read_gemm_parameters gives them, which it resolves in place.
template <class Number>
ORIGAMI_INLINE gemm_kernel_t<Number> prepare_gemm_kernel(const gemm_context_t& context,
                                                         const gemm_rates_t<Number>& rates,
                                                         gemm_parameters_t<Number>& parameters, alignment_t alignment) {
  resolve_parameters(context, parameters);
  return compute_gemm_kernel(context, rates, parameters, compute_gemm_resources(context, rates, parameters, alignment));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
