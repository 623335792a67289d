// A profile as a C++ header, which a program can include and the command can read back.
#pragma once

#include <algorithm>
#include <charconv>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "origami/io/profile/rules.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline constexpr std::string_view header_signature = "// Origami profile, format ";
inline constexpr std::string_view header_type = "std::array<profile_entry_t,";

inline std::string format_header_entry(const profile_entry_t& entry) {
  constexpr std::size_t column_limit = 120;
  std::string family(name_of(entry.family));
  std::replace(family.begin(), family.end(), '-', '_');
  std::string text = "  {\"" + std::string(entry.generation.view()) + "\", family_t::" + family + ", {\n";
  std::string line = "   ";
  for_each_set_constant(entry.constants, [&](const std::string& name, float value) {
    std::string digits = format_shortest(value);
    if (digits.find_first_of(".e") == std::string::npos) digits += '.';
    const std::string field = " ." + name + " = " + digits + "F,";
    if (line.size() + field.size() > column_limit) text += std::exchange(line, "   ") + "\n";
    line += field;
  });
  const std::string operation =
      entry.operation == base_operation ? "" : ", \"" + std::string(entry.operation.view()) + "\"";
  return text + line + "\n  }" + operation + "},\n";
}

inline std::string profile_to_header(profile_t profile, std::string_view name) {
  if (name.empty() || name.front() <= '9' || !std::all_of(name.begin(), name.end(), is_identifier_letter)) {
    throw_error("the name '", name, "' must be a C++ identifier");
  }
  std::string text = std::string(header_signature) + std::to_string(profile_format) +
                     ". Generated; `origami --profile` also reads this file.\n"
                     "#pragma once\n\n"
                     "#include \"origami/model/constants.hpp\"\n\n"
                     "namespace origami::inline ORIGAMI_ABI {\n\n"
                     "// clang-format off\n"
                     "inline constexpr ";
  text += std::string(header_type) + " " + std::to_string(profile.size()) + "> " + std::string(name) + "{{\n";
  for (const profile_entry_t& entry : profile) text += format_header_entry(entry);
  return text + "}};\n// clang-format on\n\n}  // namespace origami::inline ORIGAMI_ABI\n";
}

/// Parses the C++ that profile_to_header writes, however it has since been laid out or commented.
class header_cursor_t {
 public:
  /// Starts after `marker`.
  header_cursor_t(std::string_view text, std::string_view marker) : text_(text), position_(text.find(marker)) {
    if (position_ == std::string_view::npos) throw_error("this is not a profile: it lacks '", marker, "'");
    position_ += marker.size();
  }

  bool accept(std::string_view token) {
    if (!skip_blanks().starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  void expect(std::initializer_list<std::string_view> tokens) {
    for (const std::string_view token : tokens) {
      if (!accept(token)) fail("'" + std::string(token) + "' was expected");
    }
  }

  /// Calls `read_item` for each item between braces.
  template <class Read>
  void read_list(Read read_item) {
    expect({"{"});
    while (!accept("}")) {
      read_item();
      if (!skip_blanks().starts_with('}')) expect({","});
    }
  }

  std::string_view read_word() {
    const std::string_view text = skip_blanks();
    return take(
        static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_identifier_letter) - text.begin()));
  }

  std::string_view read_string() {
    expect({"\""});
    const std::string_view text = take(text_.substr(position_).find_first_of("\"\n"));
    expect({"\""});
    return text;
  }

  double read_number() {
    const std::string_view text = skip_blanks();
    double value = 0;
    const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failure != std::errc()) fail("a number was expected");
    take(static_cast<std::size_t>(stop - text.data()));
    if (!accept("F")) accept("f");
    return value;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string_view before = text_.substr(0, position_);
    throw_error("line ", std::count(before.begin(), before.end(), '\n') + 1, ", column ",
                before.substr(before.rfind('\n') + 1).size() + 1, ": ", cause);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = text_.substr(position_, length);
    position_ += taken.size();
    return taken;
  }

  /// Skips spaces and comments, and returns the remaining text.
  std::string_view skip_blanks() {
    for (;;) {
      take(text_.substr(position_).find_first_not_of(" \t\r\n"));
      const std::string_view text = text_.substr(position_);
      if (!text.starts_with("//") && !text.starts_with("/*")) return text;
      const std::string_view end = text[1] == '/' ? "\n" : "*/";
      take(text.find(end, 2));
      take(end.size());
    }
  }

  std::string_view text_;
  std::size_t position_;
};

inline profile_entry_t parse_header_entry(header_cursor_t& cursor) {
  profile_entry_t entry;
  cursor.expect({"{"});
  entry.generation = cursor.read_string();
  cursor.expect({",", "family_t", "::"});
  const std::string_view family = cursor.read_word();
  entry.family = family == name_of(family_t::none) ? family_t::none : parse_family_name(std::string(family));
  cursor.expect({","});
  std::set<std::string_view> names;
  cursor.read_list([&] {
    cursor.expect({"."});
    const std::string_view name = cursor.read_word();
    if (!names.insert(name).second) cursor.fail(std::string(name) + " is given twice");
    cursor.expect({"="});
    set_constant(entry.constants, name, cursor.read_number());
  });
  if (cursor.accept(",") && cursor.accept("}")) return entry;
  if (cursor.accept("}")) return entry;
  entry.operation = cursor.read_string();
  cursor.accept(",");
  cursor.expect({"}"});
  return entry;
}

inline std::vector<profile_entry_t> profile_from_header(std::string_view text) {
  check_format(header_cursor_t(text, header_signature).read_number());
  header_cursor_t cursor(text, header_type);
  cursor.read_number();
  cursor.expect({">"});
  cursor.read_word();
  cursor.accept("=");
  std::vector<profile_entry_t> profile;
  cursor.read_list([&] { cursor.read_list([&] { profile.push_back(parse_header_entry(cursor)); }); });
  check_profile(profile);
  return profile;
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
