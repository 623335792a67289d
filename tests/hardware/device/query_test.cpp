// The device query, against a runtime that answers as each GPU does.
#include "fake_runtime.hpp"
// It decides which release of HIP the library sees, so it comes first.

#include <doctest/doctest.h>

#include <memory>
#include <string>

#include "origami/hardware.hpp"

namespace {

using namespace origami;
using namespace origami::gpus;

constexpr bool counts_xcds = HIP_VERSION_MAJOR >= 7;
constexpr const char* generic_name = "AMD Radeon Graphics";  // Reported when the driver lacks the product's name.
constexpr const char* gfx950 = "gfx950:sramecc+:xnack-";
constexpr const char* gfx90a = "gfx90a:sramecc+:xnack-";

hardware_t query_device(const fake_gpu_t& gpu) {
  install(gpu);
  return hardware_t::get_hardware_for_device(0);
}

hipDeviceProp_t get_properties(const fake_gpu_t& gpu) {
  install(gpu);
  hipDeviceProp_t properties;
  REQUIRE(hipGetDeviceProperties(&properties, 0) == hipSuccess);
  return properties;
}

TEST_CASE("each Instinct is recognised") {
  CHECK(query_device({}) == mi300x);
  CHECK(query_device({.name = "AMD Instinct MI300X VF"}) == mi300x);
  CHECK(query_device({.name = "AMD Instinct MI325X"}) == mi325x);
  CHECK(query_device({.name = "AMD Instinct MI300A", .processors = 228, .xcds = 6, .l2_mib = 24}) == mi300a);
  CHECK(query_device({.name = "AMD Instinct MI308X", .processors = 80, .xcds = 4, .clock_mhz = 1420}) == mi308x);
  CHECK(query_device({"AMD Instinct MI100", "gfx908:sramecc+:xnack-", 120, 1, 1502, 8, 64, 2560}) == mi100);
  CHECK(query_device({"AMD Instinct MI210", gfx90a, 104, 1, 1700, 8}) == mi210);
  CHECK(query_device({"AMD Instinct MI250X/MI250", gfx90a, 104, 1, 1700, 8}) == mi250);
  CHECK(query_device({"AMD Instinct MI250X/MI250", gfx90a, 110, 1, 1700, 8}) == mi250x);
  CHECK(query_device({"AMD Instinct MI350X", gfx950, 256, 8, 2200, 4, 160}) == mi350x);
  CHECK(query_device({"AMD Instinct MI355X", gfx950, 256, 8, 2400, 4, 160}) == mi355x);
  CHECK(query_device({"AMD Instinct MI455X", "gfx1250", 256, 8, 2400, 192, 320}) == mi455x);
}

TEST_CASE("without a name, the CUs and the clock identify the product") {
  CHECK(query_device({.name = generic_name}) == mi300x);
  CHECK(query_device({.name = "", .processors = 228, .xcds = 6}) == mi300a);
  CHECK(query_device({.name = generic_name, .processors = 80, .xcds = 4, .clock_mhz = 1420}) == mi308x);
  CHECK(query_device({generic_name, gfx950, 256, 8, 2200, 4, 160}) == mi350x);
}

TEST_CASE("on RDNA a processor is two CUs, and the clock is the boost clock") {
  CHECK(query_device({"Radeon RX 7900 XTX", "gfx1100", 48, 1, 2371, 6}) == rx7900xtx);
  CHECK(query_device({"AMD Radeon PRO W7900", "gfx1100", 48, 1, 1760, 6}) == w7900);
  CHECK(query_device({"AMD Radeon RX 7800 XT", "gfx1101", 30, 1, 2124, 4}) == rx7800xt);
  CHECK(query_device({"AMD Radeon RX 7600", "gfx1102", 16, 1, 2250, 2}) == rx7600);
  CHECK(query_device({generic_name, "gfx1150", 8, 1, 2900, 2}) == radeon890m);
  CHECK(query_device({"Radeon 8060S Graphics", "gfx1151", 20, 1, 2900, 2}) == radeon8060s);
  CHECK(query_device({generic_name, "gfx1152", 4, 1, 3000, 1}) == radeon860m);
  CHECK(query_device({generic_name, "gfx1152", 2, 1, 2900, 1}) == radeon840m);
  CHECK(query_device({generic_name, "gfx1153", 1, 1, 2800, 1}) == radeon820m);
  CHECK(query_device({"AMD Radeon RX 9060 XT", "gfx1200", 16, 1, 2620, 4}) == rx9060xt);
  CHECK(query_device({"AMD Radeon RX 9070 XT", "gfx1201", 32, 1, 2400, 8}) == rx9070xt);
  CHECK(query_device({"AMD Radeon AI PRO R9700", "gfx1201", 32, 1, 2350, 8}) == r9700);
}

TEST_CASE("with GPU_ENABLE_WGP_MODE=0 a processor is one CU") {
  CHECK(query_device({"Radeon RX 7900 XTX", "gfx1100", 96, 1, 2371, 6, 64, 1024}) == rx7900xtx);
}

TEST_CASE("a clock that differs from the table's is used") {
  CHECK(query_device({.clock_mhz = 1900}).compute_clock_ghz == 1.9);
  CHECK(query_device({"Radeon RX 7900 XTX", "gfx1100", 48, 1, 2800, 6}).compute_clock_ghz == 2.8);
}

TEST_CASE("the L2 is one XCD's, whether the runtime gives that or the sum") {
  CHECK(query_device({.l2_mib = 32}) == mi300x);
  CHECK(query_device({.processors = 76, .xcds = 2, .l2_mib = 8}).L2_capacity == mi300x.L2_capacity);
  CHECK(query_device({"AMD Radeon RX 7900 XT", "gfx1100", 42, 1, 2025, 5}).L2_capacity == 5 * 1024 * 1024);
}

TEST_CASE("a figure that the runtime leaves out comes from the table") {
  CHECK(query_device({generic_name, "gfx1151", 20, 0, 0, 0, 0, 0}) == radeon8060s);
  CHECK(query_device({.xcds = 0, .clock_mhz = -1}) == mi300x);
}

TEST_CASE("a partition is a device with its share of the chip") {
  for (const int xcds : {4, 2, 1}) {
    const hardware_t gpu = query_device({.processors = 38 * xcds, .xcds = xcds});
    CHECK(gpu.NUM_XCD == xcds);
    CHECK(gpu.CU_per_L2 == 38);
    CHECK(gpu.dram_gb_per_s == doctest::Approx(5300.0 * xcds / 8));
  }
  CHECK(query_device({.name = "AMD Instinct MI300A", .processors = 76, .xcds = 2}) == find_gpu("mi300a", 76));
  CHECK(query_device({.name = "AMD Instinct MI308X", .processors = 20, .xcds = 1}).NUM_XCD == 1);
  CHECK(query_device({"AMD Instinct MI355X", gfx950, 64, 2, 2400, 8, 160}).NUM_XCD == 2);
}

TEST_CASE("a CU mask does not make another product") {
  const hardware_t gpu = query_device({.processors = 80});
  CHECK(gpu.name == mi300x.name);
  CHECK(gpu.N_CU == 80);
  CHECK(gpu.NUM_XCD == 8);
}

TEST_CASE("only ROCm 7 distinguishes a mask of half the CUs from a partition") {
  CHECK(query_device({.processors = 152, .xcds = 8}).NUM_XCD == (counts_xcds ? 8 : 4));
}

TEST_CASE("properties are accepted instead of a device index") {
  const hipDeviceProp_t properties = get_properties({});
  CHECK(hardware_t::is_hardware_supported(properties));
  CHECK(hardware_t(properties) == mi300x);
  CHECK(*std::make_shared<hardware_t>(properties) == mi300x);
  CHECK(hardware_t(properties, 0x74a1).pci_chip_id == 0x74a1);
  CHECK(hardware_t::get_hardware_for_properties(properties) == mi300x);
  CHECK(hardware_t::get_hardware_for_properties(properties, 4).NUM_XCD == 4);
  CHECK(hardware_t::get_hardware_for_device(0, properties) == mi300x);
  CHECK(hardware_t::get_hardware_for_device(0, properties, 0x74a1).pci_chip_id == 0x74a1);
}

TEST_CASE("a name that fills its field is read no further") {
  const std::string unterminated(sizeof(hipDeviceProp_t::name), 'x');
  CHECK(query_device({.name = unterminated.c_str()}) == mi300x);
}

TEST_CASE("an unknown target is rejected, and named") {
  const hipDeviceProp_t properties = get_properties({"AMD Radeon RX 6800 XT", "gfx1030", 36});
  CHECK_FALSE(hardware_t::is_hardware_supported(properties));
  CHECK_THROWS_WITH(hardware_t::get_hardware_for_device(0), doctest::Contains("'gfx1030' has no table"));
  CHECK_THROWS_AS(hardware_t{properties}, std::runtime_error);
}

TEST_CASE("a failed query gives HIP's reason") {
  CHECK_THROWS_WITH(hardware_t::get_hardware_for_device(3), doctest::Contains("device 3 (invalid device ordinal)"));
}

}  // namespace
