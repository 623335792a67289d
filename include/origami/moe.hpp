// Grouped GEMM and mixture-of-experts layers: their problems, operations and candidates.
#pragma once

#include <concepts>
#include <cstddef>

#include "origami/candidates.hpp"
#include "origami/model.hpp"
#include "origami/ops/grouped_gemm/grouped_operation.hpp"
#include "origami/ops/grouped_gemm/moe_operation.hpp"
#include "origami/ops/grouped_gemm/moe_space.hpp"
#include "origami/select.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Calls `visit(config)` for each kernel of `space` that can run every group: those of a dense GEMM of the same types.
template <std::invocable<const config_t&> Visit>
constexpr void for_each_candidate(const grouped_problem_t& problem, const hardware_t& gpu, const kernel_space_t& space,
                                  Visit visit) {
  for_each_candidate(detail::to_dense_problem(problem), gpu, space, visit);
}

/// Calls `visit(config)` for each kernel of `space` that compiles, fits and computes the right product in both stages.
/// Of the problem, only the types and the scale block count. The default family is Triton's, and the default lists
/// suit the fused kernels of vLLM and SGLang. `space.base.workgroup_mapping` fixes group_m.
template <std::invocable<const config_t&> Visit>
constexpr void for_each_candidate(const moe_problem_t& problem, const hardware_t& gpu, const kernel_space_t& space,
                                  Visit visit) {
  const problem_t dense = detail::to_dense_problem(problem);
  const detail::moe_space_t moe_space(dense, gpu, space);
  for_each_candidate(dense, gpu, moe_space.get_dense_space(),
                     [&](const config_t& config) { moe_space.visit_variants(config, visit); });
}

}  // namespace origami::inline ORIGAMI_ABI
