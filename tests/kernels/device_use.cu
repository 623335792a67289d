// The library inside a kernel. The build checks the constant expressions; a GPU, if there is one, checks the rest.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#include <cstdio>

#include "origami/origami.hpp"

using namespace origami;

constexpr problem_t make_problem(origami::dim3_t size) { return {.size = size, .a_dtype = data_type_t::Half}; }
/// Enough for the search to use its bounds.
constexpr config_t tiles[] = {{.mt = {16, 16, 128}},
                              {.mt = {32, 64, 64}, .workspace_size = 1 << 27},
                              {.mt = {64, 64, 64}},
                              {.mt = {128, 128, 64}, .workspace_size = 1 << 27},
                              {.mt = {256, 128, 32}}};

struct result_t {
  double latency;
  std::size_t checksum;
};

constexpr result_t select_for_index(unsigned index, const hardware_t& gpu) {
  const problem_t problem = make_problem({1 + 61 * index, 4096 - 29 * index, 64 + 37 * (index % 50)});
  return dispatch<tiles>(problem, gpu, [&](auto chosen) {
    constexpr config_t config = chosen.value;
    return result_t{explain(problem, gpu, config).latency, config.mt.m};
  });
}

/// Every second index plans a launch instead.
constexpr result_t compute_result(unsigned index, const hardware_t& gpu) {
  if (index % 2 == 0) return select_for_index(index, gpu);
  const launch_plan_t plan = plan_launch(make_problem({1 + 61 * index, 1024, 8192}), gpu,
                                         config_t{.mt = {64, 64, 64}, .workspace_size = 1 << 27});
  return {plan.latency, plan.grid + plan.stagger.staggerU + static_cast<std::size_t>(plan.mapping.wgm)};
}

__global__ void select_on_device(hardware_t gpu, result_t* results) {
  constexpr problem_t problem = make_problem({4096, 4096, 4096});
  constexpr auto runnable = candidates<4>(problem, compiled_gpu(), {.m = {16, 128}, .n = {16, 128}, .k = {32}});
  constexpr config_t best = select_config(problem, compiled_gpu(), runnable).config;
  static_assert(best.mt.mn() > runnable[0].mt.mn());
  constexpr weighted_problem_t workload[] = {{problem}};
  static_assert(choose_kernels<1>(workload, compiled_gpu(), runnable)[0] == best);
  static_assert(plan_launch(problem, compiled_gpu(), best).grid == problem.size.mn() / best.mt.mn());
  static_assert(select_for_index(0, compiled_gpu()).latency > 0);

  results[threadIdx.x] = compute_result(threadIdx.x, gpu);
}

int main() {
  constexpr unsigned count = 128;
  constexpr int skipped = 77;
  result_t* results = nullptr;
  if (GPU(Malloc)(&results, count * sizeof(result_t)) != GPU(Success)) return skipped;
  select_on_device<<<1, count>>>(gpus::mi300x, results);
  result_t device_results[count]{};
  const auto status = GPU(Memcpy)(device_results, results, sizeof(device_results), GPU(MemcpyDeviceToHost));
  unsigned match_count = 0;
  for (unsigned index = 0; index < count; ++index) {
    const result_t expected = compute_result(index, gpus::mi300x);
    match_count +=
        device_results[index].latency == expected.latency && device_results[index].checksum == expected.checksum;
  }
  std::printf("%u of %u results agree with the host's (%s)\n", match_count, count, GPU(GetErrorString)(status));
  return match_count == count ? 0 : 1;
}
