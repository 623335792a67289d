// Options that several subcommands take. Each writes to a variable that must outlive the parsing.
#pragma once

#include <CLI/CLI.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "operation/query.hpp"

namespace origami::cli {

/// Calls `parse` on each of the option's values. Its origami::error becomes a usage error that names the option.
CLI::Option* add_parsed_option(CLI::App& command, const std::string& names, const std::string& placeholder,
                               const std::string& help, const std::function<void(const std::string&)>& parse);

CLI::Option* add_count_option(CLI::App& command, const std::string& names, const std::string& help, std::size_t& count,
                              int minimum);

/// The options of every subcommand that evaluates kernels.
struct common_options_t {
  query_t query;
  std::optional<std::string> profile_path;

  /// Adds --gpu, --profile, --row-major, and an option for each field of each operation. `lists_fields` shows the
  /// latter in --help.
  void add_options(CLI::App& command, bool lists_fields);

  /// Adds --tile and --tiles.
  void add_tile_options(CLI::App& command);

  /// Reads the profile that --profile names, or else ORIGAMI_PROFILE, into `query`. The variable may name a file
  /// that does not exist yet if that is `output_path`.
  void load_profile(const std::string& output_path = "");
};

/// Joins a flag and a following 0, 1, false or true, so that `--causal 1` is `--causal=1`.
std::vector<std::string> join_flag_values(const std::vector<std::string>& arguments);

}  // namespace origami::cli
