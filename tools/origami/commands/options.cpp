#include "commands/options.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <ranges>
#include <set>
#include <string_view>

#include "input/gpu_lookup.hpp"
#include "operation/operation.hpp"
#include "origami/profile_io.hpp"
#include "output/messages.hpp"

namespace origami::cli {
namespace {

std::string to_uppercase(std::string_view text) {
  const auto convert = [](unsigned char character) { return static_cast<char>(std::toupper(character)); };
  return text | std::views::transform(convert) | std::ranges::to<std::string>();
}

void add_field_value(query_t& query, std::string_view name, const std::string& value) {
  query.field_names.emplace_back(name);
  query.field_values.push_back(value);
}

/// An empty `group` hides it.
void add_field_option(CLI::App& command, query_t& query, std::string_view name, const option_field_t& field,
                      const std::string& group) {
  using enum text::value_kind_t;
  std::string names = get_option_name(name);
  if (name.size() == 1) names += ",-" + to_uppercase(name);
  const auto store = [&query, name](const CLI::results_t& values) {
    add_field_value(query, name, CLI::detail::join(values, " "));
    return true;
  };
  CLI::Option* option = command.add_option(names, store, std::string(field.description))->group(group);
  if (field.kind == boolean) {
    option->expected(0)->default_str("true");
  } else if (field.kind == list) {
    option->expected(1, -1)->allow_extra_args()->type_name("LIST");
  } else {
    const char* placeholder = field.kind == integer ? "N" : field.kind == real ? "X" : "NAME";
    option->type_name(field.unit.empty() ? placeholder : to_uppercase(field.unit));
  }
}

void add_field_options(CLI::App& command, query_t& query, bool lists_fields) {
  const auto for_each_field = [](auto visit) {
    for (const auto& operation : get_operations()) {
      for (const option_field_t& field : operation->problem_fields)
        visit(field, std::format("Problem: {}", operation->name));
    }
    for (const auto& operation : get_operations()) {
      for (const option_field_t& field : operation->config_fields) visit(field, "Kernel (derived where not given)");
    }
  };
  std::set<std::string_view> added_names;
  const auto add_once = [&](std::string_view name, const option_field_t& field, const std::string& group) {
    if (added_names.insert(name).second) add_field_option(command, query, name, field, group);
  };
  for_each_field([&](const option_field_t& field, const std::string& group) {
    add_once(get_preferred_name(field), field, lists_fields ? group : "");
  });
  for_each_field([&](const option_field_t& field, const std::string& /*group*/) {
    add_once(field.name, field, "");
    for (std::string_view aliases = field.aliases; !aliases.empty();) {
      add_once(detail::pop_word(aliases), field, "");
    }
  });
  const auto parse_instruction = [&query](const std::string& value) {
    const dim3_t shape = text::parse_shape(value);
    add_field_value(query, "mi_m", std::to_string(shape.m));
    add_field_value(query, "mi_n", std::to_string(shape.n));
    add_field_value(query, "mi_k", std::to_string(shape.k));
  };
  add_parsed_option(command, "--mi", "MxNxK", "The matrix instruction", parse_instruction)
      ->group(lists_fields ? "Kernel (derived where not given)" : "");
}

/// An entry for a generation that no GPU has would silently have no effect.
void check_generations(const query_t& query, const std::string& path) {
  for (const profile_entry_t& entry : query.profile) {
    const auto is_served = [&entry](const hardware_t& gpu) { return gpu.isa.generation == entry.generation; };
    if (std::ranges::any_of(gpus::all, is_served) || (query.gpu != nullptr && is_served(*query.gpu))) continue;
    throw error(std::format("{}: no GPU is of generation {}; `origami gpus --json` names the generations", path,
                            text::quote(entry.generation.view())));
  }
}

}  // namespace

CLI::Option* add_parsed_option(CLI::App& command, const std::string& names, const std::string& placeholder,
                               const std::string& help, const std::function<void(const std::string&)>& parse) {
  const auto parse_all = [names, parse](const CLI::results_t& values) {
    for (const std::string& value : values) parse_option(names.substr(0, names.find(',')), [&] { parse(value); });
    return true;
  };
  return command.add_option(names, parse_all, help)->type_name(placeholder);
}

CLI::Option* add_count_option(CLI::App& command, const std::string& names, const std::string& help, std::size_t& count,
                              int minimum) {
  return add_parsed_option(command, names, "N", help, [&count, minimum](const std::string& value) {
    count = text::parse_integer<std::size_t>(value, minimum);
  });
}

void common_options_t::add_options(CLI::App& command, bool lists_fields) {
  add_parsed_option(command, "--gpu", "NAME", "A product such as mi300x, a target such as gfx942, or a JSON file",
                    [this](const std::string& name) { query.gpu = &get_gpu(name); });
  add_parsed_option(command, "--profile", "FILE", "Constants from `origami calibrate` (default: $ORIGAMI_PROFILE)",
                    [this](const std::string& path) { profile_path = path; });
  command.add_flag("--row-major", query.is_row_major, "D is row-major, and the default family is triton");
  add_field_options(command, query, lists_fields);
  if (!lists_fields) {
    command.footer(
        "The header's columns select the operation. The options of `origami select --help` name the columns, and\n"
        "supply the values of missing columns and empty cells.");
  }
}

void common_options_t::add_tile_options(CLI::App& command) {
  add_parsed_option(command, "--tile", "MxNxK",
                    "Tiles to choose from, repeated or comma-separated (default: generated)",
                    [this](const std::string& tile) { query.tiles.push_back(tile); })
      ->delimiter(',')
      ->take_all();
  add_parsed_option(command, "--tiles", "FILE", "A CSV file of kernels to choose from",
                    [this](const std::string& path) { query.tiles_path = path; });
}

void common_options_t::load_profile(const std::string& output_path) {
  namespace fs = std::filesystem;
  const char* variable = std::getenv("ORIGAMI_PROFILE");
  if (!profile_path && (variable == nullptr || *variable == '\0')) return;
  const std::string path = profile_path ? *profile_path : variable;
  if (!profile_path && !output_path.empty() && !fs::exists(path) &&
      fs::weakly_canonical(fs::absolute(path)) == fs::weakly_canonical(fs::absolute(output_path))) {
    return;
  }
  parse_option(profile_path ? "--profile" : "ORIGAMI_PROFILE", [&] {
    query.profile = read_profile(path);
    check_generations(query, path);
  });
}

std::vector<std::string> join_flag_values(const std::vector<std::string>& arguments) {
  const auto is_flag = [](const std::string& argument) {
    return std::ranges::any_of(get_operations(), [&](const auto& operation) {
      return std::ranges::any_of(operation->problem_fields, [&](const option_field_t& field) {
        return field.kind == text::value_kind_t::boolean && argument == get_option_name(field.name);
      });
    });
  };
  std::vector<std::string> joined;
  for (const std::string& argument : arguments) {
    if (!joined.empty() && detail::matches_alias(argument, "0 1 false true") && is_flag(joined.back())) {
      joined.back() += '=' + argument;
    } else {
      joined.push_back(argument);
    }
  }
  return joined;
}

}  // namespace origami::cli
