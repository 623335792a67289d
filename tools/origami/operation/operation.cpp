#include "operation/operation.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "input/columns.hpp"

namespace origami::cli {

std::span<const std::unique_ptr<operation_t>> get_operations() {
  static const auto operations = []<std::size_t... Shards>(std::index_sequence<Shards...>) {
    std::map<std::size_t, std::unique_ptr<operation_t>> by_index;
    (add_shard_operations<Shards>(by_index), ...);
    return by_index | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  }(std::make_index_sequence<shard_count>());
  return operations;
}

const operation_t& find_operation(const query_t& query, std::span<const std::string> column_names) {
  std::vector<std::string> names = query.field_names;
  names.append_range(column_names);
  const text::header_t header(std::move(names));
  return **std::ranges::max_element(get_operations(), {}, [&header](const auto& operation) {
    return text::compute_match_score(header, std::vector<field_info_t>(std::from_range, operation->problem_fields));
  });
}

std::vector<field_info_t> get_known_columns() {
  std::vector<field_info_t> known(std::from_range, columns::all);
  for (const auto& operation : get_operations()) {
    known.append_range(operation->problem_fields);
    known.append_range(operation->config_fields);
  }
  return known;
}

std::string_view get_preferred_name(const field_info_t& field) {
  if (field.name == "d_type") return "out_type";
  return text::matches_field("type", field) ? "type" : field.name;
}

}  // namespace origami::cli
