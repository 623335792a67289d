// Forms blocks of tiles of similar area. Their lanes take the same branches and search for their launch for equally
// long, so a block does little work for only some of its lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/numeric/bits.hpp"
#include "origami/select/block.hpp"
#include "origami/select/class_iterator.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

inline constexpr std::uint32_t area_bucket_count = 32;

/// Two buckets for each power of two from 16 x 16. Other areas wrap around.
constexpr std::uint32_t get_area_bucket(const dim3_t& tile) {
  return static_cast<std::uint32_t>(get_bit_width(tile.mn() * tile.mn() | 1U) - 17) % area_bucket_count;
}

/// Calls `visit(block)` for the configs of the iterator's class. Only the last block is not full.
template <class Number, class Operation, class Visit>
ORIGAMI_INLINE void for_each_block_by_area(class_iterator_t<Operation>& iterator, Visit visit) {
  constexpr std::uint32_t width = lane_count<Number>;
  std::uint32_t indices[area_bucket_count * width];
  std::uint32_t ends[area_bucket_count];
  for (std::uint32_t bucket = 0; bucket < area_bucket_count; ++bucket) ends[bucket] = bucket * width;
  iterator.for_each_config([&](std::uint32_t index, const auto& config) ORIGAMI_INLINE_LAMBDA {
    std::uint32_t& end = ends[get_area_bucket(Operation::get_tile(config))];
    const std::uint32_t position = end++;
    indices[position] = index;
    if ((position + 1) % width == 0) [[unlikely]] {
      end -= width;
      visit(index_block_t<Number>(indices + end, width));
    }
  });

  std::uint32_t count = 0;
  for (std::uint32_t bucket = 0; bucket < area_bucket_count; ++bucket) {
    // The whole bucket is copied, since a loop over its indices would mispredict its end.
    std::uint32_t copy[width];
    __builtin_memcpy(copy, indices + bucket * width, sizeof(copy));
    __builtin_memcpy(indices + count, copy, sizeof(copy));
    count += ends[bucket] % width;
  }
  for (std::uint32_t first = 0; first < count; first += width) {
    visit(index_block_t<Number>(indices + first, count - first));
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
