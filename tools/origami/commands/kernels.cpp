// origami kernels: the few kernels that minimize the slowdown on a workload.
#include <memory>
#include <string>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "operation/operation.hpp"

namespace origami::cli {
namespace {

struct kernels_arguments_t : common_options_t {
  std::string workload_path;
  kernel_set_options_t set_options;
  std::string header_path;
  bool is_json = false;
};

void report_kernel_sets(kernels_arguments_t& arguments) {
  if (!arguments.header_path.empty()) check_kernel_header_path(arguments.header_path);
  arguments.load_profile();
  table_reader_t table(arguments.workload_path, get_known_columns());
  const kernel_report_t report = find_operation(arguments.query, table.get_header().get_names())
                                     .select_kernel_sets(arguments.query, table, arguments.set_options);
  if (!arguments.header_path.empty()) write_kernel_header(arguments.header_path, report);
  (arguments.is_json ? print_kernel_sets_json : print_kernel_sets)(report);
}

}  // namespace

void configure_kernels(CLI::App& command) {
  const auto arguments = std::make_shared<kernels_arguments_t>();
  command.add_option("workload", arguments->workload_path, "A CSV file of problems, with optional calls or weight")
      ->type_name("FILE")
      ->required();
  arguments->add_options(command, false);
  command.get_option("--gpu")->required();
  arguments->add_tile_options(command);
  add_count_option(command, "--count", "Kernels for each type and layout (default: 8)", arguments->set_options.count,
                   1);
  command.add_flag("--split-at-launch", arguments->set_options.splits_at_launch,
                   "Count kernels that differ only in a split over 1 as one");
  command.add_option("-o,--output", arguments->header_path, "Write the kernels as a C++ header")->type_name("FILE");
  command.add_flag("--json", arguments->is_json, "Print one JSON object");
  command.callback([arguments] { report_kernel_sets(*arguments); });
}

}  // namespace origami::cli
