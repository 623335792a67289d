// A mixture-of-experts layer as an operation of the latency core.
#pragma once

#include <cstddef>
#include <string_view>

#include "origami/ops/gemm/operation.hpp"
#include "origami/ops/gemm/space.hpp"
#include "origami/ops/grouped_gemm/dense.hpp"
#include "origami/ops/grouped_gemm/estimate.hpp"
#include "origami/ops/grouped_gemm/moe_bound.hpp"
#include "origami/ops/grouped_gemm/moe_cost.hpp"
#include "origami/ops/grouped_gemm/routing.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

template <class Number>
struct moe_shape_t {
  routing_t routing;
  std::size_t stage_count = 0;
  moe_stage_shape_t<Number> stages[2] = {};
  std::size_t variant = 0;
};

/// A shorter tile is padded to this many rows, and costs as much.
inline constexpr float min_instruction_rows = 16;

template <class Number>
struct moe_evaluator_t : gemm_evaluator_t<Number> {
  using dense_evaluator_t = gemm_evaluator_t<Number>;
  using dense_evaluator_t::context;
  using dense_evaluator_t::rates;

  template <class Source>
  ORIGAMI_INLINE moe_evaluator_t(const moe_problem_t& problem, const hardware_t& gpu, kernel_class_t kernel_class,
                                 const basic_constants_t<Source>& constants)
      : dense_evaluator_t(to_dense_problem(problem), gpu, kernel_class, constants) {
    rates.dram_ns = rates.dram_ns * (1.F + rates.constants.gather_dram_cost);
  }

  [[nodiscard]] ORIGAMI_INLINE gemm_kernel_t<Number> prepare(gemm_parameters_t<Number>& parameters,
                                                             std::size_t variant) const {
    // An unset family is that of the class, an unset group_m is 1, and an unset instruction is the one that tuned
    // kernels use: 16 rows, which suits a short tile. These kernels do not run as Stream-K.
    parameters.family = to_number<Number>(context.kernel_class.family);
    parameters.wgm = max(parameters.wgm, 1.F);
    parameters.instruction_n =
        select_if_less(0.F, parameters.instruction_n, parameters.instruction_n, min_instruction_rows);
    parameters.workspace_bytes = 0.F;
    const Number block_m = parameters.tile_m;
    // Padding by a power of two keeps an illegal block_m illegal.
    parameters.tile_m = block_m * floor_to_power_of_two(max(min_instruction_rows / block_m, 1.F));
    gemm_kernel_t<Number> kernel = dense_evaluator_t::prepare(parameters, variant);
    add_moe_cost(kernel, context, rates);
    kernel.tile_n = block_m;
    return kernel;
  }

  [[nodiscard]] ORIGAMI_INLINE moe_shape_t<Number> make_shape(const moe_problem_t& problem) const {
    check_problem(problem);
    moe_shape_t<Number> shape{compute_routing(problem)};
    if (problem.stage != moe_stage_t::down) add_stage(shape, problem, moe_stage_t::up);
    if (problem.stage != moe_stage_t::up) add_stage(shape, problem, moe_stage_t::down);
    return shape;
  }

  template <class Visit>
  ORIGAMI_INLINE void visit_launches(const gemm_kernel_t<Number>& kernel, const moe_shape_t<Number>& shape,
                                     Visit visit) const {
    const moe_tiling_t<Number> tiling = compute_moe_tiling(kernel, shape.routing);
    for (std::size_t index = 0; index < shape.stage_count; ++index) {
      visit(kernel.cost, compute_moe_work(rates, kernel, shape.stages[index], tiling));
    }
  }

  [[nodiscard]] ORIGAMI_INLINE Number compute_lower_bound_ns(const gemm_kernel_t<Number>& kernel,
                                                             const moe_shape_t<Number>& shape) const {
    return compute_moe_lower_bound_ns<Number>(rates, kernel, {shape.stages, shape.stage_count},
                                              count_row_tiles(shape.routing, kernel.tile_n));
  }

  /// A is the activations and B the weights.
  constexpr void describe(moe_estimate_t& estimate, const gemm_kernel_t<Number>& kernel,
                          const moe_shape_t<Number>& shape) const {
    describe_gemm_kernel(estimate, context, kernel);
    estimate.split = to_double(kernel.split);
    estimate.tiles = estimate.grid / estimate.split;
    if (estimate.split > 1) estimate.reduction = reduction_t::parallel;
    if (shape.routing.rows == 0) return;

    const moe_tiling_t<Number> tiling = compute_moe_tiling(kernel, shape.routing);
    estimate.active_experts = to_double(tiling.active_experts);
    estimate.row_tiles = to_double(tiling.row_tiles);
    estimate.padding_waste = to_double(max(1.F - shape.routing.rows / (tiling.row_tiles * kernel.tile_n), 0.F));
    moe_traffic_t<Number> sum{0.F, 0.F, 0.F, 0.F, 0.F, 0.F};
    for (std::size_t index = 0; index < shape.stage_count; ++index) {
      const moe_stage_shape_t<Number>& stage = shape.stages[index];
      const auto traffic = compute_moe_traffic(rates, kernel, stage, tiling, ceil(stage.n / kernel.tile_m));
      sum.weight_requested_bytes = sum.weight_requested_bytes + traffic.weight_requested_bytes;
      sum.activation_requested_bytes = sum.activation_requested_bytes + traffic.activation_requested_bytes;
      sum.weight_missed_bytes = sum.weight_missed_bytes + traffic.weight_missed_bytes;
      sum.activation_missed_bytes = sum.activation_missed_bytes + traffic.activation_missed_bytes;
      estimate.dram_read_bytes +=
          to_double(traffic.expert_dram_reads * stage.expert_bytes + traffic.activation_dram_bytes);
    }
    estimate.l2_hit_a = to_double(max(1.F - sum.activation_missed_bytes / sum.activation_requested_bytes, 0.F));
    estimate.l2_hit_b = to_double(max(1.F - sum.weight_missed_bytes / sum.weight_requested_bytes, 0.F));
    estimate.l2_missed_bytes = to_double(sum.weight_missed_bytes + sum.activation_missed_bytes);
  }

 private:
  [[nodiscard]] ORIGAMI_INLINE moe_tiling_t<Number> compute_moe_tiling(const gemm_kernel_t<Number>& kernel,
                                                                       const routing_t& routing) const {
    const Number filled_tiles = routing.rows / kernel.tile_n;
    const Number row_tiles = count_row_tiles(routing, kernel.tile_n);
    return {
        .active_experts = routing.active_experts,
        .row_tiles = row_tiles,
        .repeated_tiles = max(row_tiles - routing.active_experts, 0.F),
        .powered_tiles = filled_tiles + rates.constants.padding_energy_share * (row_tiles - filled_tiles),
        .smoothing = routing.is_random ? rates.constants.routing_smoothing : Number(0.F),
    };
  }

  ORIGAMI_INLINE void add_stage(moe_shape_t<Number>& shape, const moe_problem_t& problem, moe_stage_t stage) const {
    const bool is_up = stage == moe_stage_t::up;
    const std::size_t up_columns = problem.gated ? 2 * problem.intermediate : problem.intermediate;
    const problem_t one_row{
        .size = {1, is_up ? up_columns : problem.hidden, is_up ? problem.hidden : problem.intermediate}};
    const gemm_shape_t<Number> dense = dense_evaluator_t::make_shape(one_row);
    const Number rows = shape.routing.rows;
    const Number activation_bytes = rows * dense.b_bytes;
    Number activation_dram_bytes = activation_bytes;
    Number output_bytes = rows * dense.d_bytes;
    if (is_up) {
      // Each of a token's experts reads its row, and between them 1 / top_k of the stage's traffic passes the caches.
      const Number token_bytes = min(rows, to_float(problem.tokens)) * dense.b_bytes;
      const Number reuse_distance_bytes =
          (dense.a_bytes * shape.routing.active_experts + activation_bytes + 1.F) / to_float(problem.top_k);
      activation_dram_bytes =
          token_bytes + (activation_bytes - token_bytes) *
                            compute_evicted_share(reuse_distance_bytes, max(rates.l2_bytes, rates.llc_bytes));
    } else {
      output_bytes = output_bytes * (1.F + rates.constants.scatter_cost);
    }
    const Number weight_cost_bytes = dense.a_bytes * (1.F + rates.constants.straddle_dram_cost * dense.a_straddle_cost);
    const Number weight_dram_ns = weight_cost_bytes * shape.routing.active_experts * rates.dram_ns;
    shape.variant |= dense.variant;
    shape.stages[shape.stage_count++] = {
        .n = dense.m,
        .k = shape.routing.rows > 0 ? dense.k : Number(1.F),
        .expert_bytes = dense.a_bytes,
        .row_bytes = dense.b_bytes,
        .activation_bytes = activation_bytes,
        .activation_dram_bytes = activation_dram_bytes,
        .output_bytes = output_bytes,
        .partial_bytes = rows * dense.m * rates.accumulator_bytes,
        .straddle_cost = dense.a_straddle_cost,
        .weight_cost_bytes = weight_cost_bytes,
        .weight_dram_ns = weight_dram_ns,
        .other_dram_ns = (activation_dram_bytes + output_bytes * rates.constants.dram_write_cost) * rates.dram_ns +
                         min(weight_dram_ns, rates.constants.dram_ramp_ns),
    };
  }
};

}  // namespace detail

struct moe_operation_t : detail::gemm_config_operation_t {
  using problem_type = moe_problem_t;
  using size_type = std::size_t;  ///< The token count.
  using space_type = kernel_space_t;
  using estimate_type = moe_estimate_t;
  template <class Number>
  using evaluator_t = detail::moe_evaluator_t<Number>;

  static constexpr std::string_view name = "moe";

  /// The output is row-major in every family.
  static constexpr kernel_class_t classify(const config_t& config) {
    return {get_family_traits(detail::get_moe_family(config)).profiled_as, true};
  }

  /// Group sizes belong to one batch, and a selector does not own them, so they are dropped.
  static constexpr moe_problem_t resize(moe_problem_t problem, std::size_t tokens) {
    problem.group_sizes = {};
    problem.tokens = tokens;
    return problem;
  }

  static constexpr std::size_t hash_weights(const moe_problem_t& problem) {
    return math::hash_combine(problem.experts, problem.hidden, problem.intermediate);
  }

  static constexpr double count_flops(const moe_problem_t& problem) {
    const int up_matrices = problem.stage == moe_stage_t::down ? 0 : problem.gated ? 2 : 1;
    const int matrices = up_matrices + (problem.stage == moe_stage_t::up ? 0 : 1);
    return 2. * matrices * static_cast<double>(detail::compute_routing(problem).rows) *
           static_cast<double>(problem.hidden * problem.intermediate);
  }

  static constexpr bool has_same_kernels(const moe_problem_t& lhs, const moe_problem_t& rhs) {
    return detail::has_same_types(lhs, rhs);
  }
};

}  // namespace origami::inline ORIGAMI_ABI
