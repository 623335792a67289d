// Fits a profile to a sample set, one GPU generation at a time: first without the held-out problems, then with all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "origami/calibrate/anchored_group.hpp"
#include "origami/calibrate/evaluation_limit.hpp"
#include "origami/calibrate/fit.hpp"
#include "origami/calibrate/report.hpp"
#include "origami/calibrate/sample_set.hpp"

namespace origami::inline ORIGAMI_ABI {

struct calibration_options_t {
  std::vector<profile_entry_t> start = {};    ///< Overlays the shipped profile. Entries that are not fitted are kept.
  bool from_scratch = false;                  ///< Start from the typical values instead.
  std::function<void(double)> progress = {};  ///< Receives the share of the work that is done.
  /// Of the loss, in a generation's first fit. Unless `from_scratch` is set, the limit falls as the samples grow.
  unsigned max_evaluations = 200;
};

struct calibration_t {
  std::vector<profile_entry_t> profile;
  std::vector<source_report_t> reports;  ///< In the order of their sources.
  /// The generations whose fit had a higher loss than its start on the held-out problems. They keep the start.
  std::vector<label_t> kept_start;
};

namespace detail {

using groups_t = std::vector<const sample_group_t*>;

template <class Predicate>
groups_t filter_groups(group_span_t groups, Predicate predicate) {
  groups_t result;
  std::copy_if(groups.begin(), groups.end(), std::back_inserter(result),
               [&](const sample_group_t* group) { return predicate(*group); });
  return result;
}

/// The constants of `scope` from `constants`, and the others from `otherwise`.
inline constants_t select_scope(const constants_t& constants, constant_scope_t scope, constants_t otherwise = {}) {
  for (const constant_spec_t& spec : constant_specs) {
    if (spec.scope == scope) otherwise.*spec.member = constants.*spec.member;
  }
  return otherwise;
}

class calibrator_t {
 public:
  calibrator_t(const sample_set_t& samples, const calibration_options_t& options, const optimizer_t& optimizer)
      : entries_(samples.get_entries()), options_(&options), optimizer_(&optimizer) {
    for (const auto& group : samples.get_groups()) groups_.push_back(group.get());
    for (const profile_entry_t& entry : entries_) {
      before_.push_back(options.from_scratch
                            ? typical_constants
                            : constants_for(entry.generation, entry.family, options.start, entry.operation));
    }
    without_held_out_ = before_;
  }

  calibration_t run() {
    std::map<std::string_view, groups_t> generations;
    for (const sample_group_t* group : groups_) generations[group->generation.view()].push_back(group);
    for (const bool has_reference : {false, true}) {
      for (const auto& [generation, groups] : generations) {
        const label_t reference = get_reference_generation(generation);
        if ((reference != generation) != has_reference) continue;
        if (options_->from_scratch && has_reference && generations.contains(reference.view()))
          start_from(reference, generation);
        calibrate_generation(groups);
      }
    }
    for (const profile_entry_t& entry : options_->start) add_entry(entry);
    for (std::size_t entry = 0; options_->from_scratch && entry < entries_.size(); ++entry) anchor_entry(entry);
    add_reports();
    return result_;
  }

 private:
  void start_from(const label_t& reference, const label_t& generation) {
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const profile_entry_t& entry = entries_[index];
      if (entry.generation == generation)
        before_[index] = constants_for(reference, entry.family, result_.profile, entry.operation);
    }
  }

  /// Fitted device constants lie close to their bounds, where a unit of log odds changes them little. With the prior of
  /// the typical values, a slower chip would be attributed to the kernels that were timed on it.
  [[nodiscard]] double get_device_deviation() const { return options_->from_scratch ? 0.7 : 2; }

  void calibrate_generation(const groups_t& all_groups) {
    const label_t& generation = all_groups[0]->generation;
    const groups_t groups = filter_groups(all_groups, [](const auto& group) { return !group.is_generic; });
    const groups_t held_out = filter_groups(groups, [](const auto& group) { return group.is_held_out; });
    const groups_t training = filter_groups(groups, [](const auto& group) { return !group.is_held_out; });
    const std::vector<std::size_t> entries = get_used_entries(groups);

    // Winners without times say which kernel is faster, but nothing about the chip's rates.
    const bool has_times =
        std::any_of(groups.begin(), groups.end(), [](const auto* group) { return group->best_ns > 0; });
    fit_t fit({share_device_constants(before_, entries[0]), entries, has_times ? get_device_deviation() : 0});
    const bool can_hold_out = !held_out.empty() && !training.empty();
    const groups_t& fitted = can_hold_out ? training : groups;
    // From the typical values, fewer evaluations give a higher held-out loss.
    const unsigned limit = options_->from_scratch ? options_->max_evaluations
                                                  : compute_evaluation_limit(fitted, options_->max_evaluations);
    const unsigned refit_limit = limit / (options_->from_scratch ? 2 : 4);
    minimize(fit, fitted, limit, static_cast<double>(groups.size()) / 2);
    const std::vector<constants_t> trial = fit.get_constants();
    for (const std::size_t entry : entries) without_held_out_[entry] = trial[entry];

    const groups_t& tested = can_hold_out ? held_out : groups;
    const bool is_worse = !options_->from_scratch && compute_total_loss(tested, trial, false).value >
                                                         compute_total_loss(tested, before_, false).value;
    minimize(fit, can_hold_out && !is_worse ? groups : groups_t(), refit_limit, static_cast<double>(groups.size()) / 2);
    if (is_worse) {
      result_.kept_start.push_back(generation);
      add_start_entries(entries);
      return;
    }
    const std::vector<constants_t> constants = fit.get_constants();
    add_entry({generation, family_t::none, select_scope(constants[entries[0]], constant_scope_t::device)});
    add_kernel_entries(entries, constants);

    // The generic copies lack facts that decide their times, so they must not move the device constants.
    const groups_t generic = filter_groups(all_groups, [](const auto& group) { return group.is_generic; });
    if (generic.empty()) return;
    const std::vector<std::size_t> generic_entries = get_used_entries(generic);
    fit_t generic_fit({share_device_constants(constants, entries[0]), generic_entries, 0});
    minimize(generic_fit, generic, refit_limit, static_cast<double>(generic.size()));
    add_kernel_entries(generic_entries, generic_fit.get_constants());
  }

  /// Refits an entry of another operation that has no times at all, near what the base operation's constants predict.
  void anchor_entry(std::size_t entry) {
    const auto& [generation, family, unset, operation] = entries_[entry];
    const groups_t groups = filter_groups(groups_, [&](const sample_group_t& group) {
      return std::ranges::find(group.samples, entry, &sample_t::entry) != group.samples.end();
    });
    const auto is_timed = [](const sample_group_t* group) { return group->best_ns > 0; };
    std::vector<profile_entry_t>& profile = result_.profile;
    const std::size_t position = find_entry(profile, generation, family, operation);
    if (operation == base_operation || position == profile.size() || groups.empty() ||
        std::ranges::any_of(groups, is_timed))
      return;

    std::vector<constants_t> constants;
    constants.reserve(entries_.size());
    for (const profile_entry_t& key : entries_)
      constants.push_back(constants_for(key.generation, key.family, profile, key.operation));
    std::vector<constants_t> reference = constants;
    reference[entry] = constants_for(generation, family, profile);
    std::deque<anchored_group_t> storage;
    groups_t anchored;
    for (const sample_group_t* group : groups) anchored.push_back(&storage.emplace_back(*group, reference));
    fit_t fit({reference, {entry}, 0});
    fit.minimize(anchored, *optimizer_, options_->max_evaluations, [](double /*share*/) {});
    profile[position].constants = select_scope(fit.get_constants()[entry], constant_scope_t::kernel);
  }

  /// A format-1 profile has device constants in each family's entry. A fit has one set: that of entry `source`.
  static std::vector<constants_t> share_device_constants(std::vector<constants_t> constants, std::size_t source) {
    const constants_t device = constants[source];
    for (constants_t& entry : constants) entry = select_scope(device, constant_scope_t::device, entry);
    return constants;
  }

  /// `weight` is this step's part of the progress, in groups.
  void minimize(fit_t& fit, const groups_t& groups, unsigned max_evaluations, double weight) {
    const auto report = [&](double share) {
      if (options_->progress) options_->progress((done_ + share * weight) / static_cast<double>(groups_.size()));
    };
    if (!groups.empty()) fit.minimize(groups, *optimizer_, max_evaluations, report);
    report(1);
    done_ += weight;
  }

  /// Does nothing if the profile has that entry already.
  void add_entry(const profile_entry_t& entry) {
    std::vector<profile_entry_t>& profile = result_.profile;
    if (find_entry(profile, entry.generation, entry.family, entry.operation) == profile.size())
      profile.push_back(entry);
  }

  void add_kernel_entries(const std::vector<std::size_t>& entries, const std::vector<constants_t>& constants) {
    for (const std::size_t index : entries) {
      profile_entry_t entry = entries_[index];
      entry.constants = select_scope(constants[index], constant_scope_t::kernel);
      // No sample depends on a constant that kept its start, and constants_for resolves an unset one to that value.
      for (const constant_spec_t& spec : constant_specs) {
        float& value = entry.constants.*spec.member;
        if (options_->from_scratch && value == before_[index].*spec.member) value = unset_constant;
      }
      add_entry(entry);
    }
  }

  void add_start_entries(const std::vector<std::size_t>& entries) {
    for (const std::size_t index : entries) {
      profile_entry_t entry = entries_[index];
      entry.constants = before_[index];
      add_entry(entry);
    }
  }

  void add_reports() {
    std::map<std::size_t, groups_t> sources;
    for (const sample_group_t* group : groups_) {
      if (!group->is_generic && !group->is_published) sources[group->source].push_back(group);
    }
    for (const auto& [source, groups] : sources) {
      const groups_t held_out = filter_groups(groups, [](const auto& group) { return group.is_held_out; });
      const bool is_held_out = !held_out.empty() && has_training_group(held_out[0]->generation);
      const groups_t& scored = is_held_out ? held_out : groups;
      result_.reports.push_back({.source = source,
                                 .problems = scored.size(),
                                 .is_held_out = is_held_out,
                                 .rows_are_winners = groups[0]->knows_only_winner,
                                 .before = compute_accuracy(scored, before_),
                                 .after = compute_accuracy(scored, without_held_out_)});
    }
  }

  [[nodiscard]] bool has_training_group(const label_t& generation) const {
    return std::any_of(groups_.begin(), groups_.end(), [&](const sample_group_t* group) {
      return group->generation == generation && !group->is_held_out;
    });
  }

  std::vector<profile_entry_t> entries_;
  const calibration_options_t* options_;
  const optimizer_t* optimizer_;
  groups_t groups_;
  std::vector<constants_t> before_;  ///< For each entry, like without_held_out_.
  std::vector<constants_t> without_held_out_;
  double done_ = 0;
  calibration_t result_;
};

}  // namespace detail

/// Fits the device constants of each generation in `samples`, and the kernel constants of each family and operation.
/// `optimizer` and `options.progress` are called on the caller's thread.
inline calibration_t calibrate(const sample_set_t& samples, const calibration_options_t& options,
                               const optimizer_t& optimizer) {
  if (samples.get_groups().empty()) detail::throw_error("the sample set is empty");
  return detail::calibrator_t(samples, options, optimizer).run();
}

}  // namespace origami::inline ORIGAMI_ABI
