// The costs of cache lines, DRAM bursts and cache capacity.
#pragma once

#include <cstddef>

#include "origami/model/rates.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The share of a working set that a cache has evicted when it is read again.
template <class Number>
ORIGAMI_INLINE Number compute_evicted_share(const Number& working_set_bytes, const Number& cache_bytes) {
  return max(1.F - cache_bytes / working_set_bytes, 0.F);
}

/// Bytes requested from the L2 for each byte used, when memory is read in contiguous runs of `run_bytes`.
template <class Number>
ORIGAMI_INLINE Number compute_line_cost(const device_rates_t<Number>& rates, const Number& run_bytes) {
  const Number lines = run_bytes / rates.line_bytes;
  return 1.F + rates.constants.partial_line_cost * (ceil(lines) / lines - 1.F);
}

/// DRAM time, in bytes, for each byte used in such runs.
template <class Number>
ORIGAMI_INLINE Number compute_run_cost(const device_rates_t<Number>& rates, const Number& run_bytes) {
  const Number runs_per_byte = 1.F / run_bytes;
  return 1.F + rates.constants.dram_run_bytes * runs_per_byte +
         rates.constants.dram_line_cost * max(rates.line_bytes * runs_per_byte - 1.F, 0.F);
}

/// The share of rows, `stride` elements apart, that start inside a unit: all but one in unit / gcd(row, unit).
constexpr float compute_misaligned_share(std::size_t stride, int element_bits, std::size_t unit_bytes) {
  const std::size_t unit_bits = 8 * unit_bytes;
  const std::size_t row_bits = stride * static_cast<std::size_t>(element_bits) | unit_bits;
  return 1 - to_float(row_bits & (~row_bits + 1)) / to_float(unit_bits);
}

/// What rows that start inside a cache line add, as a share of a load.
template <class Number>
ORIGAMI_INLINE Number compute_straddle_cost(const basic_constants_t<Number>& constants, std::size_t stride,
                                            int element_bits) {
  constexpr std::size_t line_bytes = 128;
  constexpr std::size_t sector_bytes = 32;
  return constants.line_straddle_cost * compute_misaligned_share(stride, element_bits, line_bytes) +
         constants.sector_straddle_cost * compute_misaligned_share(stride, element_bits, sector_bytes);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
