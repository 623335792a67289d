// The work of OrigamiMatmulSelector and OrigamiAttentionSelector.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "config_reader.hpp"
#include "origami/launch.hpp"
#include "profile.hpp"
#include "selection.hpp"

namespace origami::python {
namespace {

/// The smallest tile dimension that is derived: the extent of a matrix instruction.
constexpr std::size_t min_tile_extent = 16;

/// Each config with one tile dimension lowered to the next power of two, for each dimension, without duplicates.
std::vector<config_t> shrink_tiles(const std::vector<config_t>& configs) {
  std::unordered_set<config_t> seen;
  std::vector<config_t> smaller;
  for (const config_t& config : configs) {
    for (const auto dimension : {&dim3_t::k, &dim3_t::n, &dim3_t::m}) {
      if (config.mt.*dimension <= min_tile_extent) continue;
      config_t derived = config;
      derived.mt.*dimension = std::bit_floor(config.mt.*dimension - 1);
      if (seen.insert(derived).second) smaller.push_back(derived);
    }
  }
  return smaller;
}

/// Keeps the configs in C++: wrapping one for Python costs more than evaluating it.
class triton_choice_t {
 public:
  triton_choice_t(const problem_t& problem, const hardware_t& gpu, config_reader_t& reader,
                  const nb::iterable& triton_configs, model_t model, bool streamk, const profile_argument_t& profile)
      : problem_(problem), gpu_(gpu), model_(model) {
    const profile_t entries = get_profile(profile);
    profile_.assign(entries.begin(), entries.end());
    const grid_selection_t mode = streamk ? grid_selection_t::k_split_aware : grid_selection_t::data_parallel;
    const dim3_t instruction = gpu.get_recommended_matrix_instruction(get_narrower_type());
    configs_ = reader.read(triton_configs, config_t{.mi = instruction, .grid_selection = mode});
    for (config_t& config : configs_) config.workgroup_mapping = 0;  // It is selected below.

    result = rank(configs_, 1).front();
    if (result.latency == DBL_MAX) derive_config();
    // A kernel with SPLIT_K launches that many workgroups for each tile, whatever the mode.
    const auto split = static_cast<std::size_t>(std::max(result.config.split_k, 1));
    grid = math::saturating_multiply(
        streamk::select_grid_size(problem, gpu, result.config, split > 1 ? grid_selection_t::data_parallel : mode),
        split);
    mapping = select_workgroup_mapping(problem, gpu, result.config, grid, profile_);
  }

  [[nodiscard]] data_type_t get_narrower_type() const {
    return std::ranges::min(problem_.a_dtype, problem_.b_dtype, {}, datatype_to_bits);
  }

  /// In their original order. A tile that cannot run in any variant keeps its first.
  [[nodiscard]] std::vector<config_t> list_best_per_tile() const {
    const auto hash = [](const dim3_t& tile) { return math::hash_combine(tile.m, tile.n, tile.k); };
    std::unordered_map<dim3_t, std::size_t, decltype(hash)> best_indices(configs_.size());
    for (const config_t& config : configs_) best_indices.try_emplace(config.mt, config.index);
    if (best_indices.size() == configs_.size()) return configs_;

    const std::vector<prediction_result_t> ranking = rank(configs_, SIZE_MAX);
    for (const prediction_result_t& ranked : ranking | std::views::reverse) {
      best_indices[ranked.config.mt] = ranked.config.index;
    }
    std::vector<config_t> best;
    std::ranges::copy_if(configs_, std::back_inserter(best),
                         [&](const config_t& config) { return best_indices[config.mt] == config.index; });
    return best;
  }

  prediction_result_t result{};
  std::size_t grid = 0;
  workgroup_mapping_t mapping;

 private:
  [[nodiscard]] std::vector<prediction_result_t> rank(const std::vector<config_t>& configs, std::size_t count) const {
    return select_topk_configs(problem_, gpu_, configs, count, model_, profile_);
  }

  /// Replaces the configs with the largest derived ones among which one can run; else selects the smallest tile.
  void derive_config() {
    for (std::vector<config_t> derived = shrink_tiles(configs_); !derived.empty(); derived = shrink_tiles(derived)) {
      if (const prediction_result_t best = rank(derived, 1).front(); best.latency != DBL_MAX) {
        result = best;
        configs_ = std::move(derived);
        return;
      }
    }
    result.config = std::ranges::min(configs_, {}, [](const config_t& config) { return config.mt.mnk(); });
  }

  problem_t problem_;
  hardware_t gpu_;
  model_t model_;
  profile_entries_t profile_;
  std::vector<config_t> configs_;
};

}  // namespace

void bind_triton_choice(nb::module_& module) {
  using self_t = triton_choice_t;
  nb::class_<self_t>(module, "_triton_choice_t", "The fastest of Triton's configs, and its launch.")
      .def(nb::init<const problem_t&, const hardware_t&, config_reader_t&, const nb::iterable&, model_t, bool,
                    const profile_argument_t&>(),
           "problem"_a, "hardware"_a, "reader"_a, "triton_configs"_a, "model"_a, "streamk"_a, "profile"_a.none())
      .def_ro("result", &self_t::result, nb::rv_policy::copy)
      .def_ro("grid", &self_t::grid)
      .def_ro("mapping", &self_t::mapping, nb::rv_policy::copy)
      .def("get_narrower_type", &self_t::get_narrower_type)
      .def("list_best_per_tile", &self_t::list_best_per_tile,
           "The fastest config_t of each tile. Its `index` is the position of its Triton config.");
}

}  // namespace origami::python
