// Selection, ranking and kernel sets, for any operation. `Bound` is the operation's problem as Python holds it: the
// problem type, or its owning_problem_t.
#pragma once

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <cfloat>
#include <cstddef>
#include <utility>

#include "config_reader.hpp"
#include "origami/kernel_set.hpp"
#include "origami/select.hpp"
#include "profile.hpp"

namespace origami::python {

template <class Bound>
using problem_type_t = typename Bound::operation::problem_type;

template <class Config>
using configs_argument_t = nb::typed<nb::iterable, Config>;

/// Iterates over `configs` once.
template <class Config>
std::vector<Config> copy_configs(const configs_argument_t<Config>& configs) {
  const nb::list list = nb::isinstance<nb::list>(configs) ? nb::borrow<nb::list>(configs) : nb::list(configs);
  const nb::handle config_class = nb::type<Config>();
  std::vector<Config> copies;
  copies.reserve(list.size());
  for (const nb::handle item : list) {
    if (!(item.type().is(config_class) || nb::isinstance<Config>(item)) || !nb::inst_ready(item)) {
      raise_type_error("configs[{}] is {!r}; expected {}", copies.size(), item, config_class.attr("__name__"));
    }
    copies.push_back(*nb::inst_ptr<Config>(item));
  }
  return copies;
}

/// `Model` is model_t for GEMM, whose calls take AMD's `model` argument, and empty for other operations.
template <class Bound, class... Model>
void bind_selection(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  using Config = problem_config_t<Problem>;
  const auto bind = [&](const char* name, auto select, const char* doc) {
    module.def(
        name,
        [select](const Bound& problem, const hardware_t& gpu, const configs_argument_t<Config>& configs, Model... model,
                 const profile_argument_t& profile) {
          return select(problem, gpu, copy_configs(configs), model..., get_profile(profile));
        },
        "problem"_a, "hardware"_a, "configs"_a, ("model"_a = Model::gemm)..., nb::kw_only(), make_profile_keyword(),
        doc);
  };
  bind(
      "select_config", [](const Problem& problem, const auto&... rest) { return select_config(problem, rest...); },
      "The fastest config. RuntimeError, with the cause, if the list is empty or no config can run.");
  bind(
      "select_index",
      [](const Problem& problem, const auto&... rest) {
        const selection_t best = select_index(problem, rest...);
        return std::pair(best.index, best.latency);
      },
      "The index of the fastest config, and its latency.");
  bind(
      "rank_configs", [](const Problem& problem, const auto&... rest) { return rank_configs(problem, rest...); },
      "Every config that can run, fastest first. If none can, all of them, with latency sys.float_info.max.");
  module.def(
      "select_topk_configs",
      [](const Bound& problem, const hardware_t& gpu, const configs_argument_t<Config>& configs, std::size_t topk,
         Model... model, const profile_argument_t& profile) {
        return select_topk_configs(static_cast<const Problem&>(problem), gpu, copy_configs(configs), topk, model...,
                                   get_profile(profile));
      },
      "problem"_a, "hardware"_a, "configs"_a, "topk"_a, ("model"_a = Model::gemm)..., nb::kw_only(),
      make_profile_keyword(), "The first `topk` of rank_configs.");
}

template <class Bound>
void bind_kernel_sets(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  using weighted_t = std::pair<Bound, double>;
  module.def(
      "kernel_sets",
      [](const std::vector<std::variant<Bound, weighted_t>>& entries, const hardware_t& gpu,
         const configs_argument_t<problem_config_t<Problem>>& configs, std::size_t count,
         const profile_argument_t& profile, const choice_t<split_bound_t>& split) {
        std::vector<basic_weighted_problem_t<Problem>> workload;
        for (const auto& entry : entries) {
          const weighted_t* weighted = std::get_if<weighted_t>(&entry);
          const Problem& problem = weighted ? weighted->first : std::get<Bound>(entry);
          workload.push_back({problem, weighted ? weighted->second : 1});
        }
        return kernel_sets(workload, gpu, copy_configs(configs), count, get_profile(profile),
                           parse_choice<split_bound_t>(split));
      },
      "workload"_a, "hardware"_a, "configs"_a, "count"_a, nb::kw_only(), make_profile_keyword(),
      "split"_a = "at_compile_time",
      "The sets of 1 to `count` configs with the least slowdown on a list of problems or (problem, weight) pairs.");
}

/// The indices of the first `count` configs of the ranking; empty if none can run. The model's errors are correlated
/// among the configs of one tile, so more than two of them are kept only when no other tile remains.
template <class Problem>
std::vector<std::size_t> prune_configs(const Problem& problem, const hardware_t& gpu,
                                       const std::vector<problem_config_t<Problem>>& configs, std::size_t count,
                                       profile_t profile) {
  constexpr std::ptrdiff_t max_configs_per_tile = 2;
  constexpr std::size_t depth_factor = 6;
  // A ranking copies its configs, so it is only as deep as is needed.
  for (std::size_t depth = depth_factor * std::clamp<std::size_t>(count, 1, configs.size() + 1);;
       depth *= depth_factor) {
    const auto ranking = select_topk_configs(problem, gpu, configs, depth, profile);
    std::vector<std::size_t> kept;
    std::vector<std::size_t> surplus;
    for (const auto& [latency, config] : ranking) {
      if (latency == DBL_MAX || kept.size() == count) return kept;
      const dim3_t tile = Problem::operation::get_tile(config);
      const auto has_tile = [&](std::size_t index) { return Problem::operation::get_tile(configs[index]) == tile; };
      (std::ranges::count_if(kept, has_tile) < max_configs_per_tile ? kept : surplus).push_back(config.index);
    }
    if (ranking.size() < depth) {
      surplus.resize(std::min(surplus.size(), count - kept.size()));
      kept.insert(kept.end(), surplus.begin(), surplus.end());
      return kept;
    }
  }
}

template <class Bound>
void bind_pruning(nb::module_& module) {
  using Problem = problem_type_t<Bound>;
  module.def(
      "_prune",
      [](const Bound& problem, const hardware_t& gpu, config_reader_t& reader, const nb::iterable& configs,
         const nb::dict& arguments, std::size_t count, const profile_argument_t& profile) {
        return prune_configs<Problem>(problem, gpu, reader.read(configs, problem_config_t<Problem>{}, arguments), count,
                                      get_profile(profile));
      },
      "problem"_a, "hardware"_a, "reader"_a, "triton_configs"_a, "arguments"_a, "count"_a, "profile"_a.none(),
      "The indices of the Triton configs that top_configs keeps.");
}

}  // namespace origami::python
