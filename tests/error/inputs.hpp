// Everything that a caller can pass to the library, and the extreme values that each field is given.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "origami/ops/gemm/fields.hpp"
#include "origami/origami.hpp"

namespace bad_input {

struct inputs_t {
  origami::problem_t problem;
  origami::hardware_t hardware = origami::gpus::mi300x;
  origami::config_t config;
  origami::matrix_instruction_t instruction{origami::data_type_t::Half, 16, 16, 64, 16};  ///< Added to the hardware's.
  origami::constants_t constants;                                                         ///< Makes the profile.
  std::size_t count = 2;  ///< Used as a grid, a CU budget, a top-k and the size of a set.
  origami::device_report_t report{.target = "gfx1100", .processors = 48};
  std::string text = "kab,kc->abc";  ///< Used as an equation and as a GPU's name.
  std::size_t extent = 64;
  std::size_t stride = 1;
};

/// Valid inputs, whose variant the bits of `kind` select.
inline inputs_t make_valid_inputs(std::uint8_t kind, std::uint8_t gpu) {
  using namespace origami;
  using enum data_type_t;
  const auto has_bit = [kind](unsigned bit) { return (kind >> bit & 1U) != 0; };
  const data_type_t type = std::array{Half, Float4, XFloat32, ComplexDouble}[kind >> 6U];
  return {.problem = {.size = has_bit(0) ? dim3_t{100, 200, 30'000} : dim3_t{5000, 3000, 1000}, .a_dtype = type},
          .hardware = gpus::all[gpu % gpus::all.size()],
          .config = {.mt = {64, 64, 32},
                     .workspace_size = has_bit(1) ? SIZE_MAX : 0,
                     .target = has_bit(2) ? target_t::triton : target_t::tensilelite,
                     .backend = has_bit(3) ? backend_params_t(tensile_params_t{}) : backend_params_t(),
                     .stages = has_bit(4) ? 2 : 0,
                     .split_k = has_bit(5) ? 4 : 0},
          .constants = {}};
}

constexpr std::uint64_t pow2(unsigned power) { return std::uint64_t{1} << power; }

/// Truncated to a narrower type, these also give its minimum and maximum, and -1.
inline constexpr auto extreme_integers = std::to_array<std::uint64_t>({0,
                                                                       1,
                                                                       2,
                                                                       3,
                                                                       5,
                                                                       63,
                                                                       255,
                                                                       1025,
                                                                       pow2(15),
                                                                       pow2(16) - 1,
                                                                       pow2(20),
                                                                       pow2(20) + 1,
                                                                       pow2(24) + 1,
                                                                       pow2(31) - 1,
                                                                       pow2(31),
                                                                       pow2(32),
                                                                       pow2(36),
                                                                       pow2(40),
                                                                       pow2(40) + 1,
                                                                       pow2(63) - 1,
                                                                       pow2(63),
                                                                       UINT64_MAX - 3,
                                                                       UINT64_MAX});

inline constexpr std::size_t extreme_count = extreme_integers.size();

template <class Value>
Value get_extreme(std::size_t extreme_index) {
  if constexpr (std::is_floating_point_v<Value>) {
    using limits = std::numeric_limits<Value>;
    const auto values = std::to_array<Value>({0, -1, limits::denorm_min(), limits::min(), 1e-9F, 0.002F, 0.11F, 1, 999,
                                              9e14F, limits::max(), limits::infinity(), limits::quiet_NaN()});
    return values[extreme_index % values.size()];
  } else {
    return static_cast<Value>(extreme_integers[extreme_index % extreme_count]);
  }
}

struct field_t {
  std::string name;
  std::function<void(std::size_t extreme_index)> set_extreme;
};

template <class Member>
void add_field(std::vector<field_t>& fields, const std::string& name, Member& member) {
  if constexpr (std::is_same_v<Member, origami::dim3_t>) {
    for (std::size_t* dimension : {&member.m, &member.n, &member.k}) add_field(fields, name, *dimension);
  } else if constexpr (std::is_scalar_v<Member>) {
    fields.push_back({name, [&member](std::size_t extreme_index) { member = get_extreme<Member>(extreme_index); }});
  }
}

template <class Table, class Record>
void add_table(std::vector<field_t>& fields, const std::string& prefix, const Table& table, Record& record) {
  table.for_each([&](const auto& field) {
    if (field.is_attribute) add_field(fields, prefix + std::string(field.info.get_member_name()), field.get(record));
  });
}

/// `names` is the members' names, with ", " between them.
template <class... Members>
void add_members(std::vector<field_t>& fields, const std::string& prefix, std::string_view names, Members&... members) {
  const auto next_name = [&names] {
    std::string name(names.substr(0, names.find(',')));
    names.remove_prefix(std::min(names.size(), name.size() + 2));
    return name;
  };
  (add_field(fields, prefix + next_name(), members), ...);
}

// The members are bound by position, so a struct that gains one stops the build until it is listed.
#define ADD_MEMBERS(object, ...)                                 \
  do {                                                           \
    auto& [__VA_ARGS__] = inputs.object;                         \
    add_members(fields, #object ".", #__VA_ARGS__, __VA_ARGS__); \
  } while (false)

/// Every number that `inputs` holds.
inline std::vector<field_t> list_fields(inputs_t& inputs) {
  std::vector<field_t> fields;
  add_table(fields, "problem.", origami::fields_t<origami::problem_t>::problem, inputs.problem);
  add_table(fields, "config.", origami::fields_t<origami::problem_t>::config, inputs.config);
  add_table(fields, "tensile.", origami::tensile_fields, inputs.config.backend.tensile);
  ADD_MEMBERS(hardware, arch, N_CU, NUM_XCD, CU_per_L2, lds_capacity, rf_capacity, l1_capacity, L2_capacity,
              compute_clock_ghz, parallel_mi_cu, pci_chip_id, name, isa, l2_bytes_per_cycle_per_xcd, l2_is_shared,
              llc_capacity, dram_gb_per_s, power_watts, sustained_tflops, assumptions);
  ADD_MEMBERS(hardware.isa, target, generation, vendor, wave_size, simds_per_cu, cus_per_wgp, max_waves_per_simd,
              max_workgroups_per_cu, max_waves_per_workgroup, registers_per_simd_lane, max_registers_per_wave,
              register_granule, lds_bytes_per_cu, lds_reserved_bytes, lds_bytes_per_cycle, l1_bytes, l1_bytes_per_cycle,
              cache_line_bytes, direct_to_lds_bytes, vector_f32_flops, vector_f64_flops, tensor_memory_bytes,
              instructions);
  ADD_MEMBERS(instruction, type, m, n, k, cycles, blocks, scale_block, waves, is_asynchronous);
  ADD_MEMBERS(report, target, product, processors, threads_per_processor, lds_bytes, l2_bytes, clock_khz, xcds,
              memory_clock_khz, memory_bus_bits);
  for (const origami::constant_spec_t& spec : origami::constant_specs) {
    add_field(fields, std::string(spec.name), inputs.constants.*spec.member);
  }
  add_field(fields, "count", inputs.count);
  add_field(fields, "extent", inputs.extent);
  add_field(fields, "stride", inputs.stride);
  return fields;
}

#undef ADD_MEMBERS

}  // namespace bad_input
