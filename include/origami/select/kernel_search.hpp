// Searches for the few kernels with the least slowdown on a workload.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "origami/select/best.hpp"

namespace origami::inline ORIGAMI_ABI {

template <class Problem>
struct basic_weighted_problem_t {
  Problem problem;
  double weight = 1;  ///< How much its slowdown counts. For the least total time, give its calls times its latency.
};

struct kernel_set_t {
  std::vector<std::size_t> indices;  ///< Into the list of configs.
  /// The weighted mean slowdown against the whole list: 0.02 is 2%. A problem that none of them can run counts 10^6.
  double loss = 0;
};

/// When a kernel that splits k learns into how many parts. If at launch, configs that differ only in a split_k over 1
/// are one kernel: they count once, and are chosen together.
enum class split_bound_t : std::uint8_t { at_compile_time, at_launch };

/// Problems times configs: a search holds a float for each pair.
inline constexpr std::size_t max_workload_pairs = std::size_t{1} << 28U;

namespace detail {

template <class Operation>
using workload_span_t = std::span<const basic_weighted_problem_t<typename Operation::problem_type>>;

template <class Operation>
constexpr double sum_weights(workload_span_t<Operation> workload) {
  double total = 0;
  for (const auto& entry : workload) {
    check_range("workload.weight", entry.weight, 0, DBL_MAX / max_workload_pairs);
    total += entry.weight;
  }
  if (total == 0) throw_error("the workload has no problem with a positive weight");
  return total;
}

/// What each problem adds to the loss on each config, one config after the other.
template <class Operation>
constexpr std::vector<float> compute_loss_table(workload_span_t<Operation> workload, const hardware_t& gpu,
                                                config_span_t<Operation> configs, profile_t profile) {
  constexpr double worst_slowdown = 1e6;
  check_config_count(configs.size());
  if (workload.size() > max_workload_pairs / configs.size()) {
    throw_error("a workload of ", workload.size(), " problems on ", configs.size(), " configs is over 2^28 pairs");
  }
  const double total = sum_weights<Operation>(workload);
  std::vector<float> table(workload.size() * configs.size(), 0.F);
  const std::size_t stride = workload.size();
  float* column = table.data();
  for (const auto& [problem, weight] : workload) {
    float best_ns = rejected_ns;
    with_list_number(configs.size(), [&, &evaluated = problem]<class Number>(std::type_identity<Number>) {
      score_configs<Operation, Number>(evaluated, gpu, configs, profile, [&](const score_t& score) {
        column[score.index * stride] = score.ns;
        if (score.ns < best_ns) best_ns = score.ns;
      });
    });
    if (best_ns == rejected_ns) throw_no_config_error<Operation>(problem, gpu, configs);
    for (std::size_t index = 0, end = table.size(); index < end; index += stride) {
      const double slowdown = static_cast<double>(column[index]) / static_cast<double>(best_ns) - 1;
      column[index] = static_cast<float>(weight / total * (slowdown < worst_slowdown ? slowdown : worst_slowdown));
    }
    ++column;
  }
  return table;
}

/// For each config, the index of the one config that stands for its kernel.
template <class Operation>
constexpr std::vector<std::size_t> find_representatives(config_span_t<Operation> configs, split_bound_t split) {
  std::vector<std::size_t> order(configs.size(), 0);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::vector<std::size_t> representatives = order;
  if (split == split_bound_t::at_compile_time) return representatives;

  auto builds = to_vector<typename Operation::config_type>(configs);
  if constexpr (requires { Operation::get_compiled_kernel(builds[0]); }) {
    for (auto& build : builds) build = Operation::get_compiled_kernel(build);
  }
  std::sort(order.begin(), order.end(),
            [&](std::size_t lhs, std::size_t rhs) { return precedes_in_tie<Operation>(builds[lhs], builds[rhs]); });
  for (std::size_t index = 1; index < order.size(); ++index) {
    if (builds[order[index]] == builds[order[index - 1]])
      representatives[order[index]] = representatives[order[index - 1]];
  }
  return representatives;
}

/// The best set is NP-hard to find (it is the k-median problem), so this adds the config that gains most and then
/// exchanges members while that gains. Ties are broken as in selection, so the order of the list does not matter.
template <class Operation>
class kernel_search_t {
 public:
  constexpr kernel_search_t(workload_span_t<Operation> workload, const hardware_t& gpu,
                            config_span_t<Operation> configs, profile_t profile, split_bound_t split)
      : configs_(configs),
        table_(compute_loss_table<Operation>(workload, gpu, configs, profile)),
        representatives_(find_representatives<Operation>(configs, split)),
        coverage_(workload.size(), coverage_t{}) {
    for (std::size_t config = 0; config < configs.size(); ++config) {
      if (representatives_[config] == config) continue;
      float* const min_loss = table_.data() + representatives_[config] * coverage_.size();
      const float* const own = table_.data() + config * coverage_.size();
      for (std::size_t index = 0; index < coverage_.size(); ++index) min_loss[index] = min(min_loss[index], own[index]);
    }
    set_.loss = DBL_MAX;
  }

  constexpr ~kernel_search_t() = default;  // Unless it is declared, nvcc takes the class for not literal.

  /// False if no further config would lower the loss.
  constexpr bool grow() {
    if (!apply_move(find_best_addition())) return false;
    while (set_.indices.size() > 1 && apply_move(find_best_exchange())) {
    }
    return true;
  }

  /// With every config of each member's kernel.
  [[nodiscard]] constexpr kernel_set_t get_set() const {
    kernel_set_t complete{.indices = {}, .loss = set_.loss};
    const std::size_t* const representatives = representatives_.data();
    for (const std::size_t member : set_.indices) {
      for (std::size_t config = 0, end = configs_.size(); config < end; ++config) {
        if (representatives[config] == representatives[member]) complete.indices.push_back(config);
      }
    }
    return complete;
  }

 private:
  /// One problem under a set of configs.
  struct coverage_t {
    float min_loss = FLT_MAX;
    float next = FLT_MAX;  ///< Its loss if the member in `slot` left.
    std::size_t slot = 0;
  };

  struct move_t {
    double loss = DBL_MAX;
    std::size_t config = 0;
    std::size_t slot = 0;
  };

  /// Those of its kernel, which runs each problem with its best config.
  [[nodiscard]] constexpr const float* get_losses(std::size_t config) const {
    return table_.data() + representatives_[config] * coverage_.size();
  }

  constexpr void keep_better(move_t& best, const move_t& move) const {
    if (move.loss < best.loss ||
        (move.loss == best.loss && precedes_in_tie<Operation>(configs_[move.config], configs_[best.config]))) {
      best = move;
    }
  }

  [[nodiscard]] constexpr double compute_loss_with(std::size_t config) const {
    double loss = 0;
    const float* own = get_losses(config);
    for (const coverage_t *entry = coverage_.data(), *end = entry + coverage_.size(); entry != end; ++entry, ++own) {
      loss += static_cast<double>(*own < entry->min_loss ? *own : entry->min_loss);
    }
    return loss;
  }

  [[nodiscard]] constexpr move_t find_best_addition() const {
    move_t best;
    for (std::size_t config = 0; config < configs_.size(); ++config) {
      keep_better(best, {compute_loss_with(config), config, set_.indices.size()});
    }
    return best;
  }

  /// One pass over the problems evaluates a config in every slot at once.
  [[nodiscard]] constexpr move_t find_best_exchange() const {
    move_t best;
    const std::size_t slots = set_.indices.size();
    std::vector<double> storage(slots, 0.0);
    double* const removal = storage.data();
    for (std::size_t config = 0; config < configs_.size(); ++config) {
      double loss = 0;
      const float* own = get_losses(config);
      for (const coverage_t *entry = coverage_.data(), *end = entry + coverage_.size(); entry != end; ++entry, ++own) {
        const double with_all = *own < entry->min_loss ? *own : entry->min_loss;
        loss += with_all;
        removal[entry->slot] += static_cast<double>(*own < entry->next ? *own : entry->next) - with_all;
      }
      for (std::size_t slot = 0; slot < slots; ++slot) {
        if (loss + removal[slot] <= best.loss) keep_better(best, {loss + removal[slot], config, slot});
        removal[slot] = 0;
      }
    }
    return best;
  }

  constexpr bool apply_move(const move_t& move) {
    // Sums in another order round differently, and a gain that small could cycle.
    constexpr double min_gain = 1e-6;
    if (move.loss >= set_.loss * (1 - min_gain)) return false;
    if (move.slot == set_.indices.size()) set_.indices.emplace_back();
    set_.indices[move.slot] = move.config;

    for (coverage_t& entry : coverage_) entry = {};
    for (std::size_t slot = 0; slot < set_.indices.size(); ++slot) {
      const float* own = get_losses(set_.indices[slot]);
      for (coverage_t& entry : coverage_) {
        entry = *own < entry.min_loss ? coverage_t{*own, entry.min_loss, slot}
                                      : coverage_t{entry.min_loss, min(*own, entry.next), entry.slot};
        ++own;
      }
    }
    set_.loss = compute_loss_with(move.config);
    return true;
  }

  config_span_t<Operation> configs_;
  std::vector<float> table_;
  std::vector<std::size_t> representatives_;
  std::vector<coverage_t> coverage_;
  kernel_set_t set_;
};

}  // namespace detail

}  // namespace origami::inline ORIGAMI_ABI
