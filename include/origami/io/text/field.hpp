// Converts the fields of a table to and from text, through function pointers.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "origami/bounded_list.hpp"
#include "origami/io/text/parse.hpp"
#include "origami/model/fields.hpp"

namespace origami::inline ORIGAMI_ABI::text {

/// Owns the elements of list-valued fields, which a problem holds as std::span<const Element>. Copies share them.
using list_storage_t = std::vector<std::shared_ptr<const void>>;

struct parse_context_t {
  bool is_comma_decimal = false;  ///< Set for a file whose delimiter is the semicolon.
  list_storage_t lists;           ///< Must outlive the parsed records.
  std::string unknown_family;     ///< The last unknown family name, which was parsed as `generic`.
};

enum class value_kind_t { integer, real, boolean, enumerator, shape, list };

template <class Value>
concept list_value = std::is_same_v<Value, std::span<typename Value::element_type>>;

template <class Value>
inline constexpr value_kind_t value_kind = std::is_same_v<Value, bool>       ? value_kind_t::boolean
                                           : std::is_integral_v<Value>       ? value_kind_t::integer
                                           : std::is_floating_point_v<Value> ? value_kind_t::real
                                           : std::is_enum_v<Value>           ? value_kind_t::enumerator
                                           : list_value<Value>               ? value_kind_t::list
                                                                             : value_kind_t::shape;

template <class Value>
Value parse_value(std::string_view text, int minimum, parse_context_t& context);

/// Elements separated by spaces or commas, with optional brackets: "3 0 5" or "[3, 0, 5]".
template <class Element>
std::span<const Element> parse_list(std::string_view text, int minimum, parse_context_t& context) {
  constexpr std::string_view separators = " ,[]";
  const auto elements = std::make_shared<std::vector<Element>>();
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    elements->push_back(parse_value<Element>(text.substr(begin, end - begin), minimum, context));
    begin = text.find_first_not_of(separators, end);
  }
  context.lists.push_back(elements);
  return *elements;
}

template <class Value>
Value parse_value(std::string_view text, [[maybe_unused]] int minimum, [[maybe_unused]] parse_context_t& context) {
  if constexpr (std::is_same_v<Value, bool>) {
    return parse_bool(text);
  } else if constexpr (std::is_integral_v<Value>) {
    return parse_integer<Value>(text, minimum);
  } else if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<Value>(parse_real(text, context.is_comma_decimal));
  } else if constexpr (std::is_same_v<Value, data_type_t>) {
    return parse_data_type(text);
  } else if constexpr (std::is_same_v<Value, transpose_t>) {
    return parse_transpose(text);
  } else if constexpr (std::is_same_v<Value, family_t>) {
    const std::optional<family_t> family = find_family(text);
    if (!family) context.unknown_family = text;
    return family.value_or(family_t::generic);
  } else if constexpr (std::is_enum_v<Value>) {
    return parse_enumerator<Value>(text);
  } else if constexpr (list_value<Value>) {
    return parse_list<typename Value::value_type>(text, minimum, context);
  } else {
    return parse_shape(text, minimum);
  }
}

/// The text that parse_value reads back. An unset enumerator gives "none", which is a missing value.
template <class Value>
std::string format_value(const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value ? "1" : "0";
  } else if constexpr (std::is_arithmetic_v<Value>) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  } else if constexpr (std::is_same_v<Value, data_type_t>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_enum_v<Value>) {
    static_assert(!enumerator_names<Value>.empty(), "include the header that specialises enumerator_names");
    const auto index = static_cast<std::size_t>(value);
    return std::string(index < enumerator_names<Value>.size() ? enumerator_names<Value>[index] : "none");
  } else if constexpr (list_value<Value>) {
    std::string text;
    for (const auto& element : value) text.append(text.empty() ? "" : " ").append(format_value(element));
    return text;
  } else {
    return format_value(value.m) + 'x' + format_value(value.n) + 'x' + format_value(value.k);
  }
}

/// A field that has a column, with its value type erased.
template <class Record>
struct text_field_t : field_info_t {
  value_kind_t kind;
  void (*parse)(Record& record, std::string_view text, int minimum, parse_context_t& context);
  std::string (*format)(const Record& record);
};

template <class Record, class Field>
constexpr text_field_t<Record> make_text_field(const Field& field) {
  using value_t = field_value_t<Field, Record>;
  return {field.info, value_kind<value_t>,
          [](Record& record, std::string_view text, int minimum, parse_context_t& context) {
            Field::set(record, parse_value<value_t>(text, minimum, context));
          },
          [](const Record& record) { return format_value(Field::get(record)); }};
}

/// The fields of `Table` that have a column name, in order.
template <class Record, const auto& Table>
std::vector<text_field_t<Record>> make_text_fields() {
  static constexpr auto fields = [] {
    bounded_list_t<text_field_t<Record>, Table.size()> named;
    Table.for_each([&named]<class Field>(const Field& field) {
      if constexpr (!static_cast<const Field&>(Table).info.name.empty())
        named.push_back(make_text_field<Record>(field));
    });
    return named;
  }();
  return {fields.begin(), fields.end()};
}

template <class Problem>
using config_type_t = std::remove_const_t<decltype(fields_t<Problem>::default_config)>;

template <class Problem>
std::vector<text_field_t<Problem>> make_problem_fields() {
  return make_text_fields<Problem, fields_t<Problem>::problem>();
}

template <class Problem>
std::vector<text_field_t<config_type_t<Problem>>> make_config_fields() {
  return make_text_fields<config_type_t<Problem>, fields_t<Problem>::config>();
}

/// `config` with the defaults that depend on the rest of its row.
template <class Problem>
constexpr config_type_t<Problem> complete_config(const config_type_t<Problem>& config, const Problem& problem) {
  if constexpr (requires { fields_t<Problem>::complete_config(config, problem); }) {
    return fields_t<Problem>::complete_config(config, problem);
  } else {
    return config;
  }
}

}  // namespace origami::inline ORIGAMI_ABI::text
