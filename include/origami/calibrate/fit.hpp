// Fits the constants of one GPU generation with the caller's optimizer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <set>
#include <span>
#include <vector>

#include "origami/calibrate/objective.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Returns the value at `x`, and writes its gradient.
using objective_t = std::function<double(std::span<const double> x, std::span<double> gradient)>;

/// An unconstrained gradient method, such as L-BFGS. It starts at `x` and calls `objective` about `max_evaluations`
/// times at most. The best point that it evaluates is kept, so it need not write `x`, and may stop early.
using optimizer_t = std::function<void(const objective_t& objective, std::span<double> x, unsigned max_evaluations)>;

namespace detail {

inline std::vector<std::size_t> get_used_entries(group_span_t groups) {
  std::set<std::size_t> entries;
  for (const sample_group_t* group : groups) {
    for (const sample_t& sample : group->samples) entries.insert(sample.entry);
  }
  return {entries.begin(), entries.end()};
}

class fit_t {
 public:
  explicit fit_t(parameterization_t parameterization)
      : parameterization_(std::move(parameterization)), shifts_(parameterization_.size()) {}

  /// Continues from where the last call ended. `report` receives the share of `max_evaluations` that is used.
  void minimize(group_span_t groups, const optimizer_t& optimizer, unsigned max_evaluations,
                const std::function<void(double)>& report) {
    unsigned evaluation_count = 0;
    double min_loss = std::numeric_limits<double>::infinity();
    // The first step of L-BFGS is as long as the gradient.
    const double scale = 1 / (10.0 + static_cast<double>(groups.size()));
    const objective_t objective = [&](std::span<const double> shifts, std::span<double> gradient) {
      if (shifts.size() != shifts_.size() || gradient.size() != shifts_.size()) {
        throw_error("the optimizer passed ", shifts.size(), " variables and ", gradient.size(), " derivatives, not ",
                    shifts_.size());
      }
      const double loss = parameterization_.evaluate(groups, shifts, gradient) * scale;
      for (double& derivative : gradient) derivative *= scale;
      if (loss < min_loss) {
        min_loss = loss;
        shifts_.assign(shifts.begin(), shifts.end());
      }
      report(std::min(1.0, ++evaluation_count / static_cast<double>(max_evaluations)));
      return loss;
    };

    // The loss is not smooth, so a line search can stall: restart for as long as that helps.
    constexpr double min_gain = 1e-4;
    for (bool has_gained = true; has_gained && evaluation_count < max_evaluations;) {
      const double previous_loss = min_loss;
      std::vector<double> shifts = shifts_;
      optimizer(objective, shifts, max_evaluations - evaluation_count);
      has_gained = min_loss < previous_loss - min_gain;
    }
  }

  [[nodiscard]] std::vector<constants_t> get_constants() const { return parameterization_.get_constants(shifts_); }

 private:
  parameterization_t parameterization_;
  std::vector<double> shifts_;
};

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
