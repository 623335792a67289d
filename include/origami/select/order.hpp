// The total order of candidates, which makes a ranking independent of the order of the list.
#pragma once

#include <cstdint>

#include "origami/numeric/scalar.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Negative if `lhs` wins a tie in time, and 0 only if the configs are equal.
template <class Operation, class Config>
ORIGAMI_INLINE int compare_configs(const Config& lhs, const Config& rhs) {
  if constexpr (requires { Operation::compare(lhs, rhs); }) {
    return Operation::compare(lhs, rhs);
  } else {
    return lhs < rhs ? -1 : static_cast<int>(rhs < lhs);
  }
}

/// Breaks a tie in time between two elements of one list. Only configs that are equal are ordered by their index.
template <class Operation, class Config>
ORIGAMI_INLINE bool precedes_in_tie(const Config& lhs, const Config& rhs) {
  const int order = compare_configs<Operation>(lhs, rhs);
  return order == 0 ? &lhs < &rhs : order < 0;
}

struct score_t {
  float ns;
  std::uint32_t index;  ///< Into the list.
};

}  // namespace origami::inline ORIGAMI_ABI::detail
