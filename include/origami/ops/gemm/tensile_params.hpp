// Settings that only Tensile's kernels have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "origami/math.hpp"
#include "origami/model/fields.hpp"

namespace origami::inline ORIGAMI_ABI {

/// hipBLASLt uses designated initializers, so the order of the fields is fixed.
struct tensile_params_t {
  static constexpr std::size_t default_wave_num = 4;

  std::size_t depth_u = 0;
  std::int16_t global_split_u = 1;
  int global_accumulation = 0;
  int local_split_u = 1;
  bool direct_to_vgpr_a = false;
  bool direct_to_vgpr_b = false;
  bool direct_to_lds_a = false;
  bool direct_to_lds_b = false;
  int num_loads_coalesced_a = 1;
  int num_loads_coalesced_b = 1;
  std::size_t wave_num = default_wave_num;
  int wavefront_size = 0;
  int wave_group_m = 2;
  int wave_group_n = 2;
  int prefetch_global_read = 2;
  bool buffer_load = true;
  bool buffer_store = true;
  int math_clocks_unrolled_loop = 0;
  bool swizzle_a = false;
  bool swizzle_b = false;
  int workgroup_mapping_xcc = 1;
  int workgroup_mapping_xcc_group = 0;
  bool global_split_u_coalesced = false;
  bool global_split_u_wgm_round_robin = false;
  bool one_lds_buffer = false;
  bool source_swap = false;
  int unroll_major_lds_a = -1;
  int unroll_major_lds_b = -1;
  bool lds_transpose_read_a = false;
  bool lds_transpose_read_b = false;
  int tdm_inst = 0;
  int prefetch_gl2 = 0;
  int prefetch_local_read = -1;
  int half_plr = 0;
  bool multicast = false;
  int cluster_aid_mapping = 0;
  int tdm_separate_ab = 0;
  bool persistent = false;
  int adaptive_gemm = 0;
  int temporal_hint_a = -1;
  int temporal_hint_b = -1;
  int temporal_hint_d = -1;
  int tdm_fuse = 0;

  constexpr bool operator==(const tensile_params_t&) const = default;

  [[nodiscard]] constexpr std::size_t hash() const;
};

inline constexpr field_table_t tensile_fields{
    field_t<&tensile_params_t::depth_u>{{.member = "depth_u"}},
    field_t<&tensile_params_t::global_split_u>{{.member = "global_split_u"}},
    field_t<&tensile_params_t::global_accumulation>{{.member = "global_accumulation"}},
    field_t<&tensile_params_t::local_split_u>{{.member = "local_split_u"}},
    field_t<&tensile_params_t::direct_to_vgpr_a>{{.member = "direct_to_vgpr_a"}},
    field_t<&tensile_params_t::direct_to_vgpr_b>{{.member = "direct_to_vgpr_b"}},
    field_t<&tensile_params_t::direct_to_lds_a>{{.member = "direct_to_lds_a"}},
    field_t<&tensile_params_t::direct_to_lds_b>{{.member = "direct_to_lds_b"}},
    field_t<&tensile_params_t::num_loads_coalesced_a>{{.member = "num_loads_coalesced_a"}},
    field_t<&tensile_params_t::num_loads_coalesced_b>{{.member = "num_loads_coalesced_b"}},
    field_t<&tensile_params_t::wave_num>{{.member = "wave_num"}},
    field_t<&tensile_params_t::wavefront_size>{{.member = "wavefront_size"}},
    field_t<&tensile_params_t::wave_group_m>{{.member = "wave_group_m"}},
    field_t<&tensile_params_t::wave_group_n>{{.member = "wave_group_n"}},
    field_t<&tensile_params_t::prefetch_global_read>{{.member = "prefetch_global_read"}},
    field_t<&tensile_params_t::buffer_load>{{.member = "buffer_load"}},
    field_t<&tensile_params_t::buffer_store>{{.member = "buffer_store"}},
    field_t<&tensile_params_t::math_clocks_unrolled_loop>{{.member = "math_clocks_unrolled_loop"}},
    field_t<&tensile_params_t::swizzle_a>{{.member = "swizzle_a"}},
    field_t<&tensile_params_t::swizzle_b>{{.member = "swizzle_b"}},
    field_t<&tensile_params_t::workgroup_mapping_xcc>{{.member = "workgroup_mapping_xcc"}},
    field_t<&tensile_params_t::workgroup_mapping_xcc_group>{{.member = "workgroup_mapping_xcc_group"}},
    field_t<&tensile_params_t::global_split_u_coalesced>{{.member = "global_split_u_coalesced"}},
    field_t<&tensile_params_t::global_split_u_wgm_round_robin>{{.member = "global_split_u_wgm_round_robin"}},
    field_t<&tensile_params_t::one_lds_buffer>{{.member = "one_lds_buffer"}},
    field_t<&tensile_params_t::source_swap>{{.member = "source_swap"}},
    field_t<&tensile_params_t::unroll_major_lds_a>{{.member = "unroll_major_lds_a"}},
    field_t<&tensile_params_t::unroll_major_lds_b>{{.member = "unroll_major_lds_b"}},
    field_t<&tensile_params_t::lds_transpose_read_a>{{.member = "lds_transpose_read_a"}},
    field_t<&tensile_params_t::lds_transpose_read_b>{{.member = "lds_transpose_read_b"}},
    field_t<&tensile_params_t::tdm_inst>{{.member = "tdm_inst"}},
    field_t<&tensile_params_t::prefetch_gl2>{{.member = "prefetch_gl2"}},
    field_t<&tensile_params_t::prefetch_local_read>{{.member = "prefetch_local_read"}},
    field_t<&tensile_params_t::half_plr>{{.member = "half_plr"}},
    field_t<&tensile_params_t::multicast>{{.member = "multicast"}},
    field_t<&tensile_params_t::cluster_aid_mapping>{{.member = "cluster_aid_mapping"}},
    field_t<&tensile_params_t::tdm_separate_ab>{{.member = "tdm_separate_ab"}},
    field_t<&tensile_params_t::persistent>{{.member = "persistent"}},
    field_t<&tensile_params_t::adaptive_gemm>{{.member = "adaptive_gemm"}},
    field_t<&tensile_params_t::temporal_hint_a>{{.member = "temporal_hint_a"}},
    field_t<&tensile_params_t::temporal_hint_b>{{.member = "temporal_hint_b"}},
    field_t<&tensile_params_t::temporal_hint_d>{{.member = "temporal_hint_d"}},
    field_t<&tensile_params_t::tdm_fuse>{{.member = "tdm_fuse"}},
};

constexpr std::size_t tensile_params_t::hash() const {
  std::size_t seed = 0;
  tensile_fields.for_each([&](const auto& field) { seed = math::hash_combine(seed, field.get(*this)); });
  return seed;
}

/// Empty, or Tensile's settings. Unlike std::variant it is a structural type, so config_t can be a template argument.
struct backend_params_t {
  bool is_tensile = false;
  tensile_params_t tensile = {};

  // NOLINTBEGIN(*-explicit-constructor): callers write `.backend = tensile_params_t{...}`.
  constexpr backend_params_t() = default;
  constexpr backend_params_t(std::monostate /*empty*/) {}
  constexpr backend_params_t(const tensile_params_t& params) : is_tensile(true), tensile(params) {}
  // NOLINTEND(*-explicit-constructor)

  // nvcc writes a template argument out member by member.
  constexpr backend_params_t(bool holds_tensile, const tensile_params_t& params)
      : is_tensile(holds_tensile), tensile(params) {}

  constexpr bool operator==(const backend_params_t&) const = default;
};

}  // namespace origami::inline ORIGAMI_ABI
