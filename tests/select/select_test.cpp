// Every fast path gives the bits of the plain evaluation: each config evaluated alone, and the list sorted.
#include "origami/select.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <list>
#include <new>
#include <random>
#include <ranges>
#include <vector>

#include "embedding/sample.hpp"
#include "fixtures.hpp"

namespace {
namespace select_test {

using namespace origami;
using doctest::Contains;
using fixtures::make_gemm;

thread_local std::size_t allocation_count = 0;

template <class Call>
std::size_t count_allocations(Call call) {
  const std::size_t before = allocation_count;
  call();
  return allocation_count - before;
}

// What a constant expression computes in, unless the compiler would fuse its products and sums at run time.
#ifdef __FMA__
using plain_t = detail::lanes_t<4>;
#else
using plain_t = std::conditional_t<ORIGAMI_X86, float, detail::lanes_t<4>>;
#endif

struct entry_t {
  std::size_t index;
  double latency;

  constexpr bool operator==(const entry_t&) const = default;
};

using entries_t = std::vector<entry_t>;

constexpr entry_t to_entry(const prediction_result_t& result) { return {result.config.index, result.latency}; }

entries_t to_entries(const std::vector<prediction_result_t>& results) {
  entries_t entries;
  for (const prediction_result_t& result : results) entries.push_back(to_entry(result));
  return entries;
}

entries_t to_entries(std::span<const selection_t> selections) {
  entries_t entries;
  for (const selection_t& selection : selections) entries.push_back({selection.index, selection.latency});
  return entries;
}

struct inputs_t {
  problem_t problem;
  hardware_t gpu;
  std::vector<config_t> configs;  ///< Each is tagged with its index, and one can run.
  std::vector<profile_entry_t> profile;

  /// Calls `function(evaluator, kernel, shape)` on the scalar model, as a constant expression does.
  template <class Function>
  [[nodiscard]] auto evaluate(const config_t& config, Function function) const {
    const auto model =
        detail::make_evaluator<gemm_operation_t, plain_t>(problem, gpu, gemm_operation_t::classify(config), profile);
    const auto shape = model.make_shape(problem);
    auto parameters = detail::broadcast_parameters<gemm_operation_t, plain_t>(config);
    return detail::get_first_lane(function(model, model.prepare(parameters, shape.variant), shape));
  }

  [[nodiscard]] float predict_ns(const config_t& config) const {
    return evaluate(config, [](const auto& model, const auto& kernel, const auto& shape) {
      return detail::select_if(kernel.cost.resources.rejection, plain_t(detail::rejected_ns),
                               detail::compute_total_ns(model, kernel, shape));
    });
  }

  [[nodiscard]] entries_t compute_plain_ranking() const {
    entries_t entries;
    for (const config_t& config : configs) {
      const float time_ns = predict_ns(config);
      if (time_ns != detail::rejected_ns) entries.push_back({config.index, detail::to_cycles(gpu, time_ns)});
    }
    std::ranges::sort(entries, [&](const entry_t& lhs, const entry_t& rhs) {
      if (lhs.latency != rhs.latency) return lhs.latency < rhs.latency;
      return detail::precedes_in_tie<gemm_operation_t>(configs[lhs.index], configs[rhs.index]);
    });
    return entries;
  }
};

/// A third of the constants lie on a bound.
constants_t make_random_constants(random_t& random) {
  constants_t constants;
  for (const constant_spec_t& spec : constant_specs) {
    const float share = std::clamp(static_cast<float>(random.draw_below(1500)) / 1000 - 0.25F, 0.F, 1.F);
    constants.*spec.member = std::lerp(spec.lowest, spec.highest, share);
  }
  return constants;
}

config_t make_varied_config(random_t& random) {
  config_t config = make_random_config(random);
  config.mi = random.draw_from(dim3_t{}, dim3_t{16, 16, 16}, dim3_t{32, 32, 0}, dim3_t{16, 16, 32}, dim3_t{1, 1, 64});
  config.occupancy = random.draw_from(-1, 1, 2, 4);
  config.cache_hints_a = random.draw_from(0, 0, 0, 7);
  config.waves = random.draw_from(0, 0, 1, 4, 8, 64);
  config.registers = random.draw_from(0, 0, 0, 128);
  config.lds_bytes = random.draw_from(0, 0, 0, 40000);
  if (random.draw_below(4) == 0) config.family = static_cast<family_t>(random.draw_below(family_count));
  if (random.draw_below(4) == 0) {
    config.backend = tensile_params_t{.global_split_u = random.draw_from<std::int16_t>(1, 1, 4),
                                      .direct_to_vgpr_a = random.draw_below(2) == 0,
                                      .direct_to_vgpr_b = random.draw_below(4) == 0,
                                      .wave_num = random.draw_from(4U, 4, 8),
                                      .wave_group_m = random.draw_from(0, 1, 2, 4)};
  }
  return config;
}

void vary_epilogue_and_layout(problem_t& problem, random_t& random) {
  problem.beta = random.draw_from(0., 0., 1.);
  problem.bias = random.draw_below(3) == 0;
  problem.cache = random.draw_from(cache_state_t::cold, cache_state_t::warm);
  dim3_t& size = problem.size;
  if (random.draw_below(2) == 0) size = {(size.m + 15) / 16 * 16, (size.n + 15) / 16 * 16, (size.k + 15) / 16 * 16};
  for (std::size_t* const stride : {&problem.lda, &problem.ldb, &problem.ldd}) {
    *stride = random.draw_below(4) == 0 ? max_problem_extent - random.draw_from(0U, 1, 16) : 0;
  }
}

inputs_t make_random_inputs(std::size_t seed, std::size_t count) {
  random_t random(seed);
  inputs_t inputs{make_random_problem(random), gpus::all[seed % gpus::all.size()], {{.mt = {32, 32, 32}}}, {}};
  inputs.problem.num_cus = random.draw_from(0U, 0, 0, 1, 37);
  inputs.problem.batch = random.draw_from(inputs.problem.batch, 1, 1, 0, 500);
  if (random.draw_below(8) == 0) inputs.problem.size.*random.draw_from(&dim3_t::m, &dim3_t::n, &dim3_t::k) <<= 22U;
  vary_epilogue_and_layout(inputs.problem, random);
  const bool has_one_class = random.draw_below(2) == 0;
  while (inputs.configs.size() < count) {
    const std::size_t index = inputs.configs.size();
    // A repeat ties with its original.
    config_t config = random.draw_below(8) == 0 ? inputs.configs[random.draw_below(index)] : make_varied_config(random);
    config.index = index;
    if (has_one_class) {
      config.target = target_t::tensilelite;
      config.family = family_t::none;
    }
    inputs.configs.push_back(config);
  }
  if (random.draw_below(2) == 0) {
    for (const family_t family : {family_t::generic, family_t::tensile}) {
      inputs.profile.push_back({inputs.gpu.isa.generation, family, make_random_constants(random)});
    }
  }
  return inputs;
}

void check_agreement(const inputs_t& inputs, std::size_t top_count) {
  const auto& [problem, gpu, configs, profile] = inputs;
  const entries_t expected = inputs.compute_plain_ranking();
  REQUIRE(!expected.empty());
  CHECK(to_entry(select_config(problem, gpu, configs, profile)) == expected[0]);
  const selector_t selector(problem, gpu, configs, profile);
  CHECK(to_entry(selector.select(problem.size, problem.batch)) == expected[0]);
  CHECK(to_entries(rank_configs(problem, gpu, configs, profile)) == expected);

  const entries_t expected_top(expected.begin(), expected.begin() + std::ssize(expected | std::views::take(top_count)));
  std::vector<selection_t> storage(top_count);
  CHECK(to_entries(select_topk_configs(problem, gpu, configs, top_count, profile)) == expected_top);
  CHECK(to_entries(selector.select_topk(problem.size, problem.batch, storage)) == expected_top);
}

TEST_CASE("every selection path agrees with the plain evaluation") {
  for (std::size_t seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    check_agreement(make_random_inputs(seed, 1 + seed % 151), seed % 13);
  }
}

TEST_CASE("all paths agree on lists that exceed the stack buffers") {
  for (std::size_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    check_agreement(make_random_inputs(seed, 2047 + seed * seed * seed * 20 + seed), 100);
  }
}

TEST_CASE("all paths agree on a list of ties") {
  inputs_t inputs{make_gemm({512, 512, 512}), gpus::mi300x, {}, {}};
  for (std::size_t index = 0; index < 300; ++index) {
    inputs.configs.push_back({.mt = {64, 64, 64}, .index = index, .grvw_a = index % 7});
  }
  check_agreement(inputs, 5);
}

TEST_CASE("the lower bounds never exceed the model, and are seldom far below it") {
  std::size_t runnable_count = 0;
  std::size_t tight_count = 0;
  std::size_t tight_tile_count = 0;
  for (std::size_t seed = 0; seed < 1500; ++seed) {
    const inputs_t inputs = make_random_inputs(seed, 20);
    for (const config_t& config : inputs.configs) {
      const float bound_ns =
          inputs.evaluate(config, [](const auto&... arguments) { return detail::compute_bound_ns(arguments...); });
      const float tile_bound_ns = inputs.evaluate(config, [&](const auto& model, const auto&, const auto& shape) {
        detail::row_reader_t<plain_t, config_t> reader{};
        std::ranges::fill(reader.rows, &config);
        return model.compute_tile_bound_ns(reader, shape) * detail::bound_rounding_margin;
      });
      const float time_ns = inputs.predict_ns(config);
      if (!(bound_ns <= time_ns && tile_bound_ns <= time_ns)) {
        FAIL("seed ", seed, ", config ", config.index, ": ", bound_ns, " or ", tile_bound_ns, " over ", time_ns);
      }
      if (time_ns == detail::rejected_ns) continue;
      ++runnable_count;
      if (bound_ns > 0.9F * time_ns) ++tight_count;
      if (tile_bound_ns > 0.5F * time_ns) ++tight_tile_count;
    }
  }
  CHECK(2 * tight_count > runnable_count);
  CHECK(3 * tight_tile_count > runnable_count);
}

TEST_CASE("a pool whose kernels differ only in mapping, cache hints and unread fields") {
  for (std::size_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    inputs_t inputs = make_random_inputs(seed, 30);
    random_t random(seed);
    for (std::size_t index = inputs.configs.size(); index < 300; ++index) {
      config_t config = inputs.configs[random.draw_below(30)];
      config.workgroup_mapping = random.draw_from(-4, 0, 1, 8);
      config.cache_hints_b = random.draw_from(0, 1, 4);
      config.grvw_a = random.draw_from(1U, 8);
      config.index = index;
      inputs.configs.push_back(config);
    }
    check_agreement(inputs, 8);
  }
}

TEST_CASE("an invalid tile is an error wherever it is in a long list") {
  auto [problem, gpu, configs, profile] = make_random_inputs(2, 100);
  for (const std::size_t index : {0U, 37U, 99U}) {
    for (const dim3_t tile : {dim3_t{0, 64, 64}, dim3_t{64, (1ULL << 32U) + 64, 64}, dim3_t{64, 64, 1ULL << 31U}}) {
      std::vector<config_t> invalid = configs;
      invalid[index].mt = tile;
      CHECK_THROWS_WITH_AS(select_config(problem, gpu, invalid), Contains("config.mt is"), error);
      CHECK_THROWS_WITH_AS(rank_configs(problem, gpu, invalid), Contains("config.mt is"), error);
      CHECK_THROWS_WITH_AS(selector_t(problem, gpu, invalid), Contains("config.mt is"), error);
    }
  }
}

TEST_CASE("the order of the list changes nothing") {
  std::mt19937 engine(1);  // NOLINT(cert-msc51-cpp,bugprone-random-generator-seed): the same cases on every run.
  for (std::size_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    auto [problem, gpu, configs, profile] = make_random_inputs(seed, 60);
    const entries_t expected = to_entries(rank_configs(problem, gpu, configs, profile));
    std::shuffle(configs.begin(), configs.end(), engine);
    CHECK(to_entries(rank_configs(problem, gpu, configs, profile)) == expected);
    CHECK(to_entry(select_config(problem, gpu, configs, profile)) == expected[0]);
    CHECK(to_entry(selector_t(problem, gpu, configs, profile).select(problem.size, problem.batch)) == expected[0]);
  }
}

TEST_CASE("a tie goes to the larger tile, then to the smaller config_t::index") {
  const std::array<config_t, 5> in_order{{{.mt = {64, 32, 32}, .index = 9},
                                          {.mt = {32, 64, 32}, .index = 9},
                                          {.mt = {32, 32, 64}, .index = 9},
                                          {.mt = {32, 32, 32}, .index = 1},
                                          {.mt = {32, 32, 32}, .index = 2}}};
  for (std::size_t index = 1; index < in_order.size(); ++index) {
    CHECK(detail::precedes_in_tie<gemm_operation_t>(in_order[index - 1], in_order[index]));
    CHECK(!detail::precedes_in_tie<gemm_operation_t>(in_order[index], in_order[index - 1]));
  }
}

TEST_CASE("one selector serves any size, and so do its copies") {
  auto [problem, gpu, configs, profile] = make_random_inputs(1, 200);
  selector_t original(problem, gpu, configs, profile);
  const selector_t copy = original;
  const selector_t moved = std::move(original);
  random_t random(2);
  for (int iteration = 0; iteration < 200; ++iteration) {
    problem.size = make_random_problem(random).size;
    problem.batch = random.draw_below(4);
    const entry_t expected = to_entry(select_config(problem, gpu, configs, profile));
    CHECK(to_entry(copy.select(problem.size, problem.batch)) == expected);
    CHECK(to_entry(moved.select(problem.size, problem.batch)) == expected);
  }
}

TEST_CASE("any range serves as the list") {
  const auto [problem, gpu, configs, profile] = make_random_inputs(3, 30);
  const std::list<config_t> linked(configs.begin(), configs.end());
  CHECK(to_entries(rank_configs(problem, gpu, linked)) == to_entries(rank_configs(problem, gpu, configs)));
}

TEST_CASE("selecting allocates nothing, and ranking only its result") {
  for (const std::size_t count : {1U, 100U, 2048U}) {
    const inputs_t inputs = make_random_inputs(count, count);
    const selector_t selector(inputs.problem, inputs.gpu, inputs.configs);
    prediction_result_t best{};
    std::vector<prediction_result_t> ranked;
    CHECK(count_allocations([&] { best = select_config(inputs.problem, inputs.gpu, inputs.configs); }) == 0);
    CHECK(count_allocations([&] { best = selector.select(inputs.problem.size, inputs.problem.batch); }) == 0);
    std::array<selection_t, 8> top{};
    CHECK(count_allocations([&] { (void)selector.select_topk(inputs.problem, top); }) == 0);
    CHECK(count_allocations([&] { ranked = rank_configs(inputs.problem, inputs.gpu, inputs.configs); }) == 1);
    CHECK(count_allocations([&] { ranked = select_topk_configs(inputs.problem, inputs.gpu, inputs.configs, 5); }) == 1);
    CHECK(to_entry(best) == to_entry(ranked[0]));
  }
}

TEST_CASE("an empty list is an error") {
  const problem_t problem = make_gemm({64, 64, 64});
  const std::vector<config_t> empty;
  CHECK_THROWS_WITH_AS(select_config(problem, gpus::mi300x, empty), Contains("is empty"), error);
  CHECK_THROWS_WITH_AS(rank_configs(problem, gpus::mi300x, empty), Contains("is empty"), error);
  CHECK_THROWS_WITH_AS(select_topk_configs(problem, gpus::mi300x, empty, 0), Contains("is empty"), error);
  CHECK_THROWS_WITH_AS(selector_t(problem, gpus::mi300x, empty), Contains("is empty"), error);
}

TEST_CASE("a list of which none can run is ranked, but yields no winner") {
  const problem_t problem = make_gemm({1024, 1024, 1024});
  std::vector<config_t> over_lds{
      {.mt = {64, 64, 512}, .index = 0}, {.mt = {256, 256, 128}, .index = 1}, {.mt = {128, 128, 256}, .index = 2}};
  CHECK(to_entries(rank_configs(problem, gpus::mi300x, over_lds)) ==
        entries_t{{1, DBL_MAX}, {2, DBL_MAX}, {0, DBL_MAX}});
  CHECK(to_entries(select_topk_configs(problem, gpus::mi300x, over_lds, 1)) == entries_t{{1, DBL_MAX}});
  std::array<selection_t, 2> top{};
  CHECK(selector_t(problem, gpus::mi300x, over_lds).select_topk(problem.size, top).empty());
  for (const std::size_t count : {3U, 100U}) {
    over_lds.resize(count, over_lds[0]);
    CHECK_THROWS_WITH_AS(select_config(problem, gpus::mi300x, over_lds), Contains("over LDS"), error);
    CHECK_THROWS_WITH_AS((void)selector_t(problem, gpus::mi300x, over_lds).select(problem.size), Contains("over LDS"),
                         error);
  }
}

/// The winner by select_topk, select_config, select, select_topk_configs and rank_configs.
constexpr std::array<entry_t, 5> select_winners(std::size_t seed) {
  const auto [problem, gpu, configs] = make_sample(seed);
  std::array<selection_t, 3> storage{};
  const selection_t first = selector_t(problem, gpu, configs).select_topk(problem, storage).front();
  return {entry_t{first.index, first.latency}, to_entry(select_config(problem, gpu, configs)),
          to_entry(selector_t(problem, gpu, configs).select(problem.size, problem.batch)),
          to_entry(select_topk_configs(problem, gpu, configs, 2).front()),
          to_entry(rank_configs(problem, gpu, configs).front())};
}

TEST_CASE("a constant expression gives the same results") {
  constexpr std::array<entry_t, 5> compiled = select_winners(7);
  static_assert(std::ranges::count(compiled, compiled[0]) == std::ssize(compiled));
  const volatile std::size_t hidden_seed = 7;
  CHECK(select_winners(hidden_seed) == compiled);
}

}  // namespace select_test
}  // namespace

// These count for the whole program. They are out of line, or GCC would take free() for a mismatch.
// NOLINTBEGIN(*-no-malloc)
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++select_test::allocation_count;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* const memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
// NOLINTEND(*-no-malloc)
