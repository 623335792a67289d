// Picks the fastest config for a problem. `Problem` is any operation's problem; a braced list is a problem_t.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "origami/compat/attention.hpp"
#include "origami/model.hpp"
#include "origami/select/rank.hpp"
#include "origami/selector.hpp"

namespace origami::inline ORIGAMI_ABI {

template <class Range>
concept config_range = convertible_range<Range, config_t>;

/// The index of the fastest config. Fails, naming the cause, if the list is empty or none can run.
template <class Problem = problem_t,
          convertible_range<problem_config_t<Problem>> Range = std::vector<problem_config_t<Problem>>>
constexpr selection_t select_index(const Problem& problem, const hardware_t& gpu, Range&& configs,
                                   profile_t profile = {}) {
  using Operation = typename Problem::operation;
  const auto list = detail::to_contiguous<problem_config_t<Problem>>(configs);
  detail::log_evaluations<Operation>(problem, gpu, list, profile);
  selection_t best{};
  detail::top_scores_t<Operation> scores(list.data(), {&best, 1});
  detail::search_list<Operation>(problem, gpu, list, profile, scores);
  if (scores.finish(gpu).empty()) detail::throw_no_config_error<Operation>(problem, gpu, list);
  return best;
}

/// The fastest config. It allocates nothing for a contiguous range.
template <class Problem = problem_t,
          convertible_range<problem_config_t<Problem>> Range = std::vector<problem_config_t<Problem>>>
constexpr basic_prediction_result_t<problem_config_t<Problem>> select_config(const Problem& problem,
                                                                             const hardware_t& gpu, Range&& configs,
                                                                             profile_t profile = {}) {
  const auto list = detail::to_contiguous<problem_config_t<Problem>>(configs);
  const selection_t best = select_index(problem, gpu, list, profile);
  return detail::make_result(best.latency, list[best.index]);
}

/// Every config that can run, fastest first. If none can, all of them, with latency DBL_MAX.
template <class Problem = problem_t,
          convertible_range<problem_config_t<Problem>> Range = std::vector<problem_config_t<Problem>>>
constexpr std::vector<basic_prediction_result_t<problem_config_t<Problem>>> rank_configs(const Problem& problem,
                                                                                         const hardware_t& gpu,
                                                                                         Range&& configs,
                                                                                         profile_t profile = {}) {
  using Operation = typename Problem::operation;
  const auto list = detail::to_contiguous<problem_config_t<Problem>>(configs);
  detail::log_evaluations<Operation>(problem, gpu, list, profile);
  return detail::rank_list<Operation>(problem, gpu, list, SIZE_MAX, profile);
}

/// The first `topk` of rank_configs.
template <class Problem = problem_t,
          convertible_range<problem_config_t<Problem>> Range = std::vector<problem_config_t<Problem>>>
constexpr std::vector<basic_prediction_result_t<problem_config_t<Problem>>> select_topk_configs(
    const Problem& problem, const hardware_t& gpu, Range&& configs, std::size_t topk, profile_t profile = {}) {
  using Operation = typename Problem::operation;
  const auto list = detail::to_contiguous<problem_config_t<Problem>>(configs);
  detail::log_evaluations<Operation>(problem, gpu, list, profile);
  return detail::find_top_configs<Operation>(problem, gpu, list, topk, profile);
}

// AMD's forms, in which `model` says whether the problem_t is a GEMM or attention.

template <config_range Range = std::vector<config_t>>
constexpr auto select_index(const problem_t& problem, const hardware_t& gpu, Range&& configs, model_t model,
                            profile_t profile = {}) {
  return detail::with_model(problem, model,
                            [&](const auto& selected) { return select_index(selected, gpu, configs, profile); });
}

template <config_range Range = std::vector<config_t>>
constexpr auto select_config(const problem_t& problem, const hardware_t& gpu, Range&& configs, model_t model,
                             profile_t profile = {}) {
  return detail::with_model(problem, model,
                            [&](const auto& selected) { return select_config(selected, gpu, configs, profile); });
}

template <config_range Range = std::vector<config_t>>
constexpr auto select_topk_configs(const problem_t& problem, const hardware_t& gpu, Range&& configs, std::size_t topk,
                                   model_t model, profile_t profile = {}) {
  return detail::with_model(
      problem, model, [&](const auto& selected) { return select_topk_configs(selected, gpu, configs, topk, profile); });
}

template <config_range Range = std::vector<config_t>>
constexpr auto rank_configs(const problem_t& problem, const hardware_t& gpu, Range&& configs, model_t model,
                            profile_t profile = {}) {
  return detail::with_model(problem, model,
                            [&](const auto& selected) { return rank_configs(selected, gpu, configs, profile); });
}

/// select_config for one FP16 GEMM with A = T and B = N.
template <config_range Range = std::vector<config_t>>
constexpr prediction_result_t select_config_mnk(std::size_t m, std::size_t n, std::size_t k, const hardware_t& gpu,
                                                Range&& configs, profile_t profile = {}) {
  constexpr data_type_t half = data_type_t::Half;
  return select_config({.size = {m, n, k},
                        .a_transpose = transpose_t::T,
                        .a_dtype = half,
                        .b_dtype = half,
                        .c_dtype = half,
                        .d_dtype = half,
                        .mi_dtype = half},
                       gpu, configs, profile);
}

}  // namespace origami::inline ORIGAMI_ABI
