// A libFuzzer target for the library's entry points; docs/contributing.md has the command.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "entry_points.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static bad_input::inputs_t inputs;
  static const std::vector fields = list_fields(inputs);
  FuzzedDataProvider bytes(data, size);
  const auto byte = [&bytes] { return bytes.ConsumeIntegral<std::uint8_t>(); };

  const std::uint8_t kind = byte();
  inputs = bad_input::make_valid_inputs(kind, byte());
  if (bytes.ConsumeBool()) inputs.text = bytes.ConsumeRandomLengthString();
  while (bytes.remaining_bytes() > 0) {
    const bad_input::field_t& field = fields[bytes.ConsumeIntegralInRange<std::size_t>(0, fields.size() - 1)];
    field.set_extreme(byte());
  }
  const bad_input::trial_t trial(inputs);
  return 0;
}
