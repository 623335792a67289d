// Exact counts of tiles and workgroups. The model's counts are floats, whose rounding could omit a tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/math.hpp"
#include "origami/model/limits.hpp"
#include "origami/ops/gemm/config.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// In the caller's orientation.
struct tile_counts_t {
  std::size_t m;
  std::size_t n;
  std::size_t batch;
  std::size_t steps;  ///< Along k, of one tile.
  std::size_t total;  ///< Saturates at SIZE_MAX.

  constexpr tile_counts_t(const dim3_t& size, std::size_t batch_count, const dim3_t& tile)
      : m(math::safe_ceil_div(size.m, tile.m)),
        n(math::safe_ceil_div(size.n, tile.n)),
        batch(batch_count),
        steps(math::safe_ceil_div(size.k, tile.k)),
        total(math::saturating_multiply(math::saturating_multiply(m, n), batch)) {}

  /// Whether several workgroups of `grid`, which is below 2^32, work on one tile.
  [[nodiscard]] constexpr bool are_shared_by(std::size_t grid) const {
    if (total == grid) return false;
    return (total != SIZE_MAX ? total : m % grid * (n % grid) % grid * (batch % grid)) % grid != 0;
  }
};

constexpr tile_counts_t count_tiles(const problem_t& problem, const config_t& config) {
  check_sizes(problem.size, problem.batch);
  check_tile(config.mt);
  return {problem.size, problem.batch, config.mt};
}

}  // namespace origami::inline ORIGAMI_ABI::detail
