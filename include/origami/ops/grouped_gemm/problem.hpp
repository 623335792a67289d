// The problems of the two grouped operations: GEMMs of different sizes in one launch, and a mixture-of-experts layer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "origami/hardware/data_type.hpp"
#include "origami/ops/gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI {

struct grouped_gemm_operation_t;
struct moe_operation_t;

/// One GEMM for each element of `sizes`, all in one launch, in problem_t's convention. A group may be empty.
struct grouped_problem_t {
  using operation = grouped_gemm_operation_t;

  std::span<const dim3_t> sizes = {};  ///< Not owned.
  transpose_t trans_a = transpose_t::T;
  transpose_t trans_b = transpose_t::N;
  data_type_t a_type = data_type_t::BFloat16;
  data_type_t b_type = data_type_t::BFloat16;
  data_type_t d_type = data_type_t::BFloat16;
  std::size_t scale_block = 0;  ///< Elements along k that share one scale; 0 for none.

  /// Compares the elements of `sizes`.
  constexpr bool operator==(const grouped_problem_t& rhs) const {
    return trans_a == rhs.trans_a && trans_b == rhs.trans_b && a_type == rhs.a_type && b_type == rhs.b_type &&
           d_type == rhs.d_type && scale_block == rhs.scale_block &&
           std::equal(sizes.begin(), sizes.end(), rhs.sizes.begin(), rhs.sizes.end());
  }
};

/// `up`: n = intermediate (twice that if gated), k = hidden. `down`: n = hidden, k = intermediate.
/// `layer`: one config runs both, and the time is their sum.
enum class moe_stage_t : std::uint8_t { layer, up, down };

/// The expert GEMMs of one layer on one GPU. Row-major: config_t::mt is block_m (over tokens), block_n and block_k, and
/// config_t::workgroup_mapping is group_m.
struct moe_problem_t {
  using operation = moe_operation_t;

  std::size_t tokens = 0;
  std::size_t experts = 0;  ///< On this GPU.
  std::size_t top_k = 0;
  std::size_t hidden = 0;
  std::size_t intermediate = 0;  ///< Of one expert on this GPU, after tensor parallelism.
  moe_stage_t stage = moe_stage_t::layer;
  data_type_t a_type = data_type_t::BFloat16;  ///< Activations.
  data_type_t b_type = data_type_t::BFloat16;  ///< Weights.
  data_type_t d_type = data_type_t::BFloat16;
  std::size_t scale_block = 0;  ///< Elements along k that share one scale; 0 for a scale per tensor, row or column.
  /// The row count of each expert, not owned. Empty: the expectation over random routing is used.
  std::span<const std::size_t> group_sizes = {};
  double skew =
      0;  ///< The standard deviation of the experts' log popularity; 0 is uniform. `group_sizes` overrides it.
  bool gated = true;
  std::size_t global_experts = 0;  ///< With expert parallelism, the experts on all GPUs; 0 means `experts`.

  /// Compares the elements of `group_sizes`.
  constexpr bool operator==(const moe_problem_t& rhs) const {
    return tokens == rhs.tokens && experts == rhs.experts && top_k == rhs.top_k && hidden == rhs.hidden &&
           intermediate == rhs.intermediate && stage == rhs.stage && a_type == rhs.a_type && b_type == rhs.b_type &&
           d_type == rhs.d_type && scale_block == rhs.scale_block && skew == rhs.skew && gated == rhs.gated &&
           global_experts == rhs.global_experts &&
           std::equal(group_sizes.begin(), group_sizes.end(), rhs.group_sizes.begin(), rhs.group_sizes.end());
  }
};

}  // namespace origami::inline ORIGAMI_ABI
