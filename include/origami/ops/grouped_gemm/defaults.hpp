// The defaults and the limits of the grouped problems.
#pragma once

#include <cstddef>

#include "origami/error.hpp"
#include "origami/model/limits.hpp"
#include "origami/ops/gemm/config.hpp"
#include "origami/ops/gemm/defaults.hpp"
#include "origami/ops/grouped_gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI {

inline constexpr std::size_t max_groups = std::size_t{1} << 20U;           ///< Also experts.
inline constexpr std::size_t max_group_dimension = std::size_t{1} << 30U;  ///< Also tokens, hidden and intermediate.
inline constexpr double max_skew = 4;

namespace detail {

/// The type of the activations that go with an operand of `type`: itself, or BF16 if it is quantized or unset.
constexpr data_type_t get_unquantized_type(data_type_t type) {
  return datatype_to_bits(type) < 16 ? data_type_t::BFloat16 : type;
}

/// B defaults to A. Giving only a quantized B describes weight-only quantization.
template <class Problem>
constexpr Problem resolve_grouped_types(Problem problem) {
  problem.a_type = get_type_or(problem.a_type, get_unquantized_type(problem.b_type));
  problem.b_type = get_type_or(problem.b_type, problem.a_type);
  problem.d_type = get_type_or(problem.d_type, get_unquantized_type(problem.a_type));
  return problem;
}

/// A config that names neither a family nor the target of one is Triton's, as in vLLM and SGLang.
constexpr family_t get_moe_family(const config_t& config) {
  if (config.family < family_t::count) return config.family;
  return config.target == target_t::composable_kernel ? family_t::ck : family_t::triton;
}

constexpr std::size_t get_global_experts(const moe_problem_t& problem) {
  return problem.global_experts != 0 ? problem.global_experts : problem.experts;
}

constexpr void check_group_sizes(const moe_problem_t& problem) {
  if (problem.group_sizes.size() != problem.experts) {
    throw_error("group_sizes has ", problem.group_sizes.size(), " entries, but experts is ", problem.experts);
  }
  const std::size_t routed_rows = problem.tokens * problem.top_k;
  std::size_t sum = 0;
  for (const std::size_t size : problem.group_sizes) {
    if (size > routed_rows - sum) throw_error("the sum of group_sizes exceeds tokens x top_k = ", routed_rows);
    sum += size;
  }
  // With expert parallelism, the other rows are on other GPUs.
  if (sum != routed_rows && get_global_experts(problem) == problem.experts) {
    throw_error("the sum of group_sizes is ", sum, ", but tokens x top_k is ", routed_rows);
  }
}

constexpr void check_problem(const moe_problem_t& problem) {
  check_range("tokens", problem.tokens, 0, max_group_dimension);
  check_range("experts", problem.experts, 1, max_groups);
  check_range("global_experts", get_global_experts(problem), problem.experts, max_groups);
  check_range("top_k", problem.top_k, 1, max_groups);
  if (problem.top_k > get_global_experts(problem)) {
    throw_error("top_k ", problem.top_k, " exceeds ", problem.global_experts != 0 ? "global_experts " : "experts ",
                get_global_experts(problem));
  }
  check_range("hidden", problem.hidden, 1, max_group_dimension);
  check_range("intermediate", problem.intermediate, 1, max_group_dimension);
  check_range("stage", static_cast<int>(problem.stage), 0, static_cast<int>(moe_stage_t::down));
  check_range("skew", problem.skew, 0, max_skew);
  if (!problem.group_sizes.empty()) check_group_sizes(problem);
}

constexpr void check_problem(const grouped_problem_t& problem) {
  check_range("the length of sizes", problem.sizes.size(), 0, max_groups);
  for (std::size_t index = 0; index < problem.sizes.size(); ++index) {
    const dim3_t& size = problem.sizes[index];
    if (size.m > max_group_dimension || size.n > max_group_dimension || size.k > max_group_dimension) {
      throw_error("sizes[", index, "] is ", size.m, "x", size.n, "x", size.k, ", but a dimension is at most ",
                  max_group_dimension);
    }
  }
}

}  // namespace detail

constexpr moe_problem_t resolve_defaults(const moe_problem_t& problem) {
  return detail::resolve_grouped_types(problem);
}

constexpr grouped_problem_t resolve_defaults(const grouped_problem_t& problem) {
  return detail::resolve_grouped_types(problem);
}

}  // namespace origami::inline ORIGAMI_ABI
