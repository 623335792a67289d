#include <doctest/doctest.h>

#include "origami/model/profile.hpp"

namespace profile_test {
using namespace origami;

constexpr constants_t shipped = constants_for("cdna3", family_t::triton);

TEST_CASE("a constant expression resolves the same entry as a call at run time") {
  constexpr auto are_labels_compared = [] {
    const label_t gemm = "gemm";
    return gemm == label_t("gemm") && gemm != label_t("moe");
  };
  static_assert(are_labels_compared());
  const volatile family_t family = family_t::triton;
  CHECK(constants_for("cdna3", family) == shipped);
}

TEST_CASE("an entry that sets one constant leaves the others as shipped") {
  const std::array profile{profile_entry_t{"cdna3", family_t::triton, {.barrier_cycles = 1234}}};
  constants_t expected = shipped;
  expected.barrier_cycles = 1234;
  CHECK(constants_for("cdna3", family_t::triton, profile) == expected);
  CHECK(constants_for("cdna3", family_t::ck, profile) == constants_for("cdna3", family_t::ck));
}

TEST_CASE("a device entry serves every family and operation of its generation") {
  const std::array profile{profile_entry_t{"cdna3", family_t::none, {.launch_ns = 9999}}};
  CHECK(constants_for("cdna3", family_t::ck, profile).launch_ns == 9999);
  CHECK(constants_for("cdna3", family_t::triton, profile, "moe").launch_ns == 9999);
  CHECK(constants_for("cdna4", family_t::ck, profile).launch_ns != 9999);
}

TEST_CASE("an operation's entry overlays the base operation's") {
  const std::array profile{profile_entry_t{"cdna3", family_t::triton, {.barrier_cycles = 7, .fill_steps = 3}},
                           profile_entry_t{"cdna3", family_t::triton, {.barrier_cycles = 8}, "copy"}};
  CHECK(constants_for("cdna3", family_t::triton, profile).barrier_cycles == 7);
  CHECK(constants_for("cdna3", family_t::triton, profile, "copy").barrier_cycles == 8);
  CHECK(constants_for("cdna3", family_t::triton, profile, "copy").fill_steps == 3);
}

TEST_CASE("a constant outside its bounds is an error") {
  const std::array profile{profile_entry_t{"cdna3", family_t::triton, {.launch_ns = -1}}};
  CHECK_THROWS_WITH_AS(constants_for("cdna3", family_t::triton, profile), doctest::Contains("launch_ns"), error);
}

}  // namespace profile_test
