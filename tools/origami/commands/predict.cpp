// origami predict: adds a predicted time to each row of a CSV file.
#include <memory>
#include <string>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "operation/operation.hpp"

namespace origami::cli {
namespace {

struct predict_arguments_t : common_options_t {
  std::string path;
};

void predict_file_rows(predict_arguments_t& arguments) {
  arguments.load_profile();
  table_reader_t table(arguments.path, get_known_columns());
  find_operation(arguments.query, table.get_header().get_names()).predict_rows(arguments.query, table);
}

}  // namespace

void configure_predict(CLI::App& command) {
  const auto arguments = std::make_shared<predict_arguments_t>();
  command.add_option("file", arguments->path, "The CSV file, which may be gzipped, or - for standard input")
      ->type_name("FILE")
      ->required();
  arguments->add_options(command, false);
  command.callback([arguments] { predict_file_rows(*arguments); });
}

}  // namespace origami::cli
