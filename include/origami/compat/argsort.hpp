// AMD's ranking by index, which copies no config.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "origami/compat/attention.hpp"
#include "origami/io/log/evaluation.hpp"
#include "origami/select/rank.hpp"

namespace origami::inline ORIGAMI_ABI {

struct argsort_result_t {
  std::size_t index;  ///< Into the list; not config_t::index.
  double latency;
};

namespace detail {

template <class Operation>
constexpr std::vector<argsort_result_t> argsort(const typename Operation::problem_type& problem, const hardware_t& gpu,
                                                std::span<const config_t> configs, profile_t profile) {
  log_evaluations<Operation>(problem, gpu, configs, profile);
  return with_list_number(configs.size(), [&]<class Number>(std::type_identity<Number>) {
    return compute_ranking<Operation, Number>(
        problem, gpu, configs, configs.size(), profile,
        [](std::size_t index, double latency) { return argsort_result_t{index, latency}; });
  });
}

}  // namespace detail

/// The entries of rank_configs, as indices.
template <class = void>
constexpr std::vector<argsort_result_t> argsort_configs(const problem_t& problem, const hardware_t& gpu,
                                                        std::span<const config_t> configs,
                                                        model_t model = model_t::gemm, profile_t profile = {}) {
  return detail::with_model(problem, model, [&]<class Problem>(const Problem& selected) {
    return detail::argsort<typename Problem::operation>(selected, gpu, configs, profile);
  });
}

}  // namespace origami::inline ORIGAMI_ABI
