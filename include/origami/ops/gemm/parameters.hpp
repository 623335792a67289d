// What a config says about its kernel, as numbers in the model's orientation.
#pragma once

#include <utility>

#include "origami/ops/gemm/context.hpp"
#include "origami/ops/gemm/hipblaslt.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// 0 or less stands for unknown, and a flag is set if it is positive.
template <class Number>
struct gemm_parameters_t {
  Number tile_m;
  Number tile_n;
  Number tile_k;
  Number instruction_n;
  Number instruction_k;
  Number waves;
  Number waves_m;
  Number waves_n;
  Number waves_per_eu;
  Number kpack;
  Number stages;
  Number registers;
  Number lds_bytes;
  Number occupancy;
  Number split;
  Number wgm;
  Number family;           ///< config_t::family; -1 for none.
  Number workspace_bytes;  ///< For partial tiles; 0 unless the kernel can run as Stream-K.
  Number partial_element_bytes;
  Number a_bypasses_lds = 0.F;
  Number b_bypasses_lds = 0.F;
  Number a_bypasses_caches;
  Number b_bypasses_caches;

  // resolve_parameters sets the members below.
  Number instruction_m = 0.F;
  Number cycles_per_product = 0.F;
  Number issues_per_product = 0.F;
  Number is_asynchronous = 0.F;
  Number has_exact_stages = 0.F;  ///< Whether the kernel is rejected if its stages do not fit LDS.
};

/// Tensile's NonTemporal values from here on bypass the caches.
inline constexpr int first_non_temporal_hint = 4;

/// Bytes of one element of a partial tile. A `given` size that is unset or absurd means the accumulator's.
template <class Number>
ORIGAMI_INLINE Number resolve_partial_element_bytes(const gemm_context_t& context, const Number& given) {
  constexpr float max_element_bytes = 1024;
  const Number accumulator_bytes = to_number<Number>(context.path.accumulator_bytes);
  return select_if_less(max_element_bytes, given, accumulator_bytes, select_if(given, given, accumulator_bytes));
}

template <class Number, class Member>
ORIGAMI_INLINE Number read_tensile(const row_reader_t<Number, config_t>& read, Member member) {
  return read(&config_t::backend, &backend_params_t::tensile, member);
}

/// The waves of a workgroup, by tensile_params_t. hipBLASLt sets the wave groups and leaves wave_num at its default.
template <class Number>
ORIGAMI_INLINE Number read_tensile_waves(const row_reader_t<Number, config_t>& read) {
  const Number wave_num = read_tensile(read, &tensile_params_t::wave_num);
  const Number group_waves = max(read_tensile(read, &tensile_params_t::wave_group_m), 0.F) *
                             max(read_tensile(read, &tensile_params_t::wave_group_n), 0.F) *
                             read_tensile(read, &tensile_params_t::local_split_u);
  return select_if_equal(wave_num, float{tensile_params_t::default_wave_num},
                         select_if(group_waves, group_waves, wave_num), wave_num);
}

/// Sets what a config leaves to its tensile_params_t, where `is_tensile` is 1.
template <class Number>
ORIGAMI_INLINE void read_tensile_parameters(const row_reader_t<Number, config_t>& read, const Number& is_tensile,
                                            gemm_parameters_t<Number>& parameters) {
  const auto assign_if_unset = [](Number& parameter, const Number& flag, const Number& value) ORIGAMI_INLINE_LAMBDA {
    parameter = select_if(parameter, parameter, select_if(flag, value, parameter));
  };
  constexpr float max_waves = 0x1p16F;
  const Number waves = min(read_tensile_waves(read), max_waves);
  const Number lacks_layout = select_if(parameters.waves_m, Number(0.F), is_tensile);
  assign_if_unset(parameters.waves, lacks_layout, waves);
  // The wave groups keep their defaults if a caller sets only the wave count.
  const Number uses_wave_groups =
      select_if_equal(read_tensile(read, &tensile_params_t::wave_num), float{tensile_params_t::default_wave_num},
                      select_if_equal(parameters.waves, waves, lacks_layout, 0.F), 0.F);
  parameters.waves_m =
      select_if(uses_wave_groups, read_tensile(read, &tensile_params_t::wave_group_m), parameters.waves_m);
  parameters.waves_n =
      select_if(uses_wave_groups, read_tensile(read, &tensile_params_t::wave_group_n), parameters.waves_n);
  assign_if_unset(parameters.stages, is_tensile, read_tensile(read, &tensile_params_t::prefetch_global_read));
  assign_if_unset(parameters.split, is_tensile, read_tensile(read, &tensile_params_t::global_split_u));
  parameters.a_bypasses_lds = is_tensile * read_tensile(read, &tensile_params_t::direct_to_vgpr_a);
  parameters.b_bypasses_lds = is_tensile * read_tensile(read, &tensile_params_t::direct_to_vgpr_b);
}

template <class Number>
struct tile_t {
  Number m;
  Number n;
  Number k;
};

/// Fails if one is invalid.
template <class Number>
ORIGAMI_INLINE tile_t<Number> read_tile(const row_reader_t<Number, config_t>& read) {
  const Number m = read(&config_t::mt, &dim3_t::m);
  const Number n = read(&config_t::mt, &dim3_t::n);
  const Number k = read(&config_t::mt, &dim3_t::k);
  if (any_positive(max(1.F - min(min(m, n), k), max(max(m, n), k) - float{max_tile_extent}))) [[unlikely]] {
    for (const config_t* config : read.rows) check_tile(config->mt);
  }
  return {m, n, k};
}

/// The parameters as the caller states them: in the caller's orientation, and with only a hint at the instruction.
template <class Number>
ORIGAMI_INLINE gemm_parameters_t<Number> read_gemm_parameters(const row_reader_t<Number, config_t>& read) {
  const tile_t<Number> tile = read_tile(read);
  gemm_parameters_t<Number> parameters{
      .tile_m = tile.m,
      .tile_n = tile.n,
      .tile_k = tile.k,
      .instruction_n = read(&config_t::mi, &dim3_t::n),
      .instruction_k = read(&config_t::mi, &dim3_t::k),
      .waves = read(&config_t::waves),
      .waves_m = read(&config_t::waves_m),
      .waves_n = read(&config_t::waves_n),
      .waves_per_eu = read(&config_t::waves_per_eu),
      .kpack = read(&config_t::kpack),
      .stages = read(&config_t::stages),
      .registers = read(&config_t::registers),
      .lds_bytes = read(&config_t::lds_bytes),
      .occupancy = read(&config_t::occupancy),
      .split = read(&config_t::split_k),
      .wgm = read(&config_t::workgroup_mapping),
      .family = read(&config_t::family),
      .workspace_bytes = select_if_equal(read(&config_t::stream_k), float{hipblaslt::work_queue_mode}, 0.F,
                                         read_stream_k_workspace(read)),
      .partial_element_bytes = read(&config_t::workspace_size_per_elem_c),
      .a_bypasses_caches = read(&config_t::cache_hints_a),
      .b_bypasses_caches = read(&config_t::cache_hints_b),
  };
  if (const Number is_tensile = read(&config_t::backend, &backend_params_t::is_tensile); any_positive(is_tensile)) {
    read_tensile_parameters(read, is_tensile, parameters);
    parameters.workspace_bytes = select_if_less(1.F, parameters.split, 0.F, parameters.workspace_bytes);
  }
  return parameters;
}

/// Assigns `instruction` to the kernels for which `lhs` is less than `rhs`.
template <class Number>
ORIGAMI_INLINE void assign_instruction(gemm_parameters_t<Number>& parameters, const instruction_t& instruction,
                                       const Number& lhs, const Number& rhs) {
  parameters.instruction_m = select_if_less(lhs, rhs, instruction.m, parameters.instruction_m);
  parameters.instruction_n = select_if_less(lhs, rhs, instruction.n, parameters.instruction_n);
  parameters.instruction_k = select_if_less(lhs, rhs, instruction.k, parameters.instruction_k);
  parameters.cycles_per_product =
      select_if_less(lhs, rhs, instruction.cycles_per_product, parameters.cycles_per_product);
  parameters.issues_per_product =
      select_if_less(lhs, rhs, instruction.issues_per_product, parameters.issues_per_product);
  parameters.is_asynchronous =
      select_if_less(lhs, rhs, instruction.is_asynchronous ? 1.F : 0.F, parameters.is_asynchronous);
}

/// Of the instructions that fit the tile, the one nearest the hint, else the fastest. If none fits, the smallest.
template <class Number>
ORIGAMI_INLINE void choose_instruction(const gemm_context_t& context, gemm_parameters_t<Number>& parameters) {
  const matrix_path_t& path = context.path;
  Number hint_n = parameters.instruction_n;
  const Number hint_k = parameters.instruction_k;
  const Number requests_vector_alu = select_if_equal(hint_n, 1.F, 1.F, 0.F);
  if (context.is_triton) {
    // The hint is matrix_instr_nonkdim. Without that option Triton makes its own choice.
    hint_n = context.triton.has_amd_options ? select_if(hint_n, hint_n, Number(default_mfma_extent)) : Number(0.F);
  }
  const Number waves = select_if_less(0.F, parameters.waves, parameters.waves, min_integral_float);
  const Number max_score = select_if_less(0.F, hint_n, select_if_less(0.F, hint_k, 3.F, 2.F), 1.F);
  Number best_score = 0.F;
  const instruction_t* const first = path.instructions.data();
  for (const instruction_t* instruction = first; instruction != first + path.instruction_count; ++instruction) {
    Number slack = min(min(parameters.tile_m - instruction->m, parameters.tile_n - instruction->n),
                       parameters.tile_k - instruction->k);
    if (instruction->waves > 1) slack = min(slack, waves - static_cast<float>(instruction->waves));
    const Number hint_match =
        select_if_equal(hint_n, instruction->n, select_if_equal(hint_k, instruction->k, 3.F, 2.F), 1.F);
    const Number score = select_if_less(slack, 0.F, 0.F, hint_match);
    assign_instruction(parameters, *instruction, best_score, score);
    best_score = max(score, best_score);
    if (!any_positive(max_score - best_score)) break;
  }
  if (any_positive(max(1.F - best_score, requests_vector_alu))) {
    assign_instruction<Number>(parameters, path.get_smallest(), best_score, 1.F);
    assign_instruction<Number>(parameters, path.vector_alu, 0.F, requests_vector_alu);
  }
}

/// A flag: whether the config names the Triton family. The Triton target alone selects only the layout and constants.
template <class Number>
ORIGAMI_INLINE Number has_triton_limits(const gemm_context_t& context, const gemm_parameters_t<Number>& parameters) {
  return select_if_equal(parameters.family, static_cast<float>(context.kernel_class.family), 1.F, 0.F);
}

/// Sets the stages of the configs that give none.
template <class Number>
ORIGAMI_INLINE void resolve_stages(const gemm_context_t& context, gemm_parameters_t<Number>& parameters) {
  parameters.has_exact_stages = parameters.stages;
  if (!any_positive(1.F - parameters.stages)) return;
  // An asynchronous instruction multiplies one buffer while two are filled.
  Number stages = parameters.is_asynchronous * 3.F;
  if (context.is_triton) {
    const Number has_limits = has_triton_limits(context, parameters);
    const Number step_bits = parameters.tile_k * (parameters.tile_m * static_cast<float>(context.a.bits) +
                                                  parameters.tile_n * static_cast<float>(context.b.bits));
    const auto default_stages = static_cast<float>(context.triton.default_stages);
    stages =
        select_if_less(context.max_default_step_bits, step_bits, has_limits + (default_stages - 1), default_stages);
    parameters.has_exact_stages = max(parameters.has_exact_stages, has_limits);
  }
  parameters.stages = select_if(parameters.stages, parameters.stages, stages);
}

/// Converts stated parameters to the model's orientation, and derives those that are unknown.
template <class Number>
ORIGAMI_INLINE void resolve_parameters(const gemm_context_t& context, gemm_parameters_t<Number>& parameters) {
  if (context.kernel_class.is_row_major) {
    std::swap(parameters.tile_m, parameters.tile_n);
    std::swap(parameters.waves_m, parameters.waves_n);
    std::swap(parameters.a_bypasses_caches, parameters.b_bypasses_caches);
  }
  parameters.a_bypasses_caches = select_if_less(parameters.a_bypasses_caches, float{first_non_temporal_hint}, 0.F, 1.F);
  parameters.b_bypasses_caches = select_if_less(parameters.b_bypasses_caches, float{first_non_temporal_hint}, 0.F, 1.F);
  parameters.partial_element_bytes = resolve_partial_element_bytes(context, parameters.partial_element_bytes);
  choose_instruction(context, parameters);
  resolve_stages(context, parameters);
  if (!context.traits.occupancy_is_limit) parameters.occupancy = 0.F;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
