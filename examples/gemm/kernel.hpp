// The kernel, templated on its config.
#pragma once

#ifdef __HIP__
#include "amd.hpp"
#else
#include "nvidia.hpp"
#endif

#include "origami/origami.hpp"
#include "selection.hpp"
#include "tile.hpp"

namespace gemm {

template <origami::config_t Config>
__device__ void run_tile(const arguments_t& arguments) {
  tile_t<platform_t, Config>::run(arguments, platform_t::get_lds<count_lds_chunks(Config)>());
}

/// Every device pass must define every kernel that the host names. Selection never selects one that cannot run on the
/// device, so there its body can be empty.
template <origami::config_t Config>
__global__ void GEMM_LAUNCH_BOUNDS(Config.waves* platform_t::wave_size, Config.occupancy)
    kernel(arguments_t arguments) {
  constexpr origami::estimate_t estimate = origami::explain(make_problem({}), origami::compiled_gpu(), Config);
  if constexpr (estimate.rejection == origami::rejection_t::none) run_tile<Config>(arguments);
}

}  // namespace gemm
