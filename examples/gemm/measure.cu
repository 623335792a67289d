// Checks every build of the kernel, times it on random shapes, and prints a CSV for `origami calibrate`.
// The last line, on standard error, compares the model's selections with the fastest.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <random>
#include <string_view>
#include <vector>

#include "buffers.hpp"

namespace gemm {

constexpr auto all_kernels = make_candidates(reference_gpu);
constexpr std::size_t max_matrix_elements = std::size_t{1} << 26U;

void launch(std::size_t index, const origami::hardware_t& gpu, const arguments_t& arguments) {
  origami::dispatch_index<all_kernels>(index, [&](auto chosen) {
    check_status(platform_t::launch(kernel<chosen.value>, chosen.value, gpu, arguments));
  });
}

/// Dimensions are log-uniform. Half of the shapes are multiples of 128, as in neural networks; the rest are unaligned.
origami::dim3_t draw_size(std::mt19937& random) {
  const bool is_aligned = random() % 2 == 0;
  const auto draw_dimension = [&](double minimum, std::size_t multiple) {
    const double fraction = static_cast<double>(random()) / std::mt19937::max();
    const auto length = static_cast<std::size_t>(minimum * std::pow(16384 / minimum, fraction));
    const std::size_t step = is_aligned && length > 128 ? 128 : multiple;
    return length / step * step;
  };
  while (true) {
    const origami::dim3_t size{draw_dimension(64, 8), draw_dimension(16, 1), draw_dimension(128, chunk_elements)};
    if (std::max({size.mn(), size.mk(), size.nk()}) <= max_matrix_elements && size.mnk() >> 37U == 0) return size;
  }
}

/// The median time of a launch that starts with cold caches.
class kernel_timer_t {
 public:
  explicit kernel_timer_t(const origami::hardware_t& gpu)
      : flush_bytes_(2 * std::max(gpu.L2_capacity * gpu.NUM_XCD, gpu.llc_capacity)),
        flush_(allocate<char>(flush_bytes_)) {}

  template <class Launch>
  double measure_microseconds(Launch launch) const {
    for (const run_t& run : runs_) {
      check_status(GPU(MemsetAsync)(flush_.get(), 0, flush_bytes_));
      check_status(GPU(EventRecord)(run.start.get()));
      launch();
      check_status(GPU(EventRecord)(run.stop.get()));
    }
    check_status(GPU(DeviceSynchronize)());
    std::vector<float> times_ms;
    for (const run_t& run : runs_) {
      check_status(GPU(EventElapsedTime)(&times_ms.emplace_back(), run.start.get(), run.stop.get()));
    }
    std::ranges::sort(times_ms);
    return 1000.0 * times_ms[times_ms.size() / 2];
  }

 private:
  using event_t = std::shared_ptr<std::remove_pointer_t<GPU(Event_t)>>;

  static event_t make_event() {
    GPU(Event_t) event{};
    check_status(GPU(EventCreate)(&event));
    return {event, GPU(EventDestroy)};
  }

  struct run_t {
    event_t start = make_event();
    event_t stop = make_event();
  };

  std::size_t flush_bytes_;
  std::shared_ptr<char> flush_;
  std::array<run_t, 7> runs_;
};

void print_row(const origami::hardware_t& gpu, const origami::dim3_t& size, const origami::config_t& config,
               double time_us) {
  std::printf(
      "%s,%zu,generic,example,%zu,%zu,%zu,1,T,N,f16,f16,f32,f16,0,%zu,%zu,%zu,%zu,%zu,%zu,%d,%d,1,%d,%zu,%.2f\n",
      gpu.name.characters, gpu.N_CU, size.m, size.n, size.k, config.mt.m, config.mt.n, config.mt.k, config.mi.m,
      config.mi.n, config.mi.k, config.waves, config.stages, config.workgroup_mapping,
      count_lds_chunks(config) * sizeof(chunk_t), time_us);
}

void measure(unsigned seed, int shapes) {
  const origami::hardware_t gpu = platform_t::query_gpu();
  const benchmark_buffers_t buffers(max_matrix_elements);
  const kernel_timer_t timer(gpu);
  std::vector<std::size_t> runnable;
  for (std::size_t index = 0; index < all_kernels.size(); ++index) {
    if (origami::explain(make_problem({}), gpu, all_kernels[index]).rejection != origami::rejection_t::none) continue;
    runnable.push_back(index);
    for (const origami::dim3_t size : {origami::dim3_t{301, 2500, 1160}, {17, 3, 24}}) {
      buffers.check_product(size, [&](const arguments_t& arguments) { launch(index, gpu, arguments); });
    }
  }

  std::puts(
      "arch,cus,family,pool,m,n,k,batch,trans_a,trans_b,a_type,b_type,d_type,mi_type,mx_block,"
      "mt_m,mt_n,mt_k,mi_m,mi_n,mi_k,waves,stages,split_k,wgm,lds_bytes,time_us");
  const origami::selector_t selector(make_problem({}), gpu, all_kernels, profile);
  std::mt19937 random(seed);
  double efficiency = 0;
  for (int shape = 0; shape < shapes; ++shape) {
    const origami::dim3_t size = draw_size(random);
    std::vector<double> times_us(all_kernels.size(), HUGE_VAL);
    for (const std::size_t index : runnable) {
      times_us[index] = timer.measure_microseconds([&] { launch(index, gpu, buffers.make_arguments(size)); });
      print_row(gpu, size, all_kernels[index], times_us[index]);
    }
    efficiency += std::ranges::min(times_us) / times_us[selector.select_index(size).index] / shapes;
  }
  std::fprintf(stderr,
               "%zu kernels are correct; on %d shapes the selected kernels reach %.3f of the fastest kernel's speed\n",
               runnable.size(), shapes, efficiency);
}

}  // namespace gemm

int main(int argument_count, char** arguments) try {
  const std::string_view shapes = argument_count == 2 ? arguments[1] : "";
  if (shapes != "training" && shapes != "new") {
    std::fputs("usage: gemm_measure training|new > FILE.csv\nThe two name different sets of 200 shapes.\n", stderr);
    return 2;
  }
  gemm::measure(shapes == "training" ? 1 : 2, 200);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gemm_measure: %s\n", error.what());
  return 1;
}
