// The prepared selector of any operation.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "origami/selector.hpp"
#include "record.hpp"
#include "selection.hpp"

namespace origami::python {

/// Also keeps the arguments that pickling needs, and the storage of the problem's list field.
template <class Bound>
struct bound_selector_t : basic_selector_t<typename Bound::operation> {
  using configs_t = configs_argument_t<problem_config_t<Bound>>;

  bound_selector_t(const Bound& problem, const hardware_t& gpu, const configs_t& configs, profile_t profile)
      : basic_selector_t<typename Bound::operation>(problem, gpu, copy_configs(configs), profile),
        bound_problem(problem),
        profile_entries(profile.begin(), profile.end()) {}

  Bound bound_problem;
  profile_entries_t profile_entries;
};

template <class Argument>
const Argument& unwrap_argument(const Argument& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): the argument outlives the bound call.
}

template <class Problem>
const Problem& unwrap_argument(const owning_problem_t<Problem>& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): the argument outlives the bound call.
}

/// Adds select, select_index and select_topk with the parameters `Arguments`, which `keywords` name.
template <class... Arguments, class Selector, class... Keywords>
void add_select_methods(nb::class_<Selector>& selector, const Keywords&... keywords) {
  selector.def(
      "select",
      [](const Selector& self, const Arguments&... arguments) { return self.select(unwrap_argument(arguments)...); },
      keywords..., "What select_config returns.");
  selector.def(
      "select_index",
      [](const Selector& self, const Arguments&... arguments) {
        const selection_t best = self.select_index(unwrap_argument(arguments)...);
        return std::pair(best.index, best.latency);
      },
      keywords..., "The index of the fastest config, and its latency.");
  selector.def(
      "select_topk",
      [](const Selector& self, const Arguments&... arguments, std::size_t topk) {
        std::vector<selection_t> buffer(std::min(topk, self.configs().size()));
        std::vector<std::pair<std::size_t, double>> ranking;
        for (const selection_t& entry : self.select_topk(unwrap_argument(arguments)..., std::span(buffer))) {
          ranking.emplace_back(entry.index, entry.latency);
        }
        return ranking;
      },
      keywords..., nb::kw_only(), "topk"_a, "The indices and latencies of the `topk` fastest configs that can run.");
}

/// Binds the class `name`, with the select methods that take a problem. `selector_t(problem, ...)` also constructs it.
template <class Bound>
nb::class_<bound_selector_t<Bound>> bind_selector(nb::module_& module, const char* name) {
  using self_t = bound_selector_t<Bound>;
  const auto create = [](const Bound& problem, const hardware_t& gpu, const typename self_t::configs_t& configs,
                         const profile_argument_t& profile) {
    return new self_t(problem, gpu, configs, get_profile(profile));
  };
  nb::class_<self_t> selector(
      module, name, "Selection among fixed configs for many sizes. It copies its arguments, and threads may share it.");
  const auto add_constructor = [&](nb::class_<self_t> target) {
    target.def(nb::new_(decltype(create)(create)), "problem"_a, "hardware"_a, "configs"_a, make_profile_keyword());
  };
  add_constructor(selector);
  if (const nb::object gemm_selector = module.attr("selector_t"); !gemm_selector.is(selector)) {
    add_constructor(nb::borrow<nb::class_<self_t>>(gemm_selector));
  }
  add_select_methods<Bound>(selector, "problem"_a);
  selector.def_prop_ro(
              "configs", [](const self_t& self) { return self.configs(); }, "Copies of the configs.")
      .def(
          "__repr__",
          [name](const self_t& self) {
            return nb::str("<{} of {} configs on {}>").format(name, self.configs().size(), self.hardware().name.view());
          })
      .def("__reduce__", [](const self_t& self) {
        return nb::make_tuple(nb::type<self_t>(),
                              nb::make_tuple<nb::rv_policy::copy>(self.bound_problem, self.hardware(), self.configs(),
                                                                  self.profile_entries));
      });
  return selector;
}

}  // namespace origami::python
