// How a layer's rows are distributed over its experts: exactly when the group sizes are given, otherwise in closed
// form.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "origami/numeric/lanes.hpp"
#include "origami/ops/grouped_gemm/defaults.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Experts of equal popularity. The row count of each is binomial.
struct expert_class_t {
  float mean_rows = 0;
  float row_spread = 0;  ///< Half the width of the triangular distribution that has the binomial's variance.
  float active_probability = 0;
};

/// A skewed popularity is sampled at the means of this many equally likely intervals of the standard normal.
inline constexpr std::size_t skewed_class_count = 8;

/// With given group sizes, row tiles are counted once for block_m = 16, 32, ... 256.
inline constexpr unsigned first_tabulated_shift = 4;
inline constexpr std::size_t tabulated_block_count = 5;

struct routing_t {
  float rows = 0;            ///< (Token, expert) pairs on this GPU.
  float active_experts = 0;  ///< Experts with at least one row.

  std::span<const std::size_t> group_sizes = {};
  float tabulated_row_tiles[tabulated_block_count] = {};

  std::size_t class_count = 0;  ///< 0 if `group_sizes` is used.
  bool is_random = false;
  float experts_per_class = 0;
  expert_class_t classes[skewed_class_count] = {};
};

/// 1 - (1 - probability)^tokens.
constexpr float compute_active_probability(float probability, std::size_t tokens) {
  double inactive = 1;
  double factor = 1 - static_cast<double>(probability);
  for (std::size_t exponent = tokens; exponent != 0 && inactive > 0x1p-40; exponent >>= 1U) {
    if ((exponent & 1U) != 0) inactive *= factor;
    factor = factor > 0x1p-40 ? factor * factor : 0;
  }
  // An integer subtraction cannot be fused with the last product, which would change the bits at run time.
  constexpr std::int64_t unit = std::int64_t{1} << 52U;
  return static_cast<float>(unit - static_cast<std::int64_t>(inactive * unit)) / static_cast<float>(unit);
}

/// `probability` is that of one token being routed to one expert of the class.
template <class Number>
ORIGAMI_INLINE expert_class_t make_expert_class(const Number& probability, std::size_t tokens) {
  const Number mean_rows = probability * static_cast<float>(tokens);
  return {
      .mean_rows = get_first_lane(mean_rows),
      .row_spread = get_first_lane(approx_sqrt(max(6.F * mean_rows * (1.F - probability), 0x1p-20F))),
      .active_probability = compute_active_probability(get_first_lane(probability), tokens),
  };
}

/// The probability that a token is routed to an expert of each class, for log-normal popularity. A token's experts are
/// distinct, so the odds follow the popularity; Newton's method finds the factor that gives `mean_probability`.
template <class Number>
constexpr std::array<Number, skewed_class_count> compute_skewed_probabilities(float mean_probability, float skew) {
  constexpr float normal_quantiles[skewed_class_count] = {-1.647F, -0.895F, -0.491F, -0.158F,
                                                          0.158F,  0.491F,  0.895F,  1.647F};
  constexpr int squaring_count = 10;
  constexpr int max_iterations = 48;
  std::array<Number, skewed_class_count> popularities{};
  for (std::size_t index = 0; index < skewed_class_count; ++index) {
    Number exponential = 1.F + Number(skew) * (normal_quantiles[index] / (1 << squaring_count));
    for (int squaring = 0; squaring < squaring_count; ++squaring) exponential = exponential * exponential;
    popularities[index] = exponential;
  }

  std::array<Number, skewed_class_count> probabilities{};
  const Number expected_sum = Number(mean_probability) * static_cast<float>(skewed_class_count);
  Number factor = 0.F;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    Number residual = expected_sum;
    Number slope = 0.F;
    for (std::size_t index = 0; index < skewed_class_count; ++index) {
      const Number odds = factor * popularities[index];
      const Number complement = 1.F / (1.F + odds);
      probabilities[index] = odds * complement;
      residual = residual - probabilities[index];
      slope = slope + popularities[index] * complement * complement;
    }
    if (!any_positive(residual - expected_sum * 1e-5F)) break;
    factor = factor + residual / slope;
  }
  return probabilities;
}

template <class Number>
ORIGAMI_INLINE routing_t compute_expected_routing(const moe_problem_t& problem) {
  const std::size_t global_experts = get_global_experts(problem);
  const auto experts = static_cast<float>(problem.experts);
  const Number probability = Number(static_cast<float>(problem.top_k)) / static_cast<float>(global_experts);
  routing_t routing{.is_random = problem.top_k < global_experts};
  if (problem.skew == 0 || problem.top_k == global_experts) {
    routing.classes[routing.class_count++] = make_expert_class(probability, problem.tokens);
  } else {
    for (const Number& skewed :
         compute_skewed_probabilities<Number>(get_first_lane(probability), static_cast<float>(problem.skew))) {
      routing.classes[routing.class_count++] = make_expert_class(skewed, problem.tokens);
    }
  }
  routing.experts_per_class = experts / static_cast<float>(routing.class_count);
  Number active_probabilities = 0.F;
  for (std::size_t index = 0; index < routing.class_count; ++index) {
    active_probabilities = active_probabilities + routing.classes[index].active_probability;
  }
  routing.active_experts = get_first_lane(active_probabilities * routing.experts_per_class);
  routing.rows = get_first_lane(probability * experts * static_cast<float>(problem.tokens));
  return routing;
}

template <std::size_t... Index>
constexpr routing_t compute_given_routing(std::span<const std::size_t> group_sizes,
                                          std::index_sequence<Index...> /*blocks*/) {
  std::size_t rows = 0;
  std::size_t active_experts = 0;
  std::size_t repeated_tiles[tabulated_block_count] = {};
  for (const std::size_t size : group_sizes) {
    if (size == 0) continue;
    rows += size;
    ++active_experts;
    ((repeated_tiles[Index] += (size - 1) >> (first_tabulated_shift + Index)), ...);
  }
  routing_t routing;  // GCC 13.3 rejects a braced list here.
  routing.rows = to_float(rows);
  routing.active_experts = to_float(active_experts);
  routing.group_sizes = group_sizes;
  ((routing.tabulated_row_tiles[Index] = to_float(active_experts + repeated_tiles[Index])), ...);
  return routing;
}

/// `problem` must have passed check_problem.
constexpr routing_t compute_routing(const moe_problem_t& problem) {
  if (!problem.group_sizes.empty()) {
    return compute_given_routing(problem.group_sizes, std::make_index_sequence<tabulated_block_count>());
  }
  return with_number(
      [&]<class Number>(std::type_identity<Number>) { return compute_expected_routing<Number>(problem); });
}

/// The expectation of ceil(rows / block_m) for one expert: the sum over j of P(rows > j x block_m). For j > 0 the row
/// count is taken to be triangular. At most two such terms are then neither 0 nor 1, since the spread is capped at
/// block_m, where the sum has become linear in the mean.
template <class Number>
ORIGAMI_INLINE Number compute_expected_row_tiles(const expert_class_t& expert, const Number& block_m) {
  const Number position = max(Number(expert.mean_rows) - 0.5F, 0.F) / block_m;
  const Number full_tiles = floor(position);
  const Number inverse_spread = max(block_m / expert.row_spread, 1.F);
  const Number offset = (position - full_tiles) * inverse_spread;
  const Number lower_tail = min(max(1.F - offset, 0.F), full_tiles);
  const Number upper_tail = max(1.F - (inverse_spread - offset), 0.F);
  return expert.active_probability + full_tiles + 0.5F * (upper_tail * upper_tail - lower_tail * lower_tail);
}

template <class Number>
ORIGAMI_INLINE Number count_given_row_tiles(const routing_t& routing, const Number& block_m) {
  Number row_tiles = -1.F;
  for (std::size_t index = 0; index < tabulated_block_count; ++index) {
    const auto tabulated_block = static_cast<float>(1U << (first_tabulated_shift + index));
    row_tiles = select_if_equal(block_m, tabulated_block, routing.tabulated_row_tiles[index], row_tiles);
  }
  if (!any_positive(0.F - row_tiles)) return row_tiles;
  Number counted = 0.F;
  for (const std::size_t size : routing.group_sizes) counted = counted + ceil(static_cast<float>(size) / block_m);
  return select_if_less(row_tiles, 0.F, counted, row_tiles);
}

/// The sum over experts of ceil(rows / block_m), or its expectation. It never falls as tokens are added.
template <class Number>
ORIGAMI_INLINE Number count_row_tiles(const routing_t& routing, const Number& block_m) {
  if (routing.class_count == 0) return count_given_row_tiles(routing, block_m);
  Number tiles_per_expert = compute_expected_row_tiles(routing.classes[0], block_m);
  for (std::size_t index = 1; index < routing.class_count; ++index) {
    tiles_per_expert = tiles_per_expert + compute_expected_row_tiles(routing.classes[index], block_m);
  }
  return max(tiles_per_expert * routing.experts_per_class, routing.rows / block_m);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
