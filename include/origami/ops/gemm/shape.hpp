// A problem's size, and how a kernel's tile divides it.
#pragma once

#include <cstddef>

#include "origami/ops/gemm/cost.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// In the model's orientation. A launch always takes time, so no outputs count as 1x1x1, and k = 0 as 1.
template <class Number>
struct gemm_shape_t {
  Number m;
  Number n;
  Number k;
  Number batch;
  Number a_bytes;  ///< Of one GEMM of the batch.
  Number b_bytes;
  Number d_bytes;          ///< Of the whole batch.
  Number a_straddle_cost;  ///< What rows that start inside a cache line add, as a share of a load.
  Number b_straddle_cost;
  Number d_cost;        ///< Of writing D and reading C, relative to an aligned store.
  Number c_bytes;       ///< That the epilogue reads, of the whole batch.
  Number cold_share;    ///< Of the operands and the result, which no cache holds at the launch.
  Number wait_ns;       ///< For the first loads of a tile, for C and for the bias.
  std::size_t variant;  ///< See get_alignment.
};

/// The variants of a kernel whose compiler specializes on alignment: a bit for each operand that is misaligned.
inline constexpr std::size_t alignment_variant_count = 4;

constexpr alignment_t get_alignment(std::size_t variant) {
  return {.a = (variant & 1U) == 0, .b = (variant & 2U) == 0};
}

/// The contiguous axis of a matrix, in elements.
struct row_layout_t {
  std::size_t length;
  std::size_t stride;

  /// `leading_dimension` is 0 for a packed matrix.
  constexpr row_layout_t(const char* field, std::size_t row_length, std::size_t leading_dimension)
      : length(row_length), stride(leading_dimension == 0 ? row_length : leading_dimension) {
    if (stride < length)
      throw_error(field, " is ", stride, ", less than the ", length, " contiguous elements of a row");
  }

  [[nodiscard]] constexpr bool is_aligned() const { return (length | stride) % 16 == 0; }
};

template <class Number>
ORIGAMI_INLINE gemm_shape_t<Number> make_gemm_shape(const gemm_context_t& context, const gemm_rates_t<Number>& rates,
                                                    const problem_t& problem) {
  const dim3_t& size = problem.size;
  const std::size_t batch = problem.batch;
  check_sizes(size, batch);
  const bool swaps = context.kernel_class.is_row_major;
  const std::size_t rows = swaps ? size.n : size.m;
  const std::size_t columns = swaps ? size.m : size.n;
  const row_layout_t a_rows(swaps ? "problem.ldb" : "problem.lda", context.a.is_k_major ? size.k : rows,
                            swaps ? problem.ldb : problem.lda);
  const row_layout_t b_rows(swaps ? "problem.lda" : "problem.ldb", context.b.is_k_major ? size.k : columns,
                            swaps ? problem.lda : problem.ldb);
  const row_layout_t d_rows("problem.ldd", rows, problem.ldd);
  const std::size_t variant = (a_rows.is_aligned() ? 0U : 1U) | (b_rows.is_aligned() ? 0U : 2U);
  const bool is_empty = rows == 0 || columns == 0 || batch == 0;
  const Number m = is_empty ? 1.F : to_float(rows);
  const Number n = is_empty ? 1.F : to_float(columns);
  const Number k = is_empty || size.k == 0 ? 1.F : to_float(size.k);
  const Number gemms = is_empty ? 1.F : to_float(batch);
  const basic_constants_t<Number>& constants = rates.constants;
  const Number a_bytes = m * k * rates.a.memory_bytes;
  const Number b_bytes = n * k * rates.b.memory_bytes;
  const Number d_bytes = m * n * gemms * rates.d_bytes;
  const bool reads_c = problem.beta != 0;
  const bool has_narrow_stores = context.traits.specializes_alignment && !d_rows.is_aligned();
  const Number cold_share =
      problem.cache == cache_state_t::warm
          ? compute_evicted_share((a_bytes + b_bytes) * gemms + d_bytes, max(rates.llc_bytes, rates.l2_bytes))
          : Number(1.F);
  return {
      .m = m,
      .n = n,
      .k = k,
      .batch = gemms,
      .a_bytes = a_bytes,
      .b_bytes = b_bytes,
      .d_bytes = d_bytes,
      .a_straddle_cost = compute_straddle_cost(rates.constants, a_rows.stride, context.a.bits),
      .b_straddle_cost = compute_straddle_cost(rates.constants, b_rows.stride, context.b.bits),
      .d_cost = (reads_c ? 1.F + constants.c_read_cost : Number(1.F)) *
                (has_narrow_stores ? 1.F + constants.narrow_store_cost : Number(1.F)),
      .c_bytes = reads_c ? d_bytes : Number(0.F),
      .cold_share = cold_share,
      .wait_ns = cold_share * constants.cold_start_ns + (reads_c ? constants.c_wait_ns : Number(0.F)) +
                 (problem.bias ? constants.bias_wait_ns : Number(0.F)),
      .variant = context.traits.specializes_alignment ? variant : 0,
  };
}

template <class Number>
struct tiling_t {
  Number tiles_m;
  Number tiles_n;
  Number tiles;  ///< Of the whole batch.
  Number steps;  ///< Of one tile.
};

template <class Number>
ORIGAMI_INLINE tiling_t<Number> compute_tiling(const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape) {
  const Number tiles_m = ceil(shape.m / kernel.tile_m);
  const Number tiles_n = ceil(shape.n / kernel.tile_n);
  return {
      .tiles_m = tiles_m,
      .tiles_n = tiles_n,
      .tiles = tiles_m * tiles_n * shape.batch,
      .steps = ceil(shape.k / kernel.tile_k),
  };
}

}  // namespace origami::inline ORIGAMI_ABI::detail
