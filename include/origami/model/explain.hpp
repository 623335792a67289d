// Builds the estimate_t of one kernel of any operation.
#pragma once

#include <cfloat>
#include <cstddef>

#include "origami/model/estimate.hpp"
#include "origami/model/operation.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Number>
constexpr double to_double(const Number& value) {
  return static_cast<double>(get_first_lane(value));
}

/// Rounds up.
template <class Number>
constexpr std::size_t to_size(const Number& value) {
  return static_cast<std::size_t>(ceil(get_first_lane(value)));
}

template <class Number>
constexpr void add_launch(estimate_t& estimate, const hardware_t& gpu, const launch_work_t<Number>& work,
                          const latency_t<Number>& latency) {
  const auto add_cycles = [&](double& cycles, const Number& ns) { cycles += to_double(ns) * gpu.compute_clock_ghz; };
  add_cycles(estimate.matrix_cycles, latency.matrix_ns);
  add_cycles(estimate.lds_cycles, latency.lds_ns);
  add_cycles(estimate.load_cycles, latency.load_ns);
  add_cycles(estimate.serial_cycles, latency.serial_ns);
  add_cycles(estimate.load_latency_cycles, latency.load_latency_ns);
  add_cycles(estimate.l2_cycles, latency.l2_ns);
  add_cycles(estimate.llc_cycles, latency.llc_ns);
  add_cycles(estimate.dram_cycles, latency.dram_ns);
  add_cycles(estimate.power_cycles, latency.power_ns);
  add_cycles(estimate.launch_cycles, latency.launch_ns);
  add_cycles(estimate.loop_cycles, latency.loop_ns);
  add_cycles(estimate.prologue_epilogue_cycles, latency.prologue_epilogue_ns);
  add_cycles(estimate.reduction_cycles, latency.reduction_ns);
  estimate.grid += to_double(work.workgroups);
  estimate.tiles = estimate.grid;
  estimate.workgroups_per_cu += to_double(work.cu_tiles);
  estimate.rounds += to_double(work.serial_tiles);
  estimate.steps = to_double(work.serial_iterations) / to_double(work.serial_tiles);
  estimate.l2_read_bytes += to_double(work.l2_bytes);
}

template <class Operation>
constexpr auto make_empty_estimate() {
  if constexpr (requires { typename Operation::estimate_type; }) {
    return typename Operation::estimate_type{};
  } else {
    return estimate_t{};
  }
}

/// Terms and counts are sums over the operation's launches.
template <class Operation>
constexpr auto compute_estimate(const typename Operation::problem_type& problem, const hardware_t& gpu,
                                const typename Operation::config_type& config, profile_t profile) {
  const auto build = [&](const auto& model, const auto& kernel, const auto& shape) {
    auto estimate = make_empty_estimate<Operation>();
    const auto& resources = kernel.cost.resources;
    estimate.rejection = to_rejection(resources.rejection);
    estimate.waves = to_size(resources.waves);
    estimate.registers = to_size(resources.registers);
    estimate.spilled_registers = to_size(resources.spilled_registers);
    estimate.lds_bytes = to_size(max(resources.lds_bytes, resources.min_lds_bytes));
    estimate.least_lds_bytes = to_size(resources.min_lds_bytes);
    estimate.occupancy = to_size(resources.occupancy);
    float total_ns = 0;
    model.visit_launches(kernel, shape, [&](const auto& cost, const auto& work) {
      const auto latency = predict_latency(model.rates, cost, work);
      add_launch(estimate, gpu, work, latency);
      total_ns += get_first_lane(latency.total_ns);
    });
    if (estimate.rejection == rejection_t::none) estimate.latency = to_cycles(gpu, total_ns);
    if constexpr (requires { model.describe(estimate, kernel, shape); }) model.describe(estimate, kernel, shape);
    return estimate;
  };
  return with_number([&]<class Number>(std::type_identity<Number>) {
    return with_kernel<Operation, Number>(problem, gpu, config, profile, build);
  });
}

}  // namespace origami::inline ORIGAMI_ABI::detail
