// A GPU as the model sees it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "origami/error.hpp"
#include "origami/hardware/architecture.hpp"
#include "origami/hardware/description.hpp"
#include "origami/hardware/dim3.hpp"
#include "origami/math.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

/// Defined in device.hpp, and only where HIP is found. The members that use it are templates, so that hardware_t has
/// one definition with and without HIP, and only a program that queries a device has to link the runtime.
struct hip_runtime_t;

/// hipDeviceProp_t, in the layout of any ROCm release.
template <class Properties>
concept device_properties = requires(const Properties& properties) { properties.gcnArchName; };

}  // namespace detail

/// A value type: predictions use the current value of every member, so a modified copy describes another GPU.
class hardware_t {
 public:
  using architecture_t = detail::architecture_t;

  architecture_t arch;         ///< Count for a target without an enumerator; isa.target always names it.
  std::size_t N_CU;            ///< Compute units; on RDNA, twice the WGPs.
  std::size_t NUM_XCD;         ///< Chiplets, to which workgroups are assigned round-robin.
  std::size_t CU_per_L2;       ///< N_CU / NUM_XCD at construction.
  std::size_t lds_capacity;    ///< The bytes that one workgroup may use.
  std::size_t rf_capacity;     ///< Bytes of one CU's vector registers.
  std::size_t l1_capacity;     ///< Bytes of one CU's vector cache.
  std::size_t L2_capacity;     ///< Bytes of one XCD's share.
  double compute_clock_ghz;    ///< The peak clock. Latencies count its cycles.
  std::size_t parallel_mi_cu;  ///< Matrix instructions that a CU runs at once.
  std::optional<int> pci_chip_id;

  label_t name;
  isa_t isa;
  std::size_t l2_bytes_per_cycle_per_xcd;
  bool l2_is_shared;         ///< Whether every XCD sees the whole L2, rather than its own share.
  std::size_t llc_capacity;  ///< Bytes of last-level cache; 0 for none.
  double dram_gb_per_s;
  double power_watts;       ///< The board's power limit, or a partition's share of it; 0 if unknown.
  double sustained_tflops;  ///< A published rate of a large dense 16-bit GEMM at that limit; 0 if unknown.
  assumptions_t assumptions;

  // NOLINTNEXTLINE(*-explicit-constructor): a description is accepted for every hardware_t parameter.
  constexpr hardware_t(const gpu_description_t& gpu)
      : arch(detail::find_architecture(gpu.isa.target)),
        N_CU(gpu.cus),
        NUM_XCD(gpu.xcds),
        CU_per_L2(gpu.xcds == 0 ? 0 : gpu.cus / gpu.xcds),
        lds_capacity(static_cast<std::size_t>(gpu.isa.lds_bytes_per_cu) -
                     static_cast<std::size_t>(gpu.isa.lds_reserved_bytes)),
        rf_capacity(register_bytes * static_cast<std::size_t>(gpu.isa.registers_per_simd_lane) *
                    static_cast<std::size_t>(gpu.isa.wave_size) * static_cast<std::size_t>(gpu.isa.simds_per_cu)),
        l1_capacity(static_cast<std::size_t>(gpu.isa.l1_bytes)),
        L2_capacity(gpu.l2_bytes_per_xcd),
        compute_clock_ghz(gpu.clock_ghz),
        parallel_mi_cu(static_cast<std::size_t>(gpu.isa.simds_per_cu)),
        name(gpu.name),
        isa(gpu.isa),
        l2_bytes_per_cycle_per_xcd(gpu.l2_bytes_per_cycle_per_xcd),
        l2_is_shared(gpu.l2_is_shared),
        llc_capacity(gpu.llc_bytes),
        dram_gb_per_s(gpu.dram_gb_per_s),
        power_watts(gpu.power_watts),
        sustained_tflops(gpu.sustained_tflops) {}

  template <detail::device_properties Properties>
  // NOLINTNEXTLINE(*-explicit-constructor): as in AMD's Origami.
  constexpr hardware_t(const Properties& properties, std::optional<int> chip_id = std::nullopt)
      : hardware_t(get_hardware_for_properties(properties, 0, chip_id)) {}

  constexpr bool operator==(const hardware_t&) const = default;

  /// The GPU that HIP numbers `device`, as hardware_from_report reads it.
  template <class Runtime = detail::hip_runtime_t>
  static hardware_t get_hardware_for_device(int device);
  template <detail::device_properties Properties, class Runtime = detail::hip_runtime_t>
  static hardware_t get_hardware_for_device(int device, const Properties& properties,
                                            std::optional<int> chip_id = std::nullopt);

  /// The GPU that a hipDeviceProp_t describes. With `xcds` 0, they follow from the CUs.
  template <detail::device_properties Properties>
  static constexpr hardware_t get_hardware_for_properties(const Properties& properties, std::size_t xcds = 0,
                                                          std::optional<int> chip_id = std::nullopt);

  /// Whether the target of a hipDeviceProp_t has a table.
  template <detail::device_properties Properties>
  static constexpr bool is_hardware_supported(const Properties& properties);

  /// The architecture's product with `cus` compute units (see find_gpu), given the caller's capacities and clock.
  static constexpr hardware_t get_hardware_for_arch(architecture_t architecture, std::size_t cus, std::size_t lds_bytes,
                                                    std::size_t l2_bytes, int clock_khz);
  static constexpr hardware_t get_hardware_for_arch(architecture_t architecture, std::size_t cus, std::size_t lds_bytes,
                                                    std::size_t rf_bytes, std::size_t l2_bytes, int clock_khz,
                                                    std::optional<int> chip_id = std::nullopt);

  /// The XCDs of the architecture's largest product; 1 if it has no table.
  static constexpr std::size_t get_default_num_xcds(architecture_t architecture);

  /// The spacing of work queues, which kernels compile in: the same on every architecture.
  static constexpr std::size_t get_default_cache_line_bytes(architecture_t /*arch*/) { return 128; }

  /// Count for an unknown name. Suffixes such as ":xnack-" and "-strict" are ignored.
  static constexpr architecture_t arch_name_to_enum(std::string_view target) {
    target = detail::get_base_target(target);
    return target.size() > label_t::max_length ? architecture_t::Count : detail::find_architecture(target);
  }

  static constexpr std::string_view arch_enum_to_name(architecture_t architecture) {
    const auto index = static_cast<std::size_t>(architecture);
    return index < detail::architecture_names.size() ? detail::architecture_names[index] : "unknown";
  }

  /// The shape with the highest throughput; on a tie m = 16, then the largest k. {0, 0, 0} if the type has none.
  [[nodiscard]] constexpr dim3_t get_recommended_matrix_instruction(data_type_t type) const {
    const std::optional<matrix_instruction_t> best = find_fastest_instruction(type);
    return best ? get_shape(*best) : dim3_t{0, 0, 0};
  }

  [[nodiscard]] std::vector<dim3_t> get_valid_matrix_instructions(data_type_t type) const {
    std::vector<dim3_t> shapes;
    isa.instructions.for_each(get_table_type(type), [&](const auto& listed) { shapes.push_back(get_shape(listed)); });
    return shapes;
  }

  /// The cycles for which an m x n x k instruction occupies a matrix unit. An unsupported shape is tiled with the
  /// fastest instruction, and an unsupported type runs on the vector ALU.
  [[nodiscard]] constexpr std::size_t get_mi_latency(std::size_t m, std::size_t n, std::size_t k,
                                                     data_type_t type) const;

  /// The dense matrix peak of one CU in one cycle; 0 if the type has no instruction. A complex multiply-add counts
  /// as two operations, like a real one.
  [[nodiscard]] constexpr double matrix_flops_per_cycle_per_cu(data_type_t type) const {
    double peak = 0;
    isa.instructions.for_each(get_table_type(type), [&](const matrix_instruction_t& instruction) {
      const double flops = get_flops_per_cycle(instruction);
      peak = flops > peak ? flops : peak;
    });
    return peak * static_cast<double>(parallel_mi_cu) / static_cast<double>(count_real_products(type));
  }

  /// The dense matrix peak of the whole GPU at compute_clock_ghz.
  [[nodiscard]] constexpr double peak_tflops(data_type_t type) const {
    return matrix_flops_per_cycle_per_cu(type) * static_cast<double>(N_CU) * compute_clock_ghz / 1000;
  }

  [[nodiscard]] constexpr bool has_MALL() const { return llc_capacity > 0; }
  [[nodiscard]] constexpr bool has_native_TF32() const {
    return find_fastest_instruction(data_type_t::XFloat32).has_value();
  }
  [[nodiscard]] constexpr std::size_t simds_per_cu() const { return static_cast<std::size_t>(isa.simds_per_cu); }

  /// One sentence that lists the assumed figures; empty if there are none.
  [[nodiscard]] std::string describe_assumptions() const;

  /// The main figures and the assumptions, on one line.
  [[nodiscard]] std::string summary() const;
  void print() const { std::puts(summary().c_str()); }

 private:
  static constexpr std::size_t register_bytes = 4;

  static constexpr data_type_t get_table_type(data_type_t type) {
    if (type == data_type_t::ComplexFloat) return data_type_t::Float;
    return type == data_type_t::ComplexDouble ? data_type_t::Double : instruction_type(type);
  }

  static constexpr std::size_t count_real_products(data_type_t type) {
    return type == data_type_t::ComplexFloat || type == data_type_t::ComplexDouble ? 4 : 1;
  }

  static constexpr dim3_t get_shape(const matrix_instruction_t& instruction) {
    return {instruction.m, instruction.n, instruction.k};
  }

  /// Of one SIMD.
  static constexpr double get_flops_per_cycle(const matrix_instruction_t& instruction) {
    return 2.0 * instruction.m * instruction.n * instruction.k * instruction.blocks /
           (instruction.cycles * instruction.waves);
  }

  static constexpr bool is_preferred(const matrix_instruction_t& lhs, const matrix_instruction_t& rhs) {
    if (get_flops_per_cycle(lhs) != get_flops_per_cycle(rhs))
      return get_flops_per_cycle(lhs) > get_flops_per_cycle(rhs);
    if ((lhs.m == 16) != (rhs.m == 16)) return lhs.m == 16;
    return lhs.k > rhs.k;
  }

  [[nodiscard]] constexpr std::optional<matrix_instruction_t> find_fastest_instruction(data_type_t type) const {
    std::optional<matrix_instruction_t> best;
    isa.instructions.for_each(get_table_type(type), [&](const matrix_instruction_t& instruction) {
      if (!best || is_preferred(instruction, *best)) best = instruction;
    });
    return best;
  }
};

constexpr std::size_t hardware_t::get_mi_latency(std::size_t m, std::size_t n, std::size_t k, data_type_t type) const {
  using math::safe_ceil_div;
  using math::saturating_multiply;
  for (const matrix_instruction_t& instruction : isa.instructions) {
    if (instruction.type == get_table_type(type) && get_shape(instruction) == dim3_t{m, n, k}) {
      return instruction.cycles * count_real_products(type);
    }
  }
  if (const std::optional<matrix_instruction_t> best = find_fastest_instruction(type)) {
    const std::size_t outputs = saturating_multiply(safe_ceil_div(m, best->m), safe_ceil_div(n, best->n));
    return saturating_multiply(saturating_multiply(outputs, safe_ceil_div(k, best->k)),
                               best->cycles * count_real_products(type));
  }
  const std::size_t products = saturating_multiply(saturating_multiply(m, n), k);
  const int flops = get_table_type(type) == data_type_t::Double ? isa.vector_f64_flops : isa.vector_f32_flops;
  return safe_ceil_div(saturating_multiply(products, 2 * count_real_products(type) * simds_per_cu()), flops);
}

inline std::string hardware_t::describe_assumptions() const {
  std::string figures;
  for (const auto& [is_assumed, figure] : {std::pair<bool, const char*>{assumptions.cus, "CU count"},
                                           {assumptions.clock, "clock"},
                                           {assumptions.matrix_rates, "matrix rates"},
                                           {assumptions.caches, "cache figures"},
                                           {assumptions.dram, "DRAM bandwidth"}}) {
    if (is_assumed) figures.append(figures.empty() ? "" : ", ").append(figure);
  }
  if (figures.empty()) return figures;
  return "figures assumed from the " + std::string(assumptions.source.view()) + " table: " + figures;
}

inline std::string hardware_t::summary() const {
  constexpr std::size_t kibibyte = 1024;
  std::array<char, 256> line{};
  std::snprintf(line.data(), line.size(),
                "%s (%s): %zu CUs on %zu XCD%s at %.4g GHz, LDS %zu KiB, L2 %zu KiB an XCD, last-level cache %zu MiB, "
                "DRAM %.6g GB/s",
                name.characters, isa.target.characters, N_CU, NUM_XCD, NUM_XCD == 1 ? "" : "s", compute_clock_ghz,
                lds_capacity / kibibyte, L2_capacity / kibibyte, llc_capacity / kibibyte / kibibyte, dram_gb_per_s);
  const std::string note = describe_assumptions();
  return line.data() + (note.empty() ? "" : "; " + note);
}

}  // namespace origami::inline ORIGAMI_ABI
