// The dense GEMM whose workgroup a grouped problem shares.
#pragma once

#include <cstddef>

#include "origami/ops/gemm/problem.hpp"
#include "origami/ops/grouped_gemm/defaults.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// `problem` must have its defaults resolved.
template <class Problem>
constexpr problem_t make_dense_problem(const Problem& problem, transpose_t trans_a, transpose_t trans_b) {
  const int a_bits = datatype_to_bits(problem.a_type);
  const bool scales_only_b = a_bits >= 16 && datatype_to_bits(problem.b_type) < a_bits;
  return {
      .a_transpose = trans_a,
      .b_transpose = trans_b,
      .a_dtype = problem.a_type,
      .b_dtype = problem.b_type,
      .d_dtype = problem.d_type,
      .a_mx_block_size = scales_only_b ? 0 : problem.scale_block,
      .b_mx_block_size = problem.scale_block,
  };
}

/// The types and the layout of each group, with no size.
constexpr problem_t to_dense_problem(const grouped_problem_t& problem) {
  return make_dense_problem(resolve_defaults(problem), problem.trans_a, problem.trans_b);
}

/// Activations and weights both have k contiguous.
constexpr problem_t to_dense_problem(const moe_problem_t& problem) {
  return make_dense_problem(resolve_defaults(problem), transpose_t::T, transpose_t::N);
}

template <class Problem>
constexpr bool has_same_types(const Problem& lhs, const Problem& rhs) {
  return lhs.a_type == rhs.a_type && lhs.b_type == rhs.b_type && lhs.d_type == rhs.d_type &&
         lhs.scale_block == rhs.scale_block;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
