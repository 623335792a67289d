// The named values of one evaluation, and their text.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

struct log_field_t {
  std::string_view key;
  std::variant<double, std::uint64_t, std::string_view> value;
};

/// The shortest text that parses to the same number, in any locale.
template <class Number>
std::string format_number(Number number) {
  std::array<char, 48> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

inline std::string format_key(const log_field_t& field) { return std::string(field.key); }

inline std::string format_value(const log_field_t& field) {
  if (const auto* text = std::get_if<std::string_view>(&field.value)) return std::string(*text);
  if (const auto* count = std::get_if<std::uint64_t>(&field.value)) return format_number(*count);
  // Integral values are printed without an exponent: 100000, not 1e+05.
  const double real = *std::get_if<double>(&field.value);
  const auto integer = real >= 0 && real < 0x1p53 ? static_cast<std::uint64_t>(real) : 0;
  return static_cast<double>(integer) == real ? format_number(integer) : format_number(real);
}

inline std::string quote_csv_cell(std::string text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

/// `format_field` is format_key for the header, and format_value for a row.
inline std::string format_csv_line(std::span<const log_field_t> fields,
                                   std::string (*format_field)(const log_field_t&)) {
  std::string line;
  for (const log_field_t& field : fields) {
    if (&field != fields.data()) line += ',';
    line += quote_csv_cell(format_field(field));
  }
  return line + '\n';
}

}  // namespace origami::inline ORIGAMI_ABI::detail
