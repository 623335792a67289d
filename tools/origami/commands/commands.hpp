// The subcommands.
#pragma once

#include <CLI/CLI.hpp>
#include <array>

namespace origami::cli {

struct command_t {
  const char* name;
  const char* description;
  /// Adds the options and the action, which reports failure by throwing a std::exception.
  void (*configure)(CLI::App& command);
};

void configure_gpus(CLI::App& command);
void configure_select(CLI::App& command);
void configure_explain(CLI::App& command);
void configure_predict(CLI::App& command);
void configure_calibrate(CLI::App& command);
void configure_kernels(CLI::App& command);

/// In the order of --help.
inline constexpr auto commands = std::to_array<command_t>({
    {"gpus", "List the GPUs that --gpu can name", configure_gpus},
    {"select", "Select the fastest kernel for a problem, or for each row of a file", configure_select},
    {"explain", "Show the terms of a kernel's time, or of the fastest kernel's", configure_explain},
    {"predict", "Add the column predicted_us to a CSV file of problems and kernels", configure_predict},
    {"calibrate", "Fit a profile to measured kernels", configure_calibrate},
    {"kernels", "Choose the few kernels to compile for a workload", configure_kernels},
});

}  // namespace origami::cli
