// A GPU as a JSON object. Keys that are left out take the values of the nearest shipped product.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "origami/hardware/lookup.hpp"
#include "origami/io/gpu/values.hpp"
#include "origami/model/limits.hpp"

namespace origami::inline ORIGAMI_ABI {

struct loaded_gpu_t {
  hardware_t gpu;
  std::vector<std::string> notes;  ///< Sentences for the user: figures that were assumed, or that had no effect.
};

/// The object that load_gpu reads, with the peak of each type under "peak_tflops".
inline nlohmann::ordered_json gpu_to_json(const hardware_t& gpu) {
  detail::json_t object = detail::write_gpu_value(gpu);
  detail::json_t& peaks = object["peak_tflops"] = detail::json_t::object();
  for (int index = 0; index < data_type_count; ++index) {
    const data_type_t type = int_to_data_type(index);
    if (type == instruction_type(type) && gpu.peak_tflops(type) > 0) peaks[name_of(type)] = gpu.peak_tflops(type);
  }
  return object;
}

namespace detail {

template <class Value>
Value read_required_member(const json_t& object, const char* key) {
  if (!object.contains(key)) throw_error("the key \"", key, "\" is missing");
  Value value{};
  read_gpu_value({object[key], key}, value);
  return value;
}

inline bool has_instructions(const json_t& object) {
  return object.contains("isa") && object["isa"].contains("instructions");
}

inline const hardware_t* find_generation_product(const json_t& generation) {
  for (const hardware_t& gpu : gpus::all) {
    if (generation == gpu.isa.generation.view()) return &gpu;
  }
  return nullptr;
}

/// The GPU whose figures the keys of `object` overwrite: a shipped one of its target, or else of its generation.
inline hardware_t make_base_gpu(const json_t& object) {
  const auto target = read_required_member<label_t>(object, "target");
  const auto cus = read_required_member<std::size_t>(object, "cus");
  check_range("cus", cus, 1, std::size_t{1} << 20U);
  const hardware_t* source = match_product({target.view()})
                                 ? &find_nearest_product({target.view(), cus}, "")
                                 : find_generation_product(object.value("generation", json_t()));
  if (source == nullptr) {
    for (const char* key : {"generation", "clock_ghz", "lds_bytes", "l2_bytes_per_xcd", "l2_bytes_per_cycle_per_xcd",
                            "dram_gb_per_s", "isa"}) {
      if (object.contains(key)) continue;
      throw_error("the target '", target.view(), "' has no table and the key \"", key,
                  "\" is missing; give a shipped \"generation\" to take the missing figures from");
    }
    return gpu_description_t{.isa = {.target = target}};
  }

  hardware_t gpu = make_share(*source, cus);
  gpu.power_watts = gpu.sustained_tflops = 0;
  gpu.assumptions = {
      .source = source->name,
      .clock = !object.contains("clock_ghz"),
      .matrix_rates = !has_instructions(object) && !object.contains("peak_tflops"),
      .caches = !object.contains("l2_bytes_per_xcd") || (gpu.has_MALL() && !object.contains("llc_bytes")),
      .dram = !object.contains("dram_gb_per_s")};
  // NVIDIA's L2 bandwidth follows from the SM count.
  if (gpu.isa.vendor == vendor_t::nvidia)
    gpu.l2_bytes_per_cycle_per_xcd = source->l2_bytes_per_cycle_per_xcd / source->N_CU * cus;
  return gpu;
}

/// Recomputes the members that the constructor derives, after others were overwritten.
inline hardware_t rebuild_gpu(const hardware_t& gpu) {
  constexpr double max_clock_ghz = 100;  // A larger value is in MHz.
  check_range("clock_ghz", gpu.compute_clock_ghz, 0.001, max_clock_ghz);
  check_hardware(gpu);
  check_range("xcds", gpu.NUM_XCD, 1, gpu.N_CU);
  check_range("lds_bytes", gpu.lds_capacity, 1, std::size_t{1} << 30U);
  isa_t isa = gpu.isa;
  isa.target = get_base_target(gpu.isa.target.view());
  isa.lds_bytes_per_cu = static_cast<int>(gpu.lds_capacity) + isa.lds_reserved_bytes;
  const hardware_t derived = gpu_description_t{.isa = isa, .cus = gpu.N_CU, .xcds = gpu.NUM_XCD};

  hardware_t rebuilt = gpu;
  rebuilt.isa = isa;
  rebuilt.arch = derived.arch;
  rebuilt.CU_per_L2 = derived.CU_per_L2;
  rebuilt.rf_capacity = derived.rf_capacity;
  rebuilt.l1_capacity = derived.l1_capacity;
  rebuilt.parallel_mi_cu = derived.parallel_mi_cu;
  return rebuilt;
}

/// If `scales_cycles`, scales the instruction cycles to the stated peaks. Notes each peak that still differs.
inline void apply_peaks(const json_t& peaks, bool scales_cycles, loaded_gpu_t& loaded) {
  constexpr double tolerance = 0.01;
  constexpr double max_cycle_factor = 1000;
  hardware_t& gpu = loaded.gpu;
  json_node_t{peaks, "peak_tflops"}.require(peaks.is_object(), "an object");
  std::map<data_type_t, double> stated_tflops;
  for (const auto& item : peaks.items()) {
    const json_node_t node{item.value(), "peak_tflops." + item.key()};
    data_type_t type{};
    read_gpu_value({json_t(item.key()), "a key of peak_tflops"}, type);
    read_gpu_value(node, stated_tflops[type]);
    node.require(stated_tflops[type] > 0, "positive");
  }

  if (scales_cycles) {
    gpu.isa = scale_matrix_cycles(gpu.isa, [&](data_type_t type) {
      // A type that has no stated peak keeps its ratio to the 16-bit rate.
      for (const data_type_t reference : {type, data_type_t::BFloat16, data_type_t::Half}) {
        if (!stated_tflops.contains(reference) || gpu.peak_tflops(reference) == 0) continue;
        return std::min(gpu.peak_tflops(reference) / stated_tflops[reference], max_cycle_factor);
      }
      return 1.0;
    });
  }
  std::string types;
  for (const auto& [type, tflops] : stated_tflops) {
    if (std::abs(gpu.peak_tflops(type) / tflops - 1) <= tolerance) continue;
    types.append(types.empty() ? "" : ", ").append(name_of(type)).append(" ");
    types.append(std::to_string(std::llround(gpu.peak_tflops(type))));
  }
  if (!types.empty())
    loaded.notes.push_back("peak_tflops differs from cus x clock_ghz x the rate of isa.instructions, which is used: " +
                           types);
}

/// `default_name` is used if the object has no "name".
inline loaded_gpu_t gpu_from_json(json_t object, const std::string& default_name) {
  if (object.is_array() && object.size() == 1) object = json_t(object[0]);
  if (object.is_array()) throw_error("the file lists ", object.size(), " GPUs, but must describe one");
  json_node_t{object, "the JSON value"}.require(object.is_object(), "an object");
  object.emplace("name", default_name);

  hardware_t gpu = make_base_gpu(object);
  const json_t peaks = object.value("peak_tflops", json_t::object());
  object.erase("peak_tflops");
  read_gpu_value({object, ""}, gpu);

  loaded_gpu_t loaded{rebuild_gpu(gpu), {}};
  apply_peaks(peaks, !has_instructions(object), loaded);
  if (find_generation_product(gpu.isa.generation.view()) == nullptr) {
    loaded.notes.push_back("generation '" + std::string(gpu.isa.generation.view()) + "' has no shipped constants");
  }
  return loaded;
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
