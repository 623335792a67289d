// Converts a driver's report to a hardware_t. It calls no runtime: device.hpp and the Python package supply the report.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "origami/hardware/lookup.hpp"

namespace origami::inline ORIGAMI_ABI {

/// A device's properties as HIP or CUDA reports them. Only `target` and `processors` are required; 0 means unknown.
struct device_report_t {
  std::string_view target = {};           ///< "gfx942:sramecc+:xnack-", "sm_90".
  std::string_view product = {};          ///< "AMD Instinct MI300X".
  std::size_t processors = 0;             ///< multiProcessorCount: on RDNA it counts WGPs, except in CU mode.
  std::size_t threads_per_processor = 0;  ///< maxThreadsPerMultiProcessor, which distinguishes those modes.
  std::size_t lds_bytes = 0;              ///< The limit for one workgroup; on NVIDIA, the opt-in limit.
  std::size_t l2_bytes = 0;
  std::size_t clock_khz = 0;
  std::size_t xcds = 0;              ///< hipDeviceAttributeNumberOfXccs, from ROCm 7.
  std::size_t memory_clock_khz = 0;  ///< Read on NVIDIA only: on AMD the transfers per cycle vary with the memory type.
  std::size_t memory_bus_bits = 0;
};

namespace detail {

constexpr std::size_t count_reported_cus(const device_report_t& report, const isa_t& isa) {
  const int threads_per_cu = isa.simds_per_cu * isa.max_waves_per_simd * isa.wave_size;
  const bool is_cu_mode = report.threads_per_processor == static_cast<std::size_t>(threads_per_cu);
  return math::saturating_multiply(report.processors, is_cu_mode ? 1 : static_cast<std::size_t>(isa.cus_per_wgp));
}

/// Whether the reported figures show that the device is not the `named` product. Some systems name an MI308X "MI300X".
constexpr bool contradicts_name(const product_query_t& query, const hardware_t& named) {
  if (query.cus > named.N_CU) return true;
  if (named.NUM_XCD == 1 || count_partition_xcds(named, query.cus) != 0 || query.clock_ghz == 0) return false;
  return query.clock_ghz != named.compute_clock_ghz &&
         count_partition_xcds(*require_product(query).product.gpu, query.cus) != 0;
}

/// The model in a device name, in lower case without separators, from the first word that has a digit: "l20" for
/// "NVIDIA L20". Empty for a generic name such as "AMD Radeon Graphics".
constexpr label_t get_model_name(std::string_view device_name) {
  std::size_t start = 0;
  while (start < device_name.size() && !is_decimal_digit(device_name[start])) ++start;
  if (start == device_name.size()) return {};
  while (start > 0 && is_alphanumeric(device_name[start - 1])) --start;
  for (const std::string_view series : {"rx", "rtx"}) {
    if (std::string_view brand = device_name.substr(0, start); consume_words(brand, series)) start = brand.size();
  }
  label_t model;
  std::size_t length = 0;
  for (const char character : device_name.substr(start)) {
    if (is_alphanumeric(character) && length < label_t::max_length) model.characters[length++] = fold_case(character);
  }
  return model;
}

/// The table's figures for the reported device, and which of them are assumptions.
constexpr hardware_t identify_device(const device_report_t& report, const product_query_t& query) {
  const std::optional<parsed_name_t> name = parse_product_name(report.product);
  if (name && has_target(*name->product.gpu, query.target) && !contradicts_name(query, *name->product.gpu)) {
    if (const std::optional<hardware_t> gpu = make_named_gpu(*name, query.cus, report.xcds)) return *gpu;
  }

  // A generic or contradicted name leaves the figures to identify the product. Any other is an unlisted product's.
  const label_t model = name ? label_t{} : get_model_name(report.product);
  const bool is_unlisted = !model.view().empty();
  const product_match_t match = require_product(query);
  const hardware_t& source = is_unlisted ? find_nearest_product(query, report.product) : *match.product.gpu;
  hardware_t gpu = make_share(source, query.cus, report.xcds);
  if (is_unlisted || !match.is_unique) {
    gpu.assumptions = {.source = source.name, .clock = true, .matrix_rates = true, .caches = true, .dram = true};
  }
  if (is_unlisted) {
    gpu.name = model;
    gpu.power_watts = gpu.sustained_tflops = 0;
  }
  return gpu;
}

/// Applies the DRAM bandwidth that CUDA reports, if the table has none or another memory is fitted, as on the H100
/// 94GB.
constexpr void apply_reported_dram(hardware_t& gpu, const device_report_t& report) {
  constexpr double transfers_per_cycle = 2;
  constexpr double tolerance = 0.1;
  const double gb_per_s = transfers_per_cycle * static_cast<double>(report.memory_clock_khz) *
                          static_cast<double>(report.memory_bus_bits) / 8e6;
  std::string_view name = report.product;
  if (gpu.isa.vendor != vendor_t::nvidia || gb_per_s == 0 || !consume_mig_profile(name).name.empty()) return;
  const double ratio = gb_per_s / gpu.dram_gb_per_s;
  if (gpu.assumptions.dram || ratio < 1 - tolerance || ratio > 1 + tolerance) gpu.dram_gb_per_s = gb_per_s;
  gpu.assumptions.dram = false;
}

/// The text of a character array, which need not be null-terminated.
template <class Array>
constexpr std::string_view get_text(const Array& characters) {
  std::size_t length = 0;
  while (length < sizeof(characters) && characters[length] != '\0') ++length;
  return {&characters[0], length};
}

constexpr std::size_t zero_if_negative(int value) { return value > 0 ? static_cast<std::size_t>(value) : 0; }

}  // namespace detail

/// The reported product, with the reported CUs, XCDs, LDS, L2 and clock wherever a driver's figure is reliable. An
/// unlisted product of a known target takes the other figures from the nearest one: see describe_assumptions().
constexpr hardware_t hardware_from_report(const device_report_t& report) {
  const isa_t& isa = detail::require_product({report.target}).product.gpu->isa;
  const detail::product_query_t query{report.target, detail::count_reported_cus(report, isa),
                                      static_cast<double>(report.clock_khz) / 1e6};
  if (query.cus == 0) detail::throw_error("the device reports 0 processors");

  hardware_t gpu = detail::identify_device(report, query);
  if (report.lds_bytes != 0) gpu.lds_capacity = report.lds_bytes;
  // On a multi-XCD architecture the figure is one XCD's or their sum, depending on the release.
  if (report.l2_bytes != 0 && detail::require_product(query).product.gpu->NUM_XCD == 1) {
    gpu.L2_capacity = report.l2_bytes;
    if (!gpu.has_MALL()) gpu.assumptions.caches = false;
  }
  // A Radeon reports less than the boost clock at which it runs: 2350 MHz for an R9700's 2920.
  const bool understates_clock = isa.cus_per_wgp > 1 && query.clock_ghz < gpu.compute_clock_ghz;
  if (report.clock_khz != 0 && !understates_clock) {
    gpu.compute_clock_ghz = query.clock_ghz;
    gpu.assumptions.clock = false;
  }
  detail::apply_reported_dram(gpu, report);
  return gpu;
}

template <detail::device_properties Properties>
constexpr hardware_t hardware_t::get_hardware_for_properties(const Properties& properties, std::size_t xcds,
                                                             std::optional<int> chip_id) {
  hardware_t gpu = hardware_from_report({
      .target = detail::get_text(properties.gcnArchName),
      .product = detail::get_text(properties.name),
      .processors = detail::zero_if_negative(properties.multiProcessorCount),
      .threads_per_processor = detail::zero_if_negative(properties.maxThreadsPerMultiProcessor),
      .lds_bytes = properties.sharedMemPerBlock,
      .l2_bytes = detail::zero_if_negative(properties.l2CacheSize),
      .clock_khz = detail::zero_if_negative(properties.clockRate),
      .xcds = xcds,
  });
  gpu.pci_chip_id = chip_id;
  return gpu;
}

template <detail::device_properties Properties>
constexpr bool hardware_t::is_hardware_supported(const Properties& properties) {
  return detail::match_product({detail::get_text(properties.gcnArchName)}).has_value();
}

}  // namespace origami::inline ORIGAMI_ABI
