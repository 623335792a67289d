// What a profile must satisfy, in either form, to be read or written.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>
#include <string_view>

#include "origami/error.hpp"
#include "origami/model/profile.hpp"

namespace origami::inline ORIGAMI_ABI {

/// The format that is written. Format 1 is the subset without device entries and operations, and is read unchanged.
inline constexpr int profile_format = 2;

namespace detail {

/// The fewest digits that read back as the same number.
template <class Number>
std::string format_shortest(Number value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

inline bool is_identifier_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_';
}

inline void check_format(double format) {
  if (format > profile_format) {
    throw_error("profile format ", format_shortest(format), " is newer than format ", profile_format,
                ", which Origami " ORIGAMI_VERSION " reads; use a newer Origami");
  }
  if (format != 1 && format != profile_format) throw_error("there is no profile format ", format_shortest(format));
}

inline family_t parse_family_name(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  const family_t family = string_to_family(name);
  if (family == family_t::none) throw_error("'", name, "' is not a kernel family");
  return family;
}

inline void set_constant(constants_t& constants, std::string_view name, double value) {
  const auto* spec = std::find_if(constant_specs.begin(), constant_specs.end(),
                                  [name](const constant_spec_t& each) { return each.name == name; });
  if (spec == constant_specs.end())
    throw_error("'", name, "' is not a constant that Origami " ORIGAMI_VERSION " knows");
  constexpr double limit = std::numeric_limits<float>::max();
  const auto narrowed = static_cast<float>(std::clamp(value, -limit, limit));
  check_constant(*spec, narrowed);
  constants.*spec->member = narrowed;
}

inline void check_label(const char* field, std::string_view label) {
  const auto is_plain = [](char letter) { return is_identifier_letter(letter) || letter == '.' || letter == '-'; };
  if (label.empty() || !std::all_of(label.begin(), label.end(), is_plain)) {
    throw_error(field, " '", label, "' must consist of letters, digits, '_', '.' and '-'");
  }
}

inline bool is_device_entry(const profile_entry_t& entry) { return entry.family == family_t::none; }

inline void check_entry(const profile_entry_t& entry) {
  const std::string_view generation = entry.generation.view();
  check_label("generation", generation);
  check_label("operation", entry.operation.view());
  check_constants(entry.constants);
  if (!is_device_entry(entry)) {
    if (name_of(entry.family) == name_of(family_t::none)) throw_error("the entry for ", generation, " has no family");
    return;
  }
  if (entry.operation != base_operation) {
    throw_error("the entry for ", generation, " has operation '", entry.operation.view(), "' but no family");
  }
  for (const constant_spec_t& spec : constant_specs) {
    if (spec.scope == constant_scope_t::kernel && entry.constants.*spec.member != unset_constant) {
      throw_error("the entry for ", generation, " has no family, but ", spec.name, " is a kernel constant");
    }
  }
}

inline void check_profile(profile_t profile) {
  for (std::size_t index = 0; index < profile.size(); ++index) {
    const profile_entry_t& entry = profile[index];
    check_entry(entry);
    if (find_entry(profile, entry.generation, entry.family, entry.operation) != index) {
      throw_error(entry.generation.view(), " ", is_device_entry(entry) ? "device" : name_of(entry.family),
                  " has two entries");
    }
  }
}

/// Calls `visit(name, value)` for each constant that is set.
template <class Visit>
void for_each_set_constant(const constants_t& constants, Visit visit) {
  for (const constant_spec_t& spec : constant_specs) {
    if (constants.*spec.member != unset_constant) visit(std::string(spec.name), constants.*spec.member);
  }
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
