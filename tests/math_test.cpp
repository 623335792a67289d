#include "origami/math.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <initializer_list>

namespace {
namespace math_test {

using origami::math::ceiling_math;

static_assert(ceiling_math(24.3, 5) == 25 && ceiling_math(25, 5) == 25 && ceiling_math(6.7) == 7);
static_assert(ceiling_math(-8.1, 2) == -8 && ceiling_math(1.5, 0) == 1.5 && ceiling_math(1e300, 8) == 1e300);

TEST_CASE("ceiling_math agrees with std::ceil") {
  for (int index = -200; index <= 200; ++index) {
    const double value = 0.37 * index;
    for (const double step : {0.25, 1.0, 3.0}) CHECK(ceiling_math(value, step) == std::ceil(value / step) * step);
  }
  CHECK(std::isnan(ceiling_math(NAN)));
}

}  // namespace math_test
}  // namespace
