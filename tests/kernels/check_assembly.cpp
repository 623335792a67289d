// Compares the example's assembly for one AMD target with the kernels that the host and the model expect.
// usage: check_assembly TARGET FILE.s
#include <algorithm>
#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "selection.hpp"

namespace {

struct kernel_t {
  std::string name;  ///< Mangled. Of an expected kernel, only a part.
  std::size_t threads = 0;
  std::size_t lds_bytes = 0;
};

/// A kernel that cannot run on the target is built empty.
kernel_t make_expected_kernel(std::string name, const origami::hardware_t& gpu, const origami::config_t& config) {
  const origami::estimate_t estimate = origami::explain(gemm::make_problem({}), gpu, config);
  return {std::move(name), estimate.waves * static_cast<std::size_t>(gpu.isa.wave_size),
          estimate.rejection == origami::rejection_t::none ? estimate.lds_bytes : 0};
}

std::vector<kernel_t> list_expected_kernels(const origami::hardware_t& gpu) {
  std::vector<kernel_t> kernels{make_expected_kernel("known_shape", gpu, gemm::select_known_shape_config(gpu))};
  for (const origami::config_t& config : gemm::select_kernel_set(origami::gpus::mi300x)) {
    std::string name = "dim3_tE";
    for (const std::size_t dimension : {config.mt.m, config.mt.n, config.mt.k})
      name += "Lm" + std::to_string(dimension) + "E";
    kernels.push_back(make_expected_kernel(name, gpu, config));
  }
  return kernels;
}

struct assembly_t {
  std::vector<kernel_t> kernels;
  bool uses_matrix_cores = false;
};

/// The keys of a kernel's metadata are in alphabetical order.
assembly_t read_assembly(const char* path) {
  assembly_t assembly;
  std::ifstream file(path);
  kernel_t kernel;
  for (std::string word; file >> word;) {
    if (word.starts_with("v_mfma") || word.starts_with("v_wmma")) assembly.uses_matrix_cores = true;
    if (word == ".group_segment_fixed_size:") file >> kernel.lds_bytes;
    if (word == ".max_flat_workgroup_size:") file >> kernel.threads;
    if (word == ".symbol:" && file >> kernel.name) assembly.kernels.push_back(kernel);
  }
  return assembly;
}

}  // namespace

int main(int argument_count, char** arguments) try {
  if (argument_count != 3) throw std::runtime_error("usage: check_assembly TARGET FILE.s");
  assembly_t assembly = read_assembly(arguments[2]);
  if (!assembly.uses_matrix_cores) throw std::runtime_error("the file has no matrix instruction");
  int runnable_count = 0;
  for (const kernel_t& expected : list_expected_kernels(origami::target_gpu(arguments[1]))) {
    std::cout << expected.name << ": " << expected.threads << " threads, " << expected.lds_bytes << " bytes of LDS\n";
    const auto match = std::ranges::find_if(assembly.kernels, [&](const kernel_t& built) {
      return built.name.find(expected.name) != std::string::npos && built.threads == expected.threads &&
             built.lds_bytes == expected.lds_bytes;
    });
    if (match == assembly.kernels.end()) throw std::runtime_error("the compiler built no such kernel");
    assembly.kernels.erase(match);
    runnable_count += expected.lds_bytes > 0 ? 1 : 0;
  }
  if (!assembly.kernels.empty()) throw std::runtime_error("the host does not expect " + assembly.kernels[0].name);
  if (runnable_count < 2) throw std::runtime_error("no kernel of the set can run on this target");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
