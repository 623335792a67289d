// Kernel families: who generated a kernel, and what follows from that. The family also selects the fitted constants.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "origami/error.hpp"

namespace origami::inline ORIGAMI_ABI {

enum class target_t : std::uint32_t {
  generic,
  tensilelite,
  rocroller,
  triton,
  composable_kernel,
  count,
  none = 0xFFFFFFFF
};

/// A `_blockscale` family rescales its accumulators inside the k loop.
enum class family_t : std::uint32_t {
  generic,
  tensile,
  tensile_streamk,
  triton,
  ck,
  ck_blockscale,
  cktile,
  cktile_blockscale,
  flydsl,
  flydsl_blockscale,
  opus,
  opus_blockscale,
  aiter_asm,
  aiter_asm_blockscale,
  iree,
  count,
  none = 0xFFFFFFFF
};

inline constexpr std::size_t family_count = static_cast<std::size_t>(family_t::count);

/// What `stages` means in a family.
enum class pipeline_t : std::uint8_t {
  buffered,  ///< Each stage is an LDS buffer.
  prefetch,  ///< Loads run `stages` iterations ahead in registers, and one LDS buffer suffices.
  triton,    ///< Triton compiles the kernel: see model/compiler.hpp. One stage is no pipeline.
};

struct family_traits_t {
  std::string_view name;  ///< As in measurement files and profiles.
  family_t profiled_as;   ///< The family under which a profile lists it.
  pipeline_t pipeline = pipeline_t::buffered;
  bool a_may_bypass_lds = false;        ///< Preshuffled weights are loaded straight into registers.
  std::size_t default_scale_block = 0;  ///< Elements of k for each scale if the problem gives none; 0 for no scales.
  bool occupancy_is_limit = true;       ///< False where config_t::occupancy is only a hint to the compiler.
  bool specializes_alignment = false;  ///< Loads are vectorized only if sizes and strides are multiples of 16 elements.
  bool spills_registers = false;  ///< Its compiler spills what exceeds the register limit, so the kernel still runs.
  bool has_hipblaslt_limits = false;  ///< hipBLASLt launches it, and limits its Stream-K grids.
  float lds_row_padding_bytes = 0;    ///< Against bank conflicts. The padding is dropped if it does not fit.
};

namespace detail {

constexpr family_traits_t make_preshuffling_traits(std::string_view name, family_t family, std::size_t scale_block) {
  return {.name = name, .profiled_as = family, .a_may_bypass_lds = true, .default_scale_block = scale_block};
}

/// In the order of family_t.
ORIGAMI_TABLE std::array<family_traits_t, family_count> family_traits{{
    {.name = "generic", .profiled_as = family_t::generic},
    {.name = "tensile",
     .profiled_as = family_t::tensile,
     .pipeline = pipeline_t::prefetch,
     .has_hipblaslt_limits = true},
    // Stream-K is a launch of Tensile's kernels, which the model evaluates.
    {.name = "tensile-streamk",
     .profiled_as = family_t::tensile,
     .pipeline = pipeline_t::prefetch,
     .has_hipblaslt_limits = true},
    {.name = "triton",
     .profiled_as = family_t::triton,
     .pipeline = pipeline_t::triton,
     .occupancy_is_limit = false,
     .specializes_alignment = true,
     .spills_registers = true},
    make_preshuffling_traits("ck", family_t::ck, 0),
    make_preshuffling_traits("ck-blockscale", family_t::ck_blockscale, 128),
    make_preshuffling_traits("cktile", family_t::cktile, 0),
    make_preshuffling_traits("cktile-blockscale", family_t::cktile_blockscale, 128),
    make_preshuffling_traits("flydsl", family_t::flydsl, 0),
    make_preshuffling_traits("flydsl-blockscale", family_t::flydsl_blockscale, 128),
    make_preshuffling_traits("opus", family_t::opus, 0),
    make_preshuffling_traits("opus-blockscale", family_t::opus_blockscale, 128),
    make_preshuffling_traits("aiter-asm", family_t::aiter_asm, 0),
    make_preshuffling_traits("aiter-asm-blockscale", family_t::aiter_asm_blockscale, 128),
    {.name = "iree", .profiled_as = family_t::iree, .spills_registers = true, .lds_row_padding_bytes = 8},
}};

inline constexpr std::array<std::string_view, family_count> family_names = [] {
  std::array<std::string_view, family_count> names;
  for (std::size_t index = 0; index < family_count; ++index) names[index] = family_traits[index].name;
  return names;
}();

}  // namespace detail

/// A value outside the enumeration has the traits of `generic`.
constexpr const family_traits_t& get_family_traits(family_t family) {
  const auto index = static_cast<std::size_t>(family);
  return detail::family_traits[index < family_count ? index : 0];
}

/// The name that measurement files and profiles use, such as "ck-blockscale".
constexpr std::string_view name_of(family_t family) {
  return static_cast<std::size_t>(family) < family_count ? get_family_traits(family).name : "none";
}

/// `none` for an unknown name.
constexpr family_t string_to_family(std::string_view name) {
  for (std::uint32_t index = 0; index < family_count; ++index) {
    if (detail::family_traits[index].name == name) return static_cast<family_t>(index);
  }
  return family_t::none;
}

}  // namespace origami::inline ORIGAMI_ABI
