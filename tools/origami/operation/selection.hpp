// Selection for `select` and `explain`.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

#include "operation/kernel_list.hpp"
#include "origami/launch.hpp"
#include "origami/select.hpp"
#include "output/report.hpp"

namespace origami::cli {

/// GEMM alone has launch plans and contractions.
template <class Problem>
concept gemm_problem = std::same_as<Problem, problem_t>;

template <class Config>
struct choice_t {
  Config config;
  double latency;
};

/// The kernel to launch, given the selector's choice among `kernels`.
template <class Problem, class Config>
choice_t<Config> finalize_choice([[maybe_unused]] const Problem& problem, [[maybe_unused]] const hardware_t& gpu,
                                 std::span<const Config> kernels, const selection_t& fastest,
                                 [[maybe_unused]] profile_t profile) {
  if constexpr (gemm_problem<Problem>) {
    launch_plan_t plan;
    try {
      plan = plan_launch(problem, gpu, kernels[fastest.index], profile);
    } catch (const error&) {  // Its grid or workspace exceeds a limit: take the fastest kernel that is within them.
      plan = plan_launch(problem, gpu, kernels, profile);
    }
    return {plan.config, plan.latency};
  } else {
    return {kernels[fastest.index], fastest.latency};
  }
}

/// Throws, naming the cause, if no kernel can run.
template <class Problem, class Config>
report_t make_report(const option_values_t<Problem>& options, const Problem& problem, std::span<const Config> kernels,
                     std::size_t top_count) {
  const hardware_t& gpu = *options.query.gpu;
  const profile_t profile = options.query.profile;
  const choice_t<Config> choice =
      finalize_choice(problem, gpu, kernels, select_index(problem, gpu, kernels, profile), profile);
  const auto estimate = explain(problem, gpu, choice.config, profile);
  report_t report{.operation = Problem::operation::name,
                  .gpu = &gpu,
                  .problem = make_record(problem, options.problem_fields),
                  .config = make_record(choice.config, options.config_fields),
                  .estimate = static_cast<const estimate_t&>(estimate),
                  .latency = choice.latency};
  if constexpr (requires { fields_t<Problem>::estimate; }) {
    using estimate_type = std::remove_const_t<decltype(estimate)>;
    report.details = make_record(estimate, text::make_text_fields<estimate_type, fields_t<Problem>::estimate>());
  }
  for (const auto& ranked : select_topk_configs(problem, gpu, kernels, top_count, profile)) {
    report.ranking.push_back({make_record(ranked.config, options.config_fields), ranked.latency});
  }
  if constexpr (gemm_problem<Problem>) {
    report.gemm = {problem, plan_launch(problem, gpu, choice.config, profile)};
  }
  return report;
}

template <class Problem>
report_t select_from_options(const option_values_t<Problem>& options, std::size_t top_count) {
  const Problem problem = options.get_required_problem();
  const auto kernels = kernel_list_t(options).get_kernels(problem, *options.query.gpu);
  return make_report(options, problem, std::span(kernels), top_count);
}

}  // namespace origami::cli
