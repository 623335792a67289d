// The model's number at run time: several candidates side by side in one SIMD register.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "origami/numeric/constant_lanes.hpp"
#include "origami/numeric/record.hpp"
#include "origami/numeric/simd.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// `Native` makes the type differ between translation units built for different processors, so that they share no code.
template <std::size_t Width, std::size_t Native = native_width>
struct alignas(Width * sizeof(float)) lanes_t {
  /// It is given copies: GCC keeps in memory any record whose member it has seen referred to.
  using simd = simd_t<Width>;
  using floats = typename simd::floats;
  using ints = typename simd::ints;
  static constexpr std::size_t width = Width;

  floats values;

  lanes_t() = default;
  lanes_t(const lanes_t&) = default;
  lanes_t& operator=(const lanes_t&) = default;
#if ORIGAMI_CPU_DISPATCH && !defined(__clang__)
  // GCC would copy the struct in halves, and a load that spans two stores must wait for both to reach the cache.
  ORIGAMI_LANES lanes_t(const lanes_t& rhs)
    requires(Width > Native)
      : values(rhs.values) {}
#endif

  // NOLINTNEXTLINE(*-explicit-constructor): the model mixes plain numbers with lanes.
  ORIGAMI_LANES lanes_t(float value) {
    floats filled;
    simd::fill(filled, value);
    values = filled;
  }

  ORIGAMI_LANES lanes_t(std::in_place_t /*tag*/, const floats& vector) : values(vector) {}
  ORIGAMI_LANES static lanes_t from_vector(const floats& vector) { return {std::in_place, vector}; }

  /// Lane i is lane `Index[i]` of `lhs` followed by `rhs`.
  template <std::size_t... Index>
  ORIGAMI_LANES static lanes_t shuffle(const lanes_t& lhs, const lanes_t& rhs) {
#ifdef __NVCC__
    // nvcc counts a pack in __builtin_shufflevector as one index.
    return from_vector(floats{(Index < Width ? lhs : rhs)[Index % Width]...});
#else
    return from_vector(__builtin_shufflevector(lhs.values, rhs.values, Index...));
#endif
  }

  ORIGAMI_LANES float operator[](std::size_t lane) const {
    if constexpr (Width == 1) {
      return values;
    } else {
      return values[lane];
    }
  }

  ORIGAMI_LANES void set(std::size_t lane, float value) {
    if constexpr (Width > 1)
      values[lane] = value;
    else
      values = value;
  }

  ORIGAMI_LANES friend lanes_t operator+(const lanes_t& lhs, const lanes_t& rhs) {
    return from_vector(lhs.values + rhs.values);
  }
  ORIGAMI_LANES friend lanes_t operator-(const lanes_t& lhs, const lanes_t& rhs) {
    return from_vector(lhs.values - rhs.values);
  }

  ORIGAMI_LANES friend lanes_t operator*(const lanes_t& lhs, const lanes_t& rhs) {
    floats product = lhs.values;
    simd::multiply(product, floats(rhs.values));
    return from_vector(product);
  }

  ORIGAMI_LANES friend lanes_t operator/(const lanes_t& lhs, const lanes_t& rhs) {
    // -ffast-math would multiply by an estimated reciprocal, and 1024 / 64 could round up to 17.
    floats quotient = lhs.values;
#if defined(__FAST_MATH__) && ORIGAMI_X86 && defined(__AVX__)
    asm("vdivps {%1, %0, %0|%0, %0, %1}" : "+v"(quotient) : "v"(rhs.values));
#elif defined(__FAST_MATH__) && ORIGAMI_X86
    asm("divps {%1, %0|%0, %1}" : "+x"(quotient) : "x"(rhs.values));
#else
    quotient /= rhs.values;
#endif
    return from_vector(quotient);
  }

  ORIGAMI_LANES friend lanes_t select_if_less(const lanes_t& lhs, const lanes_t& rhs, const lanes_t& then,
                                              const lanes_t& otherwise) {
    floats result = otherwise.values;
    simd::assign_if_less(result, floats(lhs.values), floats(rhs.values), floats(then.values));
    return from_vector(result);
  }

  ORIGAMI_LANES friend lanes_t select_if_equal(const lanes_t& lhs, const lanes_t& rhs, const lanes_t& then,
                                               const lanes_t& otherwise) {
    floats result = otherwise.values;
    simd::assign_if_equal(result, floats(lhs.values), floats(rhs.values), floats(then.values));
    return from_vector(result);
  }

  ORIGAMI_LANES friend lanes_t max(const lanes_t& lhs, const lanes_t& rhs) {
    floats result = lhs.values;
    simd::assign_max(result, floats(rhs.values));
    return from_vector(result);
  }

  ORIGAMI_LANES friend lanes_t min(const lanes_t& lhs, const lanes_t& rhs) {
    floats result = lhs.values;
    simd::assign_min(result, floats(rhs.values));
    return from_vector(result);
  }

  /// Bit i says whether lane i of `lhs` is less than that of `rhs`.
  ORIGAMI_LANES friend unsigned get_less_mask(const lanes_t& lhs, const lanes_t& rhs) {
    return simd::less(floats(lhs.values), floats(rhs.values));
  }

  ORIGAMI_LANES friend unsigned get_less_equal_mask(const lanes_t& lhs, const lanes_t& rhs) {
    return get_less_mask(rhs, lhs) ^ ((1U << Width) - 1);
  }

  ORIGAMI_LANES friend float reduce_min(const lanes_t& number) {
    if constexpr (Width <= 4) {
      float minimum = number[0];
      for (std::size_t lane = 1; lane < Width; ++lane) minimum = minimum < number[lane] ? minimum : number[lane];
      return minimum;
    } else {
      using half_t = lanes_t<Width / 2>;
      struct halves_t {
        typename half_t::floats low, high;
      };
      const auto halves = __builtin_bit_cast(halves_t, number.values);
      return reduce_min(min(half_t::from_vector(halves.low), half_t::from_vector(halves.high)));
    }
  }

  ORIGAMI_LANES friend float get_first_lane(const lanes_t& number) { return number[0]; }
  ORIGAMI_LANES friend bool any_positive(const lanes_t& number) { return get_less_mask(0.F, number) != 0; }
  ORIGAMI_LANES friend lanes_t ceil(const lanes_t& number) { return number.round_lanes<true>(); }
  ORIGAMI_LANES friend lanes_t floor(const lanes_t& number) { return number.round_lanes<false>(); }

  ORIGAMI_LANES friend lanes_t approx_sqrt(const lanes_t& number) {
    return from_vector(__builtin_bit_cast(floats, (__builtin_bit_cast(ints, number.values) >> 1) + half_exponent_bias));
  }

  ORIGAMI_LANES friend lanes_t mask_bits(const lanes_t& number, std::int32_t mask) {
    return from_vector(__builtin_bit_cast(floats, __builtin_bit_cast(ints, number.values) & mask));
  }

 private:
  template <bool IsUp>
  [[nodiscard]] ORIGAMI_LANES lanes_t round_lanes() const {
    floats integral = values;
    simd::template round<IsUp>(integral);
    return from_vector(integral);
  }
};

using native_lanes_t = lanes_t<native_width>;

template <class Number>
inline constexpr std::size_t lane_count = Number::width;
template <>
inline constexpr std::size_t lane_count<float> = 1;

template <class Number>
ORIGAMI_INLINE float get_lane(const Number& number, [[maybe_unused]] std::size_t lane) {
  if constexpr (std::is_same_v<Number, float>) {
    return number;
  } else {
    return number[lane];
  }
}

/// The Number whose lanes have these bits.
template <class Number, class Bits>
ORIGAMI_INLINE Number from_bits(const Bits& bits) {
  if constexpr (std::is_same_v<Number, float>) {
    return __builtin_bit_cast(float, bits);
  } else {
    return Number::from_vector(__builtin_bit_cast(typename Number::floats, bits));
  }
}

/// Calls `function` with the type in which one kernel is evaluated: float in a constant expression, a few lanes at run
/// time.
template <class Function>
constexpr auto with_number(Function function) {
  if (std::is_constant_evaluated()) return function(std::type_identity<float>());
  return function(std::type_identity<lanes_t<(native_width < 4 ? native_width : 4)>>());
}

/// Calls `function` with the widest lanes that the processor has. They compute at speed only inside `run_vectorized`.
template <class Function>
constexpr auto with_widest_lanes(Function function) {
#if ORIGAMI_CPU_DISPATCH
  if (__builtin_cpu_supports("avx512f")) return function(std::type_identity<lanes_t<16>>());
  if (__builtin_cpu_supports("avx2")) return function(std::type_identity<lanes_t<8>>());
#endif
  return function(std::type_identity<native_lanes_t>());
}

/// The same as with_number, for a list of `count` kernels.
template <class Function>
constexpr auto with_list_number(std::size_t count, Function function) {
  if (!std::is_constant_evaluated()) return with_widest_lanes(function);
  // A constant expression pays for unused lanes.
  if (3 * count <= lane_count<constant_list_number_t>) return function(std::type_identity<float>());
  return function(std::type_identity<constant_list_number_t>());
}

/// A Number that a list has only in a constant expression.
template <class Number>
concept constant_number = std::is_same_v<Number, float> || std::is_same_v<Number, constant_list_number_t>;

/// Calls `function` as one function of its own, built for the processors that have such lanes. A caller that is not
/// itself vectorized must not receive a single Lanes, which the two would pass in different registers.
/// A copy of `function` would load what was just stored in smaller parts, and wait for all earlier work to finish.
template <class Lanes, class Function>
[[gnu::noinline, gnu::flatten]] constexpr auto run_vectorized(const Function& function) {
  return function();
}

#if ORIGAMI_CPU_DISPATCH
template <class Lanes, class Function>
  requires std::is_same_v<Lanes, lanes_t<8>>
[[gnu::noinline, gnu::flatten, gnu::target("avx2")]] auto run_vectorized(const Function& function) {
  return function();
}

template <class Lanes, class Function>
  requires std::is_same_v<Lanes, lanes_t<16>>
[[gnu::noinline, gnu::flatten, gnu::target("avx512f")]] auto run_vectorized(const Function& function) {
  return function();
}
#endif

/// with_number for the launch path. It uses AVX2 where it is found, which rounds and selects in one instruction.
template <class Function>
constexpr auto with_vectorized_number(Function function) {
  const auto run = [&]<class Number>(std::type_identity<Number> type) {
    return run_vectorized<Number>([&] { return function(type); });
  };
#if ORIGAMI_CPU_DISPATCH
  if (!std::is_constant_evaluated() && __builtin_cpu_supports("avx2")) return run(std::type_identity<lanes_t<8>>());
#endif
  return with_number(run);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
