// The tables of docs/command.md agree with the field tables and the type parser.
#include <doctest/doctest.h>

#include <format>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "../tools/origami/input/columns.hpp"
#include "origami/operations.hpp"

namespace column_docs_test {

using namespace origami;
using words_t = std::vector<std::string>;

/// The code spans in the first two cells of a row.
struct row_t {
  words_t names;
  words_t aliases;
};

words_t find_code_spans(std::string_view cell) {
  return cell | std::views::split('`') | std::views::drop(1) | std::views::stride(2) | std::ranges::to<words_t>();
}

std::vector<std::vector<row_t>> read_tables(std::string_view heading) {
  std::vector<std::vector<row_t>> tables;
  std::ifstream file(ORIGAMI_SOURCE_DIR "/docs/command.md");
  bool is_in_table = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(heading)) tables.emplace_back();
    is_in_table = line.starts_with(heading) || (is_in_table && line.starts_with('|'));
    if (!is_in_table || !line.starts_with("| `")) continue;
    const auto cells = line | std::views::split('|') | std::ranges::to<words_t>();
    tables.back().push_back({find_code_spans(cells[1]), find_code_spans(cells[2])});
  }
  return tables;
}

/// From a column's name to its aliases, separated by spaces.
using alias_map_t = std::map<std::string, std::string>;

std::set<alias_map_t> read_column_tables() {
  std::set<alias_map_t> tables;
  for (const std::vector<row_t>& rows : read_tables("| Column | Aliases |")) {
    alias_map_t table;
    for (const row_t& row : rows) {
      for (const std::string& name : row.names) {
        table[name] = row.aliases | std::views::join_with(' ') | std::ranges::to<std::string>();
      }
    }
    tables.insert(table);
  }
  return tables;
}

TEST_CASE("the documented columns and aliases are those of the field tables") {
  std::set<alias_map_t> expected;
  const auto add_table = [&expected](const auto& fields) {
    alias_map_t table;
    fields.for_each([&table](const auto& field) { table.emplace(field.info.name, field.info.aliases); });
    table.erase("");
    expected.insert(table);
  };
  for_each_operation([&]<class Operation>(std::type_identity<Operation>) {
    add_table(fields_t<typename Operation::problem_type>::problem);
    add_table(fields_t<typename Operation::problem_type>::config);
  });
  alias_map_t common;
  for (const field_info_t& column : cli::columns::all) common.emplace(column.name, column.aliases);
  expected.insert(common);

  const std::set<alias_map_t> documented = read_column_tables();
  for (const alias_map_t& table : expected) {
    CHECK_MESSAGE(documented.contains(table), "docs/command.md lacks the table ", std::format("{}", table));
  }
  CHECK(documented.size() == expected.size());
}

TEST_CASE("every documented alias of a type is parsed") {
  const auto tables = read_tables("| Type | Aliases |");
  REQUIRE(tables.size() == 1);
  for (const auto& [names, aliases] : tables.front()) {
    for (std::size_t index = 0; index < aliases.size(); ++index) {
      CHECK(name_of(string_to_datatype(aliases[index])) == names[names.size() == 1 ? 0 : index]);
    }
  }
}

}  // namespace column_docs_test
