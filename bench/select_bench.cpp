// The cost of selection, with a new shape on every call. A case is named call/gpu/type/list/shapes/length.
#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "origami/candidates.hpp"
#include "origami/dispatch.hpp"

namespace {
namespace select_bench {

using namespace origami;

struct scenario_t {
  std::string gpu = "mi300x";
  std::string type = "bf16";
  std::string list = "tiles";
  std::string shapes = "mixed";
  std::size_t length = 100;

  [[nodiscard]] std::string format_name() const {
    return std::format("{}/{}/{}/{}/{}", gpu, type, list, shapes, length);
  }
};

std::vector<scenario_t> list_scenarios() {
  std::vector<scenario_t> all;
  for (const std::size_t length : {1U, 8U, 100U, 1000U, 10000U}) all.push_back({.length = length});
  for (const char* list : {"stream-k", "generated"}) {
    for (const std::size_t length : {100U, 1000U}) all.push_back({.list = list, .length = length});
  }
  for (const char* shapes : {"skinny", "huge", "batched"}) all.push_back({.shapes = shapes});
  all.push_back({.gpu = "mi355x", .type = "f8"});
  all.push_back({.gpu = "mi210", .type = "f16"});
  all.push_back({.gpu = "rx7900xtx", .type = "f16"});
  all.push_back({.gpu = "h200", .type = "f32"});
  return all;
}

class random_t {
 public:
  std::size_t draw_below(std::size_t limit) { return engine_() % limit; }
  int draw_from(std::initializer_list<int> choices) { return choices.begin()[draw_below(choices.size())]; }

  /// A multiple of `unit`, log-uniformly distributed.
  std::size_t draw_log_uniform(double minimum, double maximum, std::size_t unit) {
    const double value = minimum * std::pow(maximum / minimum, static_cast<double>(engine_()) / 0x1p32);
    return static_cast<std::size_t>(value) / unit * unit;
  }

 private:
  std::mt19937 engine_;  // NOLINT(*-random-generator-seed): every run uses the same inputs.
};

constexpr std::size_t problem_count = 4096;  // More than a branch predictor can memorize.

std::vector<problem_t> make_problems(const scenario_t& scenario) {
  constexpr std::array<std::string_view, 4> kinds{"skinny", "huge", "batched", "medium"};
  const data_type_t type = string_to_datatype(scenario.type);
  const data_type_t output = datatype_to_bits(type) < 16 ? data_type_t::BFloat16 : type;
  std::vector<problem_t> problems(problem_count,
                                  {.a_transpose = transpose_t::T, .a_dtype = type, .b_dtype = type, .d_dtype = output});
  random_t random;
  const auto draw_size = [&](double minimum, double maximum) {
    return dim3_t{random.draw_log_uniform(minimum, maximum, 8), random.draw_log_uniform(minimum, maximum, 8),
                  random.draw_log_uniform(minimum, maximum, 8)};
  };
  for (std::size_t index = 0; index < problems.size(); ++index) {
    const std::string_view kind = scenario.shapes == "mixed" ? kinds[index % kinds.size()] : scenario.shapes;
    problem_t& problem = problems[index];
    problem.size = kind == "huge"      ? draw_size(8192, 1 << 20)
                   : kind == "batched" ? draw_size(64, 2048)
                                       : draw_size(512, 16384);
    if (kind == "skinny") problem.size.n = random.draw_log_uniform(1, 128, 1);
    if (kind == "batched") problem.batch = random.draw_log_uniform(2, 256, 1);
  }
  return problems;
}

/// Random tiles that fit LDS, so that neither library can reject one early. As "stream-k" they are what hipBLASLt
/// passes: Tensile's settings and an unlimited workspace.
std::vector<config_t> make_tile_list(const scenario_t& scenario, const problem_t& problem, const hardware_t& gpu) {
  random_t random;
  std::vector<config_t> configs;
  while (configs.size() < scenario.length) {
    config_t config{.mt = {16 * (1 + random.draw_below(16)), 16 * (1 + random.draw_below(16)),
                           std::size_t{32} << random.draw_below(4)},
                    .mi = gpu.get_recommended_matrix_instruction(problem.a_dtype),
                    .occupancy = random.draw_from({1, 2}),
                    .index = configs.size()};
    // AMD's heuristics rule out most tiles for some shape, and it throws if none is left.
    if (configs.empty()) config.mt = {256, 256, 32};
    if (scenario.list == "stream-k") {
      config.workspace_size = config.workspace_size_per_elem_c = SIZE_MAX;
      config.workgroup_mapping = random.draw_from({0, 4, 8});
      config.cache_hints_b = random.draw_from({0, 0, 0, 4});
      config.tensile().prefetch_global_read = random.draw_from({1, 2});
    }
    if (check_lds_capacity(gpu, config.mt, problem.a_dtype, problem.b_dtype)) configs.push_back(config);
  }
  return configs;
}

/// A uniform sample of a Triton search space, in the generator's order.
std::vector<config_t> make_generated_list(const scenario_t& scenario, const problem_t& problem, const hardware_t& gpu) {
  const kernel_space_t space{
      .waves = {4, 8}, .stages = {1, 2, 3}, .split_k = {1, 4}, .base = {.target = target_t::triton}};
  std::vector<config_t> all;
  for_each_candidate(problem, gpu, space, [&](const config_t& config) { all.push_back(config); });
  std::vector<config_t> configs;
  configs.reserve(scenario.length);
  for (std::size_t index = 0; index < scenario.length; ++index)
    configs.push_back(all[index * all.size() / scenario.length]);
  return configs;
}

struct inputs_t {
  hardware_t gpu;
  std::vector<problem_t> problems;
  std::vector<config_t> configs;

  explicit inputs_t(const scenario_t& scenario)
      : gpu(find_gpu(scenario.gpu).value()),
        problems(make_problems(scenario)),
        configs((scenario.list == "generated" ? make_generated_list : make_tile_list)(scenario, problems[0], gpu)) {}
};

/// Registers a case. `prepare(inputs)` is not timed, and returns the timed function of a problem.
template <class Prepare>
void register_case(const std::string& call, const scenario_t& scenario, Prepare prepare) {
  const std::string name = call + '/' + scenario.format_name();
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    const inputs_t inputs(scenario);
    const auto timed_call = prepare(inputs);
    const auto run_call = [&](const problem_t& problem) {
      auto result = timed_call(problem);
      benchmark::DoNotOptimize(result);
    };
    run_call(inputs.problems.back());
    std::size_t call_count = 0;
    const auto run_next = [&] { run_call(inputs.problems[call_count++ % problem_count]); };
    for ([[maybe_unused]] auto iteration : state) run_next();
  });
}

constexpr std::size_t top_count = 6;  // The default of PyTorch's Inductor.

void register_selections(const scenario_t& scenario) {
  register_case("select", scenario, [](const inputs_t& inputs) {
    return [&](const problem_t& problem) { return select_config(problem, inputs.gpu, inputs.configs); };
  });
  register_case("top", scenario, [](const inputs_t& inputs) {
    return
        [&](const problem_t& problem) { return select_topk_configs(problem, inputs.gpu, inputs.configs, top_count); };
  });
  register_case("rank", scenario, [](const inputs_t& inputs) {
    return [&](const problem_t& problem) { return rank_configs(problem, inputs.gpu, inputs.configs); };
  });
  register_case("selector", scenario, [](const inputs_t& inputs) {
    return [selector = selector_t(inputs.problems[0], inputs.gpu, inputs.configs)](const problem_t& problem) {
      return selector.select(problem.size, problem.batch);
    };
  });
}

constexpr auto dispatch_kernels = [] {
  std::array<config_t, 16> kernels;
  for (std::size_t index = 0; index < kernels.size(); ++index)
    kernels[index].mt = {32U << index / 4, 32U << index % 4, 64};
  return kernels;
}();

void register_dispatch_and_generator() {
  const scenario_t scenario{.length = dispatch_kernels.size()};
  constexpr auto launch = [](auto chosen) { return chosen.value.mt.mn(); };
  register_case("dispatch", scenario, [=](const inputs_t& inputs) {
    return
        [&inputs, launch](const problem_t& problem) { return dispatch<dispatch_kernels>(problem, inputs.gpu, launch); };
  });
  register_case("dispatcher", scenario, [=](const inputs_t& inputs) {
    return [=, dispatcher = dispatcher_t<dispatch_kernels>(inputs.problems[0], inputs.gpu)](const problem_t& problem) {
      return dispatcher(problem.size, problem.batch, launch);
    };
  });
  register_case("generator", scenario, [](const inputs_t& inputs) {
    return [&](const problem_t& problem) { return candidates(problem, inputs.gpu); };
  });
}

[[maybe_unused]] const bool are_registered = [] {
  for (const scenario_t& scenario : list_scenarios()) register_selections(scenario);
  register_dispatch_and_generator();
  return true;
}();

}  // namespace select_bench
}  // namespace
