// Grouped GEMM as an operation of the latency core.
#pragma once

#include <span>
#include <string_view>

#include "origami/ops/gemm/operation.hpp"
#include "origami/ops/gemm/space.hpp"
#include "origami/ops/grouped_gemm/dense.hpp"
#include "origami/ops/grouped_gemm/estimate.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// A grouped GEMM is evaluated as the batched GEMM that has the same totals of tiles, steps and bytes.
template <class Number>
struct grouped_shape_t {
  std::span<const dim3_t> sizes;
  gemm_shape_t<Number> mean;  ///< `batch` counts the groups that have any output.
  std::size_t variant = 0;
};

template <class Number>
struct grouped_tiling_t {
  tiling_t<Number> mean;  ///< tiles_m and tiles_n are weighted by the bytes that they multiply; steps by tiles.
  Number max_steps;
};

constexpr bool has_output(const dim3_t& size) { return size.m != 0 && size.n != 0; }

/// The size in the model's orientation. As in a dense GEMM, k = 0 counts as 1.
constexpr dim3_t orient_size(const dim3_t& size, bool is_row_major) {
  return {is_row_major ? size.n : size.m, is_row_major ? size.m : size.n, size.k != 0 ? size.k : 1};
}

template <class Number>
struct grouped_evaluator_t : gemm_evaluator_t<Number> {
  using dense_evaluator_t = gemm_evaluator_t<Number>;

  template <class Source>
  ORIGAMI_INLINE grouped_evaluator_t(const grouped_problem_t& problem, const hardware_t& gpu,
                                     kernel_class_t kernel_class, const basic_constants_t<Source>& constants)
      : dense_evaluator_t(to_dense_problem(problem), gpu, kernel_class, constants) {}

  [[nodiscard]] ORIGAMI_INLINE grouped_shape_t<Number> make_shape(const grouped_problem_t& problem) const {
    check_problem(problem);
    // One kernel serves all groups, so it is compiled for the alignment that they have in common. A bitwise or of the
    // dimensions has that alignment.
    problem_t dense = to_dense_problem(problem);
    std::size_t group_count = 0;
    Number m = 0.F, n = 0.F, k = 0.F, a_elements = 0.F, b_elements = 0.F, d_elements = 0.F;
    for (const dim3_t& given : problem.sizes) {
      if (!has_output(given)) continue;
      const dim3_t size = orient_size(given, this->context.kernel_class.is_row_major);
      dense.size = {dense.size.m | given.m, dense.size.n | given.n, dense.size.k | given.k};
      ++group_count;
      m = m + to_float(size.m);
      n = n + to_float(size.n);
      k = k + to_float(size.k);
      a_elements = a_elements + to_float(size.mk());
      b_elements = b_elements + to_float(size.nk());
      d_elements = d_elements + to_float(size.mn());
    }
    gemm_shape_t<Number> mean = dense_evaluator_t::make_shape(dense);
    if (group_count == 0) return {{}, mean, mean.variant};
    mean.batch = to_float(group_count);
    mean.m = m / mean.batch;
    mean.n = n / mean.batch;
    mean.k = k / mean.batch;
    mean.a_bytes = a_elements / mean.batch * this->rates.a.memory_bytes;
    mean.b_bytes = b_elements / mean.batch * this->rates.b.memory_bytes;
    mean.d_bytes = d_elements * this->rates.d_bytes;
    return {problem.sizes, mean, mean.variant};
  }

  template <class Visit>
  ORIGAMI_INLINE void visit_launches(const gemm_kernel_t<Number>& kernel, const grouped_shape_t<Number>& shape,
                                     Visit visit) const {
    const auto& [tiling, max_steps] = compute_grouped_tiling(kernel, shape);
    const schedule_t<Number> schedule = choose_schedule(this->context, this->rates, kernel, shape.mean, tiling);
    launch_work_t<Number> work = compute_gemm_work(this->rates, kernel, shape.mean, tiling, schedule);
    // Where k varies, the CU that runs a longest tile has that tile's excess over the mean too. Stream-K evens it out.
    const Number excess_steps = (1.F - schedule.reduces_in_kernel) * (max_steps - tiling.steps) / schedule.split;
    work.cu_iterations = work.cu_iterations + excess_steps;
    work.serial_iterations = work.serial_iterations + excess_steps;
    visit(kernel.cost, work);
  }

  /// Hides the dense bound, which does not apply to this shape.
  void compute_lower_bound_ns() const = delete;

  constexpr void describe(grouped_estimate_t& estimate, const gemm_kernel_t<Number>& kernel,
                          const grouped_shape_t<Number>& shape) const {
    const tiling_t<Number> tiling = compute_grouped_tiling(kernel, shape).mean;
    this->describe_launch(estimate, kernel, shape.mean, tiling);
    if (shape.sizes.empty()) return;
    Number products = 0.F;
    for (const dim3_t& size : shape.sizes) products = products + Number(to_float(size.mn())) * to_float(size.k);
    const Number tile_products = tiling.tiles * tiling.steps * kernel.tile_m * kernel.tile_n * kernel.tile_k;
    estimate.active_groups = to_double(shape.mean.batch);
    estimate.padding_waste = to_double(max(1.F - products / tile_products, 0.F));
  }

 private:
  [[nodiscard]] ORIGAMI_INLINE grouped_tiling_t<Number> compute_grouped_tiling(
      const gemm_kernel_t<Number>& kernel, const grouped_shape_t<Number>& shape) const {
    if (shape.sizes.empty()) return {compute_tiling(kernel, shape.mean), 1.F};
    Number tiles = 0.F, total_steps = 0.F, max_steps = 0.F;
    Number a_elements = 0.F, b_elements = 0.F, a_reads = 0.F, b_reads = 0.F;
    for (const dim3_t& given : shape.sizes) {
      if (!has_output(given)) continue;
      const dim3_t size = orient_size(given, this->context.kernel_class.is_row_major);
      const Number tiles_m = ceil(to_float(size.m) / kernel.tile_m);
      const Number tiles_n = ceil(to_float(size.n) / kernel.tile_n);
      const Number steps = ceil(to_float(size.k) / kernel.tile_k);
      tiles = tiles + tiles_m * tiles_n;
      total_steps = total_steps + tiles_m * tiles_n * steps;
      max_steps = max(max_steps, steps);
      a_elements = a_elements + to_float(size.mk());
      b_elements = b_elements + to_float(size.nk());
      a_reads = a_reads + tiles_n * to_float(size.mk());
      b_reads = b_reads + tiles_m * to_float(size.nk());
    }
    return {
        {round_mean(b_reads / b_elements), round_mean(a_reads / a_elements), tiles, round_mean(total_steps / tiles)},
        max_steps};
  }

  /// A mean of equal counts may be off by a rounding error, which a later ceil would turn into a whole count.
  [[nodiscard]] ORIGAMI_INLINE static Number round_mean(const Number& mean) {
    return floor(mean * 64.F + 0.5F) * (1.F / 64);
  }
};

}  // namespace detail

struct grouped_gemm_operation_t : detail::gemm_config_operation_t {
  using problem_type = grouped_problem_t;
  using size_type = std::span<const dim3_t>;
  using space_type = kernel_space_t;
  using estimate_type = grouped_estimate_t;
  template <class Number>
  using evaluator_t = detail::grouped_evaluator_t<Number>;

  static constexpr std::string_view name = "grouped_gemm";

  static constexpr grouped_problem_t resize(grouped_problem_t problem, size_type sizes) {
    problem.sizes = sizes;
    return problem;
  }

  static constexpr double count_flops(const grouped_problem_t& problem) {
    double flops = 0;
    for (const dim3_t& size : problem.sizes) flops += gemm_operation_t::count_flops({.size = size});
    return flops;
  }

  static constexpr bool has_same_kernels(const grouped_problem_t& lhs, const grouped_problem_t& rhs) {
    return detail::has_same_types(lhs, rhs) && lhs.trans_a == rhs.trans_a && lhs.trans_b == rhs.trans_b;
  }
};

}  // namespace origami::inline ORIGAMI_ABI
