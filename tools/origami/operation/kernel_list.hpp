// The kernels that a subcommand chooses among: those of --tile and --tiles, or else the generated candidates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "operation/option_values.hpp"
#include "origami/operations.hpp"

namespace origami::cli {

template <class Problem>
class kernel_list_t {
 public:
  using config_type = problem_config_t<Problem>;

  explicit kernel_list_t(const option_values_t<Problem>& options) : options_(options) {
    for (const std::string& tile : options.query.tiles) {
      listed_.push_back(parse_option("--tile", [&] { return parse_tile(tile); }));
    }
    if (options.query.tiles_path) read_kernels(*options.query.tiles_path);
  }

  /// Never empty. A `family` other than `none` replaces that of the options and of the list.
  [[nodiscard]] std::vector<config_type> get_kernels(const Problem& problem, const hardware_t& gpu,
                                                     family_t family = family_t::none) const {
    const auto complete_config = [&](config_type config) {
      if (family != family_t::none) config.family = family;
      return text::complete_config(config, problem);
    };
    std::vector<config_type> kernels;
    kernels.reserve(listed_.size());
    for (const config_type& config : listed_) kernels.push_back(complete_config(config));
    if (!kernels.empty()) return kernels;

    visit_candidates(problem, gpu, complete_config(options_.config), [&](const config_type& candidate) {
      const config_type config = complete_config(options_.override_config(candidate));
      if (!options_.has_config_options() || !std::ranges::contains(kernels, config)) kernels.push_back(config);
    });
    if (kernels.empty()) {
      throw error(concatenate("no ", Problem::operation::name, " kernel can run on ", gpu.name.view(),
                              " with these types and options"));
    }
    return kernels;
  }

 private:
  template <class Visit>
  static void visit_candidates(const Problem& problem, const hardware_t& gpu, const config_type& base, Visit visit) {
    if constexpr (requires { for_each_candidate(problem, gpu, {.base = base}, visit); }) {
      for_each_candidate(problem, gpu, {.base = base}, visit);
    } else {
      std::ranges::for_each(candidates(problem, gpu), visit);
    }
  }

  [[nodiscard]] config_type parse_tile(std::string_view tile) const {
    auto fields =
        options_.config_fields | std::views::filter([](const auto& field) { return is_tile_field(field.name); });
    const auto is_separator = [](char character) { return character == 'x' || character == 'X'; };
    const auto rank = std::ranges::distance(fields);
    if (std::ranges::count_if(tile, is_separator) + 1 != rank) {
      text::throw_parse_error(tile, "is not a shape such as ", rank == 2 ? "128x64" : "256x256x64");
    }
    config_type config = options_.config;
    text::parse_context_t context;
    for (const auto& field : fields) {
      const std::size_t length = std::min(tile.find_first_of("xX"), tile.size());
      field.parse(config, tile.substr(0, length), 1, context);
      tile.remove_prefix(std::min(length + 1, tile.size()));
    }
    return config;
  }

  void read_kernels(const std::string& path) {
    constexpr std::size_t max_kernel_count = 1'000'000;
    table_reader_t table(path, get_known_columns());
    table.locate_errors([&] {
      const text::row_parser_t parser(table.get_header(), options_.config_fields, options_.config);
      while (table.read_row()) {
        if (listed_.size() == max_kernel_count) throw error("the file exceeds the limit of 1 million kernels");
        listed_.push_back(parser.parse(table.get_cells(), table.get_context()));
      }
    });
  }

  const option_values_t<Problem>& options_;
  std::vector<config_type> listed_;
};

}  // namespace origami::cli
