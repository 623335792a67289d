// The example's tiling, pipeline and swizzle, run on threads of the CPU. The vendors' own instructions are not.
#include <doctest/doctest.h>

#include <barrier>
#include <cmath>
#include <cstddef>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

#define __device__  // NOLINT(*-reserved-identifier, cert-dcl*, readability-identifier-naming)
#include "operands.hpp"
#include "tile.hpp"

namespace {
namespace tile_test {

using namespace gemm;

/// A wave is one lane, which holds whole fragments. A copy completes immediately, or at the last permitted barrier.
template <bool DefersCopies>
struct cpu_platform_t {
  static constexpr int wave_size = 1;
  static constexpr int fragment_parts = fragment_rows * fragment_chunks;
  using accumulator_t = float[fragment_rows * fragment_rows];

  struct fragment_t {
    chunk_t parts[fragment_parts];
  };

  struct lane_t {
    unsigned thread = 0;
    int workgroup = 0;
    std::barrier<>* barrier = nullptr;
    std::deque<std::vector<std::pair<chunk_t*, chunk_t>>> pending{1};  ///< The last group is still open.
  };
  static inline thread_local lane_t* lane = nullptr;

  struct copy_t {
    static void start(chunk_t* to, const chunk_t* from, std::ptrdiff_t offset, bool is_inside) {
      const chunk_t chunk = is_inside ? from[offset] : chunk_t{};
      if (DefersCopies) {
        lane->pending.back().emplace_back(to, chunk);
      } else {
        *to = chunk;
      }
    }
    static void finish(chunk_t* /*to*/) {}
  };

  static unsigned get_thread_id() { return lane->thread; }
  static int get_workgroup_id() { return lane->workgroup; }
  static void commit_copies() { lane->pending.emplace_back(); }

  template <int Pending>
  static void await_copies() {
    for (; lane->pending.size() > Pending + 1; lane->pending.pop_front()) {
      for (const auto& [to, chunk] : lane->pending.front()) *to = chunk;
    }
    lane->barrier->arrive_and_wait();
  }

  static coordinate_t get_input_coordinate(bool /*is_a*/, int /*lane*/, int part) {
    return {part / fragment_chunks, part % fragment_chunks};
  }
  static coordinate_t get_output_coordinate(int /*lane*/, int output) {
    return {output / fragment_rows, output % fragment_rows};
  }
  static chunk_t read_lds(const chunk_t* from) { return *from; }

  static void multiply_add(const fragment_t& a, const fragment_t& b, accumulator_t& sum) {
    for (int output = 0; output < fragment_rows * fragment_rows; ++output) {
      const auto [row, column] = get_output_coordinate(0, output);
      for (int index = 0; index < fragment_chunks * chunk_elements; ++index) {
        sum[output] += element(a, row, index) * element(b, column, index);
      }
    }
  }

  /// Decodes the FP16 values that matrix_t holds: 0, and 1 or 2 of either sign.
  static float element(const fragment_t& fragment, int row, int index) {
    const auto word = fragment.parts[row * fragment_chunks + index / chunk_elements].words[index / 2 % 4];
    const auto bits = index % 2 == 0 ? word & 0xFFFFU : word >> 16U;
    const float size = (bits & 0x4000U) != 0 ? 2.F : static_cast<float>(bits != 0);
    return (bits & 0x8000U) != 0 ? -size : size;
  }
};

template <class Platform, origami::config_t Config>
std::vector<float> compute_product(const origami::dim3_t& size, const matrix_t& a, const matrix_t& b) {
  std::vector<float> d(size.mn(), NAN);
  const arguments_t arguments{a.chunks().data(),        b.chunks().data(),        d.data(),
                              static_cast<int>(size.m), static_cast<int>(size.n), static_cast<int>(size.k)};
  for (unsigned workgroup = 0; workgroup < count_workgroups(Config, arguments); ++workgroup) {
    std::vector<chunk_t> lds(count_lds_chunks(Config));
    std::barrier barrier(Config.waves);
    std::vector<std::jthread> waves(Config.waves);
    for (unsigned wave = 0; wave < waves.size(); ++wave) {
      waves[wave] = std::jthread([&, wave] {
        typename Platform::lane_t lane{wave, static_cast<int>(workgroup), &barrier};
        Platform::lane = &lane;
        tile_t<Platform, Config>::run(arguments, lds.data());
      });
    }
  }
  return d;
}

template <origami::config_t Config>
void check_products() {
  for (const origami::dim3_t size : {origami::dim3_t{70, 100, 200}, {1, 3, 8}}) {
    const matrix_t a(size.mk(), 1);
    const matrix_t b(size.nk(), 2);
    CHECK(is_product(size, a, b, compute_product<cpu_platform_t<false>, Config>(size, a, b)));
    std::vector<float> d = compute_product<cpu_platform_t<true>, Config>(size, a, b);
    CHECK(is_product(size, a, b, d));
    d.back() += 1;
    CHECK(!is_product(size, a, b, d));
  }
}

TEST_CASE("the example's tile computes the product") {
  check_products<origami::config_t{.mt = {32, 32, 32}, .workgroup_mapping = 3, .waves = 4, .stages = 4}>();
  check_products<origami::config_t{.mt = {64, 96, 64}, .workgroup_mapping = 8, .waves = 4, .stages = 2}>();
  check_products<origami::config_t{.mt = {32, 64, 128}, .workgroup_mapping = 1, .waves = 8, .stages = 2}>();
}

}  // namespace tile_test
}  // namespace
