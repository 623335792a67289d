// The fitted constants, and the profile that holds them.
#pragma once

#include <array>
#include <cfloat>
#include <cstdint>
#include <span>
#include <string_view>

#include "origami/hardware/description.hpp"
#include "origami/model/constants/core.hpp"
#include "origami/model/constants/gather.hpp"
#include "origami/model/constants/softmax.hpp"
#include "origami/model/family.hpp"

namespace origami::inline ORIGAMI_ABI {

/// The value of a constant that a profile entry does not set. constants_for() takes it from the next entry in line.
inline constexpr float unset_constant = -FLT_MAX;

/// A device constant is fitted once for a generation, from all its timings; a kernel constant for each family.
enum class constant_scope_t : std::uint8_t { device, kernel };

#define ORIGAMI_CONSTANTS(X) ORIGAMI_CORE_CONSTANTS(X) ORIGAMI_GATHER_CONSTANTS(X) ORIGAMI_SOFTMAX_CONSTANTS(X)

// NOLINTBEGIN(bugprone-macro-parentheses): `name` declares a member.
template <class Number>
struct basic_constants_t {
#define ORIGAMI_MEMBER(name, scope, unit, lowest, typical, highest) Number name = unset_constant;
  ORIGAMI_CONSTANTS(ORIGAMI_MEMBER)
#undef ORIGAMI_MEMBER

  constexpr bool operator==(const basic_constants_t&) const = default;
};

using constants_t = basic_constants_t<float>;

struct constant_spec_t {
  using member_t = float constants_t::*;  // Without the alias, nvcc rewrites the type into a form that GCC warns of.

  std::string_view name;
  std::string_view unit;
  float lowest;
  float typical;  ///< Serves a GPU that has no profile.
  float highest;
  member_t member;
  constant_scope_t scope;
};

/// In the order of the members.
inline constexpr std::array constant_specs{
#define ORIGAMI_SPEC(name, scope, unit, lowest, typical, highest) \
  constant_spec_t{#name, unit, lowest, typical, highest, &constants_t::name, constant_scope_t::scope},
    ORIGAMI_CONSTANTS(ORIGAMI_SPEC)
#undef ORIGAMI_SPEC
};

namespace detail {

#define ORIGAMI_TYPICAL(name, scope, unit, lowest, typical, highest) typical,
ORIGAMI_TABLE constants_t typical_constants{ORIGAMI_CONSTANTS(ORIGAMI_TYPICAL)};
#undef ORIGAMI_TYPICAL

}  // namespace detail
// NOLINTEND(bugprone-macro-parentheses)
#undef ORIGAMI_CONSTANTS

/// The operation whose constants also serve every operation that has none of its own.
inline constexpr label_t base_operation = "gemm";

struct profile_entry_t {
  label_t generation;                   ///< As in isa_t: "cdna3", "hopper".
  family_t family = family_t::generic;  ///< `none` for the generation's device entry, which serves every family.
  constants_t constants;
  label_t operation = base_operation;

  constexpr bool operator==(const profile_entry_t&) const = default;
};

/// Constants for some generations, families and operations. What it does not set comes from the shipped profile.
using profile_t = std::span<const profile_entry_t>;

}  // namespace origami::inline ORIGAMI_ABI
