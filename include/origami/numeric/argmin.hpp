// Evaluates a few alternatives for one kernel at once, in the lanes of the model's Number.
#pragma once

#include <array>
#include <cstddef>

#include "origami/numeric/lanes.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
struct scored_t {
  Number value;
  Number cost;
};

using choice_t = scored_t<float>;

/// The result of `evaluate(input)` with the minimum cost; on a tie, the first.
template <class Number, std::size_t Count, class Evaluate>
ORIGAMI_INLINE choice_t find_min_cost(const std::array<float, Count>& inputs, Evaluate evaluate) {
  constexpr std::size_t width = lane_count<Number>;
  using block_t = std::array<float, width>;
  choice_t best{};
  for (std::size_t first = 0; first < Count; first += width) {
    block_t block{};
    for (std::size_t lane = 0; lane < width; ++lane) block[lane] = inputs[(first + lane) % Count];
    const scored_t<Number> scored = evaluate(from_bits<Number>(block));
    for (std::size_t lane = 0; lane < width && first + lane < Count; ++lane) {
      const float cost = get_lane(scored.cost, lane);
      if (first + lane == 0 || cost < best.cost) best = {get_lane(scored.value, lane), cost};
    }
  }
  return best;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
