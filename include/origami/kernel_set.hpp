// Which few kernels to ship: those with the least slowdown on a workload.
#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "origami/bounded_list.hpp"
#include "origami/select.hpp"
#include "origami/select/kernel_search.hpp"

namespace origami::inline ORIGAMI_ABI {

using weighted_problem_t = basic_weighted_problem_t<problem_t>;
using workload_t = std::span<const weighted_problem_t>;

namespace detail {

/// Of a contiguous range of basic_weighted_problem_t.
template <class Workload>
using workload_operation_t = typename decltype(std::ranges::data(std::declval<const Workload&>())->problem)::operation;

template <class Workload>
using workload_config_t = typename workload_operation_t<Workload>::config_type;

}  // namespace detail

/// The sets of 1, 2 ... `count` kernels, each of which no single exchange improves. It ends early once nothing is lost.
template <class Workload = workload_t, convertible_range<detail::workload_config_t<Workload>> Range =
                                           std::vector<detail::workload_config_t<Workload>>>
constexpr std::vector<kernel_set_t> kernel_sets(const Workload& workload, const hardware_t& gpu, Range&& configs,
                                                std::size_t count, profile_t profile = {},
                                                split_bound_t split = split_bound_t::at_compile_time) {
  if (count == 0) detail::throw_error("count is 0, but a set needs at least 1 kernel");
  const auto list = detail::to_contiguous<detail::workload_config_t<Workload>>(configs);
  detail::kernel_search_t<detail::workload_operation_t<Workload>> search(workload, gpu, list, profile, split);
  std::vector<kernel_set_t> sets;
  while (sets.size() < count && search.grow()) sets.push_back(search.get_set());
  return sets;
}

/// The last of kernel_sets, as a list that can be a constant and be dispatched among.
template <
    std::size_t Count, class Workload = workload_t,
    convertible_range<detail::workload_config_t<Workload>> Range = std::vector<detail::workload_config_t<Workload>>>
constexpr bounded_list_t<detail::workload_config_t<Workload>, Count> choose_kernels(const Workload& workload,
                                                                                    const hardware_t& gpu,
                                                                                    Range&& configs,
                                                                                    profile_t profile = {}) {
  const auto list = detail::to_contiguous<detail::workload_config_t<Workload>>(configs);
  const std::vector<kernel_set_t> sets = kernel_sets(workload, gpu, list, Count, profile);
  bounded_list_t<detail::workload_config_t<Workload>, Count> chosen;
  for (const std::size_t index : sets.back().indices) chosen.push_back(list[index]);
  return chosen;
}

}  // namespace origami::inline ORIGAMI_ABI
