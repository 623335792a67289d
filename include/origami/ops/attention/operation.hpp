// Forward attention as an operation of the latency core.
#pragma once

#include <compare>
#include <cstddef>
#include <string_view>
#include <tuple>

#include "origami/model/explain.hpp"
#include "origami/ops/attention/work.hpp"

namespace origami::inline ORIGAMI_ABI {

/// `tiles` counts tiles of the output, `split` is kv_splits, and operand B of `l2_hit_b` is K and V.
/// `steps` is of the longest workgroup, and `matrix_cycles` includes the softmax that the products wait for.
struct attention_estimate_t : estimate_t {
  double evaluated_tiles = 0;  ///< Tiles of scores that the mask leaves, in the whole launch.
  double vector_cycles = 0;    ///< The loop time if the vector ALU, which runs the softmax, were the only bottleneck.
};

namespace detail {

template <class Number>
struct attention_evaluator_t {
  attention_context_t context;
  device_rates_t<Number> rates;

  template <class Source>
  ORIGAMI_INLINE attention_evaluator_t(const attention_problem_t& problem, const hardware_t& gpu,
                                       kernel_class_t kernel_class, const basic_constants_t<Source>& constants,
                                       std::size_t max_cus = 0)
      : context(make_attention_context(problem, gpu, kernel_class)), rates(gpu, constants, max_cus) {}

  [[nodiscard]] ORIGAMI_INLINE attention_kernel_t<Number> prepare(
      const attention_parameters_t<Number>& parameters) const {
    return prepare_attention_kernel(context, rates, parameters);
  }

  [[nodiscard]] ORIGAMI_INLINE attention_shape_t<Number> make_shape(const attention_problem_t& problem) const {
    return make_attention_shape<Number>(context, problem);
  }

  template <class Visit>
  ORIGAMI_INLINE void visit_launches(const attention_kernel_t<Number>& kernel, const attention_shape_t<Number>& shape,
                                     Visit visit) const {
    visit(kernel.cost, compute_attention_work(rates, kernel, shape));
  }

  /// The launch, the reduction, and the longest of: the visible pairs on all CUs, one workgroup, and K and V from DRAM.
  [[nodiscard]] ORIGAMI_INLINE Number compute_lower_bound_ns(const attention_kernel_t<Number>& kernel,
                                                             const attention_shape_t<Number>& shape) const {
    const Number pairs = max(shape.visible_pairs, shape.kv_heads * shape.window * kernel.head_groups * kernel.block_m);
    const Number loop_ns = max(pairs * kernel.pair_ns, shape.window * kernel.key_ns);
    const Number fixed_ns =
        rates.constants.launch_ns + rates.constants.setup_ns + compute_split_reduction_ns(rates, kernel, shape);
    return fixed_ns + max(loop_ns + kernel.cost.prologue_epilogue_ns, shape.kv_bytes * rates.dram_ns);
  }

  constexpr void describe(attention_estimate_t& estimate, const attention_kernel_t<Number>& kernel,
                          const attention_shape_t<Number>& shape) const {
    const attention_tiling_t<Number> tiling = compute_attention_tiling(kernel, shape);
    const attention_traffic_t<Number> traffic = compute_attention_traffic(rates, kernel, shape, tiling);
    const bool is_large = to_size(kernel.wave_rows) == context.large_instruction.shape.n;
    const dim3_t instruction = any_positive(kernel.is_asynchronous) ? context.async_instruction.shape
                               : is_large                           ? context.large_instruction.shape
                                                                    : context.small_instruction.shape;
    estimate.instruction = {instruction.n, instruction.m, instruction.k};
    estimate.instruction_dtype = context.instruction_type;
    estimate.tile_k_limit = to_size(context.min_block_n);
    estimate.split = to_double(kernel.kv_splits);
    estimate.steps = to_double(ceil(tiling.max_iterations / kernel.kv_splits));
    estimate.tiles = estimate.grid / estimate.split;
    if (estimate.split > 1) estimate.reduction = reduction_t::parallel;
    estimate.l2_hit_b = to_double(max(1.F - traffic.missed_bytes / traffic.requested_bytes, 0.F));
    estimate.l2_missed_bytes = to_double(traffic.missed_bytes + shape.q_bytes);
    estimate.dram_read_bytes = to_double(traffic.dram_bytes + shape.q_bytes);
    estimate.evaluated_tiles = to_double(tiling.total_iterations);
    estimate.vector_cycles = estimate.load_cycles * to_double(kernel.vector_ns / kernel.cost.load_ns);
  }
};

}  // namespace detail

struct attention_space_t;

struct attention_operation_t {
  using problem_type = attention_problem_t;
  using config_type = attention_config_t;
  using size_type = attention_size_t;
  using space_type = attention_space_t;
  using estimate_type = attention_estimate_t;
  template <class Number>
  using evaluator_t = detail::attention_evaluator_t<Number>;

  static constexpr std::string_view name = "attention";

  static constexpr kernel_class_t classify(const attention_config_t& config) {
    return {.family = config.family < family_t::count ? get_family_traits(config.family).profiled_as : family_t::triton,
            .is_row_major = true};
  }

  /// block_n is both the n dimension of the first product and the k dimension of the second.
  static constexpr dim3_t get_tile(const attention_config_t& config) {
    const auto block_n = static_cast<std::size_t>(config.block_n);
    return {static_cast<std::size_t>(config.block_m), block_n, block_n};
  }

  /// Fewer splits first, then the larger tile and the larger packing.
  static constexpr int compare(const attention_config_t& lhs, const attention_config_t& rhs) {
    const auto make_key = [](const attention_config_t& config) {
      return std::tuple(config.kv_splits, -config.block_m, -config.block_n, -config.packed_heads, config.waves,
                        config.stages, config.waves_per_eu, config.registers, config.lds_bytes, config.family,
                        config.index);
    };
    const std::strong_ordering order = make_key(lhs) <=> make_key(rhs);
    return std::is_lt(order) ? -1 : static_cast<int>(std::is_gt(order));
  }

  ORIGAMI_INLINE static detail::attention_parameters_t<float> read_parameters(const attention_config_t& config) {
    return detail::read_attention_parameters(config);
  }

  static constexpr attention_config_t get_compiled_kernel(attention_config_t config) {
    config.kv_splits = 1;
    config.index = 0;
    return config;
  }

  static constexpr attention_problem_t resize(attention_problem_t problem, const attention_size_t& size,
                                              std::size_t batch = 1) {
    problem.q_length = size.q_length;
    problem.kv_length = size.kv_length;
    problem.batch = batch;
    return problem;
  }

  /// Of the products of queries and the keys that they see.
  static constexpr double count_flops(const attention_problem_t& given) {
    const attention_problem_t problem = resolve_defaults(given);
    return 2 * static_cast<double>(detail::count_visible_pairs(problem)) *
           static_cast<double>(problem.batch * problem.q_heads * (problem.head_dim + problem.v_head_dim));
  }

  static constexpr bool has_same_kernels(const attention_problem_t& lhs, const attention_problem_t& rhs) {
    return lhs.q_heads == rhs.q_heads && lhs.kv_heads == rhs.kv_heads && lhs.head_dim == rhs.head_dim &&
           lhs.v_head_dim == rhs.v_head_dim && lhs.type == rhs.type && lhs.kv_type == rhs.kv_type;
  }
};

}  // namespace origami::inline ORIGAMI_ABI
