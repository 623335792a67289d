// The best few of the scores of a list.
#pragma once

#include <cstddef>
#include <span>

#include "origami/model/latency.hpp"
#include "origami/select/order.hpp"

namespace origami::inline ORIGAMI_ABI {

struct selection_t {
  std::size_t index;  ///< Of the config in the list.
  double latency;
};

namespace detail {

/// Keeps the best scores of configs that can run, sorted, in the caller's storage.
template <class Operation>
class top_scores_t {
 public:
  /// `storage` must not be empty.
  constexpr top_scores_t(const typename Operation::config_type* configs, std::span<selection_t> storage)
      : configs_(configs), entries_(storage.data()), capacity_(storage.size()) {}

  /// A score with a longer time is not kept.
  [[nodiscard]] constexpr float get_threshold_ns() const { return threshold_ns_; }
  [[nodiscard]] constexpr bool is_full() const { return size_ == capacity_; }

  /// Returns whether the score is kept.
  constexpr bool add(const score_t& score) { return score.ns <= threshold_ns_ && insert(score); }

  /// Converts the times to cycles. It must be the last call.
  constexpr std::span<selection_t> finish(const hardware_t& gpu) {
    const std::span entries(entries_, size_);
    for (selection_t& entry : entries) entry.latency = to_cycles(gpu, static_cast<float>(entry.latency));
    return entries;
  }

 private:
  [[nodiscard]] constexpr bool is_better(const selection_t& lhs, const selection_t& rhs) const {
    return lhs.latency != rhs.latency ? lhs.latency < rhs.latency
                                      : precedes_in_tie<Operation>(configs_[lhs.index], configs_[rhs.index]);
  }

  [[gnu::noinline]] constexpr bool insert(score_t score) {
    const selection_t entry{score.index, score.ns};
    if (is_full() && !is_better(entry, entries_[size_ - 1])) return false;
    if (!is_full()) ++size_;
    std::size_t position = size_ - 1;
    for (; position > 0 && is_better(entry, entries_[position - 1]); --position) {
      entries_[position] = entries_[position - 1];
    }
    entries_[position] = entry;
    if (is_full()) threshold_ns_ = static_cast<float>(entries_[size_ - 1].latency);
    return true;
  }

  const typename Operation::config_type* configs_;
  selection_t* entries_;  ///< Until finish(), their latency is in ns.
  std::size_t capacity_;
  std::size_t size_ = 0;
  float threshold_ns_ = rejected_ns / 2;  // Above the time of every kernel that can run.
};

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
