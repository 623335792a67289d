// origami select and origami explain: the fastest kernel for a problem, and the terms of its latency.
#include <cctype>
#include <format>
#include <memory>
#include <optional>
#include <string>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "operation/operation.hpp"
#include "output/messages.hpp"

namespace origami::cli {
namespace {

struct select_arguments_t : common_options_t {
  std::optional<std::string> path;
  std::size_t top_count = 0;
  bool is_json = false;
};

void report_kernel(select_arguments_t& arguments, bool has_breakdown) {
  const query_t& query = arguments.query;
  if (query.gpu == nullptr) throw usage_error("--gpu is required");
  arguments.load_profile();
  const operation_t& operation = query.einsum.equation ? *get_operations().front() : find_operation(query);
  (arguments.is_json ? print_report_json : print_report)(operation.select_kernel(query, arguments.top_count),
                                                         has_breakdown);
}

void select_file_rows(select_arguments_t& arguments) {
  arguments.load_profile();
  table_reader_t table(*arguments.path, get_known_columns());
  find_operation(arguments.query, table.get_header().get_names()).select_rows(arguments.query, table);
}

std::string remove_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

mode_extent_t parse_extent(const std::string& value) {
  const std::string extent = remove_spaces(value);
  if (extent.find('=') != 1 || std::isalpha(static_cast<unsigned char>(extent[0])) == 0) {
    text::throw_parse_error(value, "is not a letter and its extent, such as k=4096");
  }
  return {extent[0], text::parse_integer<std::size_t>(extent.substr(2))};
}

void add_einsum_options(CLI::App& command, einsum_query_t& einsum) {
  constexpr const char* group = "Tensor contraction (column-major, unless --row-major)";
  CLI::Option* equation = add_parsed_option(command, "--einsum", "TEXT", "An equation in quotes, such as 'kab,kc->abc'",
                                            [&einsum](const std::string& value) { einsum.equation = value; });
  equation->group(group);
  const auto add_list = [&](const char* name, const char* placeholder, const char* help, auto parse) {
    CLI::Option* option = add_parsed_option(command, name, placeholder, help, parse);
    option->delimiter(',')->allow_extra_args()->take_all()->needs(equation)->group(group);
  };
  add_list("--extents", "a=N,...", "The extent of each mode",
           [&einsum](const std::string& value) { einsum.extents.push_back(parse_extent(value)); });
  for (std::size_t tensor = 0; tensor < einsum.strides.size(); ++tensor) {
    add_list(einsum_query_t::stride_options[tensor], "N,...", "In elements, for each mode (default: packed)",
             [&strides = einsum.strides[tensor]](const std::string& value) {
               strides.push_back(text::parse_integer<std::size_t>(remove_spaces(value)));
             });
  }
}

std::string format_required_options() {
  std::string footer = "The options select the operation. Each requires --gpu and:";
  for (const auto& operation : get_operations()) {
    footer += std::format("\n  {:<13}", operation->name);
    for (const option_field_t& field : operation->problem_fields) {
      if (field.is_required) footer += ' ' + get_option_name(get_preferred_name(field));
    }
  }
  return footer;
}

void add_report_options(CLI::App& command, select_arguments_t& arguments) {
  arguments.add_options(command, true);
  arguments.add_tile_options(command);
  command.add_flag("--json", arguments.is_json, "Print one JSON object");
  command.footer(format_required_options());
}

}  // namespace

void configure_select(CLI::App& command) {
  const auto arguments = std::make_shared<select_arguments_t>();
  add_report_options(command, *arguments);
  add_count_option(command, "--top", "Also list the N fastest", arguments->top_count, 0);
  add_einsum_options(command, arguments->query.einsum);
  add_parsed_option(command, "file", "FILE", "A CSV file of problems, or - for standard input",
                    [&path = arguments->path](const std::string& value) { path = value; })
      ->excludes("--json", "--top", "--einsum");
  command.callback([arguments] { arguments->path ? select_file_rows(*arguments) : report_kernel(*arguments, false); });
}

void configure_explain(CLI::App& command) {
  const auto arguments = std::make_shared<select_arguments_t>();
  add_report_options(command, *arguments);
  command.callback([arguments] { report_kernel(*arguments, true); });
}

}  // namespace origami::cli
