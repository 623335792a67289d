// Selects the fastest folding of a tensor contraction into a GEMM, and its kernel.
#pragma once

#include <cfloat>
#include <span>
#include <vector>

#include "origami/ops/contraction/einsum.hpp"
#include "origami/ops/contraction/fold.hpp"
#include "origami/ops/contraction/permutation.hpp"
#include "origami/select.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Times are cycles at compute_clock_ghz.
struct contraction_result_t {
  double latency = DBL_MAX;  ///< The GEMM and the permutations.
  config_t config = {};
  folding_t folding = {};
  double gemm_latency = 0;
  double a_permutation_latency = 0;  ///< 0 for a tensor that stays in place.
  double b_permutation_latency = 0;
  double d_permutation_latency = 0;
};

namespace detail {

constexpr layout_t get_kernel_layout(std::span<const config_t> configs) {
  check_config_count(configs.size());
  const bool is_row_major = classify_config(configs.front()).is_row_major;
  for (const config_t& config : configs) {
    if (classify_config(config).is_row_major != is_row_major) {
      throw_error("config.target implies a row-major output in only some of the configs for a contraction");
    }
  }
  return is_row_major ? layout_t::row_major : layout_t::column_major;
}

constexpr contraction_result_t add_permutations(const prediction_result_t& gemm, const contraction_t& contraction,
                                                const folding_t& folding, const hardware_t& gpu, profile_t profile) {
  const auto predict_copy = [&](const folded_tensor_t& operand, const tensor_t& from, const tensor_t& to) {
    return operand.needs_permutation ? permutation_latency(from, to, gpu, get_family(gemm.config), profile) : 0;
  };
  const double a = predict_copy(folding.a, contraction.a, folding.a.tensor);
  const double b = predict_copy(folding.b, contraction.b, folding.b.tensor);
  const double d = predict_copy(folding.d, folding.d.tensor, contraction.d);
  return {gemm.latency + a + b + d, gemm.config, folding, gemm.latency, a, b, d};
}

}  // namespace detail

/// The folding and the config with the lowest total latency. Fails as select_config does.
template <config_range Range = std::vector<config_t>>
constexpr contraction_result_t select_contraction(const contraction_t& contraction, const hardware_t& gpu,
                                                  Range&& configs, profile_t profile = {}) {
  const auto list = detail::to_contiguous<config_t>(configs);
  contraction_result_t best;
  for_each_folding(contraction, detail::get_kernel_layout(list), [&](const folding_t& folding) {
    const prediction_result_t gemm = select_config(folding.problem, gpu, list, profile);
    const contraction_result_t result = detail::add_permutations(gemm, contraction, folding, gpu, profile);
    if (result.latency < best.latency) best = result;
  });
  return best;
}

}  // namespace origami::inline ORIGAMI_ABI
