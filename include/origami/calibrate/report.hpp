// How well a set of constants predicts some sample groups.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "origami/calibrate/objective.hpp"

namespace origami::inline ORIGAMI_ABI {

struct accuracy_t {
  /// For sweeps, the best time over the time of the selected kernel; for winners, whether its tile won. A mean.
  double pick = 0;
  /// The median of |predicted / measured - 1| over kernels within twice their problem's best time, if any was timed.
  std::optional<double> error;
};

struct source_report_t {
  std::size_t source = 0;  ///< As in sample_options_t.
  std::size_t problems = 0;
  bool is_held_out = false;  ///< False if the source has too few problems to hold any out; then all are scored.
  bool rows_are_winners = false;
  accuracy_t before;
  accuracy_t after;  ///< Of the fit without the held-out problems.
};

namespace detail {

inline accuracy_t compute_accuracy(group_span_t groups, std::span<const constants_t> constants) {
  accuracy_t accuracy;
  std::vector<double> errors;
  for (const sample_group_t* group : groups) {
    const std::vector<float> times_ns = group->predict(constants);
    const auto fastest = std::min_element(times_ns.begin(), times_ns.end()) - times_ns.begin();
    const sample_t& selected = group->samples[static_cast<std::size_t>(fastest)];
    const double pick = group->knows_only_winner ? selected.has_winning_tile : group->best_ns / selected.time_ns;
    accuracy.pick += pick / static_cast<double>(groups.size());
    for (std::size_t index = 0; index < times_ns.size(); ++index) {
      const float time_ns = group->samples[index].time_ns;
      if (time_ns > 0 && time_ns <= 2 * group->best_ns) errors.push_back(std::abs(times_ns[index] / time_ns - 1));
    }
  }
  if (errors.empty()) return accuracy;
  const auto median = errors.begin() + std::ssize(errors) / 2;
  std::nth_element(errors.begin(), median, errors.end());
  accuracy.error = *median;
  return accuracy;
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
