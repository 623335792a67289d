// The GPU tables against the vendors' figures, and the members of hardware_t.
#include "origami/hardware.hpp"

#include <doctest/doctest.h>

#include <initializer_list>
#include <set>
#include <string_view>
#include <type_traits>
#include <vector>

namespace {
namespace hardware_test {

using namespace origami;
using namespace origami::gpus;
using enum data_type_t;
using arch_t = hardware_t::architecture_t;

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = kib * kib;

static_assert(std::is_trivially_copyable_v<hardware_t> && std::is_trivially_destructible_v<hardware_t>);
static_assert(!std::is_default_constructible_v<hardware_t>);

/// Whether the dense peak of each type is within `tolerance` of the advertised TFLOP/s.
constexpr bool has_peak(const hardware_t& gpu, std::initializer_list<data_type_t> types, double tflops,
                        double tolerance = 0.01) {
  for (const data_type_t type : types) {
    if (gpu.peak_tflops(type) < (1 - tolerance) * tflops || gpu.peak_tflops(type) > (1 + tolerance) * tflops)
      return false;
  }
  return true;
}

constexpr hardware_t set_clock(hardware_t gpu, double clock_ghz) {
  gpu.compute_clock_ghz = clock_ghz;
  return gpu;
}

static_assert(has_peak(mi100, {Float}, 46.1) && has_peak(mi100, {Half}, 184.6) && has_peak(mi100, {BFloat16}, 92.3));
static_assert(has_peak(mi210, {Half}, 181));
static_assert(has_peak(mi250, {Double, Float}, 90.5 / 2) && has_peak(mi250, {Half, BFloat16, Int8}, 362.1 / 2));
static_assert(has_peak(mi250x, {Half, BFloat16, Int8}, 383.0 / 2));
static_assert(has_peak(mi300a, {Double, Float}, 122.6) && has_peak(mi300a, {Half}, 980.6));
static_assert(has_peak(mi300x, {Double, Float}, 163.4) && has_peak(mi300x, {XFloat32}, 653.7));
static_assert(has_peak(mi300x, {Half, BFloat16}, 1307.4));
static_assert(has_peak(mi300x, {Float8_fnuz, BFloat8_fnuz, Float8BFloat8_fnuz, Int8}, 2614.9));
static_assert(has_peak(mi325x, {Double, Float}, 163.4) && has_peak(mi325x, {Half}, 1307.4));
static_assert(has_peak(mi325x, {Float8_fnuz}, 2614.9));
static_assert(has_peak(mi350x, {Float}, 144.2) && has_peak(mi350x, {Half, BFloat16}, 2300));
static_assert(has_peak(mi350x, {Int8}, 4600));
static_assert(has_peak(mi355x, {Double}, 78.6) && has_peak(mi355x, {Float}, 157.3));
static_assert(has_peak(mi355x, {Half, BFloat16}, 2500) && has_peak(mi355x, {Float8, BFloat8, Int8}, 5000));
static_assert(has_peak(mi355x, {Float6, BFloat6, Float4}, 10100));
static_assert(has_peak(mi455x, {Float}, 315) && has_peak(mi455x, {Half, BFloat16, Int8}, 5000));
static_assert(has_peak(mi455x, {Float8, Float6}, 20100) && has_peak(mi455x, {Float4}, 40300));
static_assert(has_peak(rx7900xtx, {Half, Int8}, 122.88) && has_peak(rx7900xtx, {Int4}, 245.76));
static_assert(has_peak(w7900, {Half}, 122.6) && has_peak(rx7600, {Half}, 43.5));
static_assert(has_peak(rx9060xt, {Int8}, 205) && has_peak(rx9060xt, {Int4}, 410));
static_assert(has_peak(rx9070xt, {Int8}, 389) && has_peak(rx9070xt, {Int4}, 778));
static_assert(has_peak(r9700, {Half, BFloat16}, 191.4) && has_peak(r9700, {Float8, Int8}, 382.7));
static_assert(has_peak(r9700, {Int4}, 765.5));
static_assert(has_peak(mi350p, {Float8}, 2300) && has_peak(mi350p, {Float6, Float4}, 4600));
static_assert(has_peak(rx7900xt, {Half}, 103) && has_peak(rx7900gre, {Half}, 91.96) &&
              has_peak(rx7900m, {Half}, 77.05));
static_assert(has_peak(rx7800xt, {Half}, 74.65) && has_peak(rx7800m, {Half}, 71.73));
static_assert(has_peak(rx7700xt, {Half}, 70.34) && has_peak(rx7700, {Half}, 53.25) && has_peak(rx7700s, {Half}, 40.96));
static_assert(has_peak(rx7650gre, {Half}, 44.15) && has_peak(rx7600xt, {Half}, 45.14));
static_assert(has_peak(rx7600mxt, {Half}, 40.45) && has_peak(rx7600m, {Half}, 34.55));
static_assert(has_peak(rx7600s, {Half}, 31.54) && has_peak(rx7400, {Half}, 32.97));
static_assert(has_peak(radeon780m, {Half}, 16.59) && has_peak(radeon760m, {Half}, 10.65));
static_assert(has_peak(radeon740m, {Half}, 5.12));
// On RDNA 4 the matrix rate is twice the advertised vector rate.
static_assert(has_peak(rx9070, {Half}, 2 * 72.25) && has_peak(rx9070gre, {Half}, 2 * 68.57));
static_assert(has_peak(rx9060, {Half}, 2 * 42.86));

constexpr bool has_a100_peaks(const hardware_t& gpu) {
  return has_peak(gpu, {Double}, 19.5) && has_peak(gpu, {XFloat32}, 156) && has_peak(gpu, {Half, BFloat16}, 312) &&
         has_peak(gpu, {Int8}, 624) && has_peak(gpu, {Float8}, 0);
}

static_assert(has_a100_peaks(a100) && has_a100_peaks(a100_40gb) && has_a100_peaks(a100_pcie));
static_assert(has_a100_peaks(a100_pcie_40gb) && has_a100_peaks(a800) && has_a100_peaks(a800_pcie));
static_assert(has_peak(a10, {XFloat32}, 62.5) && has_peak(a10, {Half, BFloat16}, 125) && has_peak(a10, {Int8}, 250));
static_assert(has_peak(l4, {Half, BFloat16}, 121) && has_peak(l4, {Float8, Int8}, 242.5));
static_assert(has_peak(l40s, {XFloat32}, 183) && has_peak(l40s, {Half}, 362, 0.015) && has_peak(l40s, {Float8}, 733));
// The GeForce rates are those with FP32 accumulation.
static_assert(has_peak(rtx4090, {XFloat32}, 82.6) && has_peak(rtx4090, {Half, BFloat16}, 165.2));
static_assert(has_peak(rtx4090, {Float8}, 330.3) && has_peak(rtx4090, {Int8}, 660.6));
static_assert(has_peak(rtx5090, {Half, BFloat16}, 209.5) && has_peak(rtx5090, {Float8}, 419));
static_assert(has_peak(rtx5090, {Int8}, 838) && has_peak(rtx5090, {Float4}, 1676));

// On Hopper, NVIDIA rates FP64 at the top clock, and narrower types at a lower one: 1.83 GHz, or 1.62 GHz for PCIe.
static_assert(has_peak(h100_pcie, {Double}, 51) && has_peak(set_clock(h100_pcie, 1.62), {Half}, 756));
static_assert(has_peak(set_clock(h800, 1.83), {Half}, 989.4) && has_peak(set_clock(h800_pcie, 1.62), {Half}, 756));
static_assert(has_peak(set_clock(gh200, 1.83), {Half}, 989.4) && has_peak(set_clock(gh200_144gb, 1.83), {Half}, 989.4));
static_assert(has_peak(set_clock(h20, 1.83), {Half, BFloat16}, 148, 0.015));
static_assert(has_peak(set_clock(h20_3e, 1.83), {Float8, Int8}, 296, 0.015));
static_assert(has_peak(h100, {Double}, 66.9) && has_peak(set_clock(h100, 1.83), {XFloat32}, 494.7));
static_assert(has_peak(set_clock(h200, 1.83), {Half, BFloat16}, 989.4));
static_assert(has_peak(set_clock(h200, 1.83), {Float8, Int8}, 1978.9));

// For these the rating clock is not published, so the peak at the top clock exceeds the advertised one.
static_assert(has_peak(h100_nvl, {Double}, 60) && has_peak(h200_nvl, {Double}, 60));
static_assert(has_peak(h100_nvl, {Half}, 835, 0.16) && has_peak(h200_nvl, {Half}, 835, 0.16));
static_assert(has_peak(b200, {Half, BFloat16}, 2250, 0.06) && has_peak(b200, {Float8, Float6, Int8}, 4500, 0.06));
static_assert(has_peak(b200, {XFloat32}, 1125, 0.06) && has_peak(b200, {Float4}, 9000, 0.06));
static_assert(has_peak(gb200, {Half}, 2500, 0.03) && has_peak(gb200, {Float4}, 10000, 0.03));

// A complex product takes four real ones.
static_assert(has_peak(mi300x, {ComplexFloat, ComplexDouble}, 163.4 / 4));

// Unsupported types.
static_assert(has_peak(mi100, {Double, Float8}, 0) && has_peak(mi300x, {Float4, Float6, Int4, None}, 0));
static_assert(has_peak(rx7900xtx, {Float8, Float}, 0) && has_peak(mi455x, {Double, XFloat32}, 0));
static_assert(mi300x.has_native_TF32() && !mi355x.has_native_TF32());
static_assert(mi300x.has_MALL() && !mi250x.has_MALL());

constexpr std::size_t find_min_scale_block(const hardware_t& gpu, data_type_t type) {
  for (const matrix_instruction_t& instruction : gpu.isa.instructions) {
    if (instruction.type == type && instruction.scale_block != 0) return instruction.scale_block;
  }
  return 0;
}

static_assert(find_min_scale_block(mi355x, Float4) == 32 && find_min_scale_block(mi355x, Float8) == 32);
static_assert(find_min_scale_block(mi455x, Float6) == 16 && find_min_scale_block(mi300x, Float8) == 0);

static_assert(mi300x.get_recommended_matrix_instruction(Half) == dim3_t{16, 16, 16});
static_assert(mi355x.get_recommended_matrix_instruction(BFloat16) == dim3_t{16, 16, 32});
static_assert(mi355x.get_recommended_matrix_instruction(Float8) == dim3_t{16, 16, 128});
static_assert(mi455x.get_recommended_matrix_instruction(Float4) == dim3_t{16, 16, 128});
static_assert(mi300x.get_recommended_matrix_instruction(Float4) == dim3_t{0, 0, 0});

static_assert(mi300x.get_mi_latency(32, 32, 8, Half) == 32);
static_assert(mi300x.get_mi_latency(16, 16, 32, Half) == 2 * mi300x.get_mi_latency(16, 16, 16, Half));
static_assert(rx7900xtx.get_mi_latency(16, 16, 4, Float) == 2 * 16 * 16 * 4 / 128);

static_assert(mi300x.rf_capacity == 512 * kib && rx7900xtx.rf_capacity == 384 * kib && h200.rf_capacity == 256 * kib);
static_assert(mi355x.lds_capacity == 160 * kib && h200.lds_capacity == 227 * kib);
static_assert(a100.lds_capacity == 163 * kib && b200.lds_capacity == 227 * kib);
static_assert(a10.lds_capacity == 99 * kib && l4.lds_capacity == 99 * kib && rtx5090.lds_capacity == 99 * kib);
static_assert(h20.isa.vendor == vendor_t::nvidia && mi300x.isa.vendor == vendor_t::amd);
static_assert(rx9070xt.isa.cus_per_wgp == 2 && radeon780m.isa.cus_per_wgp == 2 && mi455x.isa.cus_per_wgp == 1);

static_assert(hardware_t::arch_name_to_enum("gfx942:sramecc+:xnack-") == arch_t::gfx942);
static_assert(hardware_t::arch_name_to_enum("gfx1250-strict:xnack-") == arch_t::gfx1250);
static_assert(hardware_t::arch_name_to_enum("gfx90a") == arch_t::gfx90a);
static_assert(hardware_t::arch_name_to_enum("gfx94") == arch_t::Count);
static_assert(hardware_t::arch_enum_to_name(arch_t::gfx1102) == "gfx1102");
static_assert(hardware_t::arch_enum_to_name(arch_t::Count) == "unknown");
static_assert(hardware_t::get_default_num_xcds(arch_t::gfx950) == 8);

TEST_CASE("get_hardware_for_arch takes the caller's figures") {
  CHECK(hardware_t::get_hardware_for_arch(arch_t::gfx942, 304, 64 * kib, 4 * mib, 2'100'000) == mi300x);
  CHECK(hardware_t::get_hardware_for_arch(arch_t::gfx950, 256, 160 * kib, 4 * mib, 2'200'000) == mi350x);

  const hardware_t gpu = hardware_t::get_hardware_for_arch(arch_t::gfx950, 1, 64 * kib, 256 * kib, mib, 1'500'000, 7);
  CHECK(gpu.arch == arch_t::gfx950);
  CHECK(gpu.N_CU == 1);
  CHECK(gpu.NUM_XCD == 8);
  CHECK(gpu.lds_capacity == 64 * kib);
  CHECK(gpu.rf_capacity == 256 * kib);
  CHECK(gpu.L2_capacity == mib);
  CHECK(gpu.compute_clock_ghz == 1.5);
  CHECK(gpu.pci_chip_id == 7);
}

TEST_CASE("get_hardware_for_arch names the invalid argument") {
  CHECK_THROWS_WITH(hardware_t::get_hardware_for_arch(arch_t::gfx942, 0, 1, 1, 1), "origami: N_CU 0 must be positive");
  CHECK_THROWS_WITH(hardware_t::get_hardware_for_arch(arch_t::gfx942, 1, 1, 1, -5),
                    "origami: compute_clock_khz -5 must be positive");
  CHECK_THROWS_WITH(hardware_t::get_hardware_for_arch(arch_t::gfx1170, 1, 1, 1, 1),
                    doctest::Contains("'gfx1170' has no table"));
}

TEST_CASE("the default XCD counts are those that work-queue kernels compile in") {
  for (int index = 0; index < static_cast<int>(arch_t::Count); ++index) {
    const auto arch = static_cast<arch_t>(index);
    CAPTURE(index);
    const bool has_eight = std::set{arch_t::gfx941, arch_t::gfx942, arch_t::gfx950, arch_t::gfx1250}.contains(arch);
    const std::size_t other_xcds = arch == arch_t::gfx940 ? 6 : 1;
    CHECK(hardware_t::get_default_num_xcds(arch) == (has_eight ? 8 : other_xcds));
  }
  CHECK_THROWS_AS(hardware_t::get_default_num_xcds(arch_t::Count), std::runtime_error);
}

TEST_CASE("a gpu_description_t describes an unlisted GPU") {
  isa_t isa = mi355x.isa;
  isa.target = "gfx999";
  isa.instructions = {{Half, 16, 16, 64, 16}};
  const hardware_t gpu = gpu_description_t{.name = "next", .isa = isa, .cus = 100, .xcds = 4, .clock_ghz = 2};
  CHECK(gpu.arch == arch_t::Count);
  CHECK(gpu.CU_per_L2 == 25);
  CHECK(gpu.peak_tflops(Half) == doctest::Approx(1638.4));
  CHECK(gpu.get_valid_matrix_instructions(Half) == std::vector<dim3_t>{{16, 16, 64}});
  CHECK(gpu.get_valid_matrix_instructions(Float).empty());
}

TEST_CASE("a description past its limits is rejected") {
  CHECK_THROWS_WITH(label_t("a name of twenty-four..."), doctest::Contains("longer than 23"));
  instruction_list_t list;
  while (list.size() < instruction_list_t::capacity) list.push_back({});
  CHECK_THROWS_WITH(list.push_back({}), doctest::Contains("at most 48"));
}

TEST_CASE("the summary gives the main figures") {
  CHECK(mi300x.summary() ==
        "mi300x (gfx942): 304 CUs on 8 XCDs at 2.1 GHz, LDS 64 KiB, L2 4096 KiB an XCD, last-level cache 256 MiB, "
        "DRAM 5300 GB/s");
}

}  // namespace hardware_test
}  // namespace
