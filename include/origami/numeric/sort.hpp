// A bitonic sorting network. It has no branch that depends on the values, whereas a comparison sort of a list would
// take longer than evaluating it, in mispredictions.
#pragma once

#include <cstddef>
#include <utility>

#include "origami/numeric/lanes.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Lane i gets lane i ^ Mask.
template <std::size_t Mask, class Number>
ORIGAMI_INLINE Number exchange_lanes(const Number& number) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) ORIGAMI_INLINE_LAMBDA {
    return Number::template shuffle<(Lane ^ Mask)...>(number, number);
  }(std::make_index_sequence<Number::width>());
}

/// Orders each pair of lanes i and i ^ Mask.
template <std::size_t Mask, class Number>
ORIGAMI_INLINE Number order_lanes(const Number& number) {
  const Number partner = exchange_lanes<Mask>(number);
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) ORIGAMI_INLINE_LAMBDA {
    return Number::template shuffle<(Lane < (Lane ^ Mask) ? Lane : Number::width + Lane)...>(min(number, partner),
                                                                                             max(number, partner));
  }(std::make_index_sequence<Number::width>());
}

/// Sorts each run of `Size` lanes, which must be bitonic.
template <std::size_t Size, class Number>
ORIGAMI_INLINE Number merge_lanes(const Number& number) {
  if constexpr (Size == 1) {
    return number;
  } else {
    return merge_lanes<Size / 2>(order_lanes<Size / 2>(number));
  }
}

/// Sorts each run of `Size` lanes.
template <std::size_t Size, class Number>
ORIGAMI_INLINE Number sort_lanes(const Number& number) {
  if constexpr (Size == 1) {
    return number;
  } else {
    return merge_lanes<Size / 2>(order_lanes<Size - 1>(sort_lanes<Size / 2>(number)));
  }
}

/// Sorts the lanes of `count` Numbers, as one sequence of floats. A pair whose second element is past the end is in
/// order already, so `count` need not be a power of two.
template <class Number>
ORIGAMI_INLINE void sort_numbers(Number* numbers, std::size_t count) {
  constexpr std::size_t width = lane_count<Number>;
  for (std::size_t index = 0; index < count; ++index) numbers[index] = sort_lanes<width>(numbers[index]);
  for (std::size_t run_size = 1; run_size < count; run_size *= 2) {
    for (std::size_t high = run_size; high < count; high = (high + 1) | run_size) {
      const Number lhs = numbers[high ^ (2 * run_size - 1)];
      const Number rhs = exchange_lanes<width - 1>(numbers[high]);
      numbers[high ^ (2 * run_size - 1)] = min(lhs, rhs);
      numbers[high] = exchange_lanes<width - 1>(max(lhs, rhs));
    }
    for (std::size_t distance = run_size / 2; distance > 0; distance /= 2) {
      for (std::size_t high = distance; high < count; high = (high + 1) | distance) {
        const Number lhs = numbers[high - distance];
        const Number rhs = numbers[high];
        numbers[high - distance] = min(lhs, rhs);
        numbers[high] = max(lhs, rhs);
      }
    }
    for (std::size_t index = 0; index < count; ++index) {
      numbers[index] = merge_lanes<width>(numbers[index]);
    }
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
