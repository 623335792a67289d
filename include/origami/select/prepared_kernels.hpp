// Kernels of one class and variant, prepared so that a search evaluates only what depends on the size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "origami/select/kernel_table.hpp"
#include "origami/select/search.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

template <class Operation, class Lanes>
class prepared_kernels_t {
 public:
  using model_type = evaluator_t<Operation, Lanes>;
  using kernel_type = kernel_t<Operation, Lanes>;
  using shape_type = shape_t<Operation, Lanes>;
  using block_t = index_block_t<Lanes>;

  /// Of the configs at `indices`, it keeps those that can run.
  prepared_kernels_t(const model_type& model, std::size_t variant, config_span_t<Operation> configs,
                     std::span<const std::uint32_t> indices)
      : table_(make_kernel_table<Operation>(configs, list_kernels(model, variant, configs, indices))),
        uses_bounds_(has_lower_bound<Operation, Lanes> && table_.rows.size() > max_unbounded_blocks * width) {
    const std::size_t count = uses_bounds_ ? table_.get_group_count() : table_.rows.size();
    blocks_.reserve((count + width - 1) / width);
    auto builder = make_block_builder<Lanes>([this](block_t rows) { blocks_.push_back(gather_kernel(rows)); });
    for (std::uint32_t index = 0; index < count; ++index) {
      builder.push_back(uses_bounds_ ? table_.group_starts[index] : index);
    }
    builder.flush();
    // The padded lanes are empty groups.
    table_.group_starts.resize(blocks_.size() * width + 1, table_.group_starts.back());
  }

  ORIGAMI_INLINE void search(const model_type& model, const shape_type& shape, top_scores_t<Operation>& scores) const {
    if constexpr (has_lower_bound<Operation, Lanes>) {
      if (uses_bounds_) return search_groups(model, shape, scores);
    }
    for (std::size_t first = 0; first < table_.rows.size(); first += width) {
      search_block(model, blocks_[first / width], shape, std::min(width, table_.rows.size() - first), scores,
                   [&](std::size_t lane, float time_ns) { add_row(first + lane, time_ns, scores); });
    }
  }

 private:
  static constexpr std::size_t width = lane_count<Lanes>;
  using row_t = float_row_t<sizeof(kernel_type) / sizeof(Lanes)>;

  static row_t get_row(const kernel_type& kernel, std::size_t lane) {
    row_t row;
    const char* field = reinterpret_cast<const char*>(&kernel) + lane * sizeof(float);
    for (float& element : row.elements) {
      __builtin_memcpy(&element, field, sizeof(float));
      field += sizeof(Lanes);
    }
    return row;
  }

  static std::vector<listed_kernel_t<row_t>> list_kernels(const model_type& model, std::size_t variant,
                                                          config_span_t<Operation> configs,
                                                          std::span<const std::uint32_t> indices) {
    std::vector<listed_kernel_t<row_t>> kernels;
    kernels.reserve(indices.size());
    auto builder = make_block_builder<Lanes>([&](block_t block) {
      const kernel_type kernel = prepare_block<Operation>(model, variant, configs.data(), block);
      kernel_type bounded = kernel;
      if constexpr (requires { model.clear_unbounded(bounded); }) {
        run_vectorized<Lanes>([&] { model.clear_unbounded(bounded); });
      }
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        if (kernel.cost.resources.rejection[lane] > 0) continue;
        kernels.push_back({get_row(bounded, lane), get_row(kernel, lane), block.indices[lane]});
      }
    });
    for (const std::uint32_t index : indices) builder.push_back(index);
    builder.flush();
    return kernels;
  }

  [[nodiscard]] kernel_type gather_kernel(block_t rows) const {
    return run_vectorized<Lanes>(
        [this, rows] { return rows.make_reader(table_.rows.data()).template read_record<kernel_type>(); });
  }

  void add_row(std::size_t row, float time_ns, top_scores_t<Operation>& scores) const {
    for (const std::uint32_t index : table_.get_config_indices(row)) {
      if (!scores.add({time_ns, index})) return;
    }
  }

  ORIGAMI_INLINE void search_groups(const model_type& model, const shape_type& shape,
                                    top_scores_t<Operation>& scores) const {
    for (std::size_t first = 0; first < blocks_.size(); first += max_bounded_blocks) {
      const std::uint32_t* const starts = table_.group_starts.data() + first * width;
      search_by_bounds<Lanes>(
          std::min(max_bounded_blocks, blocks_.size() - first), scores,
          [&](std::size_t block, Lanes& bounds_ns) { bound_kernel(model, blocks_[first + block], shape, bounds_ns); },
          [starts](std::size_t group) { return index_range_t{starts[group], starts[group + 1]}; },
          [&](block_t rows) {
            run_vectorized<Lanes>([&, rows] {
              search_block(model, gather_kernel(rows), shape, rows.size, scores,
                           [&](std::size_t lane, float time_ns) { add_row(rows.indices[lane], time_ns, scores); });
            });
          });
    }
  }

  kernel_table_t<row_t> table_;
  bool uses_bounds_;
  std::vector<kernel_type> blocks_;  ///< The first row of each group if `uses_bounds_`; otherwise every row.
};

}  // namespace origami::inline ORIGAMI_ABI::detail
