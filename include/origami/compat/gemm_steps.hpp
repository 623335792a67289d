// AMD's step functions, as views of this library's GEMM model. Times are cycles.
#pragma once

#include <cstddef>

#include "origami/math.hpp"
#include "origami/numeric/bits.hpp"
#include "origami/ops/gemm/operation.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// `length` over its value rounded up to a multiple of `unit`; 1 if either is 0.
constexpr double compute_utilization(std::size_t length, std::size_t unit) {
  const double padded_length = static_cast<double>(math::safe_ceil_div(length, unit)) * static_cast<double>(unit);
  return padded_length > 0 ? static_cast<double>(length) / padded_length : 1;
}

constexpr double compute_hit_rate(double requested_bytes, double missed_bytes) {
  return missed_bytes < requested_bytes ? 1 - missed_bytes / requested_bytes : 0;
}

/// A template, as its callers are, so that only their use instantiates the model.
template <class Lazy>
constexpr estimate_t estimate_gemm(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                   profile_t profile) {
  return compute_estimate<deferred_t<gemm_operation_t, Lazy>>(problem, gpu, config, profile);
}

}  // namespace detail

/// The share of the tiles' outputs that lie inside the problem. With `vector_elements`, also the share of the stores
/// along m that is not padding.
constexpr double calculate_output_utilization(const problem_t& problem, const config_t& config,
                                              std::size_t vector_elements = 1) {
  detail::check_tile(config.mt);
  return detail::compute_utilization(problem.size.m, config.mt.m) *
         detail::compute_utilization(problem.size.n, config.mt.n) *
         detail::compute_utilization(problem.size.m, vector_elements);
}

/// The share of the tiles' products that lie inside the problem.
constexpr double calculate_work_utilization(const problem_t& problem, const config_t& config) {
  return calculate_output_utilization(problem, config) * detail::compute_utilization(problem.size.k, config.mt.k);
}

/// `elements` rounded up to whole 128-byte lines.
// NOLINTNEXTLINE(readability-identifier-naming): AMD's name.
constexpr std::size_t round_elements_to_128B(std::size_t elements, std::size_t bits) {
  constexpr std::size_t line_bits = 1024;
  const std::size_t unit = line_bits / detail::compute_gcd(line_bits, bits);
  return math::saturating_multiply(math::safe_ceil_div(elements, unit), unit);
}

/// Operations for each byte of A, B and D; 0 for an empty problem.
constexpr double arithmetic_intensity(double m, double n, double k, double bytes_per_element) {
  const double bytes = (m * k + n * k + m * n) * bytes_per_element;
  return bytes > 0 ? 2 * m * n * k / bytes : 0;
}

constexpr double emulated_tf32_arithmetic_intensity(double m, double n, double k, double bytes_per_element) {
  return detail::emulated_tf32_products * arithmetic_intensity(m, n, k, bytes_per_element);
}

struct cu_occupancy_t {
  double workgroups;
  double active_cus;
  double rounds;  ///< Of resident workgroups, on the busiest CU.
  double split;
};

template <class Lazy = void>
constexpr cu_occupancy_t compute_cu_occupancy(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                              profile_t profile = {}) {
  const estimate_t estimate = detail::estimate_gemm<Lazy>(problem, gpu, config, profile);
  const auto cus = static_cast<double>(detail::get_cu_count(gpu, problem.num_cus));
  return {estimate.grid, estimate.grid < cus ? estimate.grid : cus, estimate.rounds, estimate.split};
}

/// The share of DRAM's peak rate that `active_cus` CUs can use.
template <class Lazy = void>
constexpr double compute_mem_bw_from_occupancy(const hardware_t& gpu, std::size_t active_cus, profile_t profile = {}) {
  if (active_cus == 0) return 0;
  detail::check_hardware(gpu);
  const detail::device_rates_t<detail::deferred_t<float, Lazy>> rates(
      gpu, constants_for(gpu.isa.generation, family_t::generic, profile), active_cus);
  const float byte_ns =
      detail::smooth_max(rates.load_ns / rates.cus, rates.dram_ns, rates.constants.memory_interference);
  return 1 / (byte_ns * gpu.dram_gb_per_s);
}

/// The share of the bytes requested from the L2 that it serves.
template <class Lazy = void>
constexpr double estimate_l2_hit(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                 profile_t profile = {}) {
  const estimate_t estimate = detail::estimate_gemm<Lazy>(problem, gpu, config, profile);
  return detail::compute_hit_rate(estimate.l2_read_bytes, estimate.l2_missed_bytes);
}

/// The same, with `l2_bytes` of L2 in each XCD.
template <class Lazy = void>
constexpr double compute_l2_hit_rate_global(const problem_t& problem, hardware_t gpu, const config_t& config,
                                            std::size_t l2_bytes, profile_t profile = {}) {
  gpu.L2_capacity = l2_bytes;
  return estimate_l2_hit<Lazy>(problem, gpu, config, profile);
}

/// The share of the L2's misses that the last-level cache serves.
template <class Lazy = void>
constexpr double estimate_mall_hit(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                   profile_t profile = {}) {
  const estimate_t estimate = detail::estimate_gemm<Lazy>(problem, gpu, config, profile);
  return detail::compute_hit_rate(estimate.l2_missed_bytes, estimate.dram_read_bytes);
}

/// The time of one k step for converting operands to the instruction's type.
template <class Lazy = void>
constexpr double compute_cvt_overhead(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                      profile_t profile = {}) {
  const auto model = detail::make_evaluator<gemm_operation_t, detail::deferred_t<float, Lazy>>(
      problem, gpu, detail::classify_config(config), profile);
  auto parameters = detail::read_gemm_parameters(detail::make_reader(config));
  detail::resolve_parameters(model.context, parameters);
  return detail::to_cycles(gpu, detail::compute_conversion_ns(model.rates, parameters));
}

/// The whole GEMM's time at the slowest level of the memory system.
template <class Lazy = void>
constexpr double compute_memory_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                        profile_t profile = {}) {
  return detail::estimate_gemm<Lazy>(problem, gpu, config, profile).memory_cycles();
}

/// The latency of one workgroup, with prologue and epilogue.
template <class Lazy = void>
constexpr double compute_tile_latency(const problem_t& problem, const hardware_t& gpu, const config_t& config,
                                      profile_t profile = {}) {
  const estimate_t estimate = detail::estimate_gemm<Lazy>(problem, gpu, config, profile);
  return (estimate.loop_cycles + estimate.prologue_epilogue_cycles) / estimate.rounds;
}

}  // namespace origami::inline ORIGAMI_ABI
