// Generates the GEMM kernels of a space that can run.
#pragma once

#include <climits>
#include <cstddef>

#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/operation.hpp"
#include "origami/ops/gemm/space.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

constexpr choices_t get_choices_or(const char* field, const choices_t& given, const choices_t& otherwise) {
  for (const int choice : given) check_range(field, choice, 1, static_cast<int>(max_tile_extent));
  return given.empty() ? otherwise : given;
}

/// 64 to 512 bytes of the wider operand.
constexpr choices_t list_default_depths(const gemm_context_t& context) {
  const auto bits = static_cast<unsigned>(context.a.bits > context.b.bits ? context.a.bits : context.b.bits);
  const int min_depth = 64 * 8 / static_cast<int>(round_up_to_power_of_two(bits));
  return {min_depth, 2 * min_depth, 4 * min_depth, 8 * min_depth};
}

/// Those that every Triton release accepts and that divide the scale block; else the block's largest power of two.
constexpr choices_t list_triton_depths(const gemm_context_t& context) {
  constexpr int min_portable_depth = 16;
  const std::size_t block = context.rescales_accumulators ? context.rescale_block : 0;
  // A deep tile of an operand that is transposed in registers often spills on RDNA.
  const bool is_rdna = context.backend == backend_t::rdna3 || context.backend == backend_t::rdna4;
  const int max_depth = is_rdna && !(context.a.is_k_major && context.b.is_k_major) ? 128 : INT_MAX;
  choices_t depths;
  for (const int depth : list_default_depths(context)) {
    const bool divides_block = block % static_cast<std::size_t>(depth) == 0;
    if (depth >= min_portable_depth && depth <= max_depth && divides_block) depths.push_back(depth);
  }
  if (depths.empty()) depths.push_back(block == 0 ? min_portable_depth : 1 << count_trailing_zeros(block | 32U));
  return depths;
}

/// In a space's lists of waves and stages, 0 stands for the default.
template <class Number>
class candidate_generator_t {
 public:
  constexpr candidate_generator_t(const problem_t& problem, const hardware_t& gpu, const kernel_space_t& space)
      : model_(make_evaluator<gemm_operation_t, Number>(problem, gpu, classify_config(space.base), {})),
        space_(complete_space(model_.context, space)),
        has_default_depths_(space.k.empty()),
        has_direct_loads_(gpu.isa.direct_to_lds_bytes >= 16),
        wave_size_(static_cast<std::size_t>(gpu.isa.wave_size)),
        lds_capacity_(gpu.lds_capacity) {}

  template <class Visit>
  constexpr void visit_candidates(Visit& visit) const {
    config_t config = space_.base;
    const auto visit_splits = [&] {
      for (const int split : space_.split_k) {
        config.split_k = split;
        visit(static_cast<const config_t&>(config));
      }
    };
    for (const int m : space_.m) {
      for (const int n : space_.n) {
        for (const int k : space_.k) {
          config.mt = {static_cast<std::size_t>(m), static_cast<std::size_t>(n), static_cast<std::size_t>(k)};
          visit_tile(config, visit_splits);
        }
      }
    }
  }

 private:
  enum class fit_t { fits, exceeds_lds, unusable };

  static constexpr kernel_space_t complete_space(const gemm_context_t& context, const kernel_space_t& space) {
    const bool is_triton = context.is_triton;
    const choices_t extents =
        is_triton ? choices_t{16, 32, 64, 128, 256} : choices_t{16, 32, 48, 64, 96, 128, 160, 192, 224, 256};
    kernel_space_t complete{
        .m = get_choices_or("space.m", space.m, extents),
        .n = get_choices_or("space.n", space.n, extents),
        .k = get_choices_or("space.k", space.k, is_triton ? list_triton_depths(context) : list_default_depths(context)),
        .waves = get_choices_or("space.waves", space.waves, {space.base.waves}),
        .stages = get_choices_or("space.stages", space.stages, {space.base.stages}),
        .split_k = get_choices_or("space.split_k", space.split_k, {space.base.split_k}),
        .base = space.base,
    };
    if (is_triton) complete.base.family = context.kernel_class.family;
    return complete;
  }

  /// Calls `visit()` after setting each combination of waves and stages with which the tile of `config` can run.
  template <class Visit>
  constexpr void visit_tile(config_t& config, const Visit& visit) const {
    for (const int waves : space_.waves) {
      for (const int stages : space_.stages) {
        if (!model_.context.is_triton) {
          if (fit_library_kernel(config, waves, stages)) visit();
        } else if (waves > 0) {
          visit_triton_stages(config, waves, stages, visit);
        } else {
          for (int count = 2; count <= 16; count *= 2) {
            if (is_useful_wave_count(config.mt, count)) visit_triton_stages(config, count, stages, visit);
          }
        }
      }
    }
  }

  /// Four waves always; two for a small tile; eight while each lane keeps 16 outputs; 16 if eight cannot hold the tile.
  [[nodiscard]] constexpr bool is_useful_wave_count(const dim3_t& tile, int waves) const {
    const std::size_t lane_outputs = tile.mn() / (static_cast<std::size_t>(waves) * wave_size_);
    if (waves == 2) return lane_outputs <= 16;
    return waves == 4 || lane_outputs >= (waves == 8 ? 16 : 128);
  }

  template <class Visit>
  constexpr void visit_triton_stages(config_t& config, int waves, int given_stages, const Visit& visit) const {
    if (given_stages > 0) {
      if (fit_triton_kernel(config, waves, given_stages) == fit_t::fits) visit();
      return;
    }
    const triton_traits_t& triton = model_.context.triton;
    bool is_deepest = true;
    // One stage has no pipeline: it serves only a depth that the caller asked for and that does not fit otherwise.
    for (int stages = triton.max_useful_stages; stages >= (has_default_depths_ ? 2 : 1); --stages) {
      if (!is_deepest && (stages < triton.default_stages || stages > triton.default_stages + 1)) continue;
      const fit_t fit = fit_triton_kernel(config, waves, stages);
      // Fewer stages may take fewer registers only if the kernel rescales.
      if (fit == fit_t::unusable && (stages == 2 || !model_.context.rescales_accumulators)) return;
      if (fit != fit_t::fits) continue;
      is_deepest = false;
      visit();
    }
  }

  /// Sets the waves, stages, instruction and occupancy of `config`. A kernel that may spill is unusable.
  constexpr fit_t fit_triton_kernel(config_t& config, int waves, int stages) const {
    const gemm_context_t& context = model_.context;
    // A bound that saves evaluations, which are slow in a constant expression.
    const auto min_bits = static_cast<std::size_t>(context.a.bits < context.b.bits ? context.a.bits : context.b.bits);
    const std::size_t min_step_bytes = (config.mt.m + config.mt.n) * config.mt.k * min_bits / 8;
    if (min_step_bytes > lds_capacity_ / static_cast<std::size_t>(stages > 1 ? stages - 1 : 1) && stages > 1) {
      return fit_t::exceeds_lds;
    }
    config.waves = waves;
    config.stages = stages;
    if (space_.base.mi.n != 0) {
      const fit_t fit = fit_triton_instruction(config, space_.base.mi);
      return config.mi == space_.base.mi ? fit : fit_t::unusable;
    }
    const fit_t fit = fit_triton_instruction(config, {0, context.path.instructions[0].shape.n, 0});
    // Triton's default MFMA is larger, and takes fewer registers.
    return fit == fit_t::unusable && context.has_accumulation_registers ? fit_triton_instruction(config, {}) : fit;
  }

  constexpr fit_t fit_triton_instruction(config_t& config, const dim3_t& hint) const {
    config.mi = hint;
    const gemm_parameters_t<float> parameters = get_parameters(config);
    const gemm_resources_t<Number> resources = get_resources(parameters);
    const rejection_t rejection = to_rejection(resources.workgroup.rejection);
    config.mi = {to_size(parameters.instruction_m), to_size(parameters.instruction_n),
                 to_size(parameters.instruction_k)};
    config.occupancy = static_cast<int>(get_first_lane(resources.workgroup.occupancy));
    if (rejection == rejection_t::lds) return fit_t::exceeds_lds;
    return rejection == rejection_t::none && !may_spill(resources) ? fit_t::fits : fit_t::unusable;
  }

  /// With a margin for the estimate's error, which is largest where loads take over a quarter of the registers.
  [[nodiscard]] constexpr bool may_spill(const gemm_resources_t<Number>& resources) const {
    const gemm_context_t& context = model_.context;
    const Number& limit = resources.register_limit;
    const Number loads = (resources.a.bytes + resources.b.bytes) * context.registers_per_byte / resources.layout.waves;
    return any_positive(resources.required_registers - limit * get_register_model(context.backend).safe_share) ||
           (!has_direct_loads_ && any_positive(loads - limit * 0.25F));
  }

  /// Sets the same fields. Whether the kernel can run, with a whole number of instructions for each wave.
  constexpr bool fit_library_kernel(config_t& config, int waves, int stages) const {
    // A load that goes straight to LDS needs a second buffer to run ahead into.
    const int min_stages = has_direct_loads_ ? 2 : 1;
    config.stages = stages > 0 ? stages : min_stages + 1;
    config.occupancy = -1;
    gemm_resources_t<Number> resources{};
    if (!choose_library_instruction(config, waves, resources)) return false;
    // An estimate that reaches the limit was clamped to it, so the kernel may spill.
    if (waves <= 0 && !any_positive(resources.register_limit - resources.workgroup.registers)) return false;
    if (stages <= 0 && any_positive(resources.workgroup.rejection)) {
      config.stages = min_stages;
      resources = get_resources(get_parameters(config));
    }
    config.occupancy = static_cast<int>(get_first_lane(resources.workgroup.occupancy));
    return !any_positive(resources.workgroup.rejection) && !any_positive(resources.workgroup.spilled_registers);
  }

  /// The fastest instruction that the waves can share.
  constexpr bool choose_library_instruction(config_t& config, int waves, gemm_resources_t<Number>& resources) const {
    const matrix_path_t& path = model_.context.path;
    const dim3_t& given = space_.base.mi;
    if (path.instruction_count == 0 || given.n == 1) {
      return try_instruction(path.vector_alu, config, waves, resources);
    }
    const instruction_t* const first = path.instructions.data();
    for (const instruction_t* instruction = first; instruction != first + path.instruction_count; ++instruction) {
      if ((given.n == 0 || instruction->shape == given) && try_instruction(*instruction, config, waves, resources))
        return true;
    }
    return false;
  }

  constexpr bool try_instruction(const instruction_t& instruction, config_t& config, int waves,
                                 gemm_resources_t<Number>& resources) const {
    const bool swaps = model_.context.kernel_class.is_row_major;
    const std::size_t rows = swaps ? config.mt.n : config.mt.m;
    const std::size_t columns = swaps ? config.mt.m : config.mt.n;
    const dim3_t& shape = instruction.shape;
    if (rows % shape.m != 0 || columns % shape.n != 0 || config.mt.k % shape.k != 0) return false;
    config.mi = shape;
    config.waves = waves;
    resources = get_resources(get_parameters(config));
    if (waves <= 0) config.waves = static_cast<int>(get_first_lane(resources.workgroup.waves));
    // A count that divides the product has two factors that divide the dimensions, which makes a grid of waves.
    const auto issuers = static_cast<std::size_t>(config.waves / instruction.waves);
    return config.waves % instruction.waves == 0 && rows / shape.m * (columns / shape.n) % issuers == 0;
  }

  [[nodiscard]] constexpr gemm_parameters_t<float> get_parameters(const config_t& config) const {
    gemm_parameters_t<float> parameters = read_gemm_parameters(make_reader(config));
    resolve_parameters(model_.context, parameters);
    return parameters;
  }

  /// Of an aligned problem.
  [[nodiscard]] constexpr gemm_resources_t<Number> get_resources(const gemm_parameters_t<float>& parameters) const {
    return compute_gemm_resources(model_.context, model_.rates, broadcast<Number>(parameters), {});
  }

  gemm_evaluator_t<Number> model_;
  kernel_space_t space_;
  bool has_default_depths_;
  bool has_direct_loads_;
  std::size_t wave_size_;
  std::size_t lds_capacity_;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
