// Attention's LDS and register estimates against Triton's reports, and the kernels that they reject.
#include <doctest/doctest.h>

#include <cstddef>

#include "ops/attention/fixtures.hpp"

namespace {
namespace attention_resources_test {

using namespace origami;
using namespace attention_fixtures;

/// What Triton allocates for origami.measure.kernels.attention with BF16 inputs.
struct report_t {
  const hardware_t* gpu;
  std::size_t head_dim;
  attention_config_t config;
  std::size_t lds_bytes;
};

TEST_CASE("attention's LDS is what Triton allocates, and decides rejection") {
  for (const auto& [gpu, head_dim, config, lds_bytes] : {
           report_t{&gpus::h100, 512, {64, 64, 8, 2}, 327680},
           report_t{&gpus::h100, 512, {64, 32, 8, 2}, 196608},
           report_t{&gpus::h100, 512, {16, 64, 4, 2}, 149504},
           report_t{&gpus::h100, 512, {16, 64, 4, 3}, 280576},
           report_t{&gpus::h100, 128, {128, 32, 8, 1}, 65536},
           report_t{&gpus::h100, 64, {64, 32, 2, 2}, 16384},
           report_t{&gpus::mi300x, 128, {128, 64, 4, 3}, 65536},
           report_t{&gpus::mi300x, 128, {64, 64, 8, 3}, 73728},
           report_t{&gpus::mi300x, 128, {16, 64, 4, 1}, 16384},
           report_t{&gpus::mi300x, 256, {256, 32, 8, 2}, 131072},
           report_t{&gpus::mi300x, 512, {32, 16, 2, 3}, 66560},
           report_t{&gpus::rx9070xt, 128, {32, 32, 4, 2}, 18432},
           report_t{&gpus::rx9070xt, 512, {16, 32, 4, 2}, 65536},
       }) {
    INFO(gpu->name.view(), ", head_dim ", head_dim, ", tile ", config.block_m, "x", config.block_n);
    const attention_estimate_t estimate = explain(with_head_dim(head_dim), *gpu, config);
    CHECK(estimate.lds_bytes == lds_bytes);
    CHECK(estimate.rejection == (lds_bytes > gpu->lds_capacity ? rejection_t::lds : rejection_t::none));
  }
}

TEST_CASE("attention's LDS on gfx950 bounds the padded buffers from above") {
  constexpr std::size_t allocated_bytes = 101312;
  const std::size_t lds_bytes = explain(llama, gpus::mi355x, {128, 64, 4, 3}).lds_bytes;
  CHECK(lds_bytes >= allocated_bytes);
  CHECK(lds_bytes < allocated_bytes + 1024);
}

TEST_CASE("Triton pads a head size to a power of two, and K and V have their own sizes and type") {
  CHECK(explain(with_head_dim(192, 128), gpus::h200, {64, 32, 4, 3}).lds_bytes == 106496);
  attention_problem_t fp8_cache = llama;
  fp8_cache.kv_type = data_type_t::Float8;
  CHECK(explain(fp8_cache, gpus::h200, {64, 64, 4, 3}).lds_bytes == 65536);
  CHECK(explain(fp8_cache, gpus::h200, {16, 64, 4, 3}).lds_bytes == 38912);
}

TEST_CASE("attention's registers are near Triton's, and spills follow the limit") {
  const auto get_registers = [](const hardware_t& gpu, const attention_config_t& config) {
    return static_cast<double>(explain(llama, gpu, config).registers);
  };
  CHECK(get_registers(gpus::h200, {64, 32, 4, 3}) == doctest::Approx(211).epsilon(0.12));
  CHECK(get_registers(gpus::mi300x, {128, 32, 4, 2}) == doctest::Approx(227).epsilon(0.12));
  CHECK(get_registers(gpus::mi355x, {128, 64, 4, 2}) == doctest::Approx(247).epsilon(0.12));
  CHECK(get_registers(gpus::rx9070xt, {64, 16, 4, 2}) == doctest::Approx(169).epsilon(0.12));
  CHECK(explain(llama, gpus::h200, {128, 128, 8, 2}).spilled_registers < 16);
  CHECK(explain(llama, gpus::h200, {128, 128, 4, 3}).spilled_registers > 128);

  CHECK(explain(llama, gpus::mi300x, {256, 64, 4, 2}).spilled_registers > 32);

  attention_config_t config{128, 32, 4, 2};
  CHECK(explain(llama, gpus::mi300x, config).spilled_registers == 0);
  config.waves_per_eu = 3;
  CHECK(explain(llama, gpus::mi300x, config).registers == 168);
  CHECK(explain(llama, gpus::mi300x, config).spilled_registers > 0);
}

TEST_CASE("reported registers and LDS replace attention's estimates") {
  const attention_estimate_t estimate =
      explain(llama, gpus::h200, {.block_m = 64, .block_n = 64, .registers = 128, .lds_bytes = 50000});
  CHECK(estimate.registers == 128);
  CHECK(estimate.lds_bytes == 50000);
  CHECK(estimate.occupancy == 4);
}

TEST_CASE("an attention kernel that cannot run is rejected with its reason") {
  const auto get_rejection = [](const attention_config_t& config) {
    return explain(llama, gpus::h200, config).rejection;
  };
  CHECK(get_rejection({96, 64, 4, 2}) == rejection_t::power_of_two);
  CHECK(get_rejection({64, 48, 4, 2}) == rejection_t::power_of_two);
  CHECK(get_rejection({64, 64, 3, 2}) == rejection_t::power_of_two);
  CHECK(get_rejection({.block_m = 96, .block_n = 64, .family = family_t::ck}) == rejection_t::none);
  CHECK(get_rejection({64, 8, 4, 2}) == rejection_t::tile_k);
  CHECK(get_rejection({64, 64, 64, 2}) == rejection_t::waves);
  CHECK(get_rejection({256, 16, 2, 2}) == rejection_t::registers);
  CHECK(get_rejection({.block_m = 64, .block_n = 64, .packed_heads = 3}) == rejection_t::packed_heads);
  CHECK(get_rejection({.block_m = 64, .block_n = 64, .packed_heads = 8}) == rejection_t::packed_heads);
}

}  // namespace attention_resources_test
}  // namespace
