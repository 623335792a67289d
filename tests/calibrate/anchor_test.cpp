// Winners without times leave the scale of a mixture-of-experts entry free, so a fit from scratch anchors it.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "calibrate/rprop.hpp"
#include "origami/origami.hpp"

namespace anchor_test {
using namespace origami;

using rows_t = std::vector<measurement_t<moe_problem_t>>;
constexpr const hardware_t& gpu = gpus::h200;

/// Each layer's winner has a block_m of four times the mean rows of an expert.
rows_t make_untimed_winners() {
  rows_t rows;
  for (const std::size_t hidden : {1024U, 4096U}) {
    for (const std::size_t block_m : {16U, 32U, 64U, 128U}) {
      const moe_problem_t layer{.tokens = block_m, .experts = 8, .top_k = 2, .hidden = hidden, .intermediate = 1024};
      rows.push_back({&gpu, layer, {.mt = {block_m, 64, 64}, .waves = 4, .stages = 3, .family = family_t::triton}});
    }
  }
  return rows;
}

sample_set_t make_samples() {
  sample_set_t samples;
  samples.add(make_untimed_winners(), {.rows_are_winners = true});
  return samples;
}

TEST_CASE("an anchor costs nothing at its reference, and opposes a change of scale in either direction") {
  const sample_set_t samples = make_samples();
  const detail::sample_group_t& group = *samples.get_groups()[0];
  const std::vector reference{samples.get_entries()[0].constants};
  const detail::anchored_group_t anchored(group, reference);
  CHECK(anchored.predict(reference) == group.predict(reference));

  const double unanchored_loss = detail::group_loss_t(group, group.predict(reference)).get_value();
  CHECK(detail::group_loss_t(anchored, group.predict(reference)).get_value() == unanchored_loss);
  for (const float factor : {0.5F, 2.F}) {
    std::vector<float> times_ns = group.predict(reference);
    for (float& time_ns : times_ns) time_ns *= factor;
    CHECK(detail::group_loss_t(group, times_ns).get_value() == doctest::Approx(unanchored_loss));
    const detail::group_loss_t loss(anchored, times_ns);
    CHECK(loss.get_value() > unanchored_loss + 1);
    double derivative_by_scale = 0;
    for (const double derivative : loss.get_derivatives()) derivative_by_scale += derivative;
    // The anchor's loss is quadratic in the logarithm of the factor.
    CHECK(derivative_by_scale ==
          doctest::Approx(2 * (loss.get_value() - unanchored_loss) / std::log(factor)).epsilon(0.01));
  }
}

TEST_CASE("a fit from scratch keeps an untimed entry near the times that the GEMM constants predict") {
  const calibration_t result = calibrate(make_samples(), {.from_scratch = true, .max_evaluations = 20}, run_rprop);
  const constants_t gemm_constants = constants_for("hopper", family_t::triton, result.profile);
  const std::vector<profile_entry_t> reference{
      {"hopper", family_t::triton, gemm_constants, label_t(moe_operation_t::name)}};
  const rows_t rows = make_untimed_winners();
  double mean_ratio = 0;
  for (const auto& row : rows) {
    const double ratio = explain(row.problem, gpu, row.config, result.profile).latency /
                         explain(row.problem, gpu, row.config, reference).latency;
    CHECK(ratio != 1);
    mean_ratio += ratio / static_cast<double>(rows.size());
  }
  CHECK(std::abs(mean_ratio - 1) < 0.03);
}

}  // namespace anchor_test
