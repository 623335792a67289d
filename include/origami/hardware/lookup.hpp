// Finds a shipped GPU by name, or by target and CU count.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "origami/hardware/catalog.hpp"
#include "origami/hardware/names.hpp"
#include "origami/hardware/share.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

constexpr bool is_product_name(std::string_view text, const product_t& product) {
  if (ends_with_name(text, product.gpu->name.view())) return true;
  // The first word of a device name is the vendor, which is optional.
  std::string_view words = product.device_name;
  pop_word(words);
  if (ends_with_name(text, words)) return true;
  for (words = product.aliases; !words.empty();) {
    if (ends_with_name(text, pop_word(words))) return true;
  }
  return false;
}

struct parsed_name_t {
  product_t product;
  mig_profile_t mig_profile;
};

/// The one parser of product names: those of options, CSV cells and drivers. Nothing for an unknown name.
constexpr std::optional<parsed_name_t> parse_product_name(std::string_view text) {
  const mig_profile_t mig_profile = consume_mig_profile(text);
  // Drivers append the form factor and "VF", for a virtual function, neither of which changes a figure.
  while (consume_words(text, "oam") || consume_words(text, "vf")) continue;
  do {
    for (const product_t& product : all_products) {
      if (is_product_name(text, product)) return parsed_name_t{product, mig_profile};
    }
  } while (consume_words(text, "graphics"));
  return std::nullopt;
}

/// The named product, or its part with `cus` compute units on `xcds` XCDs; nothing for an invalid MIG profile.
constexpr std::optional<hardware_t> make_named_gpu(const parsed_name_t& name, std::size_t cus, std::size_t xcds = 0) {
  if (name.mig_profile.name.empty()) return make_share(*name.product.gpu, cus, xcds);
  return make_mig_instance(name.product, name.mig_profile, cus);
}

/// The figures that distinguish the products of a target; 0 if unknown.
struct product_query_t {
  std::string_view target;
  std::size_t cus = 0;
  double clock_ghz = 0;
};

constexpr bool has_target(const hardware_t& gpu, std::string_view target) {
  return ends_with_name(get_base_target(target), gpu.isa.target.view());
}

/// Ranks an equal CU count first, then a partition's; the clock only breaks ties.
constexpr int compute_match_score(const hardware_t& gpu, const product_query_t& query) {
  const bool is_partition = count_partition_xcds(gpu, query.cus) != 0;
  if (!is_partition && gpu.NUM_XCD == 1) return 0;
  return (gpu.N_CU == query.cus ? 4 : 0) + (is_partition ? 2 : 0) + (gpu.compute_clock_ghz == query.clock_ghz ? 1 : 0);
}

struct product_match_t {
  product_t product;
  bool is_unique = false;  ///< Whether it has the query's CUs, or a partition with them, and no other product ties.
};

/// The best-scoring product of the target, and on a tie the first in its table; nothing for an unknown target.
constexpr std::optional<product_match_t> match_product(const product_query_t& query) {
  const std::string_view target = get_base_target(query.target);
  product_match_t best;
  int best_score = -1;
  for (const product_t& product : all_products) {
    if (!ends_with_name(target, product.gpu->isa.target.view())) continue;
    const int score = compute_match_score(*product.gpu, query);
    if (score == best_score) best.is_unique = false;
    if (score <= best_score) continue;
    best = {product, count_partition_xcds(*product.gpu, query.cus) != 0};
    best_score = score;
  }
  if (best_score < 0) return std::nullopt;
  return best;
}

constexpr product_match_t require_product(const product_query_t& query) {
  const std::optional<product_match_t> match = match_product(query);
  if (!match)
    throw_error("the architecture '", query.target,
                "' has no table; describe the GPU in a JSON file or a gpu_description_t");
  return *match;
}

/// The product from which an unlisted GPU takes its missing figures: the best match among multi-XCD products, and
/// otherwise the nearest in CUs. A GeForce is preferred for a GeForce only, because its matrix rates are reduced.
constexpr const hardware_t& find_nearest_product(const product_query_t& query, std::string_view name) {
  const auto is_geforce = [](std::string_view text) {
    while (!text.empty() && !ends_with_name(text, "geforce")) text.remove_suffix(1);
    return !text.empty();
  };
  const hardware_t* nearest = require_product(query).product.gpu;
  if (nearest->NUM_XCD > 1) return *nearest;
  const auto get_distance = [&](const product_t& product) {
    const std::size_t cus = product.gpu->N_CU;
    return std::pair{is_geforce(product.device_name) != is_geforce(name),
                     cus > query.cus ? cus - query.cus : query.cus - cus};
  };
  auto min_distance = get_distance(require_product(query).product);
  for (const product_t& product : all_products) {
    if (product.gpu->isa.target != nearest->isa.target || get_distance(product) >= min_distance) continue;
    nearest = product.gpu;
    min_distance = get_distance(product);
  }
  return *nearest;
}

}  // namespace detail

/// The GPU that a product ("mi300x", "NVIDIA H100 80GB HBM3", "h100 MIG 1g.10gb") or a target ("gfx942", "sm_90")
/// names; nothing for an unknown name. A target means its product with `cus` compute units, or else its largest. Any
/// other CU count is a partition, with its share of the caches and DRAM, if it is one of whole XCDs, or else a CU mask.
constexpr std::optional<hardware_t> find_gpu(std::string_view name, std::size_t cus = 0) {
  if (const std::optional<detail::parsed_name_t> parsed = detail::parse_product_name(name)) {
    return detail::make_named_gpu(*parsed, cus);
  }
  const std::optional<detail::product_match_t> match = detail::match_product({name, cus});
  if (!match) return std::nullopt;
  return detail::make_share(*match->product.gpu, cus);
}

/// The name that the driver reports for `gpu`, such as "NVIDIA H100 80GB HBM3"; empty unless it is a shipped product.
constexpr std::string_view get_device_name(const hardware_t& gpu) {
  for (const detail::product_t& product : detail::all_products) {
    if (product.gpu->name == gpu.name) return product.device_name;
  }
  return {};
}

constexpr std::size_t hardware_t::get_default_num_xcds(architecture_t architecture) {
  if (static_cast<std::size_t>(architecture) >= detail::architecture_names.size()) {
    detail::throw_error("arch ", static_cast<int>(architecture), " names no architecture");
  }
  const std::optional<detail::product_match_t> match = detail::match_product({arch_enum_to_name(architecture)});
  return match ? match->product.gpu->NUM_XCD : 1;
}

constexpr hardware_t hardware_t::get_hardware_for_arch(architecture_t architecture, std::size_t cus,
                                                       std::size_t lds_bytes, std::size_t l2_bytes, int clock_khz) {
  if (cus == 0) detail::throw_error("N_CU 0 must be positive");
  if (clock_khz <= 0) detail::throw_error("compute_clock_khz ", clock_khz, " must be positive");
  const detail::product_query_t query{arch_enum_to_name(architecture), cus, clock_khz / 1e6};
  hardware_t gpu = detail::make_share(*detail::require_product(query).product.gpu, cus);
  gpu.lds_capacity = lds_bytes;
  gpu.L2_capacity = l2_bytes;
  gpu.compute_clock_ghz = query.clock_ghz;
  return gpu;
}

constexpr hardware_t hardware_t::get_hardware_for_arch(architecture_t architecture, std::size_t cus,
                                                       std::size_t lds_bytes, std::size_t rf_bytes,
                                                       std::size_t l2_bytes, int clock_khz,
                                                       std::optional<int> chip_id) {
  hardware_t gpu = get_hardware_for_arch(architecture, cus, lds_bytes, l2_bytes, clock_khz);
  // XLA passes a count of 64 Ki registers. No GPU has so few bytes.
  if (rf_bytes > std::size_t{64} * detail::kib) gpu.rf_capacity = rf_bytes;
  gpu.pci_chip_id = chip_id;
  return gpu;
}

}  // namespace origami::inline ORIGAMI_ABI
