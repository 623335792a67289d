// Grouped GEMM against the dense GEMM, and with groups that differ.
#include <doctest/doctest.h>

#include <array>
#include <vector>

#include "origami/moe.hpp"

namespace {
namespace grouped_test {

using namespace origami;

constexpr config_t tensile_kernel{.mt = {128, 64, 64}};
constexpr config_t triton_kernel{.mt = {64, 128, 64}, .target = target_t::triton, .waves = 4, .stages = 2};

double predict_cycles(const std::vector<dim3_t>& sizes, const config_t& config = tensile_kernel) {
  return explain(grouped_problem_t{sizes}, gpus::mi300x, config).latency;
}

TEST_CASE("equal groups cost what the batched GEMM does") {
  for (const hardware_t* gpu : {&gpus::mi300x, &gpus::h200}) {
    for (const config_t& config : {tensile_kernel, triton_kernel}) {
      for (const dim3_t size : {dim3_t{16, 4096, 1024}, {1000, 777, 333}, {4096, 2048, 7168}}) {
        for (const std::size_t count : {1U, 7U, 100U}) {
          const std::vector<dim3_t> sizes(count, size);
          const problem_t batched{
              .size = size, .batch = count, .a_transpose = transpose_t::T, .a_dtype = data_type_t::BFloat16};
          CHECK(explain(grouped_problem_t{sizes}, *gpu, config).latency ==
                doctest::Approx(explain(batched, *gpu, config).latency).epsilon(1e-3));
        }
      }
    }
  }
}

TEST_CASE("empty groups add nothing") {
  const dim3_t size{512, 1024, 256};
  CHECK(predict_cycles({{0, 1023, 255}, size, {77, 0, 1}}, triton_kernel) == predict_cycles({size}, triton_kernel));
  CHECK(predict_cycles({}) == predict_cycles({{0, 0, 0}}));
  CHECK(predict_cycles({}) > 0);
  CHECK(predict_cycles({}) < predict_cycles({size}));
  CHECK(predict_cycles({{512, 1024, 0}}) < predict_cycles({size}));
}

TEST_CASE("one launch beats a launch for each group, but not its largest group") {
  const std::vector<dim3_t> sizes{{2048, 1024, 4096}, {100, 3000, 512}, {64, 64, 8192}, {4096, 128, 128}};
  double sum = 0;
  for (const dim3_t& size : sizes) {
    CHECK(predict_cycles(sizes) >= 0.95 * predict_cycles({size}));
    sum += predict_cycles({size});
  }
  CHECK(predict_cycles(sizes) < sum);
}

TEST_CASE("one long reduction bounds the launch") {
  constexpr dim3_t deep{128, 64, 1 << 20};
  std::vector<dim3_t> sizes(500, {128, 64, 64});
  sizes.push_back(deep);
  CHECK(predict_cycles(sizes) == doctest::Approx(predict_cycles({deep})).epsilon(0.25));
}

TEST_CASE("explain reports the tiles and the padding of the groups") {
  const std::vector<dim3_t> sizes{{129, 64, 64}, {0, 64, 64}, {63, 64, 64}};
  const grouped_estimate_t estimate = explain(grouped_problem_t{sizes}, gpus::mi300x, tensile_kernel);
  CHECK(estimate.active_groups == 2);
  CHECK(estimate.tiles == 3);
  CHECK(estimate.padding_waste == doctest::Approx(0.5));
}

TEST_CASE("a grouped GEMM selects the same kernel at compile time, at run time and prepared") {
  static constexpr std::array<dim3_t, 3> sizes{{{300, 4096, 1024}, {0, 4096, 1024}, {17, 512, 7168}}};
  static constexpr grouped_problem_t grouped{sizes};
  static constexpr auto configs = candidates<32>(grouped, gpus::mi300x, {.m = {32, 128}, .n = {64, 256}});
  constexpr auto constant = select_config(grouped, gpus::mi300x, configs);
  CHECK(select_config(grouped, gpus::mi300x, configs).latency == constant.latency);
  const basic_selector_t selector(grouped_problem_t{}, gpus::mi300x, configs);
  CHECK(selector.select(sizes).config == constant.config);
  CHECK(selector.select(grouped).latency == constant.latency);
}

TEST_CASE("an oversized group gets an error that names it") {
  CHECK_THROWS_WITH_AS(predict_cycles({{1, 1, 1}, {1, SIZE_MAX, 1}}), doctest::Contains("sizes[1]"), error);
}

}  // namespace grouped_test
}  // namespace
