// origami calibrate: fits a profile to measurement files.
#include <filesystem>
#include <format>
#include <memory>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "calibrate/fit.hpp"
#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "operation/operation.hpp"
#include "origami/profile_io.hpp"
#include "output/calibration_report.hpp"
#include "output/messages.hpp"
#include "output/output_path.hpp"

namespace origami::cli {
namespace {

struct calibrate_arguments_t : common_options_t {
  std::vector<std::string> paths;
  std::string output;
  std::string name = "profile";
  bool rows_are_winners = false;
  bool from_scratch = false;
  bool is_json = false;
};

/// Ignores letter case and a final .gz.
bool has_extension(const std::string& path, const std::string& extension) {
  const std::string lowercase = CLI::detail::to_lower(path);
  return lowercase.ends_with(extension) || lowercase.ends_with(extension + ".gz");
}

/// False for a workload, or for times of a library that does not name its kernels.
bool has_tiles(const std::string& path, const query_t& query) {
  table_reader_t table(path, get_known_columns());
  const text::header_t& header = table.get_header();
  const std::vector<field_info_t> fields(std::from_range, find_operation(query, header.get_names()).config_fields);
  return table.find_row_with_value(header.find_required_columns(fields));
}

/// A directory stands for the CSV files in it that have tiles.
std::vector<std::string> list_measurement_files(const std::vector<std::string>& paths, const query_t& query) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> sorted_files;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      if (has_extension(entry.path().string(), ".csv")) sorted_files.insert(entry.path().string());
    }
    const std::size_t previous_count = files.size();
    for (const std::string& file : sorted_files) {
      if (has_tiles(file, query)) {
        files.push_back(file);
      } else {
        print_note(file + ": skipped, because no row has a tile");
      }
    }
    if (files.size() == previous_count) throw std::runtime_error(path + " contains no .csv or .csv.gz file with tiles");
  }
  return files;
}

/// Runs before the fit, so that an invalid -o or --name wastes no time.
void check_profile_output(const calibrate_arguments_t& arguments, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    std::error_code ignored;
    if (std::filesystem::equivalent(file, arguments.output, ignored)) {
      throw std::runtime_error("the profile would overwrite the measurements in " + file);
    }
  }
  check_output_path(arguments.output, "a profile", [&] {
    read_profile(arguments.output);
    return true;
  });
  detail::profile_to_header({}, arguments.name);
}

void calibrate_files(calibrate_arguments_t& arguments) {
  const std::vector<std::string> files = list_measurement_files(arguments.paths, arguments.query);
  check_profile_output(arguments, files);
  if (!arguments.from_scratch) arguments.load_profile(arguments.output);

  sample_set_t samples;
  text::list_storage_t lists;  // The problems in `samples` refer to these.
  for (std::size_t index = 0; index < files.size(); ++index) {
    table_reader_t table(files[index], get_known_columns());
    const sample_options_t options{
        .source = index,
        .rows_are_winners = arguments.rows_are_winners || has_extension(files[index], ".winners.csv"),
        .fits_generic = arguments.from_scratch};
    const std::size_t rejected_count = find_operation(arguments.query, table.get_header().get_names())
                                           .add_samples(arguments.query, table, options, samples);
    if (rejected_count > 0) {
      print_note(std::format("{}: skipped {} rows whose kernels the model rejects", table.get_name(), rejected_count));
    }
    lists.append_range(table.get_context().lists);
  }

  const calibration_t calibration =
      fit_profile(samples, {.start = arguments.query.profile, .from_scratch = arguments.from_scratch});
  write_profile(arguments.output, calibration.profile, arguments.name);
  for (const label_t& generation : calibration.kept_start) {
    print_note(std::format("{}: the fit has a higher held-out loss than its start, so the starting constants are kept",
                           generation.view()));
  }
  (arguments.is_json ? print_calibration_json : print_calibration)(calibration, files, arguments.output);
}

}  // namespace

void configure_calibrate(CLI::App& command) {
  const auto arguments = std::make_shared<calibrate_arguments_t>();
  command.add_option("files", arguments->paths, "Measurement CSV files, which may be gzipped, or directories of them")
      ->type_name("FILE")
      ->required();
  command.add_option("-o,--output", arguments->output, "The profile to write: a header if it ends in .hpp, else JSON")
      ->type_name("FILE")
      ->required();
  arguments->add_options(command, false);
  command.add_option("--name", arguments->name, "The header's variable, in namespace origami")->capture_default_str();
  command.add_flag("--winners", arguments->rows_are_winners,
                   "Each row beat the other kernels of its pool (as in *.winners.csv)");
  command
      .add_flag("--from-scratch", arguments->from_scratch,
                "Start from typical values instead of the shipped profile, and fit the generic family too")
      ->excludes("--profile");
  command.add_flag("--json", arguments->is_json, "Print the report as JSON");
  command.callback([arguments] { calibrate_files(*arguments); });
}

}  // namespace origami::cli
