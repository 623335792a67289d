// Diagnostics on standard error.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

#include "origami/error.hpp"

namespace origami::cli {

/// An invalid command line, which gives exit status 2.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns `parse()`, and rethrows its error as a usage_error that names the option.
template <class Parse>
decltype(auto) parse_option(const std::string& option, Parse parse) {
  try {
    return parse();
  } catch (const error& failure) {
    throw usage_error(option + ": " + detail::get_error_message(failure));
  }
}

/// Joins strings and integers. The shards use this, because std::format takes seconds to compile in each of them.
template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::string text;
  (detail::append_part(text, parts), ...);
  return text;
}

inline void print_note(const std::string& message) { std::fprintf(stderr, "origami: note: %s\n", message.c_str()); }

}  // namespace origami::cli
