// Lanes, and the functions on arrays of them, against scalar code.
#include "origami/numeric/lanes.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <vector>

#include "embedding/sample.hpp"
#include "origami/numeric/gather.hpp"
#include "origami/numeric/sort.hpp"

namespace {
namespace lanes_test {

using namespace origami;
using Lanes = detail::lanes_t<4>;

TEST_CASE("lanes round as float does") {
  for (const float integer : {0.F, 1.F, 2.F, 1000.F, 0x1p22F, 0x1p23F, 0x1p24F, 0x1p25F, 0x1p31F, 0x1p32F, 0x1p100F}) {
    for (const float number :
         {integer, std::nextafter(integer, 0.F), std::nextafter(integer, FLT_MAX), integer + 0.5F}) {
      CAPTURE(number);
      CHECK(get_first_lane(ceil(Lanes(number))) == std::ceil(number));
      CHECK(get_first_lane(floor(Lanes(number))) == std::floor(number));
    }
  }
}

struct inner_t {
  bool flag;
  std::int16_t narrow;
  std::uint32_t enumerator;
};

struct row_t {
  std::size_t wide;
  inner_t inner;
  int last;
};

TEST_CASE("a reader converts members of every size, in lanes as in a scalar") {
  const std::array<row_t, 4> rows{{{7, {true, -3, 0xFFFFFFFF}, -5},
                                   {(1ULL << 31U) + 300, {false, 300, 2}, 0},
                                   {(1ULL << 32U) + 1, {true, 0, 0}, 1 << 30},
                                   {SIZE_MAX, {false, -1, 1}, 9}}};
  const auto check_member = [&](const std::array<float, 4>& expected, auto... members) {
    const Lanes actual = detail::row_reader_t<Lanes, row_t>{{{rows.data(), &rows[1], &rows[2], &rows[3]}}}(members...);
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
      CHECK(actual[lane] == expected[lane]);
      CHECK(detail::make_reader(rows[lane])(members...) == expected[lane]);
    }
  };
  check_member({7, 0x1p31F, 0x1p31F, 0x1p31F}, &row_t::wide);
  check_member({1, 0, 1, 0}, &row_t::inner, &inner_t::flag);
  check_member({-3, 300, 0, -1}, &row_t::inner, &inner_t::narrow);
  check_member({-1, 2, 0, 1}, &row_t::inner, &inner_t::enumerator);
  check_member({-5, 0, 0x1p30F, 9}, &row_t::last);
}

TEST_CASE("the network sorts any count of lanes") {
  random_t random(1);
  for (std::size_t count = 0; count < 70; ++count) {
    CAPTURE(count);
    std::vector<Lanes> lanes(count);
    std::vector<float> floats;
    for (std::size_t index = 0; index < count * Lanes::width; ++index) {
      floats.push_back(static_cast<float>(random.draw_below(100)));
      lanes[index / Lanes::width].set(index % Lanes::width, floats.back());
    }
    std::vector<float> expected = floats;
    std::ranges::sort(expected);
    detail::sort_numbers(lanes.data(), count);
    for (std::size_t index = 0; index < floats.size(); ++index) {
      floats[index] = lanes[index / Lanes::width][index % Lanes::width];
    }
    CHECK(floats == expected);
  }
}

}  // namespace lanes_test
}  // namespace
