// Checks that selection gives the same bits at compile time and at run time. Then prints the results for many more
// problems, which must be identical in every build.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include "origami/select.hpp"
#include "sample.hpp"

namespace {

constexpr std::size_t compile_time_seed_count = 12;

struct result_t {
  std::size_t index = 0;
  double latency = 0;
};

/// Of select_config, of selector_t, and of rank_configs.
using results_t = std::array<result_t, 2 + std::tuple_size_v<decltype(sample_t::configs)>>;

constexpr results_t compute_results(std::size_t seed) {
  const sample_t sample = make_sample(seed);
  results_t results{};
  std::size_t count = 0;
  const auto append_result = [&](const origami::prediction_result_t& actual) {
    results[count++] = {actual.config.index, actual.latency};
  };
  append_result(origami::select_config(sample.problem, sample.gpu, sample.configs));
  append_result(origami::selector_t(sample.problem, sample.gpu, sample.configs)
                    .select(sample.problem.size, sample.problem.batch));
  for (const auto& actual : origami::rank_configs(sample.problem, sample.gpu, sample.configs)) append_result(actual);
  return results;
}

/// One constant for each seed, so that each stays within the compiler's limit on steps.
template <std::size_t Seed>
constexpr results_t compile_time_results = compute_results(Seed);

bool is_same(const result_t& lhs, const result_t& rhs) {
#ifdef __FAST_MATH__
  // The compiler may reorder sums, so the order of near ties can change.
  return std::abs(lhs.latency - rhs.latency) <= 1e-5 * lhs.latency;
#else
  return lhs.index == rhs.index && lhs.latency == rhs.latency;
#endif
}

bool check_agreement(std::size_t seed, const results_t& compile_time) {
  const volatile std::size_t opaque_seed = seed;
  const results_t run_time = compute_results(opaque_seed);
  bool is_equal = is_same(run_time[0], run_time[1]) && is_same(run_time[0], run_time[2]);
  for (std::size_t index = 0; index < run_time.size(); ++index)
    is_equal = is_equal && is_same(compile_time[index], run_time[index]);
  if (is_equal) return true;
  for (std::size_t index = 0; index < run_time.size(); ++index) {
    std::fprintf(stderr, "seed %zu: config %zu at %a when compiled, config %zu at %a when run\n", seed,
                 compile_time[index].index, compile_time[index].latency, run_time[index].index,
                 run_time[index].latency);
  }
  return false;
}

template <std::size_t... Seed>
bool check_all_seeds(std::index_sequence<Seed...> /*seeds*/) {
  return (check_agreement(Seed, compile_time_results<Seed>) && ...);
}

/// A list that is long enough for the bounds, and for lanes in a constant expression.
constexpr std::vector<origami::config_t> make_long_list(std::size_t seed) {
  random_t random(seed);
  std::vector<origami::config_t> configs(100 + seed);
  for (origami::config_t& config : configs) {
    config = make_random_config(random);
    config.target = origami::target_t::tensilelite;
    if (random.draw_below(4) == 0) config.backend = origami::tensile_params_t{.direct_to_vgpr_a = true};
  }
  return configs;
}

/// The first entries of its ranking; the others count only in the sum of the latencies, which is the last result.
constexpr results_t rank_long_list(std::size_t seed) {
  const sample_t sample = make_sample(seed);
  results_t results{};
  std::size_t count = 0;
  for (const auto& [latency, config] : origami::rank_configs(sample.problem, sample.gpu, make_long_list(seed))) {
    if (count + 1 < results.size()) results[count++] = {config.mt.mnk(), latency};
    results.back().latency += latency;
  }
  return results;
}

template <std::size_t Seed>
bool check_long_list() {
  constexpr results_t compile_time = rank_long_list(Seed);
  const volatile std::size_t opaque_seed = Seed;
  if (std::ranges::equal(compile_time, rank_long_list(opaque_seed), is_same)) return true;
  std::fprintf(stderr, "seed %zu: a long list is ranked differently when compiled and when run\n", Seed);
  return false;
}

/// Prints the results for a long list, in the lanes of `Lanes`.
template <class Lanes>
void print_long_list(std::size_t seed) {
  using Operation = origami::gemm_operation_t;
  const sample_t sample = make_sample(seed);
  const std::vector<origami::config_t> configs = make_long_list(seed);
  std::array<origami::selection_t, 4> storage{};
  const auto print_top = [&](auto search) {
    origami::detail::top_scores_t<Operation> scores(configs.data(), storage);
    search(scores);
    for (const auto& [index, latency] : scores.finish(sample.gpu)) std::printf("%zu %a ", index, latency);
  };
  print_top([&](auto& scores) {
    origami::detail::search_configs<Operation, Lanes>(sample.problem, sample.gpu, configs, {}, scores);
  });
  print_top([&](auto& scores) {
    origami::detail::prepared_lanes_t<Operation, Lanes>(sample.problem, sample.gpu, configs, {})
        .search(sample.problem, scores);
  });
  const auto ranking = origami::detail::compute_ranking<Operation, Lanes>(
      sample.problem, sample.gpu, configs, SIZE_MAX, {},
      origami::detail::result_maker_t<origami::config_t>{configs.data()});
  for (const auto& [latency, config] : ranking) std::printf("%zu %a ", config.mt.mnk(), latency);
  std::puts("");
}

/// A build that dispatches takes turns with the widths that the processor has.
void print_long_list(std::size_t seed) {
#if ORIGAMI_CPU_DISPATCH
  if (seed % 3 == 1 && __builtin_cpu_supports("avx2")) return print_long_list<origami::detail::lanes_t<8>>(seed);
  if (seed % 3 == 2 && __builtin_cpu_supports("avx512f")) return print_long_list<origami::detail::lanes_t<16>>(seed);
#endif
  print_long_list<origami::detail::native_lanes_t>(seed);
}

}  // namespace

int main() {
  if (!check_all_seeds(std::make_index_sequence<compile_time_seed_count>())) return 1;
  if (!check_long_list<1>() || !check_long_list<2>()) return 1;
  for (std::size_t seed = 0; seed < 3000; ++seed) {
    for (const result_t& result : compute_results(seed)) std::printf("%zu %a ", result.index, result.latency);
    std::puts("");
  }
  for (std::size_t seed = 0; seed < 150; ++seed) print_long_list(seed);
}
