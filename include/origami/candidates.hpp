// The kernels that can run on a GPU for given types.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "origami/bounded_list.hpp"
#include "origami/ops/gemm/candidates.hpp"

namespace origami::inline ORIGAMI_ABI {

/// It holds every default space, each of which one constant expression can list and rank.
inline constexpr std::size_t default_candidate_capacity = 512;

namespace detail {

struct keep_all_t {
  constexpr bool operator()(const config_t& /*config*/) const { return true; }
};

template <class Problem>
concept has_gemm_configs = std::same_as<problem_config_t<Problem>, config_t>;

}  // namespace detail

/// Calls `visit(config)` for each kernel of `space` that can run and does not spill. Of the problem, only the types,
/// transposes and scale blocks count. There is no limit on the number of kernels.
template <std::invocable<const config_t&> Visit>
constexpr void for_each_candidate(const problem_t& problem, const hardware_t& gpu, const kernel_space_t& space,
                                  Visit visit) {
  detail::with_number([&]<class Number>(std::type_identity<Number>) {
    detail::candidate_generator_t<Number>(problem, gpu, space).visit_candidates(visit);
  });
}

/// The kernels of for_each_candidate that `keep` accepts, with mt, mi, waves, stages and occupancy set.
template <std::size_t Capacity = default_candidate_capacity, detail::has_gemm_configs Problem = problem_t,
          std::predicate<const config_t&> Keep = detail::keep_all_t>
constexpr bounded_list_t<config_t, Capacity> candidates(const Problem& problem, const hardware_t& gpu,
                                                        const kernel_space_t& space, Keep keep = {}) {
  bounded_list_t<config_t, Capacity> kept;
  for_each_candidate(problem, gpu, space, [&](const config_t& config) {
    if (keep(config)) kept.push_back(config);
  });
  return kept;
}

/// The same, of the default space.
template <std::size_t Capacity = default_candidate_capacity, detail::has_gemm_configs Problem = problem_t,
          std::predicate<const config_t&> Keep = detail::keep_all_t>
constexpr bounded_list_t<config_t, Capacity> candidates(const Problem& problem, const hardware_t& gpu, Keep keep = {}) {
  return candidates<Capacity>(problem, gpu, kernel_space_t{}, keep);
}

}  // namespace origami::inline ORIGAMI_ABI
