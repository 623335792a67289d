// The grid of a Stream-K kernel, and the reduction of the tiles that its workgroups share.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "origami/numeric/argmin.hpp"
#include "origami/ops/gemm/evaluation.hpp"
#include "origami/ops/gemm/launch/bounds.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

struct grid_t {
  std::size_t workgroups;
  bool reduces_afterwards = false;  ///< In a second kernel. `workgroups` is then a multiple of the tiles, at least 2.
};

template <class Number>
ORIGAMI_INLINE schedule_t<Number> make_schedule(const gemm_evaluation_t<Number>& evaluation, const Number& grid,
                                                bool reduces_afterwards) {
  const Number tiles_per_workgroup = evaluation.tiling.tiles / grid;
  const Number shares_tiles = select_if_less(floor(tiles_per_workgroup), tiles_per_workgroup, 1.F, 0.F);
  return {
      .grid = grid,
      .split = grid / evaluation.tiling.tiles,
      .reduces_in_kernel = reduces_afterwards ? Number(0.F) : shares_tiles,
      .reduces_afterwards = reduces_afterwards ? shares_tiles : Number(0.F),
  };
}

using grid_candidates_t = std::array<std::size_t, 8>;

template <class Number>
constexpr std::size_t find_fastest_grid(const gemm_evaluation_t<Number>& evaluation, const grid_candidates_t& grids,
                                        bool reduces_afterwards) {
  std::array<float, std::tuple_size_v<grid_candidates_t>> values{};
  std::transform(grids.begin(), grids.end(), values.begin(), to_float);
  const choice_t fastest = run_vectorized<Number>([&] {
    return find_min_cost<Number>(values, [&](const Number& grid) ORIGAMI_INLINE_LAMBDA {
      return scored_t<Number>{grid, evaluation.predict_ns(make_schedule(evaluation, grid, reduces_afterwards))};
    });
  });
  return grids[static_cast<std::size_t>(std::find(values.begin(), values.end(), fastest.value) - values.begin())];
}

/// Multiples of `tile_count`, for splits in a geometric sequence from `max_split` down to `min_split`.
constexpr grid_candidates_t list_split_grids(std::size_t tile_count, std::size_t min_split, std::size_t max_split) {
  grid_candidates_t grids{tile_count * min_split};
  std::size_t split = max_split;
  for (std::size_t index = grids.size() - 1; index > 0; --index, split = split * 5 / 8) {
    grids[index] = tile_count * std::max(split, min_split);
  }
  return grids;
}

/// The schedule that selection evaluates, in exact integers.
template <class Number>
ORIGAMI_INLINE grid_t get_predicted_grid(const gemm_evaluation_t<Number>& evaluation, const grid_bounds_t& bounds) {
  const schedule_t<Number>& schedule = evaluation.schedule;
  const std::size_t tile_count = bounds.tiles.total;
  if (get_first_lane(schedule.split) >= 2) {
    const std::size_t split =
        std::min(static_cast<std::size_t>(get_first_lane(schedule.split)), bounds.get_max_split(bounds.cus));
    return {tile_count * split, split > 1 && any_positive(schedule.reduces_afterwards)};
  }
  if (!any_positive(schedule.reduces_in_kernel)) return {tile_count};
  // Workgroups that wait for each other must all be resident.
  const float resident_grid =
      get_first_lane(evaluation.model.rates.cus) * get_first_lane(evaluation.kernel.guaranteed_occupancy);
  return {static_cast<std::size_t>(min(get_first_lane(schedule.grid), resident_grid))};
}

/// The fastest grid with `reduction`, or with any reduction if that is `none`.
template <class Number>
ORIGAMI_INLINE grid_t choose_k_split_aware_grid(const gemm_evaluation_t<Number>& evaluation,
                                                const grid_bounds_t& bounds, reduction_t reduction) {
  const std::size_t tile_count = bounds.tiles.total;
  const bool is_parallel = reduction == reduction_t::parallel;
  const grid_t predicted = get_predicted_grid(evaluation, bounds);
  if (reduction >= reduction_t::count || predicted.reduces_afterwards == is_parallel) return predicted;
  if (!is_parallel) {
    return {find_fastest_grid(evaluation, list_split_grids(tile_count, 1, bounds.get_max_split(bounds.cus)), false)};
  }
  // select_reduction may have been called without the CU budget, so a split of 2 may exceed that budget.
  const std::size_t max_split = bounds.get_max_split(std::clamp(2 * tile_count, bounds.cus, bounds.device_cus));
  if (max_split < 2) return {tile_count};
  return {find_fastest_grid(evaluation, list_split_grids(tile_count, 2, max_split), true), true};
}

template <class Number>
constexpr std::size_t choose_reduction_cost_aware_grid(const gemm_evaluation_t<Number>& evaluation,
                                                       const grid_bounds_t& bounds) {
  const std::size_t tile_count = bounds.tiles.total;
  const std::size_t max_grid =
      std::min({bounds.cus, bounds.max_grid, math::saturating_multiply(tile_count, bounds.tiles.steps)});
  grid_candidates_t grids{};
  if (tile_count <= max_grid) {
    grids = list_split_grids(tile_count, 1, bounds.get_max_split(max_grid));
  } else {
    grids.fill(find_dividing_grid(bounds.tiles, max_grid));
  }
  if (bounds.fits_workspace(max_grid)) grids[1] = max_grid;
  return find_fastest_grid(evaluation, grids, false);
}

constexpr bool uses_latency_model(grid_selection_t mode) {
  using enum grid_selection_t;
  return mode == reduction_cost_aware || mode == analytical || mode == k_split_aware;
}

/// The grid of a mode that does not use the latency model, and that of any mode for an empty problem.
constexpr std::size_t compute_closed_form_grid(const grid_bounds_t& bounds, grid_selection_t mode) {
  const auto clamp_grid = [&](std::size_t grid) { return std::clamp<std::size_t>(grid, 1, bounds.max_grid); };
  switch (mode) {
    case grid_selection_t::min_resources:
    case grid_selection_t::reduction_cost_aware: return clamp_grid(std::min(bounds.tiles.total, bounds.cus));
    case grid_selection_t::energy_aware: return clamp_grid(bounds.get_balanced_grid());
    case grid_selection_t::data_parallel:
    case grid_selection_t::analytical:
    case grid_selection_t::k_split_aware: return bounds.get_data_parallel_grid();
    default: return clamp_grid(bounds.cus);
  }
}

/// `grid` if it can be launched, and otherwise the data-parallel grid.
constexpr grid_t enforce_bounds(const grid_bounds_t& bounds, grid_t grid) {
  const bool is_allowed = grid.reduces_afterwards || bounds.allows_tree_grid(grid.workgroups);
  return is_allowed ? grid : grid_t{bounds.get_data_parallel_grid()};
}

template <class Number>
ORIGAMI_INLINE grid_t choose_grid(const gemm_evaluation_t<Number>& evaluation, const grid_bounds_t& bounds,
                                  grid_selection_t mode, reduction_t reduction) {
  const std::size_t tile_count = bounds.tiles.total;
  if (!uses_latency_model(mode) || tile_count == 0 || bounds.tiles.steps == 0) {
    return {compute_closed_form_grid(bounds, mode)};
  }
  if (mode == grid_selection_t::reduction_cost_aware) return {choose_reduction_cost_aware_grid(evaluation, bounds)};
  if (tile_count > bounds.max_grid) return {bounds.get_data_parallel_grid()};
  const bool is_analytical = mode == grid_selection_t::analytical;
  if (bounds.has_work_queue && !is_analytical) return enforce_bounds(bounds, {bounds.get_work_queue_grid()});
  const grid_t grid = choose_k_split_aware_grid(evaluation, bounds, is_analytical ? reduction_t::tree : reduction);
  return enforce_bounds(bounds, is_analytical && grid.workgroups < tile_count ? grid_t{tile_count} : grid);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
