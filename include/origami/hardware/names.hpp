// Parses GPU names from their end, where the model is. Letter case, separators and trademark signs are ignored.
#pragma once

#include <cstddef>
#include <string_view>

#include "origami/hardware/alias.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

constexpr bool is_decimal_digit(char character) { return character >= '0' && character <= '9'; }

constexpr bool is_alphanumeric(char character) {
  return is_decimal_digit(character) || (fold_case(character) >= 'a' && fold_case(character) <= 'z');
}

/// White space, '-', '_', and every byte of a non-ASCII character, such as a no-break space or a trademark sign.
constexpr bool is_separator(char character) {
  return static_cast<signed char>(character) <= ' ' || character == '-' || character == '_';
}

/// `text` without its trailing separators.
constexpr std::string_view trim_separators(std::string_view text) {
  constexpr std::string_view trademark = "(TM)";
  while (!text.empty()) {
    const char last = text.back();
    const bool is_trademark = last == ')' && text.ends_with(trademark);
    if (!is_trademark && !is_separator(last)) break;
    text.remove_suffix(is_trademark ? trademark.size() : 1);
  }
  return text;
}

/// Removes `suffix` from `text` and returns true, or leaves `text` unchanged if it does not end with `suffix`.
constexpr bool consume_suffix(std::string_view& text, std::string_view suffix) {
  std::string_view rest = text;
  for (suffix = trim_separators(suffix); !suffix.empty(); suffix = trim_separators(suffix)) {
    rest = trim_separators(rest);
    if (rest.empty() || fold_case(rest.back()) != fold_case(suffix.back())) return false;
    rest.remove_suffix(1);
    suffix.remove_suffix(1);
  }
  text = rest;
  return true;
}

/// Removes up to four trailing digits from `text`, and returns their value: 0 if there are none.
constexpr int consume_number(std::string_view& text) {
  int number = 0;
  for (int weight = 1; weight <= 1000 && !text.empty() && is_decimal_digit(text.back()); weight *= 10) {
    number += weight * (text.back() - '0');
    text.remove_suffix(1);
  }
  return number;
}

/// As consume_suffix, but `words` must start at a word boundary: "GH200" does not end with the word "H200".
constexpr bool consume_words(std::string_view& text, std::string_view words) {
  std::string_view rest = text;
  if (!consume_suffix(rest, words) || (!rest.empty() && is_alphanumeric(rest.back()))) return false;
  text = rest;
  return true;
}

/// Whether the last words of `text` are `name`. Words before a name are its brand; words after it mean another product.
constexpr bool ends_with_name(std::string_view text, std::string_view name) { return consume_words(text, name); }

}  // namespace origami::inline ORIGAMI_ABI::detail
