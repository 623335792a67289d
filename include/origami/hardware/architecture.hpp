// The compiler targets that callers can name by an enumerator.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "origami/hardware/description.hpp"
#include "origami/hardware/names.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Public as hardware_t::architecture_t. A GPU of any other target has Count, which does not affect predictions.
enum class architecture_t {
  gfx90a,
  gfx942,
  gfx950,
  gfx1200,
  gfx1201,
  gfx1170,
  gfx1171,
  gfx1172,
  gfx1100,
  gfx1101,
  gfx1150,
  gfx1151,
  gfx1152,
  gfx1153,
  gfx1250,
  gfx908,
  gfx940,
  gfx941,
  gfx1102,
  gfx1103,
  Count
};

/// In the order of architecture_t.
inline constexpr std::array<std::string_view, static_cast<std::size_t>(architecture_t::Count)> architecture_names{
    "gfx90a",  "gfx942",  "gfx950",  "gfx1200", "gfx1201", "gfx1170", "gfx1171", "gfx1172", "gfx1100", "gfx1101",
    "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1250", "gfx908",  "gfx940",  "gfx941",  "gfx1102", "gfx1103"};

/// Count if `base_target` has no enumerator.
constexpr architecture_t find_architecture(label_t base_target) {
  std::size_t index = 0;
  for (const std::string_view name : architecture_names) {
    if (name == base_target.view()) break;
    ++index;
  }
  return static_cast<architecture_t>(index);
}

/// Removes what does not affect the tables: the features of "gfx942:sramecc+:xnack-", the silicon revision of
/// "gfx1250-strict" and "gfx1250v0", and the feature set of "sm_90a" and "sm_100f".
constexpr std::string_view get_base_target(std::string_view target) {
  std::size_t length = 0;
  while (length < target.size() && target[length] != ':') ++length;
  target = target.substr(0, length);
  if (consume_suffix(target, "strict") || consume_suffix(target, "v0")) return trim_separators(target);

  std::string_view numbered = target;
  if (!consume_suffix(numbered, "a") && !consume_suffix(numbered, "f")) return target;
  std::string_view prefix = numbered;
  return consume_number(prefix) != 0 && ends_with_name(prefix, "sm") ? numbered : target;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
