// The time of one kernel on one problem.
#pragma once

#include <cstddef>

#include "origami/hardware.hpp"
#include "origami/io/log/evaluation.hpp"
#include "origami/types.hpp"

namespace origami::inline ORIGAMI_ABI {

constexpr double to_microseconds(const hardware_t& gpu, double cycles) { return cycles / gpu.compute_clock_ghz / 1000; }

/// The latency that selection would give `config`, with its terms, or why the kernel cannot run.
template <class Problem = problem_t>
constexpr auto explain(const Problem& problem, const hardware_t& gpu, const problem_config_t<Problem>& config,
                       profile_t profile = {}) {
  detail::log_evaluations<typename Problem::operation>(problem, gpu, {&config, 1}, profile);
  return detail::compute_estimate<typename Problem::operation>(problem, gpu, config, profile);
}

/// Whether one tile of A and one of B fit in LDS, with no padding and no further buffer. An unset type takes no room.
constexpr bool check_lds_capacity(const hardware_t& gpu, dim3_t tile, data_type_t a_dtype, data_type_t b_dtype) {
  const auto bytes = [&](std::size_t rows, data_type_t type) {
    const double element_bytes = datatype_to_bits(type) > 0 ? data_type_to_bytes(type) : 0;
    return static_cast<double>(rows) * static_cast<double>(tile.k) * element_bytes;
  };
  return bytes(tile.m, a_dtype) + bytes(tile.n, b_dtype) <= static_cast<double>(gpu.lds_capacity);
}

/// Cycles for the whole batch, whether or not the tile fits LDS; DBL_MAX if the kernel cannot run for another reason.
template <class Problem = problem_t>
constexpr double compute_total_latency(const Problem& problem, const hardware_t& gpu,
                                       const problem_config_t<Problem>& config, profile_t profile = {}) {
  using Operation = typename Problem::operation;
  detail::log_evaluations<Operation>(problem, gpu, {&config, 1}, profile);
  return detail::to_cycles(gpu, detail::predict_config_ns<Operation>(problem, gpu, config, profile, rejection_t::lds));
}

/// On at most `max_cus` CUs; 0 leaves the problem's own budget.
template <class Lazy = void>
constexpr double compute_total_latency(problem_t problem, const hardware_t& gpu, const config_t& config,
                                       std::size_t max_cus) {
  if (max_cus > 0) problem.num_cus = max_cus;
  return compute_total_latency<detail::deferred_t<problem_t, Lazy>>(problem, gpu, config);
}

/// 2 x m x n x k x batch operations a second, in units of 10^9; 0 for a latency that is not positive.
constexpr double compute_perf_gflops(const hardware_t& gpu, const problem_t& problem, double latency) {
  if (!(latency > 0)) return 0;
  return gemm_operation_t::count_flops(problem) / latency * gpu.compute_clock_ghz;
}

}  // namespace origami::inline ORIGAMI_ABI
