// Formats a config as a C++ designated initializer.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "origami/io/text/field.hpp"
#include "origami/ops/gemm/fields.hpp"
#include "output/messages.hpp"

namespace origami::cli {

template <class Value>
std::string format_literal(const Value& value, [[maybe_unused]] std::string_view member) {
  if constexpr (std::is_same_v<Value, dim3_t>) {
    return concatenate("{", value.m, ", ", value.n, ", ", value.k, "}");
  } else if constexpr (std::is_same_v<Value, family_t>) {
    std::string enumerator(name_of(value));
    std::ranges::replace(enumerator, '-', '_');
    return "family_t::" + enumerator;
  } else if constexpr (std::is_same_v<Value, target_t>) {
    return "target_t::" + text::format_value(value);
  } else if constexpr (std::is_enum_v<Value>) {
    return concatenate("static_cast<decltype(origami::config_t::", member, ")>(", std::to_underlying(value), ")");
  } else if constexpr (std::is_same_v<Value, bool>) {
    return value ? "true" : "false";
  } else {
    return text::format_value(value) + (std::is_unsigned_v<Value> ? "U" : "");
  }
}

/// Designators by the address of their member, which is the order of declaration.
using designators_t = std::map<const void*, std::string>;

template <class Value>
[[gnu::noinline]] void add_designator(designators_t& designators, std::string_view member, const Value& value,
                                      const Value& default_value) {
  if (value != default_value) designators[&value] = concatenate(".", member, " = ", format_literal(value, member));
}

/// The members that differ from their defaults.
template <class Problem, class Config>
std::string format_initializer(const Config& config) {
  static constexpr Config defaults{};
  designators_t designators;
  // Of the operations that share config_t, only GEMM lists every member in its table.
  using owner_t = std::conditional_t<std::is_same_v<Config, config_t>, problem_t, Problem>;
  fields_t<owner_t>::config.for_each([&]<class Field>(const Field& field) {
    if constexpr (Field::is_attribute) {
      add_designator(designators, field.info.get_member_name(), Field::get(config), Field::get(defaults));
    }
  });
  std::string initializer;
  for (const auto& [address, designator] : designators) initializer += (initializer.empty() ? "" : ", ") + designator;
  return '{' + initializer + '}';
}

}  // namespace origami::cli
