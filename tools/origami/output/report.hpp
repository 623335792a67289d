// The result of `select` or `explain`, and its text and JSON forms.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "origami/contraction.hpp"
#include "origami/launch.hpp"
#include "output/record.hpp"

namespace origami::cli {

struct ranked_kernel_t {
  record_t config;
  double latency;
};

struct gemm_launch_t {
  problem_t problem;
  launch_plan_t plan;
};

struct report_t {
  std::string_view operation;
  const hardware_t* gpu;
  record_t problem;
  record_t config;
  estimate_t estimate;
  double latency;         ///< Cycles, of the launch as planned.
  record_t details = {};  ///< What the operation adds to estimate_t.
  std::vector<ranked_kernel_t> ranking = {};
  std::optional<gemm_launch_t> gemm = {};
  std::optional<contraction_result_t> contraction = {};

  [[nodiscard]] double get_microseconds() const { return to_microseconds(*gpu, latency); }
  [[nodiscard]] double get_gemm_tflops() const { return compute_perf_gflops(*gpu, gemm->problem, latency) / 1000; }
};

std::string_view get_reduction_name(reduction_t reduction);

/// `has_breakdown` adds the terms of the latency.
void print_report(const report_t& report, bool has_breakdown);
void print_report_json(const report_t& report, bool has_breakdown);

}  // namespace origami::cli
