// The function that the optimizer minimizes for one GPU generation: the loss of its samples, plus a prior.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <future>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "origami/calibrate/loss.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

using group_span_t = std::span<const sample_group_t* const>;

struct total_loss_t {
  double value = 0;
  std::vector<gradient_t> gradients;  ///< For each entry; empty if they were not computed.
};

/// The result does not depend on the number of threads, since the chunks are fixed and are added in order.
inline total_loss_t compute_total_loss(group_span_t groups, std::span<const constants_t> constants,
                                       bool needs_gradient) {
  constexpr std::size_t max_chunks = 16;
  constexpr std::size_t min_groups_per_thread = 8;
  const total_loss_t zero{0, std::vector<gradient_t>(needs_gradient ? constants.size() : 0)};
  std::vector<total_loss_t> chunks(std::min(max_chunks, groups.size()), zero);
  std::atomic<std::size_t> next_chunk = 0;
  const auto process_chunks = [&] {
    tape_t<native_lanes_t> tape;
    for (std::size_t chunk = next_chunk++; chunk < chunks.size(); chunk = next_chunk++) {
      for (std::size_t index = chunk; index < groups.size(); index += chunks.size()) {
        const group_loss_t loss(*groups[index], groups[index]->predict(constants));
        chunks[chunk].value += loss.get_value();
        if (needs_gradient)
          groups[index]->add_gradient(constants, loss.get_derivatives(), chunks[chunk].gradients, tape);
      }
    }
  };
  const auto thread_count =
      std::min<std::size_t>({std::thread::hardware_concurrency(), max_chunks, groups.size() / min_groups_per_thread});
  std::vector<std::future<void>> workers;
  while (workers.size() + 1 < thread_count) workers.push_back(std::async(std::launch::async, process_chunks));
  process_chunks();
  for (std::future<void>& worker : workers) worker.get();

  total_loss_t total = zero;
  for (const total_loss_t& chunk : chunks) {
    total.value += chunk.value;
    for (std::size_t entry = 0; entry < total.gradients.size(); ++entry) {
      for (std::size_t index = 0; index < constant_specs.size(); ++index) {
        total.gradients[entry][index] += chunk.gradients[entry][index];
      }
    }
  }
  return total;
}

/// Maps the optimizer's variables to constants. A variable is a shift, in standard deviations of the prior, of the log
/// odds of a constant's position between its bounds, so every point is within the bounds. One set of shifts is shared
/// by all fitted entries; each entry has a further set for its kernel constants.
class parameterization_t {
 public:
  /// `start` has every entry of the sample set, and `fitted_entries` indexes it. A `device_deviation` of 0 fixes
  /// the device constants.
  parameterization_t(std::vector<constants_t> start, std::vector<std::size_t> fitted_entries, double device_deviation)
      : start_(std::move(start)), entries_(std::move(fitted_entries)), device_deviation_(device_deviation) {}

  [[nodiscard]] std::size_t size() const { return (entries_.size() + 1) * constant_count; }

  [[nodiscard]] std::vector<constants_t> get_constants(std::span<const double> shifts) const {
    std::vector<constants_t> constants = start_;
    for_each_constant([&](std::size_t entry, const constant_spec_t& spec, const variables_t& variables) {
      double log_odds = 0;
      for (const auto& [index, deviation] : variables) log_odds += deviation * shifts[index];
      float& value = constants[entry].*spec.member;
      // The log odds of the lower bound are infinite, so a constant that starts there, meaning "off", stays there.
      if (log_odds != 0 && value != spec.lowest) value = apply_shift(spec, value, log_odds);
    });
    return constants;
  }

  /// The loss of `groups` plus the prior. Overwrites `gradient`.
  double evaluate(group_span_t groups, std::span<const double> shifts, std::span<double> gradient) const {
    const std::vector<constants_t> constants = get_constants(shifts);
    total_loss_t loss = compute_total_loss(groups, constants, true);
    for (std::size_t index = 0; index < shifts.size(); ++index) {
      const double distance = std::sqrt(1 + shifts[index] * shifts[index] / (quadratic_range * quadratic_range));
      loss.value += quadratic_range * quadratic_range * (distance - 1);
      gradient[index] = shifts[index] / distance;
    }
    for_each_constant([&](std::size_t entry, const constant_spec_t& spec, const variables_t& variables) {
      const double value = constants[entry].*spec.member;
      const double by_log_odds = loss.gradients[entry][variables[0].first] * (value - spec.lowest) *
                                 (spec.highest - value) / (spec.highest - spec.lowest);
      for (const auto& [index, deviation] : variables) gradient[index] += deviation * by_log_odds;
    });
    return loss.value;
  }

 private:
  static constexpr std::size_t constant_count = constant_specs.size();
  static constexpr double shared_deviation = 0.7;
  static constexpr double entry_deviation = 0.6;
  /// The prior is normal within this many deviations, and exponential beyond, so that clear evidence overrides it.
  static constexpr double quadratic_range = 2;

  /// The index and the deviation of the shared variable, and of the entry's.
  using variables_t = std::array<std::pair<std::size_t, double>, 2>;

  template <class Visit>
  void for_each_constant(Visit visit) const {
    for (std::size_t position = 0; position < entries_.size(); ++position) {
      for (std::size_t index = 0; index < constant_count; ++index) {
        const bool is_kernel = constant_specs[index].scope == constant_scope_t::kernel;
        visit(entries_[position], constant_specs[index],
              variables_t{{{index, is_kernel ? shared_deviation : device_deviation_},
                           {(position + 1) * constant_count + index, is_kernel ? entry_deviation : 0}}});
      }
    }
  }

  static float apply_shift(const constant_spec_t& spec, double start, double log_odds) {
    const double range = spec.highest - spec.lowest;
    const double position = std::clamp((start - spec.lowest) / range, 1e-6, 1 - 1e-6);
    const double value = spec.lowest + range / (1 + (1 - position) / position * std::exp(-log_odds));
    return std::clamp(static_cast<float>(value), spec.lowest, spec.highest);
  }

  std::vector<constants_t> start_;
  std::vector<std::size_t> entries_;
  double device_deviation_;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
