// Properties that hold for every problem, kernel, type and GPU.
#include <doctest/doctest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "embedding/sample.hpp"
#include "origami/model.hpp"

namespace {
namespace property_test {

using namespace origami;

/// Floats round, so two times that are mathematically equal may differ by this much.
constexpr double rounding = 1e-5;

struct trial_t {
  problem_t problem;
  hardware_t gpu;
  config_t config;

  [[nodiscard]] double predict_us() const { return to_microseconds(gpu, explain(problem, gpu, config).latency); }
};

trial_t make_trial(std::size_t seed) {
  random_t random(seed);
  trial_t trial{make_random_problem(random), gpus::all[seed % gpus::all.size()], make_random_config(random)};
  if (random.draw_below(2) == 0) trial.config.family = static_cast<family_t>(random.draw_below(family_count));
  trial.config.waves = random.draw_from(0, 0, 1, 4, 8);
  if (random.draw_below(2) == 0) {
    const auto aligned = [&] { return (1 + random.draw_below(7)) << random.draw_below(13); };
    trial.problem.size = {aligned(), aligned(), aligned()};
  }
  return trial;
}

/// Asserts `property` for each seeded trial whose kernel can run.
template <class Property>
void for_each_runnable(Property property) {
  constexpr std::size_t trials = 10'000;
  std::size_t runnable = 0;
  std::size_t failures = 0;
  for (std::size_t seed = 1; seed <= trials; ++seed) {
    const trial_t trial = make_trial(seed);
    if (explain(trial.problem, trial.gpu, trial.config).rejection != rejection_t::none) continue;
    ++runnable;
    if (!property(trial) && ++failures <= 3) FAIL_CHECK("fails for seed ", seed);
  }
  CHECK(failures == 0);
  CHECK(runnable > trials / 3);
}

TEST_CASE("a latency is finite and positive, or the kernel is rejected with a reason") {
  std::size_t rejected = 0;
  for (std::size_t seed = 1; seed <= 5000; ++seed) {
    const auto [problem, gpu, config] = make_trial(seed);
    const estimate_t estimate = explain(problem, gpu, config);
    CHECK(estimate.latency > 0);
    CHECK((estimate.latency < DBL_MAX) == (estimate.rejection == rejection_t::none));
    rejected += estimate.rejection == rejection_t::none ? 0 : 1;
  }
  CHECK(rejected > 100);
}

TEST_CASE("the phases add up to the latency") {
  for_each_runnable([](const trial_t& trial) {
    const estimate_t estimate = explain(trial.problem, trial.gpu, trial.config);
    double cycles = 0;
    for (const term_t& phase : estimate.phases()) cycles += phase.cycles;
    return std::abs(cycles / estimate.latency - 1) < rounding;
  });
}

TEST_CASE("no prediction beats the chip") {
  for_each_runnable([](const trial_t& trial) {
    const auto& [problem, gpu, config] = trial;
    const estimate_t estimate = explain(problem, gpu, config);
    const auto [m, n, k] = problem.size;
    const auto batch = static_cast<double>(problem.batch);
    const double input_bytes = data_type_to_bytes(problem.a_dtype);
    const double bytes = batch * (static_cast<double>(m * k + n * k) * input_bytes +
                                  static_cast<double>(m * n) * std::max(input_bytes, 2.0));

    double flops_per_cu_cycle =
        problem.a_dtype == data_type_t::Double ? gpu.isa.vector_f64_flops : gpu.isa.vector_f32_flops;
    for (const matrix_instruction_t& each : gpu.isa.instructions) {
      if (each.type != estimate.instruction_dtype) continue;
      const double flops = 2.0 * each.m * each.n * each.k * each.blocks / (each.cycles * each.waves);
      flops_per_cu_cycle = std::max(flops_per_cu_cycle, flops * static_cast<double>(gpu.parallel_mi_cu));
    }
    const double peak_gflops = flops_per_cu_cycle * static_cast<double>(gpu.N_CU) * gpu.compute_clock_ghz;
    return compute_perf_gflops(gpu, problem, estimate.latency) <= peak_gflops &&
           trial.predict_us() * 1000 >= bytes / gpu.dram_gb_per_s;
  });
}

TEST_CASE("with kernel and launch fixed, doubling a size never lowers the time") {
  const auto check_doubling = [](auto double_size) {
    for_each_runnable([&](trial_t trial) {
      trial.config.workspace_size = 0;
      const double before = trial.predict_us();
      const dim3_t size = trial.problem.size;
      double_size(trial.problem);
      // A compiler that specializes on multiples of 16 elements vectorizes the loads of the doubled problem.
      const dim3_t& doubled = trial.problem.size;
      const auto becomes_aligned = [](std::size_t from, std::size_t to) { return from % 16 != 0 && to % 16 == 0; };
      if (get_family_traits(get_family(trial.config)).specializes_alignment &&
          (becomes_aligned(size.m, doubled.m) || becomes_aligned(size.n, doubled.n) ||
           becomes_aligned(size.k, doubled.k))) {
        return true;
      }
      return trial.predict_us() >= before * (1 - rounding);
    });
  };
  SUBCASE("m") {
    check_doubling([](problem_t& problem) { problem.size.m *= 2; });
  }
  SUBCASE("n") {
    check_doubling([](problem_t& problem) { problem.size.n *= 2; });
  }
  SUBCASE("k") {
    check_doubling([](problem_t& problem) { problem.size.k *= 2; });
  }
  SUBCASE("batch") {
    check_doubling([](problem_t& problem) { problem.batch *= 2; });
  }
}

TEST_CASE("with kernel and launch fixed, more bandwidth or a faster clock never raises the time") {
  const auto check_upgrade = [](auto upgrade) {
    for_each_runnable([&](trial_t trial) {
      trial.config.workspace_size = 0;
      const double before = trial.predict_us();
      upgrade(trial.gpu);
      return trial.predict_us() <= before * (1 + rounding);
    });
  };
  SUBCASE("DRAM") {
    check_upgrade([](hardware_t& gpu) { gpu.dram_gb_per_s *= 1.3; });
  }
  SUBCASE("L2") {
    check_upgrade([](hardware_t& gpu) { gpu.l2_bytes_per_cycle_per_xcd *= 2; });
  }
  SUBCASE("clock") {
    check_upgrade([](hardware_t& gpu) { gpu.compute_clock_ghz *= 1.3; });
  }
}

TEST_CASE("a kernel that is not rejected fits LDS and wave slots, and holds or spills its accumulators") {
  for_each_runnable([](const trial_t& trial) {
    const estimate_t estimate = explain(trial.problem, trial.gpu, trial.config);
    const hardware_t& gpu = trial.gpu;
    const std::size_t register_bytes = estimate.waves * (estimate.registers + estimate.spilled_registers) *
                                       static_cast<std::size_t>(gpu.isa.wave_size) * 4;
    return estimate.occupancy >= 1 && estimate.lds_bytes <= gpu.lds_capacity &&
           register_bytes + static_cast<std::size_t>(gpu.isa.tensor_memory_bytes) >= trial.config.mt.mn() * 4 &&
           estimate.registers <= static_cast<std::size_t>(gpu.isa.max_registers_per_wave) &&
           estimate.waves <= static_cast<std::size_t>(gpu.isa.max_waves_per_workgroup);
  });
}

}  // namespace property_test
}  // namespace
