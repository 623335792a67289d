// The model's Number for a list in a constant expression. The compiler evaluates an operation on a whole vector as one,
// which saves time, and statements against Clang's limit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "origami/numeric/scalar.hpp"

#if (__clang_major__ >= 22 || __GNUC__ >= 16) && !defined(__NVCC__)
#define ORIGAMI_CONSTANT_LANES 1
#else
#define ORIGAMI_CONSTANT_LANES 0
#endif

namespace origami::inline ORIGAMI_ABI::detail {

#if ORIGAMI_CONSTANT_LANES
/// Every function rounds as its overload for float does. It avoids the vector builtins, such as
/// __builtin_convertvector: Clang 22 reports any live allocation as a leak when it evaluates one.
struct constant_lanes_t {
  static constexpr std::size_t width = 64;
  using floats = float __attribute__((vector_size(width * sizeof(float))));
  using ints = std::int32_t __attribute__((vector_size(width * sizeof(float))));
  using lanes = constant_lanes_t;

  floats values;

  constant_lanes_t() = default;
  // NOLINTNEXTLINE(*-explicit-constructor): the model mixes plain numbers with lanes.
  constexpr constant_lanes_t(float value) : values(value - floats{}) {}
  constexpr constant_lanes_t(std::in_place_t /*tag*/, const floats& vector) : values(vector) {}

  constexpr float operator[](std::size_t lane) const { return values[lane]; }

  friend constexpr lanes operator+(const lanes& lhs, const lanes& rhs) {
    return {std::in_place, lhs.values + rhs.values};
  }
  friend constexpr lanes operator-(const lanes& lhs, const lanes& rhs) {
    return {std::in_place, lhs.values - rhs.values};
  }
  friend constexpr lanes operator*(const lanes& lhs, const lanes& rhs) {
    return {std::in_place, lhs.values * rhs.values};
  }
  friend constexpr lanes operator/(const lanes& lhs, const lanes& rhs) {
    return {std::in_place, lhs.values / rhs.values};
  }

  friend constexpr lanes select_if_less(const lanes& lhs, const lanes& rhs, const lanes& then, const lanes& otherwise) {
    return blend(lhs.values < rhs.values, then.values, otherwise.values);
  }

  friend constexpr lanes select_if_equal(const lanes& lhs, const lanes& rhs, const lanes& then,
                                         const lanes& otherwise) {
    return blend(lhs.values == rhs.values, then.values, otherwise.values);
  }

  friend constexpr lanes max(const lanes& lhs, const lanes& rhs) {
    return blend(rhs.values < lhs.values, lhs.values, rhs.values);
  }
  friend constexpr lanes min(const lanes& lhs, const lanes& rhs) {
    return blend(lhs.values < rhs.values, lhs.values, rhs.values);
  }
  friend constexpr bool any_positive(const lanes& number) {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      return ((number.values[Lane] > 0) || ...);
    }(std::make_index_sequence<width>());
  }
  friend constexpr float get_first_lane(const lanes& number) { return number[0]; }

  friend constexpr lanes floor(const lanes& number) {
    const floats nearest = number.round_to_nearest().values;
    return blend(number.values < nearest, nearest - 1.F, nearest);
  }

  friend constexpr lanes ceil(const lanes& number) {
    const floats nearest = number.round_to_nearest().values;
    return blend(nearest < number.values, nearest + 1.F, nearest);
  }

  friend constexpr lanes approx_sqrt(const lanes& number) {
    return {std::in_place,
            __builtin_bit_cast(floats, (__builtin_bit_cast(ints, number.values) >> 1) + half_exponent_bias)};
  }

  friend constexpr lanes mask_bits(const lanes& number, std::int32_t mask) {
    return {std::in_place, __builtin_bit_cast(floats, __builtin_bit_cast(ints, number.values) & mask)};
  }

 private:
  /// For numbers that are not negative.
  [[nodiscard]] constexpr lanes round_to_nearest() const {
    return blend(values < min_integral_float, (values + min_integral_float) - min_integral_float, values);
  }

  static constexpr lanes blend(const ints& mask, const floats& then, const floats& otherwise) {
#ifndef __clang__
    return {std::in_place, mask ? then : otherwise};
#else
    return {std::in_place, __builtin_bit_cast(floats, (__builtin_bit_cast(ints, then) & mask) |
                                                          (__builtin_bit_cast(ints, otherwise) & ~mask))};
#endif
  }
};

using constant_list_number_t = constant_lanes_t;
#else
using constant_list_number_t = float;
#endif

}  // namespace origami::inline ORIGAMI_ABI::detail
