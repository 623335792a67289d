// JSON output that the subcommands share.
#pragma once

#include <nlohmann/json.hpp>
#include <print>
#include <ranges>
#include <string>
#include <string_view>

#include "output/record.hpp"

namespace origami::cli {

using json_t = nlohmann::ordered_json;

/// An element that is no number is a shape, which stays text.
inline json_t parse_list_element(std::string_view element) {
  return element.contains('x') ? json_t(element) : json_t::parse(element);
}

inline json_t to_json_value(const named_value_t& field) {
  using enum text::value_kind_t;
  if (field.kind == integer || field.kind == real)
    return json_t::accept(field.text) ? json_t::parse(field.text) : json_t();
  if (field.kind == boolean) return field.is_set();
  if (field.kind != list) return field.text;
  json_t elements = json_t::array();
  for (const auto element : std::views::split(field.text, ' ')) {
    elements.push_back(parse_list_element(std::string_view(element)));
  }
  return elements;
}

inline json_t to_json_object(const record_t& record) {
  json_t object = json_t::object();
  for (const named_value_t& field : record) object[std::string(field.name)] = to_json_value(field);
  return object;
}

/// Invalid UTF-8, as a file name may have, is replaced.
inline void print_json(const json_t& value) {
  std::println("{}", value.dump(2, ' ', false, json_t::error_handler_t::replace));
}

}  // namespace origami::cli
