// Forward attention: its problem, config and candidates, and AMD's step functions in origami::attention.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "origami/compat/attention_steps.hpp"
#include "origami/model.hpp"
#include "origami/ops/attention/candidates.hpp"
#include "origami/select.hpp"

namespace origami::inline ORIGAMI_ABI {

/// The default space has fewer kernels than this on every GPU of the catalog.
inline constexpr std::size_t default_attention_capacity = 1024;

/// Calls `visit(config)` for each kernel of `space` that compiles and fits, with each of its splits and packings.
/// Of the problem, only the heads and the types count, so one list serves every batch, length and mask.
template <std::same_as<attention_problem_t> Problem, std::invocable<const attention_config_t&> Visit>
constexpr void for_each_candidate(const Problem& problem, const hardware_t& gpu, const attention_space_t& space,
                                  Visit visit) {
  detail::with_number([&]<class Number>(std::type_identity<Number>) {
    detail::attention_enumerator_t<Number>(problem, gpu, space).visit_all(visit);
  });
}

/// The kernels of `space` that can run and that `keep` accepts.
template <std::size_t Capacity = default_attention_capacity, std::same_as<attention_problem_t> Problem,
          std::predicate<const attention_config_t&> Keep = detail::keep_all_attention_t>
constexpr bounded_list_t<attention_config_t, Capacity> candidates(const Problem& problem, const hardware_t& gpu,
                                                                  const attention_space_t& space, Keep keep = {}) {
  bounded_list_t<attention_config_t, Capacity> kept;
  for_each_candidate(problem, gpu, space, [&](const attention_config_t& config) {
    if (keep(config)) kept.push_back(config);
  });
  return kept;
}

/// The same, of the default space.
template <std::size_t Capacity = default_attention_capacity, std::same_as<attention_problem_t> Problem,
          std::predicate<const attention_config_t&> Keep = detail::keep_all_attention_t>
constexpr bounded_list_t<attention_config_t, Capacity> candidates(const Problem& problem, const hardware_t& gpu,
                                                                  Keep keep = {}) {
  return candidates<Capacity>(problem, gpu, attention_space_t{}, keep);
}

}  // namespace origami::inline ORIGAMI_ABI
