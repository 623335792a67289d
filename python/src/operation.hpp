// The functions that every operation has. Each file under ops/ instantiates them for one operation, and with them its
// model.
#pragma once

#include "calibration.hpp"
#include "origami/candidates.hpp"
#include "record.hpp"
#include "rows.hpp"
#include "selector.hpp"

namespace origami::python {

/// The choices of one parameter of a kernel space; empty for the default.
using choices_argument_t = std::vector<int>;

inline auto make_choices_keyword(const char* name) { return nb::arg(name).sig("()") = nb::tuple(); }

inline choices_t copy_choices(const char* name, const choices_argument_t& choices) {
  constexpr std::size_t capacity = std::extent_v<decltype(choices_t::items)>;
  if (choices.size() > capacity) detail::throw_error(name, " has ", choices.size(), " choices, over ", capacity);
  return copy_to_bounded_list<choices_t>(choices);
}

/// for_each_candidate's configs, which unlike `candidates` has no capacity.
template <class Problem, class Space>
std::vector<problem_config_t<Problem>> list_candidates(const Problem& problem, const hardware_t& gpu,
                                                       const Space& space) {
  std::vector<problem_config_t<Problem>> configs;
  for_each_candidate(problem, gpu, space, [&](const problem_config_t<Problem>& config) { configs.push_back(config); });
  return configs;
}

template <class Config>
void bind_prediction_result(nb::module_& module, const char* name,
                            basic_prediction_result_t<Config> (*make_default)()) {
  using result_t = basic_prediction_result_t<Config>;
  record_t<result_t>(module, name, "A config with its predicted time.", make_default)
      .add_field("latency", &result_t::latency,
                 "Cycles at compute_clock_ghz for the whole problem; sys.float_info.max if the kernel cannot run.")
      .add_field("config", &result_t::config, "A copy of the candidate.");
}

/// The problem, its config and its estimate must be bound already. See bind_selection for `Model`.
template <class Bound, class... Model>
void bind_operation(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  bind_selection<Bound, Model...>(module);
  bind_kernel_sets<Bound>(module);
  bind_rows<Bound>(module);
  bind_measurements<Bound>(module);
  module.def(
      "resolve_defaults",
      [](Bound bound) {
        Problem& problem = bound;
        problem = resolve_defaults(problem);
        return bound;
      },
      "problem"_a, "A copy of the problem with the fields that the model derives.");
  module.def(
      "explain",
      [](const Bound& problem, const hardware_t& gpu, const problem_config_t<Problem>& config,
         const profile_argument_t& profile) { return explain<Problem>(problem, gpu, config, get_profile(profile)); },
      "problem"_a, "hardware"_a, "config"_a, nb::kw_only(), make_profile_keyword(),
      "The latency that selection gives the config, with its terms, or why the kernel cannot run.");
}

}  // namespace origami::python
