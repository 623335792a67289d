// Selection among fixed configs for many sizes.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "origami/io/log/evaluation.hpp"
#include "origami/ops/gemm/operation.hpp"
#include "origami/select/prepared.hpp"

namespace origami::inline ORIGAMI_ABI {

/// Does once what depends only on the kernels, the GPU, and the problem's types, layout and CU budget.
/// It keeps copies of its arguments, and threads may share it.
template <operation Operation>
class basic_selector_t {
 public:
  using problem_type = typename Operation::problem_type;
  using config_type = typename Operation::config_type;
  using size_type = typename Operation::size_type;
  using result_type = basic_prediction_result_t<config_type>;

  template <convertible_range<config_type> Range = std::vector<config_type>>
  constexpr basic_selector_t(const problem_type& problem, const hardware_t& gpu, Range&& configs,
                             profile_t profile = {})
      : problem_(problem),
        gpu_(gpu),
        configs_(detail::to_vector<config_type>(configs)),
        profile_(profile.begin(), profile.end()) {
    detail::check_config_count(configs_.size());
    if (!std::is_constant_evaluated()) prepared_ = detail::prepare_list<Operation>(problem, gpu, configs_, profile);
  }

  /// What select_config returns for the selector's problem at this size. It allocates nothing.
  [[nodiscard]] constexpr result_type select(const size_type& size) const { return get_result(select_index(size)); }
  [[nodiscard]] constexpr result_type select(const size_type& size, std::size_t batch) const {
    return get_result(select_index(size, batch));
  }

  /// What select_config returns for `problem`. One whose types or layout differ from the selector's is not prepared.
  template <std::same_as<problem_type> Problem>
  [[nodiscard]] constexpr result_type select(const Problem& problem) const {
    return get_result(select_index(problem));
  }

  /// The same choices, without a copy of the config.
  [[nodiscard]] constexpr selection_t select_index(const size_type& size) const {
    return find_best(Operation::resize(problem_, size), true);
  }
  [[nodiscard]] constexpr selection_t select_index(const size_type& size, std::size_t batch) const {
    return find_best(Operation::resize(problem_, size, batch), true);
  }
  template <std::same_as<problem_type> Problem>
  [[nodiscard]] constexpr selection_t select_index(const Problem& problem) const {
    return find_best(problem, Operation::has_same_kernels(problem_, problem));
  }

  /// Writes the fastest configs that can run to `results`, in the order of rank_configs, and returns the part that it
  /// wrote: less than `results` if fewer can run. It allocates nothing, and its time grows with `results.size()`.
  [[nodiscard]] constexpr std::span<selection_t> select_topk(const size_type& size,
                                                             std::span<selection_t> results) const {
    return find_top(Operation::resize(problem_, size), true, results);
  }
  [[nodiscard]] constexpr std::span<selection_t> select_topk(const size_type& size, std::size_t batch,
                                                             std::span<selection_t> results) const {
    return find_top(Operation::resize(problem_, size, batch), true, results);
  }
  template <std::same_as<problem_type> Problem>
  [[nodiscard]] constexpr std::span<selection_t> select_topk(const Problem& problem,
                                                             std::span<selection_t> results) const {
    return find_top(problem, Operation::has_same_kernels(problem_, problem), results);
  }

  [[nodiscard]] constexpr const std::vector<config_type>& configs() const { return configs_; }
  [[nodiscard]] constexpr const problem_type& problem() const { return problem_; }
  [[nodiscard]] constexpr const hardware_t& hardware() const { return gpu_; }

 private:
  [[nodiscard]] constexpr std::span<selection_t> find_top(const problem_type& problem, bool is_prepared,
                                                          std::span<selection_t> results) const {
    if (results.empty()) return results;
    detail::log_evaluations<Operation>(problem, gpu_, configs_, profile_);
    detail::top_scores_t<Operation> scores(configs_.data(), results);
    if (is_prepared && !std::is_constant_evaluated()) {
      prepared_.search(problem, scores);
    } else {
      detail::search_list<Operation>(problem, gpu_, configs_, profile_, scores);
    }
    return scores.finish(gpu_);
  }

  [[nodiscard]] constexpr selection_t find_best(const problem_type& problem, bool is_prepared) const {
    selection_t best{};
    if (find_top(problem, is_prepared, {&best, 1}).empty()) {
      detail::throw_no_config_error<Operation>(problem, gpu_, configs_);
    }
    return best;
  }

  [[nodiscard]] constexpr result_type get_result(const selection_t& selection) const {
    return detail::make_result(selection.latency, configs_[selection.index]);
  }

  problem_type problem_;
  hardware_t gpu_;
  std::vector<config_type> configs_;
  std::vector<profile_entry_t> profile_;
  detail::prepared_list_t<Operation> prepared_;
};

template <class Problem, class Range = std::vector<problem_config_t<Problem>>>
basic_selector_t(const Problem&, const hardware_t&, Range&&, profile_t = {})
    -> basic_selector_t<typename Problem::operation>;

using selector_t = basic_selector_t<gemm_operation_t>;

}  // namespace origami::inline ORIGAMI_ABI
