// Resolves the constants of a generation, a family and an operation from the entries of a profile.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "origami/error.hpp"
#include "origami/model/constants.hpp"
#include "origami/model/shipped_profile.hpp"
#include "origami/numeric/record.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

ORIGAMI_TABLE auto shipped_entries = shipped_profile;
ORIGAMI_TABLE auto constant_bounds = constant_specs;
ORIGAMI_TABLE label_t base_operation_name = base_operation;

/// The entry's index, or profile.size(). Under GCC's UBSan, comparing its address with null would not be constant.
constexpr std::size_t find_entry(profile_t profile, const label_t& generation, family_t family,
                                 const label_t& operation) {
  std::size_t index = 0;
  for (const profile_entry_t& entry : profile) {
    if (entry.family == family && entry.generation == generation && entry.operation == operation) break;
    ++index;
  }
  return index;
}

constexpr void check_constant(const constant_spec_t& spec, float value) {
  if (value >= spec.lowest && value <= spec.highest) return;
  throw_error("the profile's ", spec.name, " is ", value, ", outside ", spec.lowest, " to ", spec.highest, " (",
              spec.unit, ")");
}

constexpr void check_constants(const constants_t& constants) {
  for (const constant_spec_t& spec : constant_bounds) {
    if (constants.*spec.member != unset_constant) check_constant(spec, constants.*spec.member);
  }
}

struct generation_reference_t {
  label_t generation;
  label_t reference;
};

/// A generation with few or no timings takes what it lacks from the nearest one that has many, and so has no reference
/// itself.
ORIGAMI_TABLE std::array<generation_reference_t, 7> generation_references{{{"ampere", "hopper"},
                                                                           {"ada", "hopper"},
                                                                           {"blackwell", "hopper"},
                                                                           {"blackwell_rtx", "hopper"},
                                                                           {"cdna1", "cdna3"},
                                                                           {"cdna2", "cdna3"},
                                                                           {"rdna3", "rdna4"}}};

/// `generation` itself if it has no reference.
constexpr label_t get_reference_generation(const label_t& generation) {
  for (const generation_reference_t& entry : generation_references) {
    if (entry.generation == generation) return entry.reference;
  }
  return generation;
}

/// Overlays sets of constants. The first one that sets a constant gives its value.
class constant_resolver_t {
 public:
  constexpr void add(const constants_t& constants) {
    const auto fields = to_array(constants);
    const float* source = fields.data();
    for (float& value : values_) {
      value = select_if_equal(value, unset_constant, *source, value);
      ++source;
    }
  }

  /// Adds the entry of `family`, or else that of `generic`, if the profile has either.
  constexpr void add(profile_t profile, const label_t& generation, family_t family, const label_t& operation) {
    std::size_t index = find_entry(profile, generation, family, operation);
    if (index == profile.size() && family != family_t::none) {
      index = find_entry(profile, generation, family_t::generic, operation);
    }
    if (index < profile.size()) add(profile[index].constants);
  }

  /// Adds the operation's entries of both profiles, and then the base operation's and the device's of each.
  constexpr void add_generation(const std::array<profile_t, 2>& profiles, const label_t& generation, family_t family,
                                const label_t& operation) {
    if (operation != base_operation_name) {
      for (const profile_t profile : profiles) add(profile, generation, family, operation);
    }
    for (const profile_t profile : profiles) {
      add(profile, generation, family, base_operation_name);
      add(profile, generation, family_t::none, base_operation_name);
    }
  }

  [[nodiscard]] constexpr constants_t get_constants() const { return std::bit_cast<constants_t>(values_); }

 private:
  std::array<float, field_count<basic_constants_t>> values_ = to_array(constants_t{});
};

}  // namespace detail

/// Every constant, each from the first of these entries that sets it: the operation's own, in `profile` and then in
/// the shipped profile; the base operation's and the device's in `profile`; the same two in the shipped profile; the
/// reference generation's; the typical values. Fails if a value from `profile` is outside its bounds.
[[gnu::noinline]] constexpr constants_t constants_for(const label_t& generation, family_t family,
                                                      profile_t profile = {},
                                                      const label_t& operation = detail::base_operation_name) {
  const family_t listed = get_family_traits(family).profiled_as;
  detail::constant_resolver_t resolver;
  resolver.add_generation({profile, detail::shipped_entries}, generation, listed, operation);
  // Not by recursion, with which a GPU compiler cannot size the stack.
  if (const label_t reference = detail::get_reference_generation(generation); reference != generation) {
    resolver.add_generation({profile_t(), detail::shipped_entries}, reference, listed, operation);
  }
  resolver.add(detail::typical_constants);
  const constants_t constants = resolver.get_constants();
  if (!profile.empty()) detail::check_constants(constants);
  return constants;
}

namespace detail {

template <class Operation>
constexpr bool is_kernel_entry(const profile_entry_t& entry) {
  return entry.family != family_t::none && entry.operation == label_t(Operation::name);
}

/// constants_for, evaluated at compile time for each generation and family that the shipped profile lists for an
/// operation.
template <class Operation>
struct resolved_profile_t {
  static constexpr std::size_t size = [] {
    std::size_t count = 0;
    for (const profile_entry_t& entry : shipped_profile) count += is_kernel_entry<Operation>(entry) ? 1 : 0;
    return count;
  }();

  static constexpr std::array<profile_entry_t, size> entries = [] {
    std::array<profile_entry_t, size> resolved;
    std::size_t count = 0;
    for (const profile_entry_t& entry : shipped_profile) {
      if (!is_kernel_entry<Operation>(entry)) continue;
      resolved[count++] = {entry.generation, entry.family,
                           constants_for(entry.generation, entry.family, {}, entry.operation), entry.operation};
    }
    return resolved;
  }();

  /// Null if the shipped profile has no such entry.
  static const constants_t* find(const label_t& generation, family_t family) {
    for (const profile_entry_t& entry : entries) {
      if (entry.family == family && entry.generation == generation) return &entry.constants;
    }
    return nullptr;
  }
};

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
