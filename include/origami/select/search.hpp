// The steps of a search for the best kernels, which evaluates only what a lower bound cannot rule out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/numeric/bits.hpp"
#include "origami/select/block.hpp"
#include "origami/select/top_scores.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Operation, class Number>
concept has_lower_bound =
    requires(const evaluator_t<Operation, Number>& model, const kernel_t<Operation, Number>& kernel,
             const shape_t<Operation, Number>& shape) { model.compute_lower_bound_ns(kernel, shape); };

/// At most predict_ns.
template <class Evaluator, class Kernel, class Shape, class Number = number_t<Evaluator>>
ORIGAMI_INLINE Number compute_bound_ns(const Evaluator& model, const Kernel& kernel, const Shape& shape) {
  return select_if(kernel.cost.resources.rejection, Number(rejected_ns),
                   model.compute_lower_bound_ns(kernel, shape) * bound_rounding_margin);
}

/// Sets `bound_ns` to compute_bound_ns.
template <class Evaluator, class Kernel, class Shape, class Number>
constexpr void bound_kernel(const Evaluator& model, const Kernel& kernel, const Shape& shape, Number& bound_ns) {
  run_vectorized<Number>([&] { bound_ns = compute_bound_ns(model, kernel, shape); });
}

/// Calls `visit(lane)` for each bit of `mask`.
template <class Visit>
ORIGAMI_INLINE void for_each_lane(unsigned mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::size_t>(count_trailing_zeros(mask)));
}

/// Evaluates `kernel`, and calls `add(lane, time_ns)` for each of its first `size` lanes that `scores` might keep.
template <class Evaluator, class Kernel, class Shape, class Scores, class Add>
ORIGAMI_INLINE void search_block(const Evaluator& model, const Kernel& kernel, const Shape& shape, std::size_t size,
                                 const Scores& scores, Add add) {
  const number_t<Evaluator> cutoff_ns = scores.get_threshold_ns();
  number_t<Evaluator> times_ns;
  evaluate_kernel(model, kernel, shape, times_ns, &cutoff_ns);
  const unsigned kept_lanes = ((1U << size) - 1) & get_less_equal_mask(times_ns, cutoff_ns);
  if (kept_lanes == 0) return;
  // The fastest lanes first, since they lower the threshold for the others.
  const unsigned fastest_lanes = get_less_equal_mask(times_ns, reduce_min(times_ns));
  for (const unsigned group : {fastest_lanes, ~fastest_lanes}) {
    for_each_lane(kept_lanes & group & get_less_equal_mask(times_ns, scores.get_threshold_ns()),
                  [&](std::size_t lane) { add(lane, times_ns[lane]); });
  }
}

/// So few blocks cost less to evaluate than to rule out.
inline constexpr std::size_t max_unbounded_blocks = 3;
/// Of one call of search_by_bounds, which has their bounds on the stack.
inline constexpr std::size_t max_bounded_blocks = 128;

struct index_range_t {
  std::uint32_t first;
  std::uint32_t end;
};

/// Calls `search(block)` with the indices that `scores` might keep. Each lane of `count` blocks has a lower bound,
/// which `compute_bounds(block, bounds_ns)` sets, for the range `get_indices(block * width + lane)`. The least bound of
/// each lane comes first, for a good threshold.
template <class Lanes, class Scores, class ComputeBounds, class GetIndices, class Search>
ORIGAMI_INLINE void search_by_bounds(std::size_t count, const Scores& scores, ComputeBounds compute_bounds,
                                     GetIndices get_indices, Search search) {
  constexpr std::size_t width = lane_count<Lanes>;
  Lanes bounds_ns[max_bounded_blocks];
  Lanes min_bounds_ns = rejected_ns;
  Lanes seed_blocks = 0.F;
  for (std::size_t block = 0; block < count; ++block) {
    compute_bounds(block, bounds_ns[block]);
    seed_blocks = select_if_less(bounds_ns[block], min_bounds_ns, to_float(block), seed_blocks);
    min_bounds_ns = min(bounds_ns[block], min_bounds_ns);
  }

  auto builder = make_block_builder<Lanes>(search);
  std::uint32_t seeds[width];
  for (std::size_t lane = 0; lane < width; ++lane) {
    seeds[lane] = static_cast<std::uint32_t>(static_cast<std::int32_t>(seed_blocks[lane]));
  }
  for (std::size_t lane = 0; lane < width; ++lane) {
    const index_range_t range = get_indices(seeds[lane] * width + lane);
    if (range.first < range.end) builder.push_back(range.first);
  }
  builder.flush();
  for (std::size_t block = 0; block < count; ++block) {
    for_each_lane(get_less_equal_mask(bounds_ns[block], scores.get_threshold_ns()), [&](std::size_t lane) {
      const auto [first, end] = get_indices(block * width + lane);
      for (std::uint32_t index = first + (block == seeds[lane] ? 1 : 0); index < end; ++index) builder.push_back(index);
    });
  }
  builder.flush();
}

}  // namespace origami::inline ORIGAMI_ABI::detail
