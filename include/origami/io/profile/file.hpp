// Reads and replaces small files whole.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include "origami/error.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline std::error_code get_last_system_error() { return {errno, std::generic_category()}; }

inline std::string read_text_file(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = std::size_t{4} << 20U;
  std::string text(max_bytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file) file.read(text.data(), max_bytes + 1);
  if (!file.is_open() || file.bad()) throw_error(get_last_system_error().message());
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.empty()) throw_error("the file is empty");
  if (text.size() > max_bytes) throw_error("the file is over the limit of 4 MiB");
  if (text.find('\0') != std::string::npos) throw_error("this is UTF-16 or not text at all; save the file in UTF-8");
  return text;
}

/// Has the text on disk, not only in a cache, when it returns no error.
inline std::error_code write_new_file(const std::filesystem::path& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) return get_last_system_error();
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                          fsync(fileno(file)) == 0;
  const std::error_code failure = is_written ? std::error_code() : get_last_system_error();
  return std::fclose(file) == 0 || failure ? failure : get_last_system_error();
}

/// Writes beside the file and renames, so that a reader finds the old text or the new and never a part of either.
inline void replace_file(const std::filesystem::path& path, std::string_view text) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) throw_error("cannot be replaced: it is not a regular file");

  std::error_code failure;
  const fs::path target = fs::weakly_canonical(path, failure);  // A link stays a link.
  const fs::path temporary = target.string() + "." + std::to_string(std::random_device()()) + ".tmp";
  if (!failure) failure = write_new_file(temporary, text);
  if (!failure && fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
  if (!failure) fs::rename(temporary, target, failure);
  if (!failure) return;
  fs::remove(temporary, ignored);
  throw_error("cannot be written: ", failure.message());
}

}  // namespace detail
}  // namespace origami::inline ORIGAMI_ABI
