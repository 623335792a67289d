// GPUs described in JSON files. Unlike the rest of the library, this needs nlohmann-json and POSIX.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "origami/hardware/lookup.hpp"
#include "origami/io/gpu/json_form.hpp"
#include "origami/io/profile/file.hpp"
#include "origami/io/text/parse.hpp"

namespace origami::inline ORIGAMI_ABI {
namespace detail {

inline loaded_gpu_t read_gpu_file(const std::filesystem::path& path, std::size_t cus) {
  try {
    loaded_gpu_t loaded = gpu_from_json(parse_json_strictly(read_text_file(path)), path.stem().string());
    loaded.gpu = make_share(loaded.gpu, cus);
    if (std::string note = loaded.gpu.describe_assumptions(); !note.empty()) loaded.notes.push_back(std::move(note));
    for (std::string& note : loaded.notes) note.insert(0, path.string() + ": ");
    return loaded;
  } catch (const error& failure) {
    throw_error(path.string(), ": ", get_error_message(failure));
  }
}

}  // namespace detail

/// The GPU that find_gpu gives for `name_or_path`, or the one that a JSON file of that path describes. `cus` selects a
/// partition or a CU mask of either. Throws for an unknown name and for an invalid file.
inline loaded_gpu_t load_gpu(std::string_view name_or_path, std::size_t cus = 0) {
  const std::filesystem::path path(name_or_path);
  const auto file_exists = [&path] {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  };
  // A file in the working directory does not hide a shipped product of its name.
  const bool is_path = detail::ends_with_name(name_or_path, "json") || (path.has_parent_path() && file_exists());
  if (const std::optional<hardware_t> gpu = is_path ? std::nullopt : find_gpu(name_or_path, cus)) {
    const std::string note = gpu->describe_assumptions();
    if (note.empty()) return {*gpu, {}};
    return {*gpu, {std::string(gpu->name.view()) + ": " + note}};
  }
  if (is_path || file_exists()) return detail::read_gpu_file(path, cus);
  detail::throw_error(text::quote(name_or_path),
                      " is not a known GPU; `origami gpus` lists them, and a JSON file can describe another");
}

}  // namespace origami::inline ORIGAMI_ABI
