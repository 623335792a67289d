// Runs a GEMM whose kernel was selected at compile time, and some whose kernel is selected at run time.
#include <cstdio>
#include <exception>

#include "buffers.hpp"

namespace gemm {

/// Each device pass selects for its own target, so the kernel's name must not hold the config.
struct known_shape_t {
  static constexpr origami::config_t config = select_known_shape_config(origami::compiled_gpu());
  static constexpr int threads = config.waves * platform_t::wave_size;
};

__global__ void __launch_bounds__(known_shape_t::threads) known_shape_kernel(arguments_t arguments) {
  run_tile<known_shape_t::config>(arguments);
}

void run_known_shape(const benchmark_buffers_t& buffers, const origami::hardware_t& gpu) {
  // The host repeats the selection of the pass that built this GPU's code, to size the launch.
  const origami::config_t config = select_known_shape_config(origami::target_gpu(gpu));
  buffers.check_product(known_size, [&](const arguments_t& arguments) {
    check_status(platform_t::launch(known_shape_kernel, config, gpu, arguments));
  });
  std::printf("%s: tile %s, selected at compile time, is correct\n", format_size(known_size).c_str(),
              format_size(config.mt).c_str());
}

constexpr auto kernel_set = select_kernel_set(reference_gpu);

void run_any_shape(const benchmark_buffers_t& buffers, const origami::hardware_t& gpu, const origami::dim3_t& size) {
  origami::dim3_t tile{};
  buffers.check_product(size, [&](const arguments_t& arguments) {
    const auto launch = [&](auto chosen) {
      tile = chosen.value.mt;
      check_status(platform_t::launch(kernel<chosen.value>, chosen.value, gpu, arguments));
    };
    origami::dispatch<kernel_set>(make_problem(size), gpu, launch, profile);
  });
  std::printf("%s: tile %s, selected at run time, is correct\n", format_size(size).c_str(), format_size(tile).c_str());
}

}  // namespace gemm

int main() try {
  const origami::hardware_t gpu = gemm::platform_t::query_gpu();
  const gemm::benchmark_buffers_t buffers(4096 * 4096);
  gemm::run_known_shape(buffers, gpu);
  for (const origami::dim3_t size :
       {origami::dim3_t{4096, 4096, 4096}, {4096, 7, 4096}, {1000, 999, 1000}, {1, 1, 8}}) {
    gemm::run_any_shape(buffers, gpu, size);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "gemm: %s\n", error.what());
  return 1;
}
