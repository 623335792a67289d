// A part of a GPU: a partition of whole XCDs, a CU mask, or a MIG instance.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "origami/hardware/names.hpp"
#include "origami/hardware/table.hpp"
#include "origami/numeric/bits.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Scales the resources that all CUs share to `numerator` / `denominator`.
constexpr void scale_shared_resources(hardware_t& gpu, std::size_t numerator, std::size_t denominator) {
  gpu.llc_capacity = gpu.llc_capacity / denominator * numerator;
  for (double* figure : {&gpu.dram_gb_per_s, &gpu.power_watts, &gpu.sustained_tflops}) {
    *figure = *figure * static_cast<double>(numerator) / static_cast<double>(denominator);
  }
}

/// The XCDs of the partition of `gpu` that has `cus` compute units; 0 if it has no such partition.
constexpr std::size_t count_partition_xcds(const hardware_t& gpu, std::size_t cus) {
  if (gpu.CU_per_L2 == 0 || cus % gpu.CU_per_L2 != 0) return 0;
  const std::size_t xcds = cus / gpu.CU_per_L2;
  return xcds != 0 && gpu.NUM_XCD % xcds == 0 ? xcds : 0;
}

/// `cus` compute units (0: all) on `xcds` XCDs of `gpu`, with those XCDs' share of the memory system. If `xcds` is 0
/// and no partition has `cus` compute units, they are a CU mask over all XCDs.
constexpr hardware_t make_share(hardware_t gpu, std::size_t cus, std::size_t xcds = 0) {
  if (cus == 0) return gpu;
  if (xcds == 0) xcds = count_partition_xcds(gpu, cus);
  if (xcds == 0) xcds = gpu.NUM_XCD;
  if (xcds < gpu.NUM_XCD) scale_shared_resources(gpu, xcds, gpu.NUM_XCD);
  gpu.N_CU = cus;
  gpu.NUM_XCD = xcds;
  gpu.CU_per_L2 = cus / xcds;
  gpu.assumptions.cus = false;
  return gpu;
}

/// A MIG profile, such as "3g.40gb" or, for one compute instance of it, "1c.3g.40gb".
struct mig_profile_t {
  std::string_view name = {};  ///< Without the compute instance. Empty for a whole GPU.
  int slices = 0;              ///< The 3 of "3g": sevenths of the SMs.
  int memory_gb = 0;
  int instance_slices = 0;  ///< The 1 of "1c", or else `slices`.
};

/// Removes a trailing MIG profile, with the word "MIG" and any extension such as "+me", from `text`.
constexpr mig_profile_t consume_mig_profile(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != '+') ++length;
  const std::string_view with_profile = trim_separators(length + 4 < text.size() ? text : text.substr(0, length));

  std::string_view rest = with_profile;
  if (!consume_suffix(rest, "gb")) return {};
  const int memory_gb = consume_number(rest);
  if (!consume_suffix(rest, "g.")) return {};
  const int slices = consume_number(rest);
  const std::string_view name = with_profile.substr(rest.size());
  const int instance_slices = consume_suffix(rest, "c.") ? consume_number(rest) : slices;
  consume_words(rest, "mig");
  text = rest;
  return {name, slices, memory_gb, instance_slices};
}

/// The SMs of a MIG profile as `nvidia-smi mig -lgip` lists them on a GPU with `gpu_cus`; 0 if not tabulated.
constexpr std::size_t get_mig_cus(std::size_t gpu_cus, std::size_t slices, std::size_t memory_eighths) {
  constexpr std::size_t a100_cus = 108;
  constexpr std::size_t h100_cus = 132;
  constexpr std::array<std::size_t, 8> h100_cus_by_slices{0, 16, 32, 60, 64, 0, 0, 132};
  if (gpu_cus == a100_cus) return 14 * slices;
  if (gpu_cus != h100_cus) return 0;
  return slices == 1 && memory_eighths == 2 ? 26 : h100_cus_by_slices[slices];
}

/// A MIG instance of `product` with `cus` SMs (0: those of the profile); nothing if the product has no such profile.
constexpr std::optional<hardware_t> make_mig_instance(const product_t& product, const mig_profile_t& profile,
                                                      std::size_t cus) {
  constexpr std::size_t max_slices = 7;
  constexpr std::size_t max_name_length = 8;
  const auto slices = static_cast<std::size_t>(profile.slices);
  const auto instance_slices = static_cast<std::size_t>(profile.instance_slices);
  if (product.mig_memory_gb == 0 || (slices > 4 && slices != max_slices) || instance_slices == 0 ||
      instance_slices > slices || profile.name.size() > max_name_length)
    return std::nullopt;

  // The L2 and the memory have eight slices. A one-slice profile also exists with twice the memory.
  const std::size_t l2_eighths = round_up_to_power_of_two(slices);
  const auto has_memory_eighths = [&](std::size_t eighths) {
    const double ratio = 8.0 * profile.memory_gb / (static_cast<double>(eighths) * product.mig_memory_gb);
    return ratio > 0.85 && ratio < 1.15;
  };
  const std::size_t memory_eighths = slices == 1 && has_memory_eighths(2) ? 2 : l2_eighths;
  if (!has_memory_eighths(memory_eighths)) return std::nullopt;

  const hardware_t& whole = *product.gpu;
  hardware_t gpu = whole;
  std::size_t profile_cus = get_mig_cus(whole.N_CU, slices, memory_eighths);
  gpu.assumptions = {.source = whole.name, .cus = cus == 0 && (profile_cus == 0 || instance_slices != slices)};
  if (profile_cus == 0) profile_cus = whole.N_CU * slices / max_slices;
  gpu.N_CU = gpu.CU_per_L2 = cus != 0 ? cus : profile_cus * instance_slices / slices;
  gpu.l2_bytes_per_cycle_per_xcd = whole.l2_bytes_per_cycle_per_xcd / whole.N_CU * gpu.N_CU;
  gpu.L2_capacity = whole.L2_capacity / 8 * l2_eighths;
  scale_shared_resources(gpu, gpu.N_CU, whole.N_CU);
  gpu.dram_gb_per_s = whole.dram_gb_per_s * static_cast<double>(memory_eighths) / 8;

  std::size_t length = whole.name.view().size();
  gpu.name.characters[length++] = '-';
  for (const char character : profile.name) gpu.name.characters[length++] = fold_case(character);
  return gpu;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
