// An operation defined outside the library: a copy in chunks. It is selected, explained and calibrated unchanged.
#include <doctest/doctest.h>

#include "calibrate/rprop.hpp"
#include "origami/origami.hpp"

namespace operation_test {
using namespace origami;
using namespace origami::detail;

struct copy_operation_t;
struct copy_problem_t {
  using operation = copy_operation_t;
  std::size_t bytes = 1;
  bool operator==(const copy_problem_t&) const = default;
};

template <class Number>
struct copy_parameters_t {
  Number chunk_bytes;
};

template <class Number>
struct copy_evaluator_t {
  struct kernel_t {
    workgroup_cost_t<Number> cost;
    Number chunk_bytes;
  };
  device_rates_t<Number> rates;

  constexpr copy_evaluator_t(const copy_problem_t&, const hardware_t& gpu, kernel_class_t, const auto& constants)
      : rates(gpu, constants) {}

  constexpr kernel_t prepare(const copy_parameters_t<Number>& parameters) const {
    const Number chunk_bytes = parameters.chunk_bytes;
    const Number rejection = check_resources(rates, Number(1.F), Number(8.F), chunk_bytes);
    return {{.resources = {.min_lds_bytes = chunk_bytes, .rejection = rejection},
             .load_ns = chunk_bytes * rates.load_ns,
             .prologue_epilogue_ns = rates.constants.workgroup_latency_ns},
            chunk_bytes};
  }

  constexpr Number make_shape(const copy_problem_t& problem) const { return to_float(problem.bytes); }

  constexpr void visit_launches(const kernel_t& kernel, const Number& bytes, auto visit) const {
    auto work = distribute_workgroups(rates, Number(1.F), ceil(bytes / kernel.chunk_bytes), Number(1.F));
    work.dram_bytes = 2.F * bytes;
    visit(kernel.cost, work);
  }
};

struct copy_operation_t {
  using problem_type = copy_problem_t;
  using config_type = std::size_t;  // The chunk's bytes.
  template <class Number>
  using evaluator_t = copy_evaluator_t<Number>;
  static constexpr std::string_view name = "copy";
  static constexpr kernel_class_t classify(std::size_t) { return {}; }
  static constexpr dim3_t get_tile(std::size_t chunk_bytes) { return {chunk_bytes, 1, 1}; }
  static constexpr copy_parameters_t<float> read_parameters(std::size_t chunk_bytes) { return {to_float(chunk_bytes)}; }
};

constexpr const hardware_t& gpu = gpus::mi300x;
constexpr std::array<std::size_t, 3> chunks{256, 32768, 1 << 20};
constexpr copy_problem_t large_copy{1 << 30};

static_assert(operation<copy_operation_t>);
static_assert(select_config(large_copy, gpu, chunks).config == 32768);

TEST_CASE("a new operation is selected and explained") {
  CHECK(rank_configs(large_copy, gpu, chunks).size() == 2);
  CHECK(explain(large_copy, gpu, chunks[1]).latency == select_config(large_copy, gpu, chunks).latency);
  CHECK(explain(large_copy, gpu, chunks[1]).grid == 32768);
  CHECK(explain(large_copy, gpu, chunks[2]).rejection == rejection_t::lds);
}

TEST_CASE("a new operation is calibrated") {
  std::vector<measurement_t<copy_problem_t>> rows;
  for (copy_problem_t problem{4096}; problem.bytes < large_copy.bytes; problem.bytes += problem.bytes / 2) {
    for (const std::size_t chunk : {chunks[0], chunks[1]}) {
      rows.push_back({&gpu, problem, chunk, 1.4 * to_microseconds(gpu, explain(problem, gpu, chunk).latency)});
    }
  }
  sample_set_t samples;
  CHECK(samples.add(rows) == 0);
  const calibration_t result = calibrate(samples, {.max_evaluations = 60}, run_rprop);
  CHECK(result.reports.at(0).before.error > 0.25);
  CHECK(result.reports.at(0).after.error < 0.05);
  const double latency = explain(rows.back().problem, gpu, chunks[1], result.profile).latency;
  CHECK(to_microseconds(gpu, latency) == doctest::Approx(rows.back().time_us).epsilon(0.1));
}

}  // namespace operation_test
