#include "output/kernel_table.hpp"

#include <algorithm>
#include <cstddef>
#include <print>
#include <vector>

namespace origami::cli {

void print_kernel_table(std::span<const kernel_row_t> rows, std::string_view value_heading) {
  const record_t& first = *rows.front().config;
  std::vector<std::size_t> columns;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const std::string_view name = first[index].name;
    const auto differs = [&](const kernel_row_t& row) { return (*row.config)[index].text != first[index].text; };
    if (is_tile_field(name) || name.starts_with("mi_")) continue;
    if (detail::matches_alias(name, "waves stages split_k kv_splits") || std::ranges::any_of(rows, differs)) {
      columns.push_back(index);
    }
  }
  std::print("{:<14}", "tile");
  for (const std::size_t index : columns) std::print(" {}", first[index].name);
  std::println(" {:>10}", value_heading);
  for (const auto& [config, value] : rows) {
    std::print("{:<14}", format_tile(*config));
    for (const std::size_t index : columns) {
      const named_value_t& field = (*config)[index];
      std::print(" {:>{}}", field.is_set() ? field.text : "-", field.name.size());
    }
    std::println(" {:>10}", value);
  }
}

}  // namespace origami::cli
