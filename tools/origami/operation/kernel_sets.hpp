// `origami kernels`: splits a workload into classes of problems that share kernels, and selects a set for each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "input/number_columns.hpp"
#include "operation/gemm.hpp"
#include "origami/kernel_set.hpp"
#include "output/initializer.hpp"
#include "output/kernel_report.hpp"

namespace origami::cli {

template <class Problem>
using problem_list_t = std::vector<basic_weighted_problem_t<Problem>>;

/// The distinct problems with a positive weight, in an order that is independent of the order of the rows.
template <class Problem>
problem_list_t<Problem> read_workload(const option_values_t<Problem>& options, table_reader_t& table,
                                      const weight_columns_t& weights) {
  constexpr std::size_t max_problem_count = 1'000'000;
  const text::row_parser_t parser(table.get_header(), options.problem_fields, options.problem);
  text::list_storage_t& lists = table.get_context().lists;
  std::map<std::string, basic_weighted_problem_t<Problem>> distinct;
  for (std::size_t list_count = 0; table.read_row(); lists.resize(list_count)) {
    const Problem problem = resolve_defaults(parser.parse(table.get_cells(), table.get_context()));
    const double weight = weights.parse_weight(table);
    if (weight == 0) continue;
    std::string key;
    for (const auto& field : options.problem_fields) key += field.format(problem) + ',';
    const auto [entry, is_new] = distinct.try_emplace(key, problem, 0);
    entry->second.weight += weight;
    if (is_new) list_count = lists.size();
    if (distinct.size() > max_problem_count) throw error("the file exceeds the limit of 1 million distinct problems");
  }
  if (distinct.empty()) throw error("every row weighs 0");
  return distinct | std::views::values | std::ranges::to<std::vector>();
}

/// The operation's name, the data types, and the other fields that decide which kernels exist for `problem`.
template <class Problem>
std::string get_set_name(const Problem& problem) {
  std::string name(Problem::operation::name);
  fields_t<Problem>::problem.for_each([&]<class Field>(const Field& field) {
    using value_type = field_value_t<Field, Problem>;
    if constexpr (std::is_enum_v<value_type> || std::is_integral_v<value_type>) {
      if (field.info.name.empty()) return;
      const std::string value = text::format_value(Field::get(problem));
      Problem other = problem;
      Field::set(other, Field::get(fields_t<Problem>::default_problem));
      if (std::is_same_v<value_type, data_type_t>) {
        if (!name.ends_with('_' + value)) name += '_' + value;
      } else if (!Problem::operation::has_same_kernels(problem, other)) {
        name += concatenate("_", field.info.name, "_", value);
      }
    }
  });
  return name;
}

template <class Problem>
std::map<std::string, problem_list_t<Problem>> split_workload(const problem_list_t<Problem>& workload) {
  std::map<std::string, problem_list_t<Problem>> classes;
  for (const auto& weighted : workload) {
    if constexpr (gemm_problem<Problem>) {
      classes[get_gemm_set_name(weighted.problem)].push_back(weighted);
    } else {
      const auto has_same_kernels = [&weighted](const auto& entry) {
        return Problem::operation::has_same_kernels(entry.second.front().problem, weighted.problem);
      };
      if (const auto match = std::ranges::find_if(classes, has_same_kernels); match != classes.end()) {
        match->second.push_back(weighted);
        continue;
      }
      std::string name = get_set_name(weighted.problem);
      if (classes.contains(name)) name += concatenate("_", classes.size());
      classes[name].push_back(weighted);
    }
  }
  return classes;
}

template <class Problem>
kernel_selection_t select_kernel_set(const option_values_t<Problem>& options, const kernel_list_t<Problem>& kernel_list,
                                     problem_list_t<Problem>& workload, bool counts_calls,
                                     const kernel_set_options_t& set_options) {
  const hardware_t& gpu = *options.query.gpu;
  const profile_t profile = options.query.profile;
  const auto candidates = kernel_list.get_kernels(workload.front().problem, gpu);
  if (counts_calls) {
    for (auto& [problem, weight] : workload)
      weight *= select_index(problem, gpu, std::span(candidates), profile).latency;
  }
  const auto split = set_options.splits_at_launch ? split_bound_t::at_launch : split_bound_t::at_compile_time;
  const auto sets = kernel_sets(workload, gpu, std::span(candidates), set_options.count, profile, split);

  kernel_selection_t selection{.problem_count = workload.size(), .candidate_count = candidates.size()};
  for (const kernel_set_t& set : sets) selection.losses.push_back(set.loss);
  std::vector<problem_config_t<Problem>> kernels;
  for (const std::size_t index : sets.back().indices) {
    kernels.push_back(candidates[index]);
    selection.kernels.push_back({.config = make_record(candidates[index], options.config_fields),
                                 .initializer = format_initializer<Problem>(candidates[index])});
  }
  for (const auto& weighted : workload) {
    const std::span<const problem_config_t<Problem>> list = kernels;
    ++selection.kernels[select_index(weighted.problem, gpu, list, profile).index].problem_count;
  }
  return selection;
}

}  // namespace origami::cli
