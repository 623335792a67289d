// The default kernel space of a mixture-of-experts layer.
#pragma once

#include <climits>
#include <cstddef>

#include "origami/ops/gemm/candidates.hpp"
#include "origami/ops/grouped_gemm/dense.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Completes a caller's space, and narrows the dense GEMM's candidates in it to those that suit a layer.
class moe_space_t {
 public:
  constexpr moe_space_t(const problem_t& dense, const hardware_t& gpu, const kernel_space_t& given)
      : space_(given),
        has_default_tiles_(given.m.empty() && given.n.empty()),
        has_default_waves_(given.waves.empty() && given.base.waves <= 0),
        wide_group_(gpu.NUM_XCD > 1 && !gpu.l2_is_shared ? 4 : 16) {
    check_hardware(gpu);
    config_t& base = space_.base;
    base.family = get_moe_family(base);
    base.target = target_t::triton;  // Row-major.

    const gemm_context_t context = make_gemm_context(dense, gpu, classify_config(base));
    const bool is_triton = context.is_triton;
    const bool is_nvidia = gpu.isa.vendor == vendor_t::nvidia;
    if (space_.m.empty()) space_.m = {16, 32, 64, 128, 256};
    if (space_.n.empty()) space_.n = is_nvidia ? choices_t{32, 64, 128, 256} : choices_t{16, 32, 64, 128, 256};
    if (space_.k.empty()) space_.k = list_depths(context);
    if (has_default_waves_) space_.waves = is_nvidia ? choices_t{4, 8} : choices_t{1, 2, 4, 8};
    if (space_.stages.empty() && base.stages <= 0 && is_triton) {
      space_.stages = is_nvidia ? choices_t{2, 3, 4, 5} : choices_t{2};
      const bool rescales_in_registers = context.rescales_accumulators && context.tensor_memory_bytes == 0;
      max_short_stages_ = rescales_in_registers ? 3 : 5;
      max_tall_stages_ = rescales_in_registers ? 3 : 4;
    }
    if (is_triton && is_nvidia) {
      bits_per_m_ = static_cast<std::size_t>(context.b.bits);
      bits_per_n_ = static_cast<std::size_t>(context.a.bits);
      lds_bits_ = 8 * gpu.lds_capacity;
    }
  }

  [[nodiscard]] constexpr const kernel_space_t& get_dense_space() const { return space_; }

  /// Calls `visit` with each group_m of a candidate of the dense space, unless it is dropped.
  template <class Visit>
  constexpr void visit_variants(config_t config, Visit& visit) const {
    if (!has_useful_tile(config) || !has_useful_waves(config) || !has_useful_stages(config) || !fits_all_stages(config))
      return;
    const bool is_group_given = config.workgroup_mapping > 0;
    if (!is_group_given) config.workgroup_mapping = 1;
    visit(static_cast<const config_t&>(config));
    // A group shares weights between an expert's row tiles, and a small block_m wins only if experts have one each.
    if (is_group_given || config.mt.m < min_tall_rows) return;
    config.workgroup_mapping = wide_group_;
    visit(static_cast<const config_t&>(config));
  }

 private:
  static constexpr std::size_t min_tall_rows = 64;

  /// Those of a dense Triton kernel, less the shortest and the longest, unless none would be left.
  static constexpr choices_t list_depths(const gemm_context_t& context) {
    constexpr int max_depth = 256;
    const choices_t dense = list_triton_depths(context);
    const int min_depth = context.compute_bits > 16 ? 32 : 64;
    choices_t depths;
    for (const int depth : dense) {
      if (depth >= min_depth && depth <= max_depth) depths.push_back(depth);
    }
    return depths.empty() ? dense : depths;
  }

  /// A tile that is taller than wide rereads its activations for no gain.
  [[nodiscard]] constexpr bool has_useful_tile(const config_t& config) const {
    const auto& [m, n, k] = config.mt;
    return !has_default_tiles_ || m <= 32 || m <= n || (m == 256 && n == 128);
  }

  /// Four waves always; fewer only for a small tile, and more only for a large one.
  [[nodiscard]] constexpr bool has_useful_waves(const config_t& config) const {
    if (!has_default_waves_ || config.waves == 4) return true;
    const std::size_t wave_outputs = config.mt.mn() / static_cast<std::size_t>(config.waves);
    return config.waves < 4 ? wave_outputs <= 1024 : wave_outputs >= 256;
  }

  /// A deeper pipeline gains a large tile nothing. In the servers' block-scaled kernel, which needs fewer registers
  /// than the model's, it also costs a resident workgroup.
  [[nodiscard]] constexpr bool has_useful_stages(const config_t& config) const {
    if (config.mt.n < 128) return true;
    return config.stages <= (config.mt.m < min_tall_rows ? max_short_stages_ : max_tall_stages_);
  }

  /// On NVIDIA GPUs the servers exchange the operands of some tiles, or load them by TMA. Either takes a buffer for
  /// every stage, where the plain kernel may take one fewer.
  [[nodiscard]] constexpr bool fits_all_stages(const config_t& config) const {
    const std::size_t stage_bits = config.mt.k * (config.mt.m * bits_per_m_ + config.mt.n * bits_per_n_);
    return stage_bits * static_cast<std::size_t>(config.stages) <= lds_bits_;
  }

  kernel_space_t space_;
  bool has_default_tiles_;
  bool has_default_waves_;
  int wide_group_;
  int max_short_stages_ = INT_MAX;  ///< Of tiles with block_n of 128 or more, like max_tall_stages_.
  int max_tall_stages_ = INT_MAX;
  std::size_t bits_per_m_ = 0;
  std::size_t bits_per_n_ = 0;
  std::size_t lds_bits_ = 0;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
