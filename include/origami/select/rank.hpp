// A list of configs in the order of their predicted times.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "origami/select/best.hpp"
#include "origami/select/sorter.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Lets a vector construct the result of `make()` in place.
template <class Make>
struct deferred_result_t {
  Make make;

  // NOLINTNEXTLINE(*-explicit-constructor)
  constexpr operator std::invoke_result_t<Make>() const { return make(); }
};

/// Makes the entries of rank_configs.
template <class Config>
struct result_maker_t {
  const Config* configs;

  constexpr basic_prediction_result_t<Config> operator()(std::size_t index, double latency) const {
    return {latency, configs[index]};
  }
};

/// `make_entry(index, latency)` for the first `count` configs that can run, in order; or, if none can, for the first
/// `count` of them all.
template <class Operation, class Number, class MakeEntry>
constexpr auto compute_ranking(const typename Operation::problem_type& problem, const hardware_t& gpu,
                               config_span_t<Operation> configs, std::size_t count, profile_t profile,
                               MakeEntry make_entry) {
  check_config_count(configs.size());
  sorter_t<Operation, Number> sorter(configs);
  score_blocks<Operation, Number>(problem, gpu, configs, profile,
                                  [&](const Number& times_ns, const auto& block) { sorter.add(times_ns, block); });
  const std::size_t size = sorter.sort_first(count);
  std::vector<decltype(make_entry(0, 0.))> entries;
  entries.reserve(size);
  // Vectorized for the same reason as make_result.
  run_vectorized<Number>([&, size, make_entry] {
    for (std::size_t rank = 0; rank < size; ++rank) {
      const score_t score = sorter.get_score(rank);
      const auto make = [&] { return make_entry(score.index, to_cycles(gpu, score.ns)); };
      entries.emplace_back(deferred_result_t<decltype(make)>{make});
    }
  });
  return entries;
}

/// The first `count` entries of rank_configs, from the times of all configs.
template <class Operation, class Config = typename Operation::config_type>
constexpr std::vector<basic_prediction_result_t<Config>> rank_list(const typename Operation::problem_type& problem,
                                                                   const hardware_t& gpu,
                                                                   config_span_t<Operation> configs, std::size_t count,
                                                                   profile_t profile) {
  return with_list_number(configs.size(), [&]<class Number>(std::type_identity<Number>) {
    return compute_ranking<Operation, Number>(problem, gpu, configs, count, profile,
                                              result_maker_t<Config>{configs.data()});
  });
}

/// The same entries. A search finds a few of them sooner.
template <class Operation, class Config = typename Operation::config_type>
constexpr std::vector<basic_prediction_result_t<Config>> find_top_configs(
    const typename Operation::problem_type& problem, const hardware_t& gpu, config_span_t<Operation> configs,
    std::size_t count, profile_t profile) {
  constexpr std::size_t max_searched_count = 8;
  if (count > 0 && count <= max_searched_count) {
    selection_t storage[max_searched_count];
    top_scores_t<Operation> scores(configs.data(), {storage, count});
    search_list<Operation>(problem, gpu, configs, profile, scores);
    const std::span<const selection_t> top = scores.finish(gpu);
    std::vector<basic_prediction_result_t<Config>> results;
    results.reserve(top.size());
    for (const auto& [index, latency] : top) results.push_back(make_result(latency, configs[index]));
    if (!results.empty()) return results;
  }
  return rank_list<Operation>(problem, gpu, configs, count, profile);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
