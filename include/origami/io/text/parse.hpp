// Parses the values of CSV cells and options. Each function throws origami::error with the text and the cause.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "origami/error.hpp"
#include "origami/hardware/alias.hpp"
#include "origami/hardware/data_type.hpp"
#include "origami/model/fields.hpp"
#include "origami/ops/gemm/problem.hpp"

namespace origami::inline ORIGAMI_ABI::text {

/// User text as a message shows it: quoted, truncated, and without control characters.
inline std::string quote(std::string_view text) {
  constexpr std::size_t max_length = 60;
  std::size_t length = std::min(text.size(), max_length);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // a UTF-8 continuation byte
  std::string shown(text.substr(0, length));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char character) { return character < ' '; }, '?');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

/// Whether the text is empty, or a marker that tools write for a missing value.
constexpr bool is_missing(std::string_view text) {
  if (text.empty() || text == "-") return true;
  if (text.size() < 2 || (detail::fold_case(text.front()) != 'n' && text.front() != '#')) return false;
  return detail::matches_alias(text, "na n/a #n/a nan null none");
}

template <class... Parts>
[[noreturn]] void throw_parse_error(std::string_view text, const Parts&... cause) {
  detail::throw_error(quote(text), " ", cause...);
}

/// std::from_chars on the whole of `text`.
template <class Number>
std::errc convert_number(std::string_view text, Number& value) {
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  return status == std::errc() && end != text.data() + text.size() ? std::errc::invalid_argument : status;
}

/// Whether the text is one to three digits, a point or comma, and three digits: "2.000" is 2 or 2000, by locale.
constexpr bool has_thousands_pattern(std::string_view text) {
  const std::size_t separator = text.find_first_not_of("0123456789");
  return separator >= 1 && separator <= 3 && text.size() == separator + 4 && text.front() != '0' &&
         (text[separator] == '.' || text[separator] == ',') && text.find_last_not_of("0123456789") == separator;
}

inline constexpr std::string_view ambiguous_separator =
    "is ambiguous: its separator may mark decimals or thousands; save numbers without thousands separators";

/// The digits of an integer that was printed as a float: "64.0", or NumPy's "6.400000e+01". Empty if there is a
/// fraction, or if digits may have been rounded away ("8.19E+03").
inline std::string extract_integer_digits(std::string_view text) {
  const std::size_t point = text.find_first_of(".,");
  const std::size_t exponent_index = std::min(text.find_first_of("eE"), text.size());
  if (point == 0 || point >= exponent_index) return "";
  const std::string_view fraction = text.substr(point + 1, exponent_index - point - 1);
  std::size_t exponent = 0;
  if (exponent_index < text.size()) {
    std::string_view digits = text.substr(exponent_index + 1);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    if (convert_number(digits, exponent) != std::errc()) return "";
  }
  if (exponent > fraction.size() || fraction.find_first_not_of('0', exponent) != std::string_view::npos) return "";
  return std::string(text.substr(0, point)).append(fraction.substr(0, exponent));
}

template <std::integral Integer>
Integer parse_integer(std::string_view text, int minimum = 0) {
  Integer value = 0;
  std::errc status = convert_number(text, value);
  if (status == std::errc::invalid_argument) {
    if (has_thousands_pattern(text)) {
      throw_parse_error(text, "is not a whole number in plain digits: its separator is ambiguous");
    }
    status = convert_number(extract_integer_digits(text), value);
  }
  if (status == std::errc::result_out_of_range) throw_parse_error(text, "is too large");
  if (status != std::errc()) throw_parse_error(text, "is not a whole number in plain digits");
  if (std::cmp_less(value, minimum)) throw_parse_error(text, "is not ", minimum, " or more");
  return value;
}

/// A finite number, with a decimal point or comma. "1,234" is ambiguous unless `is_comma_decimal`.
inline double parse_real(std::string_view text, bool is_comma_decimal = false) {
  double value = 0;
  std::errc status = convert_number(text, value);
  if (status != std::errc()) {
    if (!is_comma_decimal && has_thousands_pattern(text)) throw_parse_error(text, ambiguous_separator);
    std::string number(text);
    std::replace(number.begin(), number.end(), ',', '.');
    status = convert_number(number, value);
  }
  if (status != std::errc() || !std::isfinite(value)) throw_parse_error(text, "is not a number such as 1234.5");
  return value;
}

inline bool parse_bool(std::string_view text) {
  if (text == "0" || text == "1") return text == "1";
  if (text == "0.0" || text == "0,0" || detail::matches_alias(text, "false no")) return false;
  if (text == "1.0" || text == "1,0" || detail::matches_alias(text, "true yes")) return true;
  throw_parse_error(text, "is not 0, 1, false or true");
}

/// "256x256x64".
inline dim3_t parse_shape(std::string_view text, int minimum = 1) {
  const std::size_t first = text.find_first_of("xX");
  const std::size_t last = text.find_last_of("xX");
  if (first == last) throw_parse_error(text, "is not a shape such as 256x256x64");
  return {parse_integer<std::size_t>(text.substr(0, first), minimum),
          parse_integer<std::size_t>(text.substr(first + 1, last - first - 1), minimum),
          parse_integer<std::size_t>(text.substr(last + 1), minimum)};
}

inline data_type_t parse_data_type(std::string_view text) {
  if (const data_type_t type = string_to_datatype(text); type != data_type_t::None) return type;
  std::string names;
  for (int number = 0; number < data_type_count; ++number) names.append(" ").append(name_of(int_to_data_type(number)));
  throw_parse_error(text, "is not a data type; the types are", names);
}

inline transpose_t parse_transpose(std::string_view text) {
  const char letter = text.size() == 1 ? detail::fold_case(text.front()) : '?';
  if (letter == 'n') return transpose_t::N;
  // A conjugate transpose has the memory layout of a transpose.
  if (letter == 't' || letter == 'c') return transpose_t::T;
  throw_parse_error(text, "is neither T nor N");
}

template <class Enum>
constexpr std::optional<Enum> find_enumerator(std::string_view text) {
  constexpr auto& names = enumerator_names<Enum>;
  static_assert(!names.empty(), "specialise enumerator_names for this enumeration");
  auto match = std::find(names.begin(), names.end(), text);
  if (match == names.end()) {
    match = std::find_if(names.begin(), names.end(), [text](auto name) { return detail::matches_name(text, name); });
  }
  if (match == names.end()) return std::nullopt;
  return static_cast<Enum>(match - names.begin());
}

/// A family that has no `-blockscale` variant ignores the suffix: Triton rescales whenever there is a scale block.
constexpr std::optional<family_t> find_family(std::string_view text) {
  constexpr std::string_view suffix = "blockscale";
  const std::optional<family_t> family = find_enumerator<family_t>(text);
  if (family || text.size() <= suffix.size()) return family;
  const std::size_t stem_length = text.size() - suffix.size();
  if (!detail::matches_name(text.substr(stem_length), suffix)) return std::nullopt;
  return find_enumerator<family_t>(text.substr(0, stem_length));
}

template <class Enum>
[[noreturn]] void throw_unknown_enumerator(std::string_view text, std::string_view noun) {
  std::string names;
  for (const std::string_view name : enumerator_names<Enum>) names.append(" ").append(name);
  throw_parse_error(text, "is not ", noun, "; the choices are", names);
}

template <class Enum>
Enum parse_enumerator(std::string_view text) {
  if (const std::optional<Enum> value = find_enumerator<Enum>(text)) return *value;
  throw_unknown_enumerator<Enum>(text, "valid");
}

}  // namespace origami::inline ORIGAMI_ABI::text
