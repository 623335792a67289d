// Converts the members of a GPU description to and from JSON values.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "origami/io/gpu/members.hpp"
#include "origami/io/profile/json_form.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

inline std::string_view get_vendor_name(vendor_t vendor) { return vendor == vendor_t::nvidia ? "nvidia" : "amd"; }

template <class Value>
json_t write_gpu_value(Value value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else if constexpr (std::same_as<Value, label_t>) {
    return value.view();
  } else if constexpr (std::same_as<Value, vendor_t>) {
    return get_vendor_name(value);
  } else if constexpr (std::same_as<Value, data_type_t>) {
    return name_of(value);
  } else if constexpr (std::same_as<Value, instruction_list_t>) {
    json_t list = json_t::array();
    for (const matrix_instruction_t& instruction : value) list.push_back(write_gpu_value(instruction));
    return list;
  } else {
    json_t object;
    visit_members(value, [&object](const char* key, const auto& member) { object[key] = write_gpu_value(member); });
    return object;
  }
}

/// A JSON value and its path in the file, such as "isa.wave_size", for messages.
struct json_node_t {
  const json_t& value;
  std::string path;

  template <class... Parts>
  void require(bool condition, Parts... expectation) const {
    constexpr std::size_t max_quoted_length = 60;
    if (!condition)
      throw_error(path, " is ", value.dump(-1, ' ', /*ensure_ascii=*/true).substr(0, max_quoted_length),
                  ", but must be ", expectation...);
  }
};

inline void read_gpu_value(const json_node_t& node, bool& flag) {
  node.require(node.value.is_boolean(), "true or false");
  flag = node.value.get<bool>();
}

inline void read_gpu_value(const json_node_t& node, double& number) {
  node.require(node.value.is_number() && node.value.get<double>() >= 0, "a number that is not negative");
  number = node.value.get<double>();
}

template <std::integral Integer>
void read_gpu_value(const json_node_t& node, Integer& integer) {
  // Sums of two int members stay in range, and a double holds every accepted value exactly.
  constexpr std::uint64_t limit = std::same_as<Integer, int> ? std::uint64_t{1} << 24U : std::uint64_t{1} << 40U;
  constexpr std::uint64_t maximum = std::min<std::uint64_t>(std::numeric_limits<Integer>::max(), limit);
  const double number = node.value.is_number() ? node.value.get<double>() : -1;
  node.require(number >= 0 && number <= maximum && number == std::floor(number), "an integer from 0 to ", maximum);
  integer = static_cast<Integer>(number);
}

/// Labels are written into file names, CSV cells and headers, so they exclude every character that those interpret.
inline void read_gpu_value(const json_node_t& node, label_t& label) {
  const std::string text = node.value.is_string() ? node.value.get<std::string>() : "";
  const auto is_allowed = [](char character) {
    return is_alphanumeric(character) || std::string_view(" _.-").find(character) != std::string_view::npos;
  };
  node.require(!text.empty() && text.size() <= label_t::max_length && is_alphanumeric(text[0]) &&
                   std::ranges::all_of(text, is_allowed),
               "a string of 1 to ", label_t::max_length,
               " letters, digits, spaces, '_', '.' and '-' that starts with a letter or digit");
  label = std::string_view(text);
}

inline void read_gpu_value(const json_node_t& node, vendor_t& vendor) {
  vendor = node.value == get_vendor_name(vendor_t::nvidia) ? vendor_t::nvidia : vendor_t::amd;
  node.require(node.value == get_vendor_name(vendor), R"("amd" or "nvidia")");
}

inline void read_gpu_value(const json_node_t& node, data_type_t& type) {
  type = node.value.is_string() ? string_to_datatype(node.value.get<std::string>()) : data_type_t::None;
  node.require(type != data_type_t::None, R"(a data type such as "bf16")");
  type = instruction_type(type);
}

inline void read_gpu_value(const json_node_t& node, instruction_list_t& instructions);

/// Overwrites the members that the object has a key for. An unknown key is an error.
template <class Record>
  requires std::is_class_v<Record>
void read_gpu_value(const json_node_t& node, Record& record) {
  node.require(node.value.is_object(), "an object");
  const std::string prefix = std::same_as<Record, hardware_t> ? "" : node.path + ".";
  for (const auto& item : node.value.items()) {
    std::string known_keys;
    bool is_known = false;
    visit_members(record, [&](const char* key, auto& member) {
      known_keys.append(known_keys.empty() ? "" : ", ").append(key);
      if (item.key() != key) return;
      read_gpu_value({item.value(), prefix + key}, member);
      is_known = true;
    });
    if (!is_known)
      throw_error("the key ", json_t(prefix + item.key()).dump(), " is unknown; the keys are ", known_keys);
  }
}

inline void read_gpu_value(const json_node_t& node, instruction_list_t& instructions) {
  node.require(node.value.is_array(), "an array");
  instructions = {};
  for (const json_t& element : node.value) {
    const json_node_t element_node{element, node.path + "[" + std::to_string(instructions.size()) + "]"};
    matrix_instruction_t instruction;
    read_gpu_value(element_node, instruction);
    const auto& [type, m, n, k, cycles, blocks, scale_block, waves, is_asynchronous] = instruction;
    element_node.require(type != data_type_t::None && std::min<int>({m, n, k, cycles, blocks, waves}) > 0,
                         "an instruction with a type, and positive m, n, k, cycles, blocks and waves");
    instructions.push_back(instruction);
  }
}

}  // namespace origami::inline ORIGAMI_ABI::detail
