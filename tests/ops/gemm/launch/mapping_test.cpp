// The order of tiles and of k steps, and the cache hints. simulation/ scores the mappings.
#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <vector>

#include "cases.hpp"

namespace {
namespace launch_mapping_test {

using namespace launch_cases;

TEST_CASE("the mapping is in the caller's convention") {
  const config_t tensile{.mt = {256, 64, 64}, .family = family_t::triton};
  const config_t triton{.mt = {64, 256, 64}, .target = target_t::triton};
  const int group_size = select_workgroup_mapping(make_problem({30000, 5000, 8192}), gpus::h200, tensile, 0).wgm;
  CHECK(group_size > 1);
  CHECK(select_workgroup_mapping(make_problem({5000, 30000, 8192}), gpus::h200, triton, 0).wgm == group_size);

  CHECK(select_workgroup_mapping(large_cube, mi300x, {.mt = tensile.mt, .workgroup_mapping = -4}, 0).wgm == -4);
  CHECK(select_workgroup_mapping(large_cube, mi300x, {.mt = triton.mt, .target = target_t::triton}, 304).wgmxcc == 8);
  CHECK(select_workgroup_mapping(large_cube, mi300x, triton, 7).wgmxcc == 1);
}

TEST_CASE("workgroups are staggered where rows along k conflict on memory channels") {
  const auto stagger = [](const problem_t& problem, int wgm = 6) {
    return select_staggerU(problem, mi300x, stream_k_config, 0, wgm);
  };
  const staggerU_t tall = stagger(make_problem({16384, 4096, 8192}));
  CHECK((tall.staggerU >= 2 && tall.staggerUMapping == 0 && tall.staggerUStrideShift == 1));
  CHECK(stagger(make_problem({4096, 16384, 8192})).staggerUMapping == 1);
  CHECK(stagger(make_problem({16384, 4096, 8192 + 64})) == staggerU_t{});
  CHECK(stagger(make_problem({16384, 4096, 512})) == staggerU_t{});
  CHECK(stagger(large_cube, 0) == staggerU_t{});
  check_stagger(stagger(large_cube, INT32_MIN), 128);
}

TEST_CASE("the stagger depends only on the fields that hipBLASLt passes") {
  const problem_t partial{.size = {16384, 4096, 8192}, .a_dtype = BFloat16, .b_dtype = BFloat16};
  const staggerU_t expected = select_staggerU(partial, mi300x, {.mt = stream_k_config.mt}, 0, 6);
  REQUIRE(expected.staggerU >= 2);
  for (const transpose_t a_transpose : {transpose_t::T, transpose_t::N}) {
    for (const transpose_t b_transpose : {transpose_t::T, transpose_t::N}) {
      problem_t problem = make_problem(partial.size);
      problem.a_transpose = a_transpose;
      problem.b_transpose = b_transpose;
      CHECK(select_staggerU(problem, mi300x, {.mt = stream_k_config.mt, .occupancy = 4, .waves = 8}, 0, 6) == expected);
    }
  }
}

TEST_CASE("non-temporal kernels are noted on every config of their tile") {
  std::vector<config_t> configs{
      {.mt = {64, 64, 64}},
      {.mt = {64, 64, 32}, .cache_hints_a = 1, .cache_hints_b = 4, .non_temporal_a_available = true},
      {.mt = {64, 64, 64}, .cache_hints_a = 4}};
  memoize_non_temporal_availability(configs);
  for (const config_t& config : configs) {
    CHECK(config.non_temporal_a_available == (config.mt.k == 64));
    CHECK(config.non_temporal_b_available == (config.mt.k == 32));
  }
}

static_assert([] {
  std::array configs{config_t{.mt = {64, 64, 64}}, config_t{.mt = {64, 64, 64}, .cache_hints_b = 4}};
  memoize_non_temporal_availability(configs);
  return configs[0].non_temporal_b_available;
}());

}  // namespace launch_mapping_test
}  // namespace
