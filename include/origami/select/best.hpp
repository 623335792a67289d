// The best config of a list.
#pragma once

#include <cstddef>
#include <type_traits>

#include "origami/model/explain.hpp"
#include "origami/model/rejection_error.hpp"
#include "origami/select/score.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// For a list of which no config can run. Reports the last one in the tie order, which has the smallest tile.
template <class Operation>
[[gnu::noinline]] constexpr void throw_no_config_error(const typename Operation::problem_type& problem,
                                                       const hardware_t& gpu, config_span_t<Operation> configs) {
  const auto* last = configs.data();
  for (const auto& config : configs) last = precedes_in_tie<Operation>(*last, config) ? &config : last;
  throw_if_rejected(compute_estimate<Operation>(problem, gpu, *last, {}), Operation::get_tile(*last), gpu);
}

template <class Operation>
constexpr void search_list(const typename Operation::problem_type& problem, const hardware_t& gpu,
                           config_span_t<Operation> configs, profile_t profile, top_scores_t<Operation>& scores) {
  if (configs.size() == 1) {
    // It needs no gather, and narrow lanes take less time to set up.
    scores.add({predict_config_ns<Operation>(problem, gpu, configs[0], profile), 0});
    return;
  }
  with_list_number(configs.size(), [&]<class Number>(std::type_identity<Number>) {
    search_configs<Operation, Number>(problem, gpu, configs, profile, scores);
  });
}

/// Without wide registers, GCC copies a config with a string instruction, which takes as long as evaluating it.
template <class Config>
constexpr basic_prediction_result_t<Config> make_result(double latency, const Config& config) {
  return with_list_number(1, [&]<class Number>(std::type_identity<Number>) {
    return run_vectorized<Number>([latency, &config] { return basic_prediction_result_t<Config>{latency, config}; });
  });
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
