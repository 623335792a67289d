// Bad input in a constant expression stops the build, and the compiler names the cause.
// Each line has a good value and a bad one: the file compiles, and with BROKEN every line fails.
#include <array>
#include <cstddef>
#include <span>

#include "origami/select.hpp"

#ifdef BROKEN
#define GOOD_OR_BAD(good, bad) bad
#else
#define GOOD_OR_BAD(good, bad) good
#endif

namespace {

using namespace origami;
using gpus::mi300x;

constexpr problem_t make_cubic_problem(std::size_t extent) {
  return {.size = {extent, extent, extent}, .a_dtype = data_type_t::Half};
}
constexpr std::array<config_t, 1> make_tiles(std::size_t depth) { return {{{.mt = {256, 256, depth}}}}; }

constexpr hardware_t make_gpu(std::size_t cus) {
  hardware_t gpu = mi300x;
  gpu.N_CU = cus;
  return gpu;
}

constexpr problem_t problem = make_cubic_problem(1024);
constexpr std::array tiles = make_tiles(64);

static_assert(select_config(problem, mi300x, std::span(tiles).first(GOOD_OR_BAD(1, 0))).latency > 0);
static_assert(select_config(problem, mi300x, make_tiles(GOOD_OR_BAD(1, 0))).latency > 0);
static_assert(select_config(problem, mi300x, make_tiles(GOOD_OR_BAD(64, 128))).latency > 0);
static_assert(select_config(make_cubic_problem(GOOD_OR_BAD(1ULL << 36U, 1ULL << 41U)), mi300x, tiles).latency > 0);
static_assert(select_config(problem, make_gpu(GOOD_OR_BAD(1, 0)), tiles).latency > 0);
static_assert(select_config(problem, mi300x, tiles, GOOD_OR_BAD(model_t::gemm, model_t::count)).latency > 0);
static_assert(hardware_from_report({.target = GOOD_OR_BAD("gfx1100", "gfx1030"), .processors = 40}).N_CU == 80);

}  // namespace

// This file is built without HIP.
int main() { GOOD_OR_BAD(mi300x, hardware_t::get_hardware_for_device(0)).print(); }
