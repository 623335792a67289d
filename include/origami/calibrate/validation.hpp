// Detects a file whose time_us column holds something other than microseconds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "origami/calibrate/sample_group.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

class plausibility_check_t {
 public:
  /// `flops` is the problem's operation count; 0 if unknown.
  void add(const sample_group_t& group, std::span<const float> predicted_ns, double flops) {
    if (group.best_ns == 0) return;
    // Within one problem, a time and its prediction rise together; a throughput falls.
    double count = 0;
    double sum_x = 0;
    double sum_y = 0;
    float fastest_ns = rejected_ns;
    for (std::size_t index = 0; index < predicted_ns.size(); ++index) {
      if (group.samples[index].time_ns == 0) continue;
      const double x = std::log(predicted_ns[index]);
      const double y = std::log(group.samples[index].time_ns);
      count += 1;
      sum_x += x;
      sum_y += y;
      xx_ += x * x;
      yy_ += y * y;
      xy_ += x * y;
      fastest_ns = min(fastest_ns, predicted_ns[index]);
    }
    xx_ -= sum_x * sum_x / count;
    yy_ -= sum_y * sum_y / count;
    xy_ -= sum_x * sum_y / count;
    degrees_of_freedom_ += count - 1;
    problems_.push_back({group.best_ns, fastest_ns, flops});
  }

  /// Fails if the times are far from any that the GPU can give.
  void check() {
    if (problems_.empty()) return;
    std::sort(problems_.begin(), problems_.end(), [](const problem_times_t& lhs, const problem_times_t& rhs) {
      return lhs.measured_ns / lhs.predicted_ns < rhs.measured_ns / rhs.predicted_ns;
    });
    const problem_times_t& fast = problems_[problems_.size() / 10];
    const problem_times_t& median = problems_[problems_.size() / 2];
    if (fast.measured_ns * max_speedup < fast.predicted_ns) fail(fast, "is faster than the GPU can run");
    if (median.measured_ns > max_slowdown * median.predicted_ns) fail(median, "is far slower than the GPU runs");
    if (degrees_of_freedom_ >= min_degrees_of_freedom && xx_ > 0 && yy_ > 0 &&
        xy_ < min_correlation * std::sqrt(xx_ * yy_)) {
      fail(median, "falls where the predicted time rises, as a throughput does");
    }
  }

 private:
  static constexpr double max_speedup = 6;
  static constexpr double max_slowdown = 30;
  static constexpr double min_correlation = -0.5;
  static constexpr double min_degrees_of_freedom = 12;

  struct problem_times_t {
    double measured_ns;
    double predicted_ns;
    double flops;
  };

  [[noreturn]] static void fail(const problem_times_t& problem, const char* cause) {
    const std::string rate =
        problem.flops > 0 ? std::to_string(problem.flops / problem.measured_ns / 1e3) + " TFLOP/s"
                          : std::to_string(problem.predicted_ns / problem.measured_ns) + " times the predicted one";
    throw_error("time_us ", cause, ": ", problem.measured_ns / 1e3, ", where ", problem.predicted_ns / 1e3,
                " is predicted, is an implausible rate of ", rate, "; give times in microseconds");
  }

  std::vector<problem_times_t> problems_;
  double xx_ = 0;  ///< Sums of products of log times about their problem's mean: x is predicted, y measured.
  double yy_ = 0;
  double xy_ = 0;
  double degrees_of_freedom_ = 0;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
