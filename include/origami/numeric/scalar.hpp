// The operations of the model's Number type, for `float`. lanes_t and taped_t overload the same names, and every
// operation rounds as IEEE 754 specifies, so that all three give the same bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "origami/version.hpp"

// The model is inlined whole into run_vectorized. GCC's `flatten` does so recursively, and takes half the time to
// compile.
#if defined(__OPTIMIZE__) && (defined(__clang__) || defined(__NVCC__))
#define ORIGAMI_INLINE [[gnu::always_inline]] constexpr
#define ORIGAMI_INLINE_LAMBDA __attribute__((always_inline))
#else
#define ORIGAMI_INLINE constexpr
#define ORIGAMI_INLINE_LAMBDA
#endif

namespace origami::inline ORIGAMI_ABI::detail {

constexpr float max(float lhs, float rhs) { return lhs > rhs ? lhs : rhs; }
constexpr float min(float lhs, float rhs) { return lhs < rhs ? lhs : rhs; }
constexpr float select_if_less(float lhs, float rhs, float then, float otherwise) {
  return lhs < rhs ? then : otherwise;
}
constexpr float select_if_equal(float lhs, float rhs, float then, float otherwise) {
  return lhs == rhs ? then : otherwise;
}
constexpr bool any_positive(float number) { return number > 0; }
constexpr float get_first_lane(float number) { return number; }

/// Every float of at least this magnitude is an integer.
inline constexpr float min_integral_float = 0x1p23F;

/// `number` must not be negative.
constexpr float ceil(float number) {
  return number < min_integral_float
             ? static_cast<float>(static_cast<int>(number) +
                                  (static_cast<float>(static_cast<int>(number)) < number ? 1 : 0))
             : number;
}

/// `number` must not be negative.
constexpr float floor(float number) {
  return number < min_integral_float ? static_cast<float>(static_cast<int>(number)) : number;
}

/// Keeps the exponent of a float and its `Count` most significant bits, of which the first is implicit.
template <int Count>
inline constexpr std::int32_t significant_bits_mask = -(1 << (24 - Count));

constexpr float mask_bits(float number, std::int32_t mask) {
  return __builtin_bit_cast(float, __builtin_bit_cast(std::int32_t, number) & mask);
}

/// The largest power of two that is at most `number`, which must be positive.
template <class Number>
ORIGAMI_INLINE Number floor_to_power_of_two(const Number& number) {
  return mask_bits(number, significant_bits_mask<1>);
}

/// Halving a float's bits halves its exponent; adding this restores the bias.
inline constexpr std::int32_t half_exponent_bias = 0x1FC00000;

/// Exact at powers of 4, and at most 6% high between them.
constexpr float approx_sqrt(float number) {
  return std::bit_cast<float>((std::bit_cast<std::int32_t>(number) >> 1) + half_exponent_bias);
}

/// `value` must fit an int64_t, from which the conversion is one instruction.
constexpr float to_float(std::size_t value) { return static_cast<float>(static_cast<std::int64_t>(value)); }

template <class Number, class Value>
ORIGAMI_INLINE Number to_number(Value value) {
  return Number(static_cast<float>(value));
}

/// `then` where `flag` is positive.
template <class Number>
ORIGAMI_INLINE Number select_if(const Number& flag, const Number& then, const Number& otherwise) {
  return select_if_less(Number(0.F), flag, then, otherwise);
}

/// The time of two concurrent activities: the longer, plus a part of the shorter that grows as they approach each
/// other. It is monotonic in both while `interference` is in [0, 1]. `lhs` or `rhs` must be positive.
template <class Number>
ORIGAMI_INLINE Number smooth_max(const Number& lhs, const Number& rhs, const Number& interference) {
  const Number longer = max(lhs, rhs);
  const Number shorter = min(lhs, rhs);
  return longer + interference * shorter * (shorter / longer);
}

// Clang limits a constant expression by the statements that it evaluates, so these overloads have only one.
constexpr float select_if(float flag, float then, float otherwise) { return 0 < flag ? then : otherwise; }
constexpr float smooth_max(float lhs, float rhs, float interference) {
  return lhs > rhs ? lhs + interference * rhs * (rhs / lhs) : rhs + interference * lhs * (lhs / rhs);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
