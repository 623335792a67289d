// Configs from Composable Kernel's type strings and from ck_tile's configuration types.
#include "origami/composable_kernel.hpp"

#include <doctest/doctest.h>

#include <array>
#include <format>
#include <string>
#include <string_view>
#include <utility>

#include "origami/select.hpp"

namespace {
namespace composable_kernel_test {

using namespace origami;

std::string make_type_string(std::string_view tiling, std::string_view version = "v3",
                             std::string_view name = "DeviceGemmXdlUniversal<MNKPadding, RCR>") {
  return std::format(
      "{} {}, VmemReadVec: 8x8, BlkGemmPipelineScheduler: Intrawave, BlkGemmPipelineVersion: {}, "
      "BlkGemmPipelinePrefetchStages: 2, Kpack: 8, UsePackTensor",
      name, tiling, version);
}

constexpr std::string_view tiling = "BlkSize: 256, BlkTile: 128x192x64, WaveTile: 32x32, WaveMap: 2x3";

static_assert(parse_ck_type_string(tiling).mt == dim3_t{128, 192, 64});

TEST_CASE("a type string gives the tile, the instruction and the wave layout") {
  const config_t config = parse_ck_type_string(make_type_string(tiling));
  CHECK(config.mt == dim3_t{128, 192, 64});
  CHECK(config.mi == dim3_t{32, 32, 0});
  CHECK((config.waves == 4 && config.waves_m == 2 && config.waves_n == 2));
  CHECK((config.family == family_t::ck && config.stages == 0));
  CHECK(parse_ck_type_string(make_type_string(tiling, "v4")).stages == 2);

  const config_t wave32 =
      parse_ck_type_string(make_type_string("BlkSize: 256, BlkTile: 128x128x64, WaveTile: 16x16, WaveMap: 4x2", "v1",
                                            "DeviceGemmMultiD_BlockScale_Wmma_CShuffle_V3<Default, RCR>"));
  CHECK((wave32.waves == 8 && wave32.waves_m == 2 && wave32.family == family_t::ck_blockscale));
}

TEST_CASE("the order of the keys and the enclosing text do not matter") {
  const config_t expected = parse_ck_type_string(make_type_string(tiling));
  CHECK(parse_ck_type_string("Perf: 0.29 ms, " + make_type_string(tiling) + "\r\n") == expected);
  CHECK(parse_ck_type_string("Conv<WaveMap:2x3, WaveTile:  32x32, BlkSize: 256, BlkTile: 128x192x64>") == expected);
}

TEST_CASE("a malformed type string throws an error that names the key") {
  for (const auto& invalid : std::to_array<std::pair<const char*, const char*>>({
           {"", "has no 'BlkTile:'"},
           {"DeviceGemm_Xdl_CShuffle<256, 256, 128, 32, 8, 8>", "has no 'BlkTile:'"},
           {"BlkTile: 128x128x64", "has no 'BlkSize:'"},
           {"BlkTile:", "'BlkTile: ' must have 3 integers"},
           {"BlkTile: 128x128", "'BlkTile: 128x128' must have 3 integers"},
           {"BlkTile: 128x128x64x2", "must have 3 integers"},
           {"BlkTile: 128x0x64", "from 1 to"},
           {"BlkTile: 128x-1x64", "from 1 to"},
           {"BlkTile: 128x18446744073709551680x64", "from 1 to"},
           {"BlkSize: 256, BlkTile: 128x128x64, WaveTile: 32x32, WaveMap: 3x2", "do not partition BlkTile 128x128"},
           {"BlkSize: 64, BlkTile: 128x128x64, WaveTile: 32x32, WaveMap: 2x2", "among BlkSize 64 threads"},
       })) {
    CHECK_THROWS_WITH(parse_ck_type_string(invalid.first), doctest::Contains(invalid.second));
  }
}

struct compute_config_t {
  static constexpr int M_Tile = 192, N_Tile = 128, K_Tile = 64;
  static constexpr int M_Warp = 4, N_Warp = 1, K_Warp = 1;
  static constexpr int M_Warp_Tile = 16, N_Warp_Tile = 16, K_Warp_Tile = 32;
};

struct double_buffered_config_t : compute_config_t {
  static constexpr bool DoubleSmemBuffer = true;
};

constexpr config_t tile_config = make_ck_tile_config<compute_config_t>();
static_assert(tile_config.mt == dim3_t{192, 128, 64} && tile_config.mi == dim3_t{16, 16, 32});
static_assert(tile_config.waves == 4 && tile_config.waves_m == 4 && tile_config.family == family_t::cktile);
static_assert(tile_config.stages == 0 && make_ck_tile_config<double_buffered_config_t>().stages == 2);
static_assert(!ck_tile_gemm_config<dim3_t>);

TEST_CASE("instances are ranked by the shape of the problem") {
  const std::array instances{
      parse_ck_type_string("BlkSize: 256, BlkTile: 16x64x256, WaveTile: 16x16, WaveMap: 1x1"),
      parse_ck_type_string("BlkSize: 256, BlkTile: 224x256x64, WaveTile: 16x16, WaveMap: 7x8"),
  };
  const auto select_for_rows = [&](std::size_t m) {
    const problem_t problem{.size = {m, 8192, 8192}, .a_transpose = transpose_t::T, .a_dtype = data_type_t::Half};
    return select_index(problem, gpus::mi300x, instances).index;
  };
  CHECK(select_for_rows(16) == 0);
  CHECK(select_for_rows(8192) == 1);
}

}  // namespace composable_kernel_test
}  // namespace
