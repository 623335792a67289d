// Checks an -o path before any work is done.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <format>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "origami/error.hpp"

namespace origami::cli {

/// Throws unless `path` can be written and is absent, empty, or of the expected kind. `is_expected_kind()` reads the
/// file, and may throw origami::error instead of returning false.
template <class Predicate>
void check_output_path(const std::string& path, std::string_view kind, Predicate is_expected_kind) {
  namespace fs = std::filesystem;
  if (fs::is_directory(path)) throw std::runtime_error(path + " is a directory");
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), path + " cannot be written");
  }
  if (!fs::exists(path)) return;
  std::string cause;
  try {
    if (fs::is_regular_file(path) && (fs::is_empty(path) || is_expected_kind())) return;
  } catch (const error& failure) {
    cause = std::format(" ({})", detail::get_error_message(failure));
  }
  throw std::runtime_error(std::format("{} exists and is not {}{}; delete it or choose another -o", path, kind, cause));
}

}  // namespace origami::cli
