#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "calibrate/rprop.hpp"
#include "origami/origami.hpp"

namespace calibration_test {
using namespace origami;

using rows_t = std::vector<measurement_t<problem_t>>;
constexpr const hardware_t& gpu = gpus::mi300x;

/// Times that the model itself predicts under `profile`, multiplied by `scale`.
rows_t simulate_sweep(profile_t profile, double scale = 1, std::size_t problem_count = 24) {
  std::mt19937 random(1);
  rows_t rows;
  for (std::size_t index = 0; index < problem_count; ++index) {
    const auto draw_extent = [&] { return (17 + random() % 200) << (random() % 6); };
    const problem_t problem{.size = {draw_extent(), draw_extent(), draw_extent()}, .a_dtype = data_type_t::Half};
    for (const std::size_t tile : {32U, 64U, 128U, 256U}) {
      const config_t config{.mt = {tile, 64, 32}, .split_k = tile == 64 ? 2 : 0, .family = family_t::ck};
      rows.push_back(
          {&gpu, problem, config, scale * to_microseconds(gpu, explain(problem, gpu, config, profile).latency)});
    }
  }
  return rows;
}

calibration_t fit_rows(const rows_t& rows, const optimizer_t& optimizer = run_rprop) {
  sample_set_t samples;
  samples.add(rows);
  return calibrate(samples, {.max_evaluations = 25}, optimizer);
}

TEST_CASE("the gradient agrees with finite differences") {
  rows_t rows = simulate_sweep({}, 1.3, 6);
  for (const bool rows_are_winners : {false, true}) {
    sample_set_t samples;
    samples.add(rows, {.rows_are_winners = rows_are_winners});
    int check_count = 0;
    calibrate(samples, {.from_scratch = true}, [&](const objective_t& objective, std::span<double> x, unsigned) {
      if (check_count > 0) return;
      std::vector<double> gradient(x.size());
      std::vector<double> unused(x.size());
      objective(x, gradient);
      std::mt19937 random(2);
      for (; check_count < 8; ++check_count) {
        constexpr double step = 1e-3;
        std::vector<double> forward(x.size());
        std::vector<double> backward(x.size());
        double expected = 0;
        double norm = 0;
        for (std::size_t index = 0; index < x.size(); ++index) {
          const double direction = random() % 2 == 0 ? 1 : -1;
          forward[index] = x[index] + step * direction;
          backward[index] = x[index] - step * direction;
          expected += gradient[index] * direction;
          norm += gradient[index] * gradient[index];
        }
        const double difference = (objective(forward, unused) - objective(backward, unused)) / (2 * step);
        CHECK(std::abs(difference - expected) < 0.03 * std::sqrt(norm));
      }
    });
    CHECK(check_count == 8);
  }
}

TEST_CASE("the timings of one family improve another on the same chip") {
  const constants_t shipped = constants_for("cdna3", family_t::ck);
  const std::array slow_chip{
      profile_entry_t{"cdna3",
                      family_t::none,
                      {.dram_efficiency = shipped.dram_efficiency / 2, .launch_ns = shipped.launch_ns + 6000}}};
  const calibration_t result = fit_rows(simulate_sweep(slow_chip));
  CHECK(result.kept_start.empty());

  const problem_t problem{.size = {8192, 16, 4096}, .a_dtype = data_type_t::Half};
  const config_t other_family{.mt = {32, 16, 256}, .family = family_t::tensile};
  const auto compute_error = [&](profile_t profile) {
    return std::abs(explain(problem, gpu, other_family, profile).latency /
                        explain(problem, gpu, other_family, slow_chip).latency -
                    1);
  };
  CHECK(compute_error(result.profile) < 0.7 * compute_error({}));
}

TEST_CASE("the evaluation limit falls as the rows grow, except in a fit from scratch") {
  const auto get_limit = [](std::size_t problem_count, bool is_timed, bool from_scratch = false) {
    rows_t rows = simulate_sweep({}, 1, problem_count);
    for (measurement_t<problem_t>& row : rows) row.time_us = is_timed ? row.time_us : 0;
    sample_set_t samples;
    samples.add(rows, {.rows_are_winners = !is_timed});
    unsigned limit = 0;
    calibrate(samples, {.from_scratch = from_scratch, .max_evaluations = 100},
              [&](const objective_t&, std::span<double>, unsigned count) { limit = std::max(limit, count); });
    return static_cast<double>(limit);
  };
  CHECK(get_limit(20, true) == 100);
  // The ratios are approximate, because the held-out share varies and the limit is an integer.
  CHECK(get_limit(50, true) / get_limit(800, true) == doctest::Approx(2).epsilon(0.05));
  CHECK(get_limit(100, false) / get_limit(900, false) == doctest::Approx(3).epsilon(0.1));
  CHECK(get_limit(800, true, true) == 100);
}

TEST_CASE("a fit that is worse on the held-out problems is discarded") {
  const rows_t rows = simulate_sweep({});
  const calibration_t result = fit_rows(rows, [](const objective_t& objective, std::span<double> x, unsigned) {
    std::vector<double> gradient(x.size());
    objective(std::vector<double>(x.size(), 2), gradient);
  });
  CHECK(result.kept_start == std::vector<label_t>{"cdna3"});
  CHECK(constants_for("cdna3", family_t::ck, result.profile) == constants_for("cdna3", family_t::ck));
}

TEST_CASE("times in another unit are an error that names the rate") {
  rows_t throughputs = simulate_sweep({});
  for (auto& row : throughputs) row.time_us = gemm_operation_t::count_flops(row.problem) / row.time_us / 1e6;
  for (const rows_t& rows : {simulate_sweep({}, 1e-3), simulate_sweep({}, 1e3), throughputs}) {
    sample_set_t samples;
    CHECK_THROWS_WITH_AS(samples.add(rows), doctest::Contains("TFLOP/s"), error);
    CHECK(samples.get_groups().empty());
  }
}

}  // namespace calibration_test
