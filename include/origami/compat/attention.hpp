// AMD's model_t::attention: an operation that reads problem_t and config_t as attention.
#pragma once

#include <cstddef>
#include <cstdint>

#include "origami/ops/attention/operation.hpp"
#include "origami/ops/gemm/operation.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

struct amd_attention_operation_t;

struct amd_attention_problem_t {
  using operation = amd_attention_operation_t;

  attention_problem_t attention;
  std::size_t num_cus = 0;
};

/// `size` is {q_length, kv_length, head_dim}. problem_t has no mask and no KV head count: each query head has its own.
constexpr amd_attention_problem_t to_attention_problem(const problem_t& given) {
  const problem_t problem = resolve_defaults(given);
  return {.attention = {.batch = problem.batch,
                        .q_heads = problem.q_heads,
                        .kv_heads = problem.q_heads,
                        .q_length = problem.size.m,
                        .kv_length = problem.size.n,
                        .head_dim = problem.size.k,
                        .type = problem.a_dtype,
                        .kv_type = problem.b_dtype},
          .num_cus = problem.num_cus};
}

/// `mt` is {block_m, block_n, any}, and `occupancy` is waves_per_eu. A tile always spans the head dimension.
constexpr attention_config_t to_attention_config(const config_t& config) {
  check_tile(config.mt);
  return {.block_m = static_cast<int>(config.mt.m),
          .block_n = static_cast<int>(config.mt.n),
          .waves = config.waves,
          .stages = config.stages,
          .kv_splits = config.split_k > 1 ? config.split_k : 1,
          .family = config.family,
          .waves_per_eu = config.waves_per_eu > 0 ? config.waves_per_eu : config.occupancy,
          .registers = config.registers,
          .lds_bytes = config.lds_bytes,
          .index = config.index};
}

/// AMD's callers give only a tile. It is rejected for LDS only if a single stage does not fit, and may have any shape.
template <class Number>
struct amd_attention_evaluator_t : attention_evaluator_t<Number> {
  using base_t = attention_evaluator_t<Number>;

  template <class Source>
  ORIGAMI_INLINE amd_attention_evaluator_t(const amd_attention_problem_t& problem, const hardware_t& gpu,
                                           kernel_class_t kernel_class, const basic_constants_t<Source>& constants)
      : base_t(problem.attention, gpu, kernel_class, constants, problem.num_cus) {
    this->context.checks_tile_shape = false;
  }

  [[nodiscard]] ORIGAMI_INLINE attention_kernel_t<Number> prepare(attention_parameters_t<Number> parameters) const {
    const Number lds_bytes =
        compute_attention_lds(this->context, parameters, compute_attention_layout(this->context, parameters));
    parameters.stages =
        select_if_less(this->rates.lds_capacity, lds_bytes, max(parameters.stages, 1.F), parameters.stages);
    return base_t::prepare(parameters);
  }

  [[nodiscard]] ORIGAMI_INLINE attention_shape_t<Number> make_shape(const amd_attention_problem_t& problem) const {
    return base_t::make_shape(problem.attention);
  }
};

struct amd_attention_operation_t {
  using problem_type = amd_attention_problem_t;
  using config_type = config_t;
  using estimate_type = attention_estimate_t;
  template <class Number>
  using evaluator_t = amd_attention_evaluator_t<Number>;

  static constexpr auto name = attention_operation_t::name;

  static constexpr kernel_class_t classify(const config_t& config) {
    return attention_operation_t::classify({.family = config.family});
  }
  static constexpr dim3_t get_tile(const config_t& config) { return config.mt; }
  static constexpr int compare(const config_t& lhs, const config_t& rhs) { return gemm_operation_t::compare(lhs, rhs); }
  ORIGAMI_INLINE static attention_parameters_t<float> read_parameters(const config_t& config) {
    return read_attention_parameters(to_attention_config(config));
  }
};

/// Calls `function` with `problem` as the operation that `model` names. Both operations take a list of config_t.
template <class Function>
constexpr auto with_model(const problem_t& problem, model_t model, Function function) {
  if (model == model_t::gemm) return function(problem);
  if (model != model_t::attention) {
    throw_error("model is ", static_cast<std::uint32_t>(model), ", not model_t::gemm or model_t::attention");
  }
  return function(to_attention_problem(problem));
}

}  // namespace origami::inline ORIGAMI_ABI::detail
