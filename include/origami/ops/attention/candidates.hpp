// The attention kernels that can run on a GPU for given heads and types.
#pragma once

#include <cstddef>

#include "origami/bounded_list.hpp"
#include "origami/ops/attention/operation.hpp"

namespace origami::inline ORIGAMI_ABI {

/// What an attention kernel can be built and launched with. Every combination is tried; an empty list has a default.
struct attention_space_t {
  using choices_t = bounded_list_t<int, 64>;

  choices_t block_m = {};  ///< Default: the powers of two from 16 to 256.
  choices_t block_n = {};  ///< Default: the powers of two from 16 to 128.
  choices_t waves = {};    ///< Default: those of 2, 4 and 8 that the tile keeps busy and that spill little.
  choices_t stages = {};   ///< Default: 2, 3 and 4 on NVIDIA GPUs; 1 and 2 on AMD GPUs.
  /// Default: 1, and for small tiles of packed heads the powers of two that one sequence needs to fill the GPU.
  choices_t kv_splits = {};
  choices_t packed_heads = {};  ///< Default: 1 and q_heads / kv_heads.
  /// Supplies every other field. Waves and stages that it sets, and splits and packing above 1, replace the defaults.
  attention_config_t base = {};
};

namespace detail {

struct keep_all_attention_t {
  constexpr bool operator()(const attention_config_t& /*config*/) const { return true; }
};

template <class Number>
class attention_enumerator_t {
 public:
  constexpr attention_enumerator_t(const attention_problem_t& problem, const hardware_t& gpu,
                                   const attention_space_t& space)
      : model_(make_evaluator<attention_operation_t, Number>(problem, gpu, attention_operation_t::classify(space.base),
                                                             {})),
        space_(space),
        group_size_(static_cast<int>(problem.q_heads / problem.kv_heads)),
        max_default_splits_(math::safe_ceil_div(max_split_workgroups_per_cu * gpu.N_CU, problem.kv_heads)) {
    const attention_config_t& base = space.base;
    if (space_.block_m.empty()) space_.block_m = {16, 32, 64, 128, 256};
    if (space_.block_n.empty()) space_.block_n = {16, 32, 64, 128};
    if (space_.waves.empty() && base.waves != 0) space_.waves = {base.waves};
    if (space_.stages.empty() && base.stages != 0) space_.stages = {base.stages};
    if (space_.kv_splits.empty() && base.kv_splits != 1) space_.kv_splits = {base.kv_splits};
    if (space_.packed_heads.empty()) {
      space_.packed_heads = {base.packed_heads};
      if (base.packed_heads == 1 && group_size_ > 1) space_.packed_heads.push_back(group_size_);
    }
    for (const int splits : space_.kv_splits) check_range("space.kv_splits", splits, 1, max_kv_splits);
    for (const int heads : space_.packed_heads) check_range("space.packed_heads", heads, 1, max_attention_extent);
  }

  /// If the default waves and stages leave no kernel, as large heads may, it admits spills and a single stage.
  template <class Visit>
  constexpr void visit_all(Visit& visit) const {
    const choices_t stages = model_.context.is_nvidia ? choices_t{2, 3, 4} : choices_t{1, 2};
    if (!visit_kernels(stages, true, visit)) visit_kernels({1, 2}, false, visit);
  }

 private:
  using choices_t = attention_space_t::choices_t;

  static constexpr std::size_t max_split_workgroups_per_cu = 4;
  /// Splits are for launches with few rows. Taller tiles are not split by default.
  static constexpr int max_split_block_m = 64;
  /// The fastest kernels for large heads spill up to about this many registers.
  static constexpr float tolerated_spills = 48;

  /// Returns whether any kernel can run.
  template <class Visit>
  constexpr bool visit_kernels(const choices_t& default_stages, bool prunes_waves, Visit& visit) const {
    const choices_t default_waves = {2, 4, 8};
    const bool prunes = prunes_waves && space_.waves.empty();
    bool has_kernel = false;
    attention_config_t config = space_.base;
    for (const int block_m : space_.block_m) {
      config.block_m = block_m;
      for (const int block_n : space_.block_n) {
        config.block_n = block_n;
        for (const int stages : space_.stages.empty() ? default_stages : space_.stages) {
          config.stages = stages;
          bool has_waves = false;
          for (const int waves : space_.waves.empty() ? default_waves : space_.waves) {
            config.waves = waves;
            if (!is_usable(config, prunes, has_waves)) continue;
            has_kernel = has_waves = true;
            visit_launches(config, visit);
          }
        }
      }
    }
    return has_kernel;
  }

  /// `has_waves` says whether fewer waves are usable for the same tile.
  [[nodiscard]] constexpr bool is_usable(const attention_config_t& config, bool prunes, bool has_waves) const {
    constexpr int simd_count = 4;
    if (prunes && config.waves < simd_count && config.block_m >= 64) return false;
    auto parameters = broadcast<Number>(read_attention_parameters(config));
    parameters.packed_heads = 1.F;
    const attention_layout_t<Number> layout = compute_attention_layout(model_.context, parameters);
    if (prunes && has_waves && config.waves > simd_count && any_positive(layout.waves - layout.row_waves)) return false;
    const auto resources = compute_attention_resources(model_.context, model_.rates, parameters, layout);
    return !any_positive(resources.workgroup.rejection) &&
           !(prunes && any_positive(resources.workgroup.spilled_registers - tolerated_spills));
  }

  template <class Visit>
  constexpr void visit_launches(attention_config_t config, Visit& visit) const {
    for (const int packed_heads : space_.packed_heads) {
      if (group_size_ % packed_heads != 0) continue;
      config.packed_heads = packed_heads;
      for (const int splits : space_.kv_splits) {
        config.kv_splits = splits;
        visit(static_cast<const attention_config_t&>(config));
      }
      if (!space_.kv_splits.empty()) continue;
      const bool is_split =
          config.block_m <= max_split_block_m && (packed_heads == group_size_ || space_.packed_heads.size() == 1);
      const std::size_t max_splits = is_split ? max_default_splits_ : 1;
      for (std::size_t splits = 1; splits <= max_splits && splits <= max_kv_splits; splits *= 2) {
        config.kv_splits = static_cast<int>(splits);
        visit(static_cast<const attention_config_t&>(config));
      }
    }
  }

  attention_evaluator_t<Number> model_;
  attention_space_t space_;
  int group_size_;
  std::size_t max_default_splits_;
};

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
