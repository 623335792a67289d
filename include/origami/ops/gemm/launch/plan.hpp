// Everything that a host needs to launch one kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "origami/ops/gemm/launch/grid.hpp"
#include "origami/ops/gemm/launch/mapping.hpp"
#include "origami/ops/gemm/launch/stagger.hpp"
#include "origami/select/best.hpp"

namespace origami::inline ORIGAMI_ABI {

/// How the grid relates to the tiles.
enum class launch_kind_t : std::uint8_t {
  data_parallel,  ///< One workgroup for each tile.
  split_k,        ///< The same number of workgroups on each tile.
  stream_k,       ///< Adjacent workgroups share tiles.
  persistent,     ///< The same number of whole tiles to each workgroup.
};

constexpr std::string_view name_of(launch_kind_t kind) {
  switch (kind) {
    case launch_kind_t::split_k: return "split-k";
    case launch_kind_t::stream_k: return "stream-k";
    case launch_kind_t::persistent: return "persistent";
    default: return "data-parallel";
  }
}

struct launch_plan_t {
  config_t config;  ///< As it was given.
  launch_kind_t kind = launch_kind_t::data_parallel;
  std::size_t tiles = 0;                      ///< Of the whole batch; saturates at SIZE_MAX.
  std::size_t grid = 1;                       ///< Workgroups to launch.
  std::size_t split = 1;                      ///< Workgroups on each tile of a split_k launch; otherwise 1.
  reduction_t reduction = reduction_t::none;  ///< `tree` or `parallel`; `none` if no tile is shared.
  std::size_t workspace_bytes = 0;            ///< For partial tiles.
  workgroup_mapping_t mapping;
  staggerU_t stagger;
  double latency = 0;  ///< Cycles at compute_clock_ghz.

  constexpr bool operator==(const launch_plan_t&) const = default;
};

namespace detail {

/// Why a kernel with a fixed split cannot be launched. Any other kernel can.
enum class launch_error_t : std::uint8_t { none, work_items, workspace };

constexpr launch_error_t get_launch_error(const grid_bounds_t& bounds, const config_t& config) {
  const std::size_t grid = math::saturating_multiply(bounds.tiles.total, get_fixed_split(config));
  if (grid > bounds.max_grid) return launch_error_t::work_items;
  const bool exceeds_workspace =
      grid > bounds.tiles.total && config.workspace_size != 0 && grid > bounds.workspace_tiles;
  return exceeds_workspace ? launch_error_t::workspace : launch_error_t::none;
}

template <class Number>
ORIGAMI_INLINE grid_t plan_grid(const gemm_evaluation_t<Number>& evaluation, const grid_bounds_t& bounds,
                                const config_t& config) {
  const std::size_t tile_count = bounds.tiles.total;
  if (tile_count == 0) return {1};
  if (const std::size_t split = get_fixed_split(config)) {
    const launch_error_t launch_error = get_launch_error(bounds, config);
    if (launch_error == launch_error_t::work_items) {
      throw_error("config.mt ", config.mt.m, "x", config.mt.n, " needs more than the ", bounds.max_grid,
                  " workgroups that a launch holds, and config.stream_k or config.split_k fixes the grid");
    }
    if (launch_error == launch_error_t::workspace) {
      throw_error("config.workspace_size is ", config.workspace_size, ", too small for ", tile_count * split,
                  " partial tiles");
    }
    return {tile_count * split, split > 1};
  }
  if (!can_stream_k(config)) return {bounds.get_data_parallel_grid()};
  const grid_selection_t mode = bounds.has_work_queue ? grid_selection_t::k_split_aware : config.grid_selection;
  return enforce_bounds(bounds, choose_grid(evaluation, bounds, mode, config.reduction_strategy));
}

constexpr launch_kind_t classify_launch(const tile_counts_t& tiles, std::size_t grid) {
  if (tiles.are_shared_by(grid)) return grid % tiles.total == 0 ? launch_kind_t::split_k : launch_kind_t::stream_k;
  return grid < tiles.total ? launch_kind_t::persistent : launch_kind_t::data_parallel;
}

template <class Number>
ORIGAMI_INLINE launch_plan_t make_plan(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                       profile_t profile) {
  gemm_evaluation_t<Number> evaluation(problem, gpu, config, profile);
  if (any_positive(evaluation.kernel.cost.resources.rejection))
    throw_no_config_error<deferred_t<gemm_operation_t, Number>>(problem, gpu, {&config, 1});
  const grid_bounds_t bounds(evaluation.model.context, problem, gpu, config);
  const tile_counts_t& tiles = bounds.tiles;
  const auto [grid, reduces_afterwards] = plan_grid(evaluation, bounds, config);
  // A work queue assigns whole tiles, as the hardware's dispatcher does in a data-parallel launch.
  const float scheduled_grid = bounds.has_work_queue ? get_first_lane(evaluation.tiling.tiles) : to_float(grid);
  const bool is_predicted = scheduled_grid == get_first_lane(evaluation.schedule.grid) &&
                            reduces_afterwards == any_positive(evaluation.schedule.reduces_afterwards);
  float total_ns = get_first_lane(evaluation.fastest.total_ns);
  if (!is_predicted && tiles.total != 0) {
    evaluation.schedule = make_schedule(evaluation, Number(scheduled_grid), reduces_afterwards);
    total_ns = get_first_lane(evaluation.predict_ns(evaluation.schedule));
  }

  const bool shares_tiles = tiles.are_shared_by(grid);
  const launch_kind_t kind = classify_launch(tiles, grid);
  const workgroup_mapping_t mapping = choose_mapping(evaluation, gpu, config, tiles, grid);
  const reduction_t in_kernel_reduction = shares_tiles ? reduction_t::tree : reduction_t::none;
  return {
      .config = config,
      .kind = kind,
      .tiles = tiles.total,
      .grid = grid,
      .split = kind == launch_kind_t::split_k ? grid / tiles.total : 1,
      .reduction = reduces_afterwards ? reduction_t::parallel : in_kernel_reduction,
      .workspace_bytes = shares_tiles ? math::saturating_multiply(grid, bounds.partial_tile_bytes) : 0,
      .mapping = mapping,
      .stagger = choose_stagger(problem, gpu, config, tiles, grid, mapping.wgm),
      .latency = to_cycles(gpu, total_ns),
  };
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
