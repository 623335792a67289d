// Profiles in files, as JSON or as a constexpr header. Unlike the library, this needs nlohmann-json and POSIX.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "origami/hardware/names.hpp"
#include "origami/io/profile/file.hpp"
#include "origami/io/profile/header_form.hpp"
#include "origami/io/profile/json_form.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline bool is_header_path(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = fold_case(letter);
  return extension == ".hpp" || extension == ".h";
}

/// Runs `action`, and puts the file's name before the message of an error.
template <class Action>
auto naming_file(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const error& failure) {
    throw_error(path.string(), ": ", get_error_message(failure));
  }
}

}  // namespace detail

/// Reads a header (.hpp or .h) or, under any other name, JSON. A constant that is left out is unset: see constants_for.
inline std::vector<profile_entry_t> read_profile(const std::filesystem::path& path) {
  return detail::naming_file(path, [&] {
    const std::string text = detail::read_text_file(path);
    return detail::is_header_path(path) ? detail::profile_from_header(text) : detail::profile_from_json(text);
  });
}

/// Writes the form that read_profile expects of `path`; a header defines `origami::<name>`.
/// A write that fails or is interrupted leaves an existing file whole.
inline void write_profile(const std::filesystem::path& path, profile_t profile, std::string_view name = "profile") {
  detail::naming_file(path, [&] {
    detail::check_profile(profile);
    detail::replace_file(path, detail::is_header_path(path) ? detail::profile_to_header(profile, name)
                                                            : detail::profile_to_json(profile));
  });
}

}  // namespace origami::inline ORIGAMI_ABI
