// The processor's vector registers: how wide they are, and the few operations that have no portable form.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/error.hpp"

#if defined(__x86_64__) && !ORIGAMI_DEVICE_PASS
#define ORIGAMI_X86 1
#else
#define ORIGAMI_X86 0
#endif

// Libraries are built for any x86-64 processor, and run on one that has AVX2 or AVX-512. The model is evaluated with
// these where they are found.
#if ORIGAMI_X86 && !defined(__AVX2__) && defined(__ELF__) && defined(__OPTIMIZE__) && !defined(__NO_INLINE__) && \
    !defined(__NVCC__) && !defined(__FAST_MATH__) && !defined(ORIGAMI_NO_CPU_DISPATCH)
#define ORIGAMI_CPU_DISPATCH 1
#else
#define ORIGAMI_CPU_DISPATCH 0
#endif

#if __GNUC__ >= 15 && !defined(__NVCC__)
#define ORIGAMI_PREVENT_FUSION(product) (product) = __builtin_assoc_barrier(product)
#elif ORIGAMI_DEVICE_PASS || defined(__FMA__) || defined(__AVX512F__) || ORIGAMI_CPU_DISPATCH
#define ORIGAMI_PREVENT_FUSION(product) asm("" : "+v"(product))
#elif defined(__aarch64__)
#define ORIGAMI_PREVENT_FUSION(product) asm("" : "+w"(product))
#elif defined(__x86_64__)
#define ORIGAMI_PREVENT_FUSION(product) static_cast<void>(product)
#else
#define ORIGAMI_PREVENT_FUSION(product) asm("" : "+m"(product))
#endif

#define ORIGAMI_LANES [[gnu::always_inline]] ORIGAMI_HOST_DEVICE inline

namespace origami::inline ORIGAMI_ABI::detail {

/// The floats in the widest register that the compiler's flags allow.
#if ORIGAMI_DEVICE_PASS
inline constexpr std::size_t native_width = 1;
#elif defined(__AVX512F__)
inline constexpr std::size_t native_width = 16;
#elif defined(__AVX2__)
inline constexpr std::size_t native_width = 8;
#else
inline constexpr std::size_t native_width = 4;
#endif

template <std::size_t Width>
struct vector_types_t {
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef float floats __attribute__((vector_size(Width * sizeof(float))));
  typedef std::int32_t ints __attribute__((vector_size(Width * sizeof(float))));
  // NOLINTEND(modernize-use-using)
};

template <>
struct vector_types_t<1> {
  using floats = float;
  using ints = std::int32_t;
};

/// Vectors go by reference, which functions built for different processors pass alike.
template <std::size_t Width>
struct portable_simd_t : vector_types_t<Width> {
  using floats = typename vector_types_t<Width>::floats;

  ORIGAMI_LANES static void fill(floats& values, float value) { values = value - floats{}; }
  ORIGAMI_LANES static void assign_max(floats& values, const floats& minimum) {
    values = values > minimum ? values : minimum;
  }
  ORIGAMI_LANES static void assign_min(floats& values, const floats& maximum) {
    values = values < maximum ? values : maximum;
  }

  /// Sets `result` to `then` in the lanes where `lhs` is less than `rhs`.
  ORIGAMI_LANES static void assign_if_less(floats& result, const floats& lhs, const floats& rhs, const floats& then) {
    result = lhs < rhs ? then : result;
  }
  ORIGAMI_LANES static void assign_if_equal(floats& result, const floats& lhs, const floats& rhs, const floats& then) {
    result = lhs == rhs ? then : result;
  }

  /// Hides the product from the compiler, which would fuse it into a sum and round once where constexpr rounds twice.
  ORIGAMI_LANES static void multiply(floats& values, const floats& factors) {
#ifdef __CUDA_ARCH__
    values = __fmul_rn(values, factors);
#elif ORIGAMI_CPU_DISPATCH && !defined(__FMA__)
    values *= factors;
    // Only the function for AVX-512 has FMA, and it multiplies no vector of 8 lanes.
    if constexpr (Width != 8) ORIGAMI_PREVENT_FUSION(values);
#else
    values *= factors;
    ORIGAMI_PREVENT_FUSION(values);
#endif
  }

  /// Concatenates Width / 4 vectors.
  template <class Quad>
  ORIGAMI_LANES static void concatenate(floats& values, const Quad* quads) {
    __builtin_memcpy(&values, quads, sizeof(values));
  }

  /// For numbers that are not negative.
  template <bool IsUp>
  ORIGAMI_LANES static void round(floats& values) {
    for (std::size_t lane = 0; lane < Width; ++lane)
      values[lane] = IsUp ? __builtin_ceilf(values[lane]) : __builtin_floorf(values[lane]);
  }

  /// Bit i says whether lane i of `lhs` is less than that of `rhs`.
  ORIGAMI_LANES static unsigned less(const floats& lhs, const floats& rhs) {
    unsigned mask = 0;
    for (std::size_t lane = 0; lane < Width; ++lane) mask |= (lhs[lane] < rhs[lane] ? 1U : 0U) << lane;
    return mask;
  }
};

template <std::size_t Width>
struct simd_t : portable_simd_t<Width> {};

template <>
struct simd_t<1> : portable_simd_t<1> {
  template <bool IsUp>
  ORIGAMI_LANES static void round(float& value) {
    value = IsUp ? __builtin_ceilf(value) : __builtin_floorf(value);
  }
  ORIGAMI_LANES static unsigned less(float lhs, float rhs) { return lhs < rhs ? 1 : 0; }
};

#if ORIGAMI_X86
template <bool IsUp>
inline constexpr int rounding_mode = IsUp ? 10 : 9;

// Left to itself, GCC takes the larger of a vector and a constant by a comparison and a blend.
template <>
struct simd_t<4> : portable_simd_t<4> {
  ORIGAMI_LANES static void assign_max(floats& values, const floats& minimum) {
    values = __builtin_ia32_maxps(values, minimum);
  }
  ORIGAMI_LANES static void assign_min(floats& values, const floats& maximum) {
    values = __builtin_ia32_minps(values, maximum);
  }

  template <bool IsUp>
  ORIGAMI_LANES static void round(floats& values) {
#ifdef __SSE4_1__
    values = __builtin_ia32_roundps(values, rounding_mode<IsUp>);
#else
    // A number's ceiling is 1 more than the floor of the float before it. What no int holds is integral already, and
    // converts to a negative number, which loses to `minimum`.
    const ints truncated =
        IsUp ? __builtin_ia32_cvttps2dq(reinterpret_cast<floats>(reinterpret_cast<ints>(values) - 1)) + 1
             : __builtin_ia32_cvttps2dq(values);
    const floats minimum = IsUp ? values : values - 1.F;
    values = __builtin_ia32_maxps(__builtin_convertvector(truncated, floats), minimum);
#endif
  }

  ORIGAMI_LANES static unsigned less(const floats& lhs, const floats& rhs) {
    return static_cast<unsigned>(__builtin_ia32_movmskps(reinterpret_cast<floats>(lhs < rhs)));
  }
};
#endif

#if ORIGAMI_CPU_DISPATCH || (ORIGAMI_X86 && defined(__AVX2__))
#ifdef __AVX2__
#define ORIGAMI_AVX2 ORIGAMI_LANES
#else
#define ORIGAMI_AVX2 [[gnu::target("avx2")]]
#endif

template <>
struct simd_t<8> : portable_simd_t<8> {
#ifndef __clang__
  ORIGAMI_AVX2 static void fill(floats& values, float value) { values = value - floats{}; }
  ORIGAMI_AVX2 static void assign_max(floats& values, const floats& minimum) {
    values = __builtin_ia32_maxps256(values, minimum);
  }
  ORIGAMI_AVX2 static void assign_min(floats& values, const floats& maximum) {
    values = __builtin_ia32_minps256(values, maximum);
  }
  ORIGAMI_AVX2 static void concatenate(floats& values, const simd_t<4>::floats* quads) {
    values = __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(quads[0]), quads[1], 1);
  }
#endif

  template <bool IsUp>
  ORIGAMI_AVX2 static void round(floats& values) {
    values = __builtin_ia32_roundps256(values, rounding_mode<IsUp>);
  }

  ORIGAMI_AVX2 static unsigned less(const floats& lhs, const floats& rhs) {
    return static_cast<unsigned>(__builtin_ia32_movmskps256(reinterpret_cast<floats>(lhs < rhs)));
  }
};
#undef ORIGAMI_AVX2
#endif

#if ORIGAMI_CPU_DISPATCH || (ORIGAMI_X86 && defined(__AVX512F__))
#ifdef __AVX512F__
#define ORIGAMI_AVX512 ORIGAMI_LANES
#else
#define ORIGAMI_AVX512 [[gnu::target("avx512f")]]
#endif

template <>
struct simd_t<16> : portable_simd_t<16> {
  static constexpr int current_rounding = 4;
#ifdef __clang__
  static constexpr unsigned short all_lanes = 0xFFFF;
#else
  static constexpr short all_lanes = -1;

  ORIGAMI_AVX512 static void fill(floats& values, float value) { values = value - floats{}; }
  ORIGAMI_AVX512 static void assign_max(floats& values, const floats& minimum) {
    values = __builtin_ia32_maxps512_mask(values, minimum, values, all_lanes, current_rounding);
  }
  ORIGAMI_AVX512 static void assign_min(floats& values, const floats& maximum) {
    values = __builtin_ia32_minps512_mask(values, maximum, values, all_lanes, current_rounding);
  }

  ORIGAMI_AVX512 static void concatenate(floats& values, const simd_t<4>::floats* quads) {
    values = __builtin_ia32_insertf32x4_mask(__builtin_ia32_ps512_ps(quads[0]), quads[1], 1, floats{}, all_lanes);
    values = __builtin_ia32_insertf32x4_mask(values, quads[2], 2, floats{}, all_lanes);
    values = __builtin_ia32_insertf32x4_mask(values, quads[3], 3, floats{}, all_lanes);
  }

  // GCC takes the type of a comparison's mask from the target of the function that contains it.
  ORIGAMI_AVX512 static void assign_if_less(floats& result, const floats& lhs, const floats& rhs, const floats& then) {
    result = lhs < rhs ? then : result;
  }
  ORIGAMI_AVX512 static void assign_if_equal(floats& result, const floats& lhs, const floats& rhs, const floats& then) {
    result = lhs == rhs ? then : result;
  }
#endif

  ORIGAMI_AVX512 static void multiply(floats& values, const floats& factors) {
    values *= factors;
    ORIGAMI_PREVENT_FUSION(values);
  }

  template <bool IsUp>
  ORIGAMI_AVX512 static void round(floats& values) {
    values = __builtin_ia32_rndscaleps_mask(values, rounding_mode<IsUp>, values, all_lanes, current_rounding);
  }

  ORIGAMI_AVX512 static unsigned less(const floats& lhs, const floats& rhs) {
    return __builtin_ia32_cmpps512_mask(lhs, rhs, /*less*/ 1, 0xFFFF, current_rounding);
  }
};
#undef ORIGAMI_AVX512
#endif

#undef ORIGAMI_PREVENT_FUSION

}  // namespace origami::inline ORIGAMI_ABI::detail
