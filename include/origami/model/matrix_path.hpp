// How a GPU really multiplies two types: natively, after a conversion, by emulation, or on the vector ALU.
#pragma once

#include <array>
#include <cstddef>

#include "origami/hardware/dim3.hpp"
#include "origami/hardware/hardware_type.hpp"
#include "origami/numeric/scalar.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

struct instruction_t {
  dim3_t shape = {1, 1, 1};      ///< A tile is padded to multiples of it.
  float cycles_per_product = 0;  ///< Of one SIMD, for one multiply-add of the problem.
  float issues_per_product = 0;  ///< Instructions that a wave must issue and wait for.
  int waves = 1;                 ///< That issue it together.
  bool is_asynchronous = false;
  float m = 1;  ///< `shape` as floats, like n and k.
  float n = 1;
  float k = 1;
};

struct matrix_path_t {
  static constexpr std::size_t capacity = 6;

  std::array<instruction_t, capacity> instructions{};  ///< The fastest first.
  std::size_t instruction_count = 0;
  instruction_t vector_alu;  ///< Its cycles are 0 where the GPU cannot compute in this type.
  data_type_t type = data_type_t::None;
  int a_conversions = 0;  ///< Vector operations on each element on its way to the instruction.
  int b_conversions = 0;
  int accumulator_bytes = 4;
  std::size_t scale_block = 0;  ///< The smallest MX block that the instruction scales by itself; 0 for none.

  /// 0 if the GPU cannot compute in this type.
  [[nodiscard]] constexpr float get_min_cycles_per_product() const {
    const float vector_cycles = vector_alu.cycles_per_product;
    if (instruction_count == 0) return vector_cycles;
    return min(instructions[0].cycles_per_product, vector_cycles > 0 ? vector_cycles : min_integral_float);
  }

  /// The instruction with the fewest products; the vector ALU if there is none.
  [[nodiscard]] constexpr const instruction_t& get_smallest() const {
    const instruction_t* smallest = instruction_count > 0 ? instructions.data() : &vector_alu;
    for (std::size_t index = 1; index < instruction_count; ++index) {
      if (instructions[index].shape.mnk() < smallest->shape.mnk()) smallest = &instructions[index];
    }
    return *smallest;
  }
};

/// Emulated TF32 splits each input into a high and a low BF16, and three of their four products matter.
inline constexpr int emulated_tf32_products = 3;

/// The next type that holds every value of `type`.
constexpr data_type_t get_wider_type(data_type_t type) {
  using enum data_type_t;
  switch (type) {
    case Float4: return Float6;
    case Float6: return Float8;
    case Float8: return Half;
    case Int4: return Int8;
    case Half:
    case BFloat16:
    case XFloat32: return Float;
    default: return None;
  }
}

constexpr data_type_t get_real_type(data_type_t type) {
  if (type == data_type_t::ComplexFloat) return data_type_t::Float;
  return type == data_type_t::ComplexDouble ? data_type_t::Double : instruction_type(type);
}

/// Whether `type` is an FP8 encoding with no negative zero, which only CDNA 3 multiplies natively.
constexpr bool is_fnuz(data_type_t type) {
  return type >= data_type_t::Float8_fnuz && type <= data_type_t::BFloat8Float8_fnuz;
}

/// The wider input. `hint` counts only where it asks to multiply FP32 in less precision: some callers put the output
/// type there.
constexpr data_type_t get_compute_type(data_type_t a_type, data_type_t b_type, data_type_t d_type, data_type_t hint) {
  using enum data_type_t;
  const data_type_t wider = datatype_to_bits(a_type) >= datatype_to_bits(b_type) ? a_type : b_type;
  const bool is_lowered = hint == XFloat32 || ((hint == Half || hint == BFloat16) && hint != d_type);
  return wider == Float && is_lowered ? hint : wider;
}

/// The faster, then the one with the smaller n, then the deeper.
constexpr bool is_preferred(float cycles_per_product, const dim3_t& shape, const instruction_t& rhs) {
  if (cycles_per_product != rhs.cycles_per_product) return cycles_per_product < rhs.cycles_per_product;
  return shape.n != rhs.shape.n ? shape.n < rhs.shape.n : shape.k > rhs.shape.k;
}

/// Lists the instructions of `type`, of which `repeats` make one product. Multi-block ones serve batches, not tiles.
constexpr void list_instructions(matrix_path_t& path, const hardware_t& gpu, data_type_t type, int repeats) {
  path.type = type;
  path.instruction_count = 0;
  path.scale_block = 0;
  gpu.isa.instructions.for_each(type, [&](const matrix_instruction_t& listed) {
    if (listed.blocks != 1) return;
    if (listed.m == 0 || listed.n == 0 || listed.k == 0 || listed.cycles == 0 || listed.waves == 0) {
      throw_error("hardware.isa.instructions has one for ", name_of(type), " whose shape, cycles or waves are 0");
    }
    if (listed.scale_block != 0) path.scale_block = listed.scale_block;
    const dim3_t shape{listed.m, listed.n, listed.k};
    const float products = to_float(shape.mnk());
    const float cycles_per_product = static_cast<float>(repeats * listed.waves * listed.cycles) / products;
    std::size_t index = path.instruction_count;
    for (; index > 0 && is_preferred(cycles_per_product, shape, path.instructions[index - 1]); --index) {
      if (index < matrix_path_t::capacity) path.instructions[index] = path.instructions[index - 1];
    }
    if (index == matrix_path_t::capacity) return;
    if (path.instruction_count < matrix_path_t::capacity) ++path.instruction_count;
    // Member by member, since a copy would load what was just stored in smaller parts.
    instruction_t& instruction = path.instructions[index];
    instruction.shape = {listed.m, listed.n, listed.k};
    instruction.m = listed.m;
    instruction.n = listed.n;
    instruction.k = listed.k;
    instruction.cycles_per_product = cycles_per_product;
    instruction.issues_per_product = listed.is_asynchronous ? 0 : static_cast<float>(repeats) / products;
    instruction.waves = listed.waves;
    instruction.is_asynchronous = listed.is_asynchronous;
  });
}

/// `gpu` must have passed check_hardware.
constexpr matrix_path_t make_matrix_path(const hardware_t& gpu, data_type_t a_type, data_type_t b_type,
                                         data_type_t compute_type) {
  using enum data_type_t;
  const bool is_complex = compute_type == ComplexFloat || compute_type == ComplexDouble;
  const int repeats = is_complex ? 4 : 1;
  // Float8 stands for the GPU's own encoding, as it does in measurement files.
  const bool lacks_encoding = is_fnuz(compute_type) && gpu.isa.generation != label_t("cdna3");
  const data_type_t real = lacks_encoding ? Half : get_real_type(compute_type);
  const bool is_wide = real == Double || real == Int64;

  matrix_path_t path;
  path.accumulator_bytes = (is_wide ? 8 : 4) * (is_complex ? 2 : 1);
  const int vector_flops = real == Double ? gpu.isa.vector_f64_flops : gpu.isa.vector_f32_flops / (is_wide ? 4 : 1);
  if (vector_flops > 0) {
    path.vector_alu.cycles_per_product =
        static_cast<float>(2 * repeats * gpu.isa.simds_per_cu) / static_cast<float>(vector_flops);
  }
  for (data_type_t type = real; type != None && path.instruction_count == 0; type = get_wider_type(type)) {
    list_instructions(path, gpu, type, repeats);
  }

  if (real == XFloat32 && path.type != XFloat32) {
    matrix_path_t emulated = path;
    list_instructions(emulated, gpu, BFloat16, emulated_tf32_products);
    emulated.a_conversions = emulated.b_conversions = 3;
    const instruction_t& plain = path.instruction_count > 0 ? path.instructions[0] : path.vector_alu;
    if (emulated.instruction_count > 0 && emulated.instructions[0].cycles_per_product < plain.cycles_per_product) {
      path = emulated;
      return path;
    }
  }

  // A scaled instruction takes any mix of 4, 6 and 8 bits as it is.
  const auto count_conversions = [&](data_type_t type) {
    const int bits = datatype_to_bits(get_real_type(type));
    return bits == datatype_to_bits(path.type) || (path.scale_block != 0 && bits <= 8) ? 0 : 1;
  };
  path.a_conversions = count_conversions(a_type);
  path.b_conversions = count_conversions(b_type);
  return path;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
