// origami gpus: the GPUs that --gpu can name.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <print>
#include <span>
#include <vector>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "input/gpu_lookup.hpp"
#include "origami/gpu_io.hpp"
#include "output/json.hpp"

namespace origami::cli {
namespace {

struct gpus_arguments_t {
  const hardware_t* gpu = nullptr;
  bool is_json = false;
};

void print_gpu_table(std::span<const hardware_t> gpus) {
  constexpr double kib = 1024;
  const auto to_mib = [](std::size_t bytes) { return static_cast<double>(bytes) / kib / kib; };
  std::size_t name_width = 0;
  for (const hardware_t& gpu : gpus) name_width = std::max(name_width, gpu.name.view().size());
  std::println("{:<{}} target    CUs XCDs   GHz LDS KiB L2 MiB LLC MiB DRAM GB/s f16 TFLOP/s", "name", name_width);
  for (const hardware_t& gpu : gpus) {
    std::println("{:<{}} {:<8} {:>4} {:>4} {:>5.2f} {:>7.4g} {:>6.4g} {:>7.4g} {:>9.0f} {:>11.0f}", gpu.name.view(),
                 name_width, gpu.isa.target.view(), gpu.N_CU, gpu.NUM_XCD, gpu.compute_clock_ghz,
                 static_cast<double>(gpu.lds_capacity) / kib, to_mib(gpu.L2_capacity * gpu.NUM_XCD),
                 to_mib(gpu.llc_capacity), gpu.dram_gb_per_s, gpu.peak_tflops(data_type_t::Half));
  }
}

void print_gpus(const gpus_arguments_t& arguments) {
  if (!arguments.is_json) {
    print_gpu_table(arguments.gpu != nullptr ? std::vector{*arguments.gpu}
                                             : std::vector<hardware_t>(gpus::all.begin(), gpus::all.end()));
  } else if (arguments.gpu != nullptr) {
    print_json(gpu_to_json(*arguments.gpu));
  } else {
    json_t list;
    for (const hardware_t& gpu : gpus::all) list.push_back(gpu_to_json(gpu));
    print_json(list);
  }
}

}  // namespace

void configure_gpus(CLI::App& command) {
  const auto arguments = std::make_shared<gpus_arguments_t>();
  add_parsed_option(command, "--gpu,gpu", "NAME", "Show only this product, target or JSON file",
                    [&gpu = arguments->gpu](const std::string& name) { gpu = &get_gpu(name); });
  command.add_flag("--json", arguments->is_json, "Print JSON, in the form that --gpu FILE.json reads");
  command.callback([arguments] { print_gpus(*arguments); });
}

}  // namespace origami::cli
