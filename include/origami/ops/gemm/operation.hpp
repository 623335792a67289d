// Dense GEMM as an operation of the latency core.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "origami/model/explain.hpp"
#include "origami/ops/gemm/bound.hpp"
#include "origami/ops/gemm/order.hpp"
#include "origami/ops/gemm/stream_k.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// Sets the fields of `estimate` that describe a GEMM kernel's instruction, in the caller's orientation.
template <class Number>
constexpr void describe_gemm_kernel(estimate_t& estimate, const gemm_context_t& context,
                                    const gemm_kernel_t<Number>& kernel) {
  const bool swaps = context.kernel_class.is_row_major;
  estimate.instruction = {to_size(swaps ? kernel.instruction_n : kernel.instruction_m),
                          to_size(swaps ? kernel.instruction_m : kernel.instruction_n), to_size(kernel.instruction_k)};
  estimate.instruction_dtype = context.path.type;
  const resources_t<Number>& resources = kernel.cost.resources;
  estimate.waves_m = to_size(swaps ? resources.waves_n : resources.waves_m);
  estimate.waves_n = to_size(swaps ? resources.waves_m : resources.waves_n);
  if (estimate.rejection == rejection_t::tile_k) estimate.tile_k_limit = to_size(context.min_tile_k);
  if (estimate.rejection == rejection_t::scale_block) estimate.tile_k_limit = context.rescale_block;
}

template <class Number>
struct gemm_evaluator_t {
  gemm_context_t context;
  gemm_rates_t<Number> rates;

  template <class Source>
  ORIGAMI_INLINE gemm_evaluator_t(const problem_t& problem, const hardware_t& gpu, kernel_class_t kernel_class,
                                  const basic_constants_t<Source>& constants)
      : context(make_gemm_context(problem, gpu, kernel_class)), rates(context, gpu, constants) {}

  [[nodiscard]] ORIGAMI_INLINE gemm_kernel_t<Number> prepare(gemm_parameters_t<Number>& parameters,
                                                             std::size_t variant) const {
    return prepare_gemm_kernel(context, rates, parameters, get_alignment(variant));
  }

  [[nodiscard]] constexpr std::size_t get_variant_count() const {
    return context.traits.specializes_alignment ? alignment_variant_count : 1;
  }

  [[nodiscard]] ORIGAMI_INLINE gemm_shape_t<Number> make_shape(const problem_t& problem) const {
    return make_gemm_shape(context, rates, problem);
  }

  template <class Visit>
  ORIGAMI_INLINE void visit_launches(const gemm_kernel_t<Number>& kernel, const gemm_shape_t<Number>& shape,
                                     Visit visit) const {
    const tiling_t<Number> tiling = compute_tiling(kernel, shape);
    visit(kernel.cost,
          compute_gemm_work(rates, kernel, shape, tiling, choose_schedule(context, rates, kernel, shape, tiling)));
  }

  [[nodiscard]] ORIGAMI_INLINE Number compute_lower_bound_ns(const gemm_kernel_t<Number>& kernel,
                                                             const gemm_shape_t<Number>& shape) const {
    return compute_gemm_lower_bound_ns(rates, kernel, shape);
  }

  [[nodiscard]] ORIGAMI_INLINE Number compute_tile_bound_ns(const row_reader_t<Number, config_t>& read,
                                                            const gemm_shape_t<Number>& shape) const {
    tile_t<Number> tile = read_tile(read);
    if (context.kernel_class.is_row_major) std::swap(tile.m, tile.n);
    return detail::compute_tile_bound_ns(context, rates, tile, shape);
  }

  ORIGAMI_INLINE static void clear_unbounded(gemm_kernel_t<Number>& kernel) {
    kernel.tile_group = kernel.a_bypasses_caches = kernel.b_bypasses_caches = 0.F;
  }

  [[nodiscard]] ORIGAMI_INLINE Number search_total_ns(const gemm_kernel_t<Number>& kernel,
                                                      const gemm_shape_t<Number>& shape,
                                                      const Number& cutoff_ns) const {
    const tiling_t<Number> tiling = compute_tiling(kernel, shape);
    if (any_positive(kernel.workspace_tiles)) {
      return find_fastest_launch(context, rates, kernel, shape, tiling, cutoff_ns).total_ns;
    }
    const auto work = compute_gemm_work(rates, kernel, shape, tiling, get_fixed_schedule(kernel, tiling));
    return predict_latency(rates, kernel.cost, work).total_ns;
  }

  constexpr void describe(estimate_t& estimate, const gemm_kernel_t<Number>& kernel,
                          const gemm_shape_t<Number>& shape) const {
    describe_launch(estimate, kernel, shape, compute_tiling(kernel, shape));
  }

  constexpr void describe_launch(estimate_t& estimate, const gemm_kernel_t<Number>& kernel,
                                 const gemm_shape_t<Number>& shape, const tiling_t<Number>& tiling) const {
    const schedule_t<Number> schedule = choose_schedule(context, rates, kernel, shape, tiling);
    const traffic_t<Number> traffic = compute_traffic(rates, kernel, shape, tiling, schedule);
    const bool swaps = context.kernel_class.is_row_major;
    const Number a_hit = 1.F - traffic.a_missed_bytes / (shape.a_bytes * shape.batch * tiling.tiles_n);
    const Number b_hit = 1.F - traffic.b_missed_bytes / (shape.b_bytes * shape.batch * tiling.tiles_m);
    describe_gemm_kernel(estimate, context, kernel);
    estimate.tiles = to_double(tiling.tiles);
    estimate.split = to_double(schedule.split);
    const launch_work_t<Number> workgroups =
        distribute_workgroups(rates, kernel.cost.resources.occupancy, schedule.grid, Number(1.F));
    estimate.workgroups_per_cu = to_double(workgroups.cu_tiles);
    estimate.rounds = to_double(workgroups.serial_tiles);
    estimate.steps = to_double(ceil(tiling.steps / schedule.split));
    if (any_positive(schedule.reduces_in_kernel)) estimate.reduction = reduction_t::tree;
    if (any_positive(schedule.reduces_afterwards)) estimate.reduction = reduction_t::parallel;
    estimate.l2_hit_a = to_double(max(swaps ? b_hit : a_hit, 0.F));
    estimate.l2_hit_b = to_double(max(swaps ? a_hit : b_hit, 0.F));
    estimate.l2_read_bytes = to_double(traffic.a_requested_bytes + traffic.b_requested_bytes);
    estimate.l2_missed_bytes = to_double(get_missed_bytes(traffic));
    estimate.dram_read_bytes = to_double(traffic.a_dram_bytes + traffic.b_dram_bytes);
  }
};

/// The members that every operation on config_t shares.
struct gemm_config_operation_t {
  using config_type = config_t;

  static constexpr kernel_class_t classify(const config_t& config) { return classify_config(config); }
  static constexpr std::pair<family_t, target_t> get_class_key(const config_t& config) {
    return {config.family, config.target};
  }
  static constexpr dim3_t get_tile(const config_t& config) { return config.mt; }
  static constexpr int compare(const config_t& lhs, const config_t& rhs) { return compare_gemm_configs(lhs, rhs); }

  template <class Number>
  ORIGAMI_INLINE static gemm_parameters_t<Number> read_parameters(const row_reader_t<Number, config_t>& read) {
    return read_gemm_parameters(read);
  }

  static constexpr config_t get_compiled_kernel(config_t config) {
    config.split_k = config.split_k > 1 ? 2 : 0;
    config.index = 0;
    return config;
  }
};

}  // namespace detail

struct gemm_operation_t : detail::gemm_config_operation_t {
  using problem_type = problem_t;
  using size_type = dim3_t;
  template <class Number>
  using evaluator_t = detail::gemm_evaluator_t<Number>;

  static constexpr std::string_view name = "gemm";

  static constexpr problem_t resize(problem_t problem, const dim3_t& size, std::size_t batch = 1) {
    problem.size = size;
    problem.batch = batch;
    return problem;
  }

  /// The token count is usually the smaller of m and n.
  static constexpr std::size_t hash_weights(const problem_t& problem) {
    return math::hash_combine(problem.size.m > problem.size.n ? problem.size.m : problem.size.n, problem.size.k);
  }

  static constexpr double count_flops(const problem_t& problem) {
    return 2 * static_cast<double>(problem.size.m) * static_cast<double>(problem.size.n) *
           static_cast<double>(problem.size.k) * static_cast<double>(problem.batch);
  }

  struct published_run_t {
    problem_t problem;
    config_t config;
    double time_us = 0;  ///< 0 if the product has no such figure.
  };

  /// On AMD GPUs, hardware_t::sustained_tflops is what Tensile reaches on a large 16-bit GEMM. Its tile is taken to be
  /// the largest square whose accumulators fill half of a CU's registers, one cache line deep.
  static constexpr published_run_t get_published_run(const hardware_t& gpu) {
    if (gpu.isa.vendor != vendor_t::amd || !(gpu.sustained_tflops > 0)) return {};
    constexpr std::size_t extent = 8192;
    constexpr double typical_shape_share = 0.92;  // A published figure is that of the best shape found.
    const problem_t problem{
        .size = {extent, extent, extent}, .a_transpose = transpose_t::T, .a_dtype = data_type_t::BFloat16};
    std::size_t tile = 1;
    while (4 * tile * tile * sizeof(float) <= gpu.rf_capacity / 2) tile *= 2;
    const auto tile_k = static_cast<std::size_t>(gpu.isa.cache_line_bytes) / 2;
    return {problem,
            {.mt = {tile, tile, tile_k}, .stages = 2},
            count_flops(problem) / (typical_shape_share * gpu.sustained_tflops) / 1e6};
  }

  static constexpr config_t make_generic(config_t config) {
    config.family = family_t::generic;
    config.waves = config.waves_m = config.waves_n = config.stages = config.lds_bytes = 0;
    return config;
  }

  static constexpr bool has_same_kernels(const problem_t& lhs, const problem_t& rhs) {
    return lhs.num_cus == rhs.num_cus && lhs.a_transpose == rhs.a_transpose && lhs.b_transpose == rhs.b_transpose &&
           lhs.a_dtype == rhs.a_dtype && lhs.b_dtype == rhs.b_dtype && lhs.c_dtype == rhs.c_dtype &&
           lhs.d_dtype == rhs.d_dtype && lhs.mi_dtype == rhs.mi_dtype && lhs.a_mx_block_size == rhs.a_mx_block_size &&
           lhs.b_mx_block_size == rhs.b_mx_block_size;
  }
};

}  // namespace origami::inline ORIGAMI_ABI
