// The facts that describe a GPU. Shipped GPUs and a caller's own are written in the same way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "origami/error.hpp"
#include "origami/hardware/data_type.hpp"
#include "origami/numeric/bits.hpp"

namespace origami::inline ORIGAMI_ABI {

/// A short string stored by value, so that the structs that contain one are trivially copyable.
struct label_t {
  static constexpr std::size_t max_length = 23;

  // Every translation unit evaluates the tables, and each call into std::array or std::string_view would slow that.
  char characters[max_length + 1]{};

  constexpr label_t() = default;
  // NOLINTBEGIN(*-explicit-constructor): tables initialize it from string literals.
  constexpr label_t(const char* text) {
    for (std::size_t index = 0; text[index] != '\0'; ++index) {
      if (index == max_length) throw_length_error(text);
      characters[index] = text[index];
    }
  }
  constexpr label_t(std::string_view text) {
    if (text.size() > max_length) throw_length_error(text);
    for (std::size_t index = 0; index < text.size(); ++index) characters[index] = text[index];
  }
  // NOLINTEND(*-explicit-constructor)

  [[nodiscard]] constexpr std::string_view view() const { return characters; }

  /// Not defaulted: in a constant expression, GCC 16 skips the elements of an array after its first such comparison.
  constexpr bool operator==(const label_t& rhs) const {
    struct words_t {
      std::uint64_t first, second, third;
    };
    const auto lhs_words = __builtin_bit_cast(words_t, *this);
    const auto rhs_words = __builtin_bit_cast(words_t, rhs);
    return lhs_words.first == rhs_words.first && lhs_words.second == rhs_words.second &&
           lhs_words.third == rhs_words.third;
  }

 private:
  [[noreturn]] ORIGAMI_HOST_DEVICE static void throw_length_error(std::string_view text) {
    detail::throw_error("the name '", text, "' is longer than ", max_length, " characters");
  }
};

/// One dense matrix instruction. It does 2 x m x n x k x blocks operations.
struct matrix_instruction_t {
  data_type_t type = data_type_t::None;  ///< As instruction_type() gives it.
  std::uint16_t m = 0;
  std::uint16_t n = 0;
  std::uint16_t k = 0;
  std::uint16_t cycles = 0;      ///< Cycles for which each issuing wave occupies its SIMD's matrix unit.
  std::uint8_t blocks = 1;       ///< Independent products in one instruction.
  std::uint8_t scale_block = 0;  ///< The smallest MX block that it scales in hardware; 0 if it takes no scales.
  std::uint8_t waves = 1;        ///< Waves that issue it together, each on its own SIMD: 4 for wgmma.
  bool is_asynchronous = false;  ///< It reads its operands from LDS without blocking the wave; m may be any multiple.

  constexpr bool operator==(const matrix_instruction_t&) const = default;
};

/// A GPU's matrix instructions, held by value.
class instruction_list_t {
 public:
  static constexpr std::size_t capacity = 48;

  constexpr instruction_list_t() = default;
  constexpr instruction_list_t(std::initializer_list<matrix_instruction_t> instructions) {
    for (const matrix_instruction_t& instruction : instructions) push_back(instruction);
  }

  constexpr void push_back(const matrix_instruction_t& instruction) {
    if (size_ >= capacity) detail::throw_error("a GPU may list at most ", capacity, " matrix instructions");
    type_masks_[get_type_index(instruction.type)] |= std::uint64_t{1} << size_;
    items_[size_++] = instruction;
  }

  [[nodiscard]] constexpr bool contains(data_type_t type) const { return type_masks_[get_type_index(type)] != 0; }

  /// Calls `visit(instruction)` for those of `type`, in order.
  template <class Visit>
  constexpr void for_each(data_type_t type, Visit visit) const {
    for (std::uint64_t mask = type_masks_[get_type_index(type)]; mask != 0; mask &= mask - 1) {
      visit(items_[detail::count_trailing_zeros(mask)]);
    }
  }

  [[nodiscard]] constexpr const matrix_instruction_t* begin() const { return items_; }
  [[nodiscard]] constexpr const matrix_instruction_t* end() const { return items_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  /// Not defaulted, for the same reason as label_t's.
  constexpr bool operator==(const instruction_list_t& rhs) const {
    bool is_equal = size_ == rhs.size_;
    for (std::size_t index = 0; is_equal && index < size_; ++index) is_equal = items_[index] == rhs.items_[index];
    return is_equal;
  }

 private:
  /// A value outside the enumeration counts as None.
  static constexpr int get_type_index(data_type_t type) {
    return static_cast<int>(int_to_data_type(static_cast<int>(type)));
  }

  matrix_instruction_t items_[capacity]{};
  std::uint64_t type_masks_[data_type_count + 1]{};  ///< A bit for each item of that type.
  std::size_t size_ = 0;
};

enum class vendor_t : std::uint8_t { amd, nvidia };

/// The properties of a compiler target. Some NVIDIA products reduce the rates of their target's instructions.
struct isa_t {
  label_t target = {};      ///< "gfx942", "sm_90".
  label_t generation = {};  ///< "cdna3", "rdna3" (3.5 too), "hopper". The key of a profile's entries.
  vendor_t vendor = target.view().starts_with("sm_") ? vendor_t::nvidia : vendor_t::amd;
  int wave_size = 64;
  int simds_per_cu = 4;
  int cus_per_wgp = 1;  ///< CUs whose SIMDs and LDS the waves of one workgroup can use: 2 on RDNA.
  int max_waves_per_simd = 8;
  int max_workgroups_per_cu = 32;
  int max_waves_per_workgroup = 16;
  int registers_per_simd_lane = 512;  ///< The register file, accumulation registers included.
  int max_registers_per_wave = 512;   ///< Of one lane, accumulation registers included.
  int register_granule = 8;
  int lds_bytes_per_cu = 65536;  ///< Only initializes hardware_t::lds_capacity, which is what the model reads.
  int lds_reserved_bytes = 0;    ///< LDS that the hardware reserves for each resident workgroup.
  int lds_bytes_per_cycle = 128;
  int l1_bytes = 32768;
  int l1_bytes_per_cycle = 64;
  int cache_line_bytes = 128;   ///< Of the L1.
  int direct_to_lds_bytes = 0;  ///< Bytes that one lane can load directly into LDS; 0 if loads pass through registers.
  int vector_f32_flops = 128;   ///< Of one CU in one cycle, without matrix instructions.
  int vector_f64_flops = 128;   ///< Likewise; 0 if it has no FP64.
  int tensor_memory_bytes = 0;  ///< Of one CU: it holds the accumulators of asynchronous instructions. 0 for none.
  instruction_list_t instructions = {};

  constexpr bool operator==(const isa_t&) const = default;
};

/// One product. hardware_t is built from it.
struct gpu_description_t {
  label_t name = {};  ///< "mi300x".
  isa_t isa = {};
  std::size_t cus = 0;
  std::size_t xcds = 1;
  double clock_ghz = 0;
  std::size_t l2_bytes_per_xcd = 0;
  std::size_t l2_bytes_per_cycle_per_xcd = 0;
  bool l2_is_shared = false;  ///< Whether every XCD sees the whole L2, rather than its own share.
  std::size_t llc_bytes = 0;  ///< The last-level cache (Infinity Cache, MALL); 0 for none.
  double dram_gb_per_s = 0;
  double power_watts = 0;       ///< The board's power limit; 0 if unknown.
  double sustained_tflops = 0;  ///< A published rate of a large dense 16-bit GEMM at that limit; 0 if unknown.

  constexpr bool operator==(const gpu_description_t&) const = default;
};

/// The figures of a hardware_t that were neither tabulated for it nor reported, and were taken from another product.
struct assumptions_t {
  label_t source = {};  ///< That product.
  bool cus = false;
  bool clock = false;
  bool matrix_rates = false;
  bool caches = false;
  bool dram = false;

  /// Assumptions do not affect predictions, so GPUs that differ only in them compare equal.
  constexpr bool operator==(const assumptions_t& /*rhs*/) const { return true; }
};

}  // namespace origami::inline ORIGAMI_ABI
