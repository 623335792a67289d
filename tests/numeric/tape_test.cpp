#include "origami/numeric/tape.hpp"

#include <doctest/doctest.h>

#include <cstddef>

namespace {
namespace tape_test {

using namespace origami::detail;
using Lanes = lanes_t<4>;
using Taped = taped_t<Lanes>;

/// With `offset` from 0 to 3, its lanes take both branches of each selection.
template <class Number>
Number evaluate(const Number& x, const Number& y, const Number& offset) {
  const Number selected = select_if_less(offset, 1.5F, x * offset, y / x);
  return smooth_max(selected, x + offset, Number(0.25F)) * ceil(x) - min(y, offset * 2.F) + max(y, 100.F - x);
}

TEST_CASE("the tape gives each lane's value and derivatives") {
  constexpr float x = 1.3F;
  constexpr float y = 4.9F;
  constexpr float step = 0.01F;
  const Lanes offset = Lanes::from_vector(Lanes::floats{0, 1, 2, 3});
  tape_t<Lanes> tape;
  const Taped taped_x = Taped::make_input(x, tape);
  const Taped taped_y = Taped::make_input(y, tape);
  const std::uint32_t input_end = tape.size();
  const Taped result = evaluate(taped_x, taped_y, Taped::make_constant(offset, &tape));
  const Lanes value = result.get_value();
  result.get_adjoint() = 1.F;
  tape.propagate(input_end);

  const Lanes by_x = (evaluate<Lanes>(x + step, y, offset) - evaluate<Lanes>(x - step, y, offset)) / (2 * step);
  const Lanes by_y = (evaluate<Lanes>(x, y + step, offset) - evaluate<Lanes>(x, y - step, offset)) / (2 * step);
  for (std::size_t lane = 0; lane < Lanes::width; ++lane) {
    CAPTURE(lane);
    CHECK(value[lane] == evaluate<Lanes>(x, y, offset)[lane]);
    CHECK(taped_x.get_adjoint()[lane] == doctest::Approx(by_x[lane]).epsilon(0.01));
    CHECK(taped_y.get_adjoint()[lane] == doctest::Approx(by_y[lane]).epsilon(0.01));
  }
}

}  // namespace tape_test
}  // namespace
