// The m x n x k dimensions of a problem, a tile or a matrix instruction.
#pragma once

#include <cstddef>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI {

struct dim3_t {
  std::size_t m;
  std::size_t n;
  std::size_t k;

  constexpr bool operator==(const dim3_t&) const = default;
  [[nodiscard]] constexpr std::size_t mn() const { return m * n; }
  [[nodiscard]] constexpr std::size_t mk() const { return m * k; }
  [[nodiscard]] constexpr std::size_t nk() const { return n * k; }
  [[nodiscard]] constexpr std::size_t mnk() const { return m * n * k; }
};

}  // namespace origami::inline ORIGAMI_ABI
