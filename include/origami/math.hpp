// Arithmetic that cannot overflow or divide by zero.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::math {

/// The quotient rounded up; 0 for a divisor of 0.
template <class Dividend, class Divisor>
constexpr Dividend safe_ceil_div(Dividend dividend, Divisor divisor) {
  const auto denominator = static_cast<Dividend>(divisor);
  return denominator == 0 ? Dividend{0}
                          : static_cast<Dividend>(dividend / denominator + (dividend % denominator != 0 ? 1 : 0));
}

/// `value` rounded up to a multiple of `significance`; `value` itself if `significance` is 0.
constexpr double ceiling_math(double value, double significance = 1.0) {
  const double step = significance < 0 ? -significance : significance;
  if (step == 0) return value;
  const double quotient = value / step;
  if (!(quotient > -0x1p52 && quotient < 0x1p52)) return value;  // Already a multiple, or not finite.
  const auto truncated = static_cast<double>(static_cast<std::int64_t>(quotient));
  return (truncated < quotient ? truncated + 1 : truncated) * step;
}

/// The product, or SIZE_MAX where it does not fit.
constexpr std::size_t saturating_multiply(std::size_t lhs, std::size_t rhs) {
  return ((lhs | rhs) >> 32U) != 0 && rhs != 0 && lhs > SIZE_MAX / rhs ? SIZE_MAX : lhs * rhs;
}

/// One hash of integers and enumerators, which depends on their order.
template <class... Values>
constexpr std::size_t hash_combine(Values... values) {
  constexpr std::size_t fnv_prime = 0x100000001B3;
  std::size_t hash = 0;
  ((hash = (hash ^ static_cast<std::size_t>(values)) * fnv_prime), ...);
  return hash;
}

}  // namespace origami::inline ORIGAMI_ABI::math
