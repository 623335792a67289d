// AMD's Stream-K calls, which select the grid and the reduction separately. plan_launch selects both at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "origami/ops/gemm/launch/grid.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// choose_grid for the partial problems and configs that clients pass.
template <class = void>
constexpr grid_t choose_client_grid(problem_t problem, const hardware_t& gpu, config_t config, grid_selection_t mode,
                                    std::size_t max_cus) {
  check_hardware(gpu);
  if (max_cus > 0) problem.num_cus = max_cus;
  if (get_fixed_split(config) != 0) mode = grid_selection_t::data_parallel;
  config.grid_selection = mode;
  // A client that describes no workspace allocates one after it has the grid.
  if (config.workspace_size == 0 && config.workspace_size_per_elem_c == 0) config.workspace_size = SIZE_MAX;
  // Older TensileLite passes the types of alpha and beta as those of A and B, and no output type.
  if (problem.d_dtype == data_type_t::None && problem.a_dtype == data_type_t::Float &&
      problem.b_dtype == data_type_t::Float) {
    problem.a_dtype = problem.b_dtype = get_type_or(problem.mi_dtype, data_type_t::Float);
  }
  if (!uses_latency_model(mode)) {
    const grid_bounds_t bounds(make_gemm_context(problem, gpu, classify_config(config)), problem, gpu, config);
    return {compute_closed_form_grid(bounds, mode)};
  }
  return with_vectorized_number([&]<class Number>(std::type_identity<Number>) ORIGAMI_INLINE_LAMBDA {
    const gemm_evaluation_t<Number> evaluation(problem, gpu, config, {});
    return choose_grid(evaluation, {evaluation.model.context, problem, gpu, config}, mode, config.reduction_strategy);
  });
}

/// hipBLASLt drops a work-queue kernel on a device whose XCD count differs from the queue count in the kernel.
constexpr bool supports_work_queues(const hardware_t& gpu) {
  return gpu.arch >= hardware_t::architecture_t::Count || gpu.NUM_XCD == hardware_t::get_default_num_xcds(gpu.arch);
}

}  // namespace detail

namespace streamk {

/// Saturates at SIZE_MAX.
constexpr std::size_t compute_number_of_output_tiles(std::size_t mt_m, std::size_t mt_n, std::size_t m, std::size_t n,
                                                     std::size_t batch) {
  if (mt_m == 0 || mt_n == 0)
    detail::throw_error("the tile is ", mt_m, "x", mt_n, ", but mt_m and mt_n must be positive");
  return detail::tile_counts_t({m, n, 0}, batch, {mt_m, mt_n, 1}).total;
}

/// The workgroups to launch: at least 1, with fewer than 2^32 work-items. A `max_cus` of 0 keeps problem.num_cus.
template <class Lazy = void>
constexpr std::size_t select_grid_size(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                       grid_selection_t mode, std::size_t max_cus = 0) {
  const detail::grid_t grid = detail::choose_client_grid<Lazy>(problem, gpu, config, mode, max_cus);
  if (grid.reduces_afterwards || config.reduction_strategy != reduction_t::parallel ||
      mode != grid_selection_t::k_split_aware || detail::get_fixed_split(config) != 0) {
    return grid.workgroups;
  }
  // hipBLASLt throws on a parallel reduction with a split below 2, but handles a workspace that is too small.
  const detail::tile_counts_t tiles = detail::count_tiles(problem, config);
  const bool can_split = tiles.total > 0 && tiles.steps >= 2 &&
                         tiles.total <= detail::compute_max_grid(detail::count_work_items(gpu, config)) / 2;
  return can_split ? 2 * tiles.total : grid.workgroups;
}

/// With `reduction` instead of config.reduction_strategy.
template <class Lazy = void>
constexpr std::size_t select_grid_size(const problem_t& problem, const hardware_t& gpu, config_t config,
                                       grid_selection_t mode, reduction_t reduction) {
  config.reduction_strategy = reduction;
  return select_grid_size<Lazy>(problem, gpu, config, mode);
}

/// `parallel` or `tree`. With `parallel` in config.reduction_strategy, select_grid_size then splits each tile.
template <class Lazy = void>
constexpr reduction_t select_reduction(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                       grid_selection_t mode) {
  const bool is_parallel = mode == grid_selection_t::k_split_aware &&
                           detail::choose_client_grid<Lazy>(problem, gpu, config, mode, 0).reduces_afterwards;
  return is_parallel ? reduction_t::parallel : reduction_t::tree;
}

/// A CU budget implies that other work shares the GPU, so workgroups run at different speeds. Work queues balance that
/// if each CU has at least two tiles. A `max_cus` of 0 keeps problem.num_cus.
constexpr hybrid_mode_t select_hybrid_mode(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                           std::size_t max_cus = 0) {
  detail::check_hardware(gpu);
  const std::size_t cus = detail::get_cu_count(gpu, max_cus > 0 ? max_cus : problem.num_cus);
  const std::size_t tile_count = detail::count_tiles(problem, config).total;
  const bool has_queues = config.stream_k >= detail::hipblaslt::work_queue_mode &&
                          detail::get_fixed_split(config) == 0 && detail::supports_work_queues(gpu);
  return has_queues && cus < gpu.N_CU && tile_count >= 2 * cus ? hybrid_mode_t::dynamic : hybrid_mode_t::static_;
}

}  // namespace streamk

/// The reduction (`none` if config.stream_k is 0), the grid, the active CUs, the workgroups on the busiest CU, and the
/// split of k.
template <class Lazy = void>
constexpr std::tuple<reduction_t, std::size_t, std::size_t, std::size_t, std::size_t> compute_launch_parameters(
    const problem_t& problem, const hardware_t& gpu, const config_t& config, grid_selection_t mode,
    std::size_t max_cus = 0) {
  const auto [grid, is_parallel] = detail::choose_client_grid<Lazy>(problem, gpu, config, mode, max_cus);
  const reduction_t reduction = is_parallel ? reduction_t::parallel : reduction_t::tree;
  const std::size_t cus = detail::get_cu_count(gpu, max_cus > 0 ? max_cus : problem.num_cus);
  const std::size_t split = math::safe_ceil_div(grid, detail::count_tiles(problem, config).total);
  return {config.stream_k == 0 ? reduction_t::none : reduction, grid, std::min(grid, cus),
          math::safe_ceil_div(grid, cus), std::max<std::size_t>(split, 1)};
}

}  // namespace origami::inline ORIGAMI_ABI
