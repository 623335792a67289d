// Finding a GPU by name, by target, and from a driver's report.
#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <string_view>

#include "origami/hardware.hpp"

namespace {
namespace lookup_test {

using namespace origami;
using namespace origami::gpus;

constexpr std::size_t mib = std::size_t{1} << 20U;

static_assert(find_gpu("gfx942") == mi300x && find_gpu("gfx942", 80) == mi308x);
static_assert(find_gpu("NVIDIA H100 80GB HBM3 MIG 3g.40gb")->N_CU == 60);
static_assert(hardware_from_report({.target = "gfx1151", .processors = 20}) == radeon8060s);

/// The report of `gpu`'s driver, under the name `product`.
device_report_t make_report(const hardware_t& gpu, std::string_view product) {
  return {.target = gpu.isa.target.view(),
          .product = product,
          .processors = gpu.N_CU / static_cast<std::size_t>(gpu.isa.cus_per_wgp),
          .lds_bytes = gpu.lds_capacity,
          .l2_bytes = gpu.L2_capacity,
          .clock_khz = static_cast<std::size_t>(std::lround(gpu.compute_clock_ghz * 1e6))};
}

TEST_CASE("every target has a table") {
  for (const char* target :
       {"gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
        "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201", "gfx1250"}) {
    CAPTURE(target);
    const hardware_t gpu = find_gpu(target).value();
    CHECK(hardware_t::arch_enum_to_name(gpu.arch) == target);
  }
  for (const char* target : {"sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"}) {
    CHECK(find_gpu(target).value().isa.target == target);
  }
  CHECK(find_gpu("sm_90") == h200);
}

TEST_CASE("a target may have a feature or revision suffix") {
  for (const char* target : {"gfx1250-strict", "gfx1250-strict:xnack-", "gfx1250v0"}) CHECK(find_gpu(target) == mi455x);
  for (const char* target : {"sm_90a", "sm90", "SM90A"}) CHECK(find_gpu(target) == h200);
  CHECK(find_gpu("sm_100f", 148) == b200);
  CHECK(find_gpu("amdgcn-amd-amdhsa--gfx90a:xnack-") == mi250x);
  CHECK_FALSE(find_gpu("gfx942a"));
}

TEST_CASE("every product is complete, and found by its name") {
  std::set<std::string_view> names;
  for (const hardware_t& gpu : gpus::all) {
    CAPTURE(gpu.summary());
    CHECK(names.insert(gpu.name.view()).second);
    CHECK(find_gpu(gpu.name.view()) == gpu);
    CHECK(gpu.N_CU == gpu.NUM_XCD * gpu.CU_per_L2);
    CHECK(gpu.N_CU <= find_gpu(gpu.isa.target.view())->N_CU);
    CHECK(gpu.peak_tflops(data_type_t::Half) > gpu.sustained_tflops);
    CHECK(gpu.L2_capacity > 0);
    CHECK(gpu.l2_bytes_per_cycle_per_xcd > 0);
    CHECK(gpu.dram_gb_per_s > 0);
  }
}

TEST_CASE("letter case, separators and the brand are ignored") {
  CHECK(find_gpu("MI300X") == mi300x);
  CHECK(find_gpu(" mi-300x ") == mi300x);
  CHECK(find_gpu("AMD Instinct MI325X") == mi325x);
  CHECK(find_gpu("Radeon RX 7900 XTX") == rx7900xtx);
  CHECK(find_gpu("AMD Radeon 8060S") == radeon8060s);
  CHECK(find_gpu("AMD Radeon(TM) 780M Graphics") == radeon780m);
  CHECK(find_gpu("AMD Instinct\u2122\u00a0MI300X\r") == mi300x);
  CHECK(find_gpu("GFX942:sramecc+:xnack-") == mi300x);
  for (const char* unknown_name :
       {"", " ", "mi300", "mi300xx", "xmi300x", "gfx94", "gfx1030", "H100 CNX", "A10G", "L40", "GB10", "RTX 4090 D",
        "RTX 4090 Laptop GPU", "GeForce GTX 860M", "RX 7900", "OAM", "AMD Radeon Graphics"}) {
    CAPTURE(unknown_name);
    CHECK_FALSE(find_gpu(unknown_name));
  }
}

TEST_CASE("a target and a CU count name a product") {
  CHECK(find_gpu("gfx942", 304) == mi300x);
  CHECK(find_gpu("gfx942", 228) == mi300a);
  CHECK(find_gpu("gfx90a", 104) == mi210);
  CHECK(find_gpu("gfx1152", 4) == radeon840m);
}

TEST_CASE("a partition has its share of the chip") {
  struct partition_t {
    const char* name;
    std::size_t cus;
    std::size_t xcds;
    double share;
  };
  for (const partition_t& expected : {partition_t{"gfx942", 152, 4, 1.0 / 2},
                                      {"gfx942", 76, 2, 1.0 / 4},
                                      {"gfx942", 38, 1, 1.0 / 8},
                                      {"mi300a", 76, 2, 1.0 / 3},
                                      {"mi300a", 38, 1, 1.0 / 6},
                                      {"gfx942", 40, 2, 1.0 / 2},
                                      {"gfx942", 20, 1, 1.0 / 4}}) {
    CAPTURE(expected.cus);
    const hardware_t gpu = find_gpu(expected.name, expected.cus).value();
    CHECK(gpu.N_CU == expected.cus);
    CHECK(gpu.NUM_XCD == expected.xcds);
    CHECK(gpu.L2_capacity == 4 * mib);
    CHECK(gpu.dram_gb_per_s == doctest::Approx(5300 * expected.share));
    CHECK(static_cast<double>(gpu.llc_capacity) == doctest::Approx(256 * mib * expected.share));
  }
}

TEST_CASE("a CU mask keeps every XCD and all of the memory system") {
  const hardware_t gpu = find_gpu("gfx950", 200).value();
  CHECK(gpu.N_CU == 200);
  CHECK(gpu.NUM_XCD == 8);
  CHECK(gpu.CU_per_L2 == 25);
  CHECK(gpu.dram_gb_per_s == mi355x.dram_gb_per_s);
  CHECK(gpu.llc_capacity == mi355x.llc_capacity);
}

TEST_CASE("every product is found from its driver's report") {
  for (const hardware_t& gpu : gpus::all) {
    CAPTURE(gpu.summary());
    const hardware_t reported = hardware_from_report(make_report(gpu, get_device_name(gpu)));
    CHECK(reported == gpu);
    CHECK(reported.describe_assumptions().empty());
  }
}

TEST_CASE("a device name is the same product as an option and in a report") {
  struct case_t {
    const char* name;
    const hardware_t& expected;
  };
  for (const auto& [name, expected] : {case_t{"NVIDIA H100 80GB HBM3", h100},
                                       {"NVIDIA_H100_80GB_HBM3", h100},
                                       {"NVIDIA H100 PCIe", h100_pcie},
                                       {"NVIDIA H100 NVL", h100_nvl},
                                       {"NVIDIA_H200_NVL", h200_nvl},
                                       {"NVIDIA H20", h20},
                                       {"NVIDIA_H20-3e", h20_3e},
                                       {"NVIDIA H800", h800},
                                       {"NVIDIA GH200 120GB", gh200},
                                       {"NVIDIA GH200 144G HBM3e", gh200_144gb},
                                       {"NVIDIA_A100-SXM4-80GB", a100},
                                       {"A100-SXM4-40GB", a100_40gb},
                                       {"NVIDIA_A100_80GB_PCIe", a100_pcie},
                                       {"NVIDIA_A800-SXM4-80GB", a800},
                                       {"NVIDIA A10", a10},
                                       {"NVIDIA L4", l4},
                                       {"NVIDIA_L40S", l40s},
                                       {"NVIDIA_GeForce_RTX_4090", rtx4090},
                                       {"NVIDIA GeForce RTX 5090", rtx5090},
                                       {"NVIDIA B200", b200},
                                       {"NVIDIA_GB200", gb200},
                                       {"AMD Instinct MI325 OAM", mi325x},
                                       {"AMD_Instinct_MI325_OAM", mi325x},
                                       {"AMD Instinct MI308X OAM", mi308x},
                                       {"AMD Instinct MI300X HF", mi300x},
                                       {"AMD_Instinct_MI350_OAM", mi350x},
                                       {"AMD Instinct MI355X VF", mi355x},
                                       {"AMD_Instinct_MI350P", mi350p},
                                       {"Radeon RX 7900 XT", rx7900xt},
                                       {"AMD_Radeon_RX9070XT", rx9070xt},
                                       {"AMD Radeon RX 9070", rx9070},
                                       {"Radeon_8060S_Graphics", radeon8060s}}) {
    CAPTURE(name);
    CHECK(find_gpu(name) == expected);
    CHECK(hardware_from_report(make_report(expected, name)) == expected);
  }
}

TEST_CASE("an MI308X that is named MI300X is recognised by its CUs and clock") {
  CHECK(hardware_from_report(make_report(mi308x, "AMD Instinct MI300X OAM")) == mi308x);
  device_report_t masked = make_report(mi300x, "AMD Instinct MI300X OAM");
  masked.processors = mi308x.N_CU;
  CHECK(hardware_from_report(masked) == find_gpu("mi300x", 80));
}

TEST_CASE("a MIG instance has its share of the GPU") {
  struct case_t {
    const char* name;
    const hardware_t& whole;
    std::size_t cus;
    std::size_t l2_eighths;
    double memory_eighths;
  };
  for (const case_t& expected : {case_t{"NVIDIA H100 80GB HBM3 MIG 1g.10gb", h100, 16, 1, 1},
                                 {"NVIDIA_H100_80GB_HBM3_MIG_1g.20gb", h100, 26, 1, 2},
                                 {"NVIDIA H200 MIG 1g.18gb+me", h200, 16, 1, 1},
                                 {"NVIDIA H200 MIG 3g.71gb", h200, 60, 4, 4},
                                 {"NVIDIA A100-SXM4-40GB MIG 2g.10gb", a100_40gb, 28, 2, 2},
                                 {"NVIDIA A100-PCIE-40GB MIG 1c.3g.20gb", a100_pcie_40gb, 14, 4, 4},
                                 {"a100 mig 7g.80gb", a100, 98, 8, 8}}) {
    CAPTURE(expected.name);
    const hardware_t gpu = find_gpu(expected.name).value();
    CHECK(gpu.N_CU == expected.cus);
    CHECK(gpu.L2_capacity == expected.whole.L2_capacity * expected.l2_eighths / 8);
    CHECK(gpu.dram_gb_per_s == doctest::Approx(expected.whole.dram_gb_per_s * expected.memory_eighths / 8));
    CHECK(hardware_from_report(make_report(gpu, expected.name)) == gpu);
    // A measurement file stores the name and the CU count.
    CHECK(find_gpu(gpu.name.view(), gpu.N_CU) == gpu);
  }
  CHECK(find_gpu("b200 MIG 1g.23gb")->describe_assumptions() == "figures assumed from the b200 table: CU count");
  CHECK(find_gpu("b200 MIG 1g.23gb", 18)->describe_assumptions().empty());
  for (const char* invalid : {"h100 MIG 1g.80gb", "h100 MIG 5g.50gb", "h100 MIG 0g.0gb", "l4 MIG 1g.3gb", "h100 MIG"}) {
    CAPTURE(invalid);
    CHECK_FALSE(find_gpu(invalid));
  }
}

TEST_CASE("an unlisted product has its own name, the reported figures, and a note of the others") {
  device_report_t report{
      .target = "sm_89", .product = "NVIDIA L20", .processors = 92, .l2_bytes = 96 * mib, .clock_khz = 2'520'000};
  CHECK(hardware_from_report(report).summary().ends_with("assumed from the l4 table: matrix rates, DRAM bandwidth"));

  report.memory_clock_khz = 9'000'000;
  report.memory_bus_bits = 384;
  const hardware_t gpu = hardware_from_report(report);
  CHECK(gpu.name == "l20");
  CHECK(gpu.N_CU == 92);
  CHECK(gpu.L2_capacity == 96 * mib);
  CHECK(gpu.compute_clock_ghz == 2.52);
  CHECK(gpu.dram_gb_per_s == 864);
  CHECK(gpu.describe_assumptions() == "figures assumed from the l4 table: matrix rates");

  report.product = "NVIDIA GeForce RTX 4080";
  CHECK(hardware_from_report(report).name == "rtx4080");
  CHECK(hardware_from_report(report).isa == rtx4090.isa);
}

TEST_CASE("a generic name has a note only if the figures fit several products") {
  CHECK(hardware_from_report(make_report(mi300x, "AMD Radeon Graphics")).assumptions.dram);
  CHECK(hardware_from_report(make_report(mi300a, "AMD Radeon Graphics")).describe_assumptions().empty());
}

TEST_CASE("CUDA's DRAM bandwidth replaces the table's if the memory differs") {
  device_report_t report = make_report(h100, "NVIDIA H100");
  report.memory_clock_khz = 2'619'000;
  report.memory_bus_bits = 5120;
  CHECK(hardware_from_report(report) == h100);
  report.memory_clock_khz = 1'600'000;
  CHECK(hardware_from_report(report).dram_gb_per_s == 2048);
}

TEST_CASE("a report needs a known target and a positive processor count") {
  CHECK_THROWS_WITH(hardware_from_report({.target = "sm_70", .processors = 80}),
                    doctest::Contains("'sm_70' has no table"));
  CHECK_THROWS_WITH(hardware_from_report({.target = "gfx942"}), doctest::Contains("0 processors"));
}

}  // namespace lookup_test
}  // namespace
