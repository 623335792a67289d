// Element types, their widths and their names.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "origami/error.hpp"
#include "origami/hardware/alias.hpp"

namespace origami::inline ORIGAMI_ABI {

enum class data_type_t : int {
  Float,
  Double,
  ComplexFloat,
  ComplexDouble,
  Half,
  Int8x4,
  Int32,
  BFloat16,
  Int8,
  Int4,
  Int64,
  XFloat32,
  Float8_fnuz,
  BFloat8_fnuz,
  Float8BFloat8_fnuz,
  BFloat8Float8_fnuz,
  Float8,
  BFloat8,
  Float8BFloat8,
  BFloat8Float8,
  Float6,
  BFloat6,
  Float4,
  Count,
  None = Count
};

inline constexpr int data_type_count = static_cast<int>(data_type_t::Count);

/// Bits in one element; -1 for None.
constexpr int datatype_to_bits(data_type_t type) noexcept {
  using enum data_type_t;
  switch (type) {
    case ComplexDouble: return 128;
    case Double:
    case ComplexFloat:
    case Int64: return 64;
    case Float:
    case XFloat32:
    case Int32:
    case Int8x4: return 32;
    case Half:
    case BFloat16: return 16;
    case Int8:
    case Float8_fnuz:
    case BFloat8_fnuz:
    case Float8BFloat8_fnuz:
    case BFloat8Float8_fnuz:
    case Float8:
    case BFloat8:
    case Float8BFloat8:
    case BFloat8Float8: return 8;
    case Float6:
    case BFloat6: return 6;
    case Int4:
    case Float4: return 4;
    default: return -1;
  }
}

constexpr double data_type_to_bytes(data_type_t type) noexcept { return datatype_to_bits(type) / 8.0; }

constexpr data_type_t int_to_data_type(int number) {
  return number >= 0 && number < data_type_count ? static_cast<data_type_t>(number) : data_type_t::None;
}

/// The type under which instruction tables list `type`: encodings of one width run at one rate.
constexpr data_type_t instruction_type(data_type_t type) {
  using enum data_type_t;
  if (type >= Float8_fnuz && type <= BFloat8Float8) return Float8;
  if (type == BFloat6) return Float6;
  return type == Int8x4 ? Int8 : type;
}

namespace detail {

struct type_names_t {
  std::string_view enumerator;
  std::string_view short_name;
  std::string_view aliases = {};  ///< Space-separated names from NumPy, PyTorch, Triton and the BLAS libraries.
};

/// In the order of data_type_t. NumPy's complex types count the bits of both components.
ORIGAMI_TABLE std::array<type_names_t, data_type_count> type_names{{
    {"Float", "f32", "fp32 float32 single"},
    {"Double", "f64", "fp64 float64"},
    {"ComplexFloat", "c32", "complex64 f32_c"},
    {"ComplexDouble", "c64", "complex128 f64_c"},
    {"Half", "f16", "fp16 float16"},
    {"Int8x4", "i8x4"},
    {"Int32", "i32"},
    {"BFloat16", "bf16"},
    {"Int8", "i8"},
    {"Int4", "i4"},
    {"Int64", "i64"},
    {"XFloat32", "xf32", "tf32"},
    {"Float8_fnuz", "f8_fnuz", "fp8_fnuz e4m3fnuz float8_e4m3fnuz float8e4b8 fp8e4b8"},
    {"BFloat8_fnuz", "bf8_fnuz", "e5m2fnuz float8_e5m2fnuz float8e5b16 fp8e5b16"},
    {"Float8BFloat8_fnuz", "f8bf8_fnuz"},
    {"BFloat8Float8_fnuz", "bf8f8_fnuz"},
    {"Float8", "f8", "fp8 e4m3 e4m3fn fp8_e4m3 float8_e4m3fn float8e4nv fp8e4nv"},
    {"BFloat8", "bf8", "e5m2 fp8_e5m2 float8_e5m2 float8e5 fp8e5"},
    {"Float8BFloat8", "f8bf8"},
    {"BFloat8Float8", "bf8f8"},
    {"Float6", "f6", "fp6 e2m3"},
    {"BFloat6", "bf6", "e3m2"},
    {"Float4", "f4", "fp4 e2m1 float4_e2m1fn_x2"},
}};

constexpr type_names_t get_type_names(data_type_t type) {
  return datatype_to_bits(type) > 0 ? type_names[static_cast<std::size_t>(type)] : type_names_t{"Invalid", "none"};
}

/// Removes a qualifier (`torch.`, `c10::`), and hipBLASLt's affixes for real and compute types (`c_f32_r`).
constexpr std::string_view strip_type_affixes(std::string_view name) {
  for (std::size_t end = name.size(); end > 0; --end) {
    if (name[end - 1] != '.' && name[end - 1] != ':') continue;
    name.remove_prefix(end);
    break;
  }
  if (!name.ends_with("_r") && !name.ends_with("_R")) return name;
  name.remove_suffix(2);
  return name.substr(name.starts_with("c_") ? 2 : 0);
}

}  // namespace detail

/// The short name, such as "bf16".
constexpr std::string_view name_of(data_type_t type) { return detail::get_type_names(type).short_name; }

/// The enumerator's name, such as "BFloat16"; "Invalid" for None.
inline std::string datatype_to_string(data_type_t type) { return std::string(detail::get_type_names(type).enumerator); }

/// Parses a short name, an enumerator or an alias such as "fp32" or "torch.bfloat16", ignoring letter case and
/// punctuation. Returns None for an unknown name.
constexpr data_type_t string_to_datatype(std::string_view name) {
  for (int number = 0; number < data_type_count; ++number) {
    if (name == detail::type_names[static_cast<std::size_t>(number)].short_name) return int_to_data_type(number);
  }
  name = detail::strip_type_affixes(name);
  for (int number = 0; number < data_type_count; ++number) {
    const detail::type_names_t names = detail::type_names[static_cast<std::size_t>(number)];
    if (detail::matches_name(name, names.short_name) || detail::matches_name(name, names.enumerator) ||
        detail::matches_alias(name, names.aliases)) {
      return int_to_data_type(number);
    }
  }
  return data_type_t::None;
}

}  // namespace origami::inline ORIGAMI_ABI
