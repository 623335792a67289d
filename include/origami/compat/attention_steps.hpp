// AMD's step functions for attention, as views of this library's attention model. Times are cycles.
// `active_cus` and `max_cus` limit the CUs, and 0 leaves the problem's own limit. `split` is kv_splits, and 0 or 1
// leaves the config's. The functions are templates so that only their use instantiates the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "origami/compat/attention.hpp"
#include "origami/compat/gemm_steps.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

template <class Lazy>
constexpr attention_estimate_t estimate_amd_attention(problem_t problem, const hardware_t& gpu, config_t config,
                                                      std::size_t max_cus = 0, std::size_t split = 0) {
  check_range("split", split, 0, max_kv_splits);
  if (max_cus > 0) problem.num_cus = max_cus;
  if (split > 1) config.split_k = static_cast<int>(split);
  return compute_estimate<deferred_t<amd_attention_operation_t, Lazy>>(to_attention_problem(problem), gpu, config, {});
}

}  // namespace detail

namespace attention {

// NOLINTBEGIN(misc-unused-using-decls)
using origami::arithmetic_intensity;
using origami::calculate_output_utilization;
using origami::calculate_work_utilization;
using origami::compute_mem_bw_from_occupancy;
using origami::emulated_tf32_arithmetic_intensity;
using origami::round_elements_to_128B;
// NOLINTEND(misc-unused-using-decls)

/// Whether or not the tile fits LDS; DBL_MAX if the kernel cannot run for another reason.
template <class Lazy = void>
constexpr double compute_total_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                       std::size_t max_cus) {
  const auto estimate = detail::estimate_amd_attention<Lazy>(problem, gpu, config, max_cus);
  if (estimate.rejection != rejection_t::lds) return estimate.latency;
  return estimate.launch_cycles + estimate.loop_cycles + estimate.prologue_epilogue_cycles + estimate.reduction_cycles;
}

/// Whether a tile with a head size of mt.k fits LDS with a single stage.
template <class Lazy = void>
constexpr bool check_lds_capacity(const hardware_t& gpu, dim3_t mt, data_type_t type) {
  const problem_t problem{.size = mt, .a_dtype = type};
  return detail::estimate_amd_attention<Lazy>(problem, gpu, {.mt = mt}).least_lds_bytes <= gpu.lds_capacity;
}

/// Whether the output of a tile with a head size of mt.k fits the registers of four waves.
template <class Lazy = void>
constexpr bool check_rf_capacity(const hardware_t& gpu, dim3_t mt, data_type_t type) {
  const problem_t problem{.size = mt, .a_dtype = type};
  return detail::estimate_amd_attention<Lazy>(problem, gpu, {.mt = mt, .lds_bytes = 1}).rejection !=
         rejection_t::registers;
}

/// The matrix instructions of one product of the tile.
constexpr std::size_t compute_number_matrix_instructions(dim3_t mt, dim3_t mi) {
  return math::saturating_multiply(
      math::saturating_multiply(math::safe_ceil_div(mt.m, mi.m), math::safe_ceil_div(mt.n, mi.n)),
      math::safe_ceil_div(mt.k, mi.k));
}

/// The time of both products and the softmax of one iteration, rounded up.
template <class Lazy = void>
constexpr std::size_t compute_mt_compute_latency(problem_t problem, const hardware_t& gpu, const config_t& config) {
  problem.size.m = problem.size.n = problem.batch = problem.q_heads = 1;
  return static_cast<std::size_t>(detail::estimate_amd_attention<Lazy>(problem, gpu, config).matrix_cycles) + 1;
}

/// Workgroups, active CUs, rounds of resident workgroups, and kv_splits. Attention has one workgroup for each tile and
/// split, whatever the grid selection.
template <class Lazy = void>
constexpr std::tuple<std::size_t, std::size_t, std::size_t, std::size_t> compute_cu_occupancy(
    const problem_t& problem, const hardware_t& gpu, const config_t& config, grid_selection_t /*grid_selection*/,
    std::size_t max_cus, std::size_t split) {
  const auto estimate = detail::estimate_amd_attention<Lazy>(problem, gpu, config, max_cus, split);
  const auto to_count = [](double value) { return value < 0x1p64 ? static_cast<std::size_t>(value) : SIZE_MAX; };
  const std::size_t workgroups = to_count(estimate.grid);
  const std::size_t cus = detail::get_cu_count(gpu, max_cus > 0 ? max_cus : problem.num_cus);
  return {workgroups, workgroups < cus ? workgroups : cus, to_count(estimate.rounds), to_count(estimate.split)};
}

/// The whole launch's time at the slowest level of the memory system.
template <class Lazy = void>
constexpr double compute_memory_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                        std::size_t active_cus, std::size_t split) {
  return detail::estimate_amd_attention<Lazy>(problem, gpu, config, active_cus, split).memory_cycles();
}

/// The latency of one workgroup, with prologue and epilogue.
template <class Lazy = void>
constexpr double compute_tile_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                      std::size_t active_cus, std::size_t split) {
  const auto estimate = detail::estimate_amd_attention<Lazy>(problem, gpu, config, active_cus, split);
  return (estimate.loop_cycles + estimate.prologue_epilogue_cycles) / estimate.rounds;
}

/// One round of resident workgroups takes as long as one of them.
template <class Lazy = void>
constexpr double compute_timestep_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                          std::size_t active_cus, std::size_t split) {
  return attention::compute_tile_latency<Lazy>(problem, gpu, config, active_cus, split);
}

/// The share of the bytes requested from the L2 that it serves.
template <class Lazy = void>
constexpr double estimate_l2_hit(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                 std::size_t split) {
  const auto estimate = detail::estimate_amd_attention<Lazy>(problem, gpu, config, 0, split);
  return detail::compute_hit_rate(estimate.l2_read_bytes, estimate.l2_missed_bytes);
}

/// The same, with `l2_bytes` of L2 in each XCD.
template <class Lazy = void>
constexpr double compute_l2_hit_rate_global(const problem_t& problem, hardware_t gpu, const config_t& config,
                                            std::size_t l2_bytes) {
  gpu.L2_capacity = l2_bytes;
  return attention::estimate_l2_hit<Lazy>(problem, gpu, config, 0);
}

/// The share of the L2's misses that the last-level cache serves.
template <class Lazy = void>
constexpr double estimate_mall_hit(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                   std::size_t active_cus, std::size_t split) {
  const auto estimate = detail::estimate_amd_attention<Lazy>(problem, gpu, config, active_cus, split);
  return detail::compute_hit_rate(estimate.l2_missed_bytes, estimate.dram_read_bytes);
}

}  // namespace attention
}  // namespace origami::inline ORIGAMI_ABI
