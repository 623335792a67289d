// What the library needs of <bit> and <numeric>. In nvcc's device code their builtins compile, but return wrong values.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

constexpr int get_bit_width(std::uint64_t value) {
#ifdef __CUDA_ARCH__
  int width = 0;
  for (; value != 0; value >>= 1U) ++width;
  return width;
#else
  return static_cast<int>(std::bit_width(value));
#endif
}

/// `value` must not be 0.
constexpr int count_trailing_zeros(std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return get_bit_width(value & (~value + 1)) - 1;
#else
  return std::countr_zero(value);
#endif
}

/// 0 for 0.
constexpr std::size_t round_down_to_power_of_two(std::size_t value) {
  return value == 0 ? 0 : std::size_t{1} << (get_bit_width(value) - 1);
}

/// The result must fit.
constexpr std::size_t round_up_to_power_of_two(std::size_t value) {
  return value <= 1 ? 1 : std::size_t{1} << get_bit_width(value - 1);
}

constexpr std::size_t compute_gcd(std::size_t lhs, std::size_t rhs) {
#ifdef __CUDA_ARCH__
  while (lhs != 0 && rhs != 0) lhs > rhs ? lhs %= rhs : rhs %= lhs;
  return lhs + rhs;
#else
  return std::gcd(lhs, rhs);
#endif
}

}  // namespace origami::inline ORIGAMI_ABI::detail
