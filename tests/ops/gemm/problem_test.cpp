// What a problem's leading dimensions, epilogue and cache state change.
#include <doctest/doctest.h>

#include "fixtures.hpp"
#include "origami/model.hpp"

namespace gemm_problem_test {

using namespace origami;
using fixtures::make_gemm;

constexpr config_t kernel{.mt = {64, 64, 64}, .waves = 4, .stages = 3, .family = family_t::triton};

double predict(const problem_t& problem) { return explain(problem, gpus::h200, kernel).latency; }

TEST_CASE("reading C or a bias takes time") {
  const problem_t plain = make_gemm({4096, 4096, 256});
  problem_t with_beta = plain;
  with_beta.beta = -0.5;
  problem_t with_bias = plain;
  with_bias.bias = true;
  CHECK(predict(with_bias) > predict(plain));
  CHECK(predict(with_beta) > predict(with_bias));
}

TEST_CASE("warm caches help only as far as the operands fit them") {
  const auto get_warm_ratio = [](problem_t problem) {
    const double cold = predict(problem);
    problem.cache = cache_state_t::warm;
    return predict(problem) / cold;
  };
  CHECK(get_warm_ratio(make_gemm({2048, 64, 2048})) < 0.9);
  CHECK(get_warm_ratio(make_gemm({65536, 64, 16384})) == doctest::Approx(1).epsilon(0.02));
}

TEST_CASE("a leading dimension decides the alignment, and must cover a row") {
  problem_t problem = make_gemm({2048, 2048, 2048});
  const double packed = predict(problem);
  problem.lda = 2048 + 64;
  CHECK(predict(problem) == packed);
  problem.lda = 2048 + 1;
  CHECK(predict(problem) > 1.3 * packed);
  problem.lda = 2047;
  CHECK_THROWS_WITH_AS(predict(problem), doctest::Contains("problem.lda is 2047"), error);
}

TEST_CASE("the output type defaults to the wider input's, and widens a narrow one") {
  using enum data_type_t;
  CHECK(resolve_defaults(problem_t{.a_dtype = Int8}).d_dtype == Int32);
  CHECK(resolve_defaults(problem_t{.a_dtype = Float8}).d_dtype == BFloat16);
  CHECK(resolve_defaults(problem_t{.a_dtype = Float8, .b_dtype = Half}).d_dtype == Half);
}

}  // namespace gemm_problem_test
