#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>
#include <vector>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "origami/error.hpp"
#include "origami/version.hpp"
#include "output/messages.hpp"

namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

int run_program(std::vector<std::string> arguments) {
  CLI::App program("Predicts the time of a GEMM, grouped GEMM, MoE or attention kernel, and selects its tile.",
                   "origami");
  program.set_version_flag("--version", ORIGAMI_VERSION);
  program.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "origami: " + std::string(error.what()) + "; --help lists the options\n";
  });
  program.require_subcommand(0, 1);
  for (const auto& [name, description, configure] : origami::cli::commands) {
    CLI::App* command = program.add_subcommand(name, description);
    // Adding a command's options takes longer than a selection does, so only the invoked command gets them.
    if (std::ranges::contains(arguments, name)) configure(*command);
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 pops them from the back.
    program.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : usage_status;
  }
  if (program.get_subcommands().empty()) {
    std::fputs(program.help().c_str(), stderr);
    return usage_status;
  }
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
  return 0;
}

}  // namespace

int main(int argument_count, char** arguments) {
  try {
    return run_program(origami::cli::join_flag_values({arguments + 1, arguments + argument_count}));
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "origami: %s\n", origami::detail::get_error_message(error).c_str());
    return dynamic_cast<const origami::cli::usage_error*>(&error) != nullptr ? usage_status : failure_status;
  }
}
