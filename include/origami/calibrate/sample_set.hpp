// Measurements as calibration uses them: for each problem, the kernels that competed on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "origami/calibrate/validation.hpp"
#include "origami/select/order.hpp"

namespace origami::inline ORIGAMI_ABI {

template <class Problem>
struct measurement_t {
  const hardware_t* gpu = nullptr;  ///< Must outlive the sample set, as must what `problem` refers to.
  Problem problem = {};
  problem_config_t<Problem> config = {};
  double time_us = 0;    ///< 0 if it was not timed.
  std::size_t pool = 0;  ///< Kernels of one pool competed with each other.
};

struct sample_options_t {
  std::size_t source = 0;         ///< The caller's number for these rows, such as a file's index, for the reports.
  bool rows_are_winners = false;  ///< Each row beat every other kernel of its pool.
  bool fits_generic = false;  ///< For a fit from scratch: also fit the generic family, and the published throughputs.
};

namespace detail {

/// A winner is compared with this many kernels of its pool, the fastest by the shipped profile, which keeps the cost
/// of a fit linear in the rows.
inline constexpr std::size_t max_rivals = 128;

/// The distinct configs of some rows, and each row's index among them.
template <class Operation>
struct config_table_t {
  using config_type = typename Operation::config_type;

  std::shared_ptr<std::vector<config_type>> configs = std::make_shared<std::vector<config_type>>();
  std::vector<std::uint32_t> row_configs;

  template <class Rows, class GetConfig>
  config_table_t(const Rows& rows, GetConfig get_config) {
    const auto less = [](const config_type& lhs, const config_type& rhs) {
      return compare_configs<Operation>(lhs, rhs) < 0;
    };
    std::map<config_type, std::uint32_t, decltype(less)> indices;
    for (const auto& row : rows) {
      const auto [entry, is_new] = indices.try_emplace(get_config(row), static_cast<std::uint32_t>(configs->size()));
      if (is_new) configs->push_back(entry->first);
      row_configs.push_back(entry->second);
    }
  }
};

template <class Operation>
std::size_t hash_weights([[maybe_unused]] const typename Operation::problem_type& problem, std::size_t otherwise) {
  if constexpr (requires { Operation::hash_weights(problem); }) {
    return Operation::hash_weights(problem);
  } else {
    return otherwise;
  }
}

/// The indices of the timed rows of each distinct GPU, pool and problem, in the order of their first rows.
template <class Problem>
std::vector<std::vector<std::size_t>> group_timed_rows(std::span<const measurement_t<Problem>> rows) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> buckets;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const measurement_t<Problem>& row = rows[index];
    if (row.time_us == 0) continue;
    std::vector<std::size_t>& bucket = buckets[{row.pool, hash_weights<typename Problem::operation>(row.problem, 0)}];
    const auto match = std::find_if(bucket.rbegin(), bucket.rend(), [&](std::size_t group) {
      const measurement_t<Problem>& first = rows[groups[group][0]];
      return first.problem == row.problem && (first.gpu == row.gpu || *first.gpu == *row.gpu);
    });
    if (match != bucket.rend()) {
      groups[*match].push_back(index);
    } else {
      bucket.push_back(groups.size());
      groups.push_back({index});
    }
  }
  return groups;
}

}  // namespace detail

/// The input of calibrate(). It may hold several operations and GPUs.
class sample_set_t {
 public:
  /// Returns the number of rows left out because the model rejects their kernels. Fails, and adds nothing, if no row
  /// remains or the times are implausible.
  template <class Problem>
  std::size_t add(std::span<const measurement_t<Problem>> rows, const sample_options_t& options = {}) {
    using Operation = typename Problem::operation;
    check_rows(rows, options);
    groups_t added;
    detail::plausibility_check_t plausibility;
    const std::size_t rejected_count =
        make_groups(rows, options, [](const auto& row) { return row.config; }, added, plausibility);
    if (added.empty()) detail::throw_error("the model says that none of its kernels can run on that GPU");
    plausibility.check();
    if constexpr (requires { Operation::make_generic(rows[0].config); }) {
      const std::size_t first_generic = added.size();
      const auto get_generic = [](const auto& row) { return Operation::make_generic(row.config); };
      if (options.fits_generic) make_groups(rows, options, get_generic, added, plausibility);
      for (std::size_t index = first_generic; index < added.size(); ++index) added[index]->is_generic = true;
    }
    std::move(added.begin(), added.end(), std::back_inserter(groups_));
    if constexpr (requires { Operation::get_published_run(*rows[0].gpu); }) {
      for (const measurement_t<Problem>& row : options.fits_generic ? rows : rows.first(0))
        add_published<Problem>(*row.gpu);
    }
    return rejected_count;
  }

  template <class Problem>
  std::size_t add(const std::vector<measurement_t<Problem>>& rows, const sample_options_t& options = {}) {
    return add(std::span<const measurement_t<Problem>>(rows), options);
  }

  /// The generation, family and operation of each sample_t::entry, with the shipped constants.
  [[nodiscard]] const std::vector<profile_entry_t>& get_entries() const { return entries_; }
  [[nodiscard]] const auto& get_groups() const { return groups_; }

 private:
  using groups_t = std::vector<std::shared_ptr<detail::sample_group_t>>;

  template <class Problem>
  static void check_rows(std::span<const measurement_t<Problem>> rows, const sample_options_t& options) {
    constexpr double max_time_us = 1e30;
    bool has_time = false;
    for (const measurement_t<Problem>& row : rows) {
      if (row.gpu == nullptr) detail::throw_error("measurement.gpu is null");
      detail::check_range("time_us", row.time_us, 0, max_time_us);
      has_time = has_time || row.time_us > 0;
    }
    if (rows.empty()) detail::throw_error("there are no measurements");
    if (!has_time && !options.rows_are_winners) {
      detail::throw_error("no row has a time_us; pass --winners if each row is its problem's tuned winner");
    }
  }

  /// Adds the product's published throughput, once, as a timed kernel.
  template <class Problem>
  void add_published(const hardware_t& gpu) {
    if (std::find(published_.begin(), published_.end(), gpu.name) != published_.end()) return;
    published_.push_back(gpu.name);
    const auto [problem, config, time_us] = Problem::operation::get_published_run(gpu);
    const measurement_t<Problem> row{&gpu, problem, config, time_us};
    const std::size_t first = groups_.size();
    detail::plausibility_check_t unchecked;
    make_groups(std::span(&row, 1), {}, [](const auto& published) { return published.config; }, groups_, unchecked);
    if (groups_.size() == first) return;
    groups_.back()->is_published = true;
    groups_.back()->is_held_out = false;
  }

  /// Returns the number of rows that are rejected.
  template <class Problem, class GetConfig>
  std::size_t make_groups(std::span<const measurement_t<Problem>> rows, const sample_options_t& options,
                          GetConfig get_config, groups_t& groups, detail::plausibility_check_t& plausibility) {
    using Operation = typename Problem::operation;
    const detail::config_table_t<Operation> table(rows, get_config);
    const auto make_sample = [&](std::size_t row) {
      return detail::sample_t{.config = table.row_configs[row], .time_ns = static_cast<float>(rows[row].time_us * 1e3)};
    };
    std::size_t rejected_count = 0;
    if (!options.rows_are_winners) {
      for (const std::vector<std::size_t>& indices : detail::group_timed_rows(rows)) {
        std::vector<detail::sample_t> samples;
        std::transform(indices.begin(), indices.end(), std::back_inserter(samples), make_sample);
        rejected_count += indices.size() - add_group(rows[indices[0]], table, samples, options, groups, plausibility);
      }
      return rejected_count;
    }

    std::map<std::size_t, std::vector<std::uint32_t>> pools;
    for (std::size_t row = 0; row < rows.size(); ++row) pools[rows[row].pool].push_back(table.row_configs[row]);
    for (auto& [pool, configs] : pools) {
      std::sort(configs.begin(), configs.end());
      configs.erase(std::unique(configs.begin(), configs.end()), configs.end());
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const detail::sample_t winner = make_sample(row);
      const dim3_t winning_tile = Operation::get_tile((*table.configs)[winner.config]);
      std::vector<detail::sample_t> samples;
      std::map<std::pair<std::size_t, std::size_t>, std::uint32_t> tiles;
      for (const std::uint32_t config : pools[rows[row].pool]) {
        const dim3_t tile = Operation::get_tile((*table.configs)[config]);
        samples.push_back(
            {.config = config,
             .tile = tiles.try_emplace({tile.m, tile.n}, static_cast<std::uint32_t>(tiles.size())).first->second,
             .time_ns = config == winner.config ? winner.time_ns : 0,
             .has_winning_tile = tile.m == winning_tile.m && tile.n == winning_tile.n,
             .is_winner = config == winner.config});
      }
      if (add_group(rows[row], table, samples, options, groups, plausibility) == 0) ++rejected_count;
    }
    return rejected_count;
  }

  /// Returns the number of samples that the group has; 0 if there is no group.
  template <class Problem, class Operation>
  std::size_t add_group(const measurement_t<Problem>& row, const detail::config_table_t<Operation>& table,
                        const std::vector<detail::sample_t>& samples, const sample_options_t& options, groups_t& groups,
                        detail::plausibility_check_t& plausibility) {
    const auto group = std::make_shared<detail::operation_group_t<Operation>>(row.problem, *row.gpu, table.configs);
    group->generation = row.gpu->isa.generation;
    group->source = options.source;
    group->knows_only_winner = options.rows_are_winners;
    // A fifth of the problems. The token counts of one set of weights have one hash, and so are not separated.
    const std::uint64_t hash = detail::hash_weights<Operation>(row.problem, groups.size()) * 0x9E3779B97F4A7C15U;
    group->is_held_out = (hash >> 32U) % 5 == 1;
    group->samples = samples;
    const auto classify = [&](const detail::sample_t& sample) {
      const kernel_class_t kernel_class = Operation::classify((*table.configs)[sample.config]);
      return std::pair(kernel_class.family, kernel_class.is_row_major);
    };
    std::stable_sort(group->samples.begin(), group->samples.end(),
                     [&](const auto& lhs, const auto& rhs) { return classify(lhs) < classify(rhs); });
    for (detail::sample_t& sample : group->samples) {
      sample.entry = find_or_add_entry(group->generation, classify(sample).first, label_t(Operation::name));
    }

    std::vector<float> times_ns = group->predict(constants_);
    if (!remove_irrelevant_samples(*group, times_ns)) return 0;
    double flops = 0;
    if constexpr (requires { Operation::count_flops(row.problem); }) flops = Operation::count_flops(row.problem);
    plausibility.add(*group, times_ns, flops);
    groups.push_back(group);
    return group->samples.size();
  }

  /// Removes the kernels that cannot run and a winner's slowest rivals. False if no measurement remains.
  static bool remove_irrelevant_samples(detail::sample_group_t& group, std::vector<float>& times_ns) {
    float limit_ns = detail::rejected_ns;
    if (group.knows_only_winner && times_ns.size() > detail::max_rivals) {
      std::vector<float> sorted_ns = times_ns;
      std::nth_element(sorted_ns.begin(), sorted_ns.begin() + detail::max_rivals, sorted_ns.end());
      limit_ns = sorted_ns[detail::max_rivals];
    }
    std::size_t count = 0;
    bool has_measurement = false;
    for (std::size_t index = 0; index < times_ns.size(); ++index) {
      const detail::sample_t sample = group.samples[index];
      if (times_ns[index] == detail::rejected_ns || (times_ns[index] > limit_ns && !sample.is_winner)) continue;
      has_measurement = has_measurement || sample.is_winner || sample.time_ns > 0;
      if (sample.time_ns > 0 && (group.best_ns == 0 || sample.time_ns < group.best_ns)) group.best_ns = sample.time_ns;
      group.samples[count] = sample;
      times_ns[count++] = times_ns[index];
    }
    group.samples.resize(count);
    group.samples.shrink_to_fit();
    times_ns.resize(count);
    return has_measurement;
  }

  std::uint32_t find_or_add_entry(const label_t& generation, family_t family, const label_t& operation) {
    const std::size_t index = detail::find_entry(entries_, generation, family, operation);
    if (index == entries_.size()) {
      constants_.push_back(constants_for(generation, family, {}, operation));
      entries_.push_back({generation, family, constants_.back(), operation});
    }
    return static_cast<std::uint32_t>(index);
  }

  groups_t groups_;
  std::vector<label_t> published_;  ///< The products that add_published has seen.
  std::vector<profile_entry_t> entries_;
  std::vector<constants_t> constants_;  ///< Of entries_, as sample_group_t::predict takes them.
};

}  // namespace origami::inline ORIGAMI_ABI
