// Why a kernel cannot run.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "origami/model/fields.hpp"
#include "origami/numeric/scalar.hpp"

namespace origami::inline ORIGAMI_ABI {

enum class rejection_t : std::uint8_t {
  none,
  lds,
  registers,
  waves,
  data_type,
  power_of_two,
  tile_k,
  scale_block,
  packed_heads
};

template <>
inline constexpr std::array<std::string_view, 9> enumerator_names<rejection_t>{
    "none", "lds", "registers", "waves", "data_type", "power_of_two", "tile_k", "scale_block", "packed_heads"};

constexpr std::string_view name_of(rejection_t rejection) {
  switch (rejection) {
    case rejection_t::lds: return "it needs more LDS than a workgroup may use";
    case rejection_t::registers: return "it needs more registers than a wave may use";
    case rejection_t::waves: return "it has more waves than a workgroup may hold";
    case rejection_t::data_type: return "the GPU cannot compute in this type";
    case rejection_t::power_of_two: return "Triton requires the tile dimensions and waves to be powers of two";
    case rejection_t::tile_k: return "tile k is below Triton's minimum for this type";
    case rejection_t::scale_block: return "tile k does not divide the scale block";
    case rejection_t::packed_heads: return "packed_heads does not divide q_heads / kv_heads";
    default: return "none";
  }
}

namespace detail {

template <class Number>
ORIGAMI_INLINE Number to_number(rejection_t reason) {
  return Number(static_cast<float>(static_cast<int>(reason)));
}

/// `reason` as a Number where `limit` is less than `value`, and `otherwise` elsewhere.
template <class Number>
ORIGAMI_INLINE Number reject_if_less(const Number& limit, const Number& value, rejection_t reason,
                                     const Number& otherwise) {
  return select_if_less(limit, value, to_number<Number>(reason), otherwise);
}

/// One statement, for Clang's limit on the steps of a constant expression.
constexpr float reject_if_less(float limit, float value, rejection_t reason, float otherwise) {
  return limit < value ? static_cast<float>(static_cast<int>(reason)) : otherwise;
}

template <class Number>
constexpr rejection_t to_rejection(const Number& rejection) {
  return static_cast<rejection_t>(static_cast<int>(get_first_lane(rejection)));
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
