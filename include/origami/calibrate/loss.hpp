// What calibration minimizes: the error in time, plus the expected cost of a wrong selection. In nats.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "origami/calibrate/sample_group.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The loss of one group, as a function of the logarithms of its predicted times.
class group_loss_t {
 public:
  group_loss_t(const sample_group_t& group, std::span<const float> times_ns)
      : samples_(group.samples), best_ns_(group.best_ns), derivatives_(times_ns.size()) {
    log_times_.reserve(times_ns.size());
    for (const float time_ns : times_ns) log_times_.push_back(std::log(static_cast<double>(time_ns)));
    const double sample_weight = add_time_loss();
    add_anchor_loss();
    if (group.knows_only_winner) {
      add_winner_loss(compute_softmin(get_tile_log_times(), winner_temperature), &sample_t::has_winning_tile,
                      tile_weight);
      add_winner_loss(compute_softmin(log_times_, winner_temperature), &sample_t::is_winner, kernel_weight);
    } else {
      add_regret_loss(regret_weight * std::max(sample_weight, min_sample_weight));
    }
    const double weight = group.is_published ? published_weight : 1;
    value_ *= weight;
    for (double& derivative : derivatives_)
      derivative = std::abs(derivative) < min_derivative ? 0 : weight * derivative;
  }

  [[nodiscard]] double get_value() const { return value_; }

  /// By each log time. Those that are negligible are 0, so that their samples need not be differentiated.
  [[nodiscard]] std::span<const double> get_derivatives() const { return derivatives_; }

 private:
  static constexpr double time_tolerance = 0.05;   ///< The error in log time that costs one nat.
  static constexpr double quadratic_range = 0.03;  ///< Below this error the loss is quadratic, above it linear.
  /// A kernel whose log time is lower by the temperature is e times as likely to be selected.
  static constexpr double sweep_temperature = 0.02;
  static constexpr double winner_temperature = 0.035;
  static constexpr double regret_weight = 25;  ///< Nats for each unit of efficiency lost, and of sample weight.
  static constexpr double min_sample_weight = 3;
  static constexpr double tile_weight = 2;
  static constexpr double kernel_weight = 0.3;
  static constexpr double outlier_share = 0.03;    ///< Of the winners, which no model could predict.
  static constexpr double published_weight = 250;  ///< A published throughput counts as this many problems.
  static constexpr double anchor_weight = 30;      ///< Nats for the mean squared distance in log time from the anchors.
  static constexpr double min_derivative = 0.01;

  /// Robust, and weighted toward the fast kernels. The errors of one problem are correlated, so together they count as
  /// the square root of their number, which is returned.
  double add_time_loss() {
    const auto get_weight = [&](const sample_t& sample) {
      const double efficiency = sample.time_ns > 0 ? best_ns_ / sample.time_ns : 0;
      return efficiency * efficiency;
    };
    double total_weight = 0;
    for (const sample_t& sample : samples_) total_weight += get_weight(sample);
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      const sample_t& sample = samples_[index];
      if (sample.time_ns == 0) continue;
      const double scale = get_weight(sample) / std::sqrt(total_weight) / time_tolerance;
      const double residual = log_times_[index] - std::log(static_cast<double>(sample.time_ns));
      const double distance = std::sqrt(residual * residual + quadratic_range * quadratic_range);
      value_ += scale * distance;
      derivatives_[index] += scale * residual / distance;
    }
    return std::sqrt(total_weight);
  }

  void add_anchor_loss() {
    const double scale = anchor_weight / static_cast<double>(samples_.size());
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      if (samples_[index].anchor_ns == 0) continue;
      const double residual = log_times_[index] - std::log(static_cast<double>(samples_[index].anchor_ns));
      value_ += scale * residual * residual;
      derivatives_[index] += 2 * scale * residual;
    }
  }

  /// Infinite except for the fastest kernel of each tile, so that a tile gains nothing from having many kernels.
  [[nodiscard]] std::vector<double> get_tile_log_times() const {
    const std::size_t none = samples_.size();
    std::vector<std::size_t> fastest;
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      fastest.resize(std::max<std::size_t>(fastest.size(), samples_[index].tile + 1), none);
      std::size_t& best = fastest[samples_[index].tile];
      if (best == none || log_times_[index] < log_times_[best]) best = index;
    }
    std::vector<double> log_times(samples_.size(), HUGE_VAL);
    for (const std::size_t index : fastest) {
      if (index != none) log_times[index] = log_times_[index];
    }
    return log_times;
  }

  /// The probability that each sample is selected.
  static std::vector<double> compute_softmin(const std::vector<double>& log_times, double temperature) {
    constexpr double min_exponent = -30;
    const double minimum = *std::min_element(log_times.begin(), log_times.end());
    std::vector<double> probabilities;
    probabilities.reserve(log_times.size());
    for (const double log_time : log_times) {
      const double exponent = (minimum - log_time) / temperature;
      probabilities.push_back(exponent < min_exponent ? 0 : std::exp(exponent));
    }
    const double sum = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    for (double& probability : probabilities) probability /= sum;
    return probabilities;
  }

  /// The expected efficiency that a selection loses.
  void add_regret_loss(double weight) {
    const std::vector<double> probabilities = compute_softmin(log_times_, sweep_temperature);
    const auto get_regret = [&](std::size_t index) { return weight * (1 - best_ns_ / samples_[index].time_ns); };
    double expected = 0;
    for (std::size_t index = 0; index < samples_.size(); ++index) expected += probabilities[index] * get_regret(index);
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      derivatives_[index] -= probabilities[index] * (get_regret(index) - expected) / sweep_temperature;
    }
    value_ += expected;
  }

  /// The negative log likelihood that the selected sample has `is_correct` set.
  void add_winner_loss(std::span<const double> probabilities, bool sample_t::* is_correct, double weight) {
    double correct = 0;
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      correct += samples_[index].*is_correct ? probabilities[index] : 0;
    }
    const double scale = weight / (correct + outlier_share) / winner_temperature;
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      derivatives_[index] += scale * probabilities[index] * ((samples_[index].*is_correct ? 1 : 0) - correct);
    }
    value_ -= weight * std::log(correct + outlier_share);
  }

  std::span<const sample_t> samples_;
  double best_ns_;
  std::vector<double> log_times_;
  std::vector<double> derivatives_;
  double value_ = 0;
};

}  // namespace origami::inline ORIGAMI_ABI::detail
