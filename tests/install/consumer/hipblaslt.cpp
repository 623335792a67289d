// The includes, initializers and calls of hipBLASLt, from loading a library of kernels to launching one.
#include <cstddef>
#include <cstdio>
#include <limits>
#include <memory>
#include <origami/origami.hpp>
#include <origami/simulator/tensilelite/formocast_simulator.hpp>
#include <origami/streamk.hpp>
#include <vector>

namespace {

/// The arguments are not constants, so that a field of another type would be a narrowing conversion.
origami::config_t make_config(std::size_t tile, int wave_group_m, bool is_set, std::size_t index) {
  const int one = is_set ? 1 : 0;
  return origami::config_t{
      .mt = {tile, tile, 64},
      .mi = {16, 16, 16},
      .hand_optimized_main_loop = is_set,
      .subtile = !is_set,
      .occupancy = one,
      .workgroup_mapping = one - 1,
      .cache_hints_a = one - 1,
      .cache_hints_b = one - 1,
      .cache_hints_d = one - 1,
      .workspace_size = std::numeric_limits<std::size_t>::max(),
      .workspace_size_per_elem_c = std::numeric_limits<std::size_t>::max(),
      .stream_k = 5 * one,
      .index = index,
      .grvw_a = tile / 32,
      .grvw_b = tile / 32,
      .gwvw_d = tile / 64,
      .vector_width_a = one,
      .vector_width_b = one,
      .cluster_dim = {1, 1, 1},
      .backend =
          origami::tensile_params_t{
              .local_split_u = one,
              .direct_to_vgpr_a = !is_set,
              .direct_to_vgpr_b = !is_set,
              .direct_to_lds_a = is_set,
              .direct_to_lds_b = is_set,
              .wavefront_size = 64 * one,
              .wave_group_m = wave_group_m,
              .wave_group_n = 2 * one,
              .prefetch_global_read = 2 * one,
              .buffer_load = is_set,
              .buffer_store = is_set,
              .workgroup_mapping_xcc = one,
              .workgroup_mapping_xcc_group = one,
              .one_lds_buffer = is_set,
              .source_swap = is_set,
              .unroll_major_lds_a = one,
              .unroll_major_lds_b = one,
              .lds_transpose_read_a = is_set,
              .lds_transpose_read_b = is_set,
              .tdm_inst = one,
              .prefetch_gl2 = one,
              .prefetch_local_read = one,
              .half_plr = one,
              .multicast = is_set,
              .adaptive_gemm = one,
              .temporal_hint_a = one,
              .temporal_hint_b = one,
              .temporal_hint_d = one,
              .tdm_fuse = one,
          },
  };
}

std::shared_ptr<origami::hardware_t> make_hardware() {
#ifdef __HIP_PLATFORM_AMD__
  hipDeviceProp_t properties{};
  std::snprintf(properties.gcnArchName, sizeof(properties.gcnArchName), "gfx942:sramecc+:xnack-");
  properties.multiProcessorCount = 304;
  if (!origami::hardware_t::is_hardware_supported(properties)) return nullptr;
  return std::make_shared<origami::hardware_t>(properties);
#else
  return std::make_shared<origami::hardware_t>(origami::gpus::mi300x);
#endif
}

}  // namespace

int main() {
  constexpr auto bf16 = origami::data_type_t::BFloat16;
  constexpr auto mode = origami::grid_selection_t::k_split_aware;
  const auto hardware = make_hardware();
  std::vector configs{make_config(128, 2, true, 0), make_config(256, 4, true, 1)};
  origami::memoize_non_temporal_availability(configs);

  const origami::problem_t shape{.size = {512, 512, 65536}, .batch = 1, .num_cus = 0};
  origami::problem_t problem = shape;
  problem.a_dtype = problem.b_dtype = bf16;
  const auto ranking = origami::rank_configs(problem, *hardware, configs);
  origami::config_t config = configs.at(ranking.at(0).config.index);

  const auto hybrid_mode = origami::streamk::select_hybrid_mode(shape, *hardware, config, 0);
  config.reduction_strategy = origami::streamk::select_reduction(shape, *hardware, config, mode);
  config.workspace_size = std::size_t{128} << 20U;
  const std::size_t grid = origami::streamk::select_grid_size(problem, *hardware, config, mode);
  const auto mapping = origami::select_workgroup_mapping(problem, *hardware, {.mt = config.mt}, grid);
  const auto stagger = origami::select_staggerU(problem, *hardware, {.mt = config.mt}, grid, mapping.wgm);
  const std::size_t tiles = origami::streamk::compute_number_of_output_tiles(config.mt.m, config.mt.n, 512, 512, 1);
  std::printf("%zu kernels, %zu tiles, grid %zu, wgm %d\n", ranking.size(), tiles, grid, mapping.wgm);

  const bool is_split = grid % tiles == 0 && grid > tiles && stagger.staggerU == 0;
  const bool has_formocast = origami::Formocast::round_bytes(hardware->arch, bf16, 65) == 256;
  return ranking.size() == 2 && hybrid_mode == origami::hybrid_mode_t::static_ && is_split && has_formocast ? 0 : 1;
}
