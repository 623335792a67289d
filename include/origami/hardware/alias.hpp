// Name comparison that ignores letter case and punctuation, for the names of types, columns and enumerators.
#pragma once

#include <cstddef>
#include <string_view>

#include "origami/version.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

constexpr char fold_case(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

constexpr bool is_name_punctuation(char character) {
  return character == '_' || character == ' ' || character == '-' || character == '.' || character == '(' ||
         character == ')' || character == '[' || character == ']';
}

/// Whether `text` equals `name`, ignoring letter case, spaces and punctuation: "MT M" matches "mt_m".
constexpr bool matches_name(std::string_view text, std::string_view name) {
  while (true) {
    while (!text.empty() && is_name_punctuation(text.front())) text.remove_prefix(1);
    while (!name.empty() && is_name_punctuation(name.front())) name.remove_prefix(1);
    if (text.empty() || name.empty()) return text.empty() && name.empty();
    if (fold_case(text.front()) != fold_case(name.front())) return false;
    text.remove_prefix(1);
    name.remove_prefix(1);
  }
}

/// Removes the first word from a space-separated list, and returns it.
constexpr std::string_view pop_word(std::string_view& words) {
  std::size_t length = 0;
  while (length < words.size() && words[length] != ' ') ++length;
  const std::string_view word = words.substr(0, length);
  words.remove_prefix(length < words.size() ? length + 1 : length);
  return word;
}

/// Whether `text` matches one of the space-separated `aliases`.
constexpr bool matches_alias(std::string_view text, std::string_view aliases) {
  while (!aliases.empty()) {
    if (matches_name(text, pop_word(aliases))) return true;
  }
  return false;
}

}  // namespace origami::inline ORIGAMI_ABI::detail
