// Sorts the scores of a list.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "origami/numeric/bits.hpp"
#include "origami/numeric/sort.hpp"
#include "origami/select/block.hpp"
#include "origami/select/list.hpp"
#include "origami/select/order.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// A score's key is the leading bits of its time, followed by its position in the order of arrival. A network sorts the
/// keys as floats. Each run of equal leading bits is then sorted by the exact times and the order of ties.
template <class Operation, class Number>
class sorter_t {
 public:
  // NOLINTNEXTLINE(*-member-init): each element of the stack is written before it is read.
  constexpr explicit sorter_t(config_span_t<Operation> configs)
      : configs_(configs.data()),
        position_mask_(static_cast<word_t>(round_up_to_power_of_two(configs.size() + width) - 1)) {
    if (const std::size_t capacity = configs.size() + width; capacity > stack_capacity) {
      heap_words_.resize(2 * capacity);
      heap_keys_.resize(capacity / width);
      times_ = heap_words_.data();
      indices_ = times_ + capacity;
      keys_ = heap_keys_.data();
    }
  }

  sorter_t(const sorter_t&) = delete;
  sorter_t& operator=(const sorter_t&) = delete;

  /// Each config must be in one block.
  ORIGAMI_INLINE void add(const Number& times_ns, index_block_t<Number> block) {
    if (std::is_constant_evaluated()) {
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        times_[size_ + lane] = __builtin_bit_cast(word_t, get_lane(times_ns, lane));
        indices_[size_ + lane] = block.indices[lane];
      }
    } else {
      __builtin_memcpy(times_ + size_, &times_ns, sizeof(times_ns));
      __builtin_memcpy(indices_ + size_, block.indices, sizeof(times_ns));
    }
    size_ += block.size;
  }

  /// Sorts the first `count` configs that can run; or, if none can, the first `count` of them all. Returns how many
  /// there are.
  constexpr std::size_t sort_first(std::size_t count) {
    return run_vectorized<key_lanes_t>([this, count] {
      sort_keys();
      const auto is_rejected = [&](std::size_t rank) { return get_score(rank).ns == rejected_ns; };
      std::size_t size = size_;
      while (!is_rejected(0) && is_rejected(size - 1)) --size;
      const std::size_t sorted_count = std::min(count, size);
      const word_t mask = position_mask_;
      for (std::size_t first = 0, last = 1; first < sorted_count; first = last++) {
        while (last < size && (get_key(first) ^ get_key(last)) <= mask) ++last;
        if (last - first > 1) sort_run(first, last);
      }
      return sorted_count;
    });
  }

  /// After sort_first.
  [[nodiscard]] ORIGAMI_INLINE score_t get_score(std::size_t rank) const {
    const word_t position = get_key(rank) & position_mask_;
    return {__builtin_bit_cast(float, times_[position]), indices_[position]};
  }

 private:
  using word_t = std::uint32_t;
  using key_lanes_t = std::conditional_t<constant_number<Number>, float, Number>;
  static constexpr std::size_t width = lane_count<key_lanes_t>;
  static constexpr std::size_t stack_capacity = 2048 + width;
  static constexpr std::size_t max_insertion_size = 24;

  [[nodiscard]] ORIGAMI_INLINE float* get_keys() const {
    if constexpr (std::is_same_v<key_lanes_t, float>) {
      return keys_;
    } else {
      return reinterpret_cast<float*>(keys_);
    }
  }

  [[nodiscard]] ORIGAMI_INLINE word_t get_key(std::size_t rank) const {
    return __builtin_bit_cast(word_t, get_keys()[rank]);
  }

  /// The keys are normal floats, since the times are shifted by one bit. Those of the padding come last.
  ORIGAMI_INLINE void sort_keys() {
    struct words_t {
      word_t lanes[width];
    };
    const std::size_t count = (size_ + width - 1) / width;
    for (std::size_t position = size_; position < count * width; ++position) times_[position] = INT32_MAX;
    for (word_t index = 0; index < count; ++index) {
      words_t keys{};
      for (word_t lane = 0; lane < width; ++lane) {
        keys.lanes[lane] = (times_[index * width + lane] >> 1U & ~position_mask_) | (index * word_t{width} + lane);
      }
      keys_[index] = from_bits<key_lanes_t>(keys);
    }
    if constexpr (width == 1) {
      // The network would take three times the steps of a constant expression.
      std::sort(get_keys(), get_keys() + size_);
    } else {
      sort_numbers(keys_, count);
    }
  }

  template <class Compare>
  [[gnu::noinline]] static constexpr void sort_range(float* first, float* last, Compare compare) {
    std::sort(first, last, compare);
  }

  [[gnu::noinline, gnu::flatten]] constexpr void sort_run(std::size_t first, std::size_t last) {
    const auto is_better = [times = times_, indices = indices_, configs = configs_, mask = position_mask_](
                               float lhs_key, float rhs_key) {
      const word_t lhs = __builtin_bit_cast(word_t, lhs_key) & mask;
      const word_t rhs = __builtin_bit_cast(word_t, rhs_key) & mask;
      return times[lhs] != times[rhs] ? times[lhs] < times[rhs]
                                      : precedes_in_tie<Operation>(configs[indices[lhs]], configs[indices[rhs]]);
    };
    float* const keys = get_keys();
    if (last - first > max_insertion_size) return sort_range(keys + first, keys + last, is_better);
    for (std::size_t next = first + 1; next < last; ++next) {
      const float key = keys[next];
      std::size_t rank = next;
      for (; rank > first && is_better(key, keys[rank - 1]); --rank) keys[rank] = keys[rank - 1];
      keys[rank] = key;
    }
  }

  key_lanes_t stack_keys_[stack_capacity / width];
  word_t stack_words_[2 * stack_capacity];
  std::vector<key_lanes_t> heap_keys_;
  std::vector<word_t> heap_words_;
  key_lanes_t* keys_ = stack_keys_;
  word_t* times_ = stack_words_;                     ///< By position. The bits of positive floats have their order.
  word_t* indices_ = stack_words_ + stack_capacity;  ///< By position.
  const typename Operation::config_type* configs_;
  word_t position_mask_;
  std::size_t size_ = 0;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
