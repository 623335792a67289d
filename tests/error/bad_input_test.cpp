// Extreme values of every public field, through every entry point. CI runs this under UBSan too.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "entry_points.hpp"

namespace {
namespace bad_input_test {

using namespace bad_input;

inputs_t draw_inputs(std::mt19937& random) {
  const auto kind = static_cast<std::uint8_t>(random());
  return make_valid_inputs(kind, static_cast<std::uint8_t>(random()));
}

/// A value can be invalid itself, or be valid and leave no config that can run or be launched.
bool names_cause(const std::string& message, const std::string& field) {
  const auto mentions = [&](const std::string& words) { return message.contains(words); };
  if (field.starts_with("instruction.")) return mentions("hardware.isa.instructions") || mentions("no config can run");
  return mentions(field.substr(field.rfind('.') + 1)) || mentions("no config can run") ||
         mentions("that a launch holds") || mentions("config.workspace_size") || mentions("tensor ") ||
         (field == "extent" && (mentions("space.m") || mentions(".size")));
}

TEST_CASE("ordinary inputs throw only where they exceed the resources of the GPU") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const inputs_t inputs = draw_inputs(random);
    const trial_t trial(inputs);
    for (const std::string& message : trial.get_errors()) CHECK(message.starts_with("origami: no config can run"));
  }
}

TEST_CASE("an extreme value gives a valid result, or an error that names the cause") {
  std::mt19937 random(2);
  inputs_t inputs;
  for (const field_t& field : list_fields(inputs)) {
    for (std::size_t extreme_index = 0; extreme_index < extreme_count; ++extreme_index) {
      inputs = draw_inputs(random);
      field.set_extreme(extreme_index);
      INFO(field.name, " is given extreme ", extreme_index);
      std::vector<std::string> errors;
      CHECK_NOTHROW(errors = trial_t(inputs).get_errors());
      for (const std::string& message : errors) CHECK_MESSAGE(names_cause(message, field.name), message);
    }
  }
}

TEST_CASE("many extreme values at once give a valid result or an error") {
  std::mt19937 random(3);
  inputs_t inputs;
  const std::vector fields = list_fields(inputs);
  int success_count = 0;
  for (int round = 0; round < 3000; ++round) {
    inputs = draw_inputs(random);
    for (int change = 0; change < 2 + round % 16; ++change) {
      const field_t& field = fields[random() % fields.size()];
      field.set_extreme(random());
    }
    // Most extremes of a profile constant are out of bounds, and that error would hide the other fields.
    if (round % 2 == 0) inputs.constants = {};
    CAPTURE(round);
    success_count += trial_t(inputs).get_errors().empty() ? 1 : 0;
  }
  CHECK(success_count > 300);
}

TEST_CASE("a garbled equation or GPU name gives a result or an error") {
  std::mt19937 random(4);
  const std::string characters("abck,->. \0\xFFmi30x:", 17);
  for (int round = 0; round < 500; ++round) {
    inputs_t inputs = draw_inputs(random);
    for (int change = 0; change <= round % 4; ++change) {
      const std::size_t position = random() % (inputs.text.size() + 1);
      const std::size_t removed = random() % 2;
      const std::size_t added = random() % 3;
      inputs.text.replace(position, removed, added, characters[random() % characters.size()]);
    }
    CAPTURE(inputs.text);
    CHECK_NOTHROW(trial_t{inputs});
  }
}

}  // namespace bad_input_test
}  // namespace
